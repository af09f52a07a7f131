"""Make a vault's card for Home, and keep it."""

from collections import Counter
from contextlib import suppress
from datetime import date

import msgspec

from pmm_desktop.agents.agent import REMEMBERED
from pmm_desktop.changes.items import ItemKind
from pmm_desktop.history.periods import SinceLastLook
from pmm_desktop.problems import PmmError
from pmm_desktop.service.home.card import FILE_NAME, Card, ChiefSubject, Fill, Unseen, stored_card
from pmm_desktop.storage.atomic import write_atomically
from pmm_desktop.storage.index import digest
from pmm_desktop.workspace import periods, reviewing
from pmm_desktop.workspace.derived import Derived
from pmm_desktop.workspace.vault import Vault

_MOST_SUBJECTS, _MOST_DAYS = 5, 60


def current_card(vault: Vault) -> Card | None:
    """The one that is kept, if nothing has changed since. No file is read to tell."""
    with suppress(PmmError):
        card = stored_card(vault.index.beside(FILE_NAME))
        return card if card and card.basis and card.basis == _basis(vault) else None
    return None


def new_card(derived: Derived, *, is_thorough: bool) -> Card:
    vault, subjects = derived.vault, derived.subjects
    chief = sorted(subjects.all, key=lambda subject: not subject.kind.gathers_notes)[:_MOST_SUBJECTS]
    changed, activity = _activity(vault)
    card = Card(
        uri=vault.root.as_uri(),
        name=vault.layout.name,
        agent=vault.layout.agent.name,
        files=len(vault.documents),
        changed=changed,
        activity=dict(sorted(activity.items())[-_MOST_DAYS:]),
        subjects=[ChiefSubject(subject.name, subject.color) for subject in chief] if subjects.basis else None,
        fills=[Fill(file.path, file.usage, file.is_cut) for file in reviewing.budget(derived).files],
        unseen=_unseen(vault),
        basis=_basis(vault),
        is_thorough=is_thorough,
    )
    if not vault.index.was_replaced:  # It may have been erased for the sake of a name that this card has.
        with suppress(PmmError):  # It is made again the next time.
            write_atomically(vault.index.beside(FILE_NAME), msgspec.msgpack.encode(card))
    return card


def _basis(vault: Vault) -> str:
    own, fingerprint = vault.own_preferences, vault.fingerprint_with_snapshots
    return fingerprint and digest((fingerprint, own.seen_time, own.fine))


def _activity(vault: Vault) -> tuple[int, Counter[str]]:
    """The time of the last change, and by day the files that changed. Before history begins, their times tell."""
    history = vault.history
    steps = [it for log in (history.log, history.between_commits) for it in log.steps[1:] if not it.is_first_seen]
    saved = {path: file.stamp.modified_ns // 10**9 for path, file in vault.listing.files.items()}
    touched = {(step.day, it.path) for step in steps for it in step.deltas}
    times = [step.timestamp for step in steps]
    if history.has_commits:  # A clone's files all have the time of the clone.
        times.append(history.log.steps[0].timestamp)
    else:
        touched |= {(date.fromtimestamp(max(0, when)).isoformat(), path) for path, when in saved.items()}
        times += saved.values()
    return max(times, default=0), Counter(day for day, _ in touched)


def _unseen(vault: Vault) -> Unseen:
    own, changes = vault.own_preferences, periods.changes_in(SinceLastLook(), vault)
    fine, events = set(own.fine), reviewing.events_of(vault, changes, vault.forgotten(changes))
    waiting = [event for event in events if not event.kind.is_folded and not fine.issuperset(event.keys)]
    lost = sum(len(event.said) for event in waiting if event.kind is ItemKind.LOST and event.role in REMEMBERED)
    return Unseen(len(waiting), lost, is_first_look=not own.seen_time)
