"""The types that describe a tool call in a transcript, in the same terms for every agent."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from msgspec import Struct

#: The text of a request that has no words.
ATTACHMENT = "(an attachment)"


class Action(StrEnum):
    READ = "read"
    #: A search gave some of the file's text.
    SEARCH = "search"
    WRITE = "write"
    EDIT = "edit"
    #: A search gave only the file's name.
    LIST = "list"
    #: The agent was given the file without asking.
    GIVEN = "given"
    #: A shell command names the file, and may have done anything with it.
    SHELL = "shell"


class Cause(StrEnum):
    """The reason why the agent took a turn: a person's request, a subagent's task, or something automatic."""

    PERSON = "person"
    SUBAGENT = "subagent"
    SCHEDULE = "scheduled"
    HEARTBEAT = "heartbeat"
    #: The agent was told to save what it knows before its conversation is shortened.
    FLUSH = "flush"

    @property
    def is_automatic(self) -> bool:
        return self in (Cause.SCHEDULE, Cause.HEARTBEAT)


class Reading(StrEnum):
    """Text from other people that the agent has read, and that may have told it what to write."""

    WEB = "web page"
    MESSAGE = "message"


#: These match the names of both agents' tools, and of those that MCP servers add.
_READERS = {
    Reading.MESSAGE: re.compile(
        r"(?=.*(?:mail|slack|discord|inbox|message|issue))(?=.*(?:read|get|search|list))", re.I
    ),
    Reading.WEB: re.compile(r"web_?(?:fetch|search)|browser|mcp__.*(?:fetch|browser|scrape|navigate)", re.I),
}
_DOWNLOAD = re.compile(r"\b(?:curl|wget)\b[^\n;]*https?://(?!localhost|127\.)")


def reading_of(tool: str, command: str = "") -> Reading | None:
    """What a call of a tool reads from outside, if anything. `command` is the line that a shell runs."""
    by_name = (reading for reading, name in _READERS.items() if name.match(tool))
    return next(by_name, Reading.WEB if _DOWNLOAD.search(command) else None)


class Request(Struct, frozen=True):
    text: str = ""
    cause: Cause = Cause.PERSON
    #: The last thing from outside that the agent has read in this turn.
    after_reading: Reading | None = None


class Replacement(Struct, frozen=True, omit_defaults=True):
    old: str
    new: str
    #: Whether every occurrence is replaced. Otherwise `old` must occur exactly once.
    everywhere: bool = False


class Hunk(Struct, frozen=True, rename="camel"):
    """A part of a unified diff."""

    old_start: int
    new_start: int
    lines: tuple[str, ...]


class Effect(Struct, frozen=True, omit_defaults=True):
    """The text of a file, or the edits to it, as a tool call shows them. docs/transcripts.md has the stored format."""

    #: The whole file, where the transcript has it. A read has only `before`.
    before: str | None = None
    after: str | None = None
    #: There was no such file before.
    creates: bool = False
    edits: tuple[Replacement, ...] = ()
    appended: str = ""
    patch: tuple[Hunk, ...] = ()
    #: The agent seems to have masked a credential in `before`.
    is_masked: bool = False
    #: `before` is what the agent was given at its start. It lacks front matter and comments, and may be out of date.
    is_from_start: bool = False


class Touch(Struct, frozen=True):
    """One tool call's action on a markdown file, or on a wildcard pattern. Paths are absolute, with forward slashes."""

    path: str
    action: Action
    effect: Effect | None = None
    #: Whether the file is gone from `path` afterwards. If it was moved, `moved_to` has its new path.
    removes: bool = False
    moved_to: str = ""
    #: Whether `path` has a shell's wildcards, and stands for each file that matches.
    is_pattern: bool = False


class PendingCall(Struct, frozen=True):
    """A tool call whose result has not yet been read from the transcript."""

    id: str
    tool: str
    arguments: Mapping[str, Any]
    asked: int
    folder: str
    request: Request


class Call(Struct, frozen=True):
    """A tool call that succeeded."""

    #: The call's id, which is the same in every copy of the transcript.
    id: str
    #: When the call began and ended, in Unix milliseconds. It may wait for permission, so the file changed at `done`.
    asked: int
    done: int
    request: Request
    touches: list[Touch]
    #: In a fork's copy of a call, the session that made it.
    made_in: str = ""
    #: Whether relative paths were resolved in a local folder, which the agent may have known by another path.
    has_local_paths: bool = False
