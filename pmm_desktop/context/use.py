"""How the agent has used notes, by its transcripts."""

from msgspec import Struct

from pmm_desktop.history.sessions.model import Author
from pmm_desktop.text.passage import Passage


class Visit(Struct, frozen=True):
    """What one request did with a note."""

    day: str
    #: In words and in order: "read, edited 3 times".
    deeds: str
    author: Author
    #: The step that it left the note at, if it changed it and that version is known.
    revision: str
    #: It made an edit whose result can't be rebuilt.
    has_gap: bool


class NoteUse(Struct, frozen=True):
    reads: int
    #: How many searches gave some of its text.
    finds: int
    #: Of either.
    last_day: str
    #: The first day that the transcripts cover.
    since: str
    is_loaded: bool
    is_never_read: bool
    #: The latest, newest first.
    visits: list[Visit]


class UnreadNote(Struct, frozen=True):
    path: str
    size: int
    #: The entry of a loaded file that leads to it, and takes room at every start.
    listed_at: Passage | None


class VaultUse(Struct, frozen=True):
    sessions: int
    since: str
    #: Paths that were read or found more than once, with how often.
    most_read: list[tuple[str, int]]
    #: The largest first.
    never_read: list[UnreadNote]
