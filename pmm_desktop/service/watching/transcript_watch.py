"""Detect when agents' transcripts grow. A transcript folder has one watcher, however many vaults share the folder."""

import threading
import time
from collections.abc import Sequence
from pathlib import Path

from pmm_desktop.files.folders import WatchedFolders
from pmm_desktop.files.watcher import Watcher

#: A working agent adds to its transcript all the time, so rereading waits this long per vault that shares it.
_SECONDS_FOR_A_VAULT = 5


class TranscriptWatch:
    def __init__(self) -> None:
        self._watchers: dict[Path, Watcher] = {}
        #: The transcript folders that each vault reads, by the vault's root.
        self._followed: dict[Path, Sequence[Path]] = {}
        self._lock = threading.Lock()

    def follow(self, root: Path, folders: Sequence[Path]) -> None:
        """Set the transcript folders to watch for the vault at `root`, replacing that vault's previous list."""
        with self._lock:
            self._followed[root] = folders
            wanted = {folder for followed in self._followed.values() for folder in followed}
            unwanted = [self._watchers.pop(folder) for folder in self._watchers.keys() - wanted]
            new = {folder: Watcher(folder) for folder in wanted - self._watchers.keys()}
            self._watchers |= new
        for watcher in unwanted:  # A disk may keep these waiting, so the lock is not held.
            watcher.stop()
        for folder, watcher in new.items():
            watcher.watch(WatchedFolders(transcripts=[folder]))

    def have_news(self, folders: Sequence[Path], looked_at: float) -> bool:
        """Whether a transcript in `folders` changed after the last read at `looked_at`, and the next read is due."""
        with self._lock:
            grown = (folder for folder in folders if self._watchers[folder].last_transcript_change > looked_at)
            sharers = [sum(folder in followed for followed in self._followed.values()) for folder in grown]
        return bool(sharers) and time.monotonic() > looked_at + _SECONDS_FOR_A_VAULT * min(sharers)
