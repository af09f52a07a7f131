"""The bar that chooses which period the Digest and Changes tabs cover."""

import time
from enum import IntEnum, auto

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from pmm_desktop.history.periods import Alerted, Day, LastWeek, Period, SinceLastLook, Steps, Week
from pmm_desktop.service.messages import Refresh
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import STRETCH, flat_button, named, row


class _Row(IntEnum):
    """The choices in the drop-down list of periods. `ALERTED` is listed only after the user opens a notification."""

    LATEST_WEEK = 0
    SINCE_LAST_LOOK = auto()
    ON_SLIDER = auto()
    WHOLE_DAY = auto()
    WHOLE_WEEK = auto()
    ALL_HISTORY = auto()
    ALERTED = auto()


_TITLES = (
    "The latest week",
    "Since you last looked",
    "Picked on the slider",
    "The slider's day",
    "The slider's week",
    "All history",
)


class PeriodBar(QWidget):
    changed = Signal()

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self.period: Period = LastWeek()
        #: The period's first and last step, once a tab has reported them.
        self.steps: tuple[int, int] | None = None
        self._state, self._has_later, self._was_looked_at = state, False, False
        self.box = named("Period", QComboBox())
        self.box.addItems(_TITLES)
        self.earlier = flat_button("‹ Earlier", "The week before", lambda: self._step(-1))
        self.later = flat_button("Later ›", "The week after", lambda: self._step(1))
        self.seen = flat_button("Mark seen", "Mark all changes as seen", self.mark_seen)
        self.setLayout(row(self.box, STRETCH, self.seen, self.earlier, self.later, margin=8, spacing=2))
        self.box.activated.connect(self._choose)
        state.selected.connect(self._follow_slider)
        state.leaving.connect(self._leave)
        state.vault_changed.connect(self._reset)
        self._reset()

    def covers(self, steps: tuple[int, int] | None, *, has_later: bool) -> None:
        self.steps, self._has_later = steps, has_later
        self._was_looked_at |= self.isVisible() and not isinstance(self.period, Alerted)
        self.seen.setVisible(isinstance(self.period, SinceLastLook))
        for step, is_possible in ((self.earlier, steps and steps[0] > 0), (self.later, has_later)):
            step.setVisible(not isinstance(self.period, SinceLastLook | Alerted))
            step.setEnabled(bool(is_possible))

    def mark_graph(self) -> None:
        step = self.steps[1] if self.steps and self._has_later else None
        self._state.select(range=self.steps, step=step, lit=())

    def show_latest_day(self) -> None:
        self._set(_Row.WHOLE_DAY, Day())

    def show_unseen(self) -> None:
        self._set(_Row.SINCE_LAST_LOOK, SinceLastLook())

    def show_alert(self, number: int) -> None:
        self.box.removeItem(_Row.ALERTED)
        self.box.addItem("What you were notified of", number)
        self._set(_Row.ALERTED, Alerted(number))

    def mark_seen(self) -> None:
        self._record_look()
        self._state.connection.send(Refresh())
        self.changed.emit()

    def _reset(self) -> None:
        self.period = LastWeek()
        self.box.removeItem(_Row.ALERTED)
        self.box.setCurrentIndex(_Row.LATEST_WEEK)
        self.covers(None, has_later=False)
        self._was_looked_at = False

    def _set(self, index: int, period: Period) -> None:
        self.box.setCurrentIndex(index)
        if period != self.period:
            self.period = period
            self.changed.emit()

    def _choose(self, index: int) -> None:
        step = -1 if self._state.revision_step is None else self._state.revision_step
        picked = Steps(*self._state.selection.range or (step, step))
        periods: list[Period] = [LastWeek(), SinceLastLook(), picked, Day(step), Week(step), Steps()]
        self._set(index, Alerted(self.box.itemData(index)) if index == _Row.ALERTED else periods[index])

    def _step(self, direction: int) -> None:
        """Move back (-1) or forward (1) to the nearest day or week in which anything changed."""
        if self.steps:
            step = self.steps[0] - 1 if direction < 0 else self.steps[1] + 1
            if isinstance(self.period, Day):
                self._set(_Row.WHOLE_DAY, Day(step))
            else:
                self._set(_Row.WHOLE_WEEK, Week(step))

    def _follow_slider(self, changes: dict[str, object], by_page: bool) -> None:
        if by_page and "step" in changes and self.isVisible():
            keeps_unit = self.box.currentIndex() in (_Row.WHOLE_DAY, _Row.WHOLE_WEEK) and not changes["range"]
            row = self.box.currentIndex() if keeps_unit else _Row.ON_SLIDER
            self._choose(_Row.LATEST_WEEK if changes["step"] is None else row)

    def _leave(self) -> None:
        if self._was_looked_at or not self._state.vault_preferences.seen_time:
            self._record_look()

    def _record_look(self) -> None:
        status = self._state.connection.status
        if status.version:
            self._state.prefer_for_vault(seen_revision=status.newest, seen_time=int(time.time()))
