"""Identify a folder by its inode and creation time (its "mark"), which stay the same when it is renamed."""

import ctypes
import os
import struct
import sys
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from pmm_desktop.storage.links import is_link

# Constants of the system call statx(2), which Python 3.11 has no function for.
_AT_FDCWD = -100
_STATX_BTIME = 0x800
_STATX_SIZE = 256
_BTIME_OFFSET = 80


class FolderMark(Struct, frozen=True):
    inode: int
    #: When the folder was created, or 0 if unknown. The inode alone is not enough, since inodes are soon reused.
    birth_ns: int


def mark_of(folder: Path) -> FolderMark | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return FolderMark(status.st_ino, _birth_ns(folder, status))


def renamed_folder(path: Path, mark: FolderMark | None) -> Path | None:
    """Return the new path of a renamed folder, recognised by `mark` (its inode and creation time), or None.

    The folder at `path`, or a folder above it, may have been renamed. A move to another parent folder is not found.
    """
    if not (mark and mark.birth_ns):
        return None
    renamed = next((above for above in (path, *path.parents) if os.path.isdir(above.parent)), path)
    with suppress(OSError):
        for sibling in renamed.parent.iterdir():
            if not is_link(sibling) and mark_of(folder := sibling / path.relative_to(renamed)) == mark:
                return folder
    return None


def _birth_ns(folder: Path, status: os.stat_result) -> int:
    if sys.platform == "linux":
        result = ctypes.create_string_buffer(_STATX_SIZE)
        statx = getattr(ctypes.CDLL(None), "statx", None)
        if not statx or statx(_AT_FDCWD, os.fsencode(folder), 0, _STATX_BTIME, result):
            return 0
        seconds, nanoseconds = struct.unpack_from("qI", result, _BTIME_OFFSET)
        return int(seconds * 10**9 + nanoseconds) if struct.unpack_from("I", result)[0] & _STATX_BTIME else 0
    return int(getattr(status, "st_birthtime", status.st_ctime) * 10**9)
