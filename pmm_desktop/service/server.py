"""The worker's loop: load a slice at a time, and between slices answer the window."""

import gc
import os
import queue
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import partial

from pmm_desktop.out_of_memory import exit_if_out_of_memory
from pmm_desktop.parallel import pipes_to_parent
from pmm_desktop.problems import PmmError, Progress, Stage
from pmm_desktop.service.demo import has_demo, make_demo
from pmm_desktop.service.errands import run_errand
from pmm_desktop.service.live_vault import LiveVault
from pmm_desktop.service.meaning import install_model
from pmm_desktop.service.memory import release_free_memory
from pmm_desktop.service.messages import (
    UNEXPECTED,
    Cancel,
    Crash,
    Drawn,
    Errand,
    Install,
    KeepPositions,
    MethodCall,
    Narrate,
    Open,
    Refresh,
    Removal,
    Reply,
    Request,
    Show,
    Status,
)
from pmm_desktop.service.pipe import Pipe
from pmm_desktop.storage.folders import demo_folder
from pmm_desktop.workspace import StageNeededError, erase_stores

#: How long to wait for a request: at rest, and while a change is settling.
_IDLE_SECONDS, _ALERT_SECONDS = 0.08, 0.005
_PROGRESS_SECONDS = 0.15
_NICENESS = 3


