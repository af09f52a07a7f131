"""A rich text view whose links each stand for a Python value. Callers must escape the text that they put in."""

from collections.abc import Callable

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QContextMenuEvent, QPixmap, QTextDocument
from PySide6.QtWidgets import QTextBrowser

from pmm_desktop.ui.panels.charts import trend_bars
from pmm_desktop.ui.theme import current_theme


class Links:
    """Writes the link and chart tags of a `LinkedText` page, and keeps the Python value or image behind each tag."""

    def __init__(self) -> None:
        self.values: list[object] = []
        self.pictures: list[QPixmap] = []

    def link(self, value: object, html: str) -> str:
        self.values.append(value)
        return f'<a href="link:{len(self.values) - 1}">{html}</a>'

    def chart(self, bars: list[int], color: str) -> str:
        if not bars:
            return ""
        self.pictures.append(trend_bars(bars, color))
        return f'<img src="chart:{len(self.pictures) - 1}" width="60" height="13">'


class LinkedText(QTextBrowser):
    followed = Signal(object)
    #: Carries the value of the right-clicked link, and the pointer's position on the screen.
    menu_wanted = Signal(object, object)

    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False)
        self.links = Links()
        self.setAccessibleName(f"{name}. Tab moves between links, and Enter follows one.")
        self.document().setDocumentMargin(10)
        self.anchorClicked.connect(lambda url: self.followed.emit(self.links.values[int(url.path())]))

    def show_page(self, write: Callable[[Links], str], *, in_place: bool) -> None:
        """Show the HTML that `write` returns. `in_place` keeps the scroll position, for an update of the same page."""
        position, self.links = self.verticalScrollBar().value(), Links()
        html = write(self.links)
        self.document().clear()  # Or the last page's charts would be drawn again.
        self.document().setDefaultStyleSheet(current_theme().text_style)
        self.setHtml(html)
        self.verticalScrollBar().setValue(position if in_place else 0)

    def loadResource(self, kind: int, name: QUrl | str) -> QPixmap | None:
        """Return one of the page's own charts when Qt asks for an image. No file or address is ever loaded."""
        url = QUrl(name)
        is_chart = kind == QTextDocument.ResourceType.ImageResource and url.scheme() == "chart"
        return self.links.pictures[int(url.path())] if is_chart else None

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if anchor := self.anchorAt(event.pos()):
            self.menu_wanted.emit(self.links.values[int(QUrl(anchor).path())], event.globalPos())
        else:
            super().contextMenuEvent(event)
