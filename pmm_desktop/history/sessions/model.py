"""The types of the data that is kept from transcripts: sessions, and their accesses to the vault's files."""

import time
from collections.abc import Container
from datetime import date

from msgspec import Struct

from pmm_desktop.agents.tool_calls import Action, Cause, Reading


class Session(Struct, frozen=True):
    """One conversation with the agent, including the work of its subagents."""

    id: str
    #: When the session began, in Unix milliseconds like every time in this module.
    start: int
    title: str = ""
    #: Whether the session ran on a schedule, with no message from a person.
    is_automatic: bool = False


class Access(Struct, frozen=True, array_like=True, gc=False):
    """One tool call's use of one file. `asked` is when the call began, and `done` is when it ended."""

    call: str
    path: str
    session: str
    action: Action
    asked: int
    done: int
    cause: Cause
    #: An excerpt of the request that led to the call, with credentials masked.
    request: str
    #: The id of the stored `Effect`, which has the file's text as the call shows it. Empty if the call shows no text.
    effect: str = ""
    removes: bool = False
    #: The file's new path, if the call moved it within the vault.
    moved_to: str = ""
    after_reading: Reading | None = None

    @property
    def writes(self) -> bool:
        return self.action in (Action.WRITE, Action.EDIT)


class Author(Struct, frozen=True):
    """The session that made a change. If only a note's front matter names the session, just its id is known."""

    session: str
    title: str = ""
    request: str = ""
    cause: Cause | None = None
    after_reading: Reading | None = None


class FileAsFound(Struct, frozen=True, gc=False):
    blob: str
    saved: int


class KeptSessions(Struct, frozen=True):
    """The stored sessions of a vault and their tool calls' file accesses, without the texts of the files."""

    #: A random id that changes whenever any other field does. Empty if nothing is stored.
    edition: str = ""
    sessions: dict[str, Session] = {}
    #: The accesses, in the order in which their calls ended.
    accesses: list[Access] = []
    #: By path, each file as it was when transcripts were first read.
    first_look: dict[str, FileAsFound] = {}

    def later_paths(self, present: Container[str]) -> dict[Access, str]:
        """Map accesses of files that tool calls renamed to the final paths, unless the old path is still `present`."""
        renamed: dict[str, str] = {}
        paths = {}
        for access in reversed(self.accesses):
            if access.moved_to and access.path not in present:
                renamed[access.path] = renamed.get(access.moved_to, access.moved_to)
            if access.path in renamed:
                paths[access] = renamed[access.path]
        return paths

    def author_of(self, access: Access) -> Author:
        title = self.sessions[access.session].title
        return Author(access.session, title, access.request, access.cause, access.after_reading)


def day_of(moment: int) -> str:
    """Return the date of a time in Unix milliseconds, in this computer's time zone, since transcripts name no zone."""
    return date(*time.localtime(max(moment, 0) // 1000)[:3]).isoformat()


class TranscriptStatus(Struct, frozen=True):
    #: The folders of transcripts that are read, or would be read with the user's consent.
    folders: tuple[str, ...] = ()
    are_read: bool = False
    #: How many stored sessions used the vault, and whether any tool call was made on a schedule.
    sessions: int = 0
    has_automatic: bool = False
    #: Whether any step of the time slider comes from transcripts.
    are_steps: bool = False


class Cursor(Struct, frozen=True, omit_defaults=True):
    """The position up to which a transcript has been read. It holds none of the conversation's text."""

    stamp: str = ""
    reader: str = ""
    #: The position of the last record that was read, and that record's checksum.
    last: int = 0
    checksum: int = 0
    marks: tuple[int, ...] = ()
    #: How many records were understood, and how many lines were not valid records.
    understood: int = 0
    damaged: int = 0
    is_empty: bool = True

    @property
    def is_understood(self) -> bool:
        return self.is_empty or self.understood >= max(1, self.damaged)
