"""Return unused RAM to the operating system after heavy work."""

import ctypes
import sys


def release_free_memory() -> None:
    """Make glibc return freed RAM to Linux. After a vault's first load, that is a third of the process's memory."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
