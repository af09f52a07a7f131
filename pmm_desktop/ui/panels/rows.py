"""A list widget of rich text rows, each standing for a Python value. Callers must escape the text of a row."""

import re
from collections.abc import Callable
from html import escape, unescape

from msgspec import Struct
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextDocument,
    QTextOption,
)
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from pmm_desktop.ui.theme import current_theme

Index = QModelIndex | QPersistentModelIndex
Choices = list[tuple[str, Callable[[], object]]]
_TAG = re.compile("<[^>]*>")
_PADDING = QPoint(10, 6)


class Row(Struct, frozen=True):
    html: str
    #: None for a heading.
    value: object = None


def span(style: str, text: str) -> str:
    return f'<span class="{style}">{escape(text)}</span>'


class RowList(QListWidget):
    #: The user moved to a row, or clicked it.
    chosen = Signal(object)
    #: The user clicked a row, or pressed Enter on it.
    confirmed = Signal(object)

    def __init__(self, name: str, menu: Callable[[object], Choices] = lambda _: []) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.empty_text = ""
        self._choices = menu
        self._measured_at = 0
        self.setAccessibleName(name)
        self.setItemDelegate(_Delegate(self))
        # Rich text is slow to measure, so rows are laid out a few at a time, between events.
        self.setLayoutMode(QListWidget.LayoutMode.Batched)
        self.setBatchSize(12)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_menu)
        self.itemClicked.connect(lambda item: self._confirm() if item is self.currentItem() else None)

    @property
    def value(self) -> object:
        return self.rows[self.currentRow()].value if self.currentRow() >= 0 else None

    def show_rows(self, rows: list[Row], empty_text: str = "") -> None:
        self.empty_text = empty_text
        if rows != self.rows:
            kept = self.value
            self.clear()
            self.rows = rows
            for row in rows:
                item = QListWidgetItem()
                item.setData(Qt.ItemDataRole.AccessibleTextRole, unescape(_TAG.sub("", row.html.replace("<br>", "\n"))))
                if row.value is None:
                    item.setFlags(Qt.ItemFlag.NoItemFlags)
                self.addItem(item)
                if kept is not None and row.value == kept:
                    self.setCurrentItem(item)
        self.viewport().update()

    def enter(self) -> None:
        """Select the first row that is not a heading, if any. Then take the keyboard focus and emit `chosen`."""
        if first := [at for at, row in enumerate(self.rows) if row.value is not None][:1]:
            self.setCurrentRow(first[0])
            self.setFocus()
            self._choose()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.value is None and event.key() == Qt.Key.Key_Down:
            self.enter()  # Qt can't step off a heading.
            return
        before = self.currentRow()
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._confirm()
        elif self.currentRow() != before:
            self._choose()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # Measure again only for a new width, not when the scroll bar comes or goes, which each layout causes.
        if self.width() != self._measured_at:
            self._measured_at = self.width()
            self.scheduleDelayedItemsLayout()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(current_theme().quiet))
                area = QRectF(self.viewport().rect().adjusted(16, 8, -16, -8))
                painter.drawText(area, self.empty_text, QTextOption(Qt.AlignmentFlag.AlignCenter))

    def _choose(self) -> None:
        if self.value is not None:
            self.chosen.emit(self.value)

    def _confirm(self) -> None:
        if (value := self.value) is not None:
            self.chosen.emit(value)
            self.confirmed.emit(value)

    def _show_menu(self, at: QPoint) -> None:
        if self.value is not None and (choices := self._choices(self.value)):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for title, action in choices:
                menu.addAction(title, action)
            menu.popup(self.viewport().mapToGlobal(at))


class _Delegate(QStyledItemDelegate):
    def __init__(self, rows: RowList) -> None:
        super().__init__(rows)
        self._list = rows
        self._document = QTextDocument(self)
        self._document.setDocumentMargin(0)
        self._theme = ""

    def sizeHint(self, _option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(10, round(self._lay_out(index).size().height()) + 2 * _PADDING.y())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme = current_theme()
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.tint(theme.accent, 0.28 if self._list.hasFocus() else 0.18)))
        elif self._list.rows[index.row()].value is None:
            painter.fillRect(option.rect, QColor(theme.panel))
        painter.translate(option.rect.topLeft() + _PADDING)
        self._lay_out(index).documentLayout().draw(painter, QAbstractTextDocumentLayout.PaintContext())
        painter.restore()

    def _lay_out(self, index: Index) -> QTextDocument:
        if (theme := current_theme()).name != self._theme:
            self._theme = theme.name
            self._document.setDefaultStyleSheet(theme.text_style)
            self._document.setDefaultFont(self._list.font())
        self._document.setHtml(self._list.rows[index.row()].html)
        self._document.setTextWidth(self._list.width() - 2 * _PADDING.x() - 4)
        return self._document
