"""Work out a revision's changes, by pairing its removed and added entries into edits and moves."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from pmm_desktop.agents.agent import Retention
from pmm_desktop.history.changes import ChangeKind, ChangeRecord, EntryReference
from pmm_desktop.history.history import History
from pmm_desktop.history.pairing import DISTINCTIVE_WORDS, Pairing, PlacedEntry
from pmm_desktop.history.revision import Delta, Revision
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.entry import SCAFFOLDING, WINDOWED, Entry
from pmm_desktop.text.parsing.headings import has_changed_section, titles_of
from pmm_desktop.text.parsing.identity import normalized_text
from pmm_desktop.text.words import words

#: A function that returns, for an entry's id, how many copies of the entry each file had before the revision.
Copies = Callable[[int], Counter[str]]


class ChangeFinder:
    def __init__(self, history: History) -> None:
        self._history, self._agent, self._deltas = history, history.layout.agent, history.deltas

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
        if same := list(pairing.identical()):
            gone, came = (titles_of(placed.entry for placed in side) for side in (pairing.gone, pairing.came))
            for before, after in same:
                if before.path != after.path or has_changed_section(before.entry, after.entry, gone, came):
                    yield _record(ChangeKind.MOVED, before, after)
        for before, after in pairing.similar():
            expected = self._agent.retention(before.path) is Retention.REPLACED
            yield _record(ChangeKind.EDITED, before, after, expected=expected)
            if not expected and (cut := pairing.text_cut(before.entry, after.entry)):
                above = before.entry.text.partition(cut.partition("\n")[0])[0].count("\n")
                yield replace(_record(ChangeKind.REMOVED, before, None), line=before.entry.line + above, part=cut)

    def _departures(self, pairing: Pairing, revision: Revision, copies: Copies) -> Iterator[ChangeRecord]:
        """Yield a change for each entry that `revision` took out: a move if its text is elsewhere, else a removal."""
        removed: dict[str, list[PlacedEntry]] = defaultdict(list)
        # A copy that leaves its file in this same revision can't be where the entry moved to.
        leaving = Counter((before.id, before.path) for before in pairing.gone)
        for before in pairing.gone:
            files = copies(before.id).items() if _is_distinctive(before.entry) else ()
            homes = (path for path, held in files if path != before.path and held > leaving[before.id, path])
            if home := next(homes, "") or pairing.absorber_of(before):
                yield replace(_record(ChangeKind.MOVED, before, None), file=home)
            else:
                removed[before.path].append(before)
        for delta in revision.deltas:
            if lost := removed.get(delta.path):
                trimmed = self._trimmed(lost, delta, revision)
                yield from (_record(ChangeKind.REMOVED, before, None, expected=before in trimmed) for before in lost)

    def _trimmed(self, removed: list[PlacedEntry], delta: Delta, revision: Revision) -> set[PlacedEntry]:
        """Return the `removed` entries that the agent drops by design, such as the oldest of a fixed-length list."""
        retention = self._agent.retention(delta.path)
        if retention is (Retention.REPLACED if delta.new else Retention.USED_ONCE):
            return set(removed)
        if retention is not Retention.WINDOW:
            return set()
        size = self._agent.window_size(delta.path, lambda path: to_text(self._history.read(path, revision.id) or b""))
        counted = [before for before in removed if before.entry.kind in WINDOWED]
        if size is None or (excess := delta.left + len(counted) - size) <= 0 or not delta.oldest:
            return set()
        older = sorted((b for b in counted if b.entry.date <= delta.oldest), key=lambda before: before.entry.date)
        days = {before.entry.date for before in older[:excess]}
        # The heading of a day goes with its entries.
        return {*older[:excess], *(b for b in removed if b.entry.kind not in WINDOWED and b.entry.date in days)}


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
