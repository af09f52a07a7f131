"""Results to standard output, everything else to standard error, both in UTF-8 and safe to show."""

import re
import sys
import time
from collections.abc import Iterable

import msgspec

from pmm_desktop.problems import Progress

#: Escape sequences in vault text must not reach the terminal.
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")
_C1_CONTROLS = re.compile(rb"\xc2([\x80-\x9f])")


def say(text: str) -> None:
    write(_harmless(text))


def write_json(value: object) -> None:
    write(msgspec.json.encode(value))


def write(data: bytes) -> None:
    sys.stdout.buffer.write(_C1_CONTROLS.sub(lambda found: b"\\u00%02x" % found[1][0], data) + b"\n")
    sys.stdout.buffer.flush()


def warn(message: object) -> None:
    sys.stderr.buffer.write(_harmless(f"pmm: {message}".replace("\n", " ")) + b"\n")
    sys.stderr.buffer.flush()


def follow(work: Iterable[Progress]) -> None:
    """Do the work, showing its progress if someone is watching and it takes a while."""
    due, is_shown = time.monotonic() + 0.5, False
    for progress in work:
        if progress.total and sys.stderr.isatty() and time.monotonic() > due:
            print(
                f"\r\x1b[K{progress.task}: {progress.done:,} of {progress.total:,}", end="", file=sys.stderr, flush=True
            )
            due, is_shown = time.monotonic() + 0.1, True
    if is_shown:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _harmless(text: str) -> bytes:
    return _CONTROLS.sub("\ufffd", text).encode(errors="replace")
