"""Choose the events (groups of changes) for the digest, a period's summary, and format them for the window or CLI."""

from collections import Counter
from collections.abc import Set
from itertools import chain
from typing import Any

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.change_list import place_of
from pmm_desktop.changes.events import Event, grouped, ranked
from pmm_desktop.changes.items import Item, ItemKind
from pmm_desktop.changes.rewording import said_by
from pmm_desktop.changes.sentences import sentence
from pmm_desktop.history.changes import Change
from pmm_desktop.history.revision_log import RevisionLog
from pmm_desktop.history.sessions.model import Author
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.phrasing import count, shorten
from pmm_desktop.text.rules import is_instruction
from pmm_desktop.text.words import words

MOST_ITEMS = 20
#: An item's comparison shows at most this many changes.
MOST_SHOWN = 80
_SHOWN_OF_A_FILE = 8
_MOST_FILES = 200
_LONGEST_EXCERPT = 140
_EXAMPLE_WORDS = 5
#: The most serious rank gets about twice as many items as a rank this far below it.
_RANKS_TO_HALF_THE_ROOM = 3
#: An event with this share of all changes is listed before any other.
_DOMINANT = 0.2
#: An event with more changes than this can't be undone in the app, only with git.
_MOST_UNDONE = 10_000
_NO_PROSE = frozenset({Kind.HEADING, Kind.CODE, Kind.TABLE_HEAD, Kind.FRONT_MATTER})
_UNDOABLE = frozenset(
    set(ItemKind) - {ItemKind.ADDED, ItemKind.MOVED, ItemKind.RENAMED, ItemKind.RETURNED, ItemKind.ROUTINE}
)


def fitted(events: list[Event]) -> list[Event]:
    """Shorten a list of events (groups of changes) to the digest's `MOST_ITEMS` by merging some of equal severity."""
    ranks = grouped(ranked(events), lambda event: event.rank)
    room, least = dict.fromkeys(ranks, 1), _DOMINANT * sum(len(event.changes) for event in events)

    def claim(rank: int) -> int:
        """Return a severity rank's priority for the digest's next free slot. The lowest number gets the slot."""
        is_dominant = len(ranks[rank][room[rank] - 1].changes) >= least
        return 0 if is_dominant else room[rank] * (_RANKS_TO_HALF_THE_ROOM + rank)

    while sum(room.values()) < MOST_ITEMS and (crowded := [rank for rank in ranks if len(ranks[rank]) > room[rank]]):
        room[min(crowded, key=claim)] += 1
    own = {rank: ranks[rank][: room[rank] - 1] for rank in ranks}
    rest = {rank: _joined(ranks[rank][room[rank] - 1 :], is_rest=room[rank] > 1) for rank in ranks}
    return [event for rank in ranks for event in (*own[rank], rest[rank])]


def item_of(event: Event, log: RevisionLog, present: Set[str]) -> Item:
    files, shown = sorted(event.files, key=lambda path: path != event.note), _sample(event)
    revisions = grouped(event.changes, lambda change: change.revision.id)
    chief = max(revisions.values(), key=len)
    steps = [step for step in map(log.step_of, revisions) if step >= 0]
    last = max((changes[0].revision for changes in revisions.values()), key=lambda revision: revision.timestamp)
    example = _best_example([change for change in shown if change.file == event.note] or shown)
    goes_by_names = event.summary or event.kind in (ItemKind.RENAMED, ItemKind.MOVED) or len(files) > 1
    goes_by_names = goes_by_names and not event.note and (len(files) > 1 or event.kind is not ItemKind.YOURS)
    return Item(
        kind=event.kind,
        file=files[0],
        files=tuple(files[:_MOST_FILES]),
        is_loaded=event.role is Role.LOADED,
        is_of_documents=event.role is Role.REFERENCE,
        summary=sentence(event, present),
        excerpt=_names(files) if goes_by_names else shorten(said_by(example.entry), _LONGEST_EXCERPT),
        day=last.day,
        time=last.timestamp,
        revision_name=chief[0].revision.name
        if len(revisions) == 1
        else count(len(revisions), "commit" if last.is_in_git else "save"),
        message=chief[0].revision.message if len(chief) * 2 > len(event.changes) else "",
        steps=(min(steps), max(steps)) if steps else None,
        place=place_of(example),
        shown=tuple(change.id for change in shown),
        size=len(event.changes),
        undoable=_undoable(event),
        keys=event.keys,
        session=_chief_author(shown),
        note=event.note,
    )


def event_report(event: Event, present: Set[str]) -> dict[str, Any]:
    """Return a group of related changes as one item of `pmm digest --json`. `present` holds today's paths."""
    days, example = [change.revision.day for change in event.changes], _best_example(_sample(event))
    place, text = place_of(example), shorten(said_by(example.entry), _LONGEST_EXCERPT)
    return {
        "kind": event.kind,
        "file": event.files[0],
        "summary": sentence(event, present),
        "changes": [change.id for change in event.changes],
        "files": event.files,
        "first": min(days),
        "last": max(days),
        "example": {"file": place.file, "line": place.line, "text": text, "commit": place.revision or None},
    }


def _undoable(event: Event) -> tuple[str, ...]:
    """The ids of the changes that restoring the event would undo or, for an addition, that rejecting it would."""
    if len(event.changes) > _MOST_UNDONE:
        return ()
    if event.kind is ItemKind.ADDED:
        return tuple(change.id for change in event.changes)
    is_undoable = event.kind in _UNDOABLE or all(change.expected for change in event.changes)
    return tuple(change.id for change in event.changes if change.can_be_undone and is_undoable)


def _joined(events: list[Event], *, is_rest: bool) -> Event:
    if len(events) == 1:
        return events[0]
    changes = sorted(
        (change for event in events for change in event.changes), key=lambda change: change.revision.timestamp
    )
    role = events[0].role if len({event.role for event in events}) == 1 else Role.MEMORY
    holders = tuple(dict.fromkeys(holder for event in events for holder in event.holders))
    return Event(events[0].kind, role, changes, parts=len(events), is_rest=is_rest, holders=holders)


def _sample(event: Event) -> list[Change]:
    files = sorted(grouped(event.changes, lambda change: change.origin).values(), key=len, reverse=True)
    most = MOST_SHOWN if len(event.changes) <= MOST_SHOWN else max(_SHOWN_OF_A_FILE, MOST_SHOWN // len(files))
    return [change for of_file in files[:MOST_SHOWN] for change in of_file[:most]][:MOST_SHOWN]


def _chief_author(changes: list[Change]) -> Author | None:
    author, made = Counter(change.author for change in changes).most_common(1)[0]
    return author if made * 2 > len(changes) else None


def _best_example(changes: list[Change]) -> Change:
    """A rule if there is one, or else the first line that says something."""
    prose = [change for change in changes if change.record.entry_kind not in _NO_PROSE]
    telling = [change for change in prose if len(words(change.entry.text[:300])) >= _EXAMPLE_WORDS]
    return next(
        chain((change for change in telling if is_instruction(change.entry.text[:300])), telling),
        changes[-1 if changes[0].record.entry_kind is Kind.FRONT_MATTER else 0],
    )


def _names(files: list[str]) -> str:
    names = dict.fromkeys(path.rpartition("/")[2] for path in files[:5])
    return shorten(", ".join(names), _LONGEST_EXCERPT) if len(files) > 1 else ""
