"""Keep a vault's current files parsed and cached in the index (SQLite), rereading only those that changed."""

from collections.abc import Iterator, Sequence

from msgspec.msgpack import Decoder

from pmm_desktop.files.documents import ENTRIES, Document, FileRead, FileState, FileToRead, make_document, read_files
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.scan import Listing, read_bytes
from pmm_desktop.memo import Memo
from pmm_desktop.parallel import batches, in_parallel
from pmm_desktop.problems import Problem, Progress
from pmm_desktop.storage.index import Index, pack, unpack
from pmm_desktop.text.decoding import readable
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.parsing.identity import entry_id

_TABLES = """
    create table if not exists file (path primary key, state) without rowid;
    create table if not exists file_entries (path primary key, blob, entries);
    create table if not exists file_entry_ids (path primary key, blob, ids);
"""
_STATE = Decoder(FileState)
_IDS = Decoder(list[int])
#: Parsing this many bytes takes about a tenth of a second.
_BYTES_IN_A_JOB = 400_000
#: Opening a file takes as long as parsing this many bytes.
_COST_OF_OPENING = 500
#: How many documents' entries are cached in memory.
_RECENT_DOCUMENTS = 16


class WorkingTree:
    def __init__(self, layout: Layout, index: Index) -> None:
        #: In path order. A document stays the same object for as long as its file has the same bytes.
        self.documents: dict[str, Document] = {}
        self.listing = Listing()
        self._layout, self._index = layout, index
        index.require(_TABLES)
        #: Each file's state by path, as this process or an earlier one last read it.
        self.states = {path: unpack(state, _STATE) for path, state in index.rows("select path, state from file")}
        self._unsaved: dict[str, FileRead] = {}
        self._documents = Memo[str, Document]()
        self._entries = Memo[str, list[Entry]](_RECENT_DOCUMENTS)

    @property
    def problems(self) -> list[Problem]:
        return [problem for path in self.documents for problem in self.states[path].problems]

    @property
    def recorded(self) -> dict[str, Document]:
        """The documents that are part of this vault's history: all but those that another vault records."""
        borrowed = {path for path, source in self._layout.outside.items() if source.keeper}
        return (
            {path: note for path, note in self.documents.items() if path not in borrowed}
            if borrowed
            else self.documents
        )

    def update(self, listing: Listing) -> Iterator[Progress]:
        """Update `documents` to match the files in `listing`, rereading those that changed. `save` then caches them."""
        self.save()
        wanted = [
            FileToRead(path, file, self._layout.agent.dialect(path), last, self._layout.redaction)
            for path, file in listing.files.items()
            if not ((last := self.states.get(path)) and last.was_settled and last.stamp == file.stamp)
        ]
        read = {path: FileRead(path) for path in self.states.keys() - listing.files.keys()}
        jobs = batches(wanted, lambda one: one.file.stamp.size + _COST_OF_OPENING, _BYTES_IN_A_JOB)
        for results in in_parallel(read_files, jobs):
            read |= {result.path: result for result in results}
            if len(jobs) > 1:
                yield Progress("Reading files", len(read), len(wanted))
        for path, result in sorted(read.items()):
            if result.refusal and path not in listing.unread:
                listing.refuse(path, result.refusal)
            if result.state != self.states.pop(path, None):
                self._unsaved[path] = result
            if result.state:
                self.states[path] = result.state
        self.listing = listing
        self.documents = {
            path: self._documents.get(path, state.blob, self._document, path, state)
            for path in listing.files
            if (state := self.states.get(path))
        }
        self._documents.keep_only(self.documents)

    def save(self) -> None:
        """Write the newly read files to the index (the SQLite cache), and delete the rows of files that are gone.

        A `FileState` is skipped if another process has meanwhile stored the entries of a different version of its file.
        """
        if not self._unsaved:
            return
        with self._index.writing():
            gone = [(path,) for path, result in self._unsaved.items() if not result.state]
            for table in ("file", "file_entries", "file_entry_ids"):
                self._index.write(f"delete from {table} where path = ?", gone)
            states = [(path, r.state, r.packed_entries) for path, r in self._unsaved.items() if r.state]
            self._index.write(
                "replace into file_entries values (?, ?, ?)",
                ((path, state.blob, entries) for path, state, entries in states if entries),
            )
            self._index.write(
                "replace into file select path, ? from file_entries where path = ? and blob = ?",
                ((pack(state), path, state.blob) for path, state, _ in states),
            )
        self._unsaved = {}

    def read(self, path: str) -> bytes | None:
        """Return a note's bytes from disk, without text that the user had the app forget. None if it can't be read."""
        if path not in self.documents:
            return None
        try:
            return self._layout.redaction.apply(readable(read_bytes(self.listing.files[path].location)))
        except OSError:
            return None

    def packed_entries(self, path: str, blob: str) -> bytes:
        if (unsaved := self._unsaved.get(path)) and unsaved.packed_entries:
            return unsaved.packed_entries
        packed: bytes = self._index.value("select entries from file_entries where path = ? and blob = ?", path, blob)
        return packed

    def entry_ids(self) -> set[int]:
        """The ids of all the entries (list items, paragraphs and so on) in the vault's current files."""
        return {entry for _, ids in self.entry_ids_by_path() for entry in ids}

    def entry_ids_by_path(self) -> Iterator[tuple[str, Sequence[int]]]:
        """Each note's path, with the ids of its entries in order. The ids are cached in the index."""
        missing = dict(self.documents)
        for path, blob, packed in self._index.rows("select path, blob, ids from file_entry_ids").fetchall():
            if path in missing and missing[path].blob == blob:
                del missing[path]
                yield path, unpack(packed, _IDS)
        if fresh := {path: list(map(entry_id, document.entries)) for path, document in missing.items()}:
            with self._index.writing():
                rows = ((path, missing[path].blob, pack(entry_ids)) for path, entry_ids in fresh.items())
                self._index.write("replace into file_entry_ids values (?, ?, ?)", rows)
        yield from fresh.items()

    def _document(self, path: str, state: FileState) -> Document:
        return make_document(self._layout, path, state.blob, state.size, state.names, self._read_entries)

    def _read_entries(self, path: str, blob: str) -> list[Entry]:
        return self._entries.get(path, blob, lambda: unpack(self.packed_entries(path, blob), ENTRIES))
