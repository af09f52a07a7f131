"""The files that a project's code has today, and those that it once had."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from msgspec import Struct

from pmm_desktop.agents.repositories import top_of
from pmm_desktop.history.departures import Departure
from pmm_desktop.history.repository import MissingObjectError, Repository
from pmm_desktop.problems import Progress, Stage
from pmm_desktop.vault.cache import Slices, cached, stored
from pmm_desktop.vault.vault import Vault, git_index

#: Notes seldom name a file that went longer ago than this, and each commit takes about a millisecond to read.
_MOST_COMMITS = 2000
_MOST_MOVES_FOLLOWED = 20


class Gone(Struct, frozen=True):
    """A file or folder that the project had. Paths are from the repository's top, and a folder's ends in a slash."""

    path: str
    #: The commit that took it away, or "" if that is not committed yet.
    commit: str
    #: Where it is today. Empty if it was deleted, or if a folder's files went to different places.
    now_at: str


class _Departures(Struct, frozen=True):
    head: str = ""
    by_path: dict[str, Departure] = {}


class ProjectCode:
    def __init__(self, vault: Vault, repository: Repository, top: Path) -> None:
        self._vault, self.repository, self.top = vault, repository, top
        self._tracked = set(repository.tracked_paths())
        self._present = _by_last_part(_with_folders(self._tracked))

    def tracks(self, name: str) -> bool:
        return bool(_ending_with(name, self._present))

    def has(self, name: str, *near: Path) -> bool:
        """Whether git tracks a path that ends with `name`, or it is on disk in the project or one of the folders."""
        return self.tracks(name) or any(os.path.lexists(folder / name) for folder in (self.top, *near))

    def gone(self, name: str) -> Gone | None:
        """Return the one file or folder that `name` stood for, if the project had one and has it no more."""
        paths = _ending_with(name, self._former)
        paths = [path for path in paths if path.rstrip("/") == name.rstrip("/")] or paths
        if not paths or any(map(self._may_be_untracked, paths)):
            return None
        # A file that moved twice has two former paths with one end.
        found = sorted(map(self._follow, paths), key=lambda gone: self._order[gone.commit])
        return found[0] if len({gone.now_at for gone in found}) == 1 else None

    def is_a_note(self, gone: Gone) -> bool:
        """Whether a file was one of the vault's own notes, and not part of the code."""
        is_inside = (self.top / gone.path).is_relative_to(self._vault.root) and not self._vault.layout.has_only_sources
        return is_inside and gone.path.lower().endswith(".md")

    def _may_be_untracked(self, path: str) -> bool:
        any_file = f"{path}file" if path.endswith("/") else path
        return os.path.lexists(self.top / path) or self.repository.ignores(any_file)

    def _follow(self, path: str) -> Gone:
        if not path.endswith("/"):
            return Gone(path, self._departures[path].commit, self._destination(path))
        inside = [file for file in self._departures if file.startswith(path)]
        last = min((self._departures[file].commit for file in inside), key=self._order.__getitem__)
        moves = [
            (file[len(path) :], self._destination(file)) for file in inside if self._departures[file].commit == last
        ]
        folders = [new.removesuffix(rest) for rest, new in moves if new.endswith(f"/{rest}")]
        commonest = max(set(folders), key=folders.count, default="")
        return Gone(path, last, commonest if 2 * folders.count(commonest) > len(moves) else "")

    def _destination(self, path: str) -> str:
        for _ in range(_MOST_MOVES_FOLLOWED):
            if path in self._tracked or path not in self._departures:
                break
            path = self._departures[path].moved_to
        return path if path in self._tracked else ""

    @cached_property
    def _departures(self) -> dict[str, Departure]:
        """The last departure from each path, newest first."""
        staged = self.repository.staged_departures()
        return staged | {path: one for path, one in _committed(self._vault).by_path.items() if path not in staged}

    @cached_property
    def _order(self) -> dict[str, int]:
        return {commit: at for at, commit in enumerate(dict.fromkeys(one.commit for one in self._departures.values()))}

    @cached_property
    def _former(self) -> dict[str, list[str]]:
        return _by_last_part(_with_folders(self._departures))


def code_state(vault: Vault) -> object:
    """Return a cache key that changes when the project's code gains or loses a file in git."""
    return vault.heads.line, git_index(vault)


def project_code(vault: Vault) -> ProjectCode | None:
    """The code of the folder that the agent works in. None if it has none, or that is not in git."""
    vault.need(Stage.HISTORY)
    top = top_of(vault.layout.project) if vault.layout.project else None
    git = vault.history.git_at(top) if top else None
    return _code_in(vault, git.repository, top) if git and top else None


@cached(code_state)
def _code_in(vault: Vault, repository: Repository, top: Path) -> ProjectCode:
    return ProjectCode(vault, repository, top)


@stored(lambda vault: vault.heads.line)
def _committed(vault: Vault) -> Slices[_Departures]:
    code = project_code(vault)
    assert code
    known, by_path = _committed.last(vault) or _Departures(), dict[str, Departure]()
    with suppress(MissingObjectError):  # A partial clone ends early.
        for commit in islice(code.repository.first_parent_line(), _MOST_COMMITS):
            is_known = commit == known.head
            for path, departure in (known.by_path if is_known else code.repository.departures(commit)).items():
                by_path.setdefault(path, departure)
            if is_known:
                break
            yield Progress("Reading the project's history")
    return _Departures(code.repository.head(), by_path)


def _with_folders(paths: Iterable[str]) -> Iterator[str]:
    folders = set[str]()
    for path in paths:
        yield path
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
            yield f"{path}/"


def _by_last_part(paths: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in paths:
        found[path.rstrip("/").rpartition("/")[2]].append(path)
    return found


def _ending_with(name: str, by_last_part: dict[str, list[str]]) -> list[str]:
    end = f"/{name.rstrip('/')}"
    return [path for path in by_last_part.get(end.rpartition("/")[2], ()) if f"/{path.rstrip('/')}".endswith(end)]
