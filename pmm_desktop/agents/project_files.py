"""List the names in a code project's folders. No file is opened."""

import os
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import Struct

from pmm_desktop.agents.globs import any_fits, expanded, fixed_folder, fixed_parts
from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import write_atomically
from pmm_desktop.storage.file_times import is_settled
from pmm_desktop.storage.folders import make_private
from pmm_desktop.storage.links import is_link

#: Git's own folder, and those of other people's code.
_NEVER_LISTED = frozenset({".git", "node_modules", "venv", "site-packages", "__pycache__"})
#: A walk ends after this many folders, so that build output can't hold it up.
_MAX_FOLDERS = 20_000
#: Listing fewer folders than this is quicker than writing the cache.
_WORTH_CACHING = 300


class _Children(Struct, frozen=True, gc=False, array_like=True):
    #: The folder's modification time when it was listed, or 0 if that was too recent to be trusted.
    changed_ns: int = 0
    #: The files' names, each between slashes. One string is many times quicker to load and to search than a list.
    files: str = "/"
    folders: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return self.files.split("/")[1:-1]

    @property
    def is_repository(self) -> bool:
        return ".git" in self.folders or "/.git/" in self.files


class ProjectFiles:
    """The names below a project's folder, as they are at one look.

    With a `cache` file, a folder is listed again only if its modification time has changed.
    """

    def __init__(self, top: Path, cache: Path | None = None) -> None:
        self._top, self._base, self._cache = top, os.path.join(top, ""), cache
        #: By a folder's path from the top, which is "" or ends with a slash.
        self._seen: dict[str, _Children] = {}
        self._newly_listed = 0

    def sample(self, folders: int) -> list[str]:
        """Return the paths of the files in the project's shallowest folders."""
        return [folder + name for folder, children in islice(self._walk(), folders) for name in children.names]

    def named_below(self, names: Collection[str]) -> list[Path]:
        """Return the files with these names in the project's subfolders."""
        wanted = [(name, f"/{name}/") for name in names]
        below = islice(self._walk(), 1, _MAX_FOLDERS)
        found = (folder + name for folder, children in below for name, listed in wanted if listed in children.files)
        return [self._top / path for path in sorted(found)]

    def may_have(self, glob: str) -> bool:
        """Whether any file fits the glob, or there are too many folders to tell."""
        for one in expanded(glob.removeprefix("./").lstrip("/")):
            if ".." in (parts := fixed_parts(one)):
                continue
            for number, (folder, children) in enumerate(self._walk(fixed_folder(one), everywhere=True)):
                if number == _MAX_FOLDERS:
                    return True
                has_parts = all(map((folder + children.files).__contains__, parts))
                if has_parts and any_fits((folder + name for name in children.names), [one]):
                    return True
        return False

    def save(self) -> None:
        if self._cache and self._newly_listed >= _WORTH_CACHING:
            with suppress(OSError, PmmError, UnicodeError):  # The folders are then listed again.
                make_private(self._cache.parent)
                write_atomically(self._cache, msgspec.msgpack.encode(self._seen))

    def _walk(self, start: str = "", *, everywhere: bool = False) -> Iterator[tuple[str, _Children]]:
        """Yield the shallowest folders first. Only `everywhere` takes in dot-folders and other repositories."""
        pending = deque([start])
        while pending:
            folder = pending.popleft()
            if not (children := self._seen.get(folder)):
                children = self._seen[folder] = self._children(folder)
            if everywhere or not (folder and children.is_repository):
                yield folder, children
                for name in children.folders:
                    if name not in _NEVER_LISTED and (everywhere or name[0] != "."):
                        pending.append(f"{folder}{name}/")

    def _children(self, folder: str) -> _Children:
        try:
            changed = os.stat(self._base + folder).st_mtime_ns
            if (cached := self._cached.get(folder)) and changed and cached.changed_ns == changed:
                return cached
            files, folders = list[str](), list[str]()
            with os.scandir(self._base + folder) as children:
                for child in children:
                    is_folder = child.is_dir(follow_symlinks=False) and not is_link(child)
                    (folders if is_folder else files).append(child.name)
        except (OSError, ValueError):
            return _Children()
        self._newly_listed += 1
        return _Children(changed if is_settled(changed) else 0, "/".join(["", *files, ""]), tuple(sorted(folders)))

    @cached_property
    def _cached(self) -> dict[str, _Children]:
        if self._cache:
            with suppress(OSError, ValueError):
                return msgspec.msgpack.decode(self._cache.read_bytes(), type=dict[str, _Children])
        return {}
