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
    #: The delta that has the entry, and its position among that delta's added or removed ones.
    delta: int
    position: int


class ChangeRecord(Struct, frozen=True, array_like=True, gc=False):
    """A change as the index stores it."""

    kind: ChangeKind
    #: Where the entry is afterwards or, if it went, where it was.
    file: str
    line: int
    entry_kind: Kind
    #: The entry that went and the one that came. A move has no `after` if the text lives on in another entry.
    before: EntryReference | None
    after: EntryReference | None
    #: Trimming that the agent does on purpose.
    expected: bool = False
    #: For a removal of only some of an entry, which goes with an edit: the text that was cut.
    part: str = ""


#: Gives an entry that a delta added, or one that it removed.
ReadEntry = Callable[[EntryReference, bool], Entry]
FindAuthor = Callable[["Change"], Author | None]


def id_prefix(revision: Revision) -> str:
    """What the ids of all its changes begin with."""
    return revision.change_prefix or revision.base[:PREFIX_DIGITS].ljust(PREFIX_DIGITS, "0")


class Change(Struct, frozen=True, gc=False):
    """Its entries are read from the index when they are asked for."""

    revision: Revision
    record: ChangeRecord
    read_entry: ReadEntry
    find_author: FindAuthor

    @property
    def author(self) -> Author | None:
        """The session that made it, if that is known."""
        return self.find_author(self)

    @property
    def kind(self) -> ChangeKind:
        return self.record.kind

    @property
    def file(self) -> str:
        return self.record.file

    @property
    def origin(self) -> str:
        """The file that had the entry before, or that got it first."""
        return self.record.before.path if self.record.before else self.record.file

    @property
    def id(self) -> str:
        """It begins with the revision that the change was made to, so it stays the same once that is committed."""
        record, before, after = self.record, self.record.before, self.record.after
        line = 0 if before and after else record.line  # An edited entry moves with all that is added above it.
        sides = f"{before and before.id} {after and after.id} {self.origin} {record.file}"
        return id_prefix(self.revision) + short_id(f"{record.kind} {line} {bool(record.part)} {sides}")[:_HASH_DIGITS]

    @property
    def can_be_undone(self) -> bool:
        """Whether it took text out of a file."""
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
        """As it became or, if it went, as it last was."""
        entry = self.new_entry or self.old_entry
        assert entry
        return entry
