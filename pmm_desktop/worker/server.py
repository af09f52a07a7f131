"""The worker's loop: load a slice at a time, and between slices answer the window."""

import gc
import os
import pickle
import queue
import signal
import threading
import time
import traceback
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from pmm_desktop.demo import demo_folder, make_demo
from pmm_desktop.problems import PmmError, Progress
from pmm_desktop.worker.keeper import Keeper
from pmm_desktop.worker.messages import (
    LENGTH,
    Call,
    Cancel,
    Crash,
    KeepPositions,
    Open,
    Refresh,
    Reply,
    Report,
    Request,
    Show,
    Status,
    Timing,
    packed,
)
from pmm_desktop.workspace.loading import UNHURRIED_COLLECTION

_IDLE_SECONDS = 0.04
_PROGRESS_SECONDS = 0.15
_UNEXPECTED = "Something unexpected went wrong."


class Server:
    def __init__(self, requests: BinaryIO, reports: BinaryIO) -> None:
        self._reports = reports
        self._sending = threading.Lock()
        self._inbox: queue.SimpleQueue[Request | None] = queue.SimpleQueue()
        self._job: Generator[Progress, None, None] | None = None
        self._waiting: list[Call] = []
        self._progress_due = 0.0
        threading.Thread(target=self._listen, args=(requests,), daemon=True).start()

    def run(self) -> None:
        """Until the window closes the pipe."""
        opening = self._inbox.get()
        if not isinstance(opening, Open):
            return
        try:
            if opening.root == demo_folder():
                make_demo(opening.root)
        except PmmError as error:
            self._send(Status(failure=str(error)))
            return
        keeper = Keeper(opening, self._send)
        self._start(keeper)
        while True:
            try:
                request = self._inbox.get(block=not self._job, timeout=_IDLE_SECONDS)
            except queue.Empty:
                self._work(keeper)
            else:
                if request is None:
                    break
                with self._reporting_crashes():
                    self._obey(keeper, request)
            self._answer(keeper)
        self._stop()
        keeper.close()

    def _obey(self, keeper: Keeper, request: Request) -> None:
        match request:
            case Show(view):
                keeper.show(view)
                if not self._job:
                    self._start(keeper)
            case Refresh(afresh):
                self._start(keeper, afresh=afresh)
            case Cancel() if self._job:
                self._stop()
                keeper.fail("Loading was stopped. Rebuild starts it again.")
            case KeepPositions(key, data):
                keeper.keep_positions(key, data)
            case Call(timing=Timing.ASIDE):
                threading.Thread(target=self._call, args=(request,), daemon=True).start()
            case Call():
                self._waiting.append(request)

    def _start(self, keeper: Keeper, *, afresh: bool = False) -> None:
        self._stop()
        self._job = keeper.refresh(afresh=afresh)
        self._progress_due = time.monotonic() + _PROGRESS_SECONDS

    def _stop(self) -> None:
        if self._job:
            self._job.close()
        self._job = None

    def _work(self, keeper: Keeper) -> None:
        if not self._job and keeper.is_due:
            self._start(keeper)
        job, self._job = self._job, None
        if not job:
            return
        with self._reporting_crashes(keeper):
            if progress := next(job, None):
                self._job = job
                if time.monotonic() > self._progress_due:
                    self._progress_due = time.monotonic() + _PROGRESS_SECONDS
                    self._send(progress)

    def _answer(self, keeper: Keeper) -> None:
        for call in self._waiting[:]:
            is_ready = keeper.is_loaded and not self._job if call.timing is Timing.LOADED else keeper.has_files
            if is_ready:
                if call.timing is Timing.WRITES:
                    self._start(keeper)
                self._call(call, keeper.workspace)
            elif self._job:
                continue
            else:
                self._send(Reply(call.channel, error=keeper.status.failure or _UNEXPECTED))
            self._waiting.remove(call)

    def _call(self, call: Call, *receiver: object) -> None:
        reply = Reply(call.channel, error=_UNEXPECTED)
        with self._reporting_crashes():
            try:
                reply = Reply(call.channel, call.function(*receiver, *call.arguments))
            except PmmError as error:
                reply = Reply(call.channel, error=str(error))
        self._send(reply)

    @contextmanager
    def _reporting_crashes(self, loader: Keeper | None = None) -> Iterator[None]:
        try:
            yield
        except Exception:  # noqa: BLE001 - the window logs it and shows it.
            self._send(Crash(traceback.format_exc()))
            if loader:
                loader.fail(f"{_UNEXPECTED} Rebuild tries again.")

    def _send(self, report: Report) -> None:
        # If the window has gone, the end of its requests is about to say so.
        with self._sending, suppress(BrokenPipeError):
            self._reports.write(packed(report))
            self._reports.flush()

    def _listen(self, requests: BinaryIO) -> None:
        while len(header := requests.read(LENGTH.size)) == LENGTH.size:
            (length,) = LENGTH.unpack(header)
            if len(data := requests.read(length)) == length:
                self._inbox.put(pickle.loads(data))
        self._inbox.put(None)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(3)  # The window comes first.
    gc.set_threshold(*UNHURRIED_COLLECTION)
    with open(0, "rb", closefd=False) as requests, open(os.dup(1), "wb") as reports:
        os.dup2(2, 1)  # So that nothing that a library prints can pass for a message.
        Server(requests, reports).run()
        os._exit(0)  # Freeing millions of objects one by one would keep the window waiting.
