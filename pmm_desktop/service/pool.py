"""A pool of worker processes for errands (single calls on any vault). Errands run in turn, unless a worker is slow."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from pmm_desktop.problems import PmmError
from pmm_desktop.service.calls import Call
from pmm_desktop.service.messages import Crash, Errand, Removal, Reply, Report, must_be_finished
from pmm_desktop.service.process import WorkerProcess

T = TypeVar("T")
#: A worker that has worked for longer than this has grown large. Ending it is the sure way to free its memory.
_GROWN_SECONDS = 1.5
#: How long to wait for a worker to exit. One on a dead disk may never do so, and one that is erasing must finish.
_GRACE_SECONDS = 0.5
_GRACE_TO_WRITE_SECONDS = 60
_log = logging.getLogger(__name__)


class Pace(Struct, frozen=True):
    """A worker pool's settings: when it starts another worker, at what priority, and which workers it keeps."""

    #: The next errand starts in another worker after this long, multiplied by the number of running errands.
    patience_seconds: float
    #: Whether a worker stays ready while there is nothing to do.
    stays_ready: bool = False
    #: Whether the workers run at a low priority.
    is_chore: bool = False
    #: Whether a worker that has grown large is ended.
    is_frugal: bool = False


class _Job(Struct, eq=False):
    errand: Errand | Removal
    result: Future[Any]
    started: float = 0

    @property
    def kind(self) -> Hashable:
        """The job's vault and function name. Jobs of one kind run in turn, so a hung vault blocks few workers."""
        return self.errand.root, isinstance(self.errand, Errand) and self.errand.call.name


class Pool:
    """A thread-safe pool of worker processes that run errands (single calls on a vault) and return futures.

    A failed errand's future raises PmmError. An errand that has not started can be cancelled.
    """

    def __init__(self, pace: Pace, transcripts: Path | None = None, *, skips_hidden: bool = False) -> None:
        self._pace = pace
        self._errand = partial(Errand, transcripts=transcripts, is_chore=pace.is_chore, skips_hidden=skips_hidden)
        self._waiting: list[_Job] = []
        self._running: dict[WorkerProcess, _Job] = {}
        self._idle: list[WorkerProcess] = []
        self._worked: dict[WorkerProcess, float] = {}
        self._ending: list[threading.Thread] = []
        self._is_closed = False
        self._changed = threading.Condition()
        threading.Thread(target=self._dispatch, daemon=True).start()

    def ask(self, root: Path, call: Call[T], *, writes: bool = False) -> Future[T]:
        return self._submit(self._errand(root, call, writes=writes))

    def remove(self, root: Path) -> Future[None]:
        """Erase what the app stores about a vault. Other calls on it are cancelled, since they would store it again."""
        with self._changed:
            self._give_up(lambda job: job.errand.root == root)
            return self._submit(Removal(root))

    def clear(self) -> None:
        """Cancel all queued and running calls, except those that write or erase."""
        with self._changed:
            self._give_up(lambda job: not must_be_finished(job.errand))
            self._changed.notify()

    def close(self) -> None:
        """Cancel all calls as `clear` does, wait for any writing or erasing to finish, and end the workers."""
        with self._changed:
            self.clear()
            self._is_closed = True
            self._changed.wait_for(lambda: not self._running, _GRACE_TO_WRITE_SECONDS)
            while self._idle:
                self._end(self._idle.pop())
            self._changed.notify_all()
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in self._ending:
            thread.join(max(0, deadline - time.monotonic()))

    def _submit(self, errand: Errand | Removal) -> Future[Any]:
        job = _Job(errand, Future())
        with self._changed:
            if self._is_closed:
                job.result.cancel()
            elif must_be_finished(errand):
                self._start(job)
            else:
                self._waiting.append(job)
                self._changed.notify()
        return job.result

    def _dispatch(self) -> None:
        with self._changed:
            while not self._is_closed:
                self._waiting = [job for job in self._waiting if not job.result.cancelled()]
                under_way = {job.kind for job in self._running.values()}
                job = next((job for job in self._waiting if job.kind not in under_way), None)
                latest = max((job.started for job in self._running.values()), default=0)
                wait = latest + self._pace.patience_seconds * len(self._running) - time.monotonic()
                if job and wait <= 0:
                    self._waiting.remove(job)
                    self._start(job)
                    continue
                if not job:
                    self._rest(is_free=wait <= 0)
                self._changed.wait(wait if wait > 0 else None)

    def _rest(self, *, is_free: bool) -> None:
        while len(self._idle) > self._pace.stays_ready:
            self._end(self._idle.pop())
        if self._pace.stays_ready and is_free and not self._idle:
            with suppress(OSError):  # The next errand reports it.
                self._idle.append(self._new_worker())

    def _start(self, job: _Job) -> None:
        if not job.result.set_running_or_notify_cancel():
            return
        try:
            worker = self._idle.pop() if self._idle else self._new_worker()
        except OSError as error:
            job.result.set_exception(PmmError(f"The process that reads this vault can't be started: {error.strerror}."))
            return
        job.started, self._running[worker] = time.monotonic(), job
        worker.send(job.errand)

    def _new_worker(self) -> WorkerProcess:
        worker = WorkerProcess()
        worker.listen(partial(self._receive, worker))
        return worker

    def _receive(self, worker: WorkerProcess, report: Report | None) -> None:
        if isinstance(report, Crash):
            _log.error("%s", report.details)
            return
        with self._changed:
            # An idle worker that dies is not replaced at once, or one that can't start would be restarted forever.
            was_idle, job = worker in self._idle, self._running.pop(worker, None)
            if was_idle:
                self._idle.remove(worker)
                self._end(worker)
            if not job:
                return
            self._worked[worker] = self._worked.get(worker, 0) + time.monotonic() - job.started
            has_grown = self._pace.is_frugal and self._worked[worker] > _GROWN_SECONDS
            self._end(worker) if report is None or has_grown else self._idle.append(worker)
            self._changed.notify_all()
        if isinstance(report, Reply) and not report.error:
            job.result.set_result(report.value)
        else:
            job.result.set_exception(PmmError(report.error if isinstance(report, Reply) else worker.why_stopped))

    def _give_up(self, is_meant: Callable[[_Job], bool]) -> None:
        for job in filter(is_meant, self._waiting):
            job.result.cancel()
        for worker in [worker for worker, job in self._running.items() if is_meant(job)]:
            self._end(worker)
            self._running.pop(worker).result.set_exception(CancelledError())

    def _end(self, worker: WorkerProcess) -> None:
        self._worked.pop(worker, None)
        self._ending = [thread for thread in self._ending if thread.is_alive()]
        self._ending.append(threading.Thread(target=worker.close, args=(0,), daemon=True))
        self._ending[-1].start()
