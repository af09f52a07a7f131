"""An event: the changes that together are one thing that happened."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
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
#: Gravest first. A kind without a role stands for the roles that are not listed with it.
_GRAVITY: list[tuple[ItemKind, Role | None]] = [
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
    (ItemKind.MOVED, None),
    (ItemKind.RENAMED, None),
    (ItemKind.RETURNED, None),
    (ItemKind.ROUTINE, None),
]


class Event(Struct, frozen=True, dict=True):
    kind: ItemKind
    role: Role
    #: Oldest first.
    changes: list[Change]
    #: Set where it takes more than its changes to say what it is.
    summary: str = ""
    #: More than 1 where it stands for all of its rank that there was no room for.
    parts: int = 1
    #: Whether those are only the rest, after others that have a place of their own.
    is_rest: bool = False

    @property
    def rank(self) -> int:
        """From 0 for the gravest."""
        role = Role.REFERENCE if self.role is Role.GENERATED else self.role
        return _GRAVITY.index((self.kind, role if (self.kind, role) in _GRAVITY else None))

    @property
    def keys(self) -> tuple[str, ...]:
        """One for each revision, so that it stays marked as fine when the period begins later."""
        revisions = grouped(self.changes, lambda change: change.revision.id).values()
        return tuple(short_id(f"{its[0].id} {its[-1].id} {len(its)}") for its in revisions)

    @cached_property
    def said(self) -> list[Change]:
        """Those of entries that hold memory, if it has any."""
        return [change for change in self.changes if change.record.entry_kind not in CAPTIONS] or self.changes

    @cached_property
    def files(self) -> list[str]:
        """The most changed first. For text that left a file, that one."""
        is_leaving = self.kind in (ItemKind.LOST, ItemKind.UNLOADED, ItemKind.MOVED)
        counts = Counter(change.origin if is_leaving else change.file for change in self.changes)
        return [path for path, _ in counts.most_common()]


def ranked(events: Iterable[Event]) -> list[Event]:
    """Within one rank the largest first, and then the newest."""
    return sorted(events, key=lambda it: (it.rank, -len(it.said), -it.changes[-1].revision.timestamp))


def grouped(things: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return groups


def common_folder(paths: Iterable[str]) -> str:
    """With a closing slash, or empty."""
    shared: list[str] = []
    for parts in zip(*(path.split("/")[:-1] for path in paths), strict=False):
        if len(set(parts)) > 1:
            break
        shared.append(f"{parts[0]}/")
    return "".join(shared)


def chief_folder(paths: list[str]) -> str:
    """The deepest one that has nearly all of them, with a closing slash, or empty."""
    above = Counter(path[: at + 1] for path in paths for at, character in enumerate(path) if character == "/")
    return max((folder for folder, held in above.items() if held >= _NEARLY_ALL * len(paths)), key=len, default="")


def by_area(changes: list[Change], path_of: Callable[[Change], str]) -> list[list[Change]]:
    """By the folder below the one that they all share. A folder that has most of them is divided in turn."""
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
