"""Make sure that only one window and one watcher run. Each holds a lock, which the system frees if it dies."""

from enum import StrEnum
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folders import data_folder, make_private


class Program(StrEnum):
    WINDOW = "window"
    WATCHER = "watcher"

    def claim(self, patience_seconds: float = 0.3) -> BaseFileLock | None:
        """Acquire and return this program's single-instance lock, or return None if another process holds it.

        It waits up to `patience_seconds`, because `is_running` also takes the lock for a moment.
        """
        try:
            lock = FileLock(make_private(running_folder()) / f"{self}.lock", thread_local=False)
            lock.acquire(patience_seconds)
        except Timeout:
            return None
        except OSError as error:
            raise PmmError(f"Can't write to {running_folder()}: {error.strerror}.") from error
        return lock

    @property
    def is_running(self) -> bool:
        try:
            if lock := self.claim(0):
                lock.release()
        except PmmError:
            return False
        return not lock


def running_folder() -> Path:
    """Return the folder of the lock files. It is not in the cache, which may be deleted while a program runs."""
    return data_folder() / "running"
