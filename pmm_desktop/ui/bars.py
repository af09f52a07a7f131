"""The banner and the status bar, below the graph."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar

from pmm_desktop.graph.scene.shapes import SceneUpdate
from pmm_desktop.service.messages import Cancel
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.dialogs.information import show_problems
from pmm_desktop.ui.state import Message, WindowState
from pmm_desktop.ui.widgets import button, flat_button, label, row

_SHOWN_MS = 12_000


class Banner(QFrame):
    """One message at a time. An error stays until it is closed or is no longer true."""

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self._state = state
        self._message = Message("")
        self._failure = ""
        self._expiry = QTimer(self, singleShot=True, interval=_SHOWN_MS)
        self._expiry.timeout.connect(self.hide)
        self.text = label()
        self.action = button("", self._act)
        self.setLayout(row(self.text, self.action, flat_button("✕", "Close this message", self.hide), margin=7))
        self.hide()
        state.message_posted.connect(self.tell)
        state.vault_changed.connect(self.hide)
        state.connection.status_changed.connect(self._follow_status)

    def tell(self, message: Message) -> None:
        self._message = message
        self.text.setText(message.text)
        self.action.setText(message.label)
        self.action.setVisible(message.action is not None)
        self.setProperty("class", "error" if message.is_error else "note")
        self.style().polish(self)
        self.show()
        self._expiry.stop() if message.is_error else self._expiry.start()

    def _act(self) -> None:
        self.hide()
        if self._message.action:
            self._message.action()

    def _follow_status(self) -> None:
        before, self._failure = self._failure, self._state.connection.status.failure
        if self._failure and self._failure != before:
            self.tell(Message(self._failure, "Rebuild", self._state.rebuild, is_error=True))
        elif before and not self._failure and self._message.text == before:
            self.hide()


class StatusBar(QStatusBar):
    def __init__(self, state: WindowState) -> None:
        super().__init__(sizeGripEnabled=False)
        self._state = state
        self._drawn = self._scene_key = ""
        self.text = label("", "quiet", wraps=False)
        self.text.setIndent(8)
        self.text.setMinimumWidth(1)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Progress")
        self.progress.setFixedWidth(140)
        self.stop = flat_button("Stop", "Stop loading", lambda: state.connection.send(Cancel()))
        self.problems = flat_button("", "What couldn't be read", lambda: show_problems(self, state))
        self.problems.setProperty("class", "warning")
        self.addWidget(self.text, 1)
        for part in (self.progress, self.stop, self.problems):
            self.addPermanentWidget(part)
        self.setMinimumHeight(self.stop.sizeHint().height() + 8)
        state.vault_changed.connect(self._forget)
        state.connection.scene_arrived.connect(self._take_scene)
        for change in (state.connection.status_changed, state.connection.background_changed, state.view_changed):
            change.connect(self._update)
        self._update()

    def show_counts(self, nodes: int, edges: int, matches: int) -> None:
        found = f" · {count(matches, 'match', 'matches')}" if self._state.selection.find.strip() else ""
        self._drawn = f"{count(nodes, 'node')} · {count(edges, self._state.view.edge_name)}{found}"
        self._update()

    @property
    def _standing(self) -> str:
        connection = self._state.connection
        if connection.progress:
            return f"{connection.progress.task}…"
        if connection.status.failure:
            return "not up to date"
        if self._scene_key != self._state.view.key:
            return "Drawing this view…"
        return "up to date" if connection.is_at_rest else "Checking the memory…"

    def _take_scene(self, scene: SceneUpdate) -> None:
        self._scene_key = scene.key
        self._update()

    def _forget(self) -> None:
        self._drawn = ""

    def _update(self) -> None:
        status, progress = self._state.connection.status, self._state.connection.progress
        history = count(status.steps, status.step_name) if status.steps else "no history" if status.version else ""
        self.text.setText(" · ".join(filter(None, (self._drawn, history, self._standing))) if self._state.root else "")
        self.progress.setVisible(progress is not None)
        self.stop.setVisible(progress is not None)
        if progress:
            self.progress.setMaximum(progress.total or 1)
            self.progress.setValue(progress.done)
        self.problems.setText(f"⚠ {count(len(status.problems), 'problem')}")
        self.problems.setVisible(bool(status.problems))
