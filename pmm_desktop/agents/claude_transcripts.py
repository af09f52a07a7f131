"""Claude Code's transcripts: a JSONL file for each session, and one for each of its subagents."""

import os
import posixpath
import re
from typing import Any

from msgspec import Raw, Struct, json
from msgspec.structs import replace

from pmm_desktop.agents import claude_tools
from pmm_desktop.agents.tool_calls import ATTACHMENT, Call, Cause, PendingCall, Request, reading_of
from pmm_desktop.agents.transcript_reader import JSON_NULL, Transcript, TranscriptReader, milliseconds, text_at

_PROJECT = re.compile(r"(?<=/projects/)(?:[A-Za-z]-)?-[^/]+(?=/memory(?:/|$))")
_IDENTIFYING_END = re.compile(r"/projects/(?:[A-Za-z]-)?-[^/]+/memory$|/agent-memory(?:-local)?/[^/]+$")
_SUBAGENTS_FOLDER = re.compile(r"[/\\]([^/\\]+)[/\\]subagents[/\\]")
_OTHER_KINDS = frozenset({"progress", "file-history-snapshot", "queue-operation", "mode", "permission-mode"})
#: The kinds of record that can give a session its title, best first.
_TITLES = ("custom-title", "ai-title", "last-prompt", "summary", "first")
_NOT_TYPED = re.compile(
    r"<(?:local-command|bash-|task-notification|teammate-message|tick>|session-start-hook|user-prompt-submit-hook)"
    r"|\[Request interrupted|Caveat: The messages below"
)
_ADDED = re.compile(r"<(system-reminder|ide_\w+)>.*?</\1>|</?(?:scheduled-task|teammate-message)\b[^>]*>", re.DOTALL)
_COMMAND = re.compile(r"<command-(?:name|args)>(.*?)</command-", re.DOTALL)


class _Block(Struct, gc=False):
    type: str = ""
    text: str | None = None
    id: str = ""
    name: str = ""
    input: Raw = JSON_NULL
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = JSON_NULL


class _Message(Struct, gc=False):
    content: str | list[_Block | str] | None = None


class _Record(Struct, rename="camel", gc=False):
    """One line of a transcript. Long values stay undecoded until they are known to be about a markdown file."""

    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    timestamp: str | float | None = None
    cwd: str | None = None
    session_id: str | None = None
    forked_from: Any = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    message: _Message | str | None = None
    tool_use_result: Raw = JSON_NULL
    attachment: Raw = JSON_NULL
    custom_title: str | None = None
    ai_title: str | None = None
    last_prompt: str | None = None
    summary: Any = None
    leaf_uuid: str | None = None


_RECORD = json.Decoder(_Record)


