"""Review's Forgotten tab, which lists text that is no longer anywhere in the vault, grouped by how it was lost."""

from PySide6.QtCore import Qt

from pmm_desktop.changes.items import Forgotten, Item
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.panels.rows import Choices, Row, span
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.review.item_tab import ItemTab, item_html
from pmm_desktop.ui.saving import save_version
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import column, label, on_key, search_box


class ForgottenTab(ItemTab):
    title = "Forgotten"

    def __init__(self, state: WindowState, repairer: Repairer) -> None:
        super().__init__(state, repairer)
        self.search = search_box("Search what is forgotten")
        self.summary = label("", "quiet", wraps=False)
        self.setLayout(column(column(self.search, self.summary, margin=8), self.list, spacing=0))
        self.setFocusProxy(self.search)
        self.search.textChanged.connect(self.invalidate)
        self.search.returnPressed.connect(self.list.enter)
        on_key(self.search, Qt.Key.Key_Down, self.list.enter)

    def reset(self) -> None:
        self.search.clear()
        self.summary.clear()
        self.show_rows([], "Reading history…")

    def refresh(self) -> None:
        call = Call(features.changes.of_vault.forgotten, self.search.text())
        self.connection.ask("forgotten", call, then=self._show, otherwise=self.fail)

    def more_choices(self, item: Item) -> Choices:
        return [("Save that version…", lambda: save_version(self, self.state, item.place))]

    def _show(self, forgotten: Forgotten) -> None:
        order = ", gravest first" if forgotten.events > 1 else ""
        entries = count(forgotten.entries, "entry", "entries")
        self.summary.setText(f"{entries} in {count(forgotten.events, 'event')}{order}")
        rows = [Row(item_html(item, is_quiet=item.kind.is_folded), item) for item in forgotten.items]
        if more := forgotten.events - len(rows):
            rows.append(Row(span("small", f"{count(more, 'lesser event')} more. Search finds them all.")))
        nothing = "Nothing that was ever seen here is missing now."
        self.show_rows(rows, "Nothing forgotten has those words." if self.search.text() else nothing)
