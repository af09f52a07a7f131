"""Keep to one window. A later launch writes its request to a folder that the open window watches, and then exits."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import BaseFileLock
from msgspec import Struct

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import write_atomically
from pmm_desktop.storage.folders import make_private, path_of
from pmm_desktop.storage.running import Program, running_folder

_PATIENCE_SECONDS = 20
_PAUSE_SECONDS = 0.05


class Launch(Struct, frozen=True):
    """A request that a second launch of the app sends to the open window: a vault to show, and optionally an alert.

    `uri` names the vault's folder or a path inside it. If `uri` is empty, the window is only raised.
    """

    uri: str = ""
    #: The number of one of that vault's alerts.
    alert: int = 0

    @property
    def folder(self) -> Path | None:
        return path_of(self.uri) if self.uri else None


class HandedOverError(Exception):
    """Raised when a window that is already open has taken this launch's request."""


def claim_window(launch: Launch) -> BaseFileLock | None:
    """Take the lock that only one window may hold. Return None if locking is impossible; the window opens anyway.

    Raises HandedOverError, or TimeoutError if another window neither takes the request nor ends.
    """
    try:
        if lock := Program.WINDOW.claim(_PAUSE_SECONDS):
            return lock
        request = make_private(launches_folder()) / f"{os.getpid()}.json"
        write_atomically(request, msgspec.json.encode(launch))
    except (OSError, PmmError):
        return None
    try:
        return _wait_for_taker(request)
    finally:
        request.unlink(missing_ok=True)


def launches_folder() -> Path:
    return running_folder() / "launches"


def waiting_launches() -> Iterator[Launch]:
    """Yield the requests that later launches of the app left as files, and delete those files.

    Nothing else is written, since the window watches that folder and any change would wake it again.
    """
    for request in sorted(launches_folder().glob("*.json")):
        with suppress(OSError, msgspec.DecodeError):
            data = request.read_bytes()
            request.unlink()
            yield msgspec.json.decode(data, type=Launch)


def _wait_for_taker(request: Path) -> BaseFileLock:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while request.exists():
        if lock := Program.WINDOW.claim(_PAUSE_SECONDS):  # The other window was closing.
            return lock
        if time.monotonic() > deadline:
            raise TimeoutError
    raise HandedOverError
