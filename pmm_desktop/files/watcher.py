"""Notice that a vault or its repository changed, or that a transcript has grown."""

import os
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from pmm_desktop.agents import CONFIG_FILES
from pmm_desktop.files.folders import WatchedFolders
from pmm_desktop.files.layout import is_skipped
from pmm_desktop.files.network_disks import is_on_network_disk
from pmm_desktop.files.scan import FolderIdentity, folder_identity
from pmm_desktop.files.settings import FILE_NAME
from pmm_desktop.problems import Problem
from pmm_desktop.storage.folders import own_folders

#: A change has settled when nothing has happened for this long, or a burst has gone on for `_LONGEST_BURST`.
QUIET = 0.12
_LONGEST_BURST = 3.0
POLL_INTERVAL = 2.0
#: An agent at work adds to its transcript all the time, and seldom about the vault.
_TRANSCRIPT_INTERVAL = 1.5
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]
#: On macOS, watchdog 7 reports a new or deleted subfolder of a non-recursive watch only as a change of the parent.
_HIDES_SUBFOLDERS = sys.platform == "darwin"
#: On Windows, watchdog can't tell what kind of thing was deleted, and calls it a file.
_CALLS_DELETED_FOLDERS_FILES = sys.platform == "win32"
_GIT_STATE = ("HEAD", "packed-refs", "shallow")


class _Burst(Struct):
    started: float
    latest: float
    #: The files that were saved, or None if anything else happened too.
    saved: set[Path] | None


class _TranscriptEvents(events.FileSystemEventHandler):
    #: The times of the first change that has not been handled yet, and of the latest change.
    since: float | None = None
    latest = 0.0
    ignored: Sequence[Path] = ()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        path = os.fsdecode(event.src_path)
        # Reading a database changes the file of its shared memory, and may set the owner and mode of its log.
        is_from_reading = path.endswith("-shm") or (path.endswith("-wal") and type(event) is events.FileAttribEvent)
        if not is_from_reading and not any(map(Path(path).is_relative_to, self.ignored)):
            self.latest = time.monotonic()
            self.since = self.since or self.latest


