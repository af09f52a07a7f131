"""The top of the Reader: the way back, the note's path and title, its buttons, and a line on which version it is."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from pmm_desktop.agents.naming import from_home
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.ui.detail import ChoiceBar
from pmm_desktop.ui.panels.rows import Choice, span
from pmm_desktop.ui.theme import SIZES
from pmm_desktop.ui.widgets import ElidedLabel, column, flat_button, holder, icon_button, label, row

_LONGEST_TITLE = 90


class Head(QWidget):
    changed = Signal()

    def __init__(self, go: Callable[[int], object], close: Callable[[], object]) -> None:
        super().__init__()
        self.back = icon_button("arrow-left", "Back", lambda: go(-1))
        self.forward = icon_button("arrow-right", "Forward", lambda: go(1))
        self.close_button = icon_button("x", "Close the Reader", close)
        self.path, self.title, self.use = ElidedLabel("", "quiet"), label("", "headline"), label("", "quiet")
        self.title.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.choices = ChoiceBar()
        #: What the button beside the line about the note does.
        self._offer: Choice | None = None
        self.note, self.offer = label(), flat_button("Show today's", "", lambda: self._offer and self._offer.run())
        self.note_bar = holder(row(self.note, self.offer, margin=SIZES.gap))
        top = row(self.path, self.back, self.forward, self.close_button, spacing=0)
        self.setLayout(layout := column(top, self.title, self.use, self.choices, self.note_bar, spacing=4))
        layout.setContentsMargins(SIZES.margin, 10, SIZES.margin, SIZES.gap)

    def show_note(self, path: str, title: str, use: str, choices: list[Choice]) -> None:
        title = title or path.rpartition("/")[2]
        self.path.setText(from_home(path))
        self.path.setToolTip(span("", path))
        for part, text in ((self.title, shorten(title, _LONGEST_TITLE)), (self.use, use)):
            part.setText(text)
            part.setVisible(bool(text))
        self.choices.show_choices(choices)
        self.changed.emit()

    def say(self, text: str, offer: Choice | None = None, *, is_caution: bool = False) -> None:
        self.note.setText(text)
        self._offer = offer
        if offer:
            self.offer.setText(offer.title)
        self.offer.setVisible(bool(offer))
        self.note_bar.setProperty("class", "caution" if is_caution else "note")
        self.note_bar.style().polish(self.note_bar)
        self.note_bar.setVisible(bool(text))
