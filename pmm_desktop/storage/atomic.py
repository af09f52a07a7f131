"""File writes that are atomic and survive a power cut, and lock files that make processes take turns."""

import os
import shutil
import sys
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folders import make_private


def write_atomically(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():
        raise PmmError(f"Can't write {path}: it is not a regular file.")
    try:
        if path.exists() and not os.access(path, os.W_OK):
            raise PmmError(f"Can't write {path}: it is read-only.")
        draft = path.with_name(f".pmm-{os.urandom(6).hex()}.tmp")
        try:
            write_draft(draft, data, like=path)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        sync(path.parent)
    except OSError as error:
        raise PmmError(f"Can't write {path}: {error.strerror}.") from error


def write_draft(draft: Path, data: bytes, *, like: Path, mode: int | None = None) -> None:
    """Create the temporary file `draft`, write `data` to it and flush it to disk.

    It gets the owner and permissions of the file `like` or, if there is no such file, the permissions `mode`.
    """
    is_private = like.exists() or mode is not None  # Nobody else may open the file before its permissions are set.
    with open(draft, "xb", opener=partial(os.open, mode=0o600 if is_private else 0o666)) as file:
        if like.exists():
            if sys.platform != "win32":
                with suppress(OSError):  # Only an administrator may change a file's owner.
                    os.chown(draft, like.stat().st_uid, like.stat().st_gid)
            shutil.copystat(like, draft)
        elif mode is not None:
            draft.chmod(mode)
        file.write(data)
        file.flush()
        os.utime(draft)
        os.fsync(file.fileno())


def sync(path: Path) -> None:
    """Wait until a file's bytes, or the names in a folder, are on the disk. Does nothing on Windows."""
    if os.name == "nt":
        return  # Windows syncs neither a folder nor a file that is open only for reading.
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def locked(path: Path, seconds: float = 5) -> AbstractContextManager[object]:
    """Return a file lock for a `with` block. Entering raises OSError if another process holds it for `seconds`."""
    from filelock import FileLock  # It takes 30 ms to import, and the worker can be started without it.

    return FileLock(make_private(path.parent) / path.name, timeout=seconds)
