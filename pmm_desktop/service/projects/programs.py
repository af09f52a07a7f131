"""Start one of the app's programs from another, as a process that outlives its starter."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from pmm_desktop.agents import PATH_VARIABLES
from pmm_desktop.parallel import module_command
from pmm_desktop.storage.folders import FOLDER_VARIABLES

ICON = Path(__file__).parents[2] / "ui" / "assets" / "icon.svg"
#: Variables that the window sets for itself, and that a new window must not inherit.
_OWN_VARIABLES = ("QTWEBENGINE_CHROMIUM_FLAGS", "QT_QUICK_BACKEND")
#: Variables that are often set only in the user's shell, so a program that starts at login lacks them.
_CARRIED_VARIABLES = (*FOLDER_VARIABLES, *PATH_VARIABLES)


def window_command() -> list[str]:
    return module_command("pmm_desktop", "--window")


def tray_command() -> list[str]:
    return module_command("pmm_desktop.tray", "--tray")


def carried_variables() -> list[str]:
    """Return the environment variables that locate the app's and agents' folders, as NAME=PATH arguments for the tray.

    A tray started at login would otherwise lack them, since they are often set only in the user's shell.
    """
    values = {name: os.environ.get(name) for name in _CARRIED_VARIABLES}
    return [f"{name}={os.path.abspath(os.path.expanduser(value))}" for name, value in values.items() if value]


def set_carried_variables(arguments: list[str]) -> None:
    for name, _, value in (argument.partition("=") for argument in arguments):
        if name in _CARRIED_VARIABLES:
            os.environ[name] = value


def pmm_command() -> list[str]:
    """Return the command that runs `pmm`, with its full path, since an agent's PATH is seldom the user's."""
    return [shutil.which("pmm", path=os.path.dirname(sys.executable)) or shutil.which("pmm") or "pmm"]


def start(command: list[str]) -> None:
    """Start a command in its own session, without waiting for it. Raises OSError."""
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={name: value for name, value in os.environ.items() if name not in _OWN_VARIABLES},
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
