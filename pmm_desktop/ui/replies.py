"""Delivers the results of futures from a worker pool to callbacks on the window's thread."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from pmm_desktop.problems import PmmError

T = TypeVar("T")


class Replies(QObject):
    _arrived = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._arrived.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def take(self, result: Future[T], then: Callable[[T], object], otherwise: Callable[[str], object]) -> None:
        """Call `then` with the future's value, or `otherwise` with its PmmError's text. If cancelled, call neither."""

        def deliver() -> None:
            try:
                value = result.result()
            except PmmError as error:
                otherwise(str(error))
            except CancelledError:
                pass
            else:
                then(value)

        def post(_result: object) -> None:
            with suppress(RuntimeError):  # The window has gone.
                self._arrived.emit(deliver)

        result.add_done_callback(post)

    def _run(self, deliver: Callable[[], None]) -> None:
        deliver()
