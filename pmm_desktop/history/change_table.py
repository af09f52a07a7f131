"""The changes to entries in one sequence of commits or snapshots, computed once and cached in the index."""

import time
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator

from msgspec import json
from msgspec.msgpack import Decoder

from pmm_desktop.history.change_finder import ChangeFinder
from pmm_desktop.history.changes import Change, ChangeKind, ChangeRecord, EntryReference, FindAuthor
from pmm_desktop.history.revision import Revision
from pmm_desktop.history.revision_log import RevisionLog
from pmm_desktop.memo import Memo
from pmm_desktop.problems import Progress
from pmm_desktop.storage.index import Index, pack, unpack
from pmm_desktop.text.parsing.entry import Entry

#: A commit's id also identifies all its ancestors, so its changes are the same on any branch. Rows are only ever added.
_TABLES = """
    create table if not exists compared (revision integer primary key);
    create table if not exists change (revision, position, kind, before, after, record, unique (revision, position));
    create index if not exists change_after on change (after) where after is not null;
    create index if not exists change_before on change (before) where before is not null;
    create index if not exists change_kind on change (kind) where before is not null;
"""
_RECORD = Decoder(ChangeRecord)
_SECONDS_IN_A_BATCH = 0.2


class ChangeTable:
    def __init__(self, log: RevisionLog, index: Index, find_author: FindAuthor) -> None:
        self.log = log
        self._index, self._find_author = index, find_author
        #: The keys of the revisions whose changes are stored, in order, and the step number of each key.
        self._keys: list[int] = []
        self._steps: dict[int, int] = {}
        #: The uncommitted changes. They are not stored, since the next save replaces them.
        self._pending: list[Change] = []
        self._pending_kinds: dict[int, list[ChangeKind]] = {}
        self._memo = Memo[str, list[ChangeRecord]]()
        index.require(_TABLES)

    def update(self, finder: ChangeFinder) -> Iterator[Progress]:
        if not self.log.source:
            return
        committed = self.log.committed
        while len(self._keys) < len(committed):
            self._store_batch(finder)
            yield Progress("Comparing revisions", len(self._keys), len(committed))
        self._pending, self._pending_kinds = [], defaultdict(list)
        if pending := self.log.pending:
            state = len(committed), pending.deltas
            records = self._memo.get("pending", state, finder.find, pending, _Copies(self).of)
            self._pending = [self._change(pending, record) for record in records]
            for record in records:
                if record.before:
                    self._pending_kinds[record.before.id].append(record.kind)

    def at(self, step: int) -> list[Change]:
        if step >= len(self._keys):
            return self._pending if step == len(self._keys) else []
        return self._stored("revision = ?", self._keys[step])

    def of_kind(self, *kinds: ChangeKind) -> list[Change]:
        """Return the changes of the given kinds, oldest first. Don't pass `ADDED`: committed additions are left out."""
        # The table also has the other logs' changes, which may be a hundred thousand.
        own = "revision in (select value from json_each(?))"
        condition = f"{own} and before is not null and kind in ({', '.join('?' * len(kinds))})"
        stored = self._stored(condition, json.encode(list(self._steps)).decode(), *kinds)
        return stored + [change for change in self._pending if change.kind in kinds]

    def arrivals(self, entry_id: int) -> list[Change]:
        """Return the changes that produced the entry with this id, such as an addition, edit or move, oldest first."""
        pending = (c for c in self._pending if c.record.after and c.record.after.id == entry_id)
        return [*self._stored("after = ?", entry_id), *pending]

    def ever_committed(self, entry_id: int) -> bool:
        rows = self._index.rows("select revision from change where after = ?", entry_id).fetchall()
        return any(revision in self._steps for (revision,) in rows)

    def last_edited(self, ids: Container[int]) -> set[int]:
        """Return the entry ids in `ids` that were last changed by an edit, not by a removal. Moves are ignored."""
        stored = self._index.rows("select before from change where before is not null and kind = ?", ChangeKind.EDITED)
        ever = {*(entry_id for (entry_id,) in stored), *self._pending_kinds}
        return {entry_id for entry_id in ever if entry_id in ids and self._was_last_edited(entry_id)}

    def touching(self, entry_id: int) -> list[Change]:
        """Return the stored changes whose old or new entry has this id, oldest first."""
        return self._stored("before = ?1 or after = ?1", entry_id)

    def read_entry(self, reference: EntryReference, was_added: bool) -> Entry:
        assert self.log.source
        entries = self.log.source.deltas.entries(reference.delta)
        return (entries.added if was_added else entries.removed)[reference.position]

    def _was_last_edited(self, entry_id: int) -> bool:
        rows = self._index.rows("select revision, kind from change where before = ?", entry_id)
        fates = [(self._steps[revision], kind) for revision, kind in rows if revision in self._steps]
        fates += [(len(self._keys), kind) for kind in self._pending_kinds.get(entry_id, ())]
        last = max((step for step, kind in fates if kind != ChangeKind.MOVED), default=None)
        return last is not None and (last, ChangeKind.REMOVED) not in fates

    def _stored(self, condition: str, *values: object) -> list[Change]:
        rows = self._index.rows(f"select revision, position, record from change where {condition}", *values)
        ours = sorted((self._steps[key], position, record) for key, position, record in rows if key in self._steps)
        return [self._change(self.log.committed[step], unpack(record, _RECORD)) for step, _, record in ours]

    def _change(self, revision: Revision, record: ChangeRecord) -> Change:
        return Change(revision, record, self.read_entry, self._find_author)

    def _store_batch(self, finder: ChangeFinder) -> None:
        known = {key for (key,) in self._index.rows("select revision from compared")}
        batch: dict[int, list[ChangeRecord]] = {}
        copies, deadline = _Copies(self), time.monotonic() + _SECONDS_IN_A_BATCH
        for revision in self.log.committed[len(self._keys) :]:
            if (key := _key_of(revision)) in known and not batch:
                self._add_step(key)
                continue
            batch[key] = finder.find(revision, copies.of)
            copies.note(batch[key])
            if time.monotonic() > deadline:
                break
        if batch:
            with self._index.writing():
                self._index.write("insert or ignore into compared values (?)", ((key,) for key in batch))
                self._index.write("insert or ignore into change values (?, ?, ?, ?, ?, ?)", _rows(batch))
            for key in batch:
                self._add_step(key)

    def _add_step(self, key: int) -> None:
        self._steps[key] = len(self._keys)
        self._keys.append(key)


