"""List a vault's files and read one, never leaving the vault."""

import os
import stat
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from pmm_desktop.problems import PmmError, Problem
from pmm_desktop.vault.layout import MAX_FILE_BYTES, MAX_FILES, Layout, display_name

_OPEN_FLAGS = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


class File(Struct, frozen=True, gc=False):
    location: str
    #: Size, modification time, change time and inode. If these are the same, so is the content.
    stamp: tuple[int, int, int, int]


class Listing(Struct):
    files: dict[str, File] = {}
    #: Files and folders (with a closing slash) that exist but can't be read, which is not the same as deleted.
    unreadable: list[str] = []
    #: Where the folders directly under the root are.
    top_folders: list[Path] = []
    problems: list[Problem] = []

    def refuse(self, path: str, reason: str) -> None:
        self.unreadable.append(path)
        self.problems.append(Problem(reason, path))


def scan(layout: Layout, *, depth: int | None = None, only: Callable[[str], object] = bool) -> Listing:
    listing = Listing()
    secret_inodes: set[int] = set()
    pending = [("", str(layout.root))]
    while pending:
        prefix, location = pending.pop()
        try:
            with os.scandir(location) as found:
                children = sorted(found, key=lambda child: child.name)
        except OSError as error:
            if not prefix:
                raise PmmError(f"Can't open {display_name(location)}: {error.strerror}.") from error
            if not isinstance(error, FileNotFoundError):
                listing.refuse(prefix, f"This folder can't be read: {error.strerror}.")
            continue
        if prefix and any(child.name in ("pyvenv.cfg", "conda-meta") for child in children):
            continue
        if prefix.count("/") == 1:
            listing.top_folders.append(Path(location))
        for child in children:
            path = prefix + (child.name if child.name.isascii() else display_name(child.name))
            try:
                if child.is_symlink():
                    _note_link(layout, listing, path, child)
                elif child.is_dir():
                    if layout.enters(path) and (depth is None or path.count("/") < depth):
                        pending.append((f"{path}/", child.path))
                elif only(path) and layout.reads(path):
                    _add_file(listing, path, child)
                elif path[-3:].lower() == ".md" and layout.protects(path) and child.stat().st_nlink > 1:
                    secret_inodes.add(child.inode())
            except FileNotFoundError:
                continue
            except OSError as error:
                listing.refuse(path, f"Can't be read: {error.strerror}.")
        if len(listing.files) > MAX_FILES:
            raise PmmError(f"{layout.name} has more than {MAX_FILES:,} markdown files. Open a folder inside it.")
    listing.files = {path: file for path, file in sorted(listing.files.items()) if file.stamp[3] not in secret_inodes}
    return listing


def read_bytes(file: File) -> bytes:
    """Raises OSError. The flags guard against a file swapped for a link or a pipe since it was listed."""
    with open(os.open(file.location, os.O_RDONLY | _OPEN_FLAGS), "rb", buffering=0) as stream:
        return stream.read(min(os.fstat(stream.fileno()).st_size, MAX_FILE_BYTES)) or b""


def folder_identity(folder: Path) -> tuple[int, int] | None:
    """Changes when the folder is replaced, or a volume is mounted on it or unmounted."""
    try:
        status = folder.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _add_file(listing: Listing, path: str, child: os.DirEntry[str]) -> None:
    status = child.stat()
    if not stat.S_ISREG(status.st_mode):
        listing.refuse(path, "Not read: it is a pipe or a device, not a file.")
    elif status.st_size > MAX_FILE_BYTES:
        listing.refuse(path, f"Not read: it is larger than the limit of {MAX_FILE_BYTES >> 20} MB.")
    elif path in listing.files:
        listing.problems.append(Problem("Two files have this name in different Unicode forms; one is read.", path))
    else:
        stamp = status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
        listing.files[path] = File(child.path, stamp)


def _note_link(layout: Layout, listing: Listing, path: str, child: os.DirEntry[str]) -> None:
    """Links are never followed. What one points at inside the vault is read under its own name."""
    matters = layout.reads(path) or path.lower() == "memory"
    if matters and not Path(os.path.realpath(child.path)).is_relative_to(layout.root):
        listing.problems.append(Problem("Not read: it is a link to somewhere outside the vault.", path))
