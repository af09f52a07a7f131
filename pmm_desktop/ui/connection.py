"""A window's connection to its vault, which a worker process holds open."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from pmm_desktop.graph.scene.shapes import SceneUpdate
from pmm_desktop.graph.scene.views import AnyView
from pmm_desktop.problems import Progress
from pmm_desktop.search.hits import Answer
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.memory import release_free_memory
from pmm_desktop.service.messages import (
    Ask,
    BackgroundState,
    Checked,
    Crash,
    Encoding,
    Identity,
    Narrate,
    Open,
    Refresh,
    Reply,
    Request,
    Status,
)
from pmm_desktop.service.process import WorkerProcess
from pmm_desktop.storage.preferences import Endpoint
from pmm_desktop.ui.client import Client

T = TypeVar("T")
OnResult = Callable[[T], object]
OnError = Callable[[str], object]
#: A large graph or list passes through several buffers. They are free this long after it arrived.
_TIDYING_MS = 400


class Connection(QObject):
    #: The vault has been read, and has changed since it was last read.
    loaded = Signal()
    status_changed = Signal()
    identified = Signal()
    background_changed = Signal()
    checked = Signal()
    encoding_changed = Signal()
    scene_arrived = Signal(SceneUpdate)
    #: A call failed, and its caller gave no error handler. Carries the reason.
    refused = Signal(str)
    crashed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.client: Client | None = None
        self.status = Status()
        self.identity = Identity()
        self.background = BackgroundState()
        self.encoding = Encoding()
        self.progress: Progress | None = None
        self._numbers = count()
        self._spare: WorkerProcess | None = None
        self._tidying = QTimer(self, singleShot=True, interval=_TIDYING_MS)
        self._tidying.timeout.connect(release_free_memory)

    @property
    def is_alive(self) -> bool:
        return bool(self.client and self.client.worker.process_id)

    @property
    def is_at_rest(self) -> bool:
        """Whether the worker has finished its background work (subjects and checks) for the vault as it is now."""
        return 0 < self.status.version == self.background.version

    def open(self, root: Path, view: AnyView, started: WorkerProcess | None = None) -> None:
        """Connect to a worker for the vault at `root`. `started`, if given, is a worker that is already opening it."""
        if not started and self._spare and self._spare.process_id:
            started, self._spare = self._spare, None
            started.send(Open(root, view, is_switch=True))
        self.close()
        try:
            self.client = Client(started or WorkerProcess(Open(root, view)), self)
        except OSError as error:
            self.status = Status(failure=f"The process that reads this project can't be started: {error.strerror}.")
            return
        self.progress = Progress("Opening")
        self.client.reported.connect(self._receive)
        self.client.died.connect(self._report_death)

    def close(self) -> None:
        if self.client:
            self.client.close()
        self.client, self.status, self.identity, self.progress = None, Status(), Identity(), None
        self.background, self.encoding = BackgroundState(), Encoding()

    def prepare(self) -> None:
        """Start a spare worker for the next vault, since starting one takes longer than opening a cached vault."""
        if not (self._spare and self._spare.process_id):
            self.drop_spare()
            with suppress(OSError):  # Opening reports it.
                self._spare = WorkerProcess()

    def drop_spare(self) -> None:
        if self._spare:
            self._spare.close(0)
        self._spare = None

    def send(self, request: Request) -> None:
        if self.client:
            self.client.worker.send(request)

    def rebuild(self) -> None:
        self._receive(Progress("Rebuilding"))
        self.send(Refresh(afresh=True))

    def ask(self, channel: str, call: Call[T], *, then: OnResult[T], otherwise: OnError | None = None) -> None:
        """Run a call in the worker and pass its result to `then`. A newer call on the same `channel` supersedes it.

        An error goes to `otherwise`, or by default to the window's message banner.
        """
        self._send_call(Ask(channel, call), then, otherwise)

    def ask_quietly(self, channel: str, call: Call[T], *, then: OnResult[T]) -> None:
        """Run a call as `ask` does, but ignore an error. The banner already says why a vault can't be read."""
        self.ask(channel, call, then=then, otherwise=lambda _: None)

    def write(self, call: Call[T], *, then: OnResult[T], otherwise: OnError | None = None) -> None:
        """Run a call that writes, and pass its result to `then`. Unlike with `ask`, no later call replaces it."""
        self._send_call(Ask(f"write {next(self._numbers)}", call, writes=True), then, otherwise)

    def narrate(self, question: str, answer: Answer, endpoint: Endpoint, *, then: OnResult[Answer]) -> None:
        """Have the model at `endpoint` write an answer from search results. Credentials are masked first."""

        def send(masked: tuple[str, Answer]) -> None:
            self._send_call(Narrate("narrate", *masked, endpoint), then, None)

        self.ask(f"mask {next(self._numbers)}", Call(features.vault.masking.masked, (question, answer)), then=send)

    def _send_call(self, call: Ask | Narrate, then: OnResult[Any], otherwise: OnError | None) -> None:
        def handle(reply: Reply) -> None:
            (otherwise or self.refused.emit)(reply.error) if reply.error else then(reply.value)
            self._tidying.start()

        if self.client:
            self.client.ask(call, handle)

    def _receive(
        self, report: SceneUpdate | Identity | BackgroundState | Checked | Encoding | Status | Progress | Crash
    ) -> None:
        match report:
            case SceneUpdate():
                self.scene_arrived.emit(report)
                self._tidying.start()
            case Identity():
                self.identity = report
                self.identified.emit()
            case BackgroundState():
                self.background = report
                self.background_changed.emit()
            case Checked():
                self.checked.emit()
            case Encoding() if report != self.encoding:
                self.encoding = report
                self.encoding_changed.emit()
            case Crash(details):
                self.crashed.emit(details)
            case Progress():
                self.progress = report
                self.status_changed.emit()
            case Status():
                before, self.status, self.progress = self.status, report, None
                self.status_changed.emit()
                if report.version and not report.failure and (report.version != before.version or before.failure):
                    self.loaded.emit()

    def _report_death(self) -> None:
        assert self.client
        failure = self.status.failure or f"{self.client.worker.why_stopped} Rebuild starts it again."
        self._receive(replace(self.status, failure=failure))
