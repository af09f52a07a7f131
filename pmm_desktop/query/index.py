"""A full-text index of entries, kept in the vault's index and updated by difference."""

import sqlite3
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager

from msgspec import Struct
from msgspec.msgpack import Decoder
from msgspec.structs import astuple
from stringzilla import contains

from pmm_desktop.memo import Memo
from pmm_desktop.parsing.entry import SCAFFOLDING, Entry
from pmm_desktop.parsing.words import words
from pmm_desktop.problems import Progress
from pmm_desktop.query.terms import flat
from pmm_desktop.storage.index import Index, StaleIndexError, pack, unpack

#: An entry's row is its group's number times this, plus its position there. So neighbours are a row apart.
ROWS_PER_GROUP = 1 << 24
_RECENT_ENTRIES = 4000
#: Past this many bytes, searching a group takes longer than fetching one entry of it.
_LONG_TEXT = 50_000
_SECONDS_IN_A_BATCH = 0.2
_SEPARATOR = "\0"
_ENTRY = Decoder(Entry)
_TABLES = """
    create table if not exists {0}_group (
        number integer primary key autoincrement, key unique,
        path, date, revision, timestamp, is_snapshot, size, earliest, latest
    );
    create index if not exists {0}_order on {0}_group (timestamp desc, path, key);
    create table if not exists {0}_text (number integer primary key, flat);
    create table if not exists {0}_entry (row integer primary key, entry);
    create virtual table if not exists {0}_words using fts5(text, content='', tokenize='porter unicode61');
    create table if not exists text_edition (name primary key, edition, basis);
"""


class Origin(Struct, frozen=True, gc=False):
    """Where some entries are from: a file, or what one revision of it had that is now gone."""

    #: Empty for a commit message.
    path: str
    #: For entries that have none of their own.
    date: str = ""
    revision: str = ""
    timestamp: int = 0
    is_snapshot: bool = False


class Group(Struct, frozen=True, gc=False):
    """The entries of one origin, in the index."""

    key: str
    origin: Origin
    size: int
    #: Of their dates, or empty if none has one.
    earliest: str
    latest: str


#: By a key that changes whenever its entries do, how to make each group.
Wanted = Mapping[str, Callable[[], tuple[Origin, list[Entry]]]]


