"""The changes of an open vault: its history, the digest of a period, and the differences that they made."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from pmm_desktop.changes import periods
from pmm_desktop.changes.comparing import comparison_of
from pmm_desktop.changes.comparison import Comparison
from pmm_desktop.changes.digest import MOST_SHOWN, event_report, fitted, item_of
from pmm_desktop.changes.events import Event
from pmm_desktop.changes.history_list import events_by_day, was_rejected
from pmm_desktop.changes.items import History, Item, ItemKind, Wanted
from pmm_desktop.changes.removals import Fates, fates
from pmm_desktop.changes.sorting import Sorting
from pmm_desktop.credentials.mask import Mask
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.problems import Progress, Stage
from pmm_desktop.vault.cache import Slices, cached
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.own_writes import own_writes
from pmm_desktop.vault.vault import Vault, repairs


def history(vault: Vault, wanted: Wanted) -> History:
    """Return the newest rows of the window's History."""
    vault.need(Stage.CHANGES)
    return _history(vault, wanted)


@cached(Stage.CHANGES, repairs)
def _history(vault: Vault, wanted: Wanted) -> Slices[History]:
    events: list[Event] = []
    for of_day in events_by_day(vault, wanted):
        if len(events := events + of_day) > wanted.most:
            break
        yield Progress("Reading history")
    shown = events[: wanted.most]
    items = [
        replace(item, is_rejected=was_rejected(vault, event))
        for item, event in zip(items_of(vault, shown), shown, strict=True)
    ]
    # Commits can be dated out of order, and each day has one heading.
    return History(sorted(items, key=lambda item: item.day, reverse=True), has_more=len(events) > wanted.most)


def digest_json(vault: Vault, since: str = "") -> dict[str, Any]:
    """Return the JSON of `pmm digest` for the changes since `since`, a revision or date. Default: the latest week."""
    vault.need(Stage.CHANGES)
    changes = periods.changes_since(vault, since) if since else periods.changes_of_latest_week(vault)
    events = fitted(Sorting(vault, changes, fates(vault)).events())
    mask = mask_for(vault)
    return {"items": [event_report(_with_whole_credentials(event, mask), vault.documents.keys()) for event in events]}


def changes_json(vault: Vault, since: str = "") -> dict[str, Any]:
    """Return the JSON of `pmm changes` for the changes since `since`, a revision or date. Default: all history."""
    changes = periods.changes_since(vault, since)
    judge = Fates(vault, changes) if since else fates(vault)
    return {"changes": [_change_report(change, judge) for change in changes]}


def _change_report(change: Change, judge: Fates) -> dict[str, Any]:
    before, old_entry = change.record.before, change.old_entry
    row: dict[str, Any] = {
        "id": change.id,
        "kind": change.kind,
        "file": change.file,
        "line": change.record.line,
        "text": change.entry.text,
        "commit": change.revision.id,
        "timestamp": change.revision.timestamp,
        "expected": change.expected,
        "before": {"file": before.path, "text": old_entry.text} if before and old_entry else None,
        "session": change.author.session if change.author else None,
    }
    if change.kind is ChangeKind.REMOVED:
        verdict = judge.of(change).verdict
        row["fate"] = verdict.fate
        if place := verdict.where:
            row["where"] = {"file": place.file, "line": place.line}
    return row


def comparison(vault: Vault, ids: Sequence[str], in_all: int = 0) -> Comparison:
    """Return the changes with these ids, before and after. If they are only a sample, `in_all` is the full number."""
    vault.need(Stage.CHANGES)
    order = {id_: at for at, id_ in enumerate(ids)}
    changes = sorted(vault.change_log.with_ids(ids), key=lambda change: order[change.id])
    others = [change for change in _added_alongside(vault, changes) if change.id not in order]
    return comparison_of(changes, in_all, mask_for(vault), fates(vault), others)


def _added_alongside(vault: Vault, changes: list[Change]) -> list[Change]:
    places = {
        (change.revision.id, change.file)
        for change in changes
        if change.kind is ChangeKind.REMOVED and not own_writes(vault).made(change)
    }
    steps = sorted({step for revision, _ in places if (step := vault.history.log.step_of(revision)) >= 0})
    added = (change for step in steps for change in vault.change_log.at(step) if change.kind is ChangeKind.ADDED)
    return [change for change in added if (change.revision.id, change.file) in places]


def step_comparison(vault: Vault, path: str, revision: str) -> Comparison:
    """Return up to `MOST_SHOWN` of one revision's changes to a file, with the removals first."""
    vault.need(Stage.CHANGES)
    changes = sorted(changes_to(vault, path, revision), key=lambda change: change.kind is not ChangeKind.REMOVED)
    return comparison_of(changes[:MOST_SHOWN], len(changes), mask_for(vault), fates(vault))


def changes_to(vault: Vault, path: str, revision: str) -> list[Change]:
    """Return the changes that one revision made to a file, including moves of text out of it."""
    step = vault.history.log.step_of(revision)
    changes = vault.change_log.at(step) if step >= 0 else []
    return [change for change in changes if path in (change.origin, change.file)]


def activity(vault: Vault, first: int, last: int) -> dict[str, int]:
    """Count, by file, the entries added and removed in revisions number `first` to `last`. A rename is skipped."""
    vault.need(Stage.HISTORY)
    found = Counter[str]()
    for revision in vault.history.log.steps[first : last + 1]:
        renames = vault.renames.made_by(revision)
        renamed = {*renames, *renames.values()}
        found.update({delta.path: delta.activity for delta in revision.deltas if delta.path not in renamed})
    return {path: amount for path, amount in found.items() if amount}


def _with_whole_credentials(event: Event, mask: Mask) -> Event:
    """Replace an edit's summary with "A credential was changed in …" if it might quote part of a credential.

    Masking recognises only whole credentials, so the part would be shown.
    """
    old, new = event.changes[0].old_entry, event.changes[-1].new_entry
    if not (event.kind is ItemKind.CHANGED and event.summary and old and new):
        return event
    before, after = mask.labels_in(old.text), mask.labels_in(new.text)
    if set(before) ^ set(after) <= set(mask.labels_in(event.summary)):
        return event
    return replace(event, summary=f"A credential was changed in {event.files[0]}")


def items_of(vault: Vault, events: Iterable[Event]) -> list[Item]:
    """Return the events as list items for the window, with credentials masked except in fields used to open files."""
    mask, log, present = mask_for(vault), vault.history.log, vault.documents.keys()
    items = (item_of(_with_whole_credentials(event, mask), log, present) for event in events)
    return [
        replace(mask.within(item), file=item.file, files=item.files, place=item.place, note=item.note) for item in items
    ]
