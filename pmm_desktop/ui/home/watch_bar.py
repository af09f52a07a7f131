"""The bar on Home that offers to watch every vault, and says whether they are being watched."""

from PySide6.QtWidgets import QCheckBox, QSystemTrayIcon, QWidget

from pmm_desktop.service.home.wording import NO_TRAY
from pmm_desktop.storage.running import Program
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.watching import TERMS, Watching
from pmm_desktop.ui.widgets import STRETCH, button, column, flat_button, holder, label, row


class WatchBar(QWidget):
    def __init__(self, state: WindowState, watching: Watching) -> None:
        super().__init__()
        self._state, self._watching = state, watching
        self._has_tray = False
        #: The user has asked to see the offer again.
        self._is_reopened = False
        self.question, self.terms = label("", "title"), label()
        self.at_login = QCheckBox("Start at login")
        self.allow = button("Watch every vault", lambda: self._answer(is_on=True))
        self.decline = button("No thanks", lambda: self._answer(is_on=False))
        answers = row(self.allow, self.decline, self.at_login, STRETCH, spacing=10)
        self.offer = holder(column(self.question, self.terms, answers, margin=14), "offer")
        self.status, self.switch = label("", "quiet"), flat_button("", "", self._switch)
        self.switch.setProperty("class", "accent")
        self._status_row = holder(row(self.status, self.switch))
        self.setLayout(column(self.offer, self._status_row))
        self.offer.hide()

    def refresh(self) -> None:
        is_running, consent = Program.WATCHER.is_running, self._state.preferences.watching
        self._has_tray = self._has_tray or QSystemTrayIcon.isSystemTrayAvailable()
        is_offered = self._is_reopened or (consent is None and not is_running)
        self.offer.setVisible(is_offered)
        self._status_row.setVisible(not is_offered)
        self.at_login.setVisible(self._has_tray)
        if self._has_tray:
            self.question.setText("Keep watching from the tray when this window is closed?")
            self.terms.setText(TERMS)
        else:
            self.question.setText("Watch every vault, and not only the one that is open?")
            self.terms.setText(f"{TERMS} {NO_TRAY}")
        if not is_running:
            status, switch = "Only the vault that is open is watched.", "Watch them all" + "…" * (not consent)
        elif not consent:
            status, switch = "pmm watch is running.", ""
        else:
            status, switch = "Every vault is watched, also while this window is closed.", "Stop watching"
        self.status.setText(NO_TRAY if is_running and consent and not self._has_tray else status)
        self.switch.setText(switch)
        self.switch.setVisible(bool(switch))

    def _answer(self, *, is_on: bool) -> None:
        self._is_reopened = False
        self._status_row.show()
        self.switch.setFocus()  # Or Qt would give it to whatever comes next, and scroll there.
        self._watching.choose(is_on=is_on, at_login=self.at_login.isChecked())
        self.refresh()

    def _switch(self) -> None:
        if Program.WATCHER.is_running:
            self._watching.choose(is_on=False, at_login=False)
        elif self._state.preferences.watching:
            self._watching.start_if_wanted()
        else:
            self._is_reopened = True
        self.refresh()
