"""The base class of Review's tabs."""

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace
from PySide6.QtCore import Signal

from pmm_desktop.service.calls import Call
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.rows import Choices, Row, RowList
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.review.detail import Detail
from pmm_desktop.ui.state import WindowState

T = TypeVar("T")


class Tab(Panel):
    """The base of Review's tabs: a list whose selected row is shown in the detail pane and marked in the graph."""

    #: Carries the Detail to show, or None when no row is chosen.
    detailed = Signal(object)
    #: Whether the graph helps to explain this tab's rows, and so stays visible under a detail.
    wants_graph = True

    def __init__(self, state: WindowState, repairer: Repairer) -> None:
        super().__init__(state)
        self.repairer = repairer
        #: The value of the row that is shown in detail.
        self.chosen: object = None
        #: The value of `chosen`, if that row replaced the one that the user chose.
        self._renewed: object = None
        self.list = RowList(self.title, self.choices)
        self.list.chosen.connect(self.choose)
        self.setFocusProxy(self.list)

    def choices(self, value: object) -> Choices:
        """Return the actions, such as Restore, that the user is offered for the list row that holds `value`."""
        return []

    def show_detail(self, value: object) -> None:
        raise NotImplementedError

    def mark_nothing(self) -> None:
        self.state.select(step=None, range=None, lit=())

    def choose(self, value: object) -> None:
        self.chosen, self._renewed = value, None
        self.show_detail(value)

    def let_go(self) -> None:
        self.chosen = None
        self.list.setCurrentRow(-1)
        if self.is_in_sight:
            self.detailed.emit(None)
            self.mark_nothing()

    def set_in_sight(self, is_in_sight: bool) -> None:
        was_in_sight = self.is_in_sight
        super().set_in_sight(is_in_sight)
        if is_in_sight and not was_in_sight:
            self.let_go() if self.chosen is None else self.show_detail(self.chosen)

    def show_rows(self, rows: list[Row], empty_text: str = "") -> None:
        """Replace the rows. If the selected row is gone, select its updated version or else close its details."""
        self.list.show_rows(rows, empty_text)
        if self.chosen is None or self.chosen == self.list.value:
            return
        rest = next((at for at, row in enumerate(rows) if self.is_rest_of(self.chosen, row.value)), None)
        if rest is None:
            self.let_go()
            return
        self.list.setCurrentRow(rest)
        self.chosen = self._renewed = self.list.value
        if self.is_in_sight:
            self.show_detail(self.chosen)

    def is_rest_of(self, old: object, new: object) -> bool:
        """Return whether the list item `new` is an updated version of the item `old`, and so inherits its selection."""
        return False

    def fail(self, reason: str) -> None:
        self.show_rows([], reason)

    def ask_for_detail(self, call: Call[T], describe: Callable[[T], Detail]) -> None:
        def show(result: T) -> None:
            if self.is_in_sight and self.chosen is chosen:
                self.detailed.emit(replace(describe(result), is_renewed=chosen is self._renewed))

        chosen = self.chosen
        self.connection.ask("detail", call, then=show)
