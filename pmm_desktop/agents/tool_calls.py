"""What a transcript says of a tool call, in the same terms for every agent."""

from enum import StrEnum

from msgspec import Struct


class Action(StrEnum):
    READ = "read"
    #: A search gave some of the file's text.
    SEARCH = "search"
    WRITE = "write"
    EDIT = "edit"
    #: A search gave only its name.
    LIST = "list"
    #: The agent was given it without asking.
    GIVEN = "given"
    #: A shell command names it, and may have done anything with it.
    SHELL = "shell"


class Cause(StrEnum):
    """Who or what a turn of the agent's was working for."""

    PERSON = "person"
    SUBAGENT = "subagent"
    SCHEDULE = "scheduled"
    HEARTBEAT = "heartbeat"
    #: The agent was told to save what it knows before its conversation is shortened.
    FLUSH = "flush"

    @property
    def is_automatic(self) -> bool:
        return self in (Cause.SCHEDULE, Cause.HEARTBEAT)


class Request(Struct, frozen=True):
    text: str = ""
    cause: Cause = Cause.PERSON


class Replacement(Struct, frozen=True, omit_defaults=True):
    old: str
    new: str
    #: Otherwise `old` must stand in the file once.
    everywhere: bool = False


class Hunk(Struct, frozen=True, rename="camel"):
    """A part of a unified diff."""

    old_start: int
    new_start: int
    lines: tuple[str, ...]


class Effect(Struct, frozen=True, omit_defaults=True):
    """What a call shows of a file's text. This is a stored format: see docs/transcripts.md."""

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


class Touch(Struct, frozen=True):
    """What a call did to one markdown file. Paths are absolute, with forward slashes."""

    path: str
    action: Action
    effect: Effect | None = None
    #: The file is gone from its path afterwards, and may be at another.
    removes: bool = False
    moved_to: str = ""
    #: The path has a shell's wildcards, and stands for each file that fits.
    is_pattern: bool = False


class Call(Struct, frozen=True):
    """A tool call that succeeded."""

    #: The same in every copy of the transcript.
    id: str
    #: In Unix milliseconds. A call may wait long for permission, so `done` is when the file changed.
    asked: int
    done: int
    request: Request
    touches: list[Touch]
    #: In a fork's copy of a call, the session that made it.
    made_in: str = ""
    #: Its relative paths were resolved in a folder of this computer, which the agent may have known by another path.
    has_local_paths: bool = False
