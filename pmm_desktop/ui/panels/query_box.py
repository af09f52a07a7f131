"""The Query panel's text box, with completion of filters and of recent queries."""

import re

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

_UNFINISHED = re.compile(r"(?i)(?<!\S)(?:(?:by|in) \S*|\w{3,})$")
_MOST_OFFERED = 30


class QueryBox(QLineEdit):
    left_downwards = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Search or ask")
        self.setProperty("class", "large")
        self.recent: tuple[str, ...] = ()
        self.offers = QStringListModel(self)
        self._completions: list[str] = []
        self._kept = ""
        self._completer = QCompleter(self.offers, self)
        self._completer.setWidget(self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        if popup := self._completer.popup():
            popup.setProperty("class", "popup")
            popup.setAccessibleName("Completions")
        self._completer.activated.connect(self._complete)
        self.textEdited.connect(self._offer)

    def set_completions(self, completions: list[str]) -> None:
        self._completions = completions

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if not self.text():
            self._offer()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self._completer.popup()
        if popup and popup.isVisible() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab):
            if popup.selectionModel().hasSelection():
                event.ignore()  # The completer takes it.
                return
            popup.hide()
        if event.key() != Qt.Key.Key_Down:
            super().keyPressEvent(event)
        elif self.text():
            self.left_downwards.emit()
        else:
            self._offer()

    def _offer(self) -> None:
        self._kept, offers = "", [] if self.text() else list(self.recent)
        if unfinished := _UNFINISHED.search(self.text()):
            self._kept, typed = self.text()[: unfinished.start()], unfinished[0].lower()
            keyword, _, rest = typed.partition(" ")
            fitting = (c for c in self._completions if c.startswith(keyword) and rest in c[len(keyword) :].lower())
            offers = [completion for completion in fitting if completion.lower() != typed][:_MOST_OFFERED]
        self.offers.setStringList(offers)
        popup = self._completer.popup()
        assert popup
        if offers:
            self._completer.complete()
            popup.selectionModel().clear()
        else:
            popup.hide()

    def _complete(self, completion: str) -> None:
        self.setText(f"{self._kept}{completion.rstrip()} ")
