"""The loose objects of the snapshot store: writing them so that they survive a power cut, and finding the damaged."""

import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pmm_desktop.problems import Progress
from pmm_desktop.storage.atomic import sync

_SYNCS_AT_A_TIME = 100


class LooseObjects:
    """They are written here and not by libgit2, which doesn't say why a write failed. Methods raise OSError."""

    def __init__(self, store: Path) -> None:
        self._folder = store / "objects"
        self._unsynced: list[Path] = []

    def write(self, kind: bytes, content: bytes) -> str:
        whole = b"%b %d\0%b" % (kind, len(content), content)
        name = _id_of(whole)
        file = self._file_of(name)
        # One that is there may be left from a snapshot that was cut short, and never have reached the disk.
        if not _is_sound(file):
            file.parent.mkdir(exist_ok=True)
            draft = file.with_name("draft")
            draft.write_bytes(zlib.compress(whole, 1))
            remove(file)
            draft.rename(file)
        self._unsynced.append(file)
        return name

    def sync(self) -> Iterator[Progress]:
        """Wait until all that was written is on the disk. Only then may a branch point at it."""
        paths = [*self._unsynced, *{file.parent for file in self._unsynced}, self._folder]
        for done, path in enumerate(paths, 1):
            with suppress(FileNotFoundError):  # It was of a snapshot that was given up, and has been cleared away.
                sync(path)
            if done % _SYNCS_AT_A_TIME == 0:
                yield Progress("Taking a snapshot", done, len(paths))
        self._unsynced = []

    def files(self) -> dict[str, Path]:
        """By id."""
        found = (Path(folder, name) for folder, _, names in os.walk(self._folder) for name in names)
        return {file.parent.name + file.name: file for file in found}

    def sizes(self) -> list[int]:
        sizes = []
        for folder, _, names in os.walk(self._folder):
            for name in names:
                with suppress(FileNotFoundError):
                    sizes.append(os.path.getsize(os.path.join(folder, name)))
        return sizes

    def is_damaged(self, name: str) -> bool:
        file = self._file_of(name)
        return not _is_sound(file) and file.exists()

    def remove_damaged(self) -> None:
        for file in self.files().values():
            if file.parent.name not in ("pack", "info") and not _is_sound(file):
                remove(file)

    def _file_of(self, name: str) -> Path:
        return self._folder / name[:2] / name[2:]


def remove(file: Path) -> None:
    with suppress(FileNotFoundError):
        file.chmod(0o600)  # Windows won't delete a read-only file.
        file.unlink()


def _is_sound(file: Path) -> bool:
    try:
        return _id_of(zlib.decompress(file.read_bytes())) == file.parent.name + file.name
    except (FileNotFoundError, zlib.error):
        return False


def _id_of(whole: bytes) -> str:
    return hashlib.sha1(whole, usedforsecurity=False).hexdigest()
