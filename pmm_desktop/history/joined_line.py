"""One line of revisions from several: the history of a vault's notes, and the commits of its instruction files.

Each file's versions come from one of the lines only. A file that git has is taken from git.
"""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.history.line import Address, Blobs, LineReader
from pmm_desktop.history.repository import MissingObjectError
from pmm_desktop.history.revision import Commit
from pmm_desktop.storage.index import digest


class _Addresses(Struct, frozen=True):
    parts: list[Address]

    def open(self) -> "_AllBlobs":
        return _AllBlobs([part.open() for part in self.parts])


class _AllBlobs(Struct, frozen=True):
    parts: list[Blobs]

    def read(self, blob: str) -> bytes | None:
        for part in self.parts:
            with suppress(MissingObjectError):
                return part.read(blob)
        raise MissingObjectError(blob)

    def close(self) -> None:
        for part in self.parts:
            part.close()


class JoinedLine:
    def __init__(self, gits: list[LineReader], own: LineReader | None, committed: frozenset[str]) -> None:
        """`own` is the line of snapshots, if git doesn't have the notes. Its `committed` files are left out."""
        self.basis = gits, own, committed
        #: The key of this line's checkpoint, which holds only while the same files come from git.
        self.name = f"joined {digest((len(gits), type(own).__name__, sorted(committed)))}"
        self.met_missing_objects = False
        self._parts = [own, *gits] if own else gits
        self._joined: list[list[Commit]] = []
        self._line: list[Commit] = []

    @property
    def repository(self) -> "JoinedLine":
        return self

    @property
    def line(self) -> list[Commit]:
        lines = [part.line for part in self._parts]
        if len(lines) != len(self._joined) or any(new is not old for new, old in zip(lines, self._joined, strict=True)):
            self._joined, self._line = lines, list(self._in_time_order())
        return self._line

    def read(self, blob: str) -> bytes | None:
        with closing(self.address_of([blob]).open()) as opened:
            return opened.read(blob)

    def address_of(self, blobs: Iterable[str]) -> _Addresses:
        wanted = list(blobs)
        return _Addresses([part.repository.address_of(wanted) for part in self._parts])

    def size(self, blob: str) -> int | None:
        return next((size for part in self._parts if (size := part.repository.size(blob)) is not None), None)

    def resolve(self, name: str) -> str:
        """Resolve a revision's name. One that several lines know, such as HEAD, means that of the notes' own line."""
        return next(filter(None, (part.repository.resolve(name) for part in self._parts)), "")

    def describe(self, commit: str) -> Commit:
        if not (found := next((one for one in self.line if one.id == commit), None)):
            raise MissingObjectError(commit)
        return found

    def files(self, commit: str) -> dict[str, str]:
        upto = self.line[: self.line.index(self.describe(commit)) + 1]
        return {file.path: file.new for one in upto for file in one.files}

    def close(self) -> None:
        """Do nothing: the lines that are joined are closed by their owner."""

    def _in_time_order(self) -> Iterator[Commit]:
        gits, own, committed = self.basis
        saves = (
            [replace(one, files=tuple(f for f in one.files if f.path not in committed)) for one in own.line]
            if own
            else []
        )
        previous = ""
        for commit in heapq.merge(*(git.line for git in gits), saves, key=attrgetter("timestamp")):
            yield replace(commit, parents=(previous,) if previous else ())
            previous = commit.id
