"""What a revision did to memory: its added and removed entries, paired up into edits and moves."""

from collections import Counter
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from pmm_desktop.agents.agent import Agent, Retention
from pmm_desktop.history.changes import ChangeKind, ChangeRecord, EntryReference
from pmm_desktop.history.deltas import DeltaStore
from pmm_desktop.history.pairing import DISTINCTIVE_WORDS, Pairing, PlacedEntry
from pmm_desktop.history.revision import Delta, Revision
from pmm_desktop.parsing.entry import SCAFFOLDING, Entry
from pmm_desktop.parsing.identity import normalized_text
from pmm_desktop.parsing.words import words

#: For an entry's id, how many copies of it each file had before the revision.
Copies = Callable[[int], Counter[str]]


class ChangeFinder:
    def __init__(self, agent: Agent, deltas: DeltaStore) -> None:
        self._agent, self._deltas = agent, deltas

    def find(self, revision: Revision, copies: Copies = lambda _: Counter()) -> list[ChangeRecord]:
        gone: list[PlacedEntry] = []
        came: list[PlacedEntry] = []
        for delta in revision.deltas:
            entries, ids = self._deltas.entries(delta.key), self._deltas.ids(delta.key)
            gone += _placed(delta, entries.removed, ids.removed)
            came += _placed(delta, entries.added, ids.added)
        pairing = Pairing(gone, came)
        records = [*self._edits_and_moves(pairing), *self._departures(pairing, revision, copies)] if gone else []
        records += [_record(ChangeKind.ADDED, None, after) for after in pairing.came]
        return sorted(records, key=lambda record: (record.file, record.line))

    def _edits_and_moves(self, pairing: Pairing) -> Iterator[ChangeRecord]:
        for before, after in pairing.identical():
            if before.path != after.path:
                yield _record(ChangeKind.MOVED, before, after)
        for before, after in pairing.similar():
            expected = self._agent.retention(before.path) is Retention.REPLACED
            yield _record(ChangeKind.EDITED, before, after, expected=expected)
            if not expected and (cut := pairing.text_cut(before.entry, after.entry)):
                above = before.entry.text.partition(cut.partition("\n")[0])[0].count("\n")
                yield replace(_record(ChangeKind.REMOVED, before, None), line=before.entry.line + above, part=cut)

    def _departures(self, pairing: Pairing, revision: Revision, copies: Copies) -> Iterator[ChangeRecord]:
        """An entry that has no successor has moved if its text is in another file or entry, and else is removed."""
        deltas = {delta.path: delta for delta in revision.deltas}
        # The copies that leave a file in this same revision are no home for it.
        leaving = Counter((before.id, before.path) for before in pairing.gone)
        for before in pairing.gone:
            files = copies(before.id).items() if _is_distinctive(before.entry) else ()
            homes = (path for path, held in files if path != before.path and held > leaving[before.id, path])
            if home := next(homes, "") or pairing.absorber_of(before):
                yield replace(_record(ChangeKind.MOVED, before, None), file=home)
            else:
                yield _record(ChangeKind.REMOVED, before, None, expected=self._is_trim(before, deltas[before.path]))

    def _is_trim(self, before: PlacedEntry, delta: Delta) -> bool:
        match self._agent.retention(before.path):
            case Retention.REPLACED:
                return bool(delta.new)
            case Retention.WINDOW if before.entry.date == delta.oldest != "":
                # Among entries of one day, only a new one that pushes it out shows that it was the oldest.
                return bool(self._deltas.entries(delta.key).added)
            case Retention.WINDOW:
                return before.entry.date < delta.oldest
        return False


def _placed(delta: Delta, entries: list[Entry], ids: list[int]) -> list[PlacedEntry]:
    return [
        PlacedEntry(delta.path, entry, ids[position], delta.key, position)
        for position, entry in enumerate(entries)
        if entry.kind not in SCAFFOLDING
    ]


def _is_distinctive(entry: Entry) -> bool:
    return len(words(normalized_text(entry)[:200])) >= DISTINCTIVE_WORDS


def _record(
    kind: ChangeKind, before: PlacedEntry | None, after: PlacedEntry | None, *, expected: bool = False
) -> ChangeRecord:
    subject = after or before
    assert subject
    entry = subject.entry
    return ChangeRecord(kind, subject.path, entry.line, entry.kind, _reference(before), _reference(after), expected)


def _reference(placed: PlacedEntry | None) -> EntryReference | None:
    return EntryReference(placed.path, placed.id, placed.delta, placed.position) if placed else None
