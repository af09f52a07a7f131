"""List the names in a code project's folders. No file is opened."""

import os
import time
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from pmm_desktop.storage.links import is_link

#: Folders of other people's code. Those whose names begin with a dot are left out too.
_INSTALLED = frozenset({"node_modules", "venv", "site-packages", "__pycache__"})
#: The walk ends after this many folders, so that build output can't hold it up.
_MAX_FOLDERS = 20_000
#: A folder that changed this lately can change again and keep its modification time.
_COARSEST_CLOCK_NS = 2 * 10**9
_WILDCARDS = frozenset("*?[{")


class _Children(Struct, frozen=True, gc=False):
    files: frozenset[str] = frozenset()
    folders: tuple[str, ...] = ()


def folders_below(top: Path) -> Iterator[tuple[str, frozenset[str]]]:
    """Yield each folder's path from `top` ("" or with a closing slash) and its files' names, the shallowest first.

    A repository inside `top` is another project, and is left out.
    """
    pending, base = deque([""]), os.path.join(top, "")
    for _ in range(_MAX_FOLDERS):
        if not pending:
            return
        folder = pending.popleft()
        children = _children(base + folder)
        if folder and (".git" in children.folders or ".git" in children.files):
            continue
        yield folder, children.files
        pending.extend(f"{folder}{name}/" for name in children.folders if name[0] != "." and name not in _INSTALLED)


def named_below(top: Path, names: Collection[str]) -> list[Path]:
    """Return the files with these names in the folders below `top`, but not in `top` itself."""
    found = (folder + name for folder, files in folders_below(top) if folder for name in names if name in files)
    return [top / path for path in sorted(found)]


def has_match(top: Path, glob: str) -> bool:
    """Whether any file below `top` fits the glob."""
    glob = glob.removeprefix("./").lstrip("/")
    start = "".join(f"{name}/" for name in takewhile(_WILDCARDS.isdisjoint, glob.split("/")[:-1]))
    paths = (start + folder + name for folder, files in folders_below(top / start) for name in files)
    return os.path.lexists(top / glob) or any_fits(paths, [glob])


def any_fits(paths: Iterable[str], globs: Collection[str]) -> bool:
    """Whether any path, or a folder above it, fits any of the globs. A glob with no slash fits at any depth."""
    from wcmatch import glob  # Most projects have no globs.

    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.MATCHBASE | glob.FORCEUNIX
    matcher = glob.compile([*globs, *(f"{written.rstrip('/')}/**" for written in globs)], flags=flags, limit=0)
    return any(map(matcher.match, paths))


def _children(folder: str) -> _Children:
    with suppress(OSError):
        changed = os.stat(folder).st_mtime_ns
        is_settled = abs(time.time_ns() - changed) > _COARSEST_CLOCK_NS
        return (_listed if is_settled else _listed.__wrapped__)(folder, changed)
    return _Children()


@lru_cache(maxsize=_MAX_FOLDERS)
def _listed(folder: str, _changed_ns: int) -> _Children:
    """A folder's children. They are listed again only when the folder's modification time changes."""
    files, folders = list[str](), list[str]()
    with os.scandir(folder) as children:
        for child in children:
            (folders if child.is_dir(follow_symlinks=False) and not is_link(child) else files).append(child.name)
    return _Children(frozenset(files), tuple(sorted(folders)))
