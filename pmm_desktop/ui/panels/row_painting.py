"""What a row of a list holds, and how it is drawn."""

from collections.abc import Callable

from msgspec import Struct
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QAbstractTextDocumentLayout, QColor, QFont, QFontMetrics, QPainter, QTextDocument
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from pmm_desktop.agents.naming import from_home
from pmm_desktop.ui.icons import ICON_SIZE, paint_icon
from pmm_desktop.ui.styles import text_style
from pmm_desktop.ui.theme import SIZES, current_theme, font

Index = QModelIndex | QPersistentModelIndex

PADDING = QPoint(16, 8)
LINE_HEIGHT = 19
_HEADING_HEIGHT = 36
_ONE_LINE_HEIGHT = 31
_INSET = 8
_ICON_GAP = 10
_DOT_SIZE = 8
_EMPTY_ICON_SIZE = 44
_WIDEST_EMPTY_TEXT = 420
_Align = Qt.AlignmentFlag


class Row(Struct, frozen=True):
    text: str
    #: None for a heading.
    value: object = None
    #: A second, quieter line.
    detail: str = ""
    #: An icon's name, or a colour such as "#f472b6" for a dot.
    icon: str = ""
    #: The theme's colour for the icon.
    tone: str = "quiet"
    #: At the end of the first line: a count, and a word that can be clicked.
    trailing: str = ""
    action: str = ""
    #: Whether the count is drawn in red.
    is_urgent: bool = False
    hint: str = ""
    depth: int = 0
    is_dimmed: bool = False
    is_strong: bool = False
    #: Whether `text` is HTML of any height, in which the caller has escaped the vault's text.
    is_html: bool = False
    #: Recognises the row when its value has changed. By default, the value does.
    key: object = None


class Empty(Struct, frozen=True):
    """What a list shows in place of rows."""

    title: str = ""
    text: str = ""
    icon: str = ""
    tone: str = "quiet"


