"""The real `pmm watch`, and the real tray program."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from msgspec.structs import replace

from pmm_desktop.history.sessions.store import SessionStore
from pmm_desktop.service.projects.programs import tray_command
from pmm_desktop.storage.alert_log import load_alert_log
from pmm_desktop.storage.preferences import update_preferences
from pmm_desktop.storage.running import Program
from pmm_desktop.storage.vaults import path_id
from pmm_desktop.vault.erasing import erasing_if_removed, remove_vault
from tests.desktop import FACT, MEMORY, PATIENCE_SECONDS, claude_memory, last_snapshot, recorded, until
from tests.support import Folder, forgotten, stored_bytes
from tests.transcripts import Claude

pytestmark = pytest.mark.slow


def lose_a_fact(vault):
    kept = vault.text("MEMORY.md")
    recorded(vault, {"MEMORY.md": kept + FACT})
    recorded(vault, {"MEMORY.md": kept})


def has_alert(root):
    log = load_alert_log(path_id(root))
    return bool(log and log.alerts)


def test_it_records_a_folder_but_no_secrets_and_ends_cleanly_with_its_workers(watch, vault, pmm, home):
    process = watch(vault.write({"MEMORY.md": MEMORY, "secrets.md": "marzipan"}))
    lose_a_fact(vault)
    until(lambda: "vault: MEMORY.md lost 1 line." in process.said())
    second = pmm("watch", vault)
    assert (second.returncode, "being watched already" in second.stderr) == (2, True)
    workers = psutil.Process(process.pid).children()
    process.terminate()
    assert process.wait(PATIENCE_SECONDS) == 0
    assert psutil.wait_procs(workers, PATIENCE_SECONDS)[1] == []
    assert (forgotten(vault), b"marzipan" in stored_bytes(home)) == ([FACT.strip()], False)


def test_it_picks_up_new_memory_and_lets_go_of_a_removed_vault(watch, agents):
    process = watch(vaults=8)
    remove_vault(agents["shop"].path)
    agents["shop"].append("MEMORY.md", FACT)
    new = claude_memory("code/new")
    until(lambda: "Watching new" in process.said())
    recorded(new, {"MEMORY.md": FACT})
    assert last_snapshot(agents["shop"]) is None


def test_nothing_of_a_vault_comes_back_that_is_removed_just_after_a_save(watch, vault, home):
    update_preferences(lambda stored: stored.with_vault(vault.path, is_hidden=True))
    process = watch(vault.write({"MEMORY.md": MEMORY}))
    recorded(vault, {"MEMORY.md": MEMORY + FACT})
    remove_vault(vault.path)
    until(lambda: "hidden or removed" in process.said())
    until(lambda: b"wasps" not in stored_bytes(home))  # A worker that was at it erases its own work as it ends.


def test_what_is_stored_while_a_vault_is_being_removed_is_erased_too(vault, pmm, home):
    with erasing_if_removed(vault.write({"MEMORY.md": MEMORY}).path):
        pmm("snapshot", vault)
    assert last_snapshot(vault)
    with erasing_if_removed(vault.path):
        remove_vault(vault.path)
        pmm("index", vault)
        assert b"wasps" in stored_bytes(home)
    assert b"wasps" not in stored_bytes(home)


def test_a_vault_inside_another_raises_one_alert(watch, sample, vault):
    inner = sample("cline", "project/memory-bank").write({"projectbrief.md": MEMORY + FACT})
    process = watch(inner, inner.path.parent, vault.write({"MEMORY.md": MEMORY}), vaults=3)
    inner.write({"projectbrief.md": MEMORY})
    until(lambda: " lost " in process.said())
    until(lambda: has_alert(inner.path) and has_alert(inner.path.parent))
    lose_a_fact(vault)  # This later loss is announced after anything that the other two vaults have to say.
    until(lambda: "vault: MEMORY.md lost" in process.said())
    assert process.said().partition("vault: MEMORY.md lost")[0].count(" lost ") == 1


def test_a_vault_that_vanishes_or_hangs_holds_up_no_other_and_is_watched_again(watch, agents):
    (agents["Otter"].path / ".git/config").unlink()
    os.mkfifo(agents["Otter"].path / ".git/config")
    process = watch(vaults=7)
    shutil.move(agents["Heron"], renamed := agents["Heron"].path.with_name("away"))
    until(lambda: "Its folder is gone" in process.said())
    lose_a_fact(agents["kiln"])
    until(lambda: "kiln: MEMORY.md lost" in process.said())
    shutil.move(renamed, agents["Heron"])
    recorded(agents["Heron"], {"MEMORY.md": MEMORY + FACT})
    assert process.said().count(" lost ") == 1


def test_a_folder_that_is_swapped_and_then_deleted_is_announced(watch, vault, tmp_path):
    backup = shutil.copytree(vault.write({"MEMORY.md": MEMORY}).path, tmp_path / "backup")
    process = watch(vault)
    recorded(vault, {"MEMORY.md": MEMORY + FACT})
    before = last_snapshot(vault)
    vault.path.rename(tmp_path / "vault.bak")
    shutil.copytree(backup, vault.path)
    # Until the copy is recorded, the vault is still the folder that was renamed, and deleting the copy loses nothing.
    until(lambda: "MEMORY.md lost 1 line." in process.said() and last_snapshot(vault) != before)
    shutil.rmtree(vault.path)
    until(lambda: "MEMORY.md was deleted." in process.said())


def test_transcripts_are_taken_in_before_they_expire_only_where_that_is_allowed(watch, agents, pmm):
    allowed, other = agents["kiln"], agents["shop"]
    update_preferences(lambda stored: stored.with_vault(allowed.path, transcripts=True))
    watch(vaults=8)
    logs = [
        Claude(agent.path.parent, agent).ask("What fires when?").read("MEMORY.md", MEMORY) for agent in (other, allowed)
    ]
    until(lambda: SessionStore(path_id(allowed.path)).kept().accesses)
    for log in logs:
        log.path.unlink()
    assert [len(pmm.json("sessions", vault)["sessions"]) for vault in (allowed, other)] == [1, 0]


def test_a_second_loss_brings_the_notification_up_to_date_and_names_stay_text(watch, desktop):
    vault = Folder(Path.home() / "agents").write({"<b>/MEMORY.md": MEMORY + FACT, "MEMORY.md": ""})
    watch(vault)
    recorded(vault, {"<b>/MEMORY.md": MEMORY})
    until(lambda: desktop.calls)
    recorded(vault, {"<b>/MEMORY.md": "# Memory\n"})
    until(lambda: desktop.calls[1:])
    [shown] = desktop.shown.values()
    assert (shown.title, shown.body) == ("agents has lost memory", "&lt;b&gt;/MEMORY.md lost 3 lines.")


def test_notifications_can_be_switched_off(watch, desktop, vault):
    update_preferences(lambda stored: replace(stored, notifications=False))
    process = watch(vault.write({"MEMORY.md": MEMORY}))
    lose_a_fact(vault)
    until(lambda: "lost 1 line" in process.said())
    assert desktop.calls == []


def test_transcripts_need_a_folder_and_a_home_folder_needs_force(pmm, tmp_path):
    assert "needs a FOLDER" in pmm("watch", "--transcripts", tmp_path).stderr
    assert "--force" in pmm("watch", Folder(Path.home())).stderr


@contextmanager
def tray(*, consent):
    update_preferences(lambda stored: replace(stored, watching=consent))
    with subprocess.Popen(tray_command(), stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def test_the_tray_does_nothing_without_consent(agents):
    with tray(consent=None) as process:
        assert (process.wait(PATIENCE_SECONDS), last_snapshot(agents["kiln"])) == (0, None)


def test_the_tray_notifies_once_with_no_web_engine_and_ends_with_consent(agents, desktop):
    window = Program.WINDOW.claim()  # This screen has no tray, so it would not stay otherwise.
    with tray(consent=True) as process:
        until(lambda: all(map(last_snapshot, agents.values())))
        lose_a_fact(agents["Otter"])
        until(lambda: desktop.calls)
        lose_a_fact(agents["Heron"])  # A repeat of the first notification would come before this one.
        until(lambda: desktop.calls[1:])
        assert [call.title for call in desktop.calls] == ["Otter has lost memory", "Heron has lost memory"]
        assert not [mapped for mapped in psutil.Process(process.pid).memory_maps() if "WebEngine" in mapped.path]
        update_preferences(lambda stored: replace(stored, watching=False))
        assert process.wait(PATIENCE_SECONDS) == 0
    window.release()


def test_with_no_tray_it_ends_with_the_window(agents):
    window = Program.WINDOW.claim()
    with tray(consent=True) as process:
        until(lambda: last_snapshot(agents["kiln"]))
        window.release()
        assert process.wait(PATIENCE_SECONDS) == 0
