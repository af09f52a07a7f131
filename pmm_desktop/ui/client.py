"""The window's end of the pipe to one worker."""

import logging
import pickle
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QProcess, Signal

from pmm_desktop.parallel import program_for
from pmm_desktop.worker.messages import (
    LENGTH,
    WORKER_FLAG,
    Call,
    Narrate,
    Open,
    Reply,
    Request,
    must_be_finished,
    packed,
)

Handler = Callable[[Reply], None]
#: How long a worker gets to leave: an idle one, and one that has something to write.
_GRACE_MS, _GRACE_TO_WRITE_MS = 300, 60_000
_log = logging.getLogger(__name__)


class Client(QObject):
    reported = Signal(object)
    died = Signal()

    def __init__(self, opening: Open, parent: QObject) -> None:
        super().__init__(parent)
        self._buffer = bytearray()
        #: The channels of the writes that are under way.
        self._writing: set[str] = set()
        self._asked: dict[str, Handler] = {}
        self._next: dict[str, tuple[Call | Narrate, Handler]] = {}
        self._process = QProcess(self)
        self._process.readyReadStandardOutput.connect(self._read)
        self._process.readyReadStandardError.connect(self._log_errors)
        self._process.finished.connect(self.died)
        self._process.errorOccurred.connect(self._failed)
        program, *arguments = program_for("pmm_desktop.worker", WORKER_FLAG)
        self._process.start(program, arguments)
        self.send(opening)
        self._process.waitForBytesWritten(100)

    @property
    def is_waiting(self) -> bool:
        return bool(self._asked)

    @property
    def process_id(self) -> int:
        return self._process.processId()

    def send(self, request: Request) -> None:
        if self._process.state() is not QProcess.ProcessState.NotRunning:
            self._process.write(packed(request))

    def ask(self, call: Call | Narrate, handler: Handler) -> None:
        """A channel has one call under way. A newer one replaces any that waits, and silences the one before."""
        if call.channel in self._asked:
            self._next[call.channel] = call, handler
        else:
            self._asked[call.channel] = handler
            if must_be_finished(call):
                self._writing.add(call.channel)
            self.send(call)

    def close(self) -> None:
        """The worker leaves by itself once it has made the writes that it was asked for."""
        self._process.blockSignals(True)
        self._process.closeWriteChannel()
        if not self._process.waitForFinished(_GRACE_TO_WRITE_MS if self._writing else _GRACE_MS):
            self._process.kill()
            self._process.waitForFinished()
        self._buffer.clear()
        self.deleteLater()

    def _read(self) -> None:
        self._buffer += self._process.readAllStandardOutput().data()
        while len(self._buffer) >= LENGTH.size:
            end = LENGTH.size + LENGTH.unpack_from(self._buffer)[0]
            if len(self._buffer) < end:
                return
            report: Any = pickle.loads(self._buffer[LENGTH.size : end])
            del self._buffer[:end]
            if not isinstance(report, Reply):
                self.reported.emit(report)
            elif newer := self._next.pop(report.channel, None):
                del self._asked[report.channel]
                self.ask(*newer)
            else:
                self._writing.discard(report.channel)
                self._asked.pop(report.channel)(report)

    def _failed(self, error: QProcess.ProcessError) -> None:
        if error is QProcess.ProcessError.FailedToStart:
            self.died.emit()

    def _log_errors(self) -> None:
        _log.warning("The worker said: %s", bytes(self._process.readAllStandardError().data()).decode(errors="replace"))
