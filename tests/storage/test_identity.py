"""Snapshots and preferences follow a vault that is renamed or moved. A copy starts afresh."""

import shutil

import pytest

from pmm_desktop.storage.folder_mark import mark_of
from pmm_desktop.storage.preferences import load_preferences, update_preferences
from pmm_desktop.storage.vaults import registry_path
from tests.support import Folder, forgotten, loaded, purge_leaving_notes

FACT = "- The quinces ripen late near our wall"


@pytest.fixture
def used(pmm, vault):
    if not mark_of(vault.path).birth_ns:
        pytest.skip("This file system doesn't say when a folder was made.")
    pmm("snapshot", vault.write({"a.md": FACT, "b.md": "- Herons nest by the weir"}))
    pmm("snapshot", vault.write({"a.md": "- Otters"}))
    update_preferences(lambda preferences: preferences.with_vault(vault.path, seen_time=7, muted_rules=("duplicate",)))
    return vault


def to_another_disk(old, new):
    shutil.copytree(old, new)
    shutil.rmtree(old)


@pytest.mark.parametrize("move", [shutil.move, to_another_disk])
def test_a_moved_vault_keeps_its_history_and_preferences(used, tmp_path, move):
    move(used.path, moved := tmp_path / "moved")
    assert forgotten(moved) == [FACT]
    assert (load_preferences().of(moved).seen_time, load_preferences().of(used.path).seen_time) == (7, 0)


def test_so_does_one_that_is_renamed_and_then_rewritten(used, tmp_path):
    renamed = Folder(used.path.rename(tmp_path / "renamed")).write({"a.md": "one", "b.md": "two"})
    assert FACT in forgotten(renamed)


def test_a_copy_has_a_history_of_its_own(pmm, used, tmp_path):
    copy = Folder(shutil.copytree(used.path, tmp_path / "copy"))
    pmm("snapshot", copy)
    pmm("snapshot", copy.write({"b.md": ""}))
    assert (forgotten(used), forgotten(copy)) == ([FACT], ["- Herons nest by the weir"])


@pytest.mark.parametrize("first", ["new", "old"])
def test_a_new_vault_in_its_old_place_is_another(pmm, used, tmp_path, first):
    vaults = {"old": used.path.rename(tmp_path / "old"), "new": Folder(used.path).write({"c.md": "- Seals"})}
    pmm("snapshot", vaults[first])
    assert (forgotten(vaults["new"]), forgotten(vaults["old"])) == ([], [FACT])


@pytest.mark.parametrize("opened", ["never", "before the copy is there", "first", "afterwards"])
@pytest.mark.parametrize("aside", ["vault.bak", "attic/vault"])
def test_history_stays_with_the_path_when_an_older_copy_takes_it(pmm, used, tmp_path, opened, aside):
    (tmp_path / "attic").mkdir()
    aside = used.path.rename(tmp_path / aside)
    if opened == "before the copy is there":
        pmm("snapshot", aside)
    Folder(used.path).write({"a.md": "- Otters"})
    if opened == "first":
        pmm("snapshot", aside)
    pmm("snapshot", used)
    if opened != "never":
        pmm("snapshot", aside)
        assert forgotten(aside) == []
    assert (set(forgotten(used)), load_preferences().of(used.path).seen_time) == (
        {FACT, "- Herons nest by the weir"},
        7,
    )


def test_a_renamed_vault_that_is_in_use_keeps_its_history(pmm, used, tmp_path):
    pmm("snapshot", renamed := Folder(used.path.rename(tmp_path / "renamed")))
    pmm("snapshot", renamed.write({"c.md": "- Seals"}))
    assert (forgotten(Folder(used.path).write({"a.md": "- Gulls"})), forgotten(renamed)) == ([], [FACT])


def test_forgotten_text_stays_unread_in_a_folder_that_was_set_aside(pmm, used, tmp_path):
    with loaded(used) as workspace:
        purge_leaving_notes(workspace, "Herons nest by the weir")
    aside = used.path.rename(tmp_path / "vault.bak")
    pmm("snapshot", Folder(used.path).write({"a.md": "- Otters"}))
    assert pmm.json("query", aside, "weir")["results"] == []


def test_a_folder_that_was_only_renamed_is_not_taken_for_deleted(pmm, used, tmp_path):
    used.path.rename(tmp_path / "renamed")
    assert pmm("digest", used).returncode == 2


def test_a_folder_that_is_deleted_and_made_again_is_the_same_vault(used):
    shutil.rmtree(used.path)
    assert FACT in forgotten(Folder(used.path).write({"c.md": "- Seals"}))


def test_an_unrelated_folder_inherits_nothing_from_a_deleted_one(used, tmp_path):
    shutil.rmtree(used.path)
    assert forgotten(Folder(tmp_path / "unrelated").write({"a.md": "- Seals", "b.md": "- Gulls"})) == []


@pytest.mark.parametrize("text", ['{"vaults": ', '{"version": 99}'])
def test_a_list_of_vaults_that_cant_be_read_is_named_and_left_alone(pmm, used, text):
    registry_path().write_text(text)
    assert ("left as it is" in pmm("graph", used).stderr, pmm("snapshot", used).returncode) == (True, 2)
    assert (forgotten(used), registry_path().read_text()) == ([FACT], text)
