"""The data types for the rows of Notes, and for the detail of a row of the Inbox or of History."""

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.comparison import Comparison, Pair
from pmm_desktop.history.sessions.model import Author
from pmm_desktop.proposals.review import Review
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


class ShownEdit(Struct, frozen=True):
    """One edit of a proposal."""

    position: int
    #: Where it applies today. It has no line for a new note or if it is out of date, and no file for a subject.
    place: Passage
    title: str
    caption: str
    pairs: list[Pair]
    #: The text that is replaced, and the one that the owner may change. Neither is masked, as in the editor.
    old_text: str
    new_text: str
    #: Why it is out of date. Empty if it applies.
    obstacle: str
    is_changed: bool
    is_a_move: bool = False


class ProposalPage(Struct, frozen=True):
    #: The model that wrote it. Empty if an agent did.
    model: str
    reason: str
    #: A quote has line 0 if its note no longer has it.
    evidence: list[Passage]
    #: Those that are not accepted yet.
    edits: list[ShownEdit]
    accepted: int
    #: Of the ticked edits. None if there are none or they can't be made together, for the reason `problem`.
    review: Review | None
    problem: str
    #: The titles of the other proposals that accepting the ticked edits would put out of date.
    rivals: list[str]
