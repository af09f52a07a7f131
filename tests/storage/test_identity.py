"""Snapshots and preferences follow a vault that is renamed or moved. A copy starts afresh."""

import shutil

import pytest

from pmm_desktop.storage.folder_mark import mark_of
from pmm_desktop.storage.preferences import load_preferences, update_preferences
from pmm_desktop.storage.vaults import registry_path
from tests.support import Folder, forgotten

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
