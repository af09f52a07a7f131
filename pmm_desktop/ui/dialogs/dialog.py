"""The base class of the dialogs, and ready-made dialogs that choose a folder or ask for confirmation."""

from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec

import shiboken6
from PySide6.QtCore import QDir, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QWidget

from pmm_desktop.ui.widgets import Part, column, label

P = ParamSpec("P")


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = QDialogButtonBox()
        self.error = label("", "warning")

    def lay_out(
        self, *parts: Part, confirm: str = "", size: tuple[int, int] = (520, 0), is_final: bool = False
    ) -> None:
        """Lay out `parts` above two buttons, Cancel and one labelled `confirm`. With no `confirm`, there is only Close.

        The confirm button calls `submit`. `is_final` marks an action that can't be undone: Cancel is then the default.
        """
        if confirm:
            self.confirm = self.buttons.addButton(confirm, QDialogButtonBox.ButtonRole.AcceptRole)
        self.cancel = self.buttons.addButton("Cancel" if confirm else "Close", QDialogButtonBox.ButtonRole.RejectRole)
        self.buttons.accepted.connect(self.submit)
        self.buttons.rejected.connect(self.reject)
        self.setLayout(column(*parts, self.error, self.buttons, margin=16, spacing=10))
        if confirm and is_final:
            self.confirm.setProperty("class", "alarm")
            self.confirm.style().polish(self.confirm)
            self.cancel.setDefault(True)
            self.cancel.setFocus()
        elif confirm:
            self.confirm.setDefault(True)
            self.confirm.setProperty("class", "primary")
            self.confirm.style().polish(self.confirm)
        self.error.hide()
        self.resize(size[0], max(size[1], self.heightForWidth(size[0])))

    def submit(self) -> None:
        self.accept()

    def refuse(self, message: str) -> None:
        self.error.setText(message)
        self.error.show()

    def accept_if_open(self) -> None:
        self.while_open(self.accept)()

    def while_open(self, handler: Callable[P, object]) -> Callable[P, None]:
        """Wrap a handler so that it does nothing once the dialog is gone. The worker's reply may come that late."""

        def guarded(*arguments: P.args, **keywords: P.kwargs) -> None:
            if shiboken6.isValid(self):
                handler(*arguments, **keywords)

        return guarded


def choose_folder(parent: QWidget, title: str, start: Path, then: Callable[[Path], object]) -> None:
    dialog = QFileDialog(parent, title, str(start))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setFilter(dialog.filter() | QDir.Filter.Hidden)  # Agents and model caches keep to dot-folders.
    dialog.fileSelected.connect(lambda chosen: then(Path(chosen)))
    dialog.open()


def confirm(
    parent: QWidget, title: str, question: str, verb: str, then: Callable[[], object], otherwise: str = "Cancel"
) -> None:
    """Ask the user to confirm an action that can't be undone, and call `then` if they do."""
    dialog = Dialog(parent, title)
    dialog.lay_out(label(question), confirm=verb, size=(420, 0), is_final=True)
    dialog.cancel.setText(otherwise)
    dialog.accepted.connect(then)
    dialog.open()
