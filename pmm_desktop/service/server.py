"""The worker's main loop. It works in short steps: first on the newest call, then loading, then background work."""

import gc
import os
import queue
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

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
    Ask,
    Cancel,
    Crash,
    Drawn,
    Errand,
    Install,
    KeepPositions,
    Narrate,
    Open,
    Refresh,
    Removal,
    Reply,
    Request,
    RunJob,
    Show,
    Status,
)
from pmm_desktop.service.pipe import Pipe
from pmm_desktop.storage.folders import demo_folder
from pmm_desktop.storage.positions import save_positions
from pmm_desktop.vault.cache import Slices
from pmm_desktop.vault.erasing import erase_stores
from pmm_desktop.vault.loader import StageNeededError

#: How long to wait for a request at rest.
_IDLE_SECONDS = 0.08
#: How long to wait for a request while a change to the files is settling.
_SETTLING_SECONDS = 0.005
_PROGRESS_SECONDS = 0.15
_NICENESS = 3


class _Pending(Struct, eq=False):
    """A call that has had no reply yet."""

    request: Ask
    #: The stage that it waits for, if it does.
    needs: Stage | None = None
    #: Its slow work, if that is under way.
    work: Slices[object] | None = None


class Server:
    def __init__(self, pipe: Pipe, opening: Open) -> None:
        self._pipe = pipe
        self._vault = LiveVault(opening, pipe.send)
        self._loading: Slices[None] | None = None
        #: Oldest first.
        self._pending: list[_Pending] = []
        self._progress_due = 0.0
        self._is_progress_shown = False
        self._has_worked = False
        #: The user has stopped loading, and so only the user starts it again.
        self._is_stopped = False

    def run(self) -> None:
        self._load(self._vault.refresh())
        while True:
            is_settling = self._vault.watcher.is_settling and not self._is_stopped
            has_work = self._loading or self._pending or self._vault.has_background_work
            try:
                request = self._pipe.inbox.get(
                    block=not has_work or self._is_giving_way,
                    timeout=_SETTLING_SECONDS if is_settling else _IDLE_SECONDS,
                )
            except queue.Empty:
                self._do_one_slice()
            else:
                with self._reporting_crashes():
                    self._obey(request)
            self._try_calls()

    @property
    def _is_giving_way(self) -> bool:
        """Whether to pause loading the vault so the window can draw its first graph. False if a call is waiting."""
        return self._vault.is_page_drawing and not self._pending

    def _obey(self, request: Request) -> None:
        vault = self._vault
        match request:
            case Show(view):
                vault.show(view)
                if not self._loading:
                    self._load(vault.refresh())
            case Refresh(afresh):
                self._load(vault.refresh(afresh=afresh))
            case Cancel() if self._loading or self._pending:
                self._stop_loading()
                self._is_stopped = True
                vault.fail("Loading was stopped. Rebuild starts it again.")
                for call in [call for call in self._pending if call.work]:
                    self._reply(call, Reply(call.request.channel, error=vault.status.failure))
            case Drawn():
                vault.page_has_drawn()
                if hasattr(os, "nice"):  # Until now the window had only this process to wait for.
                    os.nice(max(0, _NICENESS - os.nice(0)))
            case KeepPositions(key, data):
                try:
                    if vault.loader:
                        save_positions(vault.loader.record.id, key, data)
                finally:
                    self._pipe.finished(request)
            case Narrate():
                threading.Thread(target=self._narrate, args=(request,), daemon=True).start()
            case Ask():
                if not self._loading:  # Quick work shows no progress.
                    self._progress_due = time.monotonic() + _PROGRESS_SECONDS
                self._pending.append(_Pending(request))

    def _do_one_slice(self) -> None:
        vault = self._vault
        if self._pending and self._pending[-1].work:
            self._advance(self._pending[-1])
        elif self._is_giving_way:
            return
        elif self._loading:
            self._load_one_slice()
        elif not self._is_stopped and vault.watcher.due():
            self._load(vault.refresh(saved=vault.watcher.saved))
        elif vault.needs_another_look:
            self._load(vault.refresh())
        elif vault.has_background_work:
            self._has_worked = True
            with self._reporting_crashes():
                vault.do_background_work()
        elif self._has_worked:
            self._has_worked = False
            release_free_memory()
        else:
            vault.follow_proposals()

    def _load(self, loading: Slices[None]) -> None:
        """Start loading the vault anew. The first step runs at once, so no later call is answered from old data."""
        self._stop_loading()
        self._is_stopped = False
        self._loading, self._progress_due = loading, time.monotonic() + _PROGRESS_SECONDS
        self._load_one_slice()

    def _stop_loading(self) -> None:
        if self._loading:
            self._loading.close()
        self._loading = None

    def _load_one_slice(self) -> None:
        loading, self._loading, self._has_worked = self._loading, None, True
        with self._reporting_crashes(is_loading=True):
            if loading and (progress := next(loading, None)):
                self._loading = loading
                self._show_progress(progress)
                for call in self._pending:
                    call.needs = None if call.needs is progress.reached else call.needs

    def _show_progress(self, progress: Progress) -> None:
        if progress.total and time.monotonic() > self._progress_due:
            self._progress_due, self._is_progress_shown = time.monotonic() + _PROGRESS_SECONDS, True
            self._pipe.send(progress)

    def _try_calls(self) -> None:
        for call in list(self._pending):
            if self._pipe.is_closed and not call.request.writes:
                self._pending.remove(call)
            elif not call.work and not (call.needs and self._loading):
                self._advance(call)
        if any(call.needs for call in self._pending) and not self._loading:
            self._load(self._vault.refresh())

    def _advance(self, call: _Pending) -> None:
        """Run a call until its next progress report, and send the reply if it finishes or fails."""
        channel, failure = call.request.channel, self._vault.status.failure
        reply, self._has_worked = Reply(channel, error=UNEXPECTED), True
        with self._reporting_crashes():
            try:
                call.needs, call.work = None, call.work or self._work_for(call.request)
                self._show_progress(next(call.work))
                return
            except StopIteration as end:
                reply = Reply(channel, end.value)
            except PmmError as error:
                reply = Reply(channel, error=str(error))
            except StageNeededError as needed:
                if self._loading or not failure:
                    call.needs, call.work = needed.stage, None
                    return
                reply = Reply(channel, error=failure)
        self._reply(call, reply)

    def _work_for(self, request: Ask) -> Slices[object]:
        """Run a requested call in steps that can be paused. A call that writes runs in one go, so it never restarts."""
        if not (loader := self._vault.loader):
            raise StageNeededError(Stage.FILES)
        if request.writes:
            self._stop_loading()
            return loader.run(request.call)
        return (yield from loader.in_slices(request.call))

    def _reply(self, call: _Pending, reply: Reply) -> None:
        self._pending.remove(call)
        self._pipe.send(reply)
        self._pipe.finished(call.request)
        if call.request.writes and not self._pipe.is_closed:
            self._load(self._vault.refresh())
        elif self._is_progress_shown and not (self._loading or self._pending):
            self._is_progress_shown = False
            self._pipe.send(self._vault.status)  # The window shows progress until its next status.

    def _narrate(self, request: Narrate) -> None:
        from pmm_desktop.search.narrator import narrate  # It is slow to import, and few people use it.

        reply = Reply(request.channel, error=UNEXPECTED)
        with self._reporting_crashes():
            try:
                reply = Reply(request.channel, narrate(request.question, request.answer, request.endpoint))
            except PmmError as error:
                reply = Reply(request.channel, error=str(error))
        self._pipe.send(reply)

    @contextmanager
    def _reporting_crashes(self, *, is_loading: bool = False) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # noqa: BLE001 - the window logs it and shows it.
            exit_if_out_of_memory(error)
            self._pipe.send(Crash(traceback.format_exc()))
            if is_loading:
                self._vault.fail(f"{UNEXPECTED} Rebuild tries again.")


def _serve(pipe: Pipe) -> None:
    while isinstance(opening := pipe.inbox.get(), Errand | Removal):
        gc.freeze()  # What lasts from one errand to the next need not be walked after each.
        run_errand(opening, pipe)
    if isinstance(opening, Install):
        install_model(opening, pipe.send)
        return
    if isinstance(opening, RunJob):
        from pmm_desktop.service.jobs.running import run_job  # It is slow to import, and few people use it.

        pipe.send(run_job(opening, pipe.send))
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
