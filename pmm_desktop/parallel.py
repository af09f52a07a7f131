"""Spread pure jobs over the processor's cores.

`multiprocessing` would either fork a process that has threads, or run the caller's main script again.
"""

import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import BinaryIO, TypeVar

from pmm_desktop.out_of_memory import exiting_if_out_of_memory

J = TypeVar("J")
R = TypeVar("R")
#: The argument that makes the packaged program act as a helper.
HELPER_FLAG = "--helper"
#: Parsing makes millions of objects and no cycles, which the garbage collector would keep walking at its usual pace.
UNHURRIED_COLLECTION = (200_000, 50, 100)
#: A helper takes as long to start as this process takes for so many jobs.
_JOBS_FOR_A_HELPER = 6
#: One process stores all the results, and can't keep up with more.
_MOST_HELPERS = 5
#: How long `in_helper` waits for a result before it lets its caller do other work.
_PATIENCE_SECONDS = 0.01


def module_command(module: str, flag: str) -> list[str]:
    """What runs one of our modules. The packaged program is told which by `flag`."""
    # -P keeps a vault that is the working directory, and any Python in it, off the import path.
    return [sys.executable, *([flag] if getattr(sys, "frozen", False) else ["-P", "-m", module])]


def start_module(module: str, flag: str, *, errors: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
    """Run one of our modules, with pipes to it."""
    return subprocess.Popen(
        module_command(module, flag),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


@contextmanager
def pipes_to_parent() -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """Set up a process that `start_module` began, and give its input and output. Only its parent stops it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*UNHURRIED_COLLECTION)
    with open(0, "rb", closefd=False) as incoming, open(os.dup(1), "wb") as outgoing:
        os.dup2(2, 1)  # So that nothing that a library prints can pass for a message.
        with exiting_if_out_of_memory():
            yield incoming, outgoing


def in_parallel(function: Callable[[J], R], jobs: Sequence[J]) -> Iterator[R]:
    """The results, in any order. A job should take about a tenth of a second; put longer ones first.

    Helpers take jobs from the front and this process from the back. It also does any that a helper failed at.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    waiting, done = deque(jobs), queue.SimpleQueue[Callable[[], R]]()
    with ExitStack() as helpers:
        for _ in range(min(cores - 1, len(jobs) // _JOBS_FOR_A_HELPER, _MOST_HELPERS)):
            with suppress(OSError):
                process = helpers.enter_context(_running_helper())
                threading.Thread(target=_feed, args=(process, function, waiting, done), daemon=True).start()
        helpers.callback(waiting.clear)
        for _ in jobs:
            own = _take(waiting.pop) if done.empty() else []
            yield function(own[0]) if own else done.get()()


def in_helper(function: Callable[[J], R], jobs: Iterable[J]) -> Iterator[R | None]:
    """The results in order, from a process whose memory is freed when it ends. None while one is awaited."""
    with ExitStack() as helper:
        done, process = queue.SimpleQueue[Callable[[], R]](), None
        for job in jobs:
            if not process:
                process = helper.enter_context(_running_helper())
            threading.Thread(target=_feed, args=(process, function, deque([job]), done), daemon=True).start()
            while not (finished := _take(partial(done.get, timeout=_PATIENCE_SECONDS))):
                yield None
            yield finished[0]()


def batches(items: Iterable[J], cost: Callable[[J], int], budget: int) -> list[list[J]]:
    """The items as jobs that cost about `budget` each, the costliest first."""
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
    """The next in a queue, if it has one."""
    try:
        return [pop()]
    except (IndexError, queue.Empty):
        return []


@contextmanager
def _running_helper() -> Iterator[subprocess.Popen[bytes]]:
    process = start_module("pmm_desktop.parallel", HELPER_FLAG)
    try:
        yield process
    finally:
        process.kill()
        with suppress(OSError), process:  # Leaving it closes the pipes.
            pass


def _feed(
    helper: subprocess.Popen[bytes],
    function: Callable[[J], R],
    waiting: deque[J],
    done: "queue.SimpleQueue[Callable[[], R]]",
) -> None:
    """Hand a helper jobs, from a thread. One that it fails at is left to the process that wants the result."""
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
    """Do jobs until the process that asked for them has gone."""
    with pipes_to_parent() as (jobs, results), suppress(EOFError, OSError):
        while True:
            function, job = pickle.load(jobs)
            results.write(pickle.dumps(pickle.dumps(function(job))))
            results.flush()


if __name__ == "__main__":
    serve()
