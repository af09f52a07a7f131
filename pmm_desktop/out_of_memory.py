"""When any thread runs out of memory, print a one-line message and exit with status 2, instead of a traceback."""

import errno
import mmap
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

OUT_OF_MEMORY = "There is not enough memory to read this vault. Close other programs, or split its largest files."
EXIT_STATUS = 2
#: The message is encoded in advance, since there may be no memory left to do it later.
_LINE = f"pmm: {OUT_OF_MEMORY}\n".encode()
#: Parts of the messages with which Python and the system's loader report a lack of memory without MemoryError.
_ERROR_PHRASES = (
    "can't start new thread",
    "failed to map segment",
    "annot allocate memory",
    "out of memory",
    "bad_alloc",
)


def require_memory(size: int) -> None:
    """Raise OSError unless `size` bytes can be allocated. Call it before Rust code, which aborts if memory runs out."""
    mmap.mmap(-1, size).close()


def exit_if_out_of_memory(error: BaseException | None) -> None:
    """Print a line and exit if `error` or its `__context__` chain shows a lack of memory. No stored data is lost."""
    while error:
        if _is_lack_of_memory(error):
            with suppress(OSError):
                os.write(2, _LINE)
            os._exit(EXIT_STATUS)
        error = error.__context__


@contextmanager
def exiting_if_out_of_memory() -> Iterator[None]:
    """Exit with a one-line message if memory runs out in the `with` block, in any thread or in a finalizer."""
    thread_hook, unraisable_hook = threading.excepthook, sys.unraisablehook

    def in_thread(failure: threading.ExceptHookArgs) -> None:
        exit_if_out_of_memory(failure.exc_value)
        thread_hook(failure)

    def in_cleanup(failure: "sys.UnraisableHookArgs") -> None:
        exit_if_out_of_memory(failure.exc_value)
        unraisable_hook(failure)

    threading.excepthook, sys.unraisablehook = in_thread, in_cleanup
    try:
        yield
    except BaseException as error:  # A Rust panic is a BaseException, not an Exception.
        exit_if_out_of_memory(error)
        raise
    finally:
        threading.excepthook, sys.unraisablehook = thread_hook, unraisable_hook


def _is_lack_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
        return True
    if isinstance(error, ExceptionGroup):
        return any(map(_is_lack_of_memory, error.exceptions))
    return isinstance(error, RuntimeError | ImportError) and any(sign in str(error) for sign in _ERROR_PHRASES)
