"""How one of the app's programs starts another, which then outlives it."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from pmm_desktop.parallel import module_command

ICON = Path(__file__).parents[1] / "ui" / "assets" / "icon.svg"
#: The window sets these for itself, and one that is started later must decide for itself too.
_OWN_VARIABLES = ("QTWEBENGINE_CHROMIUM_FLAGS", "QT_QUICK_BACKEND")


def window_command() -> list[str]:
    return module_command("pmm_desktop", "--window")


def tray_command() -> list[str]:
    return module_command("pmm_desktop.tray", "--tray")


def pmm_command() -> list[str]:
    """By its whole path, since an agent's PATH is seldom the user's."""
    return [shutil.which("pmm", path=os.path.dirname(sys.executable)) or shutil.which("pmm") or "pmm"]


def start(command: list[str]) -> None:
    """Raises OSError."""
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={name: value for name, value in os.environ.items() if name not in _OWN_VARIABLES},
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
