"""Notice that a vault or its repository changed."""

import os
import time
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from pmm_desktop.problems import Problem
from pmm_desktop.vault.layout import SKIPPED_FOLDERS
from pmm_desktop.vault.scan import folder_identity

#: A change has settled when nothing has happened for this long, or a burst has gone on for `_LONGEST_BURST`.
QUIET = 0.12
_LONGEST_BURST = 3.0
POLL_INTERVAL = 2.0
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
_GIT_STATE = ("HEAD", "packed-refs", "shallow")


class Watcher(events.FileSystemEventHandler):
    """Collects events on watchdog's thread. Its owner asks `due()` from time to time."""

    def __init__(self, root: Path) -> None:
        self.problem: Problem | None = None
        self._root = root
        self._observer: BaseObserver | None = None
        self._watched: object = None
        self._git_folders: tuple[Path, ...] = ()
        self._burst: tuple[float, float] | None = None
        self._polled = time.monotonic()

    def watch(self, folders: list[Path], git_folders: list[Path]) -> bool:
        """Watch the root's own files, all that is below `folders`, and the refs in `git_folders`.

        Returns whether that is anything new.
        """
        identities = [(folder, folder_identity(folder)) for folder in (self._root, *folders, *git_folders)]
        if identities == self._watched:
            return False
        self.stop()
        self._watched, self._git_folders, self.problem = identities, tuple(git_folders), None
        self._observer = Observer()
        try:
            self._observer.start()
            for folder in (self._root, *git_folders):
                self._observer.schedule(self, folder, event_filter=_WRITES)
            for folder in (*folders, *(git / "refs" for git in git_folders if (git / "refs").is_dir())):
                self._observer.schedule(self, folder, recursive=True, event_filter=_WRITES)
        except OSError as error:
            self.stop()
            self.problem = Problem(
                f"The system can't watch this folder ({error.strerror}), so it is checked every few seconds instead."
            )
        return True

    def stop(self) -> None:
        if self._observer and self._observer.is_alive():
            self._observer.stop()
            self._observer.join()
        self._observer = None

    def forget(self) -> None:
        """The vault is gone: poll until it is back."""
        self.stop()
        self._watched = None

    def due(self) -> bool:
        """Whether it is time to look at the vault again."""
        now = time.monotonic()
        if burst := self._burst:
            if now - burst[1] < QUIET and now - burst[0] < _LONGEST_BURST:
                return False
            self._burst = None
            return True
        if now - self._polled < POLL_INTERVAL:
            return False
        self._polled = now
        # Unmounting a volume, or moving a folder above the vault, raises no event.
        is_same = isinstance(self._watched, list) and self._watched[0][1] == folder_identity(self._root)
        return not (self._observer and is_same)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = [Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        if isinstance(event, events.EventsLostEvent) or any(self._matters(path, event.is_directory) for path in paths):
            now = time.monotonic()
            burst = self._burst
            self._burst = (burst[0] if burst else now, now)

    def _matters(self, path: Path, is_folder: bool) -> bool:
        for git in self._git_folders:
            if path.is_relative_to(git) and path != git:
                return path.suffix != ".lock" and (path.name in _GIT_STATE or path.is_relative_to(git / "refs"))
        inside = path.relative_to(self._root).parts if path.is_relative_to(self._root) else ()
        if any(part.lower() in SKIPPED_FOLDERS for part in inside[:-1]):
            return False
        return is_folder or path.suffix.lower() == ".md" or path.name == ".pmm-desktop.toml"
