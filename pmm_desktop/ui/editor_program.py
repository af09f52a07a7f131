"""Open a file in the user's default program for its type."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from subprocess import DEVNULL

from PySide6.QtCore import QObject, QTimer, QUrl
from PySide6.QtGui import QDesktopServices

_POLL_MS = 200


def open_file(location: str, owner: QObject, failed: Callable[[], object]) -> None:
    if sys.platform != "linux" or not (opener := shutil.which("xdg-open")):
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(location)):
            failed()
        return
    # Qt would report success as soon as xdg-open had started, whether or not that finds a program.
    command = [opener, location]
    process = subprocess.Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
    timer = QTimer(owner, interval=_POLL_MS)

    def look() -> None:
        if (status := process.poll()) is not None:
            timer.stop()
            timer.deleteLater()
            if status:
                failed()

    timer.timeout.connect(look)
    timer.start()
