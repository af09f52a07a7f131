"""What history is read from: git, the snapshots, or the line that is woven from transcripts and snapshots."""

from collections.abc import Iterable
from typing import Protocol

from pmm_desktop.history.revision import Commit


class Blobs(Protocol):
    def read(self, blob: str) -> bytes | None:
        """None for what is no text. Raises MissingObjectError."""

    def close(self) -> None: ...


class Address(Protocol):
    """It can be sent to another process."""

    def open(self) -> Blobs: ...


class Revisions(Blobs, Protocol):
    def address_of(self, blobs: Iterable[str]) -> Address:
        """Where these can be read."""

    def size(self, blob: str) -> int | None:
        """None if it is missing."""

    def resolve(self, name: str) -> str: ...

    def describe(self, commit: str) -> Commit: ...

    def files(self, commit: str) -> dict[str, str]: ...


class LineReader(Protocol):
    met_missing_objects: bool

    @property
    def line(self) -> list[Commit]:
        """Oldest first."""

    @property
    def repository(self) -> Revisions: ...
