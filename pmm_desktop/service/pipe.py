"""The worker's end of the pipe to its window."""

import os
import queue
import threading
from contextlib import suppress
from typing import BinaryIO

from pmm_desktop.service.messages import Report, Request, must_be_finished, packed, read_message


class Pipe:
    """The worker's connection to its window. When the pipe closes, the worker finishes its writes and exits."""

    def __init__(self, requests: BinaryIO, reports: BinaryIO) -> None:
        self.inbox: queue.SimpleQueue[Request] = queue.SimpleQueue()
        self.is_closed = False
        self._reports = reports
        self._sending = threading.Lock()
        self._unfinished: queue.Queue[None] = queue.Queue()
        threading.Thread(target=self._listen, args=(requests,), daemon=True).start()

    def send(self, report: Report) -> None:
        # An error means that the window has gone, and `_listen` is about to notice that.
        with self._sending, suppress(OSError):
            self._reports.write(packed(report))
            self._reports.flush()

    def finished(self, request: Request) -> None:
        if must_be_finished(request):
            self._unfinished.get()
            self._unfinished.task_done()

    def _listen(self, requests: BinaryIO) -> None:
        while (request := read_message(requests)) is not None:
            if must_be_finished(request):
                self._unfinished.put(None)
            self.inbox.put(request)
        self.is_closed = True
        self._unfinished.join()
        os._exit(0)  # All that is stored survives this, and freeing millions of objects would keep the window waiting.
