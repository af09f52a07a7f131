"""Opens a vault from the folder dialog, drag and drop, the recent list or the demo, and adds it to the recent list."""

from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QWidget

from pmm_desktop.files.roots import is_too_broad, root_of
from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folders import demo_folder, path_of
from pmm_desktop.text.decoding import display_name
from pmm_desktop.ui.dialogs.dialog import choose_folder, confirm
from pmm_desktop.ui.state import WindowState

_MOST_RECENT = 8


def dropped_path(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)


class Opener:
    def __init__(self, window: QWidget, state: WindowState) -> None:
        self._window, self._state = window, state

    @property
    def recent(self) -> list[Path]:
        return [path_of(uri) for uri in self._state.preferences.recent_vaults]

    def choose(self) -> None:
        start = self._state.root.parent if self._state.root else Path.home()
        choose_folder(self._window, "Open a vault", start, self.open)

    def open(self, given: Path, alert: int = 0) -> None:
        """Open the vault that holds the given path. Given an alert's number, also show that alert in Review."""
        try:
            root = root_of(given)
        except PmmError as error:
            self._state.complain(str(error))
            return

        def proceed() -> None:
            self._open(root)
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
        self._open(demo_folder())

    def close(self) -> None:
        self._state.open(None)
        self._state.prefer(last_vault="")

    def _open(self, root: Path) -> None:
        if root != self._state.root:
            self._state.open(root)
        recent = tuple(dict.fromkeys((root.as_uri(), *self._state.preferences.recent_vaults)))[:_MOST_RECENT]
        self._state.prefer(recent_vaults=recent, last_vault=root.as_uri())
        if self._state.vault_preferences.is_hidden:
            self._state.prefer_for_vault(is_hidden=False)
