"""The base class for reading an agent's transcripts, and helpers for their JSON records."""

import os
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, ClassVar

from msgspec import Raw, Struct
from msgspec.structs import replace

from pmm_desktop.agents.tool_calls import Call, Cause, PendingCall, Reading, Request

#: A function that yields a transcript's records from a position on, each with its own position.
Lines = Callable[[int], Generator[tuple[int, bytes], None, None]]
#: A function that runs one SQL query with its parameters.
Query = Callable[..., Iterable[tuple[Any, ...]]]
#: A request such as "yes" or "do it" says nothing without the one before it.
_REPLY = re.compile(rb"(?!/)(?:\S{1,10}|.{1,6})")
_KEPT_BEFORE_A_REPLY = 160
#: The default for a field that a record may lack, and that is decoded later.
JSON_NULL = Raw(b"null")
_YEAR_3000 = 32_503_680_000_000
#: Matches a command with no arguments, such as /clear, which would make a useless title.
_BARE_COMMAND = re.compile(r"/\S+")


class Transcript(Struct, frozen=True):
    """One conversation, in a file or a database."""

    #: The path of the transcript's file, or its name in the database.
    name: str
    #: A value that changes whenever the transcript does.
    stamp: str
    lines: Lines
    #: The title and the cause that a database stores beside the records.
    title: str = ""
    cause: Cause = Cause.PERSON
    #: The path of the transcript's file or database.
    location: str = ""


class TranscriptReader:
    """Parses one transcript a record at a time, and extracts the agent's tool calls on markdown files.

    The app must not store a conversation's text, so it can't save the parser's state. Instead, `marks` has the
    positions of the records that built that state, and a new parser resumes by reading those records again.
    """

    #: The id of the `Agent` that writes this format. Stored cursors refer to it.
    id: ClassVar[str]
    #: The file name of the agent's database, if it has one, and the only tables in it that may be read.
    database: ClassVar[str] = ""
    tables: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, transcript: Transcript) -> None:
        self.session = os.path.basename(transcript.name).partition(".")[0]
        self.request = Request(cause=transcript.cause)
        #: When the first record was written, in Unix milliseconds.
        self.start = 0
        #: The causes of all the requests read so far.
        self.causes: set[Cause] = set()
        #: The positions of the records that are needed to resume, by what each is needed for.
        self.marks: dict[str, int] = {}
        self._titles = {"given": transcript.title}
        self._pending: dict[str, PendingCall] = {}
        self._pending_marks: dict[str, tuple[int, ...]] = {}
        self._last_in_full = ""

    @classmethod
    def claims(cls, first_record: bytes) -> bool:
        """Return whether a JSONL file that begins with `first_record` is in this agent's format."""
        return False

    @classmethod
    def is_subagents(cls, file_name: str) -> bool:
        """Return whether a transcript file is a subagent's, rather than a main session's."""
        return False

    @staticmethod
    def transcripts_in(query: Query) -> Iterator[Transcript]:
        """Yield the transcripts in the agent's database, which `query` reads."""
        raise NotImplementedError

    @classmethod
    def canonical(cls, path: str) -> str:
        """Return the standard spelling of a path that the agent may write in several ways."""
        return path

    @classmethod
    def identifying_end(cls, root: str) -> str:
        """Return the suffix of a vault's path that is the same on any computer (`/projects/NAME/memory`), or ""."""
        return ""

    @property
    def title(self) -> str:
        return self._titles["given"] or self._titles.get("first", "")

    @property
    def positions(self) -> tuple[int, ...]:
        """The positions of the transcript records that a new parser must reread to resume, such as unanswered calls."""
        return tuple(sorted(set(self.marks.values()).union(*self._pending_marks.values())))

    def take(self, position: int, record: bytes) -> list[Call] | None:
        """Parse one record. Return the tool calls that it completes, or None if the record's kind is unknown.

        Raises msgspec.DecodeError. Subclasses call `_note_start` with each record's time and `_note_request` with each
        prompt. If a call and its result are two records, pass the call to `_await` and get it back from `_answered`.
        """
        raise NotImplementedError

    def _note_start(self, position: int, written: str | float | None) -> None:
        if not self.start and (time := milliseconds(written)):
            self.start, self.marks["start"] = time, position

    def _note_title(self, position: int, kind: str, title: str) -> None:
        self._titles[kind], self.marks[f"title {kind}"] = title, position

    def _note_request(self, position: int, text: str, cause: Cause) -> None:
        if _REPLY.fullmatch(text.encode()) and self._last_in_full and cause is self.request.cause:
            text = f"{_leading_words(self._last_in_full)} … {text}"
        else:
            self._last_in_full, self.marks["request in full"] = text, position
        self.request, self.marks["request"] = Request(text, cause), position
        self.marks.pop("reading", None)
        self.causes.add(cause)
        if "first" not in self._titles and not _BARE_COMMAND.fullmatch(text):
            self._note_title(position, "first", text)

    def _note_reading(self, position: int, reading: Reading | None) -> None:
        if reading:
            self.request, self.marks["reading"] = replace(self.request, after_reading=reading), position

    def _await(self, position: int, call: PendingCall) -> None:
        self._pending[call.id], self._pending_marks[call.id] = call, (position, *self.marks.values())

    def _answered(self, call_id: str) -> PendingCall | None:
        self._pending_marks.pop(call_id, None)
        return self._pending.pop(call_id, None)


def milliseconds(written: str | float | None) -> int:
    """Convert an ISO time or a number of milliseconds to Unix milliseconds. Return 0 if it is not a valid time."""
    if isinstance(written, str):
        try:
            moment = datetime.fromisoformat(written)
        except ValueError:
            return 0
        written = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000
    return round(written) if written and 0 < written < _YEAR_3000 else 0


def text_at(values: object, *keys: str) -> str | None:
    """Return the first string that the JSON object `values` has under one of `keys`, or None."""
    found = (values.get(key) for key in keys) if isinstance(values, Mapping) else ()
    return next((value for value in found if isinstance(value, str)), None)


def items_at(values: object, key: str) -> list[Any]:
    found = values.get(key) if isinstance(values, Mapping) else None
    return found if isinstance(found, list) else []


def text_of(content: object) -> str:
    """Return the text of a message's or tool result's `content`, which is a string or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(text for block in content if (text := text_at(block, "text")) is not None)
    return content if isinstance(content, str) else ""


def _leading_words(text: str) -> str:
    """Shorten a long text without splitting a word, since half of a credential might escape masking."""
    return text if len(text) <= _KEPT_BEFORE_A_REPLY else re.sub(r"[!-~]*\Z", "", text[:_KEPT_BEFORE_A_REPLY]).strip()
