"""Read transcripts from OpenClaw's SQLite store, whose columns differ between releases.

The same file holds credentials, so the app allows itself to read only the tables in `TABLES` and `REPORT_TABLES`.
"""

import io
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial

from pmm_desktop.agents.tool_calls import Cause
from pmm_desktop.agents.transcript_reader import Query, Transcript
from pmm_desktop.storage.zstandard import zstd

FILE_NAME = "openclaw-agent.sqlite"
_EVENTS = "transcript_events"
_ARCHIVES = "session_transcript_archives"
_WINDOWS = "session_windows"
_NODES = "session_nodes"
TABLES = frozenset({_EVENTS, _ARCHIVES, _WINDOWS, _NODES})
_SNAPSHOTS = "session_entry_snapshots"
REPORT_TABLES = frozenset({_NODES, _SNAPSHOTS})
_CREATED_VIA = {"cron": Cause.SCHEDULE, "spawn": Cause.SUBAGENT}
_IN_KEY = {":cron:": Cause.SCHEDULE, ":subagent:": Cause.SUBAGENT, ":heartbeat": Cause.HEARTBEAT}


def transcripts_in(query: Query) -> Iterator[Transcript]:
    """Yield the archived and the live transcripts in a database. The databases of early releases have none."""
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
        return label or "", cause_of(key or "", via)

    if columns[_ARCHIVES]:
        described = select(_ARCHIVES, "session_id", "session_key", "created_at").replace("select", "select rowid,", 1)
        for row, session, key, created in list(query(described)):
            yield Transcript(f"{session}.archive-{row}", str(created), partial(archived, row), *about(key))
    if columns[_EVENTS]:
        sizes = f"select session_id, count(*), max(seq) from {_EVENTS} group by session_id"
        for session, size, last in list(query(sizes)):
            yield Transcript(session, f"{size} {last}", partial(events, session), *about(keys.get(session)))


def cause_of(session_key: str, created_via: str = "") -> Cause:
    by_key = (cause for part, cause in _IN_KEY.items() if part in session_key)
    return _CREATED_VIA.get(created_via) or next(by_key, Cause.PERSON)


def prompt_reports_in(query: Query) -> Iterator[tuple[str, str, bytes]]:
    """Yield each session's key, how it was created, and the JSON of its `systemPromptReport`.

    The report is part of the session's entry, until later releases give it a table of its own.
    """
    columns = {table: {row[1] for row in query(f"pragma table_info({table})")} for table in REPORT_TABLES}
    via = "created_via" if "created_via" in columns[_NODES] else "null"
    sources = []
    if "entry_json" in columns[_NODES]:
        sources.append(f"json_extract(entry_json, '$.systemPromptReport') from {_NODES} where json_valid(entry_json)")
    if columns[_SNAPSHOTS]:
        joined = f"{_SNAPSHOTS} left join {_NODES} using (session_key)"
        sources.append(f"value_json from {joined} where field = 'systemPromptReport'")
    for source in sources:
        rows = query(f"select session_key, {via}, {source}")
        yield from ((str(key), str(created_via or ""), _bytes(report)) for key, created_via, report in rows if report)


def _record(plain: object, packed: object) -> bytes:
    """Return one event's JSON, decompressed if need be. Damaged data is returned as it is, and later fails to parse."""
    with suppress(zstd.ZstdError):
        return zstd.decompress(_bytes(packed)) if packed else _bytes(plain or "")
    return _bytes(packed)


def _bytes(value: object) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode()
