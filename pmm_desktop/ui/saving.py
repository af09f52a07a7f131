"""Save something to a file that the user chooses, anywhere but in the vault."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import write_atomically
from pmm_desktop.ui.desk import Desk, Notice
from pmm_desktop.worker.messages import Timing


def save_as(parent: QWidget, desk: Desk, name: str, kind: str, make: Callable[..., bytes], *arguments: object) -> None:
    """`make` is a method of the workspace."""

    def fetch(path: Path) -> None:
        desk.ask(f"save {path}", make, *arguments, then=lambda data: write(desk, path, data), timing=Timing.LOADED)

    choose_file(parent, name, kind, fetch)


def choose_file(parent: QWidget, name: str, kind: str, then: Callable[[Path], None]) -> None:
    dialog = QFileDialog(parent, "Save as", str(Path.home()), kind)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(name.rpartition(".")[2])
    dialog.selectFile(name)
    dialog.fileSelected.connect(lambda chosen: then(Path(chosen)))
    dialog.open()


def write(desk: Desk, path: Path, data: bytes) -> None:
    try:
        if desk.root and path.resolve().is_relative_to(desk.root):
            raise PmmError("PMM Desktop doesn't write into the vault. Choose a place outside it.")
        write_atomically(path, data)
    except PmmError as error:
        desk.complain(str(error))
    else:
        desk.noticed.emit(Notice(f"Saved {path}."))
