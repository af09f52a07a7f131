"""A full-text index of passages and their entries, in the vault's SQLite cache. Only what changed is reindexed."""

import sqlite3
import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from msgspec import json
from msgspec.msgpack import Decoder
from msgspec.structs import astuple

from pmm_desktop.memo import Memo, memoized
from pmm_desktop.problems import Progress
from pmm_desktop.search.groups import SEPARATOR, EntryGroup, Origin, Prepared, Wanted, indexed_passages, prepare
from pmm_desktop.search.vocabulary import Vocabulary
from pmm_desktop.storage.index import Index, StaleIndexError, unpack
from pmm_desktop.text.parsing.entry import Entry

#: An entry's row is its group's number times this, plus its position there. So neighbours are a row apart.
#: A passage goes by the row of its first entry.
ROWS_PER_GROUP = 1 << 24
_RECENT_ENTRIES = 4000
_RECENT_COUNTS = 200
_SECONDS_IN_A_BATCH = 0.2
_WORDS_IN_A_BATCH = 20_000
#: Each day is a term of an expression, so a longer span is searched by its months.
_MOST_SINGLE_DAYS = 40
#: The weight of each group's file in ranking, by the group's first row, highest first.
GroupWeights = dict[int, float]
_ENTRY = Decoder(Entry)
_TABLES = """
    create table if not exists {0}_group (
        number integer primary key autoincrement, key unique,
        path, date, revision, timestamp, revision_kind, names, hinted_date, size, earliest, latest, starts
    );
    create index if not exists {0}_order on {0}_group (timestamp desc, path, key);
    create table if not exists {0}_text (number integer primary key, flat);
    create table if not exists {0}_entry (row integer primary key, entry, lead);
    create virtual table if not exists {0}_words
        using fts5(text, context, day, content='', columnsize=0, tokenize='ascii');
    create table if not exists {0}_vocabulary (number integer primary key, word unique);
    create table if not exists text_edition (name primary key, edition, basis);
"""


def any_of(forms: Iterable[str], column: str = "{text context}") -> str:
    """An FTS5 expression that matches any of `forms`, which are words or phrases in lower case without accents."""
    given = set(forms)
    # A phrase is slow to find, and adds nothing to a word of its own.
    phrases = " OR ".join(f'"{form}"' for form in sorted(given) if " " not in form or given.isdisjoint(form.split()))
    return f"{column}: ({phrases})" if phrases else '""'


def dated(first: date, last: date) -> str:
    """An FTS5 expression for the passages dated from `first` to `last`. A long span is widened to whole months."""
    days = (first + timedelta(number) for number in range((last - first).days + 1))
    length = len("YYYYMMDD" if last - first < timedelta(_MOST_SINGLE_DAYS) else "YYYYMM")
    return f"day: ({' OR '.join(dict.fromkeys(day.isoformat().replace('-', '')[:length] + '*' for day in days))})"


