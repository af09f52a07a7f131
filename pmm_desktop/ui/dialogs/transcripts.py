"""The File > Transcripts dialog, which turns the reading of transcripts on or off and erases what was kept."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.projects.wording import tidy_path
from pmm_desktop.storage.folders import path_of
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.dialogs.dialog import Dialog, choose_folder, confirm
from pmm_desktop.ui.panels.charts import data_size
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import STRETCH, button, check_box, label, row

ABOUT_TRANSCRIPTS = (
    "These logs, in folders such as ~/.claude/projects, show who wrote each memory, what was read and what was "
    "overwritten. Kept on this computer: which notes each session used, their versions, its title, and a line of each "
    "request with credentials masked."
)
_ABOUT = {
    "What is read": (
        "The agent's conversation logs in the folder below, for the calls that read, search or "
        "change this project's files. They are never changed."
    ),
    "What is kept": (
        "Which files each session used and when, the versions of those files, the session's title, and up to 200 "
        "characters of each request, with credentials masked. It stays on this computer, and outlives the transcripts."
    ),
    "What is not": "Anything else of a conversation, and anything of a protected file. Exports have none of it.",
}
_ABOUT_ERASING = (
    "Erase all that was kept from this project's transcripts, and stop reading them? The agent deletes old "
    "transcripts, so some of it may be lost for good."
)
_NO_USUAL_PLACE = "None was found. Choose the one that has them."


class TranscriptsDialog(Dialog):
    def __init__(self, parent: QWidget, state: WindowState) -> None:
        super().__init__(parent, "Transcripts")
        self._state, own = state, state.vault_preferences
        self._folder = own.transcript_folder
        self.are_read = check_box(
            "&Read the agent's transcripts for this project", state.connection.status.transcripts.are_read
        )
        self.place, self.kept = label("", "quiet"), label("", "quiet")
        self.usual = button("&Usual place", lambda: self.name_folder(None))
        choose = button("&Choose…", lambda: choose_folder(self, "Folder of transcripts", Path.home(), self.name_folder))
        self.erase = button("&Erase…", lambda: confirm(self, "Erase sessions", _ABOUT_ERASING, "Erase", self._erase))
        about = [part for title, text in _ABOUT.items() for part in (label(title, "title"), label(text, "quiet"))]
        storage = label("Folder", "title"), row(self.place, self.usual, choose), row(self.kept, self.erase)
        self.lay_out(*about, *storage, STRETCH, self.are_read, confirm="Save", size=(580, 0))
        self._show_folder()
        self._measure()

    def name_folder(self, folder: Path | None) -> None:
        self._folder = folder.resolve().as_uri() if folder else ""
        self.are_read.setChecked(self.are_read.isChecked() or folder is not None)
        self._show_folder()

    def submit(self) -> None:
        self._state.choose_transcripts(self.are_read.isChecked(), self._folder)
        self.accept()

    def _show_folder(self) -> None:
        known = ", ".join(tidy_path(Path(folder)) for folder in self._state.connection.status.transcripts.folders)
        usual = "Where the agent keeps them." if self._state.vault_preferences.transcript_folder else known
        self.place.setText(tidy_path(path_of(self._folder)) if self._folder else usual or _NO_USUAL_PLACE)
        self.usual.setVisible(bool(self._folder))

    def _measure(self, _result: None = None) -> None:
        def show(size: int) -> None:
            sessions = count(self._state.connection.status.transcripts.sessions, "session")
            self.kept.setText(f"Kept so far: {sessions}, in {data_size(size)}." if size else "Nothing is kept so far.")
            self.erase.setEnabled(size > 0)

        call = Call(features.vault.erasing.transcript_size)
        self._state.connection.ask("kept size", call, then=self.while_open(show))

    def _erase(self) -> None:
        self.are_read.setChecked(False)
        self._state.prefer_for_vault(transcripts=False)
        call = Call(features.vault.erasing.erase_transcripts)
        self._state.connection.write(call, then=self.while_open(self._measure))
