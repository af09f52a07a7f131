"""The transcripts in OpenClaw's SQLite store. Its tables have changed between releases, so columns are looked for.

The same file holds credentials. No table but those in `TABLES` can be read.
"""

import io
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial

from pmm_desktop.agents.tool_calls import Cause
from pmm_desktop.agents.transcript_reader import Query, Transcript
from pmm_desktop.storage.zstandard import zstd

FILE_NAME = "openclaw-agent.sqlite"
_EVENTS, _ARCHIVES, _WINDOWS, _NODES = (
    "transcript_events",
    "session_transcript_archives",
    "session_windows",
    "session_nodes",
)
TABLES = frozenset({_EVENTS, _ARCHIVES, _WINDOWS, _NODES})
_CREATED_VIA = {"cron": Cause.SCHEDULE, "spawn": Cause.SUBAGENT}
_IN_KEY = {":cron:": Cause.SCHEDULE, ":subagent:": Cause.SUBAGENT, ":heartbeat": Cause.HEARTBEAT}


def transcripts_in(query: Query) -> Iterator[Transcript]:
    """None in a database from before it held them."""
    columns = {table: {row[1] for row in query(f"pragma table_info({table})")} for table in TABLES}

    def select(table: str, *names: str) -> str:
        return f"select {', '.join(name if name in columns[table] else 'null' for name in names)} from {table}"

    def rows(table: str, *names: str) -> list[tuple[str, ...]]:
        return list(query(select(table, *names))) if columns[table] else []

    nodes = {key: (via, label) for key, via, label in rows(_NODES, "session_key", "created_via", "label")}
    keys = {row[0]: row[1] for row in rows(_WINDOWS, "session_id", "session_key")}

    def events(session: str, start: int) -> Generator[tuple[int, bytes], None, None]:
        wanted = f"{select(_EVENTS, 'seq', 'event_json', 'event_zstd')} where session_id = ? and seq >= ? order by seq"
        for seq, plain, packed in query(wanted, session, start):
            yield seq, _record(plain, packed) + b"\n"

    def archived(row: int, start: int) -> Generator[tuple[int, bytes], None, None]:
        for encoding, blob in query(f"{select(_ARCHIVES, 'encoding', 'archive_blob')} where rowid = ?", row):
            data = io.BytesIO(_bytes(blob))
            with zstd.open(data) if encoding == "zstd" else data as lines:
                yield from ((at, line) for at, line in enumerate(lines) if at >= start)

    def about(key: str | None) -> tuple[str, Cause]:
        via, label = nodes.get(key or "", ("", ""))
        by_key = (cause for part, cause in _IN_KEY.items() if part in (key or ""))
        return label or "", _CREATED_VIA.get(via) or next(by_key, Cause.PERSON)

    if columns[_ARCHIVES]:
        described = select(_ARCHIVES, "session_id", "session_key", "created_at").replace("select", "select rowid,", 1)
        for row, session, key, created in list(query(described)):
            yield Transcript(f"{session}.archive-{row}", str(created), partial(archived, row), *about(key))
    if columns[_EVENTS]:
        sizes = f"select session_id, count(*), max(seq) from {_EVENTS} group by session_id"
        for session, size, last in list(query(sizes)):
            yield Transcript(session, f"{size} {last}", partial(events, session), *about(keys.get(session)))


def _record(plain: object, packed: object) -> bytes:
    """One that is damaged stays as it is, and so is no JSON."""
    with suppress(zstd.ZstdError):
        return zstd.decompress(_bytes(packed)) if packed else _bytes(plain or "")
    return _bytes(packed)


def _bytes(value: object) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode()
