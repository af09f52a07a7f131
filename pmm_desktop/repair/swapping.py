"""Put new bytes in a file's place at one stroke, and lose nothing that another program writes at that moment."""

import os
import signal
import stat
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import draft_beside, sync

#: How long another program gets to close the file.
_PATIENCE_SECONDS = 1.0
#: How long to wait in any case, where the system can't say whether one has it open.
_GRACE_SECONDS = 0.05
_POLL_SECONDS = 0.002


class Swap:
    """`stage` does all that can fail for want of room or rights. `cleanup` takes away whatever is not committed."""

    def __init__(self, path: str, location: Path, cleanup: ExitStack) -> None:
        self._path, self._location, self._cleanup = path, location, cleanup
        self._draft: Path | None = None
        self._old: BinaryIO | None = None
        #: What the file held when it was opened. None if there is none.
        self.found: bytes | None = None
        if os.path.lexists(location):
            if not stat.S_ISREG(location.lstat().st_mode):
                raise PmmError(f"{path} is not a regular file, so nothing was changed.")
            self._old = cleanup.enter_context(location.open("rb", buffering=0))
            if not _is_left_alone(self._old):
                raise PmmError(f"Another program keeps {path} open for writing, so nothing was changed.")
            self.found = self._old.read()

    def stage(self, data: bytes | None) -> None:
        """None is to delete the file."""
        folder = next(folder for folder in self._location.parents if folder.exists())
        # The mode counts too, since an administrator may write anything.
        for place in (folder, self._location) if self._old else (folder,):
            if not (os.access(place, os.W_OK) and place.stat().st_mode & 0o222):
                what = "Its folder is" if place == folder else "It is"
                raise PmmError(f"Can't write {self._path}. {what} read-only, so nothing was changed.")
        if data is not None:
            for missing in reversed(self._location.parents[: self._location.parents.index(folder)]):
                missing.mkdir()
                self._cleanup.callback(remove_if_empty, missing)
            self._draft = self._cleanup.enter_context(draft_beside(self._location, data))

    def commit(self) -> bool:
        """Returns whether another program wrote to the file since it was opened. What that wrote is kept."""
        if self._is_replaced():
            raise PmmError(f"{self._path} is being rewritten just now, so it was left alone. Try again.")
        if self._old and os.name == "nt":  # Windows replaces no file that anyone has open, so nothing comes late.
            late = self._read_again()
            self._old.close()
            self._put_in_place()
        else:
            self._put_in_place()
            time.sleep(_POLL_SECONDS)  # A program may have found the old file, and not yet have opened it.
            late = self._read_again()
        if late is None or late == self.found:
            return False
        assert self.found is not None
        if late.startswith(self.found):
            with self._location.open("ab") as file:
                file.write(late[len(self.found) :])
            return True
        with draft_beside(self._location, late) as theirs:
            theirs.replace(self._location)
        raise PmmError(f"{self._path} was rewritten at the same moment, and that version is kept. Try again.")

    def _put_in_place(self) -> None:
        self._draft.replace(self._location) if self._draft else self._location.unlink(missing_ok=True)
        with suppress(OSError):  # Not every file system can.
            sync(self._location.parent)

    def _is_replaced(self) -> bool:
        if not os.path.lexists(self._location):
            return self._old is not None
        return not (self._old and os.path.samestat(os.fstat(self._old.fileno()), self._location.lstat()))

    def _read_again(self) -> bytes | None:
        if not self._old:
            return None
        _is_left_alone(self._old)
        self._old.seek(0)
        return self._old.read()


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _is_left_alone(file: BinaryIO) -> bool:
    """Wait a moment for no program to have a file open for writing. Only then does Linux grant a lease on it."""
    if sys.platform == "linux":
        import fcntl

        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # The usual signal of a broken lease would kill.
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
                return True
            except BlockingIOError:
                time.sleep(_POLL_SECONDS)
            except OSError:  # Another user's file, or a file system without leases.
                break
        else:
            return False
    time.sleep(_GRACE_SECONDS)
    return True
