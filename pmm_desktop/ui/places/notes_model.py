"""The model and the delegate of the table of notes. As a tree it is still a flat table, so it stays quick."""

from collections.abc import Callable
from enum import Enum
from typing import Any

from msgspec import Struct
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyleOptionViewItem, QTableView

from pmm_desktop.agents.agent import Role, is_outside
from pmm_desktop.reader.rows import NoteRow
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.panels.charts import data_size
from pmm_desktop.ui.panels.dates import recent_day_text
from pmm_desktop.ui.panels.row_painting import LINE_HEIGHT, Index, Row, RowDelegate, paint_text
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.theme import SIZES, current_theme, font

_NO_PARENT = QModelIndex()
_ROLE_RANKS = {role: rank for rank, role in enumerate(Role)}


class Column(Enum):
    NOTE = "Note"
    TYPE = "Type"
    ROLE = "Role"
    SIZE = "Size"
    CHANGED = "Changed"
    READ = "Read"


COLUMNS = list(Column)
NUMBERS = (Column.SIZE, Column.CHANGED, Column.READ)
_SORT_KEYS: dict[Column, Callable[[NoteRow], Any]] = {
    Column.NOTE: lambda note: note.title.casefold(),
    Column.TYPE: lambda note: (not note.type, note.type),
    Column.ROLE: lambda note: _ROLE_RANKS[note.role],
    Column.SIZE: lambda note: note.size,
    Column.CHANGED: lambda note: note.changed,
    Column.READ: lambda note: -1 if note.reads is None else note.reads,
}


class FolderRow(Struct, frozen=True):
    #: It ends with a slash.
    path: str
    notes: int
    is_open: bool


class Listing(Struct, frozen=True):
    """Which notes the table has, and in what order."""

    words: str = ""
    column: Column = Column.ROLE
    is_descending: bool = False
    is_tree: bool = False
    #: In the tree, the folders that the user has opened.
    opened: frozenset[str] = frozenset()


def listed(notes: list[NoteRow], listing: Listing) -> list[NoteRow | FolderRow]:
    """The rows of the table. Notes that sort alike are in the order of their paths, which a save doesn't change."""
    if wanted := listing.words.casefold().split():
        texts = (f"{note.path} {note.title} {note.description} {note.type}".casefold() for note in notes)
        notes = [note for note, text in zip(notes, texts, strict=True) if all(word in text for word in wanted)]
    notes = sorted(notes, key=lambda note: (is_outside(note.path), note.path.casefold()))
    notes.sort(key=_SORT_KEYS[listing.column], reverse=listing.is_descending)
    return _tree(notes, "", listing) if listing.is_tree else list(notes)


def _tree(notes: list[NoteRow], folder: str, listing: Listing) -> list[NoteRow | FolderRow]:
    """The rows inside `folder`: its own notes, and then its folders. While filtering, every folder is open."""
    # Each folder outside the vault is one row, with its whole path.
    rests = (note.path[len(folder) :] for note in notes)
    inner = [rest.rpartition("/") if is_outside(rest) else rest.partition("/") for rest in rests]
    rows: list[NoteRow | FolderRow] = [note for note, (_, slash, _) in zip(notes, inner, strict=True) if not slash]
    by_folder: dict[str, list[NoteRow]] = {}
    for note, (name, slash, _) in zip(notes, inner, strict=True):
        if slash:
            by_folder.setdefault(f"{folder}{name}/", []).append(note)
    for path in sorted(by_folder, key=str.casefold):
        is_open = path in listing.opened or bool(listing.words.strip())
        rows += [
            FolderRow(path, len(by_folder[path]), is_open),
            *(_tree(by_folder[path], path, listing) if is_open else ()),
        ]
    return rows


class NotesModel(QAbstractTableModel):
    def __init__(self, parent: QTableView, has_draft: Callable[[str], bool]) -> None:
        super().__init__(parent)
        self.rows: list[NoteRow | FolderRow] = []
        self.is_tree = False
        #: Tells by its path whether a note has an edit that was left unsaved.
        self._has_draft = has_draft

    def show_rows(self, rows: list[NoteRow | FolderRow], *, is_tree: bool) -> None:
        self.beginResetModel()
        self.rows, self.is_tree = rows, is_tree
        self.endResetModel()

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, _parent: Index = _NO_PARENT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if orientation is Qt.Orientation.Vertical:
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _side_of(COLUMNS[section]) | Qt.AlignmentFlag.AlignVCenter
        return COLUMNS[section].value if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole and isinstance(row, NoteRow):
            return f"{span('', row.path)}<br>{span('', row.description)}"
        return _text_of(row, COLUMNS[index.column()]) if role == Qt.ItemDataRole.DisplayRole else None

    def first_cell(self, index: Index) -> Row:
        row = self.rows[index.row()]
        above = int(isinstance(row, NoteRow)) if is_outside(row.path) else row.path.removesuffix("/").count("/")
        depth = above * self.is_tree
        if isinstance(row, FolderRow):
            return Row(
                _text_of(row, Column.NOTE),
                row,
                count(row.notes, "note"),
                "folder-open" if row.is_open else "folder",
                depth=depth,
            )
        if self._has_draft(row.path):
            return Row(row.title, row, "Your edit is not saved", "pencil", tone="warning", depth=depth)
        return Row(row.title, row, row.description or row.path, "file-text" * self.is_tree, depth=depth)


class NoteDelegate(RowDelegate):
    def __init__(self, view: QTableView, model: NotesModel) -> None:
        super().__init__(view, model.first_cell)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (column := COLUMNS[index.column()]) is Column.NOTE:
            super().paint(painter, option, index)
            return
        text, area = index.data() or "", option.rect.adjusted(SIZES.gap, 0, -SIZES.gap, 0)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_ground(painter, option)
        if text and (column is Column.TYPE or (column is Column.ROLE and text == Role.LOADED.capitalize())):
            tone = "accent" if column is Column.ROLE else "quiet"
            _paint_badge(painter, option.rect, text, tone)
        else:
            paint_text(painter, area, text, "quiet", font(SIZES.small), _side_of(column))
        painter.restore()


def _paint_badge(painter: QPainter, area: QRect, text: str, tone: str) -> None:
    theme, small = current_theme(), font(SIZES.small - 1)
    width = min(area.width() - 2, QFontMetrics(small).horizontalAdvance(text) + 2 * SIZES.gap)
    badge = QRect(area.left(), area.center().y() - LINE_HEIGHT // 2, width, LINE_HEIGHT)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.tint(theme.color(tone).name(), 0.15)))
    painter.drawRoundedRect(badge, LINE_HEIGHT / 2, LINE_HEIGHT / 2)
    paint_text(painter, badge.adjusted(4, 0, -4, 0), text, tone, small, Qt.AlignmentFlag.AlignHCenter)


def _side_of(column: Column) -> Qt.AlignmentFlag:
    return Qt.AlignmentFlag.AlignRight if column in NUMBERS else Qt.AlignmentFlag.AlignLeft


def _text_of(row: NoteRow | FolderRow, column: Column) -> str:
    if isinstance(row, FolderRow):
        name = row.path[:-1] if is_outside(row.path) else row.path[:-1].rpartition("/")[2]
        return name if column is Column.NOTE else ""
    match column:
        case Column.NOTE:
            return row.title
        case Column.TYPE:
            return row.type.capitalize()
        case Column.ROLE:
            return row.role.capitalize()
        case Column.SIZE:
            return data_size(row.size)
        case Column.CHANGED:
            return recent_day_text(row.day)
        case Column.READ:
            return "" if row.reads is None else f"{row.reads:,}×" if row.reads else "Never"
