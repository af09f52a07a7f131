"""List what happened in a vault, day by day and newest first, for the window's History."""

from collections.abc import Iterator
from itertools import groupby
from math import inf

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.change_list import with_words
from pmm_desktop.changes.events import Event, grouped, ranked
from pmm_desktop.changes.items import ItemKind, Show, Wanted
from pmm_desktop.changes.periods import with_their_headings
from pmm_desktop.changes.removal_events import removal_events
from pmm_desktop.changes.removals import Fates, changes_of, fates, gone
from pmm_desktop.changes.sorting import Sorting
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.text.phrasing import count, first_and_others
from pmm_desktop.vault.links import link_resolver
from pmm_desktop.vault.own_writes import own_writes
from pmm_desktop.vault.vault import Vault

#: For a filter, the kinds of change that it looks at, and the kinds of event that it then lists.
_CHANGES = {Show.ADDED: {ChangeKind.ADDED}, Show.CHANGED: {ChangeKind.EDITED, ChangeKind.MOVED}}
_EVENTS = {
    Show.ADDED: {ItemKind.ADDED},
    Show.CHANGED: set(ItemKind) - {ItemKind.ROUTINE, ItemKind.YOURS},
}


def events_by_day(vault: Vault, wanted: Wanted) -> Iterator[list[Event]]:
    """Yield each day's events that `wanted` asks for, newest day first. History is read only as far as is iterated."""
    judge, own = fates(vault), own_writes(vault)
    for changes in _days_of_removals(vault, wanted) if wanted.show is Show.REMOVED else _days(vault, wanted):
        by_write = grouped(changes, own.write_of)
        by_agent = by_write.pop(0, [])
        writes = [
            run for _, of_one in sorted(by_write.items()) for run in grouped(of_one, lambda c: c.revision.id).values()
        ]
        if wanted.show is Show.REMOVED:
            others = _removal_events(vault, by_agent, judge)
        elif wanted.show is Show.YOURS:
            others = []
        else:
            others = with_index_lines(vault, Sorting(vault, by_agent, judge).events())
        events = [*(_own_event(vault, write) for write in reversed(writes)), *ranked(others)]
        yield [event for event in events if wanted.show not in _EVENTS or event.kind in _EVENTS[wanted.show]]


def was_rejected(vault: Vault, event: Event) -> bool:
    """Whether the user has since taken out all that an event added."""
    judge = fates(vault)
    added = (change.record.after.id for change in event.said if change.record.after)
    return event.kind is ItemKind.ADDED and all(
        judge.was_taken_out_by_user(id_) and id_ in judge.last_removals for id_ in added
    )


def _days(vault: Vault, wanted: Wanted) -> Iterator[list[Change]]:
    """Yield each day's changes, oldest first within the day. The first revision is the whole vault, and no news."""
    steps = vault.history.log.steps
    first, last = wanted.steps or (0, len(steps) - 1)
    seen, kinds = set[str](), _CHANGES.get(wanted.show, set(ChangeKind))
    oldest = own_writes(vault).first_time if wanted.show is Show.YOURS else -inf
    for _, run in groupby(range(min(last, len(steps) - 1), first - 1, -1), key=lambda step: steps[step].day):
        newest_first = list(run)
        if newest_first[0] < len(steps) - 1 and steps[newest_first[0] + 1].timestamp < oldest:
            return
        start = newest_first[-1] if wanted.steps else max(1, newest_first[-1])
        changes = [change for change in vault.change_log.after(start - 1, newest_first[0]) if change.kind in kinds]
        # A change that only a snapshot saw, at the very time of a commit, is in two days' lists.
        changes = [change for change in changes if not change.revision.is_first_seen and change.revision.id not in seen]
        seen.update(change.revision.id for change in changes)
        yield from list(_by_day(with_words(changes, wanted.words))) or [[]]  # An empty day is a chance to pause.


