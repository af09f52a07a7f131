"""What the digest and Forgotten list: things that happened, each in a sentence."""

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
    #: A value.
    CHANGED = "changed"
    EDITED = "edited"
    ADDED = "added"
    MOVED = "moved"
    RENAMED = "renamed"
    #: Removed, and there again since.
    RETURNED = "returned"
    #: Counters that tick, generated files, trimming on purpose, and the user's own repairs.
    ROUTINE = "routine"

    @property
    def is_folded(self) -> bool:
        """Whether it asks for no look."""
        return self in (ItemKind.RENAMED, ItemKind.RETURNED, ItemKind.ROUTINE)


class Item(Struct, frozen=True):
    kind: ItemKind
    #: The file that it is most about, and others that it touched.
    file: str
    files: tuple[str, ...]
    is_loaded: bool
    summary: str
    #: Some of the text, as one plain line.
    excerpt: str
    first_day: str
    last_day: str
    #: Its revision in words, or how many it has, and the message of the one that did most of it.
    revision_name: str
    message: str
    #: The first and last step, unless only the snapshots between commits know of it.
    steps: tuple[int, int] | None
    #: Where to read the first of its entries.
    place: Passage
    #: The ids of the changes to show, how many it has in all, and the ids of those that can be undone, if not too many.
    shown: tuple[str, ...]
    size: int
    undoable: tuple[str, ...]
    #: Those of its event, by which it is marked as fine.
    keys: tuple[str, ...]
    #: The session that did most of it.
    session: Author | None = None

    def is_fine(self, marked: Container[str]) -> bool:
        return all(key in marked for key in self.keys)


class Digest(Struct, frozen=True):
    #: Gravest first.
    items: list[Item] = []
    #: The first and last step that it covers, if it covers any, and their days.
    steps: tuple[int, int] | None = None
    days: tuple[str, str] = ("", "")
    #: How many changes there were, by kind.
    counts: dict[str, int] = {}
    #: Whether there are steps after it.
    has_later: bool = False

    def open_items(self, marked: Container[str]) -> list[Item]:
        return [item for item in self.items if not item.kind.is_folded and not item.is_fine(marked)]


class Forgotten(Struct, frozen=True):
    items: list[Item] = []
    #: Of all that match, listed or not.
    events: int = 0
    entries: int = 0
