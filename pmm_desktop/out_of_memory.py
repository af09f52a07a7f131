"""End a process that has run out of memory with one line and status 2, from whichever thread it happens in."""

import errno
import mmap
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

OUT_OF_MEMORY = "There is not enough memory to read this vault. Close other programs, or split its largest files."
EXIT_STATUS = 2
#: Made beforehand, since nothing more can be made by then.
_LINE = f"pmm: {OUT_OF_MEMORY}\n".encode()
#: What Python and the system's loader say where they raise no MemoryError.
_SIGNS = ("can't start new thread", "failed to map segment", "annot allocate memory", "out of memory", "bad_alloc")


def require_memory(size: int) -> None:
    """Raises OSError unless so many bytes can be had. Call it before a library in Rust, which would abort instead."""
    mmap.mmap(-1, size).close()


def exit_if_out_of_memory(error: BaseException | None) -> None:
    """Also if the error arose while a lack of memory was being handled. All that is stored survives such an exit."""
    while error:
        if _is_lack_of_memory(error):
            with suppress(OSError):
                os.write(2, _LINE)
            os._exit(EXIT_STATUS)
        error = error.__context__


@contextmanager
def exiting_if_out_of_memory() -> Iterator[None]:
    """For all that a process does. It covers other threads, and errors that Python would only print."""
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
    except BaseException as error:  # A panic in Rust is no Exception.
        exit_if_out_of_memory(error)
        raise
    finally:
        threading.excepthook, sys.unraisablehook = thread_hook, unraisable_hook


def _is_lack_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
        return True
    if isinstance(error, ExceptionGroup):
        return any(map(_is_lack_of_memory, error.exceptions))
    return isinstance(error, RuntimeError | ImportError) and any(sign in str(error) for sign in _SIGNS)
