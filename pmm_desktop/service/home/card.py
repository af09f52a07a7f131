"""A card is the summary of a vault that Home shows. It is stored beside the vault's index, and erased with it."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from pmm_desktop.agents.limits import Usage
from pmm_desktop.storage.folders import indexes_folder, path_of

FILE_NAME = "card"


class Fill(Struct, frozen=True):
    """How full one of the agent's start-up files is, against the size limit that the agent puts on that file."""

    path: str
    usage: Usage
    is_cut: bool


class Unseen(Struct, frozen=True):
    """Counts of a vault's notable changes since the user last viewed it. If never viewed, those of its latest week."""

    #: The number of items that are not marked as fine.
    items: int
    #: The number of entries lost from the agent's own memory, not counting skills and documents.
    lost_entries: int
    is_first_look: bool


class ChiefSubject(Struct, frozen=True):
    name: str
    color: str


class Card(Struct, frozen=True):
    uri: str
    name: str
    agent: str
    files: int
    #: When the vault last changed, and how many files changed on each of its latest days.
    changed: int
    activity: dict[str, int]
    #: None until the subjects have been found.
    subjects: list[ChiefSubject] | None
    #: The loaded files, fullest first.
    fills: list[Fill]
    unseen: Unseen
    #: A digest of the card's inputs. Empty if the files had changed too recently to be sure of them.
    basis: str
    #: Whether the subjects were found afresh and the text was indexed when the card was made.
    is_thorough: bool


def stored_card(path: Path) -> Card | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode(path.read_bytes(), type=Card)
    return None


def stored_cards() -> dict[Path, Card]:
    """Return all stored cards by their vaults' roots, without touching any vault or opening any index."""
    cards = filter(None, map(stored_card, indexes_folder().glob(f"*/*-{FILE_NAME}")))
    return {path_of(card.uri): card for card in cards}
