"""What is kept of transcripts: sessions, and their accesses to the vault's files."""

import time
from collections.abc import Container
from datetime import date

from msgspec import Struct

from pmm_desktop.agents.tool_calls import Action, Cause


class Session(Struct, frozen=True):
    """One conversation with the agent. What its subagents did counts as its own."""

    id: str
    #: In Unix milliseconds, as every time here is.
    start: int
    title: str = ""
    #: It ran on a schedule, and the person had no turn in it.
    is_automatic: bool = False


class Access(Struct, frozen=True, array_like=True, gc=False):
    """What one call did to one file."""

    call: str
    path: str
    session: str
    action: Action
    asked: int
    done: int
    cause: Cause
    #: An excerpt, with credentials masked.
    request: str
    #: The id of what it shows of the file's text. Empty if it shows none.
    effect: str = ""
    removes: bool = False
    #: Where a file that it removes is afterwards, if that is in the vault.
    moved_to: str = ""

    @property
    def writes(self) -> bool:
        return self.action in (Action.WRITE, Action.EDIT)


class Author(Struct, frozen=True):
    """The session that made a change. Only its id is known if a note names it and no transcript does."""

    session: str
    title: str = ""
    request: str = ""
    cause: Cause | None = None


class FileAsFound(Struct, frozen=True, gc=False):
    blob: str
    saved: int


class KeptSessions(Struct, frozen=True):
    """All that a vault's store has, but for the texts."""

    #: Changes whenever any of the rest does. Empty if nothing is kept.
    edition: str = ""
    sessions: dict[str, Session] = {}
    #: In the order in which they were done.
    accesses: list[Access] = []
    #: By path, each file as it was when transcripts were first read.
    first_look: dict[str, FileAsFound] = {}

    def later_paths(self, present: Container[str]) -> dict[Access, str]:
        """For each access whose file was renamed afterwards, its last name. `present` has today's paths."""
        renamed: dict[str, str] = {}
        paths = {}
        for access in reversed(self.accesses):
            if access.moved_to and access.path not in present:
                renamed[access.path] = renamed.get(access.moved_to, access.moved_to)
            if access.path in renamed:
                paths[access] = renamed[access.path]
        return paths

    def author_of(self, access: Access) -> Author:
        return Author(access.session, self.sessions[access.session].title, access.request, access.cause)


def day_of(moment: int) -> str:
    """On this computer's clock. Transcripts don't say where they were written."""
    return date(*time.localtime(max(moment, 0) // 1000)[:3]).isoformat()


class TranscriptStatus(Struct, frozen=True):
    #: Those that are read, or would be with the user's consent.
    folders: tuple[str, ...] = ()
    are_read: bool = False
    #: There are some, and the user has not been asked.
    are_on_offer: bool = False
    #: How many that used the vault are kept, and whether any call was made on a schedule.
    sessions: int = 0
    has_automatic: bool = False
    #: Whether any step of the slider comes from them.
    are_steps: bool = False


class Cursor(Struct, frozen=True, omit_defaults=True):
    """How far a transcript has been read. It has nothing of what was said."""

    stamp: str = ""
    reader: str = ""
    #: The position of the last record that was taken, and its checksum.
    last: int = 0
    checksum: int = 0
    marks: tuple[int, ...] = ()
    #: How many records were understood, and how many lines were no record.
    understood: int = 0
    damaged: int = 0
    is_empty: bool = True

    @property
    def is_understood(self) -> bool:
        return self.is_empty or self.understood >= max(1, self.damaged)
