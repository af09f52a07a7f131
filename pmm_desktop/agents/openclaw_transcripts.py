"""OpenClaw's transcripts. Its JSONL files and its database have the same records."""

import os
import re
from typing import Any

from msgspec import Raw, Struct, json

from pmm_desktop.agents import openclaw_database, openclaw_tools
from pmm_desktop.agents.openclaw_gateway import workspace_instead_of
from pmm_desktop.agents.tool_calls import ATTACHMENT, Call, Cause, PendingCall, Reading, reading_of
from pmm_desktop.agents.transcript_reader import JSON_NULL, Transcript, TranscriptReader, milliseconds, text_at, text_of

_FIRST_RECORD = re.compile(rb'"type": ?"(?:session|model_change)"|"parentId":')
_OTHER_KINDS = frozenset({"compaction", "custom", "custom_message", "model_change", "thinking_level_change", "reset"})
#: The openings that show a turn's cause. Archives don't record it, and heartbeats come within a person's session.
_CAUSES = {
    Cause.SCHEDULE: re.compile(
        r"^(?:\[cron:|A scheduled (?:reminder|cron event) has been|You are running a boot check)"
    ),
    Cause.FLUSH: re.compile(r"^Pre-compaction memory flush"),
    Cause.HEARTBEAT: re.compile(r"\[OpenClaw heartbeat poll\]|Read HEARTBEAT\.md"),
    Cause.SUBAGENT: re.compile(r"\[Subagent Context\]"),
}
_OPENING_LENGTH = 300
#: Matches the text that OpenClaw adds before a request, or in the middle of one.
_ADDED = re.compile(
    r"^[^\n]*\(untrusted[^\n]*\):\n```json\n.*?^```$|^System(?: \(untrusted\))?: \[[^\n]*|^\[message_id: [^\n]*"
    r"|^\[media attached[^\n]*|^To send an image back[^\n]*|^\[[^\]\n]*\d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*\]"
    r"|^\[Queued messages [^\n]*|^---\nQueued #\d+[^\n]*|^\[System: [^\]]*\]|^Note: The previous agent run [^\n]*",
    re.DOTALL | re.MULTILINE,
)
_SUBAGENTS_PREAMBLE = re.compile(r"\A.{0,300}?\[Subagent Context\](?:.*?\[Subagent Task\]:)?", re.DOTALL)
#: Messages that OpenClaw sends in the user's name: after `/new`, and when work that was asked for earlier has ended.
_NEW_SESSION = "A new session was started via"
_ANNOUNCEMENT = re.compile(
    r'A (?:background|subagent) task "|\[System Message\]|<*(?:BEGIN_)?OPENCLAW_INTERNAL|OpenClaw runtime context'
)
#: OpenClaw puts this around an e-mail or a webhook's text.
_FROM_OUTSIDE = "<<<EXTERNAL_UNTRUSTED_CONTENT"
_JOB = re.compile(r"\[cron:\S+ ?([^\]\n]*)\]")
#: In Code Mode the agent calls its tools from a script, and each such call is one message of this type.
_NESTED_CALL = "openclaw.nested-tool.v1"


class _Result(Struct, gc=False):
    content: Any = None
    details: Any = None


class _NestedCall(Struct, rename="camel", gc=False):
    tool_call_id: str = ""
    tool_name: str = ""
    #: A placeholder string instead of the arguments, if they have more than 8,192 bytes.
    input: Any = None
    result: _Result | None = None
    is_error: bool | None = None
    started_at: float | None = None
    timestamp: float | None = None


class _Message(Struct, rename="camel", gc=False):
    role: str = ""
    custom_type: str | None = None
    timestamp: str | float | None = None
    content: Raw = JSON_NULL
    tool_call_id: str = ""
    is_error: bool | None = None
    details: Raw = JSON_NULL


class _Record(Struct, gc=False):
    type: str = ""
    id: Any = None
    timestamp: str | float | None = None
    cwd: str | None = None
    message: _Message | str | None = None


_RECORD = json.Decoder(_Record)


