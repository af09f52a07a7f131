"""Sends requests to one worker process, and turns its replies into callbacks and its reports into Qt signals."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal

from pmm_desktop.service.messages import Ask, Narrate, Reply, Report, must_be_finished
from pmm_desktop.service.process import WorkerProcess

Handler = Callable[[Reply], None]
#: How long an idle worker gets to exit.
_GRACE_SECONDS = 0.5
#: How long a worker with an unfinished write gets to exit.
_GRACE_TO_WRITE_SECONDS = 60


class Client(QObject):
    reported = Signal(object)
    died = Signal()
    #: Carries a report from the thread that listens to the worker to the window's thread.
    _received = Signal(object)

    def __init__(self, worker: WorkerProcess, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = worker
        #: The handlers of the calls that await a reply, by channel.
        self.pending: dict[str, Handler] = {}
        self._next: dict[str, tuple[Ask | Narrate, Handler]] = {}
        #: The channels of the writes that are under way.
        self._writing: set[str] = set()
        self._is_closed = False
        self._received.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        worker.listen(self._received.emit)

    def ask(self, call: Ask | Narrate, handler: Handler) -> None:
        """Send a call to the worker, and pass the reply to `handler`. A newer call on its `channel` supersedes it."""
        if call.channel in self.pending:
            self._next[call.channel] = call, handler
            return
        self.pending[call.channel] = handler
        if must_be_finished(call):
            self._writing.add(call.channel)
        self.worker.send(call)

    def close(self) -> None:
        self._is_closed = True
        self.worker.close(_GRACE_TO_WRITE_SECONDS if self._writing else _GRACE_SECONDS)
        self.deleteLater()

    def _receive(self, report: Report | None) -> None:
        if self._is_closed:
            return
        if report is None:
            self.died.emit()
        elif not isinstance(report, Reply):
            self.reported.emit(report)
        elif newer := self._next.pop(report.channel, None):
            del self.pending[report.channel]
            self.ask(*newer)
        else:
            self._writing.discard(report.channel)
            self.pending.pop(report.channel)(report)
