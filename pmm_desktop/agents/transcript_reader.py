"""What an agent's module supplies, to have its transcripts read."""

import os
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, ClassVar

from msgspec import Raw, Struct

from pmm_desktop.agents.tool_calls import Call, Cause, Request

#: Gives a transcript's records from a position on, each with its own position.
Lines = Callable[[int], Generator[tuple[int, bytes], None, None]]
#: Runs one SQL query, with its values.
Query = Callable[..., Iterable[tuple[Any, ...]]]
#: A request such as "yes" or "do it" says nothing without the one before it.
_REPLY = re.compile(rb"(?!/)(?:\S{1,10}|.{1,6})")
_KEPT_BEFORE_A_REPLY = 160
#: In place of a request that has no words.
ATTACHMENT = "(an attachment)"
#: For a field that a record lacks, and that would be decoded later.
JSON_NULL = Raw(b"null")
_YEAR_3000 = 32_503_680_000_000
#: Such as /clear, which says nothing of a session.
_BARE_COMMAND = re.compile(r"/\S+")


class Transcript(Struct, frozen=True):
    """One conversation, in a file or a database."""

    #: Its file's path, or its name in the database.
    name: str
    #: Changes whenever it does.
    stamp: str
    lines: Lines
    #: What a database knows of it besides its records.
    title: str = ""
    cause: Cause = Cause.PERSON
    #: The path of its file or database.
    location: str = ""


class PendingCall(Struct, frozen=True):
    """A tool call whose result is still to come."""

    id: str
    tool: str
    arguments: Mapping[str, Any]
    asked: int
    folder: str
    request: Request


class TranscriptReader:
    """Follows one transcript, a record at a time.

    Nothing of a conversation may be stored, so it notes in `marks` where the records are that it still depends on. A
    new reader that is given those again can go on where this one stopped.
    """

    #: That of its `Agent`. The stored cursors have it.
    id: ClassVar[str]
    #: The name of its database, if it has one, and the only tables in it that may be read.
    database: ClassVar[str] = ""
    tables: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, transcript: Transcript) -> None:
        self.session = os.path.basename(transcript.name).partition(".")[0]
        self.request = Request(cause=transcript.cause)
        #: When the first record was written, in Unix milliseconds.
        self.start = 0
        #: Of all the requests that it has been given.
        self.causes: set[Cause] = set()
        #: Positions, by what the record there is needed for.
        self.marks: dict[str, int] = {}
        self._titles = {"given": transcript.title}
        self._pending: dict[str, PendingCall] = {}
        self._pending_marks: dict[str, tuple[int, ...]] = {}
        self._last_in_full = ""

    @classmethod
    def claims(cls, first_record: bytes) -> bool:
        """Whether a file of JSON lines that begins so is in this agent's format."""
        return False

    @classmethod
    def is_subagents(cls, file_name: str) -> bool:
        """Whether a file is the transcript of a subagent, whose session has a transcript of its own."""
        return False

    @classmethod
    def transcripts_in(cls, query: Query) -> Iterator[Transcript]:
        """Those of its database."""
        raise NotImplementedError

    @classmethod
    def canonical(cls, path: str) -> str:
        """One spelling for paths that the agent means as the same."""
        return path

    @classmethod
    def identifying_end(cls, root: str) -> str:
        """The end of a vault's path that says whose memory it is, wherever it is copied. Empty if none does."""
        return ""

    @property
    def title(self) -> str:
        return self._titles["given"] or self._titles.get("first", "")

    @property
    def positions(self) -> tuple[int, ...]:
        """Its marks, and those that held when each unanswered call was made."""
        return tuple(sorted(set(self.marks.values()).union(*self._pending_marks.values())))

    def take(self, position: int, record: bytes) -> list[Call] | None:
        """The calls that a record completes. None for a kind of record that is not known. Raises msgspec.DecodeError.

        Call `_note_start` with each record's time and `_note_request` with what the agent is asked. Where a call and
        its result are two records, give the first to `_await`, and get it back from `_answered`.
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
        self.causes.add(cause)
        if "first" not in self._titles and not _BARE_COMMAND.fullmatch(text):
            self._note_title(position, "first", text)

    def _await(self, position: int, call: PendingCall) -> None:
        self._pending[call.id], self._pending_marks[call.id] = call, (position, *self.marks.values())

    def _answered(self, call_id: str) -> PendingCall | None:
        self._pending_marks.pop(call_id, None)
        return self._pending.pop(call_id, None)


def milliseconds(written: str | float | None) -> int:
    """An ISO time, or a number of milliseconds, as milliseconds since 1970. 0 for what is no time."""
    if isinstance(written, str):
        try:
            moment = datetime.fromisoformat(written)
        except ValueError:
            return 0
        written = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000
    return round(written) if written and 0 < written < _YEAR_3000 else 0


def text_at(values: object, *keys: str) -> str | None:
    """The text under the first of some keys that has one, if `values` is a JSON object."""
    found = (values.get(key) for key in keys) if isinstance(values, Mapping) else ()
    return next((value for value in found if isinstance(value, str)), None)


def items_at(values: object, key: str) -> list[Any]:
    found = values.get(key) if isinstance(values, Mapping) else None
    return found if isinstance(found, list) else []


def text_of(content: object) -> str:
    """The text of a message or a result, which is a string or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(text for block in content if (text := text_at(block, "text")) is not None)
    return content if isinstance(content, str) else ""


def _leading_words(text: str) -> str:
    """The start of a text, up to a whole word: half of a credential might not be recognised and masked."""
    return text if len(text) <= _KEPT_BEFORE_A_REPLY else re.sub(r"[!-~]*\Z", "", text[:_KEPT_BEFORE_A_REPLY]).strip()
