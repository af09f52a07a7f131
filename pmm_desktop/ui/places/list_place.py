"""The base class of the places that are a list beside the detail of its chosen row."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt

from pmm_desktop.repair.repairs import Repair
from pmm_desktop.service.calls import Call
from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.detail import Detail, DetailPane
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.rows import Choice, Empty, Row, RowList, span
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import on_key

T = TypeVar("T")


class ListPlace(Panel):
    """While there are rows, one is always chosen. When it goes, the one that takes its place is."""

    def __init__(self, state: WindowState, projects: Projects, repairer: Repairer, detail: DetailPane) -> None:
        super().__init__(state)
        self.projects, self.repairer, self.detail = projects, repairer, detail
        self.list = RowList(self.title, lambda _: self.detail.detail.choices)
        #: The values whose detail is shown.
        self._shown: list[object] | None = None
        #: Whether the detail that is being asked for is a newer one of the row that is shown.
        self._is_renewing = False
        self._shown_key: object = None
        self.first_stop = self.list
        self.list.chosen.connect(self._follow_list)
        self.list.chosen.connect(self.detail_wanted)
        self.list.confirmed.connect(self.detail_wanted)
        state.connection.loaded.connect(self.renew_detail)
        detail.choices.listen_in(self.list)
        detail.text.followed.connect(self._follow_link)
        for key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            on_key(self.list, key, self._run_primary)

    def show_detail(self) -> None:
        """Show the detail of the chosen rows, of which there is at least one."""
        raise NotImplementedError

    def follow_sight(self) -> None:
        self._shown = self._shown_key = None
        self._follow_list()

    def show_rows(self, rows: list[Row], empty: Empty | str = "") -> None:
        position = min((index.row() for index in self.list.selectedIndexes()), default=0)
        self.list.show_rows(rows, empty)
        if self.list.position < 0:
            self.list.select(self.list.nearest(position), quietly=True)
        self.room_changed.emit()
        self._follow_list()

    def ask_for_detail(
        self, root: Path, call: Call[T], describe: Callable[[T | None], Detail], then: Callable[[], None] = lambda: None
    ) -> None:
        """Show `describe(None)` at once, so that the keys work, and then the detail with the call's result."""
        values = self.list.values

        def show(result: T) -> None:
            if self.is_in_sight and self.list.values == values:
                self.detail.show_detail(describe(result), in_place=True)
                then()

        def fail(reason: str) -> None:
            if self.is_in_sight and self.list.values == values:
                waiting = describe(None)
                self.detail.show_detail(
                    Detail(waiting.title, waiting.note, waiting.choices, lambda _: span("warning", reason))
                )

        if not self._is_renewing:
            self.detail.show_detail(describe(None))
        self.projects.ask(root, "detail", call, then=show, otherwise=fail)

    def renew_detail(self) -> None:
        """Ask for the chosen row's detail again. The old one stays until the new one comes."""
        self._follow_list(is_stale=True)

    def follow_link(self, target: Passage | Repair) -> None:
        self.state.read(target) if isinstance(target, Passage) else self.repairer.offer(target)

    def _follow_link(self, target: Passage | Repair) -> None:
        if self.is_in_sight:
            self.follow_link(target)

    def _follow_list(self, _value: object = None, *, is_stale: bool = False) -> None:
        if self.is_in_sight and ((values := self.list.values) != self._shown or is_stale):
            key = self.list.rows[self.list.position].key if len(values) == 1 else None
            self._is_renewing = key is not None and key == self._shown_key
            self._shown, self._shown_key = values, key
            self.show_detail() if values else self.detail.show_detail(Detail())

    def _run_primary(self) -> None:
        choices: list[Choice] = self.detail.detail.choices
        if primary := next((choice for choice in choices if choice.is_primary and choice.is_enabled), None):
            primary.run()
