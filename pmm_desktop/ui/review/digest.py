"""Review's Digest tab, which lists the changes that mattered in a period."""

from PySide6.QtCore import Signal

from pmm_desktop.changes.items import Digest, Item
from pmm_desktop.history.periods import Alerted
from pmm_desktop.service.calls import Call, features
from pmm_desktop.ui.panels.rows import Choices, Row, span
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.review.changes import SNAPSHOT_CAVEAT
from pmm_desktop.ui.review.item_tab import ItemTab, days_text, item_html
from pmm_desktop.ui.review.period import PeriodBar
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import column

_COUNTED = ("added", "edited", "moved", "removed")
_NO_HISTORY = "This vault's history has only just begun. What changes from now on is told here."
_ALL_BACK = "Nothing that the notification told of is missing now."


class DigestTab(ItemTab):
    title = "Digest"
    #: How many items have yet to be marked as fine.
    counted = Signal(int)

    def __init__(self, state: WindowState, repairer: Repairer, period: PeriodBar) -> None:
        super().__init__(state, repairer)
        self.digest = Digest()
        self._period = period
        self.setLayout(column(self.list))
        period.changed.connect(self._follow_period)
        state.connection.background_changed.connect(self._count_at_rest)

    def reset(self) -> None:
        self.digest = Digest()
        self.show_rows([], "Reading history…")
        self.counted.emit(0)

    def refresh(self) -> None:
        call = Call(features.changes.of_vault.digest, self._period.period)
        self.connection.ask("digest", call, then=self._take, otherwise=self.fail)

    def mark_nothing(self) -> None:
        self._period.mark_graph()

    def more_choices(self, item: Item) -> Choices:
        if item.kind.is_folded:
            return []
        is_fine = item.is_fine(self.state.vault_preferences.dismissed)
        return [("Not fine after all" if is_fine else "Mark as fine", lambda: self.mark(item, is_fine=not is_fine))]

    def mark_chosen(self) -> None:
        if self.is_in_sight and isinstance(self.chosen, Item) and not self.chosen.kind.is_folded:
            self.mark(self.chosen, is_fine=True)

    def mark(self, item: Item, *, is_fine: bool) -> None:
        """Dismiss a digest item as fine and select the next item or, if not `is_fine`, bring it back and select it."""
        at = self.list.currentRow()
        self.state.dismiss(item.keys, is_dismissed=is_fine)
        self._list_items()
        if left := self.digest.open_items(set(self.state.vault_preferences.dismissed)):
            self.list.setCurrentRow(1 + (min(at - 1, len(left) - 1) if is_fine else left.index(item)))
            self.list.setFocus()
            self.choose(self.list.value)
        else:
            self.let_go()

    def _follow_period(self) -> None:
        self.chosen = None
        self.invalidate()

    def _count_at_rest(self) -> None:
        """If this tab is hidden and the worker is idle, refresh the list, because the toolbar shows its item count."""
        if self.connection.is_at_rest and not self.is_in_sight:
            self.catch_up()

    def _take(self, digest: Digest) -> None:
        self.digest = digest
        self._period.covers(digest.steps, has_later=digest.has_later)
        self._list_items()
        if self.chosen is None:
            self.list.enter() if digest.items and isinstance(self._period.period, Alerted) else self.let_go()

    def _list_items(self) -> None:
        digest, marked = self.digest, set(self.state.vault_preferences.dismissed)
        waiting = digest.open_items(marked)
        folded = [item for item in digest.items if item.kind.is_folded]
        fine = [item for item in digest.items if item not in waiting and item not in folded]
        rows = [Row(self._headline()), *(Row(item_html(item), item) for item in waiting)] if digest.items else []
        for title, items in (("Folded away", folded), ("Marked as fine", fine)):
            rows += [Row(span("small", title))] if items else []
            rows += [Row(item_html(item, is_quiet=True), item) for item in items]
        nothing = "Nothing changed in this period." if self.connection.status.steps > 1 else _NO_HISTORY
        self.show_rows(rows, _ALL_BACK if isinstance(self._period.period, Alerted) else nothing)
        self.counted.emit(len(waiting))

    def _headline(self) -> str:
        digest = self.digest
        days = days_text(*digest.days) if digest.steps else "Between commits"
        counts = ", ".join(f"{digest.counts[kind]:,} {kind}" for kind in _COUNTED if kind in digest.counts)
        caveat = f"<br>{span('small', SNAPSHOT_CAVEAT)}" if self.connection.status.step_name == "snapshot" else ""
        return f"<b>{span('', days)}</b><br>{span('small', counts)}{caveat}"
