"""The banner at the foot of the window, which shows messages and announces lost memory."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QFrame

from pmm_desktop.findings.finding import Finding
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.state import Message, Place, WindowState
from pmm_desktop.ui.widgets import button, icon_button, label, row

_SHOWN_MS = 12_000


class Banner(QFrame):
    """The bar that shows one message at a time. A message hides after 12 seconds, unless it is an error."""

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self._state = state
        self._message = Message("")
        self._failure = ""
        self._expiry = QTimer(self, singleShot=True, interval=_SHOWN_MS)
        self._expiry.timeout.connect(self.hide)
        self.text = label()
        self.action = button("", self._act)
        self.setLayout(layout := row(self.text, self.action, icon_button("x", "Close this message", self.hide)))
        layout.setContentsMargins(16, 6, 10, 6)
        self.hide()
        state.message_posted.connect(self.tell)
        state.vault_changed.connect(self.hide)
        state.connection.status_changed.connect(self._follow_status)

    def tell(self, message: Message) -> None:
        self._message = message
        self.text.setText(message.text)
        self.action.setText(message.label)
        self.action.setVisible(message.action is not None)
        self.setProperty("class", "error" if message.is_error else "note")
        self.style().polish(self)
        self.show()
        self._expiry.stop() if message.is_error else self._expiry.start()

    def _act(self) -> None:
        self.hide()
        if self._message.action:
            self._message.action()

    def _follow_status(self) -> None:
        before, self._failure = self._failure, self._state.connection.status.failure
        if self._failure and self._failure != before:
            self.tell(Message(self._failure, "Rebuild", self._state.rebuild, is_error=True))
        elif before and not self._failure and self._message.text == before:
            self.hide()


class LossAlarm(QObject):
    """Shows a banner message when a check newly finds that text was lost from the open vault."""

    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        self._state = state
        #: The ids of the `lost` findings at the last check.
        self._known: set[str] | None = None
        #: The transcript folders that were being read at the last check.
        self._folders: tuple[str, ...] = ()
        state.vault_changed.connect(self._forget)
        state.connection.loaded.connect(self._look)

    def _forget(self) -> None:
        self._known = None

    def _look(self) -> None:
        transcripts = self._state.connection.status.transcripts
        # Losses that newly read transcripts reveal are old, so they raise no alarm.
        if (folders := transcripts.folders if transcripts.are_read else ()) != self._folders:
            self._known, self._folders = None, folders
        self._state.connection.ask_quietly("losses", Call(features.findings.alerting.fresh_losses), then=self._compare)

    def _compare(self, losses: list[Finding]) -> None:
        if self._known is not None and (new := [loss.file for loss in losses if loss.id not in self._known]):
            where = new[0] if len(set(new)) == 1 else count(len(set(new)), "file")
            text = f"{count(len(new), 'line')} just went from {where}."
            self._state.message_posted.emit(Message(text, "Show", lambda: self._state.go(Place.INBOX), is_error=True))
        self._known = {loss.id for loss in losses}
