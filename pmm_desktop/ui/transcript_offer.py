"""The bar that asks, once for each vault, whether its agent's transcripts may be read."""

from pathlib import Path

from PySide6.QtWidgets import QFrame

from pmm_desktop.service.home.wording import tidy_path
from pmm_desktop.ui.dialogs.transcripts import TranscriptsDialog
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import STRETCH, button, column, label, row

_TITLE = "See who wrote each memory, what was read, and what was overwritten?"
_TERMS = (
    "That takes reading the agent's transcripts in {folders}. Kept on this computer: which notes each session used, "
    "their versions, its title, and a line of each request with credentials masked. Nothing else, and none in exports."
)


class TranscriptOffer(QFrame):
    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self._state = state
        self.setProperty("class", "note")
        self.terms = label()
        self.allow = button("Read transcripts", lambda: self._answer(is_allowed=True))
        self.decline = button("No thanks", lambda: self._answer(is_allowed=False))
        more = button("Details…", lambda: TranscriptsDialog(self.window(), state).open())
        answers = row(self.allow, self.decline, more, STRETCH)
        self.setLayout(column(label(_TITLE, "title"), self.terms, answers, margin=10))
        self.hide()
        for change in (state.connection.status_changed, state.preferences_changed):
            change.connect(self._update)

    def _answer(self, *, is_allowed: bool) -> None:
        self._state.choose_transcripts(is_allowed, self._state.vault_preferences.transcript_folder)

    def _update(self) -> None:
        status = self._state.connection.status.transcripts
        is_open = status.are_on_offer and self._state.vault_preferences.transcripts is None
        if is_open:
            self.terms.setText(_TERMS.format(folders=" and ".join(tidy_path(Path(path)) for path in status.folders)))
        self.setVisible(is_open)
