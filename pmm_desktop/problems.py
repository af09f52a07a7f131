"""The two ways to tell the user that something is wrong, and the way to tell how far work has come."""

from collections.abc import Generator
from typing import TypeVar

from msgspec import Struct

T = TypeVar("T")


class PmmError(Exception):
    """A request that can't be met. The message is one line for the user, and names the cause."""


class Problem(Struct, frozen=True):
    """Something wrong that did not stop the rest."""

    message: str
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.message}" if place else self.message


class Progress(Struct, frozen=True):
    """Long work is a generator of these, so that its caller can answer requests or stop between them."""

    task: str
    done: int = 0
    total: int = 0


def finish(work: Generator[Progress, None, T]) -> T:
    while True:
        try:
            next(work)
        except StopIteration as end:
            result: T = end.value
            return result
