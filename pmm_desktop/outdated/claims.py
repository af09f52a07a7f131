"""A claim is what a sentence says of one matter. A shape is one way in which a claim goes out of date."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.outdated.dating import StatementTime
from pmm_desktop.outdated.rarity import Rarity
from pmm_desktop.outdated.sources import ComparedFiles
from pmm_desktop.outdated.wording import Wording


class Claim(Struct, frozen=True, gc=False):
    wording: Wording
    #: The token that makes it.
    at: int
    #: The terms of what it is about.
    subject: frozenset[str]
    #: Only claims of one aspect are compared: two ports, or two states of one ticket.
    aspect: str
    value: str

    @property
    def written(self) -> str:
        return self.wording.tokens[self.at].written

    @property
    def line(self) -> int:
        return self.wording.sentence.line_of(self.written)

    @property
    def place(self) -> tuple[str, int]:
        return self.wording.sentence.path, self.line


class Shape(ABC):
    #: How alike two claims must be for a finding. On real vaults, most pairs below it were about different things.
    least_likeness: ClassVar[float]

    def __init__(self, rarity: Rarity, sources: ComparedFiles) -> None:
        self.rarity, self.sources = rarity, sources

    def role(self, claim: Claim) -> Role:
        """That of its file."""
        return self.sources.roles[claim.wording.sentence.path]

    def learn(self, wording: Wording) -> None:  # noqa: B027
        """Is shown every sentence of the vault before it is asked for any claim."""

    @abstractmethod
    def claims(self, wording: Wording) -> Iterator[Claim]: ...

    def can_age(self, claim: Claim) -> bool:
        """Whether it says how things stand, and so can be overtaken."""
        return True

    @abstractmethod
    def likeness(self, old: Claim, new: Claim) -> float:
        """From 0 to 1, how surely they are about the same matter."""

    def agrees(self, old: Claim, new: Claim) -> bool:
        return old.value == new.value

    def overtakes(self, old: Claim, new: Claim) -> bool:
        """Of two that don't agree: whether the new one, if it is later, takes the place of the old."""
        return True

    def is_later(self, old: Claim, new: Claim, then: StatementTime, now: StatementTime) -> bool:
        """Whether the new one, made `now`, came after the old. Where the moments are the same, the words may tell."""
        return now.is_after(then)

    @abstractmethod
    def message(self, old: Claim, new: Claim) -> str: ...
