"""What every dialog does alike."""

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
        """With a `confirm` button, which calls `submit`, and Cancel; or with Close alone.

        What `is_final` can't be undone, so Enter cancels it.
        """
        accept = self.buttons.addButton(confirm, QDialogButtonBox.ButtonRole.AcceptRole) if confirm else None
        cancel = self.buttons.addButton("Cancel" if confirm else "Close", QDialogButtonBox.ButtonRole.RejectRole)
        self.buttons.accepted.connect(self.submit)
        self.buttons.rejected.connect(self.reject)
        self.setLayout(column(*parts, self.error, self.buttons, margin=16, spacing=10))
        if accept and is_final:
            accept.setProperty("class", "alarm")
            accept.style().polish(accept)
            cancel.setDefault(True)
            cancel.setFocus()
        elif accept:
            accept.setDefault(True)
        self.error.hide()
        self.resize(size[0], max(size[1], self.heightForWidth(size[0])))

    def submit(self) -> None:
        self.accept()

    def refuse(self, message: str) -> None:
        self.error.setText(message)
        self.error.show()

    def while_open(self, handler: Callable[P, object]) -> Callable[P, None]:
        """For a reply from the worker, which may come after the dialog has gone."""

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


def confirm(parent: QWidget, title: str, question: str, verb: str, then: Callable[[], object]) -> None:
    """Ask before doing what can't be taken back."""
    dialog = Dialog(parent, title)
    dialog.lay_out(label(question), confirm=verb, size=(420, 0), is_final=True)
    dialog.accepted.connect(then)
    dialog.open()
