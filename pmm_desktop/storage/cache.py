"""One vault's cache. It is disposable: when it fails, the caller gets a miss and does the work itself."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from pmm_desktop.problems import PmmError, Problem
from pmm_desktop.storage.folders import cache_folder, make_private, vault_key

T = TypeVar("T")
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


class Cache:
    """`rules` stands for all that decides how files are read. Opening under other rules erases every value,
    which is also how the text of a newly protected file leaves the cache."""

    def __init__(self, root: Path, rules: str) -> None:
        self.problem: Problem | None = None
        self._folder = cache_folder() / "vaults" / vault_key(root)
        self._path = self._folder / f"{rules}.sqlite"
        self._db: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def beside(self, name: str) -> Path:
        """A place for a file that is made from the vault, and must go when the cache does."""
        try:
            return make_private(self._folder) / f"{self._path.stem}-{name}"
        except OSError as error:
            raise PmmError(f"Can't write to {self._folder}: {error.strerror}.") from error

    def clear(self) -> None:
        """Erase all that was worked out. Where the nodes lie stays, since the user knows them by it."""
        self.execute("delete from cached where shelf != 'positions'")

    def execute(self, statement: str, values: tuple[Any, ...] = ()) -> list[Any]:
        with self._surviving():
            return self._connect().execute(statement, values).fetchall()
        return []

    def execute_many(self, statement: str, rows: Iterable[tuple[Any, ...]]) -> None:
        with self._surviving(), self._connect() as db:
            db.execute("begin immediate")
            db.executemany(statement, rows)
            self.problem = None

    def _connect(self) -> sqlite3.Connection:
        if not self._db:
            for stale in make_private(self._folder).iterdir():
                if not stale.name.startswith(self._path.stem):
                    stale.unlink(missing_ok=True)
            self._db = sqlite3.connect(self._path, timeout=5, isolation_level=None)
            self._db.executescript(
                "pragma journal_mode=wal; pragma synchronous=normal; pragma secure_delete=on;"
                "create table if not exists cached (shelf, key, checksum, value, primary key (shelf, key))"
            )
        return self._db

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self.close()
            if getattr(error, "sqlite_errorname", "").startswith(_DAMAGED):
                for part in self._folder.glob(f"{self._path.name}*"):
                    with suppress(OSError):
                        part.unlink()
            else:
                self.problem = Problem(f"The cache can't be used ({error}), so opening this vault will be slower.")


class Shelf(Generic[T]):
    """The cached values of one type."""

    def __init__(self, cache: Cache, name: str, kind: type[T]) -> None:
        self._cache = cache
        self._name = name
        self._decoder = msgspec.msgpack.Decoder(kind)

    def get(self, key: str) -> T | None:
        query = "select checksum, value from cached where shelf = ? and key = ?"
        for checksum, value in self._cache.execute(query, (self._name, key)):
            # SQLite notices damage to its own structure, but not to the bytes of a value.
            if isinstance(value, bytes) and zlib.crc32(value) == checksum:
                return self._decoder.decode(value)
        return None

    def put(self, values: dict[str, T]) -> None:
        if values:
            encoded = ((key, msgspec.msgpack.encode(value)) for key, value in values.items())
            rows = ((self._name, key, zlib.crc32(value), value) for key, value in encoded)
            self._cache.execute_many("replace into cached values (?, ?, ?, ?)", rows)

    def keep_only(self, keys: set[str]) -> None:
        stored = self._cache.execute("select key from cached where shelf = ?", (self._name,))
        if stale := [(self._name, key) for (key,) in stored if key not in keys]:
            self._cache.execute_many("delete from cached where shelf = ? and key = ?", stale)
