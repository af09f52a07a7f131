"""Return unused RAM to the operating system after heavy work."""

import ctypes
import sys


def release_free_memory() -> None:
    """Return freed memory to the system, on Linux. glibc would keep it: a third of the process after a first load."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
