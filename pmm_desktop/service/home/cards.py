"""Make and store a vault's card: the summary of it that the Home screen shows."""

from collections import Counter
from contextlib import suppress
from datetime import date

import msgspec

from pmm_desktop.agents.agent import REMEMBERED
from pmm_desktop.changes import periods
from pmm_desktop.changes.items import ItemKind
from pmm_desktop.changes.of_vault import events_of
from pmm_desktop.changes.removals import Fates
from pmm_desktop.context.of_vault import budget
from pmm_desktop.history.periods import SinceLastLook
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.search.of_vault import present_index
from pmm_desktop.service.home.card import FILE_NAME, Card, ChiefSubject, Fill, Unseen, stored_card
from pmm_desktop.storage.atomic import write_atomically
from pmm_desktop.storage.index import digest
from pmm_desktop.subjects.of_vault import find_subjects, last_subjects
from pmm_desktop.vault.vault import Vault

_MOST_SUBJECTS = 5
_MOST_DAYS = 60


def card(vault: Vault, *, is_thorough: bool = False) -> Card:
    """Return a vault's card (its summary on Home). If the stored card is out of date, make and store a new one.

    With `is_thorough`, the vault's subjects and its search index are brought up to date too.
    """
    if (kept := _current_card(vault)) and (kept.is_thorough or not is_thorough):
        return kept
    vault.need(Stage.CHANGES)
    if is_thorough:
        find_subjects(vault)
        present_index(vault)
    return _new_card(vault, is_thorough=is_thorough)


def _current_card(vault: Vault) -> Card | None:
    with suppress(PmmError):
        kept = stored_card(vault.index.extra_file(FILE_NAME))
        return kept if kept and kept.basis and kept.basis == _basis(vault) else None
    return None


def _new_card(vault: Vault, *, is_thorough: bool) -> Card:
    subjects = last_subjects(vault)
    chief = sorted(subjects.all, key=lambda subject: not subject.kind.gathers_notes)[:_MOST_SUBJECTS]
    changed, activity = _activity(vault)
    made = Card(
        uri=vault.root.as_uri(),
        name=vault.layout.name,
        agent=vault.layout.agent.name,
        files=len(vault.documents),
        changed=changed,
        activity=dict(sorted(activity.items())[-_MOST_DAYS:]),
        subjects=[ChiefSubject(subject.name, subject.color) for subject in chief] if subjects.basis else None,
        fills=[Fill(file.path, file.usage, file.is_cut) for file in budget(vault).files],
        unseen=_unseen(vault),
        basis=_basis(vault),
        is_thorough=is_thorough,
    )
    if not vault.index.was_replaced:  # It may have been erased for the sake of a name that this card has.
        with suppress(PmmError):  # It is made again the next time.
            write_atomically(vault.index.extra_file(FILE_NAME), msgspec.msgpack.encode(made))
    return made


def _basis(vault: Vault) -> str:
    own, stamp = vault.own_preferences, vault.stamp_of(Stage.CHANGES)
    return stamp and digest((stamp, own.seen_time, own.dismissed))


def _activity(vault: Vault) -> tuple[int, Counter[str]]:
    """Return when a vault last changed, and how many files changed each day. With no commits, mtimes count too."""
    history = vault.history
    steps = [step for log in (history.log, history.between_commits) for step in log.steps[1:] if not step.is_first_seen]
    saved = {path: file.stamp.modified_ns // 10**9 for path, file in vault.listing.files.items()}
    touched = {(step.day, delta.path) for step in steps for delta in step.deltas}
    times = [step.timestamp for step in steps]
    if history.has_commits:  # A clone's files all have the time of the clone.
        times.append(history.log.steps[0].timestamp)
    else:
        touched |= {(date.fromtimestamp(max(0, when)).isoformat(), path) for path, when in saved.items()}
        times += saved.values()
    return max(times, default=0), Counter(day for day, _ in touched)


def _unseen(vault: Vault) -> Unseen:
    own, changes = vault.own_preferences, periods.changes_in(SinceLastLook(), vault)
    fine, events = set(own.dismissed), events_of(vault, changes, Fates(vault, changes))
    waiting = [event for event in events if not event.kind.is_folded and not fine.issuperset(event.keys)]
    lost = sum(len(event.said) for event in waiting if event.kind is ItemKind.LOST and event.role in REMEMBERED)
    return Unseen(len(waiting), lost, is_first_look=not own.seen_time)
