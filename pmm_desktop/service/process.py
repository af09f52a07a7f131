"""The window's end of the pipe to a worker. It needs no Qt, so a worker can start before Qt is imported."""

import logging
import queue
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress

from pmm_desktop.out_of_memory import EXIT_STATUS, OUT_OF_MEMORY
from pmm_desktop.parallel import start_module
from pmm_desktop.service.messages import WORKER_FLAG, Install, Open, Report, Request, RunJob, packed, read_message

_log = logging.getLogger(__name__)


class WorkerProcess:
    """Starts a worker process and exchanges messages with it. The constructor raises OSError if the start fails.

    Each pipe has its own thread, so sending and receiving never block the window.
    """

    def __init__(self, opening: Open | Install | RunJob | None = None) -> None:
        """Start the worker process, and send it `opening`, if given: the request that decides what kind it is."""
        self.opening = opening
        self._process = start_module("pmm_desktop.service", WORKER_FLAG, errors=subprocess.PIPE)
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._start(self._write)
        self._start(self._log_errors)
        if opening:
            self.send(opening)

    @property
    def process_id(self) -> int:
        """The worker's process id, or 0 once it has ended."""
        return self._process.pid if self._process.poll() is None else 0

    @property
    def why_stopped(self) -> str:
        """A message for the user about why the worker ended unexpectedly."""
        is_out_of_memory = self._process.returncode == EXIT_STATUS
        return OUT_OF_MEMORY if is_out_of_memory else "The process that reads this vault has stopped."

    def listen(self, receive: Callable[[Report | None], None]) -> None:
        """From now on, another thread calls `receive` with each report, and with None when the worker has ended."""

        def read() -> None:
            assert self._process.stdout
            while (report := read_message(self._process.stdout)) is not None:
                receive(report)
            self._process.wait()
            receive(None)

        self._start(read)

    def send(self, request: Request) -> None:
        self._outbox.put(packed(request))

    def close(self, patience_seconds: float) -> None:
        """Ask the worker to exit after its pending writes, and kill it if that takes longer than `patience_seconds`."""
        self._outbox.put(None)
        try:
            self._process.wait(patience_seconds)
        except subprocess.TimeoutExpired:
            self._process.kill()
        for thread in self._threads:
            thread.join()
        with suppress(OSError), self._process:  # Leaving it closes the pipes.
            pass

    def _start(self, work: Callable[[], None]) -> None:
        self._threads.append(threading.Thread(target=work, daemon=True))
        self._threads[-1].start()

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as requests:
            while data := self._outbox.get():
                requests.write(data)
                requests.flush()

    def _log_errors(self) -> None:
        for line in self._process.stderr or ():
            _log.warning("The worker said: %s", line.decode(errors="replace").rstrip())
