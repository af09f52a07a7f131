"""A card is what the sidebar and the Inbox know of a vault that is not open. It is stored and erased with its index."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from pmm_desktop.agents.agent import Agent
from pmm_desktop.findings.finding import Checkup
from pmm_desktop.service.projects.same_rules import OwnRule
from pmm_desktop.storage.folders import indexes_folder, path_of

FILE_NAME = "card"


class Seat(Struct, frozen=True):
    """Where a vault's agent works. A subagent is listed under the vault that has the same agent and folder."""

    agent: str
    #: The URI of the working folder. Empty if it is not known.
    folder: str
    is_subagent: bool


def seat_of(agent: type[Agent], root: Path, project: Path | None) -> Seat:
    """A subagent of every project is listed under the vault of the agent's global files."""
    own = agent.own_folder(Path.home())
    is_global = own and own.resolve() in (root, root.parent.parent)
    folder = project or (own if is_global else None)
    return Seat(agent.id, folder.as_uri() if folder else "", agent.is_subagent(root))


class Card(Struct, frozen=True):
    uri: str
    name: str
    agent: str
    seat: Seat
    files: int
    inbox: Checkup
    #: A digest of the card's inputs. Empty if the files had changed too recently to be sure of them.
    basis: str
    #: Whether the subjects were found afresh and the text was indexed when the card was made.
    is_thorough: bool
    #: The outside files that the vault records, or would if they existed, and its proposals. The survey watches them.
    outside: tuple[str, ...]
    has_only_sources: bool
    #: Whether the vault records the files that its agent is given in every project.
    is_global: bool
    #: The rules that only this project is given, to find those that several have.
    rules: list[OwnRule]


def stored_card(path: Path) -> Card | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode(path.read_bytes(), type=Card)
    return None


def stored_cards() -> dict[Path, Card]:
    """Return all stored cards by their vaults' roots, without touching any vault or opening any index."""
    cards = filter(None, map(stored_card, indexes_folder().glob(f"*/*-{FILE_NAME}")))
    return {path_of(card.uri): card for card in cards}
