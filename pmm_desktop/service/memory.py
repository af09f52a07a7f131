"""Give the memory that long work has freed back to the system."""

import ctypes
import sys


def release_free_memory() -> None:
    """glibc keeps what is freed below the top of its heap, which after a first read is a third of the process."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
