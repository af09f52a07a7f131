"""Compute the deltas (added and removed entries) between versions of files, and cache them in the index.

A delta's key is made from the file's path and the two blob ids. So an edit is parsed only once, although it is seen on
disk, then in a snapshot and then in a commit.
"""

from collections import defaultdict
from collections.abc import Container, Generator, Iterable, Iterator

from msgspec.msgpack import Decoder, encode

from pmm_desktop.files.layout import Layout
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.line import Revisions
from pmm_desktop.history.revision import Delta, delta_key
from pmm_desktop.history.versions import Comparison, DeltaEntries, DeltaIds, FileVersions, Job, OnDisk, compare_versions
from pmm_desktop.memo import Memo
from pmm_desktop.parallel import batches, in_parallel
from pmm_desktop.problems import Progress
from pmm_desktop.storage.index import Index, unpack

#: A draft is a delta of uncommitted work, which no commit or snapshot has needed so far.
_TABLES = """
    create table if not exists delta (key integer primary key, size, activity, oldest, left_, same_text, on_graph);
    create table if not exists delta_entries (key integer unique, entries);
    create table if not exists delta_ids (key integer primary key, ids);
    create table if not exists draft (key integer primary key);
    create table if not exists unreadable_blob (id primary key);
"""
_ENTRIES = Decoder(DeltaEntries)
_IDS = Decoder(DeltaIds)
#: Each version takes as long as reading this many bytes, in addition to its own size.
_COST_OF_A_VERSION = 30_000
#: A job of this cost takes about a tenth of a second.
_BYTES_IN_A_JOB = 10_000_000
_MAX_JOB_VERSIONS = 200
_RECENT_DELTAS = 16
_MAX_IDS_SEARCHED = 500


