"""A small chart of recent activity, and sizes in bytes as text."""

from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap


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
    return QLocale.c().formattedDataSize(size, 1, QLocale.DataSizeFormat.DataSizeSIFormat).replace("bytes", "B")
