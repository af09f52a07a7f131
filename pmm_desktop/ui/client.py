"""Calls to one worker, each on a channel, and its reports as signals."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal

from pmm_desktop.service.messages import Ask, Narrate, Reply, Report, Request, must_be_finished
from pmm_desktop.service.process import WorkerProcess

Handler = Callable[[Reply], None]
#: How long a worker gets to leave: an idle one, and one that has something to write.
_GRACE_SECONDS, _GRACE_TO_WRITE_SECONDS = 0.5, 60


class Client(QObject):
    reported = Signal(object)
    died = Signal()
    #: From the thread that listens to the worker.
    _received = Signal(object)

    def __init__(self, worker: WorkerProcess, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = worker
        self._asked: dict[str, Handler] = {}
        self._next: dict[str, tuple[Ask | Narrate, Handler]] = {}
        #: The channels of the writes that are under way.
        self._writing: set[str] = set()
        self._is_closed = False
        self._received.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        worker.listen(self._received.emit)

    @property
    def is_waiting(self) -> bool:
        return bool(self._asked)

    @property
    def process_id(self) -> int:
        return self._worker.process_id

    @property
    def why_stopped(self) -> str:
        return self._worker.why_stopped

    def send(self, request: Request) -> None:
        self._worker.send(request)

    def ask(self, call: Ask | Narrate, handler: Handler) -> None:
        """A channel has one call under way. A newer one replaces any that waits, and silences the one before."""
        if call.channel in self._asked:
            self._next[call.channel] = call, handler
            return
        self._asked[call.channel] = handler
        if must_be_finished(call):
            self._writing.add(call.channel)
        self.send(call)

    def close(self) -> None:
        self._is_closed = True
        self._worker.close(_GRACE_TO_WRITE_SECONDS if self._writing else _GRACE_SECONDS)
        self.deleteLater()

    def _receive(self, report: Report | None) -> None:
        if self._is_closed:
            return
        if report is None:
            self.died.emit()
        elif not isinstance(report, Reply):
            self.reported.emit(report)
        elif newer := self._next.pop(report.channel, None):
            del self._asked[report.channel]
            self.ask(*newer)
        else:
            self._writing.discard(report.channel)
            self._asked.pop(report.channel)(report)
