"""The banner that announces each new `lost` finding of the open vault."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from pmm_desktop.findings.finding import Finding
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.state import Message, WindowState


class LossAlarm(QObject):
    def __init__(self, state: WindowState, show_losses: Callable[[], object]) -> None:
        super().__init__(state)
        self._state, self._show_losses = state, show_losses
        #: The ids of the `lost` findings at the last look.
        self._known: set[str] | None = None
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
        call = Call(features.findings.alerting.fresh_losses)
        self._state.connection.ask("losses", call, then=self._compare, otherwise=lambda _: None)

    def _compare(self, losses: list[Finding]) -> None:
        if self._known is not None and (new := [loss.file for loss in losses if loss.id not in self._known]):
            where = new[0] if len(set(new)) == 1 else count(len(set(new)), "file")
            text = f"{count(len(new), 'entry', 'entries')} just went from {where}."
            self._state.message_posted.emit(Message(text, "Show", self._show_losses, is_error=True))
        self._known = {loss.id for loss in losses}
