"""Run jobs without side effects in helper processes, to use all the processor's cores.

`multiprocessing` is not used, since it would either fork a process that has threads or run the main script again.
"""

import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, BinaryIO, TypeVar

from pmm_desktop.out_of_memory import exiting_if_out_of_memory

J = TypeVar("J")
R = TypeVar("R")
#: The argument that makes the packaged program act as a helper.
HELPER_FLAG = "--helper"
_MODULE = "pmm_desktop.parallel"
#: Thresholds that make the garbage collector run rarely. Parsing makes millions of objects and no reference cycles.
GC_THRESHOLDS = (200_000, 50, 100)
#: One helper is started for this many jobs, since starting a helper takes about as long as doing them.
_JOBS_FOR_A_HELPER = 6
#: One process stores all the results, and can't keep up with more helpers than this.
_MAX_HELPERS = 5
#: How long `Helper.map` waits for a result before it lets its caller do other work.
_POLL_SECONDS = 0.01


def module_command(module: str, flag: str) -> list[str]:
    """Return the command line that runs an app module: `python -m module`, or in a frozen build the app with `flag`."""
    # -P keeps the working directory off the import path, since it may be a vault with Python files in it.
    return [sys.executable, *([flag] if getattr(sys, "frozen", False) else ["-P", "-m", module])]


def start_module(module: str, flag: str, *, errors: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
    """Start one of the app's modules as a child process, with pipes for its input and output."""
    return subprocess.Popen(
        module_command(module, flag),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


@contextmanager
def pipes_to_parent() -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """Set up a child process that `start_module` started, and yield its input and output pipes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Only the parent stops the child.
    gc.set_threshold(*GC_THRESHOLDS)
    with open(0, "rb", closefd=False) as incoming, open(os.dup(1), "wb") as outgoing:
        os.dup2(2, 1)  # Send stdout to stderr, so that a library's prints can't be taken for messages.
        with exiting_if_out_of_memory():
            yield incoming, outgoing


def in_parallel(function: Callable[[J], R], jobs: Sequence[J]) -> Iterator[R]:
    """Yield `function(job)` for each job, in any order. A job should take about 0.1 seconds; put longer ones first.

    Helper processes take jobs from the front, and this process takes them from the back. This process also redoes any
    job that a helper failed at.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    waiting, done = deque(jobs), queue.SimpleQueue[Callable[[], R]]()
    with ExitStack() as helpers:
        for _ in range(min(cores - 1, len(jobs) // _JOBS_FOR_A_HELPER, _MAX_HELPERS)):
            with suppress(OSError):
                process = helpers.enter_context(_ended_afterwards(start_module(_MODULE, HELPER_FLAG)))
                threading.Thread(target=_feed, args=(process, function, waiting, done), daemon=True).start()
        helpers.callback(waiting.clear)
        for _ in jobs:
            own = _take(waiting.pop) if done.empty() else []
            yield function(own[0]) if own else done.get()()


class Helper:
    """One helper process for a function that is slow to load. It ends, and frees its memory, once it has been idle."""

    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds, self._kept_until = idle_seconds, 0.0
        self._jobs: queue.SimpleQueue[tuple[Callable[[Any], Any], Any, queue.SimpleQueue[Any]]] = queue.SimpleQueue()
        self._lock, self._is_running = threading.Lock(), False

    def warm_up(self, function: Callable[[J], R], job: J, for_seconds: float) -> None:
        """Begin a job whose result nobody wants, so that the helper is ready, and keep it for that long."""
        self._kept_until = time.monotonic() + for_seconds
        self._submit(function, job)

    def map(self, function: Callable[[J], R], jobs: Iterable[J]) -> Iterator[R | None]:
        """Yield `function(job)` for each job in order, and None while waiting, so that the caller can do other work."""
        for job in jobs:
            done = self._submit(function, job)
            while not (finished := _take(partial(done.get, timeout=_POLL_SECONDS))):
                yield None
            yield finished[0]()

    def _submit(self, function: Callable[[J], R], job: J) -> "queue.SimpleQueue[Callable[[], R]]":
        done = queue.SimpleQueue[Callable[[], R]]()
        with self._lock:
            self._jobs.put((function, job, done))
            if not self._is_running:
                threading.Thread(target=self._serve, args=(start_module(_MODULE, HELPER_FLAG),), daemon=True).start()
                self._is_running = True
        return done

    def _serve(self, process: subprocess.Popen[bytes]) -> None:
        with _ended_afterwards(process):
            while True:
                patience = max(self._idle_seconds, self._kept_until - time.monotonic())
                for function, job, done in (taken := _take(partial(self._jobs.get, timeout=patience))):
                    _feed(process, function, deque([job]), done)
                if not taken and self._stops():
                    return

    def _stops(self) -> bool:
        """Stop, unless a job has come at the last moment."""
        with self._lock:
            self._is_running = not self._jobs.empty()
            return not self._is_running


def batches(items: Iterable[J], cost: Callable[[J], int], budget: int) -> list[list[J]]:
    """Group `items` into batches whose total cost is about `budget`, with the costliest items first."""
    jobs: list[list[J]] = []
    spent = budget
    for item in sorted(items, key=cost, reverse=True):
        if spent >= budget:
            jobs.append([])
            spent = 0
        jobs[-1].append(item)
        spent += cost(item)
    return jobs


def _take(pop: Callable[[], J]) -> list[J]:
    try:
        return [pop()]
    except (IndexError, queue.Empty):
        return []


@contextmanager
def _ended_afterwards(process: subprocess.Popen[bytes]) -> Iterator[subprocess.Popen[bytes]]:
    try:
        yield process
    finally:
        process.kill()
        with suppress(OSError), process:  # Leaving this block closes the pipes.
            pass


def _feed(
    helper: subprocess.Popen[bytes],
    function: Callable[[J], R],
    waiting: deque[J],
    done: queue.SimpleQueue[Callable[[], R]],
) -> None:
    """Send the `waiting` jobs to a helper process one by one. This runs in a thread.

    For each job, `done` gets a function that returns the result, or that runs the job here if the helper failed.
    """
    assert helper.stdin
    assert helper.stdout
    while taken := _take(waiting.popleft):
        try:
            helper.stdin.write(pickle.dumps((function, taken[0])))
            helper.stdin.flush()
            done.put(partial(pickle.loads, pickle.load(helper.stdout)))
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            done.put(partial(function, taken[0]))
            return


def serve() -> None:
    """Run as a helper process: do the jobs that arrive on stdin until the parent process is gone."""
    with pipes_to_parent() as (jobs, results), suppress(EOFError, OSError):
        while True:
            function, job = pickle.load(jobs)
            results.write(pickle.dumps(pickle.dumps(function(job))))
            results.flush()


if __name__ == "__main__":
    serve()
