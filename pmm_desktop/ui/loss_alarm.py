"""Say so at once when text goes missing from the open vault."""

from collections import Counter
from collections.abc import Callable

from PySide6.QtCore import QObject

from pmm_desktop.parsing.words import count
from pmm_desktop.ui.desk import Desk, Notice
from pmm_desktop.worker.messages import Timing
from pmm_desktop.workspace import Workspace


class LossAlarm(QObject):
    def __init__(self, desk: Desk, show_losses: Callable[[], object]) -> None:
        super().__init__(desk)
        self._desk, self._show_losses = desk, show_losses
        self._known: Counter[str] | None = None
        desk.vault_changed.connect(self._forget)
        desk.loaded.connect(self._look)

    def _forget(self) -> None:
        self._known = None

    def _look(self) -> None:
        self._desk.ask("losses", Workspace.losses, then=self._compare, otherwise=lambda _: None, timing=Timing.LOADED)

    def _compare(self, losses: Counter[str]) -> None:
        if self._known is not None and (new := losses - self._known):
            where = next(iter(new)) if len(new) == 1 else count(len(new), "file")
            text = f"{count(new.total(), 'entry', 'entries')} just went from {where}."
            self._desk.noticed.emit(Notice(text, "Show", self._show_losses, is_error=True))
        self._known = losses
