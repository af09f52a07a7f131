"""The session store: a SQLite file with what is kept of one vault's transcripts. docs/transcripts.md has its format.

Agents delete old transcripts, so the store can't be rebuilt as the index can. Only the user ever deletes it.
"""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

import msgspec
from msgspec import Struct, json
from msgspec.structs import astuple

from pmm_desktop.agents.tool_calls import Effect
from pmm_desktop.history.sessions.model import Access, Cursor, FileAsFound, KeptSessions, Session
from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folders import make_private, sessions_folder
from pmm_desktop.storage.migrations import (
    add_readings_to_sessions,
    set_aside_foreign_sessions,
    were_foreign_sessions_set_aside,
)
from pmm_desktop.storage.redaction import FORGOTTEN, Redact, Redaction

FORMAT_VERSION = 2
_TIMEOUT_SECONDS = 30
_TABLES = f"""
    begin immediate;
    create table if not exists session (id primary key, start, title, has_person, has_schedule);
    create table if not exists access (
        call, path, session, action, asked, done, cause, request, effect, removes, moved_to, after_reading,
        unique (call, path)
    );
    create table if not exists effect (id primary key, data);
    create table if not exists first_look (path primary key, blob, saved);
    create table if not exists sealed (path, moved, primary key (path, moved));
    create table if not exists home (folder, home, primary key (folder, home));
    create table if not exists cursor (transcript primary key, value);
    create table if not exists state (name primary key, value);
    pragma user_version = {FORMAT_VERSION};
    commit;
"""
#: Inserts a session if it touched the vault, or else updates it if it is stored. A title that had forgotten text is
#: never replaced, or reading its transcript again could bring that text back.
_SAVE_SESSION = f"""
    insert into session select ?1, ?2, ?3, ?4, ?5 where ?6 or exists (select 1 from session where id = ?1)
    on conflict do update set start = min(start, ?2),
        title = iif(?3 = '' or instr(title, '{FORGOTTEN}'), title, ?3),
        has_person = has_person or ?4, has_schedule = has_schedule or ?5
    where ?2 < start or (?3 not in ('', title) and not instr(title, '{FORGOTTEN}'))
        or ?4 > has_person or ?5 > has_schedule
"""
#: Deletes a file's accesses from before it was renamed to a protected file, since they show the protected text.
_DROP_RENAMED_TO_PROTECTED = """
    delete from access where rowid in (
        with recursive earlier(name, moved) as (
            select * from sealed union select path, done from access, earlier where moved_to = name and done <= moved
        ) select access.rowid from earlier, access where path = name and done <= moved
    )
"""
#: Deletes the texts that were given at a session's start, except one that is its file's first access. Only that one
#: can serve as a version, and the others would count as a read in every session.
_DROP_LATER_STARTS = """
    delete from access where action = 'given' and effect != '' and exists (
        select 1 from access as earlier where earlier.path = access.path and earlier.done < access.done
    )
"""
_HIDDEN_SESSIONS = "(select value from state where name like 'set aside %')"
_CURSOR = json.Decoder(Cursor)
_EFFECT = json.Decoder(Effect)


class SessionNews(Struct, frozen=True):
    """What one transcript says of a session, such as its start and title. It is merged into the stored session."""

    id: str
    start: int
    title: str
    has_person: bool
    has_schedule: bool
    has_accesses: bool


class Batch(Struct):
    """The sessions, file accesses and reading progress from some transcripts, to be stored in one transaction."""

    sessions: list[SessionNews] = []
    accesses: list[Access] = []
    effects: dict[str, bytes] = {}
    #: The old path of each file that was renamed to a protected file, and the time of the rename.
    sealed: list[tuple[str, int]] = []
    cursors: dict[str, Cursor] = {}

    def add_effect(self, effect: Effect, redaction: Redaction) -> str:
        data = _redacted(json.encode(effect), redaction.apply) if redaction.lines else json.encode(effect)
        name = hashlib.sha256(data).hexdigest()[:32]
        if name not in self.effects:
            self.effects[name] = zlib.compress(data, 1)
        return name


