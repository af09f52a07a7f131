"""The digest of a period, what is forgotten, their differences, and the budget."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.agents.limits import Allowance
from pmm_desktop.changes.change_list import counts_of, with_words
from pmm_desktop.changes.comparing import comparison_of
from pmm_desktop.changes.comparison import Comparison
from pmm_desktop.changes.digest import MOST_SHOWN, event_report, fitted, item_of
from pmm_desktop.changes.events import Event, grouped, ranked
from pmm_desktop.changes.items import Digest, Forgotten, Item, ItemKind
from pmm_desktop.changes.sorting import Sorting, Surroundings, losses
from pmm_desktop.context import budgeting
from pmm_desktop.context.budget import Budget, Suggestion
from pmm_desktop.credentials.mask import Mask
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.history.periods import Alerted, LastWeek, Period
from pmm_desktop.problems import PmmError
from pmm_desktop.text.parsing.entry import CAPTIONS, Entry
from pmm_desktop.workspace import periods
from pmm_desktop.workspace.derived import Derived
from pmm_desktop.workspace.vault import Vault

_MOST_FORGOTTEN = 60


def digest(derived: Derived, period: Period) -> Digest:
    vault = derived.vault
    log, steps, changes = vault.history.log, periods.steps_of(period, vault), periods.changes_in(period, vault)
    if isinstance(period, Alerted):  # However many steps it took, one Restore mends a file.
        events = [Event(ItemKind.LOST, Role.LOADED, its) for its in grouped(changes, lambda it: it.file).values()]
    else:
        events = events_of(vault, changes, derived.forgotten())
    items = _items(derived, events)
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


def digest_report(derived: Derived, since: str) -> list[dict[str, Any]]:
    vault = derived.vault
    changes = periods.changes_since(vault, since) if since else periods.changes_in(LastWeek(), vault)
    events = events_of(vault, changes, derived.forgotten())
    mask = derived.mask()
    return [event_report(_with_whole_credentials(event, mask), vault.documents.keys()) for event in events]


def events_of(vault: Vault, changes: list[Change], forgotten: list[Change]) -> list[Event]:
    gone = {change.record.before.id: change.revision.id for change in forgotten if change.record.before}
    own = vault.repaired_entries(), vault.entries_put_in()
    around = Surroundings(vault.role, vault.role_of_loss, vault.renames, gone, *own)
    return fitted(Sorting(changes, around).events())


def forgotten(derived: Derived, search: str) -> Forgotten:
    """What was trimmed on purpose comes last, file by file."""
    vault = derived.vault
    gone = with_words(derived.forgotten(), search)[::-1]
    lost = [change for change in gone if not change.expected]
    if not search.strip():
        lost = periods.with_their_headings(vault, lost)
    trimmed = grouped((change for change in gone if change.expected), lambda change: change.file)
    events = [
        *ranked(losses(lost, vault.role_of_loss, lambda _: None)),
        *(
            Event(ItemKind.ROUTINE, vault.role(path), its, f"{path} lost only what the agent drops on purpose")
            for path, its in trimmed.items()
        ),
    ]
    items = _items(derived, events[:_MOST_FORGOTTEN])
    return Forgotten(items, len(events), len(gone))


def lost_entries(derived: Derived) -> dict[int, str]:
    return {entry: change.file for entry, change in derived.losses().items()}


def comparison(derived: Derived, ids: Sequence[str], in_all: int) -> Comparison:
    order = {id_: at for at, id_ in enumerate(ids)}
    changes = sorted(derived.vault.change_log.with_ids(ids), key=lambda change: order[change.id])
    return comparison_of(changes, in_all, derived.mask(), _added_alongside(derived.vault, changes))


def _added_alongside(vault: Vault, changes: list[Change]) -> list[Change]:
    """What was added to a file by a step that also removed from it."""
    places = {(change.revision.id, change.file) for change in changes if change.kind is ChangeKind.REMOVED}
    steps = sorted({step for revision, _ in places if (step := vault.history.log.step_of(revision)) >= 0})
    added = (change for step in steps for change in vault.change_log.at(step) if change.kind is ChangeKind.ADDED)
    return [change for change in added if (change.revision.id, change.file) in places]


def step_comparison(derived: Derived, path: str, revision: str) -> tuple[Comparison, tuple[str, ...]]:
    """All that one step did to a file, and the ids of its removals. Those come first."""
    step = derived.vault.history.log.step_of(revision)
    changes = [change for change in derived.vault.change_log.at(step) if path in (change.origin, change.file)]
    changes = sorted(changes if step >= 0 else [], key=lambda change: change.kind is not ChangeKind.REMOVED)
    removals = tuple(change.id for change in changes if change.kind is ChangeKind.REMOVED)
    return comparison_of(changes[:MOST_SHOWN], len(changes), derived.mask()), removals


def activity(derived: Derived, first: int, last: int) -> dict[str, int]:
    """By file, how many entries came and went in some steps. A file that was only renamed has none."""
    vault, found = derived.vault, Counter[str]()
    for revision in vault.history.log.steps[first : last + 1]:
        renames = vault.renames.made_by(revision)
        renamed = {*renames, *renames.values()}
        found.update({delta.path: delta.activity for delta in revision.deltas if delta.path not in renamed})
    return {path: amount for path, amount in found.items() if amount}


def budget(derived: Derived) -> Budget:
    loaded = [document for document in derived.vault.documents.values() if document.role is Role.LOADED]
    allowances = {document.path: _allowance(derived, document.path) for document in loaded}
    unreadable = [
        refusal for refusal in derived.vault.listing.refusals if derived.vault.role(refusal.file) is Role.LOADED
    ]
    return replace(
        budgeting.budget_of(loaded, allowances, derived.unloaded()), use=derived.use(), unreadable=unreadable
    )


def suggestions(derived: Derived, path: str) -> list[Suggestion]:
    vault = derived.vault
    if not (file := next((file for file in budget(derived).files if file.path == path), None)):
        raise PmmError(f"{path} is no longer loaded.")
    day_of, allowance = partial(_last_changed, derived, path), _allowance(derived, path)
    return list(budgeting.suggestions(file, vault.documents[path], allowance, vault.layout.agent, day_of))


def _allowance(derived: Derived, path: str) -> Allowance:
    lines = derived.vault.layout.agent.counted_lines
    return derived.allowances().get(path) or Allowance(lines(derived.vault.text_of(path)))


def _last_changed(derived: Derived, path: str, entry: Entry) -> str:
    life = [] if entry.kind in CAPTIONS else derived.vault.change_log.life(path, entry)
    written = [change.revision.day for change in life if change.kind is not ChangeKind.MOVED]
    return written[-1] if written else entry.date


def _with_whole_credentials(event: Event, mask: Mask) -> Event:
    """The summary of an edit may quote only the words that differ. No mask would know those as part of a passphrase."""
    old, new = event.changes[0].old_entry, event.changes[-1].new_entry
    if not (event.kind is ItemKind.CHANGED and event.summary and old and new):
        return event
    before, after = mask.labels_in(old.text), mask.labels_in(new.text)
    if set(before) ^ set(after) <= set(mask.labels_in(event.summary)):
        return event
    return replace(event, summary=f"A credential was changed in {event.files[0]}")


def _items(derived: Derived, events: list[Event]) -> list[Item]:
    """As the window shows them: masked, but for what leads to the text in the Reader."""
    vault, mask = derived.vault, derived.mask()
    items = (
        item_of(_with_whole_credentials(event, mask), vault.history.log, vault.documents.keys()) for event in events
    )
    return [replace(mask.within(item), file=item.file, files=item.files, place=item.place) for item in items]
