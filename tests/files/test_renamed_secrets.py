"""A note that became a protected file is not served under its old name, even if it was edited on the way."""

import os
import shutil
import time

import pytest

from pmm_desktop.storage.folders import undo_folder
from tests.support import forgotten, stored_bytes
from tests.transcripts import Claude

KEY, OTHER = "- my deploy token is zebrakey okay\n", "- The heron nests by the weir\n"
FILES = {"MEMORY.md": "- Alpha stays\n", "memory/keys.md": KEY, "memory/birds.md": OTHER}


def rename_and_save(vault, name="memory/secrets.md"):
    """As an editor saves: another inode, and another size."""
    vault.write({"draft.txt": f"{KEY}- and one more\n", "memory/keys.md": None})
    (vault.path / name).parent.mkdir(exist_ok=True)
    (vault.path / "draft.txt").replace(vault.path / name)


def leaks(pmm, vault):
    commands = [["query", "token", "--history", "--json"], ["changes"], ["digest"]]
    return "zebrakey" in "".join(str(pmm(name, vault, *rest)) for name, *rest in commands)


@pytest.mark.parametrize(
    "how", ["alone", "to another folder", "over the old one", "with a deletion", "with no cache", "with a new rule"]
)
def test_in_the_snapshots(pmm, vault, home, how):
    pmm("snapshot", vault.write(FILES | ({"memory/secrets.md": "- pin\n"} if how == "over the old one" else {})))
    names = {"to another folder": "private/secrets.md", "with a new rule": "memory/diary.md"}
    rename_and_save(vault, names.get(how, "memory/secrets.md"))
    if how == "with a deletion":
        vault.write({"memory/birds.md": None})
    elif how == "with no cache":
        shutil.rmtree(home / "cache")
    elif how == "with a new rule":
        vault.write({"memory/config.md": "- diary.md: protected"})
    pmm("snapshot", vault)
    assert not leaks(pmm, vault)
    assert b"zebrakey" not in stored_bytes(home / "cache")


def test_by_way_of_another_name(pmm, vault):
    pmm("snapshot", vault.write(FILES))
    rename_and_save(vault, "memory/private.md")
    pmm("snapshot", vault)
    (vault.path / "memory/private.md").rename(vault.path / "memory/secrets.md")
    pmm("snapshot", vault)
    assert not leaks(pmm, vault)


@pytest.mark.parametrize("how", ["committed", "committed with a deletion", "ignored", "not yet committed"])
def test_in_a_repository_that_the_app_has_never_seen(pmm, vault, how):
    vault.commit(FILES | {".gitignore": "secrets.md" if how == "ignored" else ""})
    rename_and_save(vault)
    if how != "not yet committed":
        vault.commit({"memory/birds.md": None} if "deletion" in how else {}, when=f"{int(time.time())} +0000")
    assert not leaks(pmm, vault)


def test_in_the_undo_log(pmm, vault):
    pmm("snapshot", vault.write(FILES | {"memory/keys.md": KEY + OTHER.upper()}))
    pmm("snapshot", vault.write({"memory/keys.md": OTHER.upper()}))
    [removal] = (change for change in pmm.json("changes", vault)["changes"] if change["kind"] == "removed")
    assert pmm("restore", vault, removal["id"]).returncode == 0
    assert b"keys.md" in stored_bytes(undo_folder())
    rename_and_save(vault)
    assert not leaks(pmm, vault)
    assert b"keys.md" not in stored_bytes(undo_folder())


def test_in_the_sessions(pmm, vault, tmp_path):
    Claude(tmp_path / "logs", vault.write(FILES)).write("memory/keys.md", KEY)
    pmm("sessions", vault, "--transcripts", tmp_path / "logs")
    rename_and_save(vault)
    assert not pmm.json("sessions", vault)["sessions"]
    assert not leaks(pmm, vault)


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_note_that_was_deleted_at_another_time_is_a_loss(pmm, vault, when):
    pmm("snapshot", vault.write(FILES))
    steps = [lambda: vault.write({"memory/birds.md": None}), lambda: rename_and_save(vault)]
    for step in steps if when == "before" else reversed(steps):
        step()
        pmm("snapshot", vault)
    assert forgotten(vault) == [OTHER.strip()]


def test_a_deletion_while_the_protected_file_is_edited_is_a_loss(pmm, vault):
    pmm("snapshot", vault.write(FILES | {"memory/secrets.md": KEY * 9}))
    pmm("snapshot", vault.write({"memory/birds.md": None, "memory/secrets.md": KEY * 9 + "- pin\n"}))
    assert forgotten(vault) == [OTHER.strip()]


@pytest.mark.parametrize("saved", [1_700_000_000, 1_790_000_000])
def test_a_deletion_in_git_long_before_or_after_is_a_loss(vault, saved):
    vault.commit(FILES | {".gitignore": "secrets.md"})
    vault.commit({"memory/birds.md": None, "memory/secrets.md": KEY * 2})
    os.utime(vault.path / "memory/secrets.md", (saved, saved))
    assert forgotten(vault) == [OTHER.strip()]


def test_a_new_protected_file_does_not_hide_a_wiped_vault(pmm, vault):
    notes = {f"memory/n{number}.md": f"- Fact {number} is about the kiln\n" * (number + 3) for number in range(20)}
    pmm("snapshot", vault.write(FILES | notes))
    rename_and_save(vault)
    pmm("snapshot", vault.write(dict.fromkeys(notes)))
    assert not leaks(pmm, vault)
    assert len(set(forgotten(vault))) >= 16


def test_the_user_can_say_that_a_note_was_only_deleted(pmm, vault):
    pmm("snapshot", vault.write(FILES))
    rename_and_save(vault.write({"memory/birds.md": None}))
    assert (forgotten(vault), "--not-renamed" in pmm("digest", vault).stderr) == ([], True)
    assert pmm("snapshot", vault, "--not-renamed", "MEMORY.md").returncode == 2
    pmm("snapshot", vault, "--not-renamed", "memory/birds.md")
    assert (forgotten(vault), leaks(pmm, vault)) == ([OTHER.strip()], False)
