"""The dialogs in which the owner changes a proposal's edits, or rejects it with a reason."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QWidget

from pmm_desktop.reader.rows import ShownEdit
from pmm_desktop.ui.dialogs.dialog import Dialog
from pmm_desktop.ui.dialogs.repair import SIZE
from pmm_desktop.ui.widgets import label, line_edit, named, typed_text


class ChangeDialog(Dialog):
    """Gives `done` the new text of each edit that the owner changed, by position. It writes nothing."""

    def __init__(
        self, parent: QWidget, edits: Sequence[ShownEdit], first: int | None, done: Callable[[dict[int, str]], object]
    ) -> None:
        super().__init__(parent, "Change the proposal")
        self._edits, self._done = edits, done
        self._texts: dict[int, str] = {}
        self.which = named("Edit", QComboBox())
        self.which.addItems([" · ".join(filter(None, (edit.title, edit.caption))) for edit in edits])
        self.old = named("The text now", QPlainTextEdit(readOnly=True, tabChangesFocus=True))
        self.new = named("The text to write", QPlainTextEdit(tabChangesFocus=True))
        about = label("The app checks your text too. Nothing is written until you accept.", "quiet")
        fields = label("Now", "title"), self.old, label("To write", "title"), self.new
        self.lay_out(self.which, *fields, about, confirm="Use my text", size=SIZE)
        self.which.setCurrentIndex(next((at for at, edit in enumerate(edits) if edit.position == first), 0))
        self.which.currentIndexChanged.connect(self._show_edit)
        self._show_edit()
        self.new.textChanged.connect(self._keep_text)
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self.submit)
        self.new.setFocus()

    def submit(self) -> None:
        self.accept()
        self._done(self._texts)

    def _show_edit(self) -> None:
        edit = self._edits[self.which.currentIndex()]
        self.old.setPlainText(edit.old_text)
        self.new.blockSignals(True)
        self.new.setPlainText(self._texts.get(edit.position, edit.new_text))
        self.new.blockSignals(False)

    def _keep_text(self) -> None:
        self._texts[self._edits[self.which.currentIndex()].position] = typed_text(self.new)


class RejectDialog(Dialog):
    def __init__(self, parent: QWidget, done: Callable[[str], object]) -> None:
        super().__init__(parent, "Reject the proposal")
        self.reason = line_edit("Your reason", "Why? You may leave this empty")
        about = label("The agent reads your reason before it proposes again.", "quiet")
        self.lay_out(self.reason, about, confirm="Reject")
        self.accepted.connect(lambda: done(self.reason.text()))
        self.reason.setFocus()
