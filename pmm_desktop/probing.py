"""Make file system calls with a timeout, since a call on a dead network mount may never return."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from typing import TypeVar

from pmm_desktop.problems import PmmError

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
#: If a thread is still busy after this long, the remaining keys are handled by a new thread.
_NEW_THREAD_SECONDS = 0.1
#: How long to wait for all the slow calls together.
_TIMEOUT_SECONDS = 2
_SHORT_TIMEOUT_SECONDS = 0.4
#: The calls that timed out, by function and key. A call is not started again while its thread is still stuck.
_stuck: dict[tuple[object, object], threading.Thread] = {}


class _Helpers(threading.local):
    #: The CPU time of the helper threads that the current thread has waited for.
    seconds = 0.0


_helpers = _Helpers()


def cpu_seconds() -> float:
    """Return the CPU time of the current thread, with that of the calls that it has made with a timeout."""
    return time.thread_time() + _helpers.seconds


def call_with_timeout(look: Callable[[K], T], key: K) -> T | None:
    """Return `look(key)`, or None after half a second or on OSError, ValueError or PmmError."""
    return map_with_timeout(look, [key], _SHORT_TIMEOUT_SECONDS).get(key)


def map_with_timeout(
    look: Callable[[K], T], keys: Iterable[K], patience_seconds: float = _TIMEOUT_SECONDS
) -> dict[K, T]:
    """Map each key to `look(key)`, leaving out calls that time out or raise OSError, ValueError or PmmError."""
    wanted = [key for key in dict.fromkeys(keys) if not ((thread := _stuck.get((look, key))) and thread.is_alive())]
    waiting, under_way, found = deque(wanted), dict[K, threading.Thread](), dict[K, T]()
    used: list[float] = []

    def work() -> None:
        with suppress(IndexError):  # No key is left.
            while True:
                under_way[key := waiting.popleft()] = threading.current_thread()
                with suppress(OSError, ValueError, PmmError):
                    found[key] = look(key)
                del under_way[key]
        used.append(cpu_seconds())

    threads = []
    while waiting:
        threads.append(threading.Thread(target=work, daemon=True))
        threads[-1].start()
        threads[-1].join(_NEW_THREAD_SECONDS)
    deadline = time.monotonic() + patience_seconds
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    _helpers.seconds += sum(used)
    _stuck.update({(look, key): thread for key, thread in under_way.copy().items()})
    return {key: found[key] for key in wanted if key in found}
