"""The entry point of the desktop window. It imports Qt last, after checking for a display and starting a worker."""

import argparse
import os
import sys
from contextlib import suppress
from pathlib import Path

from pmm_desktop import __version__
from pmm_desktop.files.roots import is_too_broad, root_of
from pmm_desktop.graph.scene.views import FIRST_VIEW
from pmm_desktop.problems import PmmError
from pmm_desktop.service.messages import Open
from pmm_desktop.service.process import WorkerProcess
from pmm_desktop.storage.folders import demo_folder
from pmm_desktop.storage.log import start_logging
from pmm_desktop.storage.preferences import load_preferences
from pmm_desktop.ui.instance import HandedOverError, Launch, claim_window


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="pmm-desktop",
        description="See what is in an AI agent's markdown memory, when it got there and what was lost.",
        epilog="With no folder, the last project opens again. Only one window runs. For scripts, see pmm --help.",
    )
    parser.add_argument("folder", metavar="FOLDER", nargs="?", type=Path, help="a folder of memory, or a file in one")
    parser.add_argument("--demo", action="store_true", help="open a sample project")
    parser.add_argument("--alert", type=int, default=0, metavar="N", help="show what a notification told of FOLDER")
    parser.add_argument("--software-rendering", action="store_true", help="draw without the graphics card")
    parser.add_argument("--smoke-test", action="store_true", help="exit once a graph is drawn, and print its size")
    parser.add_argument("--version", action="version", version=f"PMM Desktop {__version__}")
    options = parser.parse_args()
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        parser.exit(2, "pmm-desktop: there is no display to open a window on. The pmm command needs none.\n")
    given = demo_folder() if options.demo else options.folder and options.folder.expanduser().absolute()
    try:
        lock = None if options.smoke_test else claim_window(Launch(given.as_uri() if given else "", options.alert))
    except HandedOverError:
        return 0
    except TimeoutError:
        parser.exit(2, "pmm-desktop: a window is open already, and does not answer. Close it, and try again.\n")
    start_logging("pmm-desktop.log")
    folder = given or _last_folder()
    worker = _start_worker(folder) if folder else None
    try:
        from pmm_desktop.ui.application import run
    except ImportError as error:
        advice = "A system library may be missing. In a checkout, python3 installers/bootstrap.py setup installs them."
        parser.exit(2, f"pmm-desktop: {error}\n{advice}\n")
    return run(options, folder, worker, takes_launches=lock is not None)


def _last_folder() -> Path | None:
    with suppress(PmmError):  # The window reports it.
        return load_preferences().last_folder
    return None


def _start_worker(folder: Path) -> WorkerProcess | None:
    """Start a worker on the folder, so that it reads the vault on one core while Qt is imported on another."""
    with suppress(PmmError, OSError):  # The window reports it.
        if not is_too_broad(root := root_of(folder)):
            return WorkerProcess(Open(root, FIRST_VIEW))
    return None
