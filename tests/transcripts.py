"""Made-up transcripts, as Claude Code and OpenClaw write them."""

import difflib
import itertools
import json
import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from pmm_desktop.graph.model import Scope
from pmm_desktop.storage.zstandard import zstd
from pmm_desktop.workspace import Workspace
from tests.support import forgotten_rows

MARCH = 1_772_359_200  # 2026-03-01, 10:00 UTC
HOUR = 3600
#: Where Claude Code runs, outside the vault.
PROJECT = "/srv/pottery"
_numbers = itertools.count()


class _Log:
    def __init__(self, path, root, at):
        self.path, self.root, self.now = Path(path), str(getattr(root, "path", root)), at
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()

    def later(self, seconds=HOUR):
        self.now += seconds
        return self

    def add(self, record):
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(record) + "\n")
        return self

    def _time(self):
        """With no clock of its own, it is live."""
        self.now = self.now and self.now + 1
        moment = datetime.fromtimestamp(self.now, UTC) if self.now else datetime.now(UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Claude(_Log):
    """`root` is the vault as the agent knew it. A subagent's results have no details."""

    def __init__(self, folder, root, session="s1", at=MARCH, subagent=""):
        name = f"{session}/subagents/agent-{subagent}.jsonl" if subagent else f"{session}.jsonl"
        super().__init__(Path(folder) / name, root, at)
        self.session, self.is_subagent = session, bool(subagent)

    def record(self, kind, content, **more):
        common = {"uuid": f"u{next(_numbers)}", "sessionId": self.session, "cwd": PROJECT, "timestamp": self._time()}
        message = {"role": kind, "content": content}
        return self.add({"type": kind, **common, "isSidechain": self.is_subagent, "message": message, **more})

    def ask(self, text, **more):
        return self.record("user", text, **more)

    def start_with(self, files, cwd=PROJECT):
        """The `instructions` attachment. `files` has each text by its name in the vault."""
        listed = [
            {"path": f"{self.root}/{name}", "type": "AutoMem" if name == "MEMORY.md" else "Project", "content": text}
            for name, text in files.items()
        ]
        common = {"uuid": f"u{next(_numbers)}", "cwd": str(cwd), "timestamp": self._time()}
        attachment = {"type": "instructions", "files": listed}
        return self.add({"type": "attachment", **common, "isSidechain": self.is_subagent, "attachment": attachment})

    def begin(self, tool, arguments):
        call = f"toolu_{next(_numbers)}"
        self.record("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        return call

    def finish(self, call, text="Done.", details=None, fails=False):
        block = {"type": "tool_result", "tool_use_id": call, "content": text} | ({"is_error": True} if fails else {})
        more = {} if self.is_subagent else {"toolUseResult": "Error" if fails else details}
        return self.record("user", [block], **more)

    def call(self, tool, arguments, text="Done.", details=None, fails=False):
        return self.finish(self.begin(tool, arguments), text, details, fails)

    def read(self, name, text, limit=None):
        lines = text.split("\n")
        file = {"content": "\n".join(lines[:limit]), "startLine": 1, "numLines": len(lines[:limit])}
        numbered = "\n".join(f"{number:6}→{line}" for number, line in enumerate(lines[:limit], 1))
        arguments = {"file_path": f"{self.root}/{name}"} | ({"limit": limit} if limit else {})
        shown = f"<system-reminder>This memory is 2 days old.</system-reminder>\n{numbered}"
        return self.call("Read", arguments, shown, {"type": "text", "file": file | {"totalLines": len(lines)}})

    def write(self, name, text, was=None, long=False, fails=False):
        """Of a `long` file, there is only the patch."""
        details = {"type": "create" if was is None else "update", "originalFile": None if long else was}
        details["structuredPatch"] = [] if was is None else _patch(was, text)
        return self.call("Write", {"file_path": f"{self.root}/{name}", "content": text}, details=details, fails=fails)

    def edit(self, name, old, new, was=None, long=False, fails=False):
        details = {"originalFile": None if long else was}
        details["structuredPatch"] = [] if was is None else _patch(was, was.replace(old, new))
        arguments = {"file_path": f"{self.root}/{name}", "old_string": old, "new_string": new}
        return self.call("Edit", arguments, details=details, fails=fails)

    def shell(self, command, fails=False):
        return self.call("Bash", {"command": command}, "", {"stdout": ""}, fails)


class OpenClaw(_Log):
    def __init__(self, folder, root, session="o1", at=MARCH, suffix=""):
        super().__init__(Path(folder) / f"{session}.jsonl{suffix}", root, at)
        self.session = session
        self.add({"type": "session", "version": 3, "id": session, "timestamp": self._time(), "cwd": self.root})

    def message(self, **message):
        record = {"type": "message", "id": f"e{next(_numbers)}", "parentId": None, "timestamp": self._time()}
        return self.add(record | {"message": message})

    def ask(self, text):
        return self.message(role="user", content=[{"type": "text", "text": text}])

    def call(self, tool, arguments, text="Done.", details=None):
        """Every call has the same id, as with some models."""
        self.message(role="assistant", content=[{"type": "toolCall", "id": "c1", "name": tool, "arguments": arguments}])
        content = [{"type": "text", "text": text}]
        return self.message(role="toolResult", toolCallId="c1", isError=False, content=content, details=details)

    def nested(self, tool, arguments, text="Done.", fails=False):
        """A call from a Code Mode script."""
        result = {"content": [{"type": "text", "text": text}]}
        details = {"toolCallId": "n1", "toolName": tool, "input": arguments, "result": result, "isError": fails}
        details |= {"startedAt": self.now * 1000, "timestamp": self.now * 1000 + 500}
        return self.message(role="custom", customType="openclaw.nested-tool.v1", content="", details=details)

    def read(self, name, text):
        return self.call("read", {"path": name}, text)

    def write(self, name, text):
        return self.call("write", {"file_path": name, "content": text})

    def edit(self, name, old, new, fails=False):
        details = {"status": "error", "error": "Could not find the text"} if fails else {"diff": ""}
        return self.call("edit", {"path": name, "oldText": old, "new_string": new}, details=details)


def openclaw_database(folder):
    """Open, and in WAL mode, as the agent holds it. Its schema calls a function that this SQLite lacks."""
    (path := Path(folder) / "main/agent/openclaw-agent.sqlite").parent.mkdir(parents=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.create_function("newer_function", 1, bool, deterministic=True)
        database.executescript("""
            pragma journal_mode = wal;
            create table transcript_events (
                session_id text, seq integer, event_json text, created_at integer, event_zstd blob,
                primary key (session_id, seq), check (newer_function(seq + 1))
            );
            create table session_windows (session_id text primary key, session_key text);
            create table session_nodes (session_key text primary key, created_via text, label text);
            create table session_transcript_archives (session_id, session_key, encoding, archive_blob, created_at);
            create table auth_profile_store (store_key text primary key, store_json text);
            create index sized on transcript_events (newer_function(event_json));
            insert into auth_profile_store values ('default', 'the-stored-login');
        """)
    database = sqlite3.connect(path, isolation_level=None)
    database.create_function("newer_function", 1, bool, deterministic=True)
    return database


def store_in(database, log, key="agent:main:main"):
    """The records of a log that the database lacks. Every other one is compressed."""
    database.execute("insert or ignore into session_windows values (?, ?)", (log.session, key))
    for seq, line in enumerate(log.path.read_text().splitlines()):
        plain, packed = (None, zstd.compress(line.encode())) if seq % 2 else (line, None)
        row = log.session, seq, plain, packed
        database.execute("insert or ignore into transcript_events values (?, ?, ?, 0, ?)", row)


@contextmanager
def with_transcripts(vault, folder, snapshot=False):
    with closing(Workspace(Path(vault), transcripts=Path(folder))) as workspace:
        list(workspace.load(changes=True, snapshot=snapshot))
        yield workspace


def lost(workspace):
    return sorted(row.place.text for row in forgotten_rows(workspace))


def steps(workspace):
    return [step["message"] for step in json.loads(workspace.graph_json(Scope.FULL))["timeline"]]


def accesses(report):
    return [(access["action"], access["file"]) for session in report["sessions"] for access in session["accesses"]]


def _patch(old, new):
    hunks = []
    for line in list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm=""))[2:]:
        if line.startswith("@@"):
            old_start, new_start = (int(part[1:].partition(",")[0]) for part in line.split()[1:3])
            hunks.append({"oldStart": old_start, "newStart": new_start, "lines": []})
        else:
            hunks[-1]["lines"].append(line.replace("\t", "  "))
    return hunks