class ClaudeTranscript(TranscriptReader):
    id = "claude-code"

    def __init__(self, transcript: Transcript) -> None:
        super().__init__(transcript)
        self._is_subagents = self.is_subagents(os.path.basename(transcript.name))
        if self._is_subagents and (in_folder := _SUBAGENTS_FOLDER.search(transcript.name)):
            self.session = in_folder[1]
        #: The oldest releases have their subagents' records among the session's own.
        self._subagents_request = Request(cause=Cause.SUBAGENT)
        self._is_task_due = False
        #: Summaries with their positions, by the id of the record that they end at. Some belong to other sessions.
        self._summaries: dict[str | None, tuple[int, str]] = {}
        #: The giving of the memory index at the start. Every session has one, so it waits until memory is really used.
        self._index_given: Call | None = None

    @classmethod
    def is_subagents(cls, file_name: str) -> bool:
        return file_name.startswith("agent-")

    @classmethod
    def canonical(cls, path: str) -> str:
        """Return `path` with the punctuation in the NAME of `projects/NAME/memory` turned to hyphens, as on disk."""
        return _PROJECT.sub(lambda found: re.sub(r"[^A-Za-z0-9]", "-", found[0]), path)

    @classmethod
    def identifying_end(cls, root: str) -> str:
        return found[0] if (found := _IDENTIFYING_END.search(root)) else ""

    @property
    def title(self) -> str:
        return next(filter(None, map(self._titles.get, _TITLES)), "")

    def take(self, position: int, record: bytes) -> list[Call] | None:
        entry = _RECORD.decode(record)
        if entry.type in _OTHER_KINDS:  # A subagent's calls are repeated as progress.
            return []
        self._note_start(position, entry.timestamp)
        if self._is_subagents and entry.session_id and self.session.startswith("agent-"):
            self.session, self.marks["session"] = entry.session_id, position
        if entry.uuid in self._summaries:
            at, summary = self._summaries.pop(entry.uuid)
            self._note_title(at, "summary", summary)
            self.marks["summed up"] = position
        match entry.type:
            case "user" | "assistant" if isinstance(entry.message, _Message):
                return self._with_index_given(self._take_message(position, entry, entry.message))
            case "attachment":
                return self._take_attachment(position, entry)
            case "system" if entry.subtype == "scheduled_task_fire":
                self._is_task_due, self.marks["task"] = True, position
            case "custom-title" | "ai-title" | "last-prompt":
                self._note_title(position, entry.type, entry.custom_title or entry.ai_title or entry.last_prompt or "")
            case "summary" if entry.leaf_uuid and isinstance(entry.summary, str):
                self._summaries[entry.leaf_uuid] = position, entry.summary
            case kind if kind != "system":
                return None
        return []

    def _take_attachment(self, position: int, record: _Record) -> list[Call]:
        attachment, folder, time = json.decode(record.attachment), record.cwd or "", milliseconds(record.timestamp)
        call = Call(record.uuid or str(time), time, time, self._request_of(record), [])
        if not self._index_given and (index := claude_tools.index_at_start(attachment, folder)):
            self._index_given, self.marks["index given"] = replace(call, touches=[index]), position
        touches = claude_tools.given(attachment, folder)
        return [replace(call, touches=touches)] if touches else []

    def _with_index_given(self, calls: list[Call]) -> list[Call]:
        """Put the giving of the memory index before `calls`, if they are the first to use a file in its folder."""
        if not (given := self._index_given):
            return calls
        memory = f"{posixpath.dirname(given.touches[0].path)}/"
        for call in calls:
            if any(touch.path.startswith(memory) for touch in call.touches):
                self._index_given = None
                del self.marks["index given"]
                return [replace(given, request=Request(cause=call.request.cause), made_in=call.made_in), *calls]
        return calls

    def _take_message(self, position: int, record: _Record, message: _Message) -> list[Call]:
        content = [message.content] if isinstance(message.content, str) else message.content or []
        blocks = [_Block("text", part) if isinstance(part, str) else part for part in content]
        results = [block for block in blocks if block.type == "tool_result"]
        if record.type == "user" and not results:
            has_image = any(block.type in ("image", "document") for block in blocks)
            written = "\n".join(block.text or "" for block in blocks).strip()
            self._take_request(position, record, written or ATTACHMENT * has_image)
        for block in blocks:
            if block.type == "tool_use" and block.name not in claude_tools.TOOLS:
                self._note_reading(position, reading_of(block.name))
            elif block.type == "tool_use":
                arguments = json.decode(block.input)
                self._note_reading(position, reading_of(block.name, text_at(arguments, "command") or ""))
                if claude_tools.may_matter(block.name, arguments):
                    time, request = milliseconds(record.timestamp), self._request_of(record)
                    self._await(position, PendingCall(block.id, block.name, arguments, time, record.cwd or "", request))
        calls = []
        for block in results:
            if (call := self._answered(block.tool_use_id)) and not block.is_error:
                details = json.decode(record.tool_use_result) if len(results) == 1 else None
                touches = claude_tools.touches(call, json.decode(block.content), details)
                done = milliseconds(record.timestamp) or call.asked
                made_in = text_at(record.forked_from, "sessionId") or ""
                calls.append(Call(call.id, call.asked, done, call.request, touches, made_in))
        return calls

    def _take_request(self, position: int, record: _Record, written: str) -> None:
        is_subagents = self._is_subagents or record.is_sidechain
        is_scheduled = self._is_task_due or written.startswith("<scheduled-task")
        if record.is_compact_summary or (record.is_meta and not is_scheduled):
            return
        # A teammate's message is a subagent's request, but nothing that the person asked.
        if _NOT_TYPED.match(written) and not (is_subagents and written.startswith("<teammate")):
            return
        text = " ".join(_COMMAND.findall(written)) if written.startswith("<command-") else _ADDED.sub("", written)
        if not (text := text.strip()):
            return
        if not is_subagents:
            if not self._is_task_due:
                self.marks.pop("task", None)
            self._is_task_due = False
            self._note_request(position, text, Cause.SCHEDULE if is_scheduled else Cause.PERSON)
        # The skills that a subagent starts with follow its request, as commands.
        elif not (written.startswith("<command-") and self._subagents_request.text):
            self._subagents_request, self.marks["subagent's request"] = Request(text, Cause.SUBAGENT), position

    def _request_of(self, record: _Record) -> Request:
        if self._is_subagents or record.is_sidechain:
            return replace(self._subagents_request, after_reading=self.request.after_reading)
        return self.request
