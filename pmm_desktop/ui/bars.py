"""The two bars below the graph: the message banner, which also announces lost memory, and the status bar."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar

from pmm_desktop.findings.finding import Finding
from pmm_desktop.graph.scene.shapes import SceneUpdate
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.messages import Cancel
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.dialogs.information import show_problems
from pmm_desktop.ui.state import Message, WindowState
from pmm_desktop.ui.widgets import button, flat_button, label, named, row

_SHOWN_MS = 12_000


class Banner(QFrame):
    """The bar that shows one message at a time. A message hides after 12 seconds, unless it is an error."""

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


class LossAlarm(QObject):
    """Shows a banner message when a check newly finds that text was lost from the open vault."""

    def __init__(self, state: WindowState, show_losses: Callable[[], object]) -> None:
        super().__init__(state)
        self._state, self._show_losses = state, show_losses
        #: The ids of the `lost` findings at the last check.
        self._known: set[str] | None = None
        #: The transcript folders that were being read at the last check.
        self._folders: tuple[str, ...] = ()
        state.vault_changed.connect(self._forget)
        state.connection.loaded.connect(self._look)

    def _forget(self) -> None:
        self._known = None

    def _look(self) -> None:
        transcripts = self._state.connection.status.transcripts
        # Losses that newly read transcripts reveal are old, so they raise no alarm.
        if (folders := transcripts.folders if transcripts.are_read else ()) != self._folders:
            self._known, self._folders = None, folders
        self._state.connection.ask_quietly("losses", Call(features.findings.alerting.fresh_losses), then=self._compare)

    def _compare(self, losses: list[Finding]) -> None:
        if self._known is not None and (new := [loss.file for loss in losses if loss.id not in self._known]):
            where = new[0] if len(set(new)) == 1 else count(len(set(new)), "file")
            text = f"{count(len(new), 'entry', 'entries')} just went from {where}."
            self._state.message_posted.emit(Message(text, "Show", self._show_losses, is_error=True))
        self._known = {loss.id for loss in losses}


class StatusBar(QStatusBar):
    def __init__(self, state: WindowState) -> None:
        super().__init__(sizeGripEnabled=False)
        self._state = state
        self._drawn = self._scene_key = ""
        self.text = label("", "quiet", wraps=False)
        self.text.setIndent(8)
        self.text.setMinimumWidth(1)
        self.progress = named("Progress", QProgressBar(textVisible=False))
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
    def _progress_text(self) -> str:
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
        self.text.setText(
            " · ".join(filter(None, (self._drawn, history, self._progress_text))) if self._state.root else ""
        )
        self.progress.setVisible(progress is not None)
        self.stop.setVisible(progress is not None)
        if progress:
            self.progress.setMaximum(progress.total or 1)
            self.progress.setValue(progress.done)
        self.problems.setText(f"⚠ {count(len(status.problems), 'problem')}")
        self.problems.setVisible(bool(status.problems))
