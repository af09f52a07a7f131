"""A rich text view whose links each stand for a Python value. Callers must escape the text that they put in."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QContextMenuEvent, QPainter, QPainterPath, QPaintEvent, QPixmap, QTextDocument, QTextTable
from PySide6.QtWidgets import QTextBrowser

from pmm_desktop.ui.panels.charts import trend_bars
from pmm_desktop.ui.styles import CARD_GAP, text_style
from pmm_desktop.ui.theme import SIZES, current_theme, font


class Links:
    """Writes the link and chart tags of a `LinkedText` page, and keeps the Python value or image behind each tag."""

    def __init__(self) -> None:
        self.values: list[object] = []
        self.pictures: list[QPixmap] = []

    def link(self, value: object, html: str) -> str:
        self.values.append(value)
        return f'<a href="link:{len(self.values) - 1}">{html}</a>'

    def picture(self, picture: QPixmap) -> str:
        self.pictures.append(picture)
        size = picture.deviceIndependentSize().toSize()
        return f'<img src="chart:{len(self.pictures) - 1}" width="{size.width()}" height="{size.height()}">'

    def chart(self, bars: list[int], color: str) -> str:
        if not bars:
            return ""
        self.pictures.append(trend_bars(bars, color))
        return f'<img src="chart:{len(self.pictures) - 1}" width="60" height="13">'


class LinkedText(QTextBrowser):
    followed = Signal(object)
    #: Carries the value of the right-clicked link, and the pointer's position on the screen.
    menu_wanted = Signal(object, object)

    def __init__(self, name: str, *, margin: int = 16, size: int = SIZES.text) -> None:
        """`margin` is the room at the sides, and `size` that of the text."""
        super().__init__(openLinks=False)
        self.links = Links()
        self.setViewportMargins(margin - 1, 0, margin - 1, 0)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._font = font(size)
        self.setAccessibleName(f"{name}. Tab moves between links, and Enter follows one.")
        self.document().setDocumentMargin(1)
        self.anchorClicked.connect(lambda url: self.followed.emit(self.links.values[int(url.path())]))

    def show_page(self, write: Callable[[Links], str], *, in_place: bool) -> None:
        """Show the HTML that `write` returns. `in_place` keeps the scroll position, for an update of the same page."""
        position, self.links = self.verticalScrollBar().value(), Links()
        html = write(self.links)
        self.document().clear()  # Or the last page's charts would be drawn again.
        self.document().setDefaultStyleSheet(text_style(current_theme()))
        self.document().setDefaultFont(self._font)
        self.setHtml(html)
        self.verticalScrollBar().setValue(position if in_place else 0)

    def focus_link(self, value: object) -> None:
        """Put the keyboard back on a link after the page was written again, if the keyboard is in this view."""
        if self.hasFocus() and value in self.links.values:
            position, href = self.verticalScrollBar().value(), f"link:{self.links.values.index(value)}"
            for _ in self.links.values:
                if self.textCursor().charFormat().anchorHref() == href and self.textCursor().hasSelection():
                    break
                self.focusNextPrevChild(True)
            self.verticalScrollBar().setValue(position)

    def loadResource(self, kind: int, name: QUrl | str) -> QPixmap | None:
        """Return one of the page's own charts when Qt asks for an image. No file or address is ever loaded."""
        url = QUrl(name)
        is_chart = kind == QTextDocument.ResourceType.ImageResource and url.scheme() == "chart"
        return self.links.pictures[int(url.path())] if is_chart else None

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw the text, and then a rounded outline around each card, which Qt's tables can't have."""
        super().paintEvent(event)
        theme, layout = current_theme(), self.document().documentLayout()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(0, -self.verticalScrollBar().value())
            for frame in self.document().rootFrame().childFrames():
                if isinstance(frame, QTextTable) and frame.frameFormat().bottomMargin() == CARD_GAP:
                    # Qt measures a table from where the text of its first cell begins.
                    first = frame.cellAt(0, 0).format().toTableCellFormat()
                    area = layout.frameBoundingRect(frame).adjusted(0, 0, 0, -CARD_GAP)
                    area.translate(-first.leftPadding(), -first.topPadding())
                    outline, corners = QPainterPath(), QPainterPath()
                    outline.addRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), SIZES.radius, SIZES.radius)
                    corners.addRect(area)
                    painter.fillPath(corners - outline, theme.color("ground"))
                    painter.strokePath(outline, theme.color("border"))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if anchor := self.anchorAt(event.pos()):
            self.menu_wanted.emit(self.links.values[int(QUrl(anchor).path())], event.globalPos())
        else:
            super().contextMenuEvent(event)
