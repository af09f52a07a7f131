"""The window's light and dark themes and its sizes. They are read from the page's tokens.css, so that both agree."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication

from pmm_desktop.graph.page import WEB

ASSETS = Path(__file__).parent / "assets"


class Theme(Struct, frozen=True):
    name: str
    ground: str
    panel: str
    raised: str
    border: str
    text: str
    quiet: str
    accent: str
    added: str
    removed: str
    warning: str
    #: The background of text that needs a look.
    marked: str

    def color(self, tone: str) -> QColor:
        """Return the colour of the field with this name."""
        return QColor(getattr(self, tone))

    def tint(self, color: str, share: float = 0.18) -> str:
        """Return a colour blended into the theme's background. `share` is how much of the colour remains."""
        a, b = QColor(color), QColor(self.ground)
        channels = ((a.red(), b.red()), (a.green(), b.green()), (a.blue(), b.blue()))
        return QColor(*(round(top * share + under * (1 - share)) for top, under in channels)).name()

    def ink(self, color: str) -> str:
        """Return a graph colour as this theme shows it: unchanged in the dark theme, and darker in the light theme."""
        return color if self.name == "dark" else QColor(color).darker(118).name()

    def chosen(self, *, has_focus: bool) -> QColor:
        """Return the background of a chosen row. It is stronger in the list that has the keyboard."""
        return QColor(self.tint(self.accent, 0.21 if has_focus else 0.14))


class Sizes(Struct, frozen=True):
    """In pixels. The first four are sizes of text."""

    small: int
    text: int
    prose: int
    title: int
    radius: int
    gap: int
    margin: int


_LIGHT_CSS, _, _DARK_CSS = (WEB / "tokens.css").read_text("utf-8").partition('[data-theme="dark"]')
LIGHT, DARK = (
    msgspec.convert(dict(re.findall(r"--(\w+): (#\w+);", css), name=name), Theme)
    for name, css in (("light", _LIGHT_CSS), ("dark", _DARK_CSS))
)
SIZES = Sizes(**{name: int(size) for name, size in re.findall(r"--(?:size-)?(\w+): (\d+)px;", _LIGHT_CSS)})


def current_theme() -> Theme:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def font(size: int = SIZES.text, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    made = QFont("Inter", weight=weight)
    made.setPixelSize(size)
    made.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return made


def use_typeface() -> None:
    """Make Inter the application's typeface. The system's fonts supply the scripts that it lacks."""
    for file in sorted((WEB / "vendor" / "inter").glob("*.ttf")):
        QFontDatabase.addApplicationFont(str(file))
    QGuiApplication.setFont(font())
