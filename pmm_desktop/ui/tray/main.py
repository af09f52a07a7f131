"""The entry point of the tray. The window starts it, and so may the desktop at login."""

import logging
import signal
import sys
import threading

from PySide6.QtWidgets import QApplication

from pmm_desktop.problems import PmmError
from pmm_desktop.service.projects.programs import set_carried_variables
from pmm_desktop.service.watching.watch import Watch
from pmm_desktop.storage.log import start_logging
from pmm_desktop.ui.tray.icon import TrayIcon, is_allowed


def main() -> int:
    set_carried_variables(sys.argv[1:])
    start_logging("tray.log")
    if not is_allowed():
        return 0
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = QApplication(sys.argv[:1])
    application.setApplicationName("PMM Desktop")
    application.setDesktopFileName("pmm-desktop")
    application.setQuitOnLastWindowClosed(False)
    icon = TrayIcon()
    try:
        watch = Watch(icon.tell)
    except PmmError as error:
        logging.warning("%s", error)
        return 0
    icon.show()
    thread = threading.Thread(target=watch.run, daemon=True)
    thread.start()
    status = application.exec()
    watch.stop()
    thread.join()
    return status
