"""The pane that shows the details of the row chosen in Review, with buttons for its actions."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from pmm_desktop.changes.comparison import Comparison
from pmm_desktop.ui.panels.linked_text import LinkedText, Links
from pmm_desktop.ui.panels.rows import Choices
from pmm_desktop.ui.review.side_by_side import side_by_side
from pmm_desktop.ui.widgets import STRETCH, button, column, flat_button, label, literal, row

Body = Callable[[Links], str]


class Detail(Struct, frozen=True):
    title: str
    note: str
    body: Body
    #: The buttons' titles and actions, the likeliest first.
    choices: Choices = []
    #: True for an update of the detail that is already shown, which keeps its scroll position.
    is_renewed: bool = False


def compared(comparison: Comparison) -> Body:
    return partial(side_by_side, comparison=comparison)


class DetailPane(QWidget):
    #: The user wants to see the whole period again.
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.detail: Detail | None = None
        self.buttons: dict[str, QPushButton] = {}
        self.title, self.note, self.text = label("", "lead"), label("", "quiet"), LinkedText("The chosen item")
        self._choices = row(STRETCH)
        self._close = flat_button("✕", "Close this item", self.closed.emit)
        head = column(row(self.title, self._close), self.note, self._choices, margin=10)
        self.setLayout(column(head, self.text, spacing=0))
        self.setAccessibleName("The chosen item")
        self.hide()

    @property
    def stops(self) -> list[QWidget]:
        """The pane's widgets that the Tab key visits, in order."""
        return [*self.buttons.values(), self.text, self._close]

    def show_detail(self, detail: Detail | None) -> None:
        is_same = bool(detail and self.detail and (detail.is_renewed or detail.title == self.detail.title))
        self.detail = detail
        self.setVisible(detail is not None)
        for old in self.buttons.values():
            self._choices.removeWidget(old)
            old.hide()
            old.deleteLater()
        self.buttons = {title: button(literal(title), action) for title, action in (detail.choices if detail else ())}
        for at, made in enumerate(self.buttons.values()):
            self._choices.insertWidget(at, made)
        self.title.setText(detail.title if detail else "")
        self.note.setText(detail.note if detail else "")
        self.note.setVisible(bool(self.note.text()))
        self.text.show_page(detail.body if detail else lambda _: "", in_place=is_same)

    def restyle(self) -> None:
        self.show_detail(self.detail)
