"""The widget that shows the graph's web page, and reloads the page if its renderer crashes."""

import logging
import time
from collections.abc import Callable

import shiboken6
from PySide6.QtCore import Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QColor
from PySide6.QtWebChannel import QWebChannel
from PySide6.QtWebEngineCore import QWebEnginePage, QWebEngineProfile
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QSizePolicy, QWidget

from pmm_desktop.ui.graph_view.bar import GraphBar
from pmm_desktop.ui.graph_view.bridge import Bridge, Command
from pmm_desktop.ui.graph_view.scenes import Scenes
from pmm_desktop.ui.graph_view.scheme import PAGE, SCHEME, SchemeHandler
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.theme import current_theme
from pmm_desktop.ui.widgets import column, named

_PATIENCE_SECONDS = 60
_MOST_RELOADS = 3
_Level = QWebEnginePage.JavaScriptConsoleMessageLevel
_log = logging.getLogger(__name__)


class _Page(QWebEnginePage):
    failed = Signal(str)

    def acceptNavigationRequest(self, url: QUrl | str, _kind: QWebEnginePage.NavigationType, _is_main: bool) -> bool:
        return QUrl(url) == QUrl(PAGE)

    def javaScriptConsoleMessage(self, level: _Level, message: str, line: int, source: str) -> None:
        if level is _Level.ErrorMessageLevel:
            self.failed.emit(f"{message}\n  at {source}:{line}")
        else:
            _log.info("The page said: %s", message)


class GraphView(QWidget):
    #: The renderer has died more than once in a short time, which points at the graphics driver.
    keeps_crashing = Signal()

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self._deaths: list[float] = []
        self._profile = QWebEngineProfile()
        scenes = Scenes()
        handler = SchemeHandler(scenes, self._profile)
        self._profile.installUrlSchemeHandler(SCHEME, handler)
        self.page = _Page(self._profile)
        self.page.failed.connect(state.connection.crashed)
        self.page.renderProcessTerminated.connect(self._revive)
        self.bridge = Bridge(state, scenes, self)
        channel = QWebChannel(self.page)
        channel.registerObject("bridge", self.bridge)
        self.page.setWebChannel(channel)
        self.web = named("Graph", QWebEngineView(self.page))
        self.web.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.web.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.bar = GraphBar(state)
        self.bar.find_box.returnPressed.connect(lambda: self.command(Command.NEXT_MATCH))
        self.setLayout(column(self.bar, self.web, spacing=0))
        self.setFocusProxy(self.web)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(340, 200)
        self.restyle()
        self.reload()

    def command(self, command: Command) -> None:
        self.bridge.commanded.emit(command.value)

    def take_keyboard(self) -> None:
        self.web.setFocus()
        self.command(Command.TAKE_KEYBOARD)

    def measure_stage(self, then: Callable[[int], object]) -> None:
        """Measure the graph's height in pixels, without the time slider, and call `then` with the result."""
        slider = "document.getElementById('slider').offsetHeight"
        self.page.runJavaScript(slider, 0, lambda height: then(self.web.height() - round(height or 0)))

    def restyle(self) -> None:
        self.page.setBackgroundColor(QColor(current_theme().ground))
        self.bridge.send_preferences()

    def reload(self) -> None:
        self.bridge.is_ready, self.bridge.drawn_number = False, 0
        self.page.load(QUrl(PAGE))

    def dispose(self) -> None:
        # PySide6 6.12 crashes at exit unless these go in this order.
        self.bridge.is_ready = False
        for part in (self.web, self.page, self._profile):
            shiboken6.delete(part)

    def _revive(self) -> None:
        now = time.monotonic()
        self._deaths = [*(when for when in self._deaths if now - when < _PATIENCE_SECONDS), now]
        self.bridge.is_ready, self.bridge.drawn_number = False, 0
        _log.warning("The renderer died.")
        if len(self._deaths) > 1:
            self.keeps_crashing.emit()
        if len(self._deaths) <= _MOST_RELOADS:
            QTimer.singleShot(0, self, self.reload)