class SessionStore:
    """The SQLite database of an agent's sessions on one vault, copied from transcripts. Its methods raise PmmError."""

    def __init__(self, vault_id: str) -> None:
        self.path = sessions_folder() / f"{vault_id}.sqlite"
        self._kept = KeptSessions()

    @property
    def exists(self) -> bool:
        return os.path.isfile(self.path)

    def size(self) -> int:
        return self.path.stat().st_size if self.exists else 0

    def kept(self) -> KeptSessions:
        """Return the stored sessions and their file accesses, except sessions that were mistaken for this vault's."""
        if not self.exists:
            return KeptSessions()
        with self._opened() as db:
            db.execute("begin")
            if (edition := _state(db, "edition")) != self._kept.edition:
                sessions = db.execute(
                    "select id, start, title, has_schedule and not has_person from session "
                    f"where id not in {_HIDDEN_SESSIONS}"
                )
                rows = db.execute(f"select * from access where session not in {_HIDDEN_SESSIONS} order by done, rowid")
                self._kept = KeptSessions(
                    edition,
                    {id_: Session(id_, start, title, bool(automatic)) for id_, start, title, automatic in sessions},
                    msgspec.convert(rows.fetchall(), list[Access], strict=False),
                    {path: FileAsFound(blob, saved) for path, blob, saved in db.execute("select * from first_look")},
                )
        return self._kept

    def effects(self, names: set[str]) -> dict[str, Effect]:
        """Return the stored `Effect`s (what tool calls read or wrote in a file) by id, skipping ids that are gone."""
        with self._opened() as db:
            rows = (row for name in names for row in db.execute("select id, data from effect where id = ?", [name]))
            return {name: _EFFECT.decode(zlib.decompress(data)) for name, data in rows}

    def cursors(self, rules: str) -> dict[str, Cursor]:
        """Return how far each transcript has been read. If `rules`, a hash of the settings, has changed, start over."""
        with self._opened() as db:
            if _state(db, "rules") != rules:
                db.execute("delete from cursor")
                db.execute("replace into state values ('rules', ?)", [rules])
            return {name: _CURSOR.decode(value) for name, value in db.execute("select * from cursor")}

    def homes(self) -> list[tuple[str, str]]:
        """Return (transcript folder, vault path in those transcripts) pairs. A moved vault has several paths."""
        with self._opened() as db:
            return db.execute("select folder, home from home").fetchall()

    def add_homes(self, folder: str, homes: set[str]) -> None:
        with self._opened() as db:
            db.executemany("insert or ignore into home values (?, ?)", [(folder, home) for home in homes])

    def check_homes_once(self, find_wrong: Callable[[], tuple[set[str], set[str]]]) -> None:
        """A one-time migration: hide the sessions on other folders that an earlier release mistook for this vault."""
        with self._opened() as db:
            if were_foreign_sessions_set_aside(db):
                return
        homes, sessions = find_wrong()
        with self._opened() as db:
            set_aside_foreign_sessions(db, homes, sessions)
            if homes:
                _renew_edition(db)

    def add(self, batch: Batch, look: Callable[[], Mapping[str, FileAsFound]]) -> None:
        """Store new data from transcripts. Erase a file's accesses from before it was renamed to a secret file.

        `look` returns each vault file's blob id and modification time, which are saved when the first access is stored.
        """
        with self._opened() as db:
            db.executemany("replace into cursor values (?, ?)", [(n, json.encode(c)) for n, c in batch.cursors.items()])
            before = db.total_changes
            if batch.accesses and not db.execute("select 1 from access limit 1").fetchone():
                found = [(path, file.blob, file.saved) for path, file in look().items()]
                db.executemany("replace into first_look values (?, ?, ?)", found)
            db.executemany(_SAVE_SESSION, map(astuple, batch.sessions))
            db.executemany("insert or ignore into effect values (?, ?)", batch.effects.items())
            db.executemany(f"insert or ignore into access values ({', '.join('?' * 12)})", map(astuple, batch.accesses))
            db.executemany("insert or ignore into sealed values (?, ?)", batch.sealed)
            if db.total_changes > before:
                db.execute(_DROP_RENAMED_TO_PROTECTED)
                db.execute(_DROP_LATER_STARTS)
                _drop_unused(db)
                _renew_edition(db)

    def drop_cursors(self, names: list[str]) -> None:
        with self._opened() as db:
            db.executemany("delete from cursor where transcript = ?", [(name,) for name in names])

    def purge(self, is_dropped: Callable[[str], bool]) -> None:
        """Erase all that is stored about each file for which `is_dropped(path)` is true, and any session left empty."""
        if not self.exists:
            return
        with self._opened() as db:
            paths = db.execute("select path from access union select path from first_look").fetchall()
            if dropped := [row for row in paths if is_dropped(row[0])]:
                for table in ("access", "first_look"):
                    db.executemany(f"delete from {table} where path = ?", dropped)
                _drop_unused(db)
                _renew_edition(db)

    def redact(self, redact: Redact) -> None:
        if not self.exists:
            return
        with self._opened() as db:
            db.create_function("clean", 1, lambda text: redact(text.encode()).decode())
            db.create_function("clean_effect", 1, lambda data: zlib.compress(_redacted(zlib.decompress(data), redact)))
            db.execute("update session set title = clean(title)")
            db.execute("update access set request = clean(request)")
            db.execute("update effect set data = clean_effect(data)")
            _renew_edition(db)

    def erase(self) -> None:
        try:
            for file in (self.path.with_name(f"{self.path.name}-journal"), self.path):
                file.unlink(missing_ok=True)
        except OSError as error:
            raise PmmError(f"{self.path} can't be erased: {error.strerror}.") from error

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """Open the database, creating it if needed. All writes inside the `with` block are one transaction."""
        try:
            make_private(self.path.parent)
            with closing(sqlite3.connect(self.path, timeout=_TIMEOUT_SECONDS)) as db, db:
                if (version := db.execute("pragma user_version").fetchone()[0]) > FORMAT_VERSION:
                    raise PmmError(f"{self.path} was written by a newer PMM Desktop, and is left as it is.")
                db.execute("pragma secure_delete = on")
                if not version:
                    self.path.chmod(0o600)
                    db.executescript(_TABLES)
                elif version == 1:
                    add_readings_to_sessions(db)
                yield db
        except (OSError, sqlite3.Error, zlib.error, msgspec.DecodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise PmmError(f"What was kept from transcripts, in {self.path}, can't be used ({cause}).") from error


def _state(db: sqlite3.Connection, name: str) -> str:
    return next((str(value) for (value,) in db.execute("select value from state where name = ?", [name])), "")


def _renew_edition(db: sqlite3.Connection) -> None:
    db.execute("replace into state values ('edition', ?)", [os.urandom(8).hex()])


def _drop_unused(db: sqlite3.Connection) -> None:
    db.execute("delete from effect where id not in (select effect from access)")
    db.execute("delete from session where id not in (select session from access)")


def _redacted(data: bytes, redact: Redact) -> bytes:
    """Apply `redact` to every string in a JSON document, decoded first since escapes could hide the text to remove."""

    def clean(value: Any) -> Any:  # noqa: ANN401 - it gives the type that it is given.
        if isinstance(value, dict):
            return {key: clean(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(clean, value))
        return redact(value.encode()).decode() if isinstance(value, str) else value

    return json.encode(clean(json.decode(data)))
