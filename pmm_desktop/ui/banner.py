"""The banner at the foot of the window, which shows messages and announces urgent findings."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QFrame

from pmm_desktop.findings.finding import Finding
from pmm_desktop.storage.alert_log import ANNOUNCED_RULES
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.state import Message, Place, WindowState
from pmm_desktop.ui.widgets import button, icon_button, label, row

_SHOWN_MS = 12_000
_ANNOUNCED = ANNOUNCED_RULES | {"lost", "deleted", "append-only"}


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


class UrgentAlarm(QObject):
    """Shows a banner message when the open project gets an urgent finding."""

    def __init__(self, state: WindowState, projects: Projects) -> None:
        super().__init__(state)
        self._state, self._projects = state, projects
        #: The ids of the findings, and of their changes, since the project was opened. None before its first check.
        self._known: set[str] | None = None
        #: The transcript folders that were being read at the last check.
        self._folders: tuple[str, ...] = ()
        state.vault_changed.connect(self._forget)
        projects.open_one_checked.connect(self._compare)

    def _forget(self) -> None:
        self._known = None

    def _compare(self) -> None:
        if not (project := self._projects.open) or not project.card:
            return
        transcripts = self._state.connection.status.transcripts
        # Losses that newly read transcripts reveal are old, so they raise no alarm.
        if (folders := transcripts.folders if transcripts.are_read else ()) != self._folders:
            self._known, self._folders = None, folders
        announced = [finding for finding in project.to_decide if finding.rule in _ANNOUNCED]
        if self._known is not None and (new := [one for one in announced if not _marks_of(one) <= self._known]):
            text = (new[0].headline or new[0].sentence) + f" And {len(new) - 1:,} more." * (len(new) > 1)
            self._state.message_posted.emit(Message(text, "Show", lambda: self._state.go(Place.INBOX), is_error=True))
        self._known = set().union(self._known or (), *map(_marks_of, project.card.inbox.findings))


def _marks_of(finding: Finding) -> set[str]:
    """What tells a finding from earlier ones. A loss that is partly restored has a new id, but no new change."""
    return set(finding.changes) or {finding.id}