class OpenClawTranscript(TranscriptReader):
    id = "openclaw"
    database = openclaw_database.FILE_NAME
    tables = openclaw_database.TABLES
    transcripts_in = staticmethod(openclaw_database.transcripts_in)

    def __init__(self, transcript: Transcript) -> None:
        super().__init__(transcript)
        self._usual_cause = transcript.cause
        self._is_checkpoint = ".checkpoint." in os.path.basename(transcript.name)
        self._location, self._folder = transcript.location, ""
        #: Empty unless the transcript names the gateway's folder as its own.
        self._workspace = ""

    @classmethod
    def claims(cls, first_record: bytes) -> bool:
        return bool(_FIRST_RECORD.search(first_record))

    def take(self, position: int, record: bytes) -> list[Call] | None:
        entry = _RECORD.decode(record)
        self._note_start(position, entry.timestamp)
        if entry.type == "session":
            self._workspace = workspace_instead_of(entry.cwd or "", self._location)
            self._folder, self.marks["header"] = self._workspace or entry.cwd or "", position
            if isinstance(entry.id, str) and not self._is_checkpoint:
                self.session = entry.id
        elif entry.type == "message" and isinstance(entry.message, _Message):
            return self._take_message(position, entry.message, milliseconds(entry.timestamp or entry.message.timestamp))
        elif entry.type not in _OTHER_KINDS:
            return None
        return []

    def _take_message(self, position: int, message: _Message, time: int) -> list[Call]:
        if message.role == "user":
            written = text_of(content := json.decode(message.content))
            has_image = isinstance(content, list) and any(text_at(block, "type") == "image" for block in content)
            has_attachment = has_image or "[media attached" in written
            self._take_request(position, _ADDED.sub("", written).strip() or ATTACHMENT * has_attachment)
            self._note_reading(position, Reading.MESSAGE if _FROM_OUTSIDE in written else None)
        elif message.role == "assistant" and isinstance(blocks := json.decode(message.content), list):
            for block in blocks:
                tool, call_id = text_at(block, "name") or "", text_at(block, "id") or ""
                if tool:
                    self._note_reading(position, reading_of(tool, text_at(block.get("arguments"), "command") or ""))
                if tool.lower() in openclaw_tools.TOOLS and isinstance(arguments := block.get("arguments"), dict):
                    pending = PendingCall(call_id, tool.lower(), arguments, time, self._folder, self.request)
                    self._await(position, pending)
        elif message.role == "toolResult" and (call := self._answered(message.tool_call_id)) and not message.is_error:
            touches = openclaw_tools.touches(call, text_of(json.decode(message.content)), json.decode(message.details))
            # Some models number their calls from 1 in every turn. A message that is written again keeps its own time.
            call_id = f"{call.id} {milliseconds(message.timestamp) or time}"
            done = time or call.asked
            return [Call(call_id, call.asked, done, call.request, touches, has_local_paths=bool(self._workspace))]
        elif message.role == "custom" and message.custom_type == _NESTED_CALL:
            return self._take_nested_call(json.decode(message.details, type=_NestedCall), time)
        return []

    def _take_nested_call(self, nested: _NestedCall, time: int) -> list[Call]:
        tool, result = nested.tool_name.lower(), nested.result
        if tool not in openclaw_tools.TOOLS or nested.is_error or not result:
            return []
        done = milliseconds(nested.timestamp) or time
        asked = milliseconds(nested.started_at) or done
        arguments = nested.input if isinstance(nested.input, dict) else {}
        call = PendingCall(f"{nested.tool_call_id} {done}", tool, arguments, asked, self._folder, self.request)
        touches = openclaw_tools.touches(call, text_of(result.content), result.details)
        return [Call(call.id, asked, done, call.request, touches, has_local_paths=bool(self._workspace))]

    def _take_request(self, position: int, text: str) -> None:
        causes = (cause for cause, opening in _CAUSES.items() if opening.search(text, 0, _OPENING_LENGTH))
        cause = next(causes, self._usual_cause)
        text = _JOB.sub(lambda job: job[1] and f"{job[1]}:", text, count=1)
        text = "/new" if text.startswith(_NEW_SESSION) else _SUBAGENTS_PREAMBLE.sub("", text).strip()
        if text and not _ANNOUNCEMENT.match(text):
            self._note_request(position, text, cause)
