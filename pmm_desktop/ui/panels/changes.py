"""The Changes panel: what was added, edited, moved and removed."""

import time
from itertools import groupby

from PySide6.QtWidgets import QComboBox, QToolButton

from pmm_desktop.history.periods import Day, LastWeek, Period, SinceLastLook, Steps
from pmm_desktop.reading.change_list import MOST_ROWS, ChangeList, ChangeRow
from pmm_desktop.ui.panels.excerpts import change_badge, change_excerpt
from pmm_desktop.ui.panels.old_text import choices_for
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.rows import Row, RowList, span
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import STRETCH, column, flat_button, label, row
from pmm_desktop.worker.messages import Refresh

SINCE_LAST_LOOK, ON_SLIDER, DAY_ON_SLIDER = range(3)
_PERIODS = ("Since you last looked", "Picked on the slider", "That whole day", "The latest week", "All history")
_KINDS = ("removed", "edited", "added", "moved", "trimmed")
SNAPSHOT_CAVEAT = (
    "This folder has no git history. Only changes made while the app was open, or seen by it later, are kept."
)


class ChangesPanel(Panel):
    title = "Changes"

    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        self.change_list = ChangeList([], {})
        self._was_looked_at = False
        self._marked: tuple[int, int] | None = None
        self.period = QComboBox()
        self.period.setAccessibleName("Period")
        self.period.addItems(_PERIODS)
        self.kinds = {kind: self._kind_switch(kind) for kind in _KINDS}
        self.seen = flat_button("Mark seen", "Mark all changes as seen", self.mark_seen)
        self.note = label("", "quiet")
        self.list = RowList("Changes", lambda change: choices_for(self, change))
        switches = list(self.kinds.values())
        head = column(
            row(self.period, STRETCH, self.seen),
            row(*switches[:2], STRETCH, spacing=2),
            row(*switches[2:], STRETCH, spacing=2),
            self.note,
            margin=8,
        )
        self.setLayout(column(head, self.list, spacing=0))
        self.setFocusProxy(self.list)
        self.period.activated.connect(self._period_chosen)
        self.list.chosen.connect(state.show_change)
        state.selected.connect(self._follow_slider)
        state.leaving.connect(self._leave)

    def reset(self) -> None:
        self._was_looked_at, self._marked = False, None
        self.period.setCurrentIndex(SINCE_LAST_LOOK)
        self._show(ChangeList([], {}))
        self.list.show_rows([], "Reading history…")

    def refresh(self) -> None:
        kinds = frozenset(kind for kind, switch in self.kinds.items() if switch.isChecked())
        self.connection.ask(
            "changes",
            lambda w: w.account(self._period(), kinds),
            then=self._arrived,
            otherwise=self._fail,
        )

    def set_in_sight(self, is_in_sight: bool) -> None:
        was_in_sight = self.is_in_sight
        super().set_in_sight(is_in_sight)
        if is_in_sight and not was_in_sight:
            self.state.select(lit=())
        if is_in_sight != was_in_sight:
            self._mark_graph()

    def mark_seen(self) -> None:
        self._record_look()
        self.connection.send(Refresh())
        self.invalidate()

    def _kind_switch(self, kind: str) -> QToolButton:
        name = "Show what PMM trimmed on purpose" if kind == "trimmed" else f"Show what was {kind}"
        switch = flat_button("", name, self.refresh)
        switch.setCheckable(True)
        switch.setChecked(kind != "trimmed")
        return switch

    def _period(self) -> Period:
        selection = self.state.selection
        step = -1 if self.state.revision_step is None else self.state.revision_step
        picked = selection.range if selection.range and selection.range != self._marked else (step, step)
        periods: list[Period] = [SinceLastLook(), Steps(*picked), Day(step), LastWeek(), Steps()]
        return periods[self.period.currentIndex()]

    def _period_chosen(self) -> None:
        if self.period.currentIndex() not in (ON_SLIDER, DAY_ON_SLIDER):
            self.state.select(step=None, range=None)
        self.refresh()

    def _follow_slider(self, changes: dict[str, object], by_page: bool) -> None:
        if by_page and "step" in changes and self.state.view.steps_are_revisions:
            self._marked = None
            if changes["step"] is None:
                self.period.setCurrentIndex(SINCE_LAST_LOOK)
            elif self.period.currentIndex() != DAY_ON_SLIDER or changes["range"]:
                self.period.setCurrentIndex(ON_SLIDER)
            self.invalidate()

    def _arrived(self, change_list: ChangeList) -> None:
        self._was_looked_at |= self.is_in_sight and self.period.currentIndex() == SINCE_LAST_LOOK
        self._show(change_list)
        self._mark_graph()

    def _mark_graph(self) -> None:
        """While the panel is in sight, the graph marks the period that it lists."""
        if not self.state.view.steps_are_revisions or self.period.currentIndex() == ON_SLIDER:
            return
        steps = self.change_list.steps if self.is_in_sight and self.change_list.rows else None
        if steps != self._marked:
            self._marked = steps
            is_day = steps and self.period.currentIndex() == DAY_ON_SLIDER
            self.state.select(range=steps, step=steps[1] if steps and is_day else self.state.selection.step)

    def _show(self, change_list: ChangeList) -> None:
        self.change_list = change_list
        is_since = self.period.currentIndex() == SINCE_LAST_LOOK
        for kind, switch in self.kinds.items():
            switch.setText(f"{change_list.counts.get(kind, 0):,} {kind}")
            switch.setVisible(kind in change_list.counts)
        notes = [
            "This is your first look, so here is the latest week."
            if change_list.is_first_look and change_list.rows
            else "",
            SNAPSHOT_CAVEAT if self.connection.status.step_name == "snapshot" else "",
            f"Showing the newest {MOST_ROWS}." if len(change_list.rows) == MOST_ROWS else "",
        ]
        self.note.setText(" ".join(filter(None, notes)))
        self.note.setVisible(any(notes))
        self.seen.setVisible(is_since and bool(change_list.counts))
        rows = []
        for _, its in groupby(change_list.rows, key=lambda change: change.revision):
            changes = list(its)
            rows += [Row(revision_heading(changes[0])), *(Row(_describe(change), change) for change in changes)]
        quiet = "Nothing has changed since you last looked.\n\nMove the slider to see any earlier step."
        self.list.show_rows(
            rows, "All of it is filtered out." if change_list.counts else quiet if is_since else "No entry changed."
        )

    def _fail(self, message: str) -> None:
        self.list.show_rows([], message)

    def _leave(self) -> None:
        if self._was_looked_at or not self.state.vault_preferences.seen_time:
            self._record_look()

    def _record_look(self) -> None:
        if self.connection.status.version:
            self.state.prefer_for_vault(seen_revision=self.connection.status.newest, seen_time=int(time.time()))


def revision_heading(change: ChangeRow) -> str:
    by = f" · {change.author}" if change.author and not change.revision_name.startswith("snapshot") else ""
    return f"{span('small', f'{change.day} · {change.revision_name}{by}')}<br><b>{span('', change.message[:200])}</b>"


def _describe(change: ChangeRow) -> str:
    place = " → ".join(change.route) if change.route else change.file
    return f"<small>{change_badge(change)}</small> {span('small', place)}<br>{change_excerpt(change)}"
