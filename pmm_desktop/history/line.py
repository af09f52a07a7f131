"""The interfaces for reading a sequence of revisions: git's commits, snapshots, or snapshots plus transcripts."""

from collections.abc import Iterable
from typing import Protocol

from pmm_desktop.history.revision import Commit


class Blobs(Protocol):
    def read(self, blob: str) -> bytes | None:
        """Return a blob's content, or None if it is not readable text. Raises MissingObjectError."""

    def close(self) -> None: ...


class Address(Protocol):
    """A picklable reference to a store of blobs, which another process can open."""

    def open(self) -> Blobs: ...


class Revisions(Blobs, Protocol):
    def address_of(self, blobs: Iterable[str]) -> Address:
        """Return a picklable reference with which another process can read these blobs (file versions)."""

    def size(self, blob: str) -> int | None:
        """Return a blob's size in bytes, or None if the blob is missing."""

    def resolve(self, name: str) -> str: ...

    def describe(self, commit: str) -> Commit: ...

    def files(self, commit: str) -> dict[str, str]: ...


class LineReader(Protocol):
    met_missing_objects: bool

    @property
    def line(self) -> list[Commit]:
        """The commits read so far from a vault's history, as one chain from the oldest to the newest."""

    @property
    def repository(self) -> Revisions: ...
