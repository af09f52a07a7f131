"""Notice that transcripts have grown. Many vaults share one folder of them, which is watched once for all."""

import threading
import time
from collections.abc import Sequence
from pathlib import Path

from pmm_desktop.files.folders import WatchedFolders
from pmm_desktop.files.watcher import Watcher

#: An agent at work adds to its transcript all the time. The vaults that share it take this long each to look.
_SECONDS_FOR_A_VAULT = 5


class TranscriptWatch:
    def __init__(self) -> None:
        self._watchers: dict[Path, Watcher] = {}
        #: By a vault's root, the folders that it reads.
        self._followed: dict[Path, Sequence[Path]] = {}
        self._lock = threading.Lock()

    def follow(self, root: Path, folders: Sequence[Path]) -> None:
        """In place of those that this vault read before."""
        with self._lock:
            self._followed[root] = folders
            wanted = {folder for its in self._followed.values() for folder in its}
            unwanted = [self._watchers.pop(folder) for folder in self._watchers.keys() - wanted]
            new = {folder: Watcher(folder) for folder in wanted - self._watchers.keys()}
            self._watchers |= new
        for watcher in unwanted:  # A disk may keep these waiting, so the lock is not held.
            watcher.stop()
        for folder, watcher in new.items():
            watcher.watch(WatchedFolders(transcripts=[folder]))

    def have_news(self, folders: Sequence[Path], looked_at: float) -> bool:
        """Whether it is time for a vault to take them in again."""
        with self._lock:
            grown = (it for it in folders if self._watchers[it].last_transcript_change > looked_at)
            sharers = [sum(folder in its for its in self._followed.values()) for folder in grown]
        return bool(sharers) and time.monotonic() > looked_at + _SECONDS_FOR_A_VAULT * min(sharers)