def _days_of_removals(vault: Vault, wanted: Wanted) -> Iterator[list[Change]]:
    """Yield, for each day, the removals of text that is in no note today."""
    removed = with_words(changes_of(gone(vault)), wanted.words)[::-1]
    if wanted.steps:
        first, last = wanted.steps
        within = {change.revision.id for change in vault.change_log.after(first - 1, last)}
        removed = [change for change in removed if change.revision.id in within]
    if not wanted.words.strip():
        trimmed = [change for change in removed if change.expected]
        removed = [*with_their_headings(vault, [change for change in removed if not change.expected]), *trimmed]
    return _by_day(removed)


def _by_day(changes: list[Change]) -> Iterator[list[Change]]:
    days = grouped(changes, lambda change: change.revision.day)
    return (days[day] for day in sorted(days, reverse=True))


def _removal_events(vault: Vault, removed: list[Change], judge: Fates) -> list[Event]:
    events = list(removal_events([change for change in removed if not change.expected], judge, []))
    for path, trimmed in grouped((change for change in removed if change.expected), lambda c: c.file).items():
        events.append(
            Event(ItemKind.ROUTINE, vault.role(path), trimmed, f"The agent trimmed {path}, as it is meant to")
        )
    return events


def with_index_lines(vault: Vault, events: list[Event]) -> list[Event]:
    """Join each new or deleted note's event with the line that the index gained or lost for it."""
    resolver, agent = link_resolver(vault, None), vault.layout.agent
    notes = {(_way(event), path): event for event in events if (path := event.whole_note) and not agent.is_index(path)}
    joined = {key: list(event.changes) for key, event in notes.items()}
    by_name = {(kind, path.rpartition("/")[2].lower()): (kind, path) for kind, path in notes}

    def note_of(event: Event, change: Change) -> tuple[ItemKind, str] | None:
        for link in change.entry.links[:1]:
            if (key := (_way(event), resolver.resolve(link, change.file) or "")) in notes:
                return key
            return by_name.get((_way(event), link.target.rpartition("/")[2].lower()))  # The note may be gone.
        return None

    rest = []
    for event in events:
        if notes.get((_way(event), event.whole_note)) is event:
            continue
        is_in_index = bool(notes) and len(event.files) == 1 and agent.is_index(event.files[0])
        parts = grouped(event.changes, lambda change: note_of(event, change) if is_in_index else None)  # noqa: B023
        if others := parts.pop(None, []):
            rest.append(replace(event, changes=others))
        for key, lines in parts.items():
            assert key
            joined[key] += lines
    return [*rest, *(_note_event(event, joined[key]) for key, event in notes.items())]


def _way(event: Event) -> ItemKind:
    """An event's kind, with all the kinds of removal as one: a note and its index line may have different fates."""
    return ItemKind.LOST if event.kind in (ItemKind.KEPT, ItemKind.REPLACED) else event.kind


def _note_event(event: Event, changes: list[Change]) -> Event:
    return replace(event, changes=changes, note=event.whole_note)


def _own_event(vault: Vault, changes: list[Change]) -> Event:
    """The event of the changes that the user made with one write."""
    deltas = [delta for delta in changes[0].revision.deltas if any(delta.path in (c.file, c.origin) for c in changes)]
    came, went = ([delta.path for delta in deltas if not getattr(delta, side)] for side in ("old", "new"))
    kinds, files = {change.kind for change in changes}, list(dict.fromkeys(change.file for change in changes))
    if came and went and ChangeKind.MOVED in kinds:
        summary = f"You moved {first_and_others(*went)} to {first_and_others(*came)}"
    elif went or came:
        summary = f"You deleted {first_and_others(*went)}" if went else f"You added {first_and_others(*came)}"
    elif kinds == {ChangeKind.REMOVED}:
        summary = f"You removed {count(len(changes), 'line')} from {first_and_others(*files)}"
    elif kinds == {ChangeKind.ADDED}:
        summary = f"You added {count(len(changes), 'line')} to {first_and_others(*files)}"
    else:
        summary = f"You edited {first_and_others(*files)}"
    return Event(ItemKind.YOURS, vault.role(files[0]) if files else Role.MEMORY, changes, summary)
