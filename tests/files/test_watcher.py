import errno
import time

import pytest
from watchdog import events
from watchdog.observers.api import BaseObserver

from pmm_desktop.files import watcher as watching
from pmm_desktop.files.folders import WatchedFolders


@pytest.fixture
def watcher(vault):
    vault.commit({"notes/a.md": "a"})
    made = watching.Watcher(vault.path)
    yield made
    made.stop()


def becomes_due(watcher, seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        if watcher.due():
            return True
        time.sleep(0.01)
    return False


def test_reading_and_other_files_raise_nothing(watcher, vault):
    watcher.watch(WatchedFolders([vault.path / "notes"], [vault.path / ".git"]))
    vault.text("notes/a.md")
    vault.write({"notes/build.log": "x"}).git("status")
    vault.write({"notes/sentinel.md": ""})
    assert becomes_due(watcher, 20)
    assert watcher.saved == {vault.path / "notes/sentinel.md"}
    vault.write({"notes/a.md": "b"})
    assert becomes_due(watcher, 20)


def test_at_the_watch_limit_it_polls_and_says_so(watcher, vault, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(BaseObserver, "schedule", refuse)
    watcher.watch(WatchedFolders([vault.path / "notes"]))
    assert "watch limit reached), so it is checked every few seconds" in watcher.problem.message
    assert becomes_due(watcher, 20)


def test_a_network_disk_is_polled_though_no_event_comes(watcher, vault, monkeypatch):
    monkeypatch.setattr(watching, "is_on_network_disk", lambda _: True)
    watcher.watch(WatchedFolders([vault.path / "notes"]))
    assert (becomes_due(watcher, 20), watcher.problem) == (True, None)


def test_a_new_top_folder_is_seen_where_only_its_parent_is_said_to_change(watcher, vault, monkeypatch):
    def as_on_macos(event):
        if not event.is_directory or event.src_path == str(vault.path):
            watcher.on_any_event(event)

    monkeypatch.setattr(watching, "_HIDES_SUBFOLDERS", True)
    monkeypatch.setattr(watcher, "dispatch", as_on_macos)
    watcher.watch(WatchedFolders())
    (vault.path / "projects").mkdir()
    assert becomes_due(watcher, 20)
    assert watcher.saved is None


@pytest.mark.parametrize("name", ["notes", "notes/v1.2", "notes/old.md"])
def test_a_deleted_folder_is_seen_where_it_is_called_a_file(watcher, vault, monkeypatch, name):
    monkeypatch.setattr(watching, "_CALLS_DELETED_FOLDERS_FILES", True)
    watcher.watch(WatchedFolders([vault.path / "notes"]))
    watcher.dispatch(events.FileDeletedEvent(str(vault.path / "node_modules" / name)))
    assert not watcher.is_settling
    watcher.dispatch(events.FileDeletedEvent(str(vault.path / name)))
    assert becomes_due(watcher, 20)
    assert watcher.saved is None


def test_the_apps_own_files_raise_nothing_in_a_vault_or_among_transcripts(vault, monkeypatch, pmm):
    monkeypatch.setenv("PMM_DESKTOP_HOME", str(vault.path / "logs/state"))
    pmm("snapshot", vault.write({"notes/a.md": "a"}))
    watcher = watching.Watcher(vault.path)
    folders = [vault.path / "logs", vault.path / "notes"]
    vault.write({"notes/a.md": "b"})
    watcher.watch(WatchedFolders(folders, transcripts=folders[:1]))
    pmm("snapshot", vault)
    vault.write({"notes/last.md": "c"})
    assert becomes_due(watcher, 20)
    watcher.stop()
    assert (watcher.saved, watcher.last_transcript_change) == ({vault.path / "notes/last.md"}, 0)


def test_an_included_configuration_is_watched_whatever_its_name(watcher, vault, tmp_path):
    included = tmp_path / "limits.json5"
    watcher.watch(WatchedFolders(configs=[tmp_path], config_files=[included]))
    included.write_text("{}")
    assert becomes_due(watcher, 20)
    assert watcher.saved == {included}
