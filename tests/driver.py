"""Drives the real window and its page, as a user would."""

import gc
import json
from contextlib import suppress
from pathlib import Path

import pytest
import shiboken6
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from pmm_desktop.graph.scene.views import FIRST_VIEW, MemoryView
from pmm_desktop.service.messages import Refresh
from pmm_desktop.storage.folders import cache_folder
from pmm_desktop.ui.application import Application, prepare
from pmm_desktop.ui.state import Place, WindowState
from pmm_desktop.ui.window import Window

PATIENCE_MS = 40_000
LINKS = MemoryView()
LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = Window(WindowState())
        self.state, self.reader, self.detail = self.window.state, self.window.reader, self.window.detail
        self.crashes = []
        self.state.connection.crashed.connect(self.crashes.append)
        self.window.showNormal()
        self.window.resize(1280, 800)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(self.crashes or condition()), timeout=PATIENCE_MS)
        assert not self.crashes

    def js(self, expression):
        results = []
        self.window.graph.page.runJavaScript(f"JSON.stringify({expression})", 0, results.append)
        self.qtbot.waitUntil(lambda: bool(results), timeout=PATIENCE_MS)
        return json.loads(results[0] or "null")

    def open(self, folder, view=LINKS):
        """Open a vault, by default in the view of links, where every node is visible."""
        self.window.opener.open(Path(folder))
        if self.state.view == FIRST_VIEW:
            self.state.show(view)
        return self.settle()

    def settle(self):
        bridge = self.window.graph.bridge

        def is_still():
            is_loaded = (
                self.state.connection.is_at_rest
                and not self.state.connection.progress
                and not self.state.connection.client.pending
            )
            if not self.window.graph.isVisible():
                return is_loaded
            is_drawn = is_loaded and bridge.drawn_number == bridge.scenes.number > 0
            return is_drawn and self.js(f"!graph.isBusy && graph.shown.scene.key === '{self.state.view.key}'")

        self.until(is_still)
        return self

    def resized(self):
        """Wait until the page is drawn at the size that a panel's coming or going has left it."""
        is_drawn = "Math.abs(graph.renderer.base.width - stage.clientWidth * devicePixelRatio) <= 1"
        self.until(lambda: self.js(f"innerWidth === {self.window.graph.web.width()} && {is_drawn}"))
        return self.settle()

    def look_again(self):
        """Have the worker read the vault once more, and wait for the result.

        This look replaces the second look that the worker plans after opening a vault. If the files are old (see
        `Folder.age`), the worker plans no further look, so only its watcher can notice a later change.
        """
        connection = self.settle().state.connection
        earlier_status = connection.status
        connection.send(Refresh())
        self.until(lambda: connection.status is not earlier_status)
        return self.settle()

    def wait_for_stored_positions(self):
        """Wait until the positions of the nodes on the page have reached the cache on the disk."""
        positions = self.settle().js("JSON.stringify(graph.arranger.positions(graph.shown.scene))").encode()

        def are_stored():
            with suppress(FileNotFoundError):  # A temporary file was renamed after it was listed.
                return any(positions in file.read_bytes() for file in cache_folder().glob("positions/*"))

        self.until(are_stored)

    def wait_for_replies(self):
        """Handle the window's pending events, and wait until the worker has replied to every call."""
        QApplication.processEvents()
        connection = self.state.connection
        self.until(lambda: not (connection.client and connection.client.pending))

    def act(self, name):
        action = self.window.menus.actions[name]
        assert action.isEnabled()
        action.trigger()
        return self

    def nodes(self, look="> 0"):
        return set(
            self.js(f"graph.shown.scene.nodes.filter(n => graph.shown.visible.nodes[n.index] {look}).map(n => n.id)")
        )

    def positions(self):
        return self.js(
            "Object.fromEntries(graph.shown.scene.nodes.map(n => [n.id, [Math.round(n.x), Math.round(n.y)]]))"
        )

    def totals(self):
        return self.js("graph.shown.visible.totals")

    def text(self, element):
        return self.js(
            f"document.getElementById('{element}').hidden ? '' : document.getElementById('{element}').innerText"
        )

    def point_of(self, node):
        x, y = self.js(f"""((n, t, box) => [box.x + n.x * t.k + t.x, box.y + n.y * t.k + t.y])(
            graph.shown.scene.byId.get({json.dumps(node)}), graph.camera.transform, stage.getBoundingClientRect())""")
        return QPoint(round(x), round(y))

    @property
    def surface(self):
        return self.window.graph.web.focusProxy()

    def hover(self, point):
        event = QMouseEvent(
            QMouseEvent.Type.MouseMove,
            QPointF(point),
            QPointF(point),
            Qt.MouseButton.NoButton,
            Qt.MouseButton.NoButton,
            PLAIN,
        )
        QApplication.sendEvent(self.surface, event)

    def click(self, point):
        QTest.mouseClick(self.surface, LEFT, PLAIN, point)

    def drag(self, start, end):
        self.js("addEventListener('pointermove', event => (window.pointerAt = [event.clientX, event.clientY]), true)")
        QTest.mousePress(self.surface, LEFT, PLAIN, start)
        for share in (0.25, 0.5, 0.75, 1):
            point = start + (end - start) * share
            QTest.mouseMove(self.surface, point)
            self.until(lambda point=point: self.js("window.pointerAt?.map(Math.round)") == [point.x(), point.y()])
        QTest.mouseRelease(self.surface, LEFT, PLAIN, end)

    def place_of(self, selector, text="", across=0.5):
        box = self.js(f"""[...document.querySelectorAll('{selector}')]
            .find(element => element.textContent.startsWith({json.dumps(text)})).getBoundingClientRect()""")
        return QPoint(round(box["x"] + box["width"] * across), round(box["y"] + box["height"] / 2))

    def press(self, key):
        self.act("Go: Into the graph").until(lambda: self.js("document.activeElement.id === 'overlay'"))
        QTest.keyClick(self.surface, key)

    def drop(self, path, onto):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        at, copy, handle = (
            onto.mapTo(self.window, onto.rect().center()),
            Qt.DropAction.CopyAction,
            self.window.windowHandle(),
        )
        QApplication.sendEvent(handle, QDragEnterEvent(QPointF(at), copy, data, LEFT, PLAIN))
        QApplication.sendEvent(handle, QDropEvent(QPointF(at), copy, data, LEFT, PLAIN))

    def dialog(self, kind=QDialog):
        def shown():
            return [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]

        self.until(shown)
        return shown()[-1]

    def confirm(self, dialog=None):
        """Confirm a dialog, by default the one that is open, as soon as it allows that."""
        dialog = dialog or self.dialog()
        self.until(dialog.confirm.isEnabled)
        dialog.confirm.click()

    def go(self, place):
        """Go to a place, and return its panel."""
        self.state.go(place)
        return self.window.panes.panel

    def pick(self, rows, words, modifier=PLAIN):
        """Click the first row of a list that has some words, once there is one."""

        def number():
            return next(
                (at for at, text in enumerate(texts(rows)) if words in text and rows.rows[at].value is not None), -1
            )

        self.until(lambda: number() >= 0)
        index = rows.model().index(number(), 0)
        self.until(lambda: rows.scrollTo(index) or rows.visualRect(index).isValid())
        QTest.mouseClick(rows.viewport(), LEFT, modifier, rows.visualRect(index).center())

    def choose(self, place, words):
        """Go to the Inbox, History or Context, click the row that has some words, and wait for its detail."""
        if self.state.place is not place:
            self.go(place)
        self.pick(self.window.panes.panel.list, words)
        self.until(lambda: self.detail.isVisible() and self.detail.text.toPlainText().strip())
        self.wait_for_replies()
        return self.detail

    def decide(self, title):
        """Click a button of the Reader if that is in sight, or else of the detail pane. Or choose from its menu."""
        bar = self.reader.head.choices if self.reader.is_in_sight else self.detail.choices
        self.until(lambda: any(choice.title == title and choice.is_enabled for choice in bar.choices))
        bar.buttons[title].click() if title in bar.buttons else bar.run(title)
        return self

    def key(self, key, modifier=PLAIN):
        """Press a key, wherever the keyboard is."""
        target = QApplication.activeModalWidget() or self.window
        target.activateWindow()
        self.until(target.isActiveWindow)
        QTest.keyClick(target.focusWidget() or target, key, modifier)
        return self

    def inbox(self):
        """The titles of the rows that wait in the open project's Inbox, once its checks have run."""
        rows = self.go(Place.INBOX).list
        self.settle()
        return [row.text for row in rows.rows if row.value is not None]

    def banner(self):
        return self.window.banner.text.text() if self.window.banner.isVisible() else ""

    def close(self):
        if shiboken6.isValid(self.window):
            self.reader.editor.end(keeps_draft=False)
            self.reader.editor.drafts.clear()
            self.window.close()
            shiboken6.delete(self.window)


def texts(rows):
    return [rows.model().index(at, 0).data(Qt.ItemDataRole.AccessibleTextRole) for at in range(len(rows.rows))]


@pytest.fixture(scope="session")
def qapp_cls():
    prepare(software_rendering=True)
    return Application


@pytest.fixture
def launch(qtbot, home):
    """Opens windows, and checks at the end that none met an unexpected error or left a widget behind."""
    drivers = []

    def start():
        drivers.append(Driver(qtbot))
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.close()
        assert not driver.crashes
    drivers.clear()
    gc.collect()
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def app(launch):
    return launch()
