"""A full-text index of entries, in memory, that re-reads only the files that changed."""

import sqlite3
from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import count

from msgspec import Struct

from pmm_desktop.history.revision import Revision
from pmm_desktop.parsing.entry import SCAFFOLDING, Entry
from pmm_desktop.parsing.words import words
from pmm_desktop.query.terms import flat

#: An entry's row is its source's number times this, plus its position there. So neighbours are a row apart.
ROWS_PER_SOURCE = 1 << 24
_SEPARATOR = "\0"


class Source(Struct, frozen=True, gc=False):
    """A file, or the text that one revision of it had and that is now gone."""

    path: str
    entries: list[Entry]
    #: For entries that have none of their own.
    date: str = ""
    revision: Revision | None = None


class Index:
    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:")
        self._db.execute("create virtual table entry using fts5(text, content='', tokenize='porter unicode61')")
        self._numbers: dict[Hashable, int] = {}
        self._sources: dict[int, Source] = {}
        self._flat: dict[int, str] = {}
        self._in_order: list[int] = []
        self._next_number = count()
        self.size = 0

    def close(self) -> None:
        self._db.close()

    def update(self, sources: Mapping[Hashable, Source]) -> None:
        with self._db:
            for key, number in list(self._numbers.items()):
                if key not in sources or sources[key].entries is not self._sources[number].entries:
                    self._write("insert into entry(entry, rowid, text) values ('delete', ?, ?)", number)
                    self.size -= len(self._sources[number].entries)
                    del self._numbers[key], self._sources[number], self._flat[number]
            for key, source in sources.items():
                if key not in self._numbers:
                    self._numbers[key] = number = next(self._next_number)
                    self._sources[number] = source
                    texts = ("" if e.kind in SCAFFOLDING else e.text.replace(_SEPARATOR, " ") for e in source.entries)
                    self._flat[number] = flat(_SEPARATOR.join(texts))
                    self._write("insert into entry(rowid, text) values (?, ?)", number)
                    self.size += len(source.entries)
        self._in_order = sorted(self._sources, key=self._order)

    def at(self, row: int) -> tuple[Source, Entry]:
        source = self._sources[row // ROWS_PER_SOURCE]
        return source, source.entries[row % ROWS_PER_SOURCE]

    def path_of(self, row: int) -> str:
        return self._sources[row // ROWS_PER_SOURCE].path

    def rows_of(self, wanted: Callable[[str], bool]) -> list[int]:
        """All the rows of the files whose path is wanted."""
        return [
            row for number in self._in_order if wanted(self._sources[number].path) for row in self._rows(number, "")
        ]

    def frequency(self, term: str, most: int) -> int:
        """How many entries have the term, counting no further than `most`."""
        counting = "select count(*) from (select 1 from entry(?) limit ?)"
        return int(self._db.execute(counting, (_phrase(term), most)).fetchone()[0])

    def weights(self, term: str) -> dict[int, float]:
        """BM25, by row."""
        return dict(self._db.execute("select rowid, -bm25(entry) from entry(?)", (_phrase(term),)))

    def rows_with(self, every: list[str], some: list[str] | None = None) -> Iterator[int]:
        either = [f"({' OR '.join(map(_phrase, some))})"] if some else []
        expression = " AND ".join([*map(_phrase, every), *either])
        return (row for (row,) in self._db.execute("select rowid from entry(?)", (expression,)))

    def rows_containing(self, text: str) -> Iterator[int]:
        """Wherever `flat` text occurs, even inside a word: in path order, or newest first for history."""
        for number in self._in_order:
            if text in self._flat[number]:
                yield from self._rows(number, text)

    def _rows(self, number: int, text: str) -> list[int]:
        entries = enumerate(self._flat[number].split(_SEPARATOR), number * ROWS_PER_SOURCE)
        return [row for row, entry in entries if entry and text in entry]

    def _order(self, number: int) -> tuple[int, str]:
        source = self._sources[number]
        return -source.revision.timestamp if source.revision else 0, source.path

    def _write(self, statement: str, number: int) -> None:
        whole = self._flat[number]
        # SQLite would take a whole run of Chinese or Japanese for one word.
        texts = whole.split(_SEPARATOR) if whole.isascii() else [" ".join(words(t)) for t in whole.split(_SEPARATOR)]
        self._db.executemany(statement, enumerate(texts, number * ROWS_PER_SOURCE))


def _phrase(term: str) -> str:
    return f'"{" ".join(words(term))}"'
