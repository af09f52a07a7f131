"""Make and store a vault's card: its name, its agent and its Inbox."""

from contextlib import suppress

import msgspec

from pmm_desktop.findings.inbox import first_launch, inbox
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.search.of_vault import present_index
from pmm_desktop.service.projects.card import FILE_NAME, Card, seat_of, stored_card
from pmm_desktop.storage.atomic import write_atomically
from pmm_desktop.storage.index import digest
from pmm_desktop.subjects.of_vault import find_subjects
from pmm_desktop.vault.masking import scanner_version
from pmm_desktop.vault.vault import Vault, repairs


def card(vault: Vault, *, is_thorough: bool = False) -> Card:
    """Return a vault's card. If the stored card is out of date, make and store a new one.

    With `is_thorough`, the vault's subjects and its search index are brought up to date too.
    """
    if (kept := _current_card(vault)) and (kept.is_thorough or not is_thorough):
        return kept
    vault.need(Stage.CHANGES)
    if is_thorough:
        find_subjects(vault)
        present_index(vault)
    return new_card(vault, is_thorough=is_thorough)


def new_card(vault: Vault, *, is_thorough: bool = False) -> Card:
    """Run the checks that are out of date, and store the result as the vault's card."""
    found, layout = inbox(vault), vault.layout
    made = Card(
        uri=vault.root.as_uri(),
        name=layout.name,
        agent=layout.agent.name,
        seat=seat_of(layout.agent, vault.root),
        files=len(vault.documents),
        inbox=found,
        basis=_basis(vault),
        is_thorough=is_thorough,
    )
    if not vault.index.was_replaced:  # It may have been erased for the sake of a name that this card has.
        with suppress(PmmError):  # It is made again the next time.
            write_atomically(vault.index.extra_file(FILE_NAME), msgspec.msgpack.encode(made))
    return made


def _current_card(vault: Vault) -> Card | None:
    with suppress(PmmError):
        kept = stored_card(vault.index.extra_file(FILE_NAME))
        return kept if kept and kept.basis and kept.basis == _basis(vault) else None
    return None


def _basis(vault: Vault) -> str:
    stamp = vault.stamp_of(Stage.CHANGES)
    return stamp and digest((stamp, repairs(vault), first_launch(vault), scanner_version(vault)))
