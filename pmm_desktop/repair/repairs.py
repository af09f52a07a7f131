"""The data types for repairs: what the user asks for, the plan that is made from that, and the outcome."""

from msgspec import Struct

from pmm_desktop.changes.comparison import Comparison
from pmm_desktop.storage.undo_log import FileEdit, Write
from pmm_desktop.text.passage import Passage


class Restore(Struct, frozen=True, tag=True):
    """Put removed entries back where they were, and undo edits and moves to another file."""

    #: The ids of the changes.
    changes: tuple[str, ...]
    #: The keys of the plan's choices in which the user wants the other place.
    answers: tuple[str, ...] = ()


class Edit(Struct, frozen=True, tag=True):
    #: The entry, or the line of an entry, that `text` replaces.
    place: Passage
    text: str


class CorrectFact(Struct, frozen=True, tag=True):
    """Edit a line and its copies."""

    edits: tuple[Edit, ...]


class Delete(Struct, frozen=True, tag=True):
    """Delete entries. A heading is deleted with its whole section."""

    places: tuple[Passage, ...]
    #: Whether an item's nested items are deleted too.
    with_children: bool = True


class AddToIndex(Struct, frozen=True, tag=True):
    path: str


class MoveSection(Struct, frozen=True, tag=True):
    """Move a section to a note of its own. The heading stays, with a link to the new note."""

    #: With `only`, line 0 stands for the text above a file's first heading.
    heading: Passage
    #: Where the new note goes: a path that ends in a slash, or "". None for where the agent keeps its notes.
    folder: str | None = None
    #: If given, only these entries move. The rest of the section stays under its headings.
    only: tuple[Passage, ...] = ()


class ArchiveLines(Struct, frozen=True, tag=True):
    """Move entries of one file to a new note in the archive. No link stays behind."""

    places: tuple[Passage, ...]


class ShortLine(Struct, frozen=True):
    #: A line of an index, and the note that it leads to.
    place: Passage
    note: str
    #: The start of the line, which stays.
    text: str


class ShortenIndexLines(Struct, frozen=True, tag=True):
    """Shorten lines of one index. What a line said is added to its note, unless the note has the lost part already."""

    lines: tuple[ShortLine, ...]


class MoveAboveCut(Struct, frozen=True, tag=True):
    """Move an entry that the agent's limit cuts off, with its nested items, to where it is loaded."""

    place: Passage


class RemoveCredential(Struct, frozen=True, tag=True):
    """Remove a credential from all of today's files."""

    #: The key of the finding that reported the credential.
    key: str


class MendText(Struct, frozen=True, tag=True):
    """Repair a garbled note: strip line numbers that were pasted into it, and undo a wrong character encoding."""

    path: str


class Rewrite(Struct, frozen=True, tag=True):
    """Save a whole note from the editor."""

    path: str
    #: The file's bytes when the editor opened it. What the agent has written since then is kept.
    base: bytes
    text: str


class AddNote(Struct, frozen=True, tag=True):
    title: str
    text: str


class Remember(Struct, frozen=True, tag=True):
    """Add a fact where the agent will find it."""

    text: str


class RenameNote(Struct, frozen=True, tag=True):
    path: str
    #: The new file name or, if it has a slash, the new path.
    name: str
    #: The new title. Empty to leave it as it is.
    title: str = ""


class ArchiveNote(Struct, frozen=True, tag=True):
    path: str


class DeleteNote(Struct, frozen=True, tag=True):
    path: str


class NoteCopy(Struct, frozen=True):
    #: The path inside its memory folder.
    path: str
    data: bytes


class TakeNotes(Struct, frozen=True, tag=True):
    """Add the notes of another project. If its index is among them, that is joined to this project's."""

    notes: tuple[NoteCopy, ...]


class AddToGlobal(Struct, frozen=True, tag=True):
    """Add a rule or fact to the file that the agent is given in every project."""

    text: str


class Accept(Struct, frozen=True, tag=True):
    """Make some of a proposal's edits."""

    proposal: str
    #: The positions of the edits in the proposal.
    edits: tuple[int, ...]
    #: For an edit that the owner has changed, its position and the text to write in place of the proposed one.
    own_texts: tuple[tuple[int, str], ...] = ()


