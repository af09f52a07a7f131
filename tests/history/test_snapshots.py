import random
import stat
import subprocess
import sys

from msgspec.structs import replace

from pmm_desktop.storage.preferences import update_preferences
from tests.support import RUN, loaded, stored_bytes


def removed(pmm, vault):
    return [change["text"] for change in pmm.json("changes", vault)["changes"] if change["kind"] == "removed"]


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


def test_protecting_a_file_later_purges_it(pmm, pottery, home):
    pmm("snapshot", pottery.write({"memory/health.md": "hunter2"}))
    pmm("snapshot", pottery.append("memory/voices.md", "- Be kind.\n"))
    pmm("changes", pottery)
    assert b"hunter2" in stored_bytes(home)
    assert len(pmm.json("graph", pottery.append("memory/config.md", "- health.md: protected\n"))["timeline"]) == 3
    assert b"hunter2" not in stored_bytes(home)


def test_the_cap_drops_the_oldest(pmm, vault):
    update_preferences(lambda preferences: replace(preferences, snapshot_cap_mb=1))
    for number in range(8):
        pmm("snapshot", vault.write({"a.md": f"version{number}\n\n{random.Random(number).randbytes(200_000).hex()}"}))
    with loaded(vault) as workspace:
        assert 0 < workspace.snapshot_size() <= 2**20
        assert workspace.ask("version6", 1, True).hits
        assert not workspace.ask("version0", 1, True).hits


def test_they_can_be_switched_off_and_erased(pmm, vault, home):
    pmm("snapshot", vault.write({"a.md": "hunter2"}))
    pmm("snapshot", vault.write({"a.md": "nothing"}))
    update_preferences(lambda preferences: preferences.with_vault(vault.path, snapshots=False))
    assert "switched off" in pmm("snapshot", vault).stderr
    with loaded(vault) as workspace:
        workspace.erase_snapshots()
    assert b"hunter2" not in stored_bytes(home)


def test_a_kill_in_mid_write_leaves_the_last_snapshot_whole(pmm, vault):
    pmm("snapshot", vault.write({"a.md": "- otters\n"}))
    die = "import os; os.fsync = lambda _: os.kill(os.getpid(), 9); "
    vault.write({"a.md": "- herons\n"})
    assert subprocess.run([sys.executable, "-c", die + RUN, "snapshot", vault]).returncode == -9
    assert "Recorded" in pmm("snapshot", vault).stdout
    assert removed(pmm, vault) == ["- otters"]


def test_several_at_once_record_one(pmm, vault):
    vault.write({f"{number}.md": str(number) for number in range(200)})
    running = [
        subprocess.Popen([sys.executable, "-c", RUN, "snapshot", vault], stdout=subprocess.PIPE) for _ in range(3)
    ]
    assert sorted(process.communicate()[0][:7] for process in running) == [b"Nothing", b"Nothing", b"Recorde"]
    assert len(pmm.json("graph", vault)["timeline"]) == 1
