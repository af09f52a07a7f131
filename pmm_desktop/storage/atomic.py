"""Writes that happen whole or not at all."""

import os
import secrets
import shutil
from pathlib import Path

from pmm_desktop.problems import PmmError


def write_atomically(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():
        raise PmmError(f"Can't write {path}: it is not a regular file.")
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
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
    except OSError as error:
        raise PmmError(f"Can't write {path}: {error.strerror}.") from error
