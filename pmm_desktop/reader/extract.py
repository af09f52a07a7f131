"""The data types for an extract: the part of one file that the Reader pane shows."""

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.agents.limits import Unloaded
from pmm_desktop.agents.source import Loads
from pmm_desktop.changes.change_list import ChangeRow
from pmm_desktop.context.use import NoteUse
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.passage import Passage, Reference, Target


class Block(Struct, frozen=True):
    line: int
    last_line: int
    text: str
    html: str
    #: The day on which the entry was first written, if history knows it.
    written: str
    edits: int
    #: How many lists it is nested in.
    depth: int = 0


class Version(Struct, frozen=True):
    """One revision that changed a note."""

    place: Passage
    day: str
    #: Such as "First written" or "Changed".
    deed: str
    name: str
    message: str


class Extract(Struct, frozen=True):
    place: Passage
    #: A line that says which version this is, unless it is the one on disk.
    as_of: str = ""
    blocks: list[Block] = []
    targets: list[Target] = []
    #: The entry at the place, and the changes that made it what it is.
    marked: Entry | None = None
    life: list[ChangeRow] = []
    #: A line in the stretch before, and in the one after; 0 where the file ends.
    earlier: int = 0
    later: int = 0
    unloaded: Unloaded | None = None
    links: list[Reference] = []
    backlinks: list[Reference] = []
    #: Why there are no blocks.
    notice: str = ""
    #: None without transcripts.
    use: NoteUse | None = None
    title: str = ""
    #: The role of today's note at this path. None if there is none.
    role: Role | None = None
    #: Whether the agent is given the marked line or, with none, the note. And why, in a few words.
    loads: Loads | None = None
    reason: str = ""
    #: Whether another project records the note, and so has its history.
    is_borrowed: bool = False
    #: The revisions that changed the note, newest first.
    versions: list[Version] = []
