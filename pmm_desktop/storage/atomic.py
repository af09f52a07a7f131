"""Writes that happen whole or not at all, survive a power cut, and take turns between processes."""

import os
import shutil
from contextlib import AbstractContextManager
from pathlib import Path

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folders import make_private


def write_atomically(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():
        raise PmmError(f"Can't write {path}: it is not a regular file.")
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        if path.exists() and not os.access(path, os.W_OK):
            raise PmmError(f"Can't write {path}: it is read-only.")
        with draft.open("xb") as file:
            try:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
                file.close()
                if path.exists():
                    shutil.copymode(path, draft)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
        sync(path.parent)
    except OSError as error:
        raise PmmError(f"Can't write {path}: {error.strerror}.") from error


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
