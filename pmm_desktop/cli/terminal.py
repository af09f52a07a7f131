"""Print results to standard output and all else to standard error, in UTF-8 and without raw control characters.

Credentials are masked in both, unless a call gives another `mask`.
"""

import errno
import re
import sys
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import cache
from typing import BinaryIO, TypeVar

from pmm_desktop.credentials.mask import BY_SIGHT, Encoded, Mask, mask_or_by_sight
from pmm_desktop.problems import Progress

T = TypeVar("T")
#: Escape sequences in vault text must not reach the terminal.
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")
_C1_CONTROLS = re.compile(rb"\xc2([\x80-\x9f])")
#: Work that ends sooner than this shows no progress.
_FIRST_PROGRESS_SECONDS = 0.5
_PROGRESS_SECONDS = 0.1
#: A stack of functions, the last of which gives the current mask. It is called only when there is text to mask.
_masks: list[Callable[[], Mask]] = [lambda: BY_SIGHT]
_rewriters: list[tuple[Callable[[str], str], Callable[[bytes], bytes]]] = [(str, bytes)]


@contextmanager
def masking(mask: Callable[[], Mask]) -> Iterator[None]:
    """Within the `with` block, hide credentials in printed text with the `Mask` that `mask()` returns."""
    _masks.append(cache(mask))
    try:
        yield
    finally:
        _masks.pop()


@contextmanager
def rewriting_paths(in_text: Callable[[str], str], in_json: Callable[[bytes], bytes]) -> Iterator[None]:
    """Within the `with` block, pass all that is printed through these functions, which rewrite a vault's paths."""
    _rewriters.append((in_text, in_json))
    try:
        yield
    finally:
        _rewriters.pop()


def say(text: str, *, mask: Mask | None = None) -> None:
    _write_result(_harmless((_masks[-1]() if mask is None else mask).text(_rewriters[-1][0](text))))


def write_json(value: object, *, mask: Mask | None = None) -> None:
    write((_masks[-1]() if mask is None else mask).json(value))


def write(data: Encoded) -> None:
    _write_result(_rewriters[-1][1](data))


def warn(message: object, *, mask: Mask | None = None) -> None:
    text = (mask_or_by_sight(_masks[-1]) if mask is None else mask).text(str(message))
    _write_line(sys.stderr.buffer, _harmless(f"pmm: {text}".replace("\n", " ")))


def follow(work: Generator[Progress, None, T]) -> T:
    """Run a generator to its end and return its result. If it is slow and stderr is a terminal, show its progress."""
    due, is_shown = time.monotonic() + _FIRST_PROGRESS_SECONDS, False
    try:
        while True:
            progress = next(work)
            if progress.total and sys.stderr.isatty() and time.monotonic() > due:
                line = f"{progress.task}: {progress.done:,} of {progress.total:,}"
                print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
                due, is_shown = time.monotonic() + _PROGRESS_SECONDS, True
    except StopIteration as end:
        result: T = end.value
        return result
    finally:
        if is_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _write_result(data: bytes) -> None:
    _write_line(sys.stdout.buffer, _C1_CONTROLS.sub(lambda found: b"\\u00%02x" % found[1][0], data))


def _write_line(stream: BinaryIO, line: bytes) -> None:
    """Write one line. Raises BrokenPipeError if the pipe is closed, also on Windows, which reports EINVAL."""
    try:
        stream.write(line + b"\n")
        stream.flush()
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise BrokenPipeError from error
        raise


def _harmless(text: str) -> bytes:
    return _CONTROLS.sub("\ufffd", text).encode(errors="replace")
