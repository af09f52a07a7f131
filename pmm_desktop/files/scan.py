"""List a vault's markdown files and read a file's bytes, without following symbolic links."""

import errno
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from pmm_desktop.files.layout import MAX_DEPTH, MAX_FILE_BYTES, MAX_FILES, Layout
from pmm_desktop.problems import PmmError, Problem
from pmm_desktop.storage.file_times import is_settled
from pmm_desktop.storage.links import is_link
from pmm_desktop.text.decoding import display_name

#: Windows has no such flag.
_NO_FOLLOWING = getattr(os, "O_NOFOLLOW", 0)
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")


class Stamp(Struct, frozen=True, array_like=True, gc=False):
    """A file's size, timestamps and inode, used to detect a change without reading the file."""

    size: int
    modified_ns: int
    changed_ns: int
    inode: int

    @property
    def is_settled(self) -> bool:
        """Whether the file was modified long enough ago that another write is sure to change its timestamp."""
        return is_settled(self.modified_ns)


class FolderIdentity(Struct, frozen=True):
    disk: int
    inode: int


class File(Struct, frozen=True, gc=False):
    location: str
    stamp: Stamp
    #: The file's permission bits, such as 0o644.
    mode: int


class Listing(Struct):
    #: The files that may be read, in path order.
    files: dict[str, File] = {}
    protected: dict[str, File] = {}
    #: Files and folders that exist but are not read, which is not the same as deleted.
    unread: set[str] = set()
    #: Virtual environments, each with a closing slash. They are no part of the vault, in history either.
    environments: tuple[str, ...] = ()
    #: Symbolic links to markdown files, which are never read as such.
    links: list[str] = []
    #: Folders that are repositories of their own, and empty folders, which may be submodules not yet fetched.
    repositories: list[str] = []
    empty_folders: list[str] = []
    #: The locations of the folders directly under the root.
    top_folders: list[Path] = []
    problems: list[Problem] = []
    #: The vault's disk is not mounted, so nothing is known of any file.
    is_unmounted: bool = False

    @property
    def refusals(self) -> list[Problem]:
        """The problems that explain why files, folders or symbolic links could not be read."""
        refused = self.unread.union(self.links)
        return [problem for problem in self.problems if problem.file.rstrip("/") in refused]

    def refuse(self, path: str, reason: str) -> None:
        self.unread.add(path.rstrip("/"))
        self.problems.append(Problem(reason, path))

    def is_unread(self, path: str) -> bool:
        """Return whether the app has not read a path that may exist: it is off limits, unreadable or unmounted."""
        if path in self.protected or self.is_unmounted:
            return True
        while path and path not in self.unread:
            path = path.rpartition("/")[0]
        return bool(path)


def scan(layout: Layout) -> Listing:
    """List a vault's markdown files without opening them. Protected files, like secrets.md, are filtered out later."""
    listing = Listing()
    for path, child in walk(layout, listing):
        add_file(listing, path, child.path)
        if len(listing.files) > MAX_FILES:
            name = display_name(layout.root.name)
            raise PmmError(f"{name} has more than {MAX_FILES:,} markdown files. Open a folder inside it.")
    listing.files = dict(sorted(listing.files.items()))
    return listing


def walk(layout: Layout, listing: Listing, depth: int = MAX_DEPTH) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Yield the path and `DirEntry` of each note down to `depth`. Record symlinks, problems and so on in `listing`."""
    pending = [("", str(layout.root))]
    while pending:
        prefix, location = pending.pop()
        for child in _children(listing, prefix, location):
            path = prefix + (child.name if child.name.isascii() else display_name(child.name))
            if is_link(child):
                _note_link(layout, listing, path, child)
            elif not child.is_dir():
                if layout.lists(path):
                    yield path, child
            elif path.count("/") >= MAX_DEPTH:
                listing.refuse(f"{path}/", f"Not read: it is deeper than the limit of {MAX_DEPTH} folders.")
            elif layout.enters(path) and path.count("/") < depth:
                pending.append((f"{path}/", child.path))


def add_file(listing: Listing, path: str, location: str) -> None:
    try:
        status = os.lstat(location)  # On Windows a `DirEntry` has no inode, by which hard links are known.
    except FileNotFoundError:
        return
    except OSError as error:
        listing.refuse(path, f"Can't be read: {error.strerror}.")
        return
    if not stat.S_ISREG(status.st_mode):
        listing.refuse(path, "Not read: it is a pipe or a device, not a file.")
    elif status.st_size > MAX_FILE_BYTES:
        listing.refuse(path, f"Not read: it is larger than the limit of {MAX_FILE_BYTES >> 20} MB.")
    elif path in listing.files:
        listing.problems.append(Problem("Two files have this name in different Unicode forms; one is read.", path))
    else:
        stamp = Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
        listing.files[path] = File(location, stamp, stat.S_IMODE(status.st_mode))


def read_bytes(location: str) -> bytes:
    """Read up to `MAX_FILE_BYTES` of a file, or raise OSError. It refuses a symbolic link, and won't hang on a pipe."""
    descriptor = os.open(location, _OPEN_FLAGS | _NO_FOLLOWING)
    try:
        if not _NO_FOLLOWING and os.path.islink(location):
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), location)
        return os.read(descriptor, min(os.fstat(descriptor).st_size, MAX_FILE_BYTES))
    finally:
        os.close(descriptor)


def folder_identity(folder: Path) -> FolderIdentity | None:
    """Return a folder's device and inode, which change when it is replaced, or a disk is mounted or unmounted there."""
    try:
        status = folder.stat()
    except OSError:
        return None
    return FolderIdentity(status.st_dev, status.st_ino)


def _children(listing: Listing, prefix: str, location: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(location) as found:
            children = sorted(found, key=lambda child: child.name)
    except OSError as error:
        if not prefix:
            raise PmmError(f"Can't open {display_name(location)}: {error.strerror}.") from error
        if not isinstance(error, FileNotFoundError):
            listing.refuse(prefix, f"This folder can't be read: {error.strerror}.")
        return []
    if prefix and any(child.name in _MARKS_OF_AN_ENVIRONMENT for child in children):
        listing.unread.add(prefix.rstrip("/"))
        listing.environments = tuple(sorted((*listing.environments, prefix)))
        return []
    if prefix and not children:
        listing.empty_folders.append(prefix)
    elif prefix and any(child.name == ".git" for child in children):
        listing.repositories.append(prefix)
    if prefix.count("/") == 1:
        listing.top_folders.append(Path(location))
    return children


def _note_link(layout: Layout, listing: Listing, path: str, child: os.DirEntry[str]) -> None:
    """Record a symbolic link in `listing`, and add a problem if it hides notes or leads to none.

    The link is never read. If its target is a note in the vault, the scan finds that note at its real path.
    """
    if layout.lists(path):
        listing.links.append(path)
    target = Path(os.path.realpath(child.path))
    if not target.is_relative_to(layout.root):
        listing.unread.add(path)
        if layout.lists(path) or (layout.enters(path) and os.path.isdir(child.path)):
            advice = "Open the folder that it leads to, or move that into the vault."
            listing.problems.append(Problem(f"Not read: it is a link to somewhere outside the vault. {advice}", path))
    elif layout.lists(path):
        leads_to_a_note = os.path.isfile(target) and layout.covers(target.relative_to(layout.root).as_posix())
        if not leads_to_a_note:
            listing.problems.append(Problem("Not read: it is a link that leads to none of the vault's notes.", path))
