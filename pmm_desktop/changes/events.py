"""An event is a group of changes that are reported together, as one thing that happened."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from os.path import commonprefix
from typing import TypeVar

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.items import ItemKind
from pmm_desktop.history.changes import Change
from pmm_desktop.text.parsing.entry import CAPTIONS
from pmm_desktop.text.parsing.identity import short_id

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

_NEARLY_ALL = 0.8
_OF_WHOLE_NOTES = (ItemKind.ADDED, ItemKind.LOST, ItemKind.KEPT, ItemKind.REPLACED)
#: The kinds of event, most serious first. None stands for every role that is not listed with that kind.
_BY_SEVERITY: list[tuple[ItemKind, Role | None]] = [
    (ItemKind.LOST, Role.LOADED),
    (ItemKind.REVERSED, None),
    (ItemKind.UNLOADED, None),
    (ItemKind.CHANGED, Role.LOADED),
    (ItemKind.LOST, None),
    (ItemKind.EDITED, Role.LOADED),
    (ItemKind.ADDED, Role.LOADED),
    (ItemKind.CHANGED, None),
    (ItemKind.LOST, Role.REFERENCE),
    (ItemKind.ADDED, Role.MEMORY),
    (ItemKind.ADDED, Role.JOURNAL),
    (ItemKind.ADDED, None),
    (ItemKind.EDITED, None),
    (ItemKind.KEPT, None),
    (ItemKind.REPLACED, None),
    (ItemKind.MOVED, None),
    (ItemKind.RENAMED, None),
    (ItemKind.RETURNED, None),
    (ItemKind.YOURS, None),
    (ItemKind.ROUTINE, None),
]


class Event(Struct, frozen=True, dict=True):
    """A group of related changes that the digest tells as one item, such as the loss of a section."""

    kind: ItemKind
    role: Role
    #: The changes, oldest first.
    changes: list[Change]
    #: A ready sentence, for an event that can't be described from its changes alone.
    summary: str = ""
    #: The number of events that were joined into this one, because the digest had no room for them.
    parts: int = 1
    #: Whether other events of the same rank are listed separately, before this joined one.
    is_rest: bool = False
    #: The note that was added or deleted, if the event is that and the change to its index line.
    note: str = ""
    #: For removed text that is still said elsewhere, the notes that have it, the chief one first.
    holders: tuple[str, ...] = ()

    @property
    def rank(self) -> int:
        """How serious the event is, where 0 is the most serious."""
        role = Role.REFERENCE if self.role is Role.GENERATED else self.role
        return _BY_SEVERITY.index((self.kind, role if (self.kind, role) in _BY_SEVERITY else None))

    @property
    def keys(self) -> tuple[str, ...]:
        """The ids that are stored when the user dismisses the event as fine.

        There is one for each revision in the event, so the dismissal holds when another period is shown.
        """
        revisions = grouped(self.changes, lambda change: change.revision.id).values()
        return tuple(short_id(f"{changes[0].id} {changes[-1].id} {len(changes)}") for changes in revisions)

    @cached_property
    def said(self) -> list[Change]:
        """The event's changes to body text, not headings, table headers or comments. If it has none, all changes."""
        return [change for change in self.changes if change.record.entry_kind not in CAPTIONS] or self.changes

    @cached_property
    def files(self) -> list[str]:
        """The paths of the event's files, most changed first. Text that was moved counts towards its source file."""
        is_leaving = self.kind in (ItemKind.LOST, ItemKind.UNLOADED, ItemKind.MOVED)
        counts = Counter(change.origin if is_leaving else change.file for change in self.changes)
        return [path for path, _ in counts.most_common()]

    def whole_files(self, *, came: bool) -> set[str]:
        """The event's files that its revisions made or, unless `came`, deleted."""
        revisions = {change.revision.id: change.revision for change in self.changes}.values()
        whole = {delta.path for step in revisions for delta in step.deltas if not (delta.old if came else delta.new)}
        return whole.intersection(self.files)

    @cached_property
    def whole_note(self) -> str:
        """The path of the one note that the event adds or deletes as a whole. Empty for any other event."""
        is_of_one_note = self.kind in _OF_WHOLE_NOTES and len(self.files) == 1
        return self.files[0] if is_of_one_note and self.whole_files(came=self.kind is ItemKind.ADDED) else ""


def ranked(events: Iterable[Event]) -> list[Event]:
    """Sort events by how serious they are, then the largest first, and then the newest."""
    return sorted(events, key=lambda event: (event.rank, -len(event.said), -event.changes[-1].revision.timestamp))


def grouped(things: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return groups


def common_folder(paths: Iterable[str]) -> str:
    """Return the deepest folder that holds all of `paths`, with a closing slash. Empty if there is none."""
    prefix = commonprefix(list(paths))  # noqa: RUF071 - the result is cut back to a whole folder.
    return prefix[: prefix.rfind("/") + 1]


def chief_folder(paths: list[str]) -> str:
    """Return the deepest folder that holds nearly all of `paths`, with a closing slash. Empty if there is none."""
    above = Counter(path[: at + 1] for path in paths for at, character in enumerate(path) if character == "/")
    return max((folder for folder, held in above.items() if held >= _NEARLY_ALL * len(paths)), key=len, default="")


def by_area(changes: list[Change], path_of: Callable[[Change], str]) -> list[list[Change]]:
    """Group changes by the first folder in which their paths differ: `a/b/x.md` and `a/c/y.md` go to `a/b` and `a/c`.

    A group that has most of the files may be split again in the same way.
    """
    files = grouped(changes, path_of)
    areas = _areas(list(files))
    largest = max(areas, key=len)
    if len(largest) * 2 > len(files) > len(largest) and len(inner := _areas(largest)) < len(largest) / 2:
        areas = [*(area for area in areas if area is not largest), *inner]
    area_of = {path: at for at, area in enumerate(areas) for path in area}
    return list(grouped(changes, lambda change: area_of[path_of(change)]).values())


def _areas(paths: list[str]) -> list[list[str]]:
    depth = common_folder(paths).count("/")
    return list(grouped(paths, lambda path: tuple(path.split("/")[:-1][: depth + 1])).values())
