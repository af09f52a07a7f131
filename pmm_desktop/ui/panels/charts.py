"""Two small charts: the memory's size over time, and bars of recent activity."""

import time

from PySide6.QtCore import QLocale, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from pmm_desktop.ui.theme import current_theme

_MOST_POINTS = 300


class SizeChart(QWidget):
    """A chart of the vault's size, in bytes of markdown, over its history."""

    def __init__(self) -> None:
        super().__init__()
        self.sizes: list[tuple[int, int]] = []
        self.setFixedHeight(92)
        self.setAccessibleName("Memory size over time")

    def show_sizes(self, sizes: list[tuple[int, int]]) -> None:
        self.sizes = sizes[:: len(sizes) // _MOST_POINTS + 1] + sizes[-1:]
        self.setVisible(len(sizes) > 1)
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if len(self.sizes) < 2:
            return
        theme, whole, line = current_theme(), QRectF(self.rect()), self.fontMetrics().height() + 3
        plot, most = whole.adjusted(1, line, -1, -line), max(1, *(size for _, size in self.sizes))
        last = len(self.sizes) - 1
        points = [
            QPointF(plot.left() + plot.width() * at / last, plot.bottom() - plot.height() * size / most)
            for at, (_, size) in enumerate(self.sizes)
        ]
        align = Qt.AlignmentFlag
        captions = (
            (align.AlignTop | align.AlignLeft, "Memory size"),
            (align.AlignTop | align.AlignRight, data_size(self.sizes[-1][1])),
            (align.AlignBottom | align.AlignLeft, _day(self.sizes[0][0])),
            (align.AlignBottom | align.AlignRight, _day(self.sizes[-1][0])),
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.tint(theme.accent, 0.25)))
            painter.drawPolygon([plot.bottomLeft(), *points, plot.bottomRight()])
            painter.setPen(QPen(QColor(theme.accent), 1.5))
            painter.drawPolyline(points)
            painter.setPen(QColor(theme.quiet))
            for corner, text in captions:
                painter.drawText(whole, corner, text)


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


def data_size(size: int) -> str:
    return QLocale.c().formattedDataSize(size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)


def _day(timestamp: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(max(0, timestamp)))
