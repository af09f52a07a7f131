"""The icon in the tray, its menu, and its notifications."""

import logging
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon

from pmm_desktop.problems import PmmError
from pmm_desktop.service.projects.programs import ICON, start, window_command
from pmm_desktop.service.projects.wording import NO_TRAY
from pmm_desktop.service.watching.news import Alarm, WatchStatus
from pmm_desktop.service.watching.notifying import Notifier
from pmm_desktop.storage.preferences import load_preferences
from pmm_desktop.storage.running import Program
from pmm_desktop.text.phrasing import count, shorten

_CHECK_MS = 3000
#: At login, a desktop may start its tray after the programs that use it.
_WAIT_FOR_A_TRAY_SECONDS = 30
_MOST_ALARMS = 5
_LONGEST_TITLE = 70
_log = logging.getLogger(__name__)


def is_allowed() -> bool:
    with suppress(PmmError):
        return bool(load_preferences().watching)
    return False


class TrayIcon(QSystemTrayIcon):
    #: Carries news from the watching threads to the tray's thread.
    _news_arrived = Signal(object)

    def __init__(self) -> None:
        super().__init__(QIcon(str(ICON)))
        self.menu = QMenu()
        self._notifier = Notifier()
        self._watched: set[Path] = set()
        #: The recent alarms, oldest first.
        self._alarms: list[Alarm] = []
        #: The alarm shown in Qt's own balloon, on a desktop with no notification service.
        self._balloon: Alarm | None = None
        self._has_tray = False
        #: When to stop waiting for a tray after login. None once a tray or a window has been seen.
        self._waits_until: float | None = time.monotonic() + _WAIT_FOR_A_TRAY_SECONDS
        self._news_arrived.connect(self._take, Qt.ConnectionType.QueuedConnection)
        self.activated.connect(self._activate)
        self.messageClicked.connect(self._open_balloon)
        self._fill_menu()
        self.setContextMenu(self.menu)
        timer = QTimer(self, interval=_CHECK_MS)
        timer.timeout.connect(self._check)
        timer.start()
        self._check()

    def tell(self, news: WatchStatus | Alarm) -> None:
        self._news_arrived.emit(news)

    def _take(self, news: WatchStatus | Alarm) -> None:
        if isinstance(news, Alarm):
            self._alarms = [*(alarm for alarm in self._alarms if alarm.key != news.key), news][-_MOST_ALARMS:]
            self._notify(news)
        else:
            self._watched.add(news.root) if news.is_watched else self._watched.discard(news.root)
            for trouble in news.troubles:
                _log.warning("%s: %s", news.root, trouble)
        self._fill_menu()

    def _notify(self, alarm: Alarm) -> None:
        with suppress(PmmError):
            if load_preferences().notifications and not self._notifier.notify(alarm):
                self._balloon = alarm
                self.showMessage(alarm.title, str(alarm.alert.harm), self.icon())

    def _fill_menu(self) -> None:
        status = f"Watching {count(len(self._watched), 'project')}"
        self.setToolTip(f"PMM Desktop: {status.lower()}")
        self.menu.clear()
        self.menu.addAction(status).setEnabled(False)
        self.menu.addAction("Open PMM Desktop", partial(_start, window_command()))
        self.menu.addSeparator()
        for alarm in reversed(self._alarms):
            title = f"{time.strftime('%a %H:%M', time.localtime(alarm.alert.latest))}  {alarm.name}: {alarm.alert.harm}"
            self.menu.addAction(shorten(title, _LONGEST_TITLE).replace("&", "&&"), partial(_start, alarm.command))
        self.menu.addSeparator()
        self.menu.addAction("Quit watching", QApplication.quit)

    def _activate(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason is QSystemTrayIcon.ActivationReason.Trigger:
            _start(window_command())

    def _open_balloon(self) -> None:
        if self._balloon:
            _start(self._balloon.command)
        self._balloon = None

    def _check(self) -> None:
        """Quit the tray process if watching is off, or if there is no system tray or window to turn it off from."""
        self._has_tray = self._has_tray or self.isSystemTrayAvailable()
        if not is_allowed():
            QApplication.quit()
        elif self._has_tray or Program.WINDOW.is_running:
            self._waits_until = None
        elif self._waits_until is None:
            QApplication.quit()
        elif time.monotonic() > self._waits_until:
            _log.warning(NO_TRAY)
            self._notifier.say("PMM Desktop is not watching", NO_TRAY)
            QApplication.quit()


def _start(command: list[str]) -> None:
    try:
        start(command)
    except OSError as error:
        _log.error("The window can't be started: %s.", error.strerror)
