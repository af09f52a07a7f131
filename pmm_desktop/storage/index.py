"""One vault's index: a cache in a SQLite file that several processes share. Each feature has its own tables in it.

The index can always be rebuilt. Code that catches one of `INDEX_ERRORS` calls `Index.recover`, and starts again with
the index that this returns.
"""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
from msgspec.msgpack import Decoder

from pmm_desktop.problems import PmmError, Problem
from pmm_desktop.storage.atomic import locked
from pmm_desktop.storage.folders import PROJECT_NAMES, indexes_folder, make_private

T = TypeVar("T")
#: Part of every index's file name. Raise it when a stored shape changes, or the same text would give another value.
INDEX_VERSION = 14
_TIMEOUT_SECONDS = 30
_CHECKSUM_BYTES = 4
#: The SQLite errors that mean that the file is damaged. SQLITE_ERROR is raised for a table with unexpected columns.
_CORRUPTION_ERRORS = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT", "SQLITE_MISMATCH")
_SETTINGS = """
    pragma page_size = 8192; pragma journal_mode = wal; pragma synchronous = normal; pragma secure_delete = on;
    pragma cache_size = -8000; pragma journal_size_limit = 8000000; pragma temp_store = memory;
    create table if not exists cached (name, key, value, primary key (name, key));
"""


class StaleIndexError(Exception):
    """Another process has updated the index, and removed a row that this process expected to find."""


class DamagedValueError(Exception):
    """A value in the index fails its checksum, or can't be decoded as the expected type."""


INDEX_ERRORS = (sqlite3.DatabaseError, StaleIndexError, DamagedValueError)


def pack(value: object) -> bytes:
    """Serialize a value for the index, with a checksum, since SQLite doesn't notice damage inside a stored value."""
    data = msgspec.msgpack.encode(value)
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES) + data


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value)).hexdigest()


def unpack(packed: bytes, decoder: "Decoder[T]") -> T:
    try:
        data = memoryview(packed)[_CHECKSUM_BYTES:]
        if zlib.crc32(data) == int.from_bytes(packed[:_CHECKSUM_BYTES]):
            return decoder.decode(data)
    except (msgspec.DecodeError, TypeError) as error:
        raise DamagedValueError from error
    raise DamagedValueError


class Index:
    """A connection to one vault's index (its SQLite cache).

    `rules` is a hash of all the settings that decide how files are read. Opening the index with different rules erases
    what was stored. That also removes the text of a file that has newly been marked as never to be read.
    `problem` says why the index's file can't be used. If it is given, the index is kept in memory.
    """

    def __init__(self, vault_id: str, rules: str, problem: Problem | None = None) -> None:
        self.problem = problem
        self._vault_id, self._rules = vault_id, rules
        self._folder = indexes_folder() / vault_id
        self._path = self._folder / f"{rules}.sqlite"
        self._db: sqlite3.Connection | None = None
        self._inode = 0

    @property
    def was_replaced(self) -> bool:
        """Whether another process has deleted or replaced the index file that this process has open."""
        return bool(self._inode) and _inode_of(self._path) != self._inode

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def require(self, tables: str) -> None:
        """Create any missing tables. `tables` is a script of `create … if not exists` statements."""
        self._connection().executescript(tables)

    def rows(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._connection().execute(statement, values)

    def value(self, statement: str, *values: object) -> Any:  # noqa: ANN401 - SQLite's columns have no types.
        """Run an SQL query and return its first row's first column. Raises StaleIndexError if there is no row."""
        for (found,) in self.rows(statement, *values).fetchall():
            return found
        raise StaleIndexError

    def write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        """Run `statement` once for each of `rows`. Call this inside a `with index.writing()` block."""
        self._connection().executemany(statement, rows)

    def writing(self) -> AbstractContextManager[None]:
        """Open a write transaction. Other writers wait until it ends, so keep it short and don't yield inside it."""
        return self._transaction("begin immediate")

    def reading(self) -> AbstractContextManager[None]:
        """Open a read transaction, which doesn't see what other processes write while it lasts."""
        return self._transaction("begin")

    def extra_file(self, name: str) -> Path:
        """Return a path in the index's folder for an extra cache file, which is erased whenever the index is."""
        try:
            return make_private(self._folder) / f"{self._rules}-{name}"
        except OSError as error:
            raise PmmError(f"Can't write to {self._folder}: {error.strerror}.") from error

    def erase(self) -> None:
        """Close the index, and delete its database and every other file in its folder."""
        self.close()
        try:
            with self._locked():
                self._delete(all_but="")
        except OSError as error:
            raise PmmError(f"The index in {self._folder} can't be erased: {error.strerror or error}.") from error

    def recover(self, error: Exception) -> "Index":
        """Close this index after `error`, and return the index to use instead.

        A stale or replaced file is reopened, and a damaged file is erased. Other errors give an in-memory index.
        """
        problem, name = self.problem, getattr(error, "sqlite_errorname", "SQLITE_ERROR")
        if not isinstance(error, StaleIndexError) and not self.was_replaced:
            problem = _cache_problem(error)
            if name.startswith(_CORRUPTION_ERRORS):
                with suppress(PmmError):
                    self.erase()
                    problem = None
        self.close()
        return Index(self._vault_id, self._rules, problem)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        db = self._connection()
        db.execute(begin)
        with db:
            yield

    def _connection(self) -> sqlite3.Connection:
        if not self._db and not self.problem:
            try:
                with self._locked():
                    self._delete(all_but=self._rules)
                    return self._connect(self._path)
            except OSError as error:
                self.problem = _cache_problem(error)
        return self._db or self._connect(":memory:")

    def _connect(self, path: Path | str) -> sqlite3.Connection:
        self._db = sqlite3.connect(path, timeout=_TIMEOUT_SECONDS, isolation_level=None)
        self._inode = _inode_of(path) if isinstance(path, Path) else 0
        self._db.executescript(_SETTINGS)
        return self._db

    def _locked(self) -> AbstractContextManager[object]:
        """Lock the index's folder, so that no process opens the database while another is deleting its files."""
        return locked(self._folder.with_suffix(".lock"), _TIMEOUT_SECONDS)

    def _delete(self, *, all_but: str) -> None:
        # Delete the write-ahead log first. If a kill left it behind, SQLite would apply it to the next database.
        for file in sorted(make_private(self._folder).iterdir(), reverse=True):
            if not (all_but and file.name.startswith((all_but, PROJECT_NAMES))):
                file.unlink(missing_ok=True)


class CacheTable(Generic[T]):
    """A key-value cache in the index, whose values all have one type."""

    def __init__(self, index: Index, name: str, kind: type[T]) -> None:
        self._index, self._name = index, name
        self._decoder = Decoder(kind)

    def get(self, key: str) -> T | None:
        found = self._index.rows("select value from cached where name = ? and key = ?", self._name, key).fetchall()
        return unpack(found[0][0], self._decoder) if found else None

    def put(self, key: str, value: T) -> None:
        with self._index.writing():
            self._index.write("replace into cached values (?, ?, ?)", [(self._name, key, pack(value))])


def erase_index(vault_id: str) -> None:
    """Erase the index of a vault that this process doesn't have open, whichever rules the index was built with."""
    Index(vault_id, rules="").erase()


def _cache_problem(error: Exception) -> Problem:
    return Problem(f"The cache can't be used ({error}), so opening this vault will be slower.")


def _inode_of(path: Path) -> int:
    try:
        return os.stat(path).st_ino
    except OSError:
        return 0
