"""The editor of a whole note. It keeps what was typed and not saved, also while other notes are read."""

from pathlib import Path

from msgspec.structs import replace
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from pmm_desktop.repair.repairs import Rewrite
from pmm_desktop.ui.reader.highlighter import Highlighter
from pmm_desktop.ui.theme import SIZES, font
from pmm_desktop.ui.widgets import typed_text

#: Highlighting a note with more characters would stall the window as it opens.
_MOST_HIGHLIGHTED = 200_000


class Editor(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        #: The note as it was when editing began, and its project. None while no note is being edited.
        self.source: Rewrite | None = None
        self._root = Path()
        #: By project and path, each note that was left unsaved: as it was, and the text that was typed.
        self.drafts: dict[tuple[Path, str], tuple[Rewrite, str]] = {}
        self.setAccessibleName("The note's markdown. Ctrl+S saves, and Escape cancels.")
        self.setFont(font(SIZES.prose))
        self.highlighter = Highlighter(self.document())

    @property
    def typed(self) -> str:
        return typed_text(self)

    @property
    def is_changed(self) -> bool:
        return self.source is not None and self.typed != self.source.text

    @property
    def rewrite(self) -> Rewrite:
        assert self.source
        return replace(self.source, text=self.typed)

    @property
    def unsaved(self) -> list[str]:
        """The paths of the notes with text that was typed and not saved."""
        return [*([self.source.path] if self.source and self.is_changed else []), *(path for _, path in self.drafts)]

    def begin(self, root: Path, source: Rewrite, line: int) -> None:
        """Edit a note, or go on with its draft. The cursor is at the end of `line`, or with 0 of the note."""
        self._root = root
        self.source, text = self.drafts.pop((root, source.path), (source, source.text))
        self.highlighter.setDocument(self.document() if len(text) <= _MOST_HIGHLIGHTED else None)
        self.setPlainText(text)
        last = self.blockCount() - text.endswith("\n")
        cursor = QTextCursor(self.document().findBlockByNumber(max(0, min(line or last, last) - 1)))
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock)
        self.setTextCursor(cursor)

    def end(self, *, keeps_draft: bool) -> None:
        if keeps_draft and self.source and self.is_changed:
            self.drafts[self._root, self.source.path] = self.source, self.typed
        self.source = None
        self.clear()
