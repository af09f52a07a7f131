"""Writes that happen whole or not at all, survive a power cut, and take turns between processes."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folders import make_private


def write_atomically(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():
        raise PmmError(f"Can't write {path}: it is not a regular file.")
    try:
        if path.exists() and not os.access(path, os.W_OK):
            raise PmmError(f"Can't write {path}: it is read-only.")
        with draft_beside(path, data) as draft:
            draft.replace(path)
        sync(path.parent)
    except OSError as error:
        raise PmmError(f"Can't write {path}: {error.strerror}.") from error


@contextmanager
def draft_beside(path: Path, data: bytes) -> Iterator[Path]:
    """A file that can take another's place, with its mode and owner. It is deleted afterwards unless it has."""
    draft = path.with_name(f".pmm-{os.urandom(6).hex()}.tmp")
    file = draft.open("xb")
    try:
        with file:
            if path.exists():
                shutil.copymode(path, draft)
                if sys.platform != "win32":
                    with suppress(OSError):  # Only an administrator may give a file away.
                        os.chown(draft, path.stat().st_uid, path.stat().st_gid)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Wait until a file's bytes, or the names in a folder, are on the disk."""
    if os.name == "nt":
        return  # Windows syncs neither a folder nor a file that is open only for reading.
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def locked(path: Path, seconds: float = 5) -> AbstractContextManager[object]:
    """Hold a lock file, in a private folder. Raises OSError if another process keeps it for `seconds`."""
    from filelock import FileLock  # It takes 30 ms to import, and the worker can be started without it.

    return FileLock(make_private(path.parent) / path.name, timeout=seconds)
