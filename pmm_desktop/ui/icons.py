"""Lucide's icons, drawn in a colour of the current theme."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from pmm_desktop.ui.theme import ASSETS, current_theme

ICON_SIZE = 16
_renderers: dict[tuple[str, str], QSvgRenderer] = {}


def paint_icon(painter: QPainter, area: QRect, name: str, tone: str = "quiet") -> None:
    """Draw the icon assets/icons/NAME.svg. `tone` is the name of one of the theme's colours."""
    color = current_theme().color(tone).name()
    if (name, color) not in _renderers:
        drawing = (ASSETS / "icons" / f"{name}.svg").read_text("utf-8").replace("currentColor", color)
        _renderers[name, color] = QSvgRenderer(drawing.encode())
    _renderers[name, color].render(painter, QRectF(area))


def icon(name: str) -> QIcon:
    """An icon for a button. It follows the theme and the screen's scale by itself."""
    return QIcon(_Engine(name))


def icon_picture(name: str, tone: str) -> QPixmap:
    """An icon for rich text, drawn at double size to be sharp on any screen."""
    picture = QPixmap(2 * ICON_SIZE, 2 * ICON_SIZE)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        paint_icon(painter, picture.rect(), name, tone)
    picture.setDevicePixelRatio(2)
    return picture


class _Engine(QIconEngine):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name

    def clone(self) -> "_Engine":
        return _Engine(self._name)

    def paint(self, painter: QPainter, area: QRect, mode: QIcon.Mode, _state: QIcon.State) -> None:
        paint_icon(painter, area, self._name, "border" if mode is QIcon.Mode.Disabled else "quiet")

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        picture = QPixmap(size)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            self.paint(painter, picture.rect(), mode, state)
        return picture
