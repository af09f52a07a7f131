"""Records the user's consent to watching, and starts the tray now and at login. The tray exits when consent ends."""

import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

from pmm_desktop.problems import PmmError
from pmm_desktop.service.projects.programs import ICON, carried_variables, start, tray_command
from pmm_desktop.storage.running import Program
from pmm_desktop.ui.launcher import exec_line, write_entry
from pmm_desktop.ui.state import WindowState

_NAME = "PMM Desktop"
_MAC_LABEL = "org.pmmdesktop.watch"
#: A desktop's own settings switch an autostart entry off with one of these lines, and leave the file.
_SWITCHED_OFF = re.compile(rb"^(?:Hidden *= *true|X-GNOME-Autostart-enabled *= *false)\s*$", re.MULTILINE)
TERMS = (
    "You are told when a rule or fact is lost, a rule is reversed or risky, or a key is saved, and private snapshots "
    "let you undo it. Nothing leaves this computer."
)


class Watching:
    def __init__(self, state: WindowState) -> None:
        self._state = state

    def choose(self, *, is_on: bool, at_login: bool) -> None:
        self._state.prefer(watching=is_on)
        try:
            if (is_on and at_login) != starts_at_login():
                set_start_at_login(is_on and at_login)
        except PmmError as error:
            self._state.complain(str(error))
        self.start_if_wanted()

    def start_if_wanted(self) -> None:
        if self._state.preferences.watching:
            _add_missing_variables()
        try:
            if self._state.preferences.watching and not Program.WATCHER.is_running:
                start(tray_command())
        except OSError as error:
            self._state.complain(f"Watching can't be started: {error.strerror}.")


def starts_at_login() -> bool:
    """Return whether the tray program is in the system's autostart list. The app keeps no other record of this."""
    if sys.platform == "win32":
        return _windows_programs().contains(_NAME)
    try:
        return not _SWITCHED_OFF.search(_entry_path().read_bytes())
    except OSError:
        return False


def set_start_at_login(starts: bool) -> None:
    command = [*tray_command(), *carried_variables()]
    try:
        if sys.platform == "win32":
            programs = _windows_programs()
            programs.setValue(_NAME, subprocess.list2cmdline(command)) if starts else programs.remove(_NAME)
        elif starts:
            write_entry(_entry_path(), _entry(command))
        else:
            _entry_path().unlink(missing_ok=True)
    except OSError as error:
        raise PmmError(f"Starting at login can't be changed: {error}.") from error


def _add_missing_variables() -> None:
    """Add the app's and agents' folder variables to the tray's autostart command, if it is unedited and has none."""
    with suppress(OSError, PmmError):  # There is no entry, or it stays as it is.
        if sys.platform == "win32":
            has_none = _windows_programs().value(_NAME) == subprocess.list2cmdline(tray_command())
        else:
            has_none = _entry_path().read_bytes() == _entry(tray_command())
        if has_none and carried_variables():
            set_start_at_login(True)


def _windows_programs() -> QSettings:
    return QSettings(r"HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Run", QSettings.Format.NativeFormat)


def _entry_path() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "LaunchAgents" / f"{_MAC_LABEL}.plist"
    return platformdirs.user_config_path("autostart") / "pmm-desktop.desktop"


def _entry(command: list[str]) -> bytes:
    if sys.platform == "darwin":
        return plistlib.dumps({"Label": _MAC_LABEL, "ProgramArguments": command, "RunAtLoad": True})
    purpose = "Comment=Watch your agents' memory from the tray"
    lines = "[Desktop Entry]", "Type=Application", f"Name={_NAME}", purpose, exec_line(command), f"Icon={ICON}"
    return "".join(f"{line}\n" for line in lines).encode()