class Server:
    def __init__(self, pipe: Pipe, opening: Open) -> None:
        self._pipe = pipe
        self._vault = LiveVault(opening, pipe.send)
        self._job: Generator[Progress, None, None] | None = None
        #: Each with the stage that it was found to need, once it has been tried.
        self._waiting: list[tuple[MethodCall, Stage | None]] = []
        self._progress_due = 0.0
        self._has_worked = False
        #: By the user, and so only the user starts loading again.
        self._is_stopped = False

    def run(self) -> None:
        self._start(self._vault.refresh())
        while True:
            patience = _ALERT_SECONDS if self._vault.watcher.is_settling and not self._is_stopped else _IDLE_SECONDS
            try:
                has_work = self._job or self._vault.has_quiet_work
                request = self._pipe.inbox.get(block=not has_work or self._is_giving_way, timeout=patience)
            except queue.Empty:
                if not self._is_giving_way:
                    self._work()
            else:
                with self._reporting_crashes():
                    self._obey(request)
            self._answer()

    @property
    def _is_giving_way(self) -> bool:
        """Loading waits while the page draws its first scene and needs the cores, unless a call waits for it."""
        return self._vault.is_page_drawing and not self._waiting

    def _obey(self, request: Request) -> None:
        vault = self._vault
        match request:
            case Show(view):
                vault.show(view)
                if not self._job:
                    self._start(vault.refresh())
            case Refresh(afresh):
                self._start(vault.refresh(afresh=afresh))
            case Cancel() if self._job:
                self._stop()
                self._is_stopped = True
                vault.fail("Loading was stopped. Rebuild starts it again.")
            case Drawn():
                vault.page_has_drawn()
                if hasattr(os, "nice"):  # Until now the window had only this process to wait for.
                    os.nice(max(0, _NICENESS - os.nice(0)))
            case KeepPositions(key, data):
                try:
                    if vault.workspace:
                        vault.workspace.keep_positions(key, data)
                finally:
                    self._pipe.finished(request)
            case Narrate():
                threading.Thread(
                    target=self._reply, args=(request.channel, partial(_narrate, request)), daemon=True
                ).start()
            case MethodCall():
                self._waiting.append((request, None))

    def _start(self, job: Generator[Progress, None, None]) -> None:
        """Its first slice runs at once, so that no later call is answered from what it is about to replace."""
        self._stop()
        self._is_stopped = False
        self._job, self._progress_due = job, time.monotonic() + _PROGRESS_SECONDS
        self._work()

    def _stop(self) -> None:
        if self._job:
            self._job.close()
        self._job = None

    def _work(self) -> None:
        vault, job, self._job = self._vault, self._job, None
        if not job:
            if not self._is_stopped and vault.watcher.due():
                self._start(vault.refresh(saved=vault.watcher.saved))
            elif vault.needs_another_look:
                self._start(vault.refresh())
            elif vault.has_quiet_work:
                self._has_worked = True
                with self._reporting_crashes():
                    vault.do_quiet_work()
            elif self._has_worked:
                self._has_worked = False
                release_free_memory()
            return
        self._has_worked = True
        with self._reporting_crashes(is_loading=True):
            if progress := next(job, None):
                self._job = job
                self._waiting = [(call, None if need is progress.reached else need) for call, need in self._waiting]
                if progress.total and time.monotonic() > self._progress_due:
                    self._progress_due = time.monotonic() + _PROGRESS_SECONDS
                    self._pipe.send(progress)

    def _answer(self) -> None:
        """Make the calls that can be made. For those that need more than is being loaded, load that."""
        calls, self._waiting = self._waiting, []
        for call, need in calls:
            if self._pipe.is_closed and not call.writes:
                continue
            if still_needed := need if need and self._job else self._try(call):
                self._waiting.append((call, still_needed))
        if self._waiting and not self._job:
            needs = {need for _, need in self._waiting}
            self._start(self._vault.refresh(past=Stage.PAST in needs, saved=() if needs == {Stage.PAST} else None))

    def _try(self, call: MethodCall) -> Stage | None:
        """Reply to it, or return the stage that it must wait for."""
        workspace, failure = self._vault.workspace, self._vault.status.failure
        try:
            if not workspace:
                raise StageNeededError(Stage.FILES)
            if call.writes:
                self._stop()
            self._reply(call.channel, partial(call.make_on, workspace))
        except StageNeededError as needed:
            if self._job or not failure:
                return needed.stage
            self._pipe.send(Reply(call.channel, error=failure))
        self._pipe.finished(call)
        if call.writes and not self._pipe.is_closed:
            self._start(self._vault.refresh())
        return None

    def _reply(self, channel: str, work: Callable[[], object]) -> None:
        reply, self._has_worked = Reply(channel, error=UNEXPECTED), True
        with self._reporting_crashes():
            try:
                reply = Reply(channel, work())
            except PmmError as error:
                reply = Reply(channel, error=str(error))
        self._pipe.send(reply)

    @contextmanager
    def _reporting_crashes(self, *, is_loading: bool = False) -> Iterator[None]:
        try:
            yield
        except StageNeededError:
            raise
        except Exception as error:  # noqa: BLE001 - the window logs it and shows it.
            exit_if_out_of_memory(error)
            self._pipe.send(Crash(traceback.format_exc()))
            if is_loading:
                self._vault.fail(f"{UNEXPECTED} Rebuild tries again.")


def _narrate(request: Narrate) -> object:
    from pmm_desktop.search.narrator import narrate  # It is slow to import, and few people use it.

    return narrate(request.question, request.answer, request.endpoint)


def _serve(pipe: Pipe) -> None:
    while isinstance(opening := pipe.inbox.get(), Errand | Removal):
        gc.freeze()  # What lasts from one errand to the next need not be walked after each.
        run_errand(opening, pipe)
    if isinstance(opening, Install):
        install_model(opening, pipe.send)
        return
    assert isinstance(opening, Open)
    if opening.root == demo_folder() and not has_demo(opening.root):
        try:
            erase_stores(opening.root)  # An earlier demo had other dates, and all its text would seem lost.
            make_demo(opening.root)
        except PmmError as error:
            pipe.send(Status(failure=str(error)))
            return
    Server(pipe, opening).run()


def main() -> None:
    with pipes_to_parent() as (requests, reports):
        _serve(Pipe(requests, reports))
        os._exit(0)  # The thread that listens would keep the pipe from closing.