class RowDelegate(QStyledItemDelegate):
    def __init__(self, view: QAbstractItemView, row_at: Callable[[Index], Row], *, is_inset: bool = False) -> None:
        super().__init__(view)
        self._view, self._row_at, self._is_inset = view, row_at, is_inset
        self._document = QTextDocument(self)
        self._document.setDocumentMargin(0)
        self._theme = ""

    def sizeHint(self, _option: QStyleOptionViewItem, index: Index) -> QSize:
        row = self._row_at(index)
        if row.is_html:
            return QSize(10, round(self._lay_out(row).size().height()) + 2 * PADDING.y())
        if row.value is None:
            return QSize(10, _HEADING_HEIGHT if row.text else SIZES.gap)
        return QSize(10, 2 * (LINE_HEIGHT + PADDING.y()) if row.detail else _ONE_LINE_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, area = self._row_at(index), option.rect
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if row.value is not None:
            self.paint_ground(painter, option)
        if row.is_html:
            painter.translate(area.topLeft() + PADDING)
            self._lay_out(row).documentLayout().draw(painter, QAbstractTextDocumentLayout.PaintContext())
        elif row.value is None:
            line = area.adjusted(PADDING.x(), area.height() - LINE_HEIGHT - 4, -PADDING.x(), -4)
            paint_text(painter, line, row.text, "quiet", font(SIZES.small, QFont.Weight.DemiBold))
            paint_text(painter, line, row.trailing, "quiet", font(SIZES.small), _Align.AlignRight)
        else:
            self._paint_lines(painter, row, area)
        painter.restore()

    def paint_ground(self, painter: QPainter, option: QStyleOptionViewItem) -> None:
        theme = current_theme()
        if option.state & QStyle.StateFlag.State_Selected:
            color = theme.chosen(has_focus=self._view.hasFocus())
        elif option.state & QStyle.StateFlag.State_MouseOver and self._view.hasMouseTracking():
            color = QColor(theme.tint(theme.quiet, 0.12 if self._is_inset else 0.06))
        else:
            return
        inset, radius = (_INSET, SIZES.radius) if self._is_inset else (0, 0)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color)
        painter.drawRoundedRect(option.rect.adjusted(inset, 0, -inset, 0), radius, radius)

    def action_area(self, row: Row, area: QRect) -> QRect:
        """The part of a row's area that has its action. Empty if it has none."""
        width = QFontMetrics(font()).horizontalAdvance(row.action) + _ICON_GAP if row.action else 0
        return QRect(area.right() + 1 - PADDING.x() - width, area.top(), width, area.height())

    def _paint_lines(self, painter: QPainter, row: Row, area: QRect) -> None:
        top = area.top() + (area.height() - LINE_HEIGHT * (2 if row.detail else 1)) // 2
        left = area.left() + PADDING.x() + row.depth * ICON_SIZE
        if row.icon:
            _paint_mark(painter, QRect(left, top + (LINE_HEIGHT - ICON_SIZE) // 2, ICON_SIZE, ICON_SIZE), row)
            left += ICON_SIZE + _ICON_GAP
        line = QRect(left, top, area.right() + 1 - PADDING.x() - left, LINE_HEIGHT)
        paint_text(painter, line.translated(0, LINE_HEIGHT), row.detail, "quiet", font(SIZES.small))
        paint_text(painter, line, row.action, "accent", font(), _Align.AlignRight)
        line.setRight(self.action_area(row, area).left() - 1)
        count_tone, count_weight = (
            ("removed", QFont.Weight.DemiBold) if row.is_urgent else ("quiet", QFont.Weight.Normal)
        )
        paint_text(painter, line, row.trailing, count_tone, font(weight=count_weight), _Align.AlignRight)
        line.setRight(
            line.right() - (QFontMetrics(font()).horizontalAdvance(row.trailing) + SIZES.gap) * bool(row.trailing)
        )
        weight = (
            QFont.Weight.DemiBold
            if row.is_strong
            else QFont.Weight.Medium
            if row.detail and not row.is_dimmed
            else QFont.Weight.Normal
        )
        paint_text(painter, line, row.text, "quiet" if row.is_dimmed else "text", font(weight=weight))

    def _lay_out(self, row: Row) -> QTextDocument:
        if (theme := current_theme()).name != self._theme:
            self._theme = theme.name
            self._document.setDefaultStyleSheet(text_style(theme))
            self._document.setDefaultFont(font())
        self._document.setHtml(row.text)
        self._document.setTextWidth(self._view.width() - 2 * PADDING.x() - 4)
        return self._document


def paint_text(
    painter: QPainter, area: QRect, text: str, tone: str, typeface: QFont, side: Qt.AlignmentFlag = _Align.AlignLeft
) -> None:
    """Draw one line of plain text, ending in an ellipsis if it is too long."""
    if text:
        painter.setFont(typeface)
        painter.setPen(current_theme().color(tone))
        shown = painter.fontMetrics().elidedText(
            " ".join(from_home(text).split()), Qt.TextElideMode.ElideRight, area.width()
        )
        painter.drawText(area, side | _Align.AlignVCenter, shown)


def paint_empty(painter: QPainter, area: QRect, empty: Empty) -> None:
    """Draw the icon, title and text of an empty list, a little above the middle of `area`."""
    width = min(_WIDEST_EMPTY_TEXT, area.width() - 2 * PADDING.x())
    flags = _Align.AlignHCenter | Qt.TextFlag.TextWordWrap
    text_height = QFontMetrics(font()).boundingRect(0, 0, width, 0, flags, empty.text).height()
    icon_height = (_EMPTY_ICON_SIZE + 2 * SIZES.gap) * bool(empty.icon)
    title_height = (SIZES.title + 2 * SIZES.gap) * bool(empty.title)
    top = area.top() + max(0, area.height() - icon_height - title_height - text_height) * 2 // 5
    left = area.center().x() - width // 2
    if empty.icon:
        square = QRect(area.center().x() - _EMPTY_ICON_SIZE // 2, top, _EMPTY_ICON_SIZE, _EMPTY_ICON_SIZE)
        paint_icon(painter, square, empty.icon, empty.tone)
    title = QRect(left, top + icon_height, width, title_height - SIZES.gap)
    paint_text(painter, title, empty.title, "text", font(SIZES.title, QFont.Weight.DemiBold), _Align.AlignHCenter)
    painter.setFont(font())
    painter.setPen(current_theme().color("quiet"))
    painter.drawText(QRect(left, top + icon_height + title_height, width, text_height), flags, empty.text)


def _paint_mark(painter: QPainter, square: QRect, row: Row) -> None:
    if not row.icon.startswith("#"):
        paint_icon(painter, square, row.icon, row.tone)
        return
    theme, margin = current_theme(), (ICON_SIZE - _DOT_SIZE) // 2
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.tint(theme.ink(row.icon), 0.45 if row.is_dimmed else 1)))
    painter.drawEllipse(square.adjusted(margin, margin, -margin, -margin))