class TextIndex:
    """An SQLite full-text index of entries. Search it only inside `reading()`.

    A "group" is the entries of one file or revision. A "row" is an entry's id, and a group's rows are consecutive.
    """

    def __init__(self, index: Index, name: str) -> None:
        self._index, self._name = index, name
        self._groups: dict[int, EntryGroup] = {}
        #: The edition that `_groups` were loaded from. The stored edition rises with each write by any process.
        self.version = -1
        # A query asks for these thousands of times, too often for a Memo.
        self._recent_entry = lru_cache(_RECENT_ENTRIES)(self._load_entry)
        self.passage_of = lru_cache(_RECENT_ENTRIES)(self._passage_of)
        self._counts = Memo[str, int](_RECENT_COUNTS)
        self.memo = Memo[str, Any]()
        self._vocabulary, self._words_loaded = Vocabulary(), 0
        self._loaded_texts: dict[int, bytes] = {}
        index.require(_TABLES.format(name))

    @memoized
    def passage_count(self) -> int:
        return sum(len(group.starts) for group in self._groups.values())

    @memoized
    def days(self) -> list[str]:
        """Return the latest entry date of each indexed file or revision, sorted. Undated files are left out."""
        return sorted(filter(None, (group.latest for group in self._groups.values())))

    @memoized
    def first_rows(self) -> dict[str, int]:
        """Map each indexed file's or revision's key to its first entry's id, ordered newest first, then by path."""
        order = self._rows("select key, number from {}_group order by timestamp desc, path, key")
        return {key: number * ROWS_PER_GROUP for key, number in order}

    @memoized
    def group_weights(self, weight_of_path: Callable[[str], float]) -> GroupWeights:
        weights = {row: weight_of_path(self.group_of(row).origin.path) for row in self.first_rows().values()}
        return dict(sorted(weights.items(), key=lambda pair: -pair[1]))

    @memoized
    def vocabulary(self) -> Vocabulary:
        """Return every word that was ever indexed, even those of deleted text, for which a search finds nothing."""
        new = self._rows("select word from {}_vocabulary where number > ?", self._words_loaded)
        while batch := [word for (word,) in new.fetchmany(_WORDS_IN_A_BATCH)]:
            self._vocabulary.add(batch)
            self._words_loaded += len(batch)
        return self._vocabulary

    @property
    def is_up_to_date(self) -> bool:
        """Whether no other process has changed the index since this process loaded it."""
        return self.version == self._stored_edition()

    def update(self, basis: str, find_wanted: Callable[[], Wanted]) -> Generator[Progress, None, None]:
        """Make the index hold just the files or revisions that `find_wanted` returns, yielding progress.

        `basis` is a digest of the inputs of `find_wanted`. If it is the same as last time, nothing is done.
        """
        self._load_groups()
        stamps = self._rows("select edition, basis from text_edition where name = ?", self._name).fetchall()
        if (self.version, basis) in stamps:
            return
        wanted = find_wanted()
        self._recent_entry.cache_clear()
        self.passage_of.cache_clear()
        stale = [number for number, group in self._groups.items() if group.key not in wanted]
        stored = {group.key for group in self._groups.values()}
        missing = [key for key in reversed(list(wanted)) if key not in stored]
        while stale or missing:
            batch, deadline = [], time.monotonic() + _SECONDS_IN_A_BATCH
            while missing and time.monotonic() < deadline:
                key = missing.pop()
                batch.append(prepare(key, *wanted[key]()))
            self._write(stale, batch)
            stale = []
            yield Progress("Indexing for search", len(wanted) - len(missing), len(wanted))
        # The basis is recorded only if no other process has written meanwhile.
        self._rows("update text_edition set basis = ? where (name, edition) = (?, ?)", basis, self._name, self.version)
        self._load_groups()

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._index.reading():
            if not self.is_up_to_date:
                raise StaleIndexError
            yield

    def group_of(self, row: int) -> EntryGroup:
        return self._groups[row // ROWS_PER_GROUP]

    def entry_at(self, row: int) -> Entry:
        return self._recent_entry(row)[0]

    def leads_to(self, row: int) -> Iterator[int]:
        """Yield the ids of the entry `row`'s parent list items, table header or introducing line, nearest first."""
        while distance := self._recent_entry(row)[1]:
            yield (row := row - distance)

    def has(self, row: int) -> bool:
        """Return whether an entry with the id `row` is indexed. Use it to check for an entry's neighbours."""
        group = self._groups.get(row // ROWS_PER_GROUP)
        return group is not None and row % ROWS_PER_GROUP < group.size

    def at(self, row: int) -> tuple[Origin, Entry]:
        return self.group_of(row).origin, self.entry_at(row)

    def place_of(self, row: int) -> tuple[str, int, str, int]:
        """A stable sort key for an entry: by path, time and position. Row ids alone depend on the order of indexing."""
        group = self._groups[row // ROWS_PER_GROUP]
        return group.origin.path, group.origin.timestamp, group.key, row

    def groups_containing(self, text: str, among: Collection[int]) -> Iterator[int]:
        """Yield each file or revision in `among` (by first entry id) that contains `text`, as normalised by `flat`."""
        wanted, texts = text.encode(), self._flat_texts()
        return (first for first in among if wanted in texts[first])

    def rows_containing(self, first_row: int, text: str) -> list[int]:
        """The ids of the non-empty entries that contain `text` (normalised by `flat`), from `first_row`'s file only."""
        wanted, texts = text.encode(), self._flat_texts()[first_row].split(SEPARATOR.encode())
        return [row for row, entry_text in enumerate(texts, first_row) if entry_text and wanted in entry_text]

    def count(self, expression: str) -> int:
        """Return how many passages match an FTS5 expression. Counts are cached, as a query reruns during typing."""
        statement = f"select count(*) from {self._name}_words(?)"
        return self._counts.get(expression, self.version, self._index.value, statement, expression)

    def passages(self, expression: str, within: int | None = None) -> list[int]:
        """The ids of the passages that match an FTS5 expression. `within`, a file's first entry id, narrows them."""
        span = (0, 2**62) if within is None else (within, within + ROWS_PER_GROUP)
        # One array comes back three times as fast as a row for each.
        statement = "select json_group_array(rowid) from {}_words(?) where rowid >= ? and rowid < ?"
        return json.decode(self._rows(statement, expression, *span).fetchall()[0][0], type=list[int])

    def _rows(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._index.rows(statement.format(self._name), *values)

    def _stored_edition(self) -> int:
        return sum(edition for (edition,) in self._rows("select edition from text_edition where name = ?", self._name))

    @memoized
    def _flat_texts(self) -> dict[int, bytes]:
        """The normalised text of each indexed file or revision, by its first entry's id, kept in memory for speed.

        A changed file is indexed again under a higher id, so only ids above the known ones are loaded.
        """
        known = self._loaded_texts
        new = self._rows("select number, flat from {}_text where number > ?", max(known, default=0) // ROWS_PER_GROUP)
        known.update((number * ROWS_PER_GROUP, text) for number, text in new)
        self._loaded_texts = {first: known[first] for first in self.first_rows().values()}
        return self._loaded_texts

    def _passage_of(self, row: int) -> range:
        position = row % ROWS_PER_GROUP
        passage, first = self.group_of(row).passage_at(position), row - position
        return range(first + passage.start, first + passage.stop)

    def _load_entry(self, row: int) -> tuple[Entry, int]:
        for packed, lead in self._rows("select entry, lead from {}_entry where row = ?", row).fetchall():
            return unpack(packed, _ENTRY), lead
        raise StaleIndexError

    def _load_groups(self) -> None:
        with self._index.reading():
            if not self.is_up_to_date:
                self.version = self._stored_edition()
                self._groups = dict(map(_numbered_group, self._rows("select * from {}_group")))

    def _write(self, stale: list[int], batch: list[Prepared]) -> None:
        """Delete the files or revisions numbered in `stale` from the index, and add those in `batch`, atomically.

        Any that another process has already deleted or added is skipped.
        """
        with self._index.writing():
            was_up_to_date = self.is_up_to_date
            for number in stale:
                self._delete(number)
            for prepared in batch:
                self._insert(prepared)
            words = sorted(set[str]().union(*(prepared.words for prepared in batch)))
            self._index.write(f"insert or ignore into {self._name}_vocabulary (word) values (?)", zip(words))
            edition = self._stored_edition() + 1
            self._rows("replace into text_edition values (?, ?, null)", self._name, edition)
        self.version = edition if was_up_to_date else -1

    def _delete(self, number: int) -> None:
        """Delete one file's or revision's entries. FTS5 keeps no text here, so it must be given the text to remove."""
        self._groups.pop(number, None)
        if stored := self._rows("select * from {}_group where number = ?", number).fetchone():
            first, name, (_, group) = number * ROWS_PER_GROUP, self._name, _numbered_group(stored)
            flat_text = self._index.value(f"select flat from {name}_text where number = ?", number).decode()
            passages = indexed_passages(group, flat_text, lambda at: self._load_entry(first + at))
            self._index.write(
                f"insert into {name}_words ({name}_words, rowid, text, context, day) values ('delete', ?, ?, ?, ?)",
                [(first + start, *columns) for start, *columns in passages],
            )
            self._rows("delete from {}_group where number = ?", number)
            self._rows("delete from {}_text where number = ?", number)
            self._rows("delete from {}_entry where row >= ? and row < ?", first, first + ROWS_PER_GROUP)

    def _insert(self, prepared: Prepared) -> None:
        group, name = prepared.group, self._name
        values = group.key, *astuple(group.origin), *astuple(group)[2:]
        added = self._rows(f"insert or ignore into {name}_group values (null{', ?' * len(values)})", *values)
        if added.rowcount and (number := added.lastrowid):
            first = number * ROWS_PER_GROUP
            self._groups[number] = group
            self._rows("insert into {}_text values (?, ?)", number, prepared.flat_text.encode())
            entries = ((row, *stored) for row, stored in enumerate(prepared.entries, first))
            self._index.write(f"insert into {name}_entry values (?, ?, ?)", entries)
            self._index.write(
                f"insert into {name}_words (rowid, text, context, day) values (?, ?, ?, ?)",
                ((first + start, *columns) for start, *columns in prepared.passages),
            )


def _numbered_group(stored: tuple[Any, ...]) -> tuple[int, EntryGroup]:
    number, key, *origin, size, earliest, latest, starts = stored
    return number, EntryGroup(key, Origin(*origin), size, earliest, latest, starts)
