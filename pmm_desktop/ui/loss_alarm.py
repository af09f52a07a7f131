"""Say so at once when text goes missing from the open vault."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from pmm_desktop.text.words import count
from pmm_desktop.ui.state import Message, WindowState


class LossAlarm(QObject):
    def __init__(self, state: WindowState, show_losses: Callable[[], object]) -> None:
        super().__init__(state)
        self._state, self._show_losses = state, show_losses
        #: The ids of the entries that were lost at the last look.
        self._known: set[int] | None = None
        #: The transcripts that were being read then.
        self._folders: tuple[str, ...] = ()
        state.vault_changed.connect(self._forget)
        state.connection.loaded.connect(self._look)

    def _forget(self) -> None:
        self._known = None

    def _look(self) -> None:
        transcripts = self._state.connection.status.transcripts
        # What other transcripts bring to light did not just go.
        if (folders := transcripts.folders if transcripts.are_read else ()) != self._folders:
            self._known, self._folders = None, folders
        self._state.connection.ask("losses", lambda w: w.lost_entries(), then=self._compare, otherwise=lambda _: None)

    def _compare(self, lost: dict[int, str]) -> None:
        if self._known is not None and (new := [file for entry, file in lost.items() if entry not in self._known]):
            where = new[0] if len(set(new)) == 1 else count(len(set(new)), "file")
            text = f"{count(len(new), 'entry', 'entries')} just went from {where}."
            self._state.message_posted.emit(Message(text, "Show", self._show_losses, is_error=True))
        self._known = set(lost)
