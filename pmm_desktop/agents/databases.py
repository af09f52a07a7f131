"""Open an agent's SQLite database without changing it, and with access to only some of its tables."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from pmm_desktop.agents.transcript_reader import Query

_TIMEOUT_SECONDS = 2


@contextmanager
def read_only(location: str, tables: frozenset[str]) -> Iterator[Query]:
    """Give a function that runs a query, which may read only `tables`. Raises sqlite3.Error."""
    # With no write-ahead log nobody is writing. Unless told so, SQLite would leave two files in the agent's folder.
    mode = "mode=ro" if os.path.exists(f"{location}-wal") else "immutable=1"
    address = f"{Path(location).absolute().as_uri()}?{mode}"
    with closing(sqlite3.connect(address, uri=True, timeout=_TIMEOUT_SECONDS)) as database:
        database.set_authorizer(partial(_permit, tables))
        yield lambda statement, *values: database.execute(statement, values)


def _permit(tables: frozenset[str], action: int, subject: str | None, detail: str | None, *_: object) -> int:
    is_allowed = (
        action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION)
        or (action == sqlite3.SQLITE_READ and subject in tables)
        or (action == sqlite3.SQLITE_PRAGMA and subject == "table_info" and detail in tables)
    )
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY
