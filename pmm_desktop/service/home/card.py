"""A vault as Home shows it. Each is kept beside its vault's index, and is erased with that."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from pmm_desktop.agents.limits import Usage
from pmm_desktop.storage.folders import indexes_folder, path_of

FILE_NAME = "card"


class Fill(Struct, frozen=True):
    """One loaded file against its limit."""

    path: str
    usage: Usage
    is_cut: bool


class Unseen(Struct, frozen=True):
    """What the digest has since the user last looked. Before the first look, that is its latest week."""

    #: Those that are not marked as fine.
    items: int
    #: From the agent's own memory, and not from skills and documents.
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
    #: When it last changed, and how many files changed on each of its latest days.
    changed: int
    activity: dict[str, int]
    #: None until they have been found.
    subjects: list[ChiefSubject] | None
    #: The fullest first.
    fills: list[Fill]
    unseen: Unseen
    #: Stands for all that it was made from. Empty if that was too fresh to tell.
    basis: str
    #: Its subjects were found for it, and its text was indexed.
    is_thorough: bool


def stored_card(path: Path) -> Card | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode(path.read_bytes(), type=Card)
    return None


def stored_cards() -> dict[Path, Card]:
    """By their vaults' roots. No vault is touched, and no index is opened."""
    cards = filter(None, map(stored_card, indexes_folder().glob(f"*/*-{FILE_NAME}")))
    return {path_of(card.uri): card for card in cards}
