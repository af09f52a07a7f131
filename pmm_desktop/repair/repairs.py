"""What the user can ask to have done to a vault, and what comes of it."""

from msgspec import Struct

from pmm_desktop.changes.comparison import Comparison
from pmm_desktop.storage.undo_log import FileEdit, Write
from pmm_desktop.text.passage import Passage


class Restore(Struct, frozen=True, tag=True):
    """Put removed entries back where they were, and take edits back."""

    #: The ids of the changes.
    changes: tuple[str, ...]
    #: The keys of the plan's choices in which the user wants the other place.
    answers: tuple[str, ...] = ()


class Edit(Struct, frozen=True, tag=True):
    #: An entry, or a line of one.
    place: Passage
    text: str


class Delete(Struct, frozen=True, tag=True):
    """A heading goes with its section."""

    places: tuple[Passage, ...]
    #: Whether an item takes the items inside it along.
    with_children: bool = True


class AddToIndex(Struct, frozen=True, tag=True):
    path: str


class MoveSection(Struct, frozen=True, tag=True):
    """To a note of its own. Its heading stays, with a link to that."""

    heading: Passage


class RemoveCredential(Struct, frozen=True, tag=True):
    """From all of today's files."""

    #: That of its finding.
    key: str


class MendText(Struct, frozen=True, tag=True):
    """Take line numbers out of a note, and undo a wrong encoding."""

    path: str


Repair = Restore | Edit | Delete | AddToIndex | MoveSection | RemoveCredential | MendText


class ForgetCredential(Struct, frozen=True, tag=True):
    """Forget a credential's value, without the value ever being passed around."""

    key: str


class ForgetAgain(Struct, frozen=True, tag=True):
    """Take forgotten text out of a note that still has it, or has it again."""

    place: Passage


ToForget = str | ForgetCredential | ForgetAgain


class Suggestion(Struct, frozen=True):
    """A repair that would make room in a loaded file."""

    text: str
    #: In the unit of the file's limit.
    saves: int
    repair: Delete | MoveSection


class Choice(Struct, frozen=True):
    """Two places where restored text could go. The usual one is the one that is safer for its meaning."""

    key: str
    path: str
    usual: str
    other: str
    is_other_chosen: bool


class Plan(Struct, frozen=True):
    """A repair as bytes, from the files as they were when it was made."""

    #: What it will have done: "Restored 3 entries to MEMORY.md".
    report: str
    edits: tuple[FileEdit, ...]
    comparison: Comparison = Comparison()
    #: Says so if it leaves a loaded file over its limit.
    warning: str = ""
    choices: tuple[Choice, ...] = ()


class Forgetting(Struct, frozen=True):
    """What forgetting a text would do. Only `text`, `copies` and `spellings_in_git` show a credential."""

    text: str
    quote: str
    copies: tuple[Passage, ...]
    #: Takes the copies out of the notes.
    plan: Plan
    spellings_in_git: tuple[str, ...]
    #: Sentences that say where it stays, out of the app's reach.
    remains: tuple[str, ...]

    @property
    def places(self) -> list[str]:
        return list(dict.fromkeys(f"{copy.file}:{copy.line}" for copy in self.copies))


class Outcome(Struct, frozen=True):
    write: Write
    #: The files that another program had changed meanwhile. What it wrote is still there.
    merged: tuple[str, ...] = ()

    @property
    def message(self) -> str:
        done = f"Undone: {self.write.report}." if self.write.is_undone else f"{self.write.report}."
        if not self.merged:
            return done
        return f"{done} {', '.join(self.merged)} had changed meanwhile, and the newer text is kept."
