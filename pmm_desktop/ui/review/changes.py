"""Review's Changes tab, which lists a period's latest changes to entries (such as paragraphs and list items)."""

from functools import partial
from itertools import groupby

from PySide6.QtWidgets import QToolButton

from pmm_desktop.changes.change_list import MOST_ROWS, ChangeList, ChangeRow
from pmm_desktop.history.changes import ChangeKind
from pmm_desktop.history.periods import SinceLastLook
from pmm_desktop.repair.repairs import Restore
from pmm_desktop.service.calls import Call, features
from pmm_desktop.ui.panels.excerpts import change_badge, change_excerpt
from pmm_desktop.ui.panels.rows import Choices, Row, span
from pmm_desktop.ui.panels.session_text import request_text, with_request
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.review.detail import Detail, compared
from pmm_desktop.ui.review.period import PeriodBar
from pmm_desktop.ui.review.tab import Tab
from pmm_desktop.ui.saving import save_version
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import STRETCH, column, copy_text, flat_button, label, row

_KINDS = ("removed", "edited", "added", "moved", "trimmed")
#: How many requests are shown under one commit, which may hold the work of many sessions.
_MOST_REQUESTS = 3
SNAPSHOT_CAVEAT = (
    "This folder has no git history. Only changes made while the app was open, or seen by it later, are kept. "
    "The agent's transcripts may have more: see File > Transcripts."
)


class ChangesTab(Tab):
    title = "Changes"

    def __init__(self, state: WindowState, repairer: Repairer, period: PeriodBar) -> None:
        super().__init__(state, repairer)
        self.change_list = ChangeList([], {})
        self._period = period
        self.kinds = {kind: self._kind_switch(kind) for kind in _KINDS}
        self.note = label("", "quiet")
        head = column(row(*self.kinds.values(), STRETCH, spacing=0), self.note, margin=6)
        self.setLayout(column(head, self.list, spacing=0))
        period.changed.connect(self.invalidate)

    def reset(self) -> None:
        self._show(ChangeList([], {}))
        self.show_rows([], "Reading history…")

    def refresh(self) -> None:
        only = [kind for kind, switch in self.kinds.items() if switch.isChecked()]
        kinds, period = frozenset(only or set(_KINDS) - {"trimmed"}), self._period.period
        call = Call(features.changes.periods.change_list, period, kinds)
        self.connection.ask("changes", call, then=self._take, otherwise=self.fail)

    def mark_nothing(self) -> None:
        self._period.mark_graph()

    def choices(self, value: object) -> Choices:
        if not isinstance(value, ChangeRow):
            return []
        verb = "Take back…" if value.kind is ChangeKind.EDITED else "Restore…"
        restore: Choices = [(verb, lambda: self.repairer.offer(Restore((value.id,))))] if value.can_be_undone else []
        choices = [*restore, ("Read", lambda: self.state.read(value.place))]
        if not (was := value.was):
            return [*choices, ("Copy text", lambda: copy_text(value.place.text))]
        choices.append(("Copy the old text", lambda: copy_text(was.text)))
        return [*choices, ("Save the old version as…", lambda: save_version(self, self.state, was))]

    def show_detail(self, value: object) -> None:
        assert isinstance(value, ChangeRow)
        title = f"{value.kind.capitalize()}: {_route(value)}"
        note = with_request(f"{_revision(value)} · {value.message}", value.session)
        call = Call(features.changes.of_vault.comparison, [value.id])
        self.ask_for_detail(call, lambda found: Detail(title, note, compared(found), self.choices(value)))
        self.state.travel_to(value.revision)
        self.state.light(value.place)

    def _kind_switch(self, kind: str) -> QToolButton:
        switch = flat_button("", f"Show only what was {kind}", partial(self._show_only, kind))
        switch.setCheckable(True)
        switch.setMinimumWidth(1)
        return switch

    def _show_only(self, chosen: str) -> None:
        for kind, switch in self.kinds.items():
            switch.setChecked(kind == chosen and switch.isChecked())
        self.refresh()

    def _take(self, change_list: ChangeList) -> None:
        self._period.covers(change_list.steps, has_later=change_list.has_later)
        self._show(change_list)
        if self.chosen is None:
            self.let_go()

    def _show(self, change_list: ChangeList) -> None:
        self.change_list = change_list
        for kind, switch in self.kinds.items():
            switch.setText(f"{change_list.counts.get(kind, 0):,} {kind}")
            switch.setVisible(kind in change_list.counts or switch.isChecked())
        is_first_look = change_list.is_first_look and change_list.rows
        notes = [
            "This is your first look, so here is the latest week." if is_first_look else "",
            SNAPSHOT_CAVEAT if self.connection.status.step_name == "snapshot" else "",
            f"Showing the newest {MOST_ROWS}." if len(change_list.rows) == MOST_ROWS else "",
        ]
        self.note.setText(" ".join(filter(None, notes)))
        self.note.setVisible(any(notes))
        rows = []
        for _, group in groupby(change_list.rows, key=lambda change: change.revision):
            changes = list(group)
            heading = f"{span('small', _revision(changes[0]))}<br><b>{span('', changes[0].message[:200])}</b>"
            authors = dict.fromkeys(change.session for change in changes if change.session and change.session.cause)
            requests = [request_text(author, 120) for author in list(authors)[:_MOST_REQUESTS]]
            heading += "".join(f"<br>{span('quiet', request)}" for request in requests)
            rows += [Row(heading), *(Row(_describe(change), change) for change in changes)]
        quiet = "Nothing has changed since you last looked.\n\nMove the slider to see any earlier step."
        nothing = quiet if isinstance(self._period.period, SinceLastLook) else "No entry changed."
        self.show_rows(rows, "Click a count above to see those changes." if change_list.counts else nothing)


def _revision(change: ChangeRow) -> str:
    by = f" · {change.author}" if change.author and not change.revision_name.startswith("snapshot") else ""
    return f"{change.day} · {change.revision_name}{by}"


def _route(change: ChangeRow) -> str:
    return " → ".join(change.route) if change.route else change.file


def _describe(change: ChangeRow) -> str:
    return f"<small>{change_badge(change)}</small> {span('small', _route(change))}<br>{change_excerpt(change)}"
