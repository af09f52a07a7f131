"""What an agent really was given at its latest start, by its own records. None of the text is kept."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from pmm_desktop.agents import claude_tools, openclaw_database
from pmm_desktop.agents.claude_projects import records_name
from pmm_desktop.agents.claude_transcripts import ClaudeTranscript
from pmm_desktop.agents.databases import read_only
from pmm_desktop.agents.openclaw_transcripts import OpenClawTranscript
from pmm_desktop.agents.tool_calls import Cause
from pmm_desktop.agents.tool_paths import absolute
from pmm_desktop.agents.transcript_reader import JSON_NULL, milliseconds, text_at

#: Only the start of the newest transcripts is read, since a project may have thousands.
_NEWEST_TRANSCRIPTS = 10
_FIRST_RECORDS = 100
_FIRST_BYTES = 8 * 2**20
#: Claude Code cuts the name of a project's folder to this length, and adds a hash.
_LONGEST_NAME = 200
#: OpenClaw gives a session in a shared chat fewer files than its owner's.
_SHARED_CHATS = (":group:", ":channel:")
_DAMAGE = (OSError, ValueError, RecursionError, msgspec.DecodeError, sqlite3.Error)


class GivenFile(Struct, frozen=True):
    #: The length of what was given, with any notice of a cut. It is in UTF-16 units, as both agents count.
    characters: int
    is_cut: bool


class RecordedStart(Struct, frozen=True):
    #: In Unix seconds.
    time: int
    #: By absolute path, with forward slashes.
    files: dict[str, GivenFile]


class _InjectedFile(Struct, rename="camel"):
    path: str = ""
    missing: bool = False
    #: None if another runtime loads the file, so that OpenClaw can't tell.
    injected_chars: int | None = None
    truncated: bool | None = None


class _PromptReport(Struct, rename="camel"):
    generated_at: float
    workspace_dir: str
    injected_workspace_files: list[_InjectedFile]
    #: "estimate" if no prompt was sent.
    source: str = "run"


class _SessionEntry(Struct, rename="camel"):
    created_via: str | None = None
    system_prompt_report: Raw = JSON_NULL


def last_start(agent_id: str, transcript_folders: list[Path], work_folder: Path) -> RecordedStart | None:
    """Return what the newest main session that began in exactly `work_folder` was given, or None if none recorded it.

    This opens transcripts, so the caller must have the user's consent. Damaged records are skipped.
    """
    starts_in = {ClaudeTranscript.id: _claude_starts, OpenClawTranscript.id: _openclaw_starts}.get(agent_id)
    starts = (start for folder in transcript_folders for start in starts_in(folder, work_folder)) if starts_in else ()
    return max(starts, key=lambda start: start.time, default=None)


def _is_same_folder(logged: str, work_folder: Path) -> bool:
    spellings = (str(work_folder), os.path.realpath(work_folder))
    return bool(logged) and absolute(logged, "") in (absolute(spelling, "") for spelling in spellings)


def _claude_starts(folder: Path, work_folder: Path) -> Iterator[RecordedStart]:
    """Yield the starts of several transcripts, since the last one to be written may be an old session, resumed."""
    names = {records_name(work_folder), records_name(Path(os.path.realpath(work_folder)))}
    projects = [folder]  # Transcripts that were copied with a vault are directly in the folder.
    for name in names:
        with suppress(OSError):
            projects += folder.glob(f"{name[:_LONGEST_NAME]}*") if len(name) > _LONGEST_NAME else [folder / name]
    transcripts = sorted((dated for project in projects for dated in _main_transcripts(project)), reverse=True)
    for _, path in transcripts[:_NEWEST_TRANSCRIPTS]:
        with suppress(*_DAMAGE):
            if start := _claude_start(path, work_folder):
                yield start


def _main_transcripts(project: Path) -> Iterator[tuple[float, str]]:
    with suppress(OSError), os.scandir(project) as children:
        for child in children:
            is_main = child.name.endswith(".jsonl") and not ClaudeTranscript.is_subagents(child.name)
            with suppress(OSError):
                if is_main and child.is_file(follow_symlinks=False):
                    yield child.stat().st_mtime, child.path


def _claude_start(transcript: str, work_folder: Path) -> RecordedStart | None:
    for line in _first_lines(transcript):
        with suppress(*_DAMAGE):
            # Unlike msgspec, `json` takes the half of an emoji that JavaScript leaves when it cuts a text.
            record = json.loads(line) if b'"instructions"' in line else None
            if not isinstance(record, dict) or record.get("type") != "attachment" or record.get("isSidechain"):
                continue
            if files := claude_tools.instruction_files(record.get("attachment")):
                folder, time = text_at(record, "cwd") or "", milliseconds(text_at(record, "timestamp")) // 1000
                given = {absolute(path, folder): _given(text) for path, _, text in files}
                return RecordedStart(time, given) if time and _is_same_folder(folder, work_folder) else None
    return None


def _first_lines(transcript: str) -> Iterator[bytes]:
    with open(transcript, "rb") as file:
        for _ in range(_FIRST_RECORDS):
            yield file.readline(_FIRST_BYTES - file.tell())


def _given(text: str) -> GivenFile:
    return GivenFile(len(text.encode("utf-16-le", "surrogatepass")) // 2, claude_tools.was_cut(text))


def _openclaw_starts(folder: Path, work_folder: Path) -> Iterator[RecordedStart]:
    for key, created_via, data in _prompt_reports(folder):
        is_shared = any(part in key for part in _SHARED_CHATS)
        if is_shared or openclaw_database.cause_of(key, created_via) is not Cause.PERSON:
            continue
        with suppress(*_DAMAGE):
            report = msgspec.json.decode(data, type=_PromptReport)
            time = milliseconds(report.generated_at) // 1000
            if time and report.source == "run" and _is_same_folder(report.workspace_dir, work_folder):
                files = {
                    absolute(file.path, report.workspace_dir): GivenFile(file.injected_chars, bool(file.truncated))
                    for file in report.injected_workspace_files
                    if file.path and not file.missing and file.injected_chars is not None
                }
                yield RecordedStart(time, files)


def _prompt_reports(folder: Path) -> Iterator[tuple[str, str, bytes]]:
    """Yield each session's key, how it was created, and the JSON of its report, from both of OpenClaw's stores."""
    for path in _agents_files(folder, "sessions", "sessions.json"):
        with suppress(*_DAMAGE):
            for key, data in msgspec.json.decode(path.read_bytes(), type=dict[str, Raw]).items():
                with suppress(*_DAMAGE):
                    entry = msgspec.json.decode(data, type=_SessionEntry)
                    yield key, entry.created_via or "", bytes(entry.system_prompt_report)
    for path in _agents_files(folder, "agent", openclaw_database.FILE_NAME):
        with suppress(*_DAMAGE), read_only(str(path), openclaw_database.REPORT_TABLES) as query:
            yield from openclaw_database.prompt_reports_in(query)


def _agents_files(folder: Path, subfolder: str, name: str) -> Iterator[Path]:
    """Yield each agent's file `agents/ID/subfolder/name`. The user may have named any folder along that path."""
    for pattern in (name, f"{subfolder}/{name}", f"*/{subfolder}/{name}", f"agents/*/{subfolder}/{name}"):
        with suppress(OSError):
            yield from (path for path in folder.glob(pattern) if path.is_file())
