"""The list that every place uses: a model of rows, each of which stands for a Python value."""

import re
from collections.abc import Callable
from html import escape, unescape

from msgspec import Struct
from PySide6.QtCore import QAbstractListModel, QItemSelection, QItemSelectionModel, QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QListView, QMenu, QWidget

from pmm_desktop.ui.panels.row_painting import Empty, Index, Row, RowDelegate, paint_empty
from pmm_desktop.ui.widgets import literal

__all__ = ["Choice", "Empty", "Row", "RowList", "menu_of", "span"]

_TAG = re.compile("<[^>]*>")
_NO_PARENT = QModelIndex()


class Choice(Struct, frozen=True):
    """Something that the user can do with a row: a button of its detail, an item of its menu, and perhaps a key."""

    title: str
    run: Callable[[], object]
    #: A letter.
    key: str = ""
    is_enabled: bool = True
    #: Whether it is the likeliest, which is drawn in colour.
    is_primary: bool = False
    #: Whether it has no button, and is only in the menus.
    is_rare: bool = False


def span(style: str, text: str) -> str:
    return f'<span class="{style}">{escape(text)}</span>'


def menu_of(choices: list[Choice], parent: QWidget) -> QMenu:
    menu = QMenu(parent)
    for choice in choices:
        menu.addAction(literal(choice.title), choice.run).setEnabled(choice.is_enabled)
    return menu


class _Model(QAbstractListModel):
    def __init__(self, parent: QListView) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_heading = not index.isValid() or self.rows[index.row()].value is None
        return Qt.ItemFlag.NoItemFlags if is_heading else Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return span("", row.hint) if row.hint else None
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        text = unescape(_TAG.sub("", row.text.replace("<br>", "\n"))) if row.is_html else row.text
        return "\n".join(filter(None, (text, row.detail, row.trailing, row.action)))


class RowList(QListView):
    #: The selection has changed, other than through `show_rows`. Carries the current row's value.
    chosen = Signal(object)
    #: The user clicked a row, or pressed Enter on it.
    confirmed = Signal(object)
    #: The user clicked the action at the end of a row.
    acted = Signal(object)

    def __init__(
        self, name: str, menu: Callable[[object], list[Choice]] = lambda _: [], *, is_inset: bool = False
    ) -> None:
        """Make an empty list. With `is_inset`, a chosen row is a rounded shape and doesn't reach the edges."""
        super().__init__()
        self.empty = Empty()
        self._model, self._choices = _Model(self), menu
        self._delegate = RowDelegate(self, lambda index: self.rows[index.row()], is_inset=is_inset)
        self._measured_at = 0
        self._is_filling = False
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(self._delegate)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_menu)
        self.setBatchSize(12)

    @property
    def rows(self) -> list[Row]:
        return self._model.rows

    @property
    def position(self) -> int:
        """The number of the current row, or -1 if none is chosen."""
        return self.currentIndex().row() if self.selectionModel().hasSelection() else -1

    @property
    def value(self) -> object:
        values = self.values
        return values[0] if len(values) == 1 else self.rows[self.position].value if values else None

    @property
    def values(self) -> list[object]:
        """The values of all the chosen rows, from top to bottom."""
        return [self.rows[at].value for at in sorted(index.row() for index in self.selectedIndexes())]

    def show_rows(self, rows: list[Row], empty: Empty | str = "") -> None:
        """Replace the rows. The scroll position is kept, and so are the chosen rows that are still there."""
        self.empty = Empty(text=empty) if isinstance(empty, str) else empty
        self.setAccessibleDescription("" if rows else f"{self.empty.title} {self.empty.text}".strip())
        if rows != self.rows:
            self._replace(rows)
        self.viewport().update()

    def select(self, at: int, *others: int, quietly: bool = False) -> None:
        """Choose the rows with these numbers, or none with -1. Unless `quietly`, emit `chosen` if that is a change."""
        self._is_filling = quietly
        self.selectionModel().setCurrentIndex(self._model.index(at), QItemSelectionModel.SelectionFlag.ClearAndSelect)
        for other in others:
            self.selectionModel().select(self._model.index(other), QItemSelectionModel.SelectionFlag.Select)
        self._is_filling = False

    def first(self, is_wanted: Callable[[Row], object]) -> int:
        """The number of the first row that is no heading and `is_wanted`, or -1."""
        return next((at for at, row in enumerate(self.rows) if row.value is not None and is_wanted(row)), -1)

    def nearest(self, at: int) -> int:
        """The number of the first row from `at` on that is no heading, or else of the last such row, or else -1."""
        choosable = [number for number, row in enumerate(self.rows) if row.value is not None]
        return next((number for number in choosable if number >= at), choosable[-1] if choosable else -1)

    def enter(self) -> None:
        """Take the keyboard, and choose the first row that is no heading."""
        if (first := self.nearest(0)) >= 0:
            self.setFocus()
            self.select(first, quietly=True)
            self.chosen.emit(self.value)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if not self._is_filling and self.selectionModel().hasSelection():
            self.chosen.emit(self.value)

    def keyboardSearch(self, _search: str) -> None:
        """Do nothing. A letter is the key of a choice, and no way to find a row."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.value is None and event.key() == Qt.Key.Key_Down:
            self.enter()  # Qt can't step off a heading.
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.value is not None:
            self.confirmed.emit(self.value)
        else:
            super().keyPressEvent(event)
            if self.position == self.nearest(0):
                self.scrollToTop()  # So that its heading shows too.

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        index = self.indexAt(point := event.position().toPoint())
        if event.button() is Qt.MouseButton.LeftButton and index.isValid() and index.row() == self.position:
            row = self.rows[index.row()]
            is_on_action = self._delegate.action_area(row, self.visualRect(index)).contains(point)
            (self.acted if is_on_action else self.confirmed).emit(row.value)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # Measure again only for a new width, not when the scroll bar comes or goes, which each layout causes.
        if self.width() != self._measured_at and self.layoutMode() is QListView.LayoutMode.Batched:
            self._measured_at = self.width()
            self.scheduleDelayedItemsLayout()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows:
            with QPainter(self.viewport()) as painter:
                paint_empty(painter, self.viewport().rect(), self.empty)

    def _replace(self, rows: list[Row]) -> None:
        chosen = [_key(self.rows[index.row()]) for index in self.selectedIndexes()]
        current = _key(self.rows[self.position]) if self.position >= 0 else None
        scrolled, is_rich = self.verticalScrollBar().value(), any(row.is_html for row in rows)
        self._is_filling = True
        # Rich text is slow to measure, so such rows are laid out a few at a time, between events.
        self.setLayoutMode(QListView.LayoutMode.Batched if is_rich else QListView.LayoutMode.SinglePass)
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()
        selection, flag = self.selectionModel(), QItemSelectionModel.SelectionFlag
        for at, row in enumerate(rows if chosen else ()):
            if row.value is not None and _key(row) in chosen:
                selection.select(self._model.index(at), flag.Select)
                if _key(row) == current or not self.currentIndex().isValid():
                    selection.setCurrentIndex(self._model.index(at), flag.NoUpdate)
        if not is_rich:
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
        self._is_filling = False

    def _show_menu(self, at: QPoint) -> None:
        index = self.indexAt(at)
        value = self.rows[index.row()].value if index.isValid() else self.value
        if value is not None and (choices := self._choices(value)):
            menu = menu_of(choices, self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(self.viewport().mapToGlobal(at))


def _key(row: Row) -> object:
    return row.value if row.key is None else row.key
