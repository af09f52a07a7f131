"""An in-memory working copy of a vault's files, in which a repair's edits are collected while it is planned."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from pmm_desktop.files.layout import Layout
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.lines import Lines
from pmm_desktop.repair.repairs import Choice
from pmm_desktop.repair.version import FileVersion, refuse_if_damaged
from pmm_desktop.storage.undo_log import FileEdit
from pmm_desktop.text.alignment import matching
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.mending import salvaged
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count


class Draft:
    def __init__(self, layout: Layout, read: Callable[[str], bytes | None]) -> None:
        """Start with no edits. `read` returns a file's real bytes, forgotten text included, or None if it's missing."""
        self._layout, self._read = layout, read
        self.root = layout.root
        self._before: dict[str, bytes | None] = {}
        self._after: dict[str, bytes | None] = {}
        self._texts: dict[str, tuple[bytes, str]] = {}
        self.choices: list[Choice] = []
        self.warnings: list[str] = []
        #: By its new path, the old path of each note that is moved.
        self.moves: dict[str, str] = {}
        #: By its path, the file that each new note's text was taken out of.
        self.origins: dict[str, str] = {}

    @property
    def edits(self) -> tuple[FileEdit, ...]:
        """One edit for each file that has changed, in the order in which the files were first changed."""
        edits = (FileEdit(path, self._before[path], after) for path, after in self._after.items())
        return tuple(edit for edit in edits if edit.before != edit.after)

    @property
    def where(self) -> str:
        """A phrase for the repair's report: the path of the only changed file, or a count such as "3 files"."""
        edits = self.edits
        return edits[0].path if len(edits) == 1 else count(len(edits), "file")

    def data(self, path: str) -> bytes | None:
        if path not in self._before:
            self._before[path] = self._read(path)
        return self._after.get(path, self._before[path])

    def text(self, path: str) -> str:
        """A note's text as the app shows it, or "" if there is none. Raises PmmError if the note is damaged."""
        data = self.data(path) or b""
        if path not in self._texts or self._texts[path][0] is not data:
            refuse_if_damaged(path, data)
            self._texts[path] = data, to_text(self._layout.redaction.apply(data))
        return self._texts[path][1]

    def version(self, path: str) -> FileVersion:
        if (data := self.data(path)) is None:
            raise PmmError(f"{path} is no longer there.")
        return self.parsed(path, data)

    def parsed(self, path: str, data: bytes) -> FileVersion:
        return FileVersion.of(path, data, self._layout.agent.dialect(path), self._layout.redaction)

    def salvage(self, path: str) -> None:
        """Replace a damaged file's content with the text that can be recovered from it, in UTF-8."""
        if data := self.data(path):
            self.put(path, salvaged(data))

    def put(self, path: str, data: bytes | None) -> None:
        """Give a file new content or, with None, delete it."""
        self.data(path)
        self._after[path] = data

    def move(self, old: str, new: str, data: bytes) -> None:
        self.put(new, data)
        self.put(old, None)
        self.moves[new] = self.origins[new] = old

    def followed(self, places: Sequence[Passage]) -> list[Passage]:
        """Return places in one file with the line numbers that they have after the draft's edits so far.

        A repair finds its text nearest to its line, and with the old number it could take another copy of that text.
        """
        path = places[0].file
        after, before = Lines.of(self.data(path) or b"").all, Lines.of(self._before[path] or b"").all
        lines = {old + 1: new + 1 for old, new in matching(before, after).items()} if before != after else {}
        return [replace(place, line=lines.get(place.line, place.line)) for place in places]

    def is_loaded(self, path: str, line: int) -> bool:
        """Whether a line of a start-up file, as it is in the draft, is within that file's own limit."""
        cut = self._layout.unloaded([path], lambda other: to_text(self.data(other) or b"")).get(path)
        return not (cut and cut.first <= line <= cut.last)

    def has(self, path: str) -> bool:
        """Whether the draft makes or changes a file at `path`, in any letter case."""
        return any(path.lower() == other.lower() for other, data in self._after.items() if data is not None)
