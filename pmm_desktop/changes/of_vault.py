"""The changes of an open vault: the digest of a period, the text that is gone, and side-by-side comparisons."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes import periods
from pmm_desktop.changes.change_list import counts_of, with_words
from pmm_desktop.changes.comparing import comparison_of
from pmm_desktop.changes.comparison import Comparison
from pmm_desktop.changes.digest import MOST_SHOWN, event_report, fitted, item_of
from pmm_desktop.changes.events import Event, grouped, ranked
from pmm_desktop.changes.items import Digest, Forgotten, Item, ItemKind
from pmm_desktop.changes.removals import Fate, Fates, changes_of, fates, gone
from pmm_desktop.changes.sorting import Sorting, losses
from pmm_desktop.credentials.mask import Mask
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.history.periods import Alerted, LastWeek, Period
from pmm_desktop.problems import Stage
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.vault import Vault

_MOST_FORGOTTEN = 60


def digest(vault: Vault, period: Period) -> Digest:
    vault.need(Stage.CHANGES)
    log, steps, changes = vault.history.log, periods.steps_of(period, vault), periods.changes_in(period, vault)
    if isinstance(period, Alerted):  # However many steps it took, one Restore mends a file.
        by_file = grouped(changes, lambda change: change.file)
        events = [Event(ItemKind.LOST, Role.LOADED, of_file) for of_file in by_file.values()]
    else:
        events = events_of(vault, changes, fates(vault))
    items = _items(vault, events)
    if not steps:
        return Digest(items)
    # What was lost between commits may be later than the last step.
    told = [item for item in items if not item.kind.is_folded] or items
    days = [day for item in told for day in (item.first_day, item.last_day)]
    if not isinstance(period, Alerted):
        last = vault.latest_work() if isinstance(period, LastWeek) else None
        days += [log.steps[steps[0]].day, (last or log.steps[steps[-1]]).day]
    has_later = steps.stop < len(log.steps)
    return Digest(items, (steps[0], steps[-1]), (min(days), max(days)), counts_of(changes), has_later)


def digest_json(vault: Vault, since: str = "") -> dict[str, Any]:
    """Return the JSON of `pmm digest` for the changes since `since`, a revision or date. Default: the latest week."""
    vault.need(Stage.CHANGES)
    changes = periods.changes_since(vault, since) if since else periods.changes_in(LastWeek(), vault)
    events = events_of(vault, changes, fates(vault))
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
        removal = judge.of(change)
        row["fate"] = removal.fate
        if row["fate"] is Fate.KEPT and (place := removal.where):
            row["where"] = {"file": place.file, "line": place.line}
    return row


def events_of(vault: Vault, changes: list[Change], judge: Fates) -> list[Event]:
    return fitted(Sorting(vault, changes, judge).events())


def forgotten(vault: Vault, search: str) -> Forgotten:
    """Return the Forgotten list: text that is in no note today, grouped into at most `_MOST_FORGOTTEN` items.

    An entry's text or path must contain every word of `search`. Text that the agent trimmed on purpose comes last.
    """
    vault.need(Stage.CHANGES)
    removed = with_words(changes_of(gone(vault)), search)[::-1]
    lost = [change for change in removed if not change.expected]
    if not search.strip():
        lost = periods.with_their_headings(vault, lost)
    trimmed = grouped((change for change in removed if change.expected), lambda change: change.file)
    events = ranked(losses(lost, fates(vault), []))
    for path, changes in trimmed.items():
        summary = f"{path} lost only what the agent drops on purpose"
        events.append(Event(ItemKind.ROUTINE, vault.role(path), changes, summary))
    return Forgotten(_items(vault, events[:_MOST_FORGOTTEN]), len(events), len(removed))


def comparison(vault: Vault, ids: Sequence[str], in_all: int = 0) -> Comparison:
    """Return the changes with these ids side by side. If they are only a sample, `in_all` is the full number."""
    vault.need(Stage.CHANGES)
    order = {id_: at for at, id_ in enumerate(ids)}
    changes = sorted(vault.change_log.with_ids(ids), key=lambda change: order[change.id])
    return comparison_of(changes, in_all, mask_for(vault), _added_alongside(vault, changes))


def _added_alongside(vault: Vault, changes: list[Change]) -> list[Change]:
    places = {(change.revision.id, change.file) for change in changes if change.kind is ChangeKind.REMOVED}
    steps = sorted({step for revision, _ in places if (step := vault.history.log.step_of(revision)) >= 0})
    added = (change for step in steps for change in vault.change_log.at(step) if change.kind is ChangeKind.ADDED)
    return [change for change in added if (change.revision.id, change.file) in places]


def step_comparison(vault: Vault, path: str, revision: str) -> Comparison:
    """Return up to `MOST_SHOWN` of one revision's changes to a file side by side, with the removals first."""
    vault.need(Stage.CHANGES)
    changes = sorted(changes_to(vault, path, revision), key=lambda change: change.kind is not ChangeKind.REMOVED)
    return comparison_of(changes[:MOST_SHOWN], len(changes), mask_for(vault))


def changes_to(vault: Vault, path: str, revision: str) -> list[Change]:
    """Return the changes that one revision made to a file, including moves of text out of it."""
    step = vault.history.log.step_of(revision)
    changes = vault.change_log.at(step) if step >= 0 else []
    return [change for change in changes if path in (change.origin, change.file)]


def size_over_time(vault: Vault) -> list[tuple[int, int]]:
    """Return each revision's timestamp, with the vault's total bytes of markdown at that revision."""
    vault.need(Stage.HISTORY)
    sizes: dict[str, int] = {}
    total, points = 0, []
    for step in vault.history.log.steps:
        for delta in step.deltas:
            total += delta.size - sizes.get(delta.path, 0)
            sizes[delta.path] = delta.size
        points.append((step.timestamp, total))
    return points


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


def _items(vault: Vault, events: list[Event]) -> list[Item]:
    """Return the events as list items for the window, with credentials masked except in fields used to open files."""
    mask, log, present = mask_for(vault), vault.history.log, vault.documents.keys()
    items = (item_of(_with_whole_credentials(event, mask), log, present) for event in events)
    return [replace(mask.within(item), file=item.file, files=item.files, place=item.place) for item in items]
