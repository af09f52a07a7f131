"""The Reader's view of a file: a table row for each entry (such as a paragraph), with dates in the margin."""

from datetime import date

from PySide6.QtCore import Qt, QUrl, Signal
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
from pmm_desktop.text.words import CJK_CHARACTER
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.theme import current_theme


class ReaderText(QTextBrowser):
    link_followed = Signal(object)
    entry_picked = Signal(Passage)
    #: Asks to erase the selected text, which it carries.
    forgetting_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.extract = Extract(Passage(""))
        self.marked: int | None = None
        #: Keeps the marked entry in view until the user scrolls or picks, since the panel may be sized after the text.
        self._follows_mark = False
        self.setAccessibleName("File. Up and Down move between entries, and Tab between links.")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setIndentWidth(18)
        self.anchorClicked.connect(self._follow)
        self.verticalScrollBar().actionTriggered.connect(self._stop_following)

    @property
    def marked_place(self) -> Passage | None:
        if self.marked is None:
            return None
        block = self.extract.blocks[self.marked]
        return Passage(self.extract.place.file, block.line, self.extract.place.revision, block.text)

    def loadResource(self, _type: int, _name: QUrl | str) -> None:
        """Load nothing, so that a note can't make Qt open an image or a file by naming it."""

    def show_extract(self, extract: Extract, *, in_place: bool) -> None:
        """Show a file, or part of a long one. `in_place` keeps the scroll position, for an update of the same text."""
        position, self.extract = self.verticalScrollBar().value(), extract
        self._stop_following()
        self.document().setDefaultStyleSheet(current_theme().text_style)
        self.marked = next((at for at, block in enumerate(extract.blocks) if block.line == extract.place.line), None)
        self.setHtml(self._html(extract))
        # Shading is applied here, since a list would inherit a colour given in the HTML and keep it.
        for at in range(len(extract.blocks)):
            if self._color(at) != current_theme().ground:
                self._shade(at)
        if in_place:
            self.verticalScrollBar().setValue(position)
        else:
            self._follows_mark = True
            self._scroll_to_mark()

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
        if step and 0 <= at < len(self.extract.blocks):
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
        blocks = self.extract.blocks[first.row() : last.row() + 1]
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
        if not extract.blocks:
            return f'<p align="center" style="margin: 40px 16px">{span("quiet", extract.notice)}</p>'
        rows, written = [], ""
        for block in extract.blocks:
            margin = _margin(block, is_new_day=block.written != written)
            cells = f'<td width="100%">{block.html}</td><td class="margin" align="right">{margin}</td>'
            rows.append(f"<tr>{cells}</tr>")
            written = block.written
        earlier = f'<p align="center"><a href="line:{extract.earlier}">Earlier lines</a></p>' if extract.earlier else ""
        later = f'<p align="center"><a href="line:{extract.later}">Later lines</a></p>' if extract.later else ""
        return f'{earlier}<table width="100%" cellspacing="0" cellpadding="4">{"".join(rows)}</table>{later}'

    def _table(self) -> QTextTable | None:
        frames = self.document().rootFrame().childFrames()
        return next((frame for frame in frames if isinstance(frame, QTextTable)), None)

    def _top_of(self, at: int) -> int:
        table = self._table()
        assert table
        block = table.cellAt(at, 0).firstCursorPosition().block()
        return round(self.document().documentLayout().blockBoundingRect(block).top())

    def _color(self, at: int) -> str:
        theme, block, unloaded = current_theme(), self.extract.blocks[at], self.extract.unloaded
        if unloaded and block.last_line >= unloaded.first and block.line <= unloaded.last:
            return theme.tint(theme.warning, 0.3 if at == self.marked else 0.14)
        return theme.tint(theme.accent) if at == self.marked else theme.ground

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


def _margin(block: Block, *, is_new_day: bool) -> str:
    day = date.fromisoformat(block.written) if block.written else None
    written = f"{day.day} {day:%b}" if day and (is_new_day or block.edits) else ""
    return span("small", f"{written} ✎" if block.edits else written)
