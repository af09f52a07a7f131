"""Adds a desktop menu entry or shortcut, for people who installed with pip and so have none."""

import plistlib
import re
import shlex
import sys
import sysconfig
from pathlib import Path

import platformdirs
from PySide6.QtCore import QFile, QStandardPaths

from pmm_desktop.problems import PmmError
from pmm_desktop.service.projects.programs import ICON, window_command
from pmm_desktop.storage.atomic import write_atomically
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.theme import ASSETS

_EXEC_ESCAPES = str.maketrans({'"': r'\\"', "`": r"\\`", "$": r"\\$", "\\": "\\" * 4, "%": "%%", "\n": r"\n"})


def can_add_launcher() -> bool:
    return not getattr(sys, "frozen", False)


def add_launcher(state: WindowState) -> None:
    try:
        path = {"win32": _windows_shortcut, "darwin": _mac_bundle}.get(sys.platform, _desktop_entry)()
    except (OSError, PmmError) as error:
        state.complain(f"The launcher can't be added: {error}")
    else:
        state.tell(f"Added {path}.")


def exec_line(command: list[str]) -> str:
    """Return the `Exec=` line of a desktop entry. Words are escaped twice: for the command line and for the file."""
    words = (word if re.fullmatch(r"[\w.-]+", word) else f'"{word.translate(_EXEC_ESCAPES)}"' for word in command)
    return f"Exec={' '.join(words)}"


def write_entry(path: Path, data: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, data)
    return path


def _desktop_entry() -> Path:
    entry = (ASSETS / "pmm-desktop.desktop").read_text("utf-8")
    entry = entry.replace("Exec=pmm-desktop", exec_line(window_command())).replace("Icon=pmm-desktop", f"Icon={ICON}")
    return write_entry(platformdirs.user_data_path("applications") / "pmm-desktop.desktop", entry.encode())


def _mac_bundle() -> Path:
    bundle = Path.home() / "Applications" / "PMM Desktop.app"
    details = {"CFBundleName": "PMM Desktop", "CFBundleExecutable": "launch", "CFBundlePackageType": "APPL"}
    write_entry(bundle / "Contents" / "Info.plist", plistlib.dumps(details))
    script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m pmm_desktop "$@"\n'
    write_entry(bundle / "Contents" / "MacOS" / "launch", script.encode()).chmod(0o755)
    return bundle


def _windows_shortcut() -> Path:
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.ApplicationsLocation)
    path = Path(folder, "PMM Desktop.lnk")
    path.unlink(missing_ok=True)
    if not QFile.link(str(Path(sysconfig.get_path("scripts"), "pmm-desktop.exe")), str(path)):
        raise PmmError(f"Windows refused to make {path}.")
    return path
