"""Create the Qt application, and run the main window in it."""

import gc
import os
import signal
import sys
import traceback
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QEvent, QFileSystemWatcher, QLockFile, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from pmm_desktop.service.messages import Open
from pmm_desktop.service.process import WorkerProcess
from pmm_desktop.service.projects.programs import ICON
from pmm_desktop.storage.folders import cache_folder, make_private
from pmm_desktop.ui.graph_view.scheme import register_scheme
from pmm_desktop.ui.instance import launches_folder, waiting_launches
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.theme import use_typeface
from pmm_desktop.ui.window import Window


class Application(QApplication):
    #: On macOS, a folder was dropped on the Dock icon.
    open_requested = Signal(Path)

    def __init__(self, arguments: list[str]) -> None:
        super().__init__(arguments)
        self.setApplicationName("PMM Desktop")
        self.setDesktopFileName("pmm-desktop")
        self.setWindowIcon(QIcon(str(ICON)))
        self.setStyle("Fusion")
        use_typeface()
        # With no graphics card, each blink would compose the whole window again.
        self.setCursorFlashTime(0)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.open_requested.emit(Path(event.file()))
        return super().event(event)


def prepare(*, software_rendering: bool) -> None:
    """Set up the graph's web view: Chromium's flags and the `pmm://` scheme. Call before creating the QApplication."""
    flags = os.environ.get("QTWEBENGINE_CHROMIUM_FLAGS", "").split()
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")  # Chromium won't start as root with it.
    # V8 would let old scenes pile up to four times the live heap, and give each thread 50 MB for new objects.
    flags.append("--js-flags=--heap-growing-percent=30,--max-semi-space-size=2")
    if software_rendering or not _has_graphics_card():
        flags.append("--disable-gpu")
        os.environ["QT_QUICK_BACKEND"] = "software"
    os.environ["QTWEBENGINE_CHROMIUM_FLAGS"] = " ".join(flags)
    register_scheme()


def run(options: Namespace, folder: Path | None, worker: WorkerProcess | None, *, takes_launches: bool) -> int:
    """Show the window until it closes, and return the exit status. `worker`, if given, is already opening `folder`."""
    state = WindowState()
    is_software = options.software_rendering or state.preferences.software_rendering
    starting, died_starting = _note_start()
    prepare(software_rendering=is_software or died_starting)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = Application(sys.argv[:1])
    if worker and isinstance(worker.opening, Open):
        state.open(worker.opening.root, worker)
    window = Window(state)
    sys.excepthook = lambda *error: window.show_crash("".join(traceback.format_exception(*error)))
    application.open_requested.connect(window.opener.open)
    application.aboutToQuit.connect(window.close)
    window.graph.page.loadFinished.connect(starting.unlock)
    if folder:
        window.opener.open(folder, options.alert)
    if takes_launches:
        take_launches(window)
    if not options.smoke_test:
        window.watching.start_if_wanted()
    if state.start_up_problem:
        state.complain(state.start_up_problem)
    elif died_starting and not is_software:
        window.offer_software_rendering("The last launch failed, so this one draws without the graphics card.")
    if options.smoke_test:
        window.graph.bridge.counted.connect(_end_smoke_test)
        state.connection.crashed.connect(lambda: application.exit(1))
        state.message_posted.connect(lambda: application.exit(1))
    window.show()
    gc.freeze()  # So that no later collection stops the window to walk all of PySide.
    status = application.exec()
    starting.unlock()
    return status


def take_launches(window: Window) -> None:
    def take() -> None:
        for launch in waiting_launches():
            window.take_launch(launch)

    QFileSystemWatcher([str(make_private(launches_folder()))], window).directoryChanged.connect(take)
    take()


def _has_graphics_card() -> bool:
    """Whether there is a graphics card, assumed true outside Linux. Linux without a card emulates OpenGL, slowly."""
    devices = ("dri/*", "nvidia*", "dxg", "mali*", "kgsl*")
    return sys.platform != "linux" or any(any(Path("/dev").glob(device)) for device in devices)


def _note_start() -> tuple[QLockFile, bool]:
    """Detect a crash at the last start-up. Return a lock to hold until the page loads, and whether there was a crash.

    A crash during start-up leaves the lock's file behind.
    """
    path = cache_folder() / "starting.lock"
    with suppress(OSError):
        make_private(path.parent)
    lock, was_there = QLockFile(str(path)), path.exists()
    return lock, lock.tryLock(0) and was_there


def _end_smoke_test(nodes: int, edges: int, _matches: int) -> None:
    print(f"Drew {nodes} nodes and {edges} edges.", flush=True)
    QApplication.exit(0)
