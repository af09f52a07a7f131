"""The object files of the snapshot repository: loose objects for the latest saves, and packs for the rest."""

import hashlib
import os
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from pygit2.enums import ObjectType

from pmm_desktop.history.packs import Pack, PackWriter, object_id, with_header
from pmm_desktop.storage.atomic import sync

#: The unit of `st_blocks`, in bytes.
_BLOCK_BYTES = 512
_LOOSE_FOLDERS = "[0-9a-f][0-9a-f]"
#: A loose object is written under this name, and then renamed.
_DRAFT = "draft"


class ObjectWriter(Protocol):
    def write(self, kind: ObjectType, content: bytes, path: str | None = None) -> str:
        """Write a git object and return its id. `path` names the file or folder that the object is a version of."""

    def flush(self) -> None:
        """Wait until all the written objects are on the disk. Only then may a branch point at them."""


class LooseWriter:
    """Writes git objects as loose files. libgit2 could do so too, but doesn't say why a write failed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unsynced: list[Path] = []

    def write(self, kind: ObjectType, content: bytes, path: str | None = None) -> str:
        name = object_id(kind, content)
        file = self._folder / name[:2] / name[2:]
        # An existing file may be left from an interrupted snapshot, and so be incomplete or not yet synced to disk.
        if not _is_intact(file):
            file.parent.mkdir(exist_ok=True)
            draft = file.with_name(_DRAFT)
            draft.write_bytes(zlib.compress(with_header(kind, content), 1))
            remove(file)
            draft.rename(file)
        self._unsynced.append(file)
        return name

    def flush(self) -> None:
        for path in [*self._unsynced, *{file.parent for file in self._unsynced}, self._folder]:
            sync(path)
        self._unsynced = []


class ObjectFiles:
    """Lists, checks and deletes the object files of a snapshot repository. Its methods raise OSError."""

    def __init__(self, store: Path) -> None:
        self.folder = store / "objects"

    def loose(self) -> dict[str, Path]:
        """Return the paths of the loose objects, by object id."""
        files = self.folder.glob(f"{_LOOSE_FOLDERS}/*")
        return {file.parent.name + file.name: file for file in files if file.name != _DRAFT}

    def packs(self) -> list[Pack]:
        """Return the snapshot repository's git pack files, oldest first."""
        files = sorted(self.folder.glob("pack/*.pack"), key=lambda file: file.stat().st_mtime_ns)
        return list(map(Pack, files))

    def ids(self) -> set[str]:
        return {*self.loose(), *(name for pack in self.packs() for name in pack.ids())}

    def loose_size(self) -> int:
        return sum(map(disk_use, self.folder.glob(_LOOSE_FOLDERS)))

    def salvage(self) -> bool:
        """Delete damaged object files, first saving a damaged pack's intact objects. Return whether any was damaged."""
        files = [file for file in self.loose().values() if not _is_intact(file)]
        for pack in self.packs():
            if not pack.is_sound():
                PackWriter(self.folder).salvage(pack)
                files += pack.files
        for file in files:
            remove(file)
        return bool(files)

    def keep_only(self, packs: Iterable[Pack]) -> None:
        """Delete all object files and temporary files, except those of `packs`. Emptied folders are deleted too."""
        kept = {file for pack in packs for file in pack.files}
        for file in sorted(set(files_below(self.folder)) - kept, key=lambda file: file.suffix != ".pack"):
            remove(file)
        for folder in self.folder.glob(_LOOSE_FOLDERS):
            folder.rmdir()
        for folder in (*self.folder.glob("pack"), self.folder):
            sync(folder)


def disk_use(path: str | Path) -> int:
    """Return the bytes of disk that a file or a whole folder takes. A file that is deleted meanwhile counts as 0."""
    with suppress(FileNotFoundError):
        status = os.lstat(path)
        # Windows reports no blocks, and some file systems report them only once the data is written out.
        own = max(getattr(status, "st_blocks", 0) * _BLOCK_BYTES, status.st_size)
        names = os.listdir(path) if stat.S_ISDIR(status.st_mode) else ()
        return own + sum(disk_use(os.path.join(path, name)) for name in names)
    return 0


def files_below(folder: Path) -> Iterator[Path]:
    return (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)


def remove(file: Path) -> None:
    with suppress(FileNotFoundError):
        file.chmod(0o600)  # Windows won't delete a read-only file.
        file.unlink()


def _is_intact(file: Path) -> bool:
    try:
        whole = zlib.decompress(file.read_bytes())
    except (FileNotFoundError, zlib.error):
        return False
    return hashlib.sha1(whole, usedforsecurity=False).hexdigest() == file.parent.name + file.name
