"""Give the memory that long work has freed back to the system."""

import ctypes
import sys


def release_free_memory() -> None:
    """Return freed memory to the system, on Linux. glibc would keep it: a third of the process after a first load."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
