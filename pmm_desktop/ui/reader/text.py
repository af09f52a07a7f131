"""The Reader's view of a file: a table row for each entry (such as a paragraph), with dates in the margin."""

from PySide6.QtCore import QPoint, Qt, QUrl, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QResizeEvent,
    QTextCursor,
    QTextDocument,
    QTextTable,
)
from PySide6.QtWidgets import QTextBrowser

from pmm_desktop.reader.extract import Block, Extract
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import day_text
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.words import CJK_CHARACTER
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.styles import text_style
from pmm_desktop.ui.theme import SIZES, current_theme, font

_INDENT = 18
_PADDING = 4
#: Room for a date. Left to itself, Qt would give the margin up to half of a narrow Reader.
_MARGIN_WIDTH = 84
_MOST_IN_VIEW = 40


class ReaderText(QTextBrowser):
    link_followed = Signal(object)
    entry_picked = Signal(Passage)
    #: Asks to erase the selected text, which it carries.
    forgetting_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.extract = Extract(Passage(""))
        #: The extract's blocks, without a heading that only repeats its title.
        self.blocks: list[Block] = []
        self.marked: int | None = None
        #: Keeps the marked entry in view until the user scrolls or picks, since the panel may be sized after the text.
        self._follows_mark = False
        self.setAccessibleName("The note. Up and Down move between lines, and Tab between links.")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setIndentWidth(_INDENT)
        self.document().setDocumentMargin(0)
        self.setViewportMargins(SIZES.margin - _PADDING, 0, SIZES.gap, 0)
        self.anchorClicked.connect(self._follow)
        self.verticalScrollBar().actionTriggered.connect(self._stop_following)

    @property
    def marked_place(self) -> Passage | None:
        if self.marked is None:
            return None
        block = self.blocks[self.marked]
        return Passage(self.extract.place.file, block.line, self.extract.place.revision, block.text)

    @property
    def line_being_read(self) -> int:
        """The chosen line or else, in a note too long for the view, the one in its middle. Otherwise 0."""
        if self.marked is not None:
            return self.blocks[self.marked].line
        if not (self.verticalScrollBar().maximum() and (table := self._table())):
            return 0
        middle = self.cursorForPosition(QPoint(_PADDING, self.viewport().height() // 2))
        return self.blocks[max(0, table.cellAt(middle).row())].line

    def loadResource(self, _type: int, _name: QUrl | str) -> None:
        """Load nothing, so that a note can't make Qt open an image or a file by naming it."""

    def show_extract(self, extract: Extract, *, in_place: bool) -> None:
        """Show a file, or part of a long one. `in_place` keeps the scroll position, for an update of the same text."""
        anchors = self._blocks_in_view() if in_place else {}
        self.extract, marked_line = extract, extract.marked.line if extract.marked else 0
        self.blocks = [block for block in extract.blocks if block.line == marked_line or not _is_title(block, extract)]
        self._stop_following()
        self.document().setDefaultStyleSheet(text_style(current_theme()))
        self.document().setDefaultFont(font(SIZES.prose))
        self.marked = next((at for at, block in enumerate(self.blocks) if block.line == marked_line), None)
        self.setHtml(self._html(extract))
        # Shading is applied here, since a list would inherit a colour given in the HTML and keep it.
        for at in range(len(self.blocks)):
            if self._color(at) != current_theme().ground:
                self._shade(at)
        if in_place:
            self._scroll_back_to(anchors)
        else:
            self._follows_mark = True
            self._scroll_to_mark()

    def _blocks_in_view(self) -> dict[tuple[str, int], int]:
        """By its text and line, how far below the top of the view each block in it is."""
        top, table = self.verticalScrollBar().value(), self._table()
        if not (top and table):
            return {}
        first = max(0, table.cellAt(self.cursorForPosition(QPoint(_PADDING, 0))).row())
        shown = enumerate(self.blocks[first : first + _MOST_IN_VIEW], first)
        return {(block.text, block.line): self._top_of(at) - top for at, block in shown}

    def _scroll_back_to(self, anchors: dict[tuple[str, int], int]) -> None:
        """Put the first block that was in view, and is still there, where it was."""
        for (text, line), offset in anchors.items():
            if copies := [at for at, block in enumerate(self.blocks) if block.text == text]:
                at = min(copies, key=lambda at: abs(self.blocks[at].line - line))
                self.document().size()  # Lays out all of it, or the scroll bar would still be too short.
                self.verticalScrollBar().setValue(self._top_of(at) - offset)
                return

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._scroll_to_mark()

    def mark(self, at: int) -> None:
        self._stop_following()
        before, self.marked = self.marked, at
        for changed in {before, at} - {None}:
            self._shade(changed or 0)
        self.entry_picked.emit(self.marked_place)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, selected = self.createStandardContextMenu(), self._selected_text()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addSeparator()
        menu.addAction("Forget this text…", lambda: self.forgetting_wanted.emit(selected)).setEnabled(bool(selected))
        menu.popup(event.globalPos())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        is_link = bool(self.anchorAt(at))
        super().mouseReleaseEvent(event)
        if not is_link and not self.textCursor().hasSelection() and (table := self._table()):
            cell = table.cellAt(self.cursorForPosition(at))
            if cell.isValid():
                self.mark(cell.row())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Down.value: 1, Qt.Key.Key_Up.value: -1}.get(event.key(), 0)
        at = 0 if self.marked is None else self.marked + step
        if step and 0 <= at < len(self.blocks):
            self.mark(at)
            self.verticalScrollBar().setValue(self._top_of(at) - self.height() // 3)
        else:
            super().keyPressEvent(event)

    def _selected_text(self) -> str:
        """Return the selected text, widened to whole words, and without the dates in the margin.

        If the selection spans several entries or table cells, return the markdown source of those entries.
        """
        cursor, table = self.textCursor(), self._table()
        if not (table and cursor.hasSelection()):
            return ""
        start = max(cursor.selectionStart(), table.firstPosition())
        stop = min(cursor.selectionEnd(), table.lastPosition())
        first, last = table.cellAt(start), table.cellAt(stop)
        blocks = self.blocks[first.row() : last.row() + 1]
        text = cursor.selection().toPlainText()
        # A row is shown with the names of its columns, which its line doesn't have.
        is_several_cells = "\n" in text and blocks[0].text.lstrip().startswith("|")
        if first != last or first.column() or is_several_cells:
            return "\n".join(block.text for block in blocks)
        while _is_inside_a_word(self.document(), start):
            start -= 1
        while _is_inside_a_word(self.document(), stop):
            stop += 1
        cursor.setPosition(start)
        cursor.setPosition(stop, QTextCursor.MoveMode.KeepAnchor)
        return cursor.selection().toPlainText()

    def _scroll_to_mark(self) -> None:
        if self._follows_mark and self.marked is not None and self._table():
            self.verticalScrollBar().setValue(self._top_of(self.marked) - self.height() // 4)

    def _stop_following(self) -> None:
        self._follows_mark = False

    def _html(self, extract: Extract) -> str:
        if not self.blocks:
            return f'<p align="center" style="margin: 40px 16px">{span("quiet", extract.notice)}</p>'
        rows, written = [], ""
        has_days = len({block.written for block in self.blocks}) > 1 or any(block.edits for block in self.blocks)
        width = _MARGIN_WIDTH if has_days else 1
        for block in self.blocks:
            margin = _margin(block, is_new_day=block.written != written) if has_days else ""
            text = f'<td style="padding-left: {_PADDING + block.depth * _INDENT}px">{block.html}</td>'
            rows.append(f'<tr>{text}<td class="margin" align="right" width="{width}">{margin}</td></tr>')
            written = block.written
        earlier = f'<p align="center"><a href="line:{extract.earlier}">Earlier lines</a></p>' if extract.earlier else ""
        later = f'<p align="center"><a href="line:{extract.later}">Later lines</a></p>' if extract.later else ""
        return f'{earlier}<table width="100%" cellspacing="0" cellpadding="{_PADDING}">{"".join(rows)}</table>{later}'

    def _table(self) -> QTextTable | None:
        frames = self.document().rootFrame().childFrames()
        return next((frame for frame in frames if isinstance(frame, QTextTable)), None)

    def _top_of(self, at: int) -> int:
        table = self._table()
        assert table
        block = table.cellAt(at, 0).firstCursorPosition().block()
        return round(self.document().documentLayout().blockBoundingRect(block).top())

    def _color(self, at: int) -> str:
        theme, block, unloaded = current_theme(), self.blocks[at], self.extract.unloaded
        if unloaded and block.last_line >= unloaded.first and block.line <= unloaded.last:
            return theme.tint(theme.warning, 0.3) if at == self.marked else theme.marked
        return theme.tint(theme.accent, 0.13) if at == self.marked else theme.ground

    def _shade(self, at: int) -> None:
        table = self._table()
        for cell in (table.cellAt(at, 0), table.cellAt(at, 1)) if table else ():
            look = cell.format()
            look.setBackground(QColor(self._color(at)))
            cell.setFormat(look)

    def _follow(self, url: QUrl) -> None:
        number, place = int(url.path()), self.extract.place
        target = self.extract.targets[number] if url.scheme() == "link" else Passage(place.file, number, place.revision)
        self.link_followed.emit(target)


def _is_inside_a_word(document: QTextDocument, position: int) -> bool:
    around = document.characterAt(position - 1) + document.characterAt(position)
    return around.isalnum() and not CJK_CHARACTER.search(around)


def _is_title(block: Block, extract: Extract) -> bool:
    return block.text.startswith("# ") and plain_text(block.text) == extract.title and len(extract.blocks) > 1


def _margin(block: Block, *, is_new_day: bool) -> str:
    """The day on which a block was written, where that differs from the one above, or where it was edited since."""
    written = day_text(block.written) if block.written and (is_new_day or block.edits) else ""
    return span("small", f"{written} ✎" if block.edits else written)
