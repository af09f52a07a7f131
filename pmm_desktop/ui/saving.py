"""Save something to a file that the user chooses, anywhere but in the vault."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from pmm_desktop.problems import PmmError
from pmm_desktop.service.calls import Call, features
from pmm_desktop.storage.output import write_output
from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.state import WindowState


def save_as(parent: QWidget, state: WindowState, name: str, kind: str, make: Call[bytes]) -> None:
    def fetch(path: Path) -> None:
        state.connection.ask(f"save {path}", make, then=lambda data: write(state, path, data))

    choose_file(parent, name, kind, fetch)


def save_version(parent: QWidget, state: WindowState, place: Passage) -> None:
    name = f"{PurePosixPath(place.file).stem}-{place.revision[:7] or 'now'}.md"
    save_as(parent, state, name, "Markdown (*.md)", Call(features.reader.browsing.content, place))


def choose_file(parent: QWidget, name: str, kind: str, then: Callable[[Path], None]) -> None:
    dialog = QFileDialog(parent, "Save as", str(Path.home()), kind)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(name.rpartition(".")[2])
    dialog.selectFile(name)
    dialog.fileSelected.connect(lambda chosen: then(Path(chosen)))
    dialog.open()


def write(state: WindowState, path: Path, data: bytes) -> None:
    try:
        if state.root and path.resolve().is_relative_to(state.root):
            raise PmmError("PMM Desktop doesn't write exports into the project's folder. Choose a place outside it.")
        write_output(path, data, state.root)
    except PmmError as error:
        state.complain(str(error))
    else:
        state.tell(f"Saved {path}.")
