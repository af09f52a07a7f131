"""The data types for the rows of Notes, and for the detail of a row of the Inbox or of History."""

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.comparison import Comparison
from pmm_desktop.history.sessions.model import Author
from pmm_desktop.repair.repairs import Repair
from pmm_desktop.text.passage import Passage


class NoteRow(Struct, frozen=True, array_like=True, gc=False):
    path: str
    title: str
    description: str
    #: The type that the note declares, such as "feedback".
    type: str
    role: Role
    size: int
    #: When it last changed, in Unix seconds.
    changed: int
    #: The day of that change, as History gives it.
    day: str
    #: How often the agent has read or found it. None if transcripts can't tell.
    reads: int | None


class Evidence(Struct, frozen=True):
    comparison: Comparison
    #: Where to edit it in today's notes. None if its note is gone.
    today: Passage | None
    author: Author | None = None
    #: For a row of History, the repairs that would undo it.
    undoing: tuple[Repair, ...] = ()
