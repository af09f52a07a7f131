"""The data types for the digest (a period's summary) and the Forgotten list (the text that is gone from the notes)."""

from collections.abc import Container
from enum import StrEnum

from msgspec import Struct

from pmm_desktop.history.sessions.model import Author
from pmm_desktop.text.passage import Passage

MOST_ITEMS = 20


class ItemKind(StrEnum):
    LOST = "lost"
    REVERSED = "reversed"
    #: Moved out of a loaded file, to one that is not.
    UNLOADED = "unloaded"
    #: A value was changed, such as a number or a field.
    CHANGED = "changed"
    EDITED = "edited"
    ADDED = "added"
    MOVED = "moved"
    RENAMED = "renamed"
    #: Removed, and since put back.
    RETURNED = "returned"
    #: Counters that tick, generated files, trimming on purpose, and the user's own repairs.
    ROUTINE = "routine"

    @property
    def is_folded(self) -> bool:
        """Whether items of this kind need no attention, and so are shown collapsed."""
        return self in (ItemKind.RENAMED, ItemKind.RETURNED, ItemKind.ROUTINE)


class Item(Struct, frozen=True):
    kind: ItemKind
    #: The item's main file, and all the files that it touched.
    file: str
    files: tuple[str, ...]
    is_loaded: bool
    summary: str
    #: Some of the text, as one plain line.
    excerpt: str
    first_day: str
    last_day: str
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
    #: The event's keys, by which the item is marked as fine.
    keys: tuple[str, ...]
    #: The session that made most of the changes.
    session: Author | None = None

    def is_fine(self, marked: Container[str]) -> bool:
        return all(key in marked for key in self.keys)


class Digest(Struct, frozen=True):
    #: The items, most serious first.
    items: list[Item] = []
    #: The first and last history step that the digest covers, if it covers any, and their days.
    steps: tuple[int, int] | None = None
    days: tuple[str, str] = ("", "")
    #: How many changes there were, by kind.
    counts: dict[str, int] = {}
    #: Whether the history has steps after those.
    has_later: bool = False

    def open_items(self, marked: Container[str]) -> list[Item]:
        return [item for item in self.items if not item.kind.is_folded and not item.is_fine(marked)]


class Forgotten(Struct, frozen=True):
    items: list[Item] = []
    #: The number of all matching events and entries, whether they are listed or not.
    events: int = 0
    entries: int = 0
