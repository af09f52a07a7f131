"""The types that report errors, lesser problems and progress to the user."""

from collections.abc import Generator
from enum import IntEnum, auto
from typing import TypeVar

from msgspec import Struct

T = TypeVar("T")


class PmmError(Exception):
    """A request that can't be met. The message is one line for the user, and names the cause."""


class Problem(Struct, frozen=True):
    """A fault that is reported to the user but does not stop the work, such as one unreadable file."""

    message: str
    file: str = ""
    line: int = 0
    #: Whether the file itself needs repair, in which case Health lists it too.
    is_damage: bool = False

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.message}" if place else self.message


class Stage(IntEnum):
    """How far a vault has been read. Each stage builds on the one before."""

    #: The notes, the settings and the agent's transcripts.
    FILES = auto()
    #: The commits and snapshots, and the files that each changed.
    HISTORY = auto()
    #: The entries that each revision added, edited, moved and removed.
    CHANGES = auto()


class Progress(Struct, frozen=True):
    """A progress report. Long work is a generator of these, so its caller can answer requests or stop in between."""

    task: str
    done: int = 0
    total: int = 0
    #: The stage of loading that has just been completed, if one has.
    reached: Stage | None = None


def finish(work: Generator[Progress, None, T]) -> T:
    """Run a generator of progress reports to its end, and return its result."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            result: T = end.value
            return result
