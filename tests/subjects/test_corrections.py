from contextlib import closing

import pytest

from pmm_desktop.files.settings import FILE_NAME, Correction, read_settings
from pmm_desktop.problems import PmmError
from pmm_desktop.repair import settings
from pmm_desktop.subjects.model import SubjectKind
from pmm_desktop.workspace import Workspace
from tests.subjects.workshop import GUIDE, KILN, write_workshop
from tests.support import call


@pytest.fixture
def correct(vault):
    write_workshop(vault)

    def make(feature, *arguments):
        with closing(Workspace(vault.path)) as workspace:
            return call(workspace, getattr(settings, feature), *arguments)

    return make


def found(pmm, vault):
    return {row["name"]: row for row in pmm.json("subjects", vault)["subjects"]}


def test_a_renamed_subject_keeps_its_notes_and_days(pmm, vault, correct):
    before = found(pmm, vault)["Solar Kiln"]
    pmm.json("graph", vault.age())
    correct("rename_subject", "Solar Kiln", "Sun Oven")
    correct("retype_subject", "Sun Oven", SubjectKind.TOPIC)
    correct("rename_subject", "solar kiln", "Roof Oven")
    after = found(pmm, vault)["Roof Oven"]
    assert after == before | {"name": "Roof Oven", "kind": "topic", "aliases": ["Sun Oven", "Solar Kiln"]}
    assert read_settings(vault.path).subjects == (Correction("Roof Oven", ("Sun Oven", "Solar Kiln"), "topic"),)
    assert pmm.json("graph", vault)["clusters"][0]["name"] == "Roof Oven"


def test_merged_subjects_are_one(pmm, vault, correct):
    correct("merge_subjects", "Field Guide", "Solar Kiln")
    subjects = found(pmm, vault)
    assert ("Field Guide" in subjects, subjects["Solar Kiln"]["days"]) == (False, 6)
    assert {KILN, GUIDE} < set(subjects["Solar Kiln"]["files"])


def test_a_dismissed_subject_is_nowhere(pmm, vault, correct):
    before, after = correct("dismiss_subject", "Field Guide")
    assert "Field Guide" not in pmm("subjects", vault).stdout + pmm("emerging", vault).stdout
    assert all(node["subject"] != "Field Guide" for node in pmm.json("attention", vault)["nodes"])
    correct("replace_settings", after, before)
    assert "Field Guide" in found(pmm, vault)


def test_a_promoted_project_is_the_same_subject_under_its_new_name(pmm, vault, correct):
    pmm("promote", vault, "Field Guide", "--name", "Clay Book")
    assert sorted(found(pmm, vault)["Clay Book"]["files"]) == ["field-guide/clays.md", GUIDE]
    assert [row["phrase"] for row in pmm.json("emerging", vault)["emerging"]] == ["Solar Kiln"]


def test_the_user_can_name_a_subject_that_was_not_found_and_comments_survive(pmm, vault, correct):
    written = '# mine\n[[subjects]]\nname = "Groceries"  # weekly\naliases = ["shopping"]\nkind = "Topic"\n'
    assert found(pmm, vault.write({FILE_NAME: written}))["Groceries"]["files"] == ["notes/shopping.md"]
    correct("dismiss_subject", "Telegram")
    assert written.removeprefix("# mine\n") in vault.text(FILE_NAME)
    assert "# mine" in vault.text(FILE_NAME)


def test_bad_corrections_name_their_cause(pmm, vault, correct):
    with pytest.raises(PmmError, match="needs a letter or a digit"):
        correct("rename_subject", "Solar Kiln", " ? ")
    with pytest.raises(PmmError, match="into itself"):
        correct("merge_subjects", "Solar Kiln", "solar-kiln")
    done = pmm("subjects", vault.write({FILE_NAME: '[[subjects]]\nname = "Kiln"\nkind = "oven"\n'}))
    assert "a kind is project, person, tool or topic (at line 3)" in done.stderr
    assert "Solar Kiln" in done.stdout
