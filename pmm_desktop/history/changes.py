"""A change: what one revision did to one entry."""

from collections.abc import Callable
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.history.revision import Revision
from pmm_desktop.history.sessions.model import Author
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.parsing.identity import short_id

#: A change's id begins with this many digits of the revision that it was made to.
PREFIX_DIGITS = 7
_HASH_DIGITS = 9


class ChangeKind(StrEnum):
    ADDED = "added"
    EDITED = "edited"
    MOVED = "moved"
    REMOVED = "removed"


class EntryReference(Struct, frozen=True, array_like=True, gc=False):
    path: str
    id: int
    #: The key of the delta that has the entry, and the entry's position among that delta's added or removed ones.
    delta: int
    position: int


class ChangeRecord(Struct, frozen=True, array_like=True, gc=False):
    """A `Change` as the index database stores it, with references to the old and new entry instead of their text."""

    kind: ChangeKind
    #: The file that has the entry afterwards or, for a removal, the file that had it.
    file: str
    line: int
    entry_kind: Kind
    #: The old and the new entry. A move has no `after` if the text lives on in another entry.
    before: EntryReference | None
    after: EntryReference | None
    #: Whether the agent trims or replaces such an entry on purpose.
    expected: bool = False
    #: The text that was cut, if an edit removed only part of an entry.
    part: str = ""


#: A function that loads an entry that a delta added (True) or removed (False).
ReadEntry = Callable[[EntryReference, bool], Entry]
FindAuthor = Callable[["Change"], Author | None]


def id_prefix(revision: Revision) -> str:
    """Return the prefix that the ids of all a revision's changes begin with."""
    return revision.change_prefix or revision.base[:PREFIX_DIGITS].ljust(PREFIX_DIGITS, "0")


class Change(Struct, frozen=True, gc=False):
    """One addition, edit, move or removal of an entry. The entry's text is loaded from the index on demand."""

    revision: Revision
    record: ChangeRecord
    read_entry: ReadEntry
    find_author: FindAuthor

    @property
    def author(self) -> Author | None:
        """The agent's session that made the change, if that is known."""
        return self.find_author(self)

    @property
    def kind(self) -> ChangeKind:
        return self.record.kind

    @property
    def file(self) -> str:
        return self.record.file

    @property
    def origin(self) -> str:
        """The file that had the entry before the change or, for an addition, the file that got it."""
        return self.record.before.path if self.record.before else self.record.file

    @property
    def id(self) -> str:
        """The change's id. It is based on the parent revision, so an uncommitted change keeps its id once committed."""
        record, before, after = self.record, self.record.before, self.record.after
        line = 0 if before and after else record.line  # An edited entry moves with all that is added above it.
        sides = f"{before and before.id} {after and after.id} {self.origin} {record.file}"
        return id_prefix(self.revision) + short_id(f"{record.kind} {line} {bool(record.part)} {sides}")[:_HASH_DIGITS]

    @property
    def can_be_undone(self) -> bool:
        """Whether the change is a removal, an edit or a move to another file, whose old text an undo could put back."""
        return self.kind in (ChangeKind.REMOVED, ChangeKind.EDITED) or self.origin != self.file

    @property
    def expected(self) -> bool:
        return self.record.expected

    @property
    def old_entry(self) -> Entry | None:
        if not self.record.before:
            return None
        entry = self.read_entry(self.record.before, False)
        return replace(entry, text=self.record.part, line=self.record.line) if self.record.part else entry

    @property
    def new_entry(self) -> Entry | None:
        return self.read_entry(self.record.after, True) if self.record.after else None

    @property
    def entry(self) -> Entry:
        """The entry after the change or, if there is none (as after a removal), the entry as it last was."""
        entry = self.new_entry or self.old_entry
        assert entry
        return entry
