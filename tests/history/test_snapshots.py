import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from pmm_desktop.service.calls import features
from pmm_desktop.storage.preferences import update_preferences
from tests.snapshots import removed, store_of
from tests.support import RUN, Folder, call, loaded, stored_bytes


def test_with_no_git_snapshots_are_the_steps(pmm, vault, home):
    pmm("graph", vault.write({"MEMORY.md": "- otters\n"}))
    assert not (home / "data").exists()
    for text in ("- otters\n", "- otters\n", "- herons\n"):
        pmm("snapshot", vault.write({"MEMORY.md": text}))
    assert len(pmm.json("graph", vault)["timeline"]) == 2
    assert removed(pmm, vault) == ["- otters"]
    assert "(from snapshot history, snapshot " in pmm("query", vault, "otters", "--history").stdout
    assert stat.S_IMODE((home / "data/snapshots").stat().st_mode) == 0o700


def test_with_git_they_add_no_step_but_keep_what_no_commit_had(pmm, vault):
    vault.commit({"MEMORY.md": "- herons\n"})
    pmm("snapshot", vault.append("MEMORY.md", "- otters\n"))
    pmm("snapshot", vault.write({"MEMORY.md": "- herons\n"}))
    assert len(pmm.json("graph", vault)["timeline"]) == 1
    assert removed(pmm, vault) == ["- otters"]
    assert [hit["text"] for hit in pmm.json("query", vault, "otters", "--history")["results"]] == ["- otters"]


def test_switching_branches_is_no_loss(pmm, vault):
    vault.commit({"MEMORY.md": "- herons\n"})
    vault.git("checkout", "-b", "side")
    vault.commit({"MEMORY.md": "- herons\n- otters\n"})
    pmm("snapshot", vault)
    vault.git("checkout", "main")
    pmm("snapshot", vault)
    assert removed(pmm, vault) == []


@pytest.mark.parametrize("how", ["stashed", "pushed and reset"])
def test_text_that_only_the_stash_or_a_remote_has_is_lost(pmm, vault, how):
    vault.commit({"MEMORY.md": "- herons\n"})
    vault.append("MEMORY.md", "- otters\n")
    if how != "stashed":
        vault.git("update-ref", "refs/remotes/origin/main", vault.commit())
    pmm("snapshot", vault)
    vault.git("stash") if how == "stashed" else vault.git("reset", "--hard", "HEAD~1")
    pmm("snapshot", vault)
    assert removed(pmm, vault) == ["- otters"]


def test_protecting_a_file_later_purges_it(pmm, pottery, home):
    pmm("snapshot", pottery.write({"memory/health.md": "hunter2"}))
    pmm("snapshot", pottery.append("memory/voices.md", "- Be kind.\n"))
    pmm("changes", pottery)
    assert b"hunter2" in stored_bytes(home)
    assert len(pmm.json("graph", pottery.append("memory/config.md", "- health.md: protected\n"))["timeline"]) == 3
    assert b"hunter2" not in stored_bytes(home)
    assert store_of(pottery).mode_of("memory/health.md") is None


def test_a_note_s_last_mode_is_remembered_after_it_was_deleted(pmm, vault):
    vault.write({"a.md": "- otters\n", "b.md": "- herons\n"})
    (vault.path / "a.md").chmod(0o644)
    pmm("snapshot", vault)
    assert (store_of(vault).mode_of("a.md"), store_of(vault).mode_of("c.md")) == (0o644, None)
    (vault.path / "a.md").chmod(0o600)
    assert "Nothing has changed" in pmm("snapshot", vault).stdout
    pmm("snapshot", vault.write({"a.md": None}))
    assert store_of(vault).mode_of("a.md") == 0o600


def test_what_a_vault_had_before_it_was_emptied_stays_lost_when_new_notes_come(pmm, vault):
    pmm("snapshot", vault.write({"a.md": "- otters\n"}))
    pmm("snapshot", vault.write({"a.md": None}))
    pmm("snapshot", vault.write({"b.md": "- herons\n"}))
    assert removed(pmm, vault) == ["- otters"]


