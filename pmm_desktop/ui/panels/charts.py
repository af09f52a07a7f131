"""Small charts, and sizes in bytes as text."""

from PySide6.QtCore import QLocale, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from pmm_desktop.ui.theme import current_theme


def trend_bars(values: list[int], color: str) -> QPixmap:
    """Return a small bar chart of the values, drawn at double size to be sharp on any screen."""
    picture = QPixmap(144, 32)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        for at, value in enumerate(values):
            height = max(2, 30 * value // max(1, *values))
            painter.setOpacity(0.85 if value else 0.3)
            painter.fillRect(at * 144 // len(values), 32 - height, 144 // len(values) - 3, height, QColor(color))
    picture.setDevicePixelRatio(2)
    return picture


def area_chart(values: list[int], size: QSize) -> QPixmap:
    """Return a chart of two or more values, from zero up, drawn at double size to be sharp on any screen."""
    picture, accent = QPixmap(size * 2), current_theme().color("accent")
    picture.fill(Qt.GlobalColor.transparent)
    picture.setDevicePixelRatio(2)
    width, height, most = size.width(), size.height(), max(1, *values)
    line = [
        QPointF(at * width / (len(values) - 1), height - (height - 2) * value / most) for at, value in enumerate(values)
    ]
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(current_theme().tint(accent.name())))
        painter.drawPolygon([QPointF(0, height), *line, QPointF(width, height)])
        painter.setPen(QPen(accent, 1.5))
        painter.drawPolyline(line)
    return picture


class ShareBar(QWidget):
    """A bar that is divided in the proportions of some amounts."""

    def __init__(self) -> None:
        super().__init__()
        self._amounts: list[int] = []
        self.setFixedHeight(14)

    def show_shares(self, amounts: list[int]) -> None:
        self._amounts = amounts
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        theme, left, most = current_theme(), 0.0, max(self._amounts, default=0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for amount in filter(None, self._amounts):
                width = self.width() * amount / sum(self._amounts)
                painter.setBrush(QColor(theme.tint(theme.accent, 0.35 + 0.65 * amount / most)))
                painter.drawRoundedRect(QRectF(left, 4, max(1, width - 2), 10), 3, 3)
                left += width


def data_size(size: int) -> str:
    return QLocale.c().formattedDataSize(size, 1, QLocale.DataSizeFormat.DataSizeSIFormat).replace("bytes", "B")
