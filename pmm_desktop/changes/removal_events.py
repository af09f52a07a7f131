"""Group removals into events by their fate: what was lost, what is still in a note, and what was replaced."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.events import Event, by_area, grouped
from pmm_desktop.changes.fate import Fate
from pmm_desktop.changes.items import ItemKind
from pmm_desktop.changes.removals import Fates
from pmm_desktop.history.changes import Change
from pmm_desktop.text.parsing.entry import CAPTIONS
from pmm_desktop.text.rules import is_instruction

#: When this many files lose text in one revision, the losses are grouped by folder.
_MANY_FILES = 4
#: When a file has this many small losses, they are reported as one event.
_OFTEN = 3
#: A loss of this many entries is always an event of its own.
_LARGE_LOSS = 8
_GRAVEST_FIRST = (ItemKind.LOST, ItemKind.UNLOADED, ItemKind.KEPT, ItemKind.REPLACED)


def removal_events(removals: list[Change], fates: Fates, lone_captions: list[Change]) -> Iterator[Event]:
    """Return events for removals whose words are in no note today, usually one for each fate, file and revision.

    If a revision removed only headings, table headers or comments from a file, they are appended to `lone_captions`.
    """
    piles = defaultdict[ItemKind, list[Change]](list)
    for changes in grouped(removals, lambda change: (change.revision.id, change.file)).values():
        kinds = {id(change): _kind_of(change, fates) for change in changes if change.record.entry_kind not in CAPTIONS}
        if not kinds:
            lone_captions += changes
            continue
        gravest = min(kinds.values(), key=_GRAVEST_FIRST.index)
        # A deleted note is one event, so that it is restored whole.
        is_deleted = changes[0].file not in fates.vault.documents
        kinds = {} if is_deleted else kinds | _kinds_of_captions(changes, kinds)
        for change in changes:
            piles[kinds.get(id(change), gravest)].append(change)
    for kind, changes in piles.items():
        for role, together in _by_cause(changes, fates):
            yield Event(kind, role, together, holders=_holders(kind, together, fates))


def _kind_of(change: Change, fates: Fates) -> ItemKind:
    vault = fates.vault
    if vault.role(change.file) is Role.REFERENCE:
        return ItemKind.LOST  # Documents are many, and their lines are not judged one by one.
    removal = fates.of(change)
    verdict = removal.verdict
    if verdict.fate is not Fate.KEPT or not verdict.where:
        return ItemKind.LOST if verdict.fate is Fate.LOST else ItemKind.REPLACED
    is_unloaded = removal.role is Role.LOADED and vault.role(verdict.where.file) is not Role.LOADED
    return ItemKind.UNLOADED if is_unloaded and is_instruction(change.entry.text) else ItemKind.KEPT


def _kinds_of_captions(changes: list[Change], kinds: dict[int, ItemKind]) -> dict[int, ItemKind]:
    """A heading goes with the mildest of the lines under it, so that a section is only lost if all of it is."""
    found, under = {}, list[ItemKind]()
    for change in sorted(changes, key=lambda change: -change.record.line):
        if id(change) in kinds:
            under.append(kinds[id(change)])
        elif under:
            found[id(change)], under = max(under, key=_GRAVEST_FIRST.index), []
    return found


def _holders(kind: ItemKind, changes: list[Change], fates: Fates) -> tuple[str, ...]:
    if kind not in (ItemKind.KEPT, ItemKind.UNLOADED):
        return ()
    verdicts = (fates.of(change).verdict for change in changes if change.record.entry_kind not in CAPTIONS)
    files = Counter(one.where.file for one in verdicts if one.fate is Fate.KEPT and one.where)
    return tuple(fates.vault.layout.short_name(file) for file, _ in files.most_common())


def _by_cause(removals: list[Change], fates: Fates) -> Iterator[tuple[Role, list[Change]]]:
    #: By role and file, the removals of each revision.
    single: dict[tuple[Role, str], list[list[Change]]] = defaultdict(list)
    for (_, role), together in grouped(removals, lambda change: (change.revision.id, fates.of(change).role)).items():
        files = grouped(together, lambda change: change.file)
        if role is Role.LOADED or len(files) < _MANY_FILES:
            for path, changes in files.items():
                single[role, path].append(changes)
        else:
            yield from ((role, area) for area in by_area(together, lambda change: change.file))
    for (role, _), times in single.items():
        small = [changes for changes in times if len(changes) < _LARGE_LOSS]
        if len(small) >= _OFTEN:
            times = [changes for changes in times if len(changes) >= _LARGE_LOSS]
            times.append([change for changes in small for change in changes])
        yield from ((role, changes) for changes in times)
