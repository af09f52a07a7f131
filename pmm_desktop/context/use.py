"""The data types for how the agent has used notes, according to its transcripts."""

from msgspec import Struct

from pmm_desktop.history.sessions.model import Author
from pmm_desktop.text.passage import Passage


class Visit(Struct, frozen=True):
    """The agent's use of one note while it answered one request."""

    day: str
    #: The actions in words and in order: "read, edited 3 times".
    deeds: str
    author: Author
    #: The revision that the visit left the note at, if it changed the note and that version is known.
    revision: str
    #: Whether the visit made an edit whose result can't be rebuilt.
    has_gap: bool


class NoteUse(Struct, frozen=True):
    reads: int
    #: How many searches returned some of the note's text.
    finds: int
    #: The day of the last read or find.
    last_day: str
    #: The first day that the transcripts cover.
    since: str
    is_loaded: bool
    is_never_read: bool
    #: The latest visits, newest first.
    visits: list[Visit]


class UnreadNote(Struct, frozen=True):
    path: str
    size: int
    #: The entry of a loaded file that links to the note, and so takes room at every start.
    listed_at: Passage | None


class VaultUse(Struct, frozen=True):
    sessions: int
    since: str
    #: Paths that were read or found more than once, with how often.
    most_read: list[tuple[str, int]]
    #: The notes that the agent never read, largest first.
    never_read: list[UnreadNote]
