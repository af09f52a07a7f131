"""Notes: every file, as a sortable table or a tree, beside the Reader."""

from functools import partial
from pathlib import PurePosixPath

from msgspec.structs import replace
from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from pmm_desktop.reader.rows import NoteRow
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.icons import icon
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.row_painting import LINE_HEIGHT, PADDING, Empty, paint_empty
from pmm_desktop.ui.panels.rows import menu_of
from pmm_desktop.ui.places.notes_model import (
    COLUMNS,
    NUMBERS,
    Column,
    FolderRow,
    Listing,
    NoteDelegate,
    NotesModel,
    listed,
)
from pmm_desktop.ui.reader.panel import ReaderPanel
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import button, column, icon_button, named, on_key, row, search_box

_WIDTHS = {Column.TYPE: 74, Column.ROLE: 78, Column.SIZE: 64, Column.CHANGED: 98, Column.READ: 58}
#: In a table too narrow to leave the notes' names this much, columns give way, in this order.
_LEAST_FOR_NAMES = 200
_GIVING_WAY = (Column.SIZE, Column.READ, Column.TYPE, Column.ROLE)
_NO_NOTES = Empty("No notes yet", "They appear here as the agent saves them.", "file-text")


class _Table(QTableView):
    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.empty = Empty()
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(2 * (LINE_HEIGHT + PADDING.y()) - 4)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSortIndicatorShown(True)

    def keyboardSearch(self, _search: str) -> None:
        """Do nothing. The filter finds a note."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.model().rowCount():
            with QPainter(self.viewport()) as painter:
                paint_empty(painter, self.viewport().rect(), self.empty)


class NotesPlace(Panel):
    title = "Notes"

    def __init__(self, state: WindowState, repairer: Repairer, reader: ReaderPanel) -> None:
        super().__init__(state)
        #: None while they are being listed.
        self.notes: list[NoteRow] | None = None
        self.listing = Listing()
        self._reader, self._is_filling = reader, False
        self.table = named("Notes. E edits one, F2 renames it, and Delete deletes it.", _Table())
        self.model = NotesModel(self.table, lambda path: (state.root, path) in reader.editor.drafts)
        self.table.setModel(self.model)
        self.table.setItemDelegate(NoteDelegate(self.table, self.model))
        header = named("Sort by", self.table.horizontalHeader())
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for which, width in _WIDTHS.items():
            header.resizeSection(COLUMNS.index(which), width)
        self.filter = search_box("Filter the notes")
        self.as_tree = icon_button(
            "list-tree", "Show the folders as a tree", lambda: self._list(is_tree=self.as_tree.isChecked())
        )
        self.as_tree.setCheckable(True)
        self.remember = button("Remember this…", repairer.offer_remembering)
        self.new = button(" New", repairer.offer_new_note)
        self.new.setIcon(icon("plus"))
        self.setLayout(
            column(row(self.filter, self.as_tree, self.remember, self.new, margin=10), self.table, spacing=0)
        )
        self.first_stop = self.table
        header.sectionClicked.connect(lambda number: self.sort_by(COLUMNS[number]))
        self.filter.textChanged.connect(lambda words: self._list(words=words))
        self.filter.returnPressed.connect(self.table.setFocus)
        self.table.selectionModel().currentRowChanged.connect(self._read_chosen)
        self.table.clicked.connect(self._fold)
        self.table.customContextMenuRequested.connect(self._show_menu)
        reader.shown.connect(self._follow_reader)
        self._listen_to_keys()

    @property
    def has_detail(self) -> bool:
        return self.notes != []

    @property
    def chosen(self) -> NoteRow | FolderRow | None:
        at = self.table.currentIndex().row()
        return self.model.rows[at] if at >= 0 else None

    def reset(self) -> None:
        self.notes = None
        self.filter.clear()
        self._list(opened=frozenset())
        self.invalidate()  # The notes can be listed long before the rest is read.

    def refresh(self) -> None:
        def fail(reason: str) -> None:
            self.table.empty = Empty(text=reason)
            self.table.viewport().update()

        self.connection.ask("notes", Call(features.reader.notes.note_rows), then=self._take, otherwise=fail)

    def follow_sight(self) -> None:
        if self.is_in_sight:
            self._follow_reader()
            self._read_chosen()

    def sort_by(self, which: Column) -> None:
        """Sort by a column, with the largest number first. Sorting by it again reverses the order."""
        is_descending = not self.listing.is_descending if which is self.listing.column else which in NUMBERS
        self._list(column=which, is_descending=is_descending)
        self.table.scrollToTop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._choose_columns()

    def _listen_to_keys(self) -> None:
        def run(title: str) -> None:
            if isinstance(note := self.chosen, NoteRow):
                next(choice for choice in self._reader.choices_for(note.path) if choice.title == title).run()

        on_key(self.filter, Qt.Key.Key_Down, self.table.setFocus)
        on_key(self.table, Qt.Key.Key_E, partial(run, "Edit"))
        on_key(self.table, Qt.Key.Key_F2, partial(run, "Rename"))
        on_key(self.table, QKeySequence.StandardKey.Delete, partial(run, "Delete"))
        on_key(self.table, Qt.Key.Key_Right, partial(self._fold, to_open=True))
        on_key(self.table, Qt.Key.Key_Left, partial(self._fold, to_open=False))
        on_key(
            self.table,
            Qt.Key.Key_Return,
            lambda: self._fold() if isinstance(self.chosen, FolderRow) else self._reader.setFocus(),
        )

    def _take(self, notes: list[NoteRow]) -> None:
        if notes != self.notes:
            self.notes = notes
            self._list()

    def _list(self, **changes: object) -> None:
        """List the notes again. The chosen note stays chosen or, if it has gone, the row that took its place is."""
        chosen, position, scrolled = (
            self.chosen,
            self.table.currentIndex().row(),
            self.table.verticalScrollBar().value(),
        )
        listing = self.listing = replace(self.listing, **changes)
        if changes.get("is_tree") and chosen:
            listing = self.listing = replace(listing, opened=listing.opened | _folders_above(chosen.path))
        self._is_filling = True
        self.model.show_rows(listed(self.notes or [], listing), is_tree=listing.is_tree)
        at = self._position_of(chosen.path) if isinstance(chosen, FolderRow) else -1
        if at < 0 and (at := self._position_of(self._reader.path)) < 0 and not self._is_reading_a_hidden_note(changes):
            at = min(0 if changes else max(0, position), len(self.model.rows) - 1)
        self.table.setCurrentIndex(self.model.index(at, 0))
        self.table.doItemsLayout()
        if "words" not in changes and "is_tree" not in changes and chosen:
            self.table.verticalScrollBar().setValue(scrolled)
        self._is_filling = False
        order = Qt.SortOrder.DescendingOrder if listing.is_descending else Qt.SortOrder.AscendingOrder
        self.table.horizontalHeader().setSortIndicator(COLUMNS.index(listing.column), order)
        self.table.empty = (
            Empty(text="Listing the notes…")
            if self.notes is None
            else Empty(text="No note has those words.")
            if self.notes
            else _NO_NOTES
        )
        self.filter.setPlaceholderText(f"Filter {count(len(self.notes), 'note')}" if self.notes else "Filter the notes")
        self._choose_columns()
        self.room_changed.emit()
        self._read_chosen()

    def _is_reading_a_hidden_note(self, changes: dict[str, object]) -> bool:
        """Whether the Reader has a note that the filter or a closed folder hides, and should keep it."""
        is_there = any(note.path == self._reader.path for note in self.notes or ())
        return self._reader.is_editing or self._reader.is_waiting or (is_there and "words" not in changes)

    def _position_of(self, path: str) -> int:
        return next((at for at, other in enumerate(self.model.rows) if other.path == path), -1)

    def _choose_columns(self) -> None:
        """Hide the columns in which no note has a value, and those for which there is no room."""
        notes, shown = self.notes or [], set(_WIDTHS)
        shown -= {Column.TYPE} if not any(note.type for note in notes) else set()
        shown -= {Column.READ} if all(note.reads is None for note in notes) else set()
        for which in _GIVING_WAY:
            if (
                self.width() - sum(_WIDTHS[other] for other in shown) < _LEAST_FOR_NAMES
                and which is not self.listing.column
            ):
                shown.discard(which)
        for which in _WIDTHS:
            self.table.setColumnHidden(COLUMNS.index(which), which not in shown)

    def _read_chosen(self) -> None:
        if (
            self.is_in_sight
            and not self._is_filling
            and isinstance(note := self.chosen, NoteRow)
            and note.path != self._reader.path
        ):
            self.state.read(Passage(note.path))

    def _follow_reader(self) -> None:
        """Choose the row of the note that the Reader has opened, as by a link."""
        path, chosen = self._reader.path, self.chosen
        if self.is_in_sight and path and not (chosen and chosen.path == path):
            if self.listing.is_tree and not self.listing.opened >= _folders_above(path):
                self._list(opened=self.listing.opened | _folders_above(path))
            self._is_filling = True
            self.table.setCurrentIndex(self.model.index(self._position_of(path), 0))
            self._is_filling = False

    def _fold(self, _clicked: QModelIndex | None = None, *, to_open: bool | None = None) -> None:
        if isinstance(folder := self.chosen, FolderRow) and to_open != folder.is_open:
            self._list(opened=self.listing.opened ^ {folder.path})

    def _show_menu(self, at: QPoint) -> None:
        if isinstance(note := self.chosen, NoteRow):
            menu = menu_of(self._reader.choices_for(note.path), self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(self.table.viewport().mapToGlobal(at))


def _folders_above(path: str) -> set[str]:
    return {f"{folder}/" for folder in PurePosixPath(path).parents[:-1]}
