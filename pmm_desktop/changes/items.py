"""The data types for the rows of the window's History, and for its filters."""

from collections.abc import Container
from enum import Enum, StrEnum

from msgspec import Struct

from pmm_desktop.history.sessions.model import Author
from pmm_desktop.text.passage import Passage


class ItemKind(StrEnum):
    LOST = "lost"
    REVERSED = "reversed"
    #: Moved out of a loaded file to one that is not or, for a rule, now only said in such a file.
    UNLOADED = "unloaded"
    #: A value was changed, such as a number or a field.
    CHANGED = "changed"
    EDITED = "edited"
    ADDED = "added"
    #: Removed, but still said in a note.
    KEPT = "kept"
    #: Removed for a newer value or wording, or never meant to last.
    REPLACED = "replaced"
    MOVED = "moved"
    RENAMED = "renamed"
    #: Removed, and since put back.
    RETURNED = "returned"
    #: Made by the user, through the app. The digest counts that as routine.
    YOURS = "yours"
    #: Counters that tick, generated files, trimming on purpose, and the user's own repairs.
    ROUTINE = "routine"

    @property
    def is_folded(self) -> bool:
        """Whether items of this kind need no decision, and so are shown dimmed."""
        return self in (ItemKind.RENAMED, ItemKind.RETURNED, ItemKind.YOURS, ItemKind.ROUTINE)


class Item(Struct, frozen=True):
    kind: ItemKind
    #: The item's main file, and all the files that it touched.
    file: str
    files: tuple[str, ...]
    is_loaded: bool
    is_of_documents: bool
    summary: str
    #: Some of the text, as one plain line.
    excerpt: str
    day: str
    #: When its last change was made, in Unix seconds.
    time: int
    #: The revision's name, or the number of revisions, and the message of the one that made most of the changes.
    revision_name: str
    message: str
    #: The first and last history step. None if only snapshots between commits saw the event.
    steps: tuple[int, int] | None
    #: Where to read the entry that serves as the item's example.
    place: Passage
    #: The ids of the changes to show, the number of all changes, and the ids of those that can be undone.
    shown: tuple[str, ...]
    size: int
    undoable: tuple[str, ...]
    #: The event's keys, by which it is stored that the user keeps the change.
    keys: tuple[str, ...]
    #: The session that made most of the changes.
    session: Author | None = None
    #: The note that was added or deleted, if the item is that.
    note: str = ""
    #: Whether the user has since taken out all that it added.
    is_rejected: bool = False

    def is_kept(self, marked: Container[str]) -> bool:
        return all(key in marked for key in self.keys)


class Show(Enum):
    """The filters of History, by their titles."""

    ALL = "All"
    ADDED = "Added"
    CHANGED = "Changed"
    #: The text that is in no note today.
    REMOVED = "Removed"
    YOURS = "Yours"


class Wanted(Struct, frozen=True):
    """Which part of a vault's history to list."""

    show: Show = Show.ALL
    #: Each of these words must be in a change's text or path.
    words: str = ""
    #: The first and last history step. None for all.
    steps: tuple[int, int] | None = None
    most: int = 100


class History(Struct, frozen=True):
    #: Newest day first. Within a day, the user's own changes come first, and then the gravest.
    items: list[Item] = []
    has_more: bool = False
