"""Look at folders that may never answer, as those on a dead network mount don't."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from typing import TypeVar

from pmm_desktop.problems import PmmError

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
#: After a look has taken so long, the others go on in a new thread.
_OVERTAKEN_SECONDS = 0.1
#: How long the slow ones are waited for, all together.
_PATIENCE_SECONDS = 2
_MOMENT_SECONDS = 0.4
#: The looks that were given up on, and have not come back since. They are not begun again.
_stuck: dict[tuple[object, object], threading.Thread] = {}


def glanced(look: Callable[[K], T], key: K) -> T | None:
    """For a look that the caller can do without. None if it takes more than a moment."""
    return probed(look, [key], _MOMENT_SECONDS).get(key)


def probed(look: Callable[[K], T], keys: Iterable[K], patience_seconds: float = _PATIENCE_SECONDS) -> dict[K, T]:
    """What `look` gives for each key, in their order. A key is left out if that fails, or takes too long."""
    wanted = [key for key in dict.fromkeys(keys) if not ((thread := _stuck.get((look, key))) and thread.is_alive())]
    waiting, under_way, found = deque(wanted), dict[K, threading.Thread](), dict[K, T]()

    def work() -> None:
        with suppress(IndexError):  # None is left.
            while True:
                under_way[key := waiting.popleft()] = threading.current_thread()
                with suppress(OSError, ValueError, PmmError):
                    found[key] = look(key)
                del under_way[key]

    threads = []
    while waiting:
        threads.append(threading.Thread(target=work, daemon=True))
        threads[-1].start()
        threads[-1].join(_OVERTAKEN_SECONDS)
    deadline = time.monotonic() + patience_seconds
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    _stuck.update({(look, key): thread for key, thread in under_way.copy().items()})
    return {key: found[key] for key in wanted if key in found}
