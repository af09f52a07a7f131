"""System calls for changing a file that another program may be writing. Failures raise OSError or PmmError.

Agents respect no lock. But on Linux a file lease makes any other `open` wait, and two files can be swapped atomically.
"""

import ctypes
import errno
import os
import signal
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import sync

HAS_LEASES = sys.platform == "linux"
#: How long another program gets to close the file.
_TIMEOUT_SECONDS = 1.0
#: How long to wait instead, on a system that can't tell whether another program has the file open.
_GRACE_SECONDS = 0.05
_POLL_SECONDS = 0.002
# From renameat2(2), which Python has no call for.
_AT_FDCWD = -100
_RENAME_NOREPLACE = 1
_RENAME_EXCHANGE = 2


@contextmanager
def held(location: Path, name: str, *, writing: bool, patience: float = _TIMEOUT_SECONDS) -> Iterator[BinaryIO]:
    """Open a file. On Linux, wait for other writers to close it, and keep them out until the `with` block ends.

    Raises PmmError if the file is still busy after `patience` seconds. See `_leased` for the details.
    """
    if not stat.S_ISREG(location.lstat().st_mode):
        raise PmmError(f"{name} is not a regular file, so nothing was changed.")
    with location.open("r+b" if writing else "rb", buffering=0) as file:
        if not _leased(file, patience):
            raise PmmError(f"Another program keeps {name} open, so nothing was changed.")
        yield file


def read_whole(location: Path, name: str, patience: float = _TIMEOUT_SECONDS) -> bytes | None:
    """Return a file's bytes, or None if it doesn't exist. On Linux, first wait for any save in progress to finish."""
    with suppress(FileNotFoundError), held(location, name, writing=False, patience=patience) as file:
        return file.read()
    return None


def displace(draft: Path, location: Path, displaced: Path) -> bool:
    """Move `draft` to `location`, and keep the old file as `displaced`. Return False if the file system can't."""
    if _renamed(draft, location, _RENAME_EXCHANGE):
        draft.rename(displaced)
        return True
    try:
        os.link(location, displaced)
    except OSError:
        return False
    try:
        draft.replace(location)
    except OSError:  # The file is a mount point, as files in a container often are.
        displaced.unlink()
        return False
    return True


def rename_if_free(source: Path, target: Path) -> None:
    """Rename `source` to `target`. Raises FileExistsError, and overwrites nothing, if `target` exists."""
    if not _renamed(source, target, _RENAME_NOREPLACE):
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
        source.rename(target)


def sync_names(folder: Path) -> None:
    with suppress(OSError):  # Not every file system can sync a folder.
        sync(folder)


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _renamed(source: Path, target: Path, flag: int) -> bool:
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return bool(rename and rename(_AT_FDCWD, os.fsencode(source), _AT_FDCWD, os.fsencode(target), flag) == 0)


def _leased(file: BinaryIO, patience: float) -> bool:
    """Take a lease on `file`: a Linux lock that makes other programs wait in `open` until `file` is closed.

    A read-only `file` conflicts only with writers, and a writable one with readers too. Returns False if such a program
    still has the file open after `patience` seconds. Where there are no leases, pauses briefly and returns True.
    """
    if sys.platform == "linux":
        import fcntl

        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            try:
                # A broken lease sends SIGIO by default, which would kill this process.
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK if file.writable() else fcntl.F_RDLCK)
                return True
            except BlockingIOError:
                time.sleep(_POLL_SECONDS)
            except OSError:  # Another user's file, or a file system without leases.
                break
        else:
            return False
    time.sleep(_GRACE_SECONDS)
    return True
