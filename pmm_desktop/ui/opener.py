"""Opens a vault from the folder dialog, drag and drop, the sidebar or the demo, and remembers that it was opened."""

from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QWidget

from pmm_desktop.files.roots import is_too_broad, root_of
from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folders import demo_folder
from pmm_desktop.text.decoding import display_name
from pmm_desktop.ui.dialogs.dialog import choose_folder, confirm
from pmm_desktop.ui.state import Place, WindowState


def dropped_path(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)


class Opener:
    def __init__(self, window: QWidget, state: WindowState) -> None:
        self._window, self._state = window, state

    def choose(self) -> None:
        start = self._state.root.parent if self._state.root else Path.home()
        choose_folder(self._window, "Add a folder", start, self.open)

    def open(self, given: Path, alert: int = 0, *, place: Place = Place.GRAPH) -> None:
        """Open the vault that holds the given path. Given an alert's number, also show that alert in the Inbox."""
        try:
            root = root_of(given)
        except PmmError as error:
            self._state.complain(str(error))
            return

        def proceed() -> None:
            self._open(root, place)
            if alert:
                self._state.alert_wanted.emit(alert)

        if is_too_broad(root) and root != self._state.root:
            question = (
                f"{display_name(str(root))} is a home or system folder. "
                "Every markdown file below it would be read, and copied into snapshots."
            )
            confirm(self._window, "Open this whole folder?", question, "Open anyway", proceed)
        else:
            proceed()

    def open_demo(self) -> None:
        self._open(demo_folder(), Place.GRAPH)

    def close(self) -> None:
        self._state.open(None)
        self._state.prefer(last_vault="")

    def _open(self, root: Path, place: Place) -> None:
        if root == self._state.root:
            self._state.go(place)
        else:
            self._state.open(root, place=place)
        recent = tuple(dict.fromkeys((root.as_uri(), *self._state.preferences.recent_vaults)))
        self._state.prefer(recent_vaults=recent, last_vault=root.as_uri())
        if self._state.vault_preferences.is_hidden:
            self._state.prefer_for_vault(is_hidden=False)
