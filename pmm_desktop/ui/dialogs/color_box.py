"""A combo box that offers the app's preset colours, and a dialog for any other colour."""

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QComboBox

from pmm_desktop.graph.attention.pockets import PALETTE

_NAMES = (
    "Pink",
    "Cyan",
    "Red",
    "Fuchsia",
    "Emerald",
    "Tan",
    "Amber",
    "White",
    "Blue",
    "Purple",
    "Orange",
    "Green",
    "Gold",
)


class ColorBox(QComboBox):
    def __init__(self, color: str) -> None:
        super().__init__()
        self.setAccessibleName("Colour")
        self.setMaxVisibleItems(len(PALETTE) + 3)
        for value, name in zip(PALETTE, _NAMES, strict=True):
            self.addItem(_swatch(value), name, value)
        self.addItem("Other…", "")
        self._choose(color)
        self.activated.connect(self._offer_others)

    @property
    def color(self) -> str:
        return str(self.currentData())

    def _choose(self, color: str) -> None:
        if self.findData(color) < 0 or not color:
            self.insertItem(0, _swatch(color or "transparent"), "Custom" if color else "Automatic", color)
        self.setCurrentIndex(self.findData(color))

    def _offer_others(self, index: int) -> None:
        if index == self.count() - 1:
            self.setCurrentIndex(0)
            dialog = QColorDialog(self)
            dialog.colorSelected.connect(lambda color: self._choose(color.name()))
            dialog.open()


def _swatch(color: str) -> QIcon:
    picture = QPixmap(12, 12)
    picture.fill(QColor(color))
    return QIcon(picture)