def test_they_can_be_switched_off_and_erased(pmm, vault, home):
    pmm("snapshot", vault.write({"a.md": "hunter2"}))
    pmm("snapshot", vault.write({"a.md": "nothing"}))
    update_preferences(lambda preferences: preferences.with_vault(vault.path, snapshots=False))
    assert "switched off" in pmm("snapshot", vault).stderr
    with loaded(vault) as workspace:
        call(workspace, features.vault.erasing.erase_snapshots)
    assert b"hunter2" not in stored_bytes(home)


def test_a_kill_in_mid_write_leaves_the_last_snapshot_whole(pmm, vault):
    pmm("snapshot", vault.write({"a.md": "- otters\n"}))
    die = "import os; os.fsync = lambda _: os.kill(os.getpid(), 9); "
    vault.write({"a.md": "- herons\n"})
    assert subprocess.run([sys.executable, "-c", die + RUN, "snapshot", vault]).returncode == -9
    assert "Recorded" in pmm("snapshot", vault).stdout
    assert removed(pmm, vault) == ["- otters"]


@pytest.mark.slow
def test_several_at_once_record_one(pmm, vault):
    vault.write({f"{number}.md": str(number) for number in range(200)})
    running = [
        subprocess.Popen([sys.executable, "-c", RUN, "snapshot", vault], stdout=subprocess.PIPE) for _ in range(3)
    ]
    assert sorted(process.communicate()[0][:7] for process in running) == [b"Nothing", b"Nothing", b"Recorde"]
    assert len(pmm.json("graph", vault)["timeline"]) == 1


def test_all_of_a_snapshot_is_on_the_disk_before_its_branch_moves(pmm, vault, home, monkeypatch):
    synced, sync = [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino) or sync(descriptor))
    pmm("snapshot", vault.write({"a.md": "- otters\n", "x/b.md": "- herons\n"}))
    [store] = home.glob("data/snapshots/*.git")
    objects = {path.stat().st_ino for path in (store / "objects").rglob("*")}
    assert len(objects) >= 6
    assert objects <= set(synced[: len(synced) - synced[::-1].index((store / "refs/heads/main").stat().st_ino)])


@pytest.mark.slow
@pytest.mark.parametrize("damage", [b"", b"junk" * 20, None], ids=["emptied", "overwritten", "cut short"])
@pytest.mark.parametrize("part", ["HEAD~1", "HEAD", "HEAD^{tree}", "HEAD:b.md", "refs/heads/main", "pmm-desktop.json"])
def test_a_damaged_store_keeps_what_is_sound_goes_on_and_says_so(pmm, vault, home, part, damage):
    for files in (
        {"a.md": "- otters\n", "b.md": "0"},
        {"a.md": "", "b.md": "1"},
        {"b.md": "- two\n"},
        {"b.md": "- seals\n"},
    ):
        pmm("snapshot", vault.write(files))
    [store] = home.glob("data/snapshots/*.git")
    name = "" if (store / part).exists() and part != "HEAD" else Folder(store).git("rev-parse", part)
    file = store / "objects" / name[:2] / name[2:] if name else store / part
    file.write_bytes(file.read_bytes()[:20] if damage is None else damage)
    said = pmm("snapshot", vault.write({"c.md": "- gulls\n"})).stderr + pmm("changes", vault).stderr
    assert "were damaged" in said
    pmm("snapshot", vault.write({"b.md": "", "c.md": ""}))
    assert {"- otters", "- gulls"} <= set(removed(pmm, vault))
    assert pmm("changes", vault).stderr == ""
    Folder(store).git("fsck", "--strict")


def test_a_full_disk_is_named_and_costs_no_snapshot(pmm, vault, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    pmm("snapshot", vault.write({"a.md": "- otters\n"}))
    with monkeypatch.context() as patch:
        vault.write({"a.md": "- herons\n"})
        patch.setattr(Path, "write_bytes", full)
        assert "(No space left on device)" in pmm("snapshot", vault).stderr
    assert "Recorded" in pmm("snapshot", vault).stdout
    assert removed(pmm, vault) == ["- otters"]