NoteRepair = Rewrite | AddNote | Remember | RenameNote | ArchiveNote | DeleteNote | TakeNotes | AddToGlobal
RoomRepair = MoveSection | ArchiveLines | ShortenIndexLines | MoveAboveCut
LineRepair = Restore | Edit | CorrectFact | Delete
SingleRepair = LineRepair | AddToIndex | RemoveCredential | MendText | Accept | RoomRepair | NoteRepair


class Together(Struct, frozen=True, tag=True):
    """Several repairs that one fix makes, such as an edit in each note that has an old path."""

    repairs: tuple[SingleRepair, ...]


Repair = SingleRepair | Together


class ForgetCredential(Struct, frozen=True, tag=True):
    """A request to erase a credential everywhere. It is identified by `key`, so its value is never passed around."""

    key: str


class ForgetAgain(Struct, frozen=True, tag=True):
    """A request to remove text that the user already had the app forget, but that a note still has, or has again."""

    place: Passage


ToForget = str | ForgetCredential | ForgetAgain


class Suggestion(Struct, frozen=True):
    """A way to shrink what the agent is given at the start. Any set of suggestions can be planned together."""

    text: str
    #: The file that shrinks, or that stops importing another.
    path: str
    #: The tokens that are freed, less those of any link that is left behind.
    saves: int
    repairs: tuple[SingleRepair, ...]
    #: Whether it is chosen by default, because the agent is sure to lose nothing.
    is_ticked: bool = False


class Room(Struct, frozen=True):
    """What can be done about the size of an agent's start-up files."""

    suggestions: list[Suggestion]
    #: By path, the rules that don't reach the agent.
    rules_past_the_cut: dict[str, list[Passage]]
    #: By path, the folders that a section of the file can move to, each with its title. The usual one is first.
    folders: dict[str, dict[str, str]]


class Copy(Struct, frozen=True):
    """Another line that states the fact which the user is correcting."""

    place: Passage
    #: The line with the user's correction. Empty if it lacks the words that were changed.
    corrected: str = ""
    #: Why it is not corrected unless the user asks, such as that it is a journal's. Empty if it is.
    caveat: str = ""


class Leaving(Struct, frozen=True):
    """A memory that is to move to another project."""

    #: Its words, as one list item without the bullet.
    text: str
    removal: Delete | DeleteNote
    #: None for a line.
    note: NoteCopy | None = None


class Choice(Struct, frozen=True):
    """Asks the user which of two places restored text should go to: `usual` (the safer default) or `other`."""

    key: str
    path: str
    usual: str
    other: str
    is_other_chosen: bool


class Plan(Struct, frozen=True):
    """A planned repair: each file's bytes when the plan was made, and after the repair."""

    #: The sentence to show afterwards: "Restored 3 entries to MEMORY.md".
    report: str
    edits: tuple[FileEdit, ...]
    comparison: Comparison = Comparison()
    #: What the user may not expect, such as that the repair leaves a loaded file over its limit.
    warning: str = ""
    choices: tuple[Choice, ...] = ()
    #: The proposals that the repair accepts.
    accepted: tuple[Accept, ...] = ()

    @property
    def new_note(self) -> str:
        """The path of the first note that the repair makes, or moves another to. Empty if there is none."""
        return next((edit.path for edit in self.edits if edit.before is None), "")


class Forgetting(Struct, frozen=True):
    """A plan to erase a text from the notes and the app's data.

    Credentials are masked in `quote`, `remains` and the plan's preview. They are not masked in `text`, `copies`,
    `spellings_in_git` or the plan's edits.
    """

    text: str
    quote: str
    copies: tuple[Passage, ...]
    #: The edits that take the copies out of the notes.
    plan: Plan
    spellings_in_git: tuple[str, ...]
    #: Sentences that say where the text remains, out of the app's reach.
    remains: tuple[str, ...]

    @property
    def places(self) -> list[str]:
        return list(dict.fromkeys(f"{copy.file}:{copy.line}" for copy in self.copies))


class Outcome(Struct, frozen=True):
    write: Write
    #: The files that another program had changed meanwhile. That program's changes were kept.
    merged: tuple[str, ...] = ()

    @property
    def message(self) -> str:
        done = f"Undone: {self.write.report}." if self.write.is_undone else f"{self.write.report}."
        if not self.merged:
            return done
        return f"{done} {', '.join(self.merged)} had changed meanwhile, and the newer text is kept."
