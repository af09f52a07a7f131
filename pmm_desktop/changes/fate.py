"""The types that say what became of removed text."""

from enum import StrEnum

from msgspec import Struct

from pmm_desktop.text.passage import Passage


class Fate(StrEnum):
    #: It was meant to last, no note says it now, and nothing took its place.
    LOST = "lost"
    #: A note says it today, in these words or in others.
    KEPT = "kept"
    #: A newer value or wording took its place, or it was never meant to last.
    REPLACED = "replaced"
    #: The agent drops such text on purpose, as when it trims a rolling log.
    TRIMMED = "trimmed"
    #: The user took it out through the app.
    YOURS = "yours"


class Verdict(Struct, frozen=True):
    fate: Fate
    #: The lines of today's notes that keep the text or replaced it, with their text. Its longest clause's is first.
    places: tuple[Passage, ...] = ()
    #: For a loss, the clauses that no note has, as plain text.
    missing: tuple[str, ...] = ()

    @property
    def where(self) -> Passage | None:
        return self.places[0] if self.places else None