class Watcher(events.FileSystemEventHandler):
    """Collects a vault's file system events on watchdog's thread. Its owner polls `due()` to learn when to refresh."""

    def __init__(self, root: Path, poll_interval: float = POLL_INTERVAL) -> None:
        self.problem: Problem | None = None
        #: Once `due` returns True: the files that were saved, or None if anything else may have happened.
        self.saved: set[Path] | None = None
        self._root, self._poll_interval = root, poll_interval
        self._observer: BaseObserver | None = None
        self._identities: dict[Path, FolderIdentity | None] = {}
        self._git_folders: Sequence[Path] = ()
        self._config_files: Sequence[Path] = ()
        self._burst: _Burst | None = None
        #: Whether the vault is on a network disk, where another computer's writes raise no event.
        self._is_remote = False
        #: Each refresh writes in the app's own folders, which must not cause another refresh.
        self._ignored = [folder for folder in own_folders() if not root.is_relative_to(folder)]
        self._transcripts = _TranscriptEvents()
        self._transcripts.ignored = self._ignored
        self._lock, self._changed = threading.Lock(), threading.Event()
        self._polled = time.monotonic()

    def watch(self, folders: WatchedFolders) -> bool:
        """Start watching the vault's root and `folders`. Return False if exactly these folders were watched already."""
        shallow = (self._root, *folders.git, *folders.configs)
        identities = {folder: folder_identity(folder) for folder in (*shallow, *folders.inside, *folders.transcripts)}
        self._config_files = folders.config_files
        if identities == self._identities:
            return False
        self.stop()
        self._identities, self._git_folders, self.problem = identities, folders.git, None
        self._is_remote = is_on_network_disk(self._root)
        self._observer = _observer_for(self._root)
        try:
            self._observer.start()
            for folder in shallow:
                also = [events.DirModifiedEvent] if _HIDES_SUBFOLDERS and folder == self._root else []
                self._observer.schedule(self, folder, event_filter=[*_WRITES, *also])
            for folder in (*folders.inside, *(git / "refs" for git in folders.git if (git / "refs").is_dir())):
                self._observer.schedule(self, folder, recursive=True, event_filter=_WRITES)
            for folder in folders.transcripts:
                self._observer.schedule(self._transcripts, folder, recursive=True, event_filter=_WRITES)
        except (OSError, RecursionError) as error:
            self.stop()
            cause = error.strerror if isinstance(error, OSError) else "its folders are too deep"
            message = f"The system can't watch this folder ({cause}), so it is checked every few seconds instead."
            self.problem = Problem(message)
        return True

    def stop(self) -> None:
        if self._observer and self._observer.is_alive():
            self._observer.stop()
            self._observer.join()
        self._observer = None

    def forget(self) -> None:
        """Stop watching a vault whose folder is gone. `due` then returns True at each poll, until `watch` is called."""
        self.stop()
        self._identities = {}

    @property
    def is_settling(self) -> bool:
        """Whether the vault's files have changed, and the watcher is waiting for a pause before a refresh is due."""
        return self._burst is not None

    @property
    def last_transcript_change(self) -> float:
        return self._transcripts.latest

    def sleep(self, seconds: float) -> None:
        """Wait at most `seconds`: until something changes, or until a burst of changes may have ended."""
        time.sleep(QUIET / 2) if self.is_settling else self._changed.wait(seconds)
        self._changed.clear()

    def due(self) -> bool:
        """Return whether it is time to refresh the vault, and reset the collected events if so."""
        now = time.monotonic()
        with self._lock:
            if burst := self._burst:
                if now - burst.latest < QUIET and now - burst.started < _LONGEST_BURST:
                    return False
                self._burst, self.saved = None, burst.saved
                return True
        if (since := self._transcripts.since) is not None and now - since > _TRANSCRIPT_INTERVAL:
            self._transcripts.since, self.saved = None, set()
            return True
        if now - self._polled < self._poll_interval:
            return False
        self._polled, self.saved = now, None
        # Unmounting a volume, or moving a folder above the vault, raises no event.
        return self._is_remote or not (
            self._observer and self._identities.get(self._root) == folder_identity(self._root)
        )

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = [Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        is_folder = event.is_directory or (_CALLS_DELETED_FOLDERS_FILES and isinstance(event, events.FileDeletedEvent))
        paths = [path for path in paths if self._matters(path, is_folder)]
        is_lost = isinstance(event, events.EventsLostEvent)
        if paths or is_lost:
            now = time.monotonic()
            with self._lock:
                burst = self._burst = self._burst or _Burst(now, now, set())
                burst.latest = now
                if is_lost or is_folder:
                    burst.saved = None
                elif burst.saved is not None:
                    burst.saved.update(paths)
            self._changed.set()

    def _matters(self, path: Path, is_folder: bool) -> bool:
        if any(map(path.is_relative_to, self._ignored)):
            return False
        for git in self._git_folders:
            if path.is_relative_to(git) and path != git:
                return path.suffix != ".lock" and (path.name in _GIT_STATE or path.is_relative_to(git / "refs"))
        above = path.relative_to(self._root).parents if path.is_relative_to(self._root) else ()
        if any(is_skipped(folder.as_posix()) for folder in above):
            return False
        is_config = path.name in (FILE_NAME, *CONFIG_FILES) or path in self._config_files
        return is_folder or path.suffix.lower() == ".md" or is_config


def _observer_for(root: Path) -> BaseObserver:
    """Return a watchdog observer for a vault.

    Linux allows only 128 inotify instances, so all the folders of a vault on the home disk share one instance. A vault
    on another disk gets the default observer, since that disk may fail and would take a shared instance with it.
    """
    home, own = folder_identity(Path.home()), folder_identity(root)
    if sys.platform == "linux" and home and own and home.disk == own.disk:
        from watchdog.observers.inotify import InotifyEmitter

        return BaseObserver(InotifyEmitter)
    return Observer()
