"""What happened in an open vault: the digest of a period, the text that is gone, and their differences."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes import periods
from pmm_desktop.changes.change_list import changes_report, counts_of, with_words
from pmm_desktop.changes.comparing import comparison_of
from pmm_desktop.changes.comparison import Comparison
from pmm_desktop.changes.digest import MOST_SHOWN, event_report, fitted, item_of
from pmm_desktop.changes.events import Event, grouped, ranked
from pmm_desktop.changes.items import Digest, Forgotten, Item, ItemKind
from pmm_desktop.changes.removals import Fate, Fates, changes_of, fates, gone
from pmm_desktop.changes.sorting import Sorting, Surroundings, losses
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
    """The digest after a revision, or from the start of a day. By default, that of the latest week."""
    vault.need(Stage.CHANGES)
    changes = periods.changes_since(vault, since) if since else periods.changes_in(LastWeek(), vault)
    events = events_of(vault, changes, fates(vault))
    mask = mask_for(vault)
    return {"items": [event_report(_with_whole_credentials(event, mask), vault.documents.keys()) for event in events]}


def changes_json(vault: Vault, since: str = "") -> dict[str, Any]:
    """Every change after a revision, or from the start of a day. By default, all."""
    changes = periods.changes_since(vault, since)
    report, judge = changes_report(changes), fates(vault)
    for change, row in zip(changes, report["changes"], strict=True):
        if change.kind is ChangeKind.REMOVED:
            removal = judge.of(change)
            row["fate"] = removal.fate
            if row["fate"] is Fate.KEPT and (place := removal.where):
                row["where"] = {"file": place.file, "line": place.line}
    return report


def events_of(vault: Vault, changes: list[Change], judge: Fates) -> list[Event]:
    around = Surroundings(vault.role, judge.of, vault.renames, vault.entries_put_in())
    return fitted(Sorting(changes, around).events())


def forgotten(vault: Vault, search: str) -> Forgotten:
    """The text that is gone and has all the words of `search`. What was trimmed on purpose comes last."""
    vault.need(Stage.CHANGES)
    removed = with_words(changes_of(gone(vault)), search)[::-1]
    lost = [change for change in removed if not change.expected]
    if not search.strip():
        lost = periods.with_their_headings(vault, lost)
    trimmed = grouped((change for change in removed if change.expected), lambda change: change.file)
    judge = fates(vault)
    events = [
        *ranked(losses(lost, lambda change: judge.of(change).role, lambda _: None)),
        *(
            Event(ItemKind.ROUTINE, vault.role(path), changes, f"{path} lost only what the agent drops on purpose")
            for path, changes in trimmed.items()
        ),
    ]
    items = _items(vault, events[:_MOST_FORGOTTEN])
    return Forgotten(items, len(events), len(removed))


def comparison(vault: Vault, ids: Sequence[str], in_all: int = 0) -> Comparison:
    """The changes with these ids side by side. They may be the first of `in_all`."""
    vault.need(Stage.CHANGES)
    order = {id_: at for at, id_ in enumerate(ids)}
    changes = sorted(vault.change_log.with_ids(ids), key=lambda change: order[change.id])
    return comparison_of(changes, in_all, mask_for(vault), _added_alongside(vault, changes))


def _added_alongside(vault: Vault, changes: list[Change]) -> list[Change]:
    """What was added to a file by a step that also removed from it."""
    places = {(change.revision.id, change.file) for change in changes if change.kind is ChangeKind.REMOVED}
    steps = sorted({step for revision, _ in places if (step := vault.history.log.step_of(revision)) >= 0})
    added = (change for step in steps for change in vault.change_log.at(step) if change.kind is ChangeKind.ADDED)
    return [change for change in added if (change.revision.id, change.file) in places]


def step_comparison(vault: Vault, path: str, revision: str) -> Comparison:
    """All that one step did to a file, with its removals first."""
    vault.need(Stage.CHANGES)
    changes = sorted(changes_to(vault, path, revision), key=lambda change: change.kind is not ChangeKind.REMOVED)
    return comparison_of(changes[:MOST_SHOWN], len(changes), mask_for(vault))


def changes_to(vault: Vault, path: str, revision: str) -> list[Change]:
    """The changes that one step made to a file."""
    step = vault.history.log.step_of(revision)
    changes = vault.change_log.at(step) if step >= 0 else []
    return [change for change in changes if path in (change.origin, change.file)]


def size_over_time(vault: Vault) -> list[tuple[int, int]]:
    """The time and the bytes of markdown at each step."""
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
    """By file, how many entries came and went in some steps. A file that was only renamed has none."""
    vault.need(Stage.HISTORY)
    found = Counter[str]()
    for revision in vault.history.log.steps[first : last + 1]:
        renames = vault.renames.made_by(revision)
        renamed = {*renames, *renames.values()}
        found.update({delta.path: delta.activity for delta in revision.deltas if delta.path not in renamed})
    return {path: amount for path, amount in found.items() if amount}


def _with_whole_credentials(event: Event, mask: Mask) -> Event:
    """The summary of an edit may quote only the words that differ. No mask would know those as part of a passphrase."""
    old, new = event.changes[0].old_entry, event.changes[-1].new_entry
    if not (event.kind is ItemKind.CHANGED and event.summary and old and new):
        return event
    before, after = mask.labels_in(old.text), mask.labels_in(new.text)
    if set(before) ^ set(after) <= set(mask.labels_in(event.summary)):
        return event
    return replace(event, summary=f"A credential was changed in {event.files[0]}")


def _items(vault: Vault, events: list[Event]) -> list[Item]:
    """As the window shows them: masked, but for what leads to the text in the Reader."""
    mask = mask_for(vault)
    items = (
        item_of(_with_whole_credentials(event, mask), vault.history.log, vault.documents.keys()) for event in events
    )
    return [replace(mask.within(item), file=item.file, files=item.files, place=item.place) for item in items]