class TextIndex:
    """Search it only while `reading`."""

    def __init__(self, index: Index, name: str) -> None:
        self._index, self._name = index, name
        self._groups: dict[int, Group] = {}
        #: Rises with each write by any process. This is the one that `_groups` are of.
        self._edition = -1
        self._entries = Memo[int, Entry](_RECENT_ENTRIES)
        self._size = Memo[None, int]()
        self._texts = Memo[None, dict[int, bytes]]()
        self._loaded_texts: dict[int, bytes] = {}
        index.require(_TABLES.format(name))

    @property
    def size(self) -> int:
        """How many entries it has."""
        return self._size.get(None, self._edition, lambda: sum(group.size for group in self._groups.values()))

    @property
    def is_up_to_date(self) -> bool:
        """Whether no other process has changed it."""
        return self._edition == self._stored_edition()

    def update(self, basis: str, find_wanted: Callable[[], Wanted]) -> Generator[Progress, None, None]:
        """Index the groups that are wanted and drop the rest. `basis` is a digest of all that decides them."""
        self._load_groups()
        stamps = self._rows("select edition, basis from text_edition where name = ?", self._name).fetchall()
        if (self._edition, basis) in stamps:
            return
        wanted = find_wanted()
        self._entries.keep_only(())
        stale = [number for number, group in self._groups.items() if group.key not in wanted]
        stored = {group.key for group in self._groups.values()}
        missing = [key for key in reversed(list(wanted)) if key not in stored]
        while stale or missing:
            batch, deadline = [], time.monotonic() + _SECONDS_IN_A_BATCH
            while missing and time.monotonic() < deadline:
                key = missing.pop()
                batch.append(_prepare(key, *wanted[key]()))
            self._write(stale, batch)
            stale = []
            yield Progress("Indexing for search", len(wanted) - len(missing), len(wanted))
        # It holds only if no other process has written meanwhile.
        self._rows("update text_edition set basis = ? where (name, edition) = (?, ?)", basis, self._name, self._edition)
        self._load_groups()

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._index.reading():
            if not self.is_up_to_date:
                raise StaleIndexError
            yield

    def group_of(self, row: int) -> Group:
        return self._groups[row // ROWS_PER_GROUP]

    def entry_at(self, row: int) -> Entry:
        return self._entries.get(row, None, self._load_entry, row)

    def at(self, row: int) -> tuple[Origin, Entry]:
        return self.group_of(row).origin, self.entry_at(row)

    def place_of(self, row: int) -> tuple[str, int, str, int]:
        """To sort by. Rows are numbered as groups were indexed, and no order may depend on that."""
        group = self._groups[row // ROWS_PER_GROUP]
        return group.origin.path, group.origin.timestamp, group.key, row

    def rows_of(self, wanted: Callable[[Group], bool], containing: str = "") -> Iterator[int]:
        """Those of the wanted groups that have some `flat` text, even inside a word: by path, or newest first."""
        text = containing.encode()
        for number, flat_text in self._flat_texts().items():
            if contains(flat_text, text) and wanted(self._groups[number]):
                yield from _rows_with(number, flat_text, text)

    def may_contain(self, row: int, text: str) -> bool:
        """False only if the row's entry can't have some `flat` text. It is quicker than fetching the entry."""
        flat_text = self._flat_texts()[row // ROWS_PER_GROUP]
        return len(flat_text) > _LONG_TEXT or contains(flat_text, text.encode())

    def frequency(self, term: str, most: int) -> int:
        """How many entries have the term, counting no further than `most`."""
        counting = "select count(*) from (select 1 from {}_words(?) limit ?)"
        return int(self._rows(counting, _phrase(term), most).fetchall()[0][0])

    def weights(self, term: str) -> dict[int, float]:
        """BM25, by row."""
        return dict(self._rows("select rowid, -bm25({0}_words) from {0}_words(?)", _phrase(term)))

    def rows_with(self, every: list[str], some: list[str] | None = None) -> list[int]:
        either = [f"({' OR '.join(map(_phrase, some))})"] if some else []
        expression = " AND ".join([*map(_phrase, every), *either])
        return [row for (row,) in self._rows("select rowid from {}_words(?)", expression)]

    def rows_within(self, key: str, some: list[str]) -> list[int]:
        """Those of one group that have any of the terms."""
        rows = []
        for (number,) in self._rows("select number from {}_group where key = ?", key).fetchall():
            statement, first = "select rowid from {}_words(?) where rowid >= ? and rowid < ?", number * ROWS_PER_GROUP
            rows += self._rows(statement, " OR ".join(map(_phrase, some)), first, first + ROWS_PER_GROUP).fetchall()
        return [row for (row,) in rows]

    def _rows(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._index.rows(statement.format(self._name), *values)

    def _stored_edition(self) -> int:
        return sum(edition for (edition,) in self._rows("select edition from text_edition where name = ?", self._name))

    def _flat_texts(self) -> dict[int, bytes]:
        """By group, in order. They are kept in memory, where StringZilla searches them many times as fast as SQLite."""
        return self._texts.get(None, self._edition, self._load_texts)

    def _load_texts(self) -> dict[int, bytes]:
        """Only those that were not loaded before. Groups are numbered upwards, and never change."""
        known = self._loaded_texts
        known.update(self._rows("select number, flat from {}_text where number > ?", max(known, default=0)))
        order = self._rows("select number from {}_group order by timestamp desc, path, key")
        self._loaded_texts = {number: known[number] for (number,) in order}
        return self._loaded_texts

    def _load_entry(self, row: int) -> Entry:
        return unpack(self._index.value(f"select entry from {self._name}_entry where row = ?", row), _ENTRY)

    def _load_groups(self) -> None:
        with self._index.reading():
            if not self.is_up_to_date:
                self._edition = self._stored_edition()
                self._groups = {
                    number: Group(key, Origin(*origin), size, earliest, latest)
                    for number, key, *origin, size, earliest, latest in self._rows("select * from {}_group")
                }

    def _write(self, stale: list[int], batch: list["_Prepared"]) -> None:
        """Another process may have done some of it already."""
        with self._index.writing():
            was_up_to_date = self.is_up_to_date
            for number in stale:
                self._delete(number)
            for prepared in batch:
                self._insert(prepared)
            edition = self._stored_edition() + 1
            self._rows("replace into text_edition values (?, ?, null)", self._name, edition)
        self._edition = edition if was_up_to_date else -1

    def _delete(self, number: int) -> None:
        self._groups.pop(number, None)
        if self._rows("delete from {}_group where number = ?", number).rowcount:
            first, name = number * ROWS_PER_GROUP, self._name
            flat_text = self._index.value(f"select flat from {name}_text where number = ?", number)
            statement = f"insert into {name}_words ({name}_words, rowid, text) values ('delete', ?, ?)"
            self._index.write(statement, enumerate(_indexed_texts(flat_text.decode()), first))
            self._rows("delete from {}_text where number = ?", number)
            self._rows("delete from {}_entry where row >= ? and row < ?", first, first + ROWS_PER_GROUP)

    def _insert(self, prepared: "_Prepared") -> None:
        group, name = prepared.group, self._name
        values = group.key, *astuple(group.origin), group.size, group.earliest, group.latest
        added = self._rows("insert or ignore into {}_group values (null, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *values)
        if added.rowcount and (number := added.lastrowid):
            first = number * ROWS_PER_GROUP
            self._groups[number] = group
            self._rows("insert into {}_text values (?, ?)", number, prepared.flat_text.encode())
            self._index.write(f"insert into {name}_entry values (?, ?)", enumerate(prepared.entries, first))
            self._index.write(f"insert into {name}_words (rowid, text) values (?, ?)", enumerate(prepared.texts, first))


class _Prepared(Struct, frozen=True, gc=False):
    """A group, ready to be written."""

    group: Group
    flat_text: str
    texts: list[str]
    entries: list[bytes]


def _prepare(key: str, origin: Origin, entries: list[Entry]) -> _Prepared:
    dates = {entry.date or origin.date for entry in entries} - {""}
    flat_text = flat(_SEPARATOR.join("" if e.kind in SCAFFOLDING else e.text.replace(_SEPARATOR, " ") for e in entries))
    return _Prepared(
        Group(key, origin, len(entries), min(dates, default=""), max(dates, default="")),
        flat_text,
        _indexed_texts(flat_text),
        list(map(pack, entries)),
    )


def _indexed_texts(flat_text: str) -> list[str]:
    """SQLite would take a whole run of Chinese or Japanese for one word."""
    texts = flat_text.split(_SEPARATOR) if flat_text else []
    return texts if flat_text.isascii() else [text if text.isascii() else " ".join(words(text)) for text in texts]


def _rows_with(number: int, flat_text: bytes, text: bytes) -> list[int]:
    entries = enumerate(flat_text.split(_SEPARATOR.encode()), number * ROWS_PER_GROUP)
    return [row for row, entry in entries if entry and text in entry]


def _phrase(term: str) -> str:
    return f'"{" ".join(words(term))}"'
