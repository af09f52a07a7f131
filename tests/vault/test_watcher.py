import errno
import time

import pytest
from watchdog.observers.api import BaseObserver

from pmm_desktop.vault import watcher as watching
from pmm_desktop.vault.folders import WatchedFolders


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
    assert not becomes_due(watcher, 0.5)
    vault.write({"notes/a.md": "b"})
    assert becomes_due(watcher, 20)


def test_at_the_watch_limit_it_polls_and_says_so(watcher, vault, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(BaseObserver, "schedule", refuse)
    watcher.watch(WatchedFolders([vault.path / "notes"]))
    assert "watch limit reached), so it is checked every few seconds" in watcher.problem.message
    assert becomes_due(watcher, 20)
