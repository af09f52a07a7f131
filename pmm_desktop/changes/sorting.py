"""Group a period's changes into events: sets of related changes that are each reported as one item."""

from collections.abc import Iterable, Iterator
from enum import StrEnum

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.events import Event, by_area, grouped
from pmm_desktop.changes.items import ItemKind
from pmm_desktop.changes.removal_events import removal_events
from pmm_desktop.changes.removals import Fates
from pmm_desktop.changes.rewording import Sense, rewording
from pmm_desktop.changes.sentences import reworded
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.text.parsing.entry import CAPTIONS
from pmm_desktop.text.phrasing import count
from pmm_desktop.vault.own_writes import own_writes
from pmm_desktop.vault.vault import Vault

#: A number that changes this often in one period is a counter.
_TICKS = 3
#: With more edits than this, those of journals and documents are not checked for being mere counter updates.
_MOST_EDITS_READ = 3000
_RECALLED = frozenset({Role.LOADED, Role.MEMORY})


class Routine(StrEnum):
    TICKS = "counters and dates"
    GENERATED = "generated files"
    TRIMMED = "trimming on purpose"
    OWN = "your own repairs"
    LAYOUT = "headings and order"


class Sorting:
    def __init__(self, vault: Vault, changes: Iterable[Change], fates: Fates) -> None:
        self._vault, self._role, self._fates = vault, vault.role, fates
        self._own = own_writes(vault)
        self._renames: dict[str, dict[str, str]] = {}
        #: The file and id of each entry that has been removed so far, and comes back later.
        self._away: set[tuple[str, int]] = set()
        self._piles = grouped(changes, self._pile_of)

    def events(self) -> list[Event]:
        piles = self._piles
        events = [
            *removal_events(piles[ItemKind.LOST], self._fates, piles[Routine.LAYOUT]),
            *self._by_file_or_area(ItemKind.UNLOADED, piles[ItemKind.UNLOADED]),
            *self._edits(piles[ItemKind.EDITED]),
            *self._by_file_or_area(ItemKind.ADDED, piles[ItemKind.ADDED]),
            *self._by_destination(ItemKind.MOVED),
            *self._by_destination(ItemKind.RENAMED),
        ]
        if returned := piles[ItemKind.RETURNED]:
            events.append(Event(ItemKind.RETURNED, Role.REFERENCE, returned))
        if routine := {what: piles[what] for what in Routine if piles[what]}:
            summary = ", ".join(f"{len(pile):,} in {what}" for what, pile in routine.items())
            changes = [change for pile in routine.values() for change in pile]
            summary = f"{count(len(changes), 'routine change')}: {summary if len(routine) > 1 else next(iter(routine))}"
            events.append(Event(ItemKind.ROUTINE, Role.GENERATED, changes, summary))
        return events

    def _pile_of(self, change: Change) -> ItemKind | Routine:
        before, role = change.record.before, self._role(change.origin)
        if role is Role.GENERATED and (not before or change.origin == change.file):
            return Routine.GENERATED
        if change.expected:
            return Routine.TRIMMED
        if not before:
            assert change.record.after
            if (change.file, change.record.after.id) in self._away:
                return ItemKind.RETURNED
            return Routine.OWN if self._own.made(change) else ItemKind.ADDED
        removal = self._fates.of(change)
        if removal.is_yours or self._own.made(change):
            return Routine.OWN
        if change.kind is ChangeKind.REMOVED:
            if removal.is_gone or change.record.entry_kind in CAPTIONS:
                return ItemKind.LOST
            self._away.add((change.file, before.id))
            return ItemKind.RETURNED
        if change.origin == change.file:
            return ItemKind.EDITED if change.kind is ChangeKind.EDITED else Routine.LAYOUT
        if role is Role.LOADED and self._role(change.file) is not Role.LOADED:
            return ItemKind.UNLOADED
        if change.kind is ChangeKind.EDITED:
            return ItemKind.EDITED
        if (revision := change.revision).id not in self._renames:
            self._renames[revision.id] = self._vault.renames.made_by(revision)
        return ItemKind.RENAMED if change.origin in self._renames[revision.id] else ItemKind.MOVED

    def _edits(self, edits: list[Change]) -> Iterator[Event]:
        """Group edited entries into the digest's events. Routine edits, such as to counters, go to `_piles` instead."""
        recalled = [change for change in edits if self._role(change.file) in _RECALLED]
        is_crowded = len(edits) > _MOST_EDITS_READ
        rest = [change for change in edits if is_crowded and self._role(change.file) not in _RECALLED]
        for chain in _chains(recalled if is_crowded else edits):
            old, new, role = chain[0].old_entry, chain[-1].new_entry, self._role(chain[-1].file)
            assert old
            assert new
            found = rewording(old, new, chain[-1].revision.day)
            if found.sense is Sense.TICK or (found.sense is Sense.NUMBER and len(chain) >= _TICKS):
                self._piles[Routine.TICKS] += chain
            elif found.sense is Sense.REWORDED or role not in _RECALLED:
                rest += chain
            else:
                kind = ItemKind.REVERSED if found.sense is Sense.REVERSED else ItemKind.CHANGED
                yield Event(kind, role, chain, reworded(found, chain[-1].file, len(chain)))
        order = {id(change): at for at, change in enumerate(edits)}
        yield from self._by_file_or_area(ItemKind.EDITED, sorted(rest, key=lambda change: order[id(change)]))

    def _by_file_or_area(self, kind: ItemKind, changes: list[Change]) -> Iterator[Event]:
        def path_of(change: Change) -> str:
            return change.origin if kind is ItemKind.UNLOADED else change.file

        for role, of_role in grouped(changes, lambda change: self._role(path_of(change))).items():
            if role in _RECALLED:
                groups = list(grouped(of_role, path_of).values())
            else:
                groups = [of_role] if role is Role.JOURNAL else by_area(of_role, path_of)
            for group in groups:
                if all(change.record.entry_kind in CAPTIONS for change in group):
                    self._piles[Routine.LAYOUT] += group
                else:
                    yield Event(kind, role, group)

    def _by_destination(self, kind: ItemKind) -> Iterator[Event]:
        for group in by_area(changes, lambda change: change.file) if (changes := self._piles[kind]) else ():
            yield Event(kind, self._role(group[0].file), group)


def _chains(edits: Iterable[Change]) -> list[list[Change]]:
    chains: list[list[Change]] = []
    ending_in: dict[tuple[str, int], list[Change]] = {}
    for change in edits:
        before, after = change.record.before, change.record.after
        assert before
        assert after
        if (chain := ending_in.pop((before.path, before.id), None)) is None:
            chains.append(chain := [])
        chain.append(change)
        ending_in[after.path, after.id] = chain
    return chains