class DeltaStore:
    def __init__(self, layout: Layout, tree: WorkingTree, index: Index) -> None:
        self._layout, self._tree, self._index = layout, tree, index
        index.require(_TABLES)
        self._drafts: set[int] = {key for (key,) in index.rows("select key from draft")}
        self._unreadable: set[str] = {blob for (blob,) in index.rows("select id from unreadable_blob")}
        #: The deltas that this process has loaded or computed, by path and blob ids.
        self._deltas: dict[tuple[str, str, str], Delta] = {}
        self._entries = Memo[int, DeltaEntries](_RECENT_DELTAS)

    def find(self, path: str, old: str, new: str) -> Delta | None:
        """Return the stored delta from blob `old` to `new`, or None. An unreadable `old` counts as a missing file."""
        blobs = path, "" if old in self._unreadable else old, new
        return self._deltas.get(blobs) or self._load(blobs)

    def entries(self, key: int) -> DeltaEntries:
        return self._entries.get(key, None, self._load_entries, key)

    def ids(self, key: int) -> DeltaIds:
        return unpack(self._index.value("select ids from delta_ids where key = ?", key), _IDS)

    def all_ids(self) -> dict[int, DeltaIds]:
        return {key: unpack(ids, _IDS) for key, ids in self._index.rows("select key, ids from delta_ids")}

    def may_have_seen(self, ids: list[int]) -> list[int]:
        """Filter `ids` to the entries that were ever in a commit or snapshot. Some other ids may get through too."""
        if not 0 < len(ids) <= _MAX_IDS_SEARCHED:
            return ids
        # Searching the packed ids is much quicker than unpacking them.
        rows = self._index.rows("select ids from delta_ids where key not in draft")
        stored = b"".join([packed for (packed,) in rows])
        return [one for one in ids if encode(one) in stored]

    def compare(
        self, repository: Revisions, series: list[tuple[str, list[str]]], *, as_drafts: bool = False
    ) -> Generator[Progress, None, bool]:
        """Compute and store the missing deltas between consecutive versions. Return whether all the blobs were found.

        `series` pairs each path with its blob ids, oldest first. Versions that can't be read are skipped.
        """
        missing: set[str] = set()
        needed: set[int] = set()
        while True:
            skipped = len(missing) + len(self._unreadable)
            jobs = self._jobs(repository, self._uncompared(repository, series, missing, needed))
            for done, comparison in enumerate(in_parallel(compare_versions, jobs), 1):
                self._store(comparison, as_drafts=as_drafts)
                missing |= comparison.missing
                yield Progress("Reading history", done, len(jobs))
            # A version that turned out to be unreadable may have been the one that joined two jobs.
            if not jobs or skipped == len(missing) + len(self._unreadable):
                break
        if not as_drafts and (settled := needed & self._drafts):
            with self._index.writing():
                self._index.write("delete from draft where key = ?", ((key,) for key in settled))
            self._drafts -= settled
        return not missing

    def drop_drafts(self, but: Container[int]) -> None:
        if stale := {key for key in self._drafts if key not in but}:
            with self._index.writing():
                for table in ("delta", "delta_entries", "delta_ids", "draft"):
                    statement = f"delete from {table} where key = (select key from draft where key = ?)"
                    self._index.write(statement, ((key,) for key in stale))
            self._drafts -= stale
            self._deltas = {blobs: delta for blobs, delta in self._deltas.items() if delta.key not in stale}

    def _load(self, blobs: tuple[str, str, str]) -> Delta | None:
        key = delta_key(*blobs)
        statement = "select key in draft, size, activity, oldest, left_, same_text, on_graph from delta where key = ?"
        for is_draft, size, activity, oldest, left, *flags in self._index.rows(statement, key):
            self._deltas[blobs] = Delta(key, *blobs, size, activity, oldest, left, *map(bool, flags))
            if is_draft:
                self._drafts.add(key)
        return self._deltas.get(blobs)

    def _load_entries(self, key: int) -> DeltaEntries:
        return unpack(self._index.value("select entries from delta_entries where key = ?", key), _ENTRIES)

    def _uncompared(
        self, repository: Revisions, series: list[tuple[str, list[str]]], missing: set[str], needed: set[int]
    ) -> Iterator[tuple[str, list[str]]]:
        """Yield (path, blob ids) for each run of a file's versions whose deltas (entry diffs) are not yet computed.

        Adds the keys of deltas that already exist to `needed`, and the ids of blobs that are not found to `missing`.
        """
        for path, (first, *rest) in series:
            stretch = ["" if first in self._unreadable else first]
            on_disk = document.blob if (document := self._tree.documents.get(path)) else ""
            for blob in rest:
                if blob == stretch[-1] or blob in self._unreadable or blob in missing:
                    continue
                if delta := self.find(path, stretch[-1], blob):
                    needed.add(delta.key)
                    if len(stretch) > 1:
                        yield path, stretch
                    stretch = [blob]
                elif len(stretch) == 1 and blob not in ("", on_disk) and repository.size(blob) is None:
                    missing.add(blob)
                else:
                    stretch.append(blob)
                    if len(stretch) > _MAX_JOB_VERSIONS:
                        yield path, stretch
                        stretch = [blob]
            if len(stretch) > 1:
                yield path, stretch

    def _jobs(self, repository: Revisions, stretches: Iterable[tuple[str, list[str]]]) -> list[Job]:
        by_path: dict[str, list[list[str]]] = defaultdict(list)
        for path, stretch in stretches:
            by_path[path].append(stretch)
        files = []
        for path, runs in by_path.items():
            on_disk = None
            if document := self._tree.documents.get(path):
                on_disk = OnDisk(document.blob, document.size, self._tree.packed_entries(path, document.blob))
            dialect = self._layout.agent.dialect(path)
            files += [FileVersions(path, dialect, some, on_disk) for some in batches(runs, len, _MAX_JOB_VERSIONS)]
        return [
            Job(repository.address_of(blob for file in some for series in file.series for blob in series), some)
            for some in batches(files, _cost, _BYTES_IN_A_JOB)
        ]

    def _store(self, comparison: Comparison, *, as_drafts: bool) -> None:
        found = {packed.delta.key: packed for packed in comparison.deltas}
        with self._index.writing():
            # Another process may have stored the same delta, as a draft or not.
            mark = "insert into draft select ?1 where not exists (select 1 from delta where key = ?1)"
            self._index.write(mark if as_drafts else "delete from draft where key = ?", ((key,) for key in found))
            for statement, rows in (
                ("delta values (?, ?, ?, ?, ?, ?, ?)", [_row(packed.delta) for packed in found.values()]),
                ("delta_entries values (?, ?)", [(key, packed.entries) for key, packed in found.items()]),
                ("delta_ids values (?, ?)", [(key, packed.ids) for key, packed in found.items()]),
                ("unreadable_blob values (?)", [(blob,) for blob in comparison.unreadable]),
            ):
                self._index.write(f"insert or ignore into {statement}", rows)
        self._drafts = self._drafts | found.keys() if as_drafts else self._drafts - found.keys()
        self._unreadable |= comparison.unreadable
        self._deltas.update(((p.delta.path, p.delta.old, p.delta.new), p.delta) for p in found.values())


def _row(delta: Delta) -> tuple[object, ...]:
    return delta.key, delta.size, delta.activity, delta.oldest, delta.left, delta.is_same_text, delta.bears_on_graph


def _cost(file: FileVersions) -> int:
    return sum(map(len, file.series)) * (_COST_OF_A_VERSION + (file.on_disk.size if file.on_disk else 0))