class _Copies:
    """Counts an entry's copies in each file by replaying its changes: those stored, and those given to `note()`."""

    def __init__(self, table: ChangeTable) -> None:
        self._table = table
        self._stored = Memo[int, Counter[str]]()
        self._noted: dict[int, list[ChangeRecord]] = defaultdict(list)

    def of(self, entry_id: int) -> Counter[str]:
        copies = self._stored.get(entry_id, None, self._count_stored, entry_id)
        _count(copies, entry_id, self._noted.pop(entry_id, ()))
        return copies

    def note(self, records: list[ChangeRecord]) -> None:
        for record in records:
            for entry_id in {side.id for side in (record.before, record.after) if side}:
                self._noted[entry_id].append(record)

    def _count_stored(self, entry_id: int) -> Counter[str]:
        _count(copies := Counter[str](), entry_id, (change.record for change in self._table.touching(entry_id)))
        return copies


def _count(copies: Counter[str], entry_id: int, records: Iterable[ChangeRecord]) -> None:
    for record in records:
        if record.after and record.after.id == entry_id:
            copies[record.after.path] += 1
        if record.before and record.before.id == entry_id and not record.part:
            copies[record.before.path] -= 1
            if copies[record.before.path] <= 0:
                del copies[record.before.path]


def _key_of(revision: Revision) -> int:
    """Return a revision's database key, made from its id and its file diffs. A missing git object alters the diffs."""
    return sum([delta.key for delta in revision.deltas], int(revision.id, 16)) % 2**63


def _rows(batch: dict[int, list[ChangeRecord]]) -> Iterator[tuple[object, ...]]:
    for key, records in batch.items():
        for position, r in enumerate(records):
            yield key, position, r.kind.value, r.before and r.before.id, r.after and r.after.id, pack(r)
