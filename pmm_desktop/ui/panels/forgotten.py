"""The Forgotten panel: everything that was once in memory and is now nowhere."""

from collections.abc import Callable

from pmm_desktop.parsing.words import count
from pmm_desktop.reading.change_list import ChangeList, ChangeRow
from pmm_desktop.reading.place import Place
from pmm_desktop.ui.panels.excerpts import change_excerpt
from pmm_desktop.ui.panels.old_text import choices_for, copy_text, save_version
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.rows import Row, RowList, span
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import STRETCH, column, flat_button, label, line_edit, row


class ForgottenPanel(Panel):
    title = "Forgotten"

    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        self.search = line_edit("Search what is forgotten", "Search what is forgotten")
        self.search.setClearButtonEnabled(True)
        self.summary = label("", "quiet", wraps=False)
        self.list = RowList("Forgotten entries", lambda change: choices_for(self, change))
        self.copy = flat_button("Copy", "Copy the text", lambda: self._with_chosen(copy_text))
        self.save = flat_button(
            "Save…", "Save the version that had it", lambda: self._with_chosen(lambda place: save_version(self, place))
        )
        self.setLayout(
            column(
                column(self.search, row(self.summary, STRETCH, self.copy, self.save), margin=8), self.list, spacing=0
            )
        )
        self.setFocusProxy(self.search)
        self.search.textChanged.connect(self.invalidate)
        self.search.returnPressed.connect(self.list.enter)
        self.list.chosen.connect(state.show_change)
        self.list.currentRowChanged.connect(self._enable)

    def reset(self) -> None:
        self.search.clear()
        self.summary.clear()
        self.list.show_rows([], "Reading history…")
        self._enable()

    def refresh(self) -> None:
        self.connection.ask(
            "forgotten",
            lambda w: w.forgotten(self.search.text()),
            then=self._show,
            otherwise=lambda message: self.list.show_rows([], message),
        )

    def _show(self, change_list: ChangeList) -> None:
        total, shown = change_list.counts["removed"], len(change_list.rows)
        self.summary.setText(f"{shown:,} of {total:,}" if shown < total else count(total, "entry", "entries"))
        nothing = (
            "Nothing forgotten has those words."
            if self.search.text()
            else "Nothing that was ever seen here has been lost."
        )
        self.list.show_rows([Row(_describe(change), change) for change in change_list.rows], nothing)

    def _enable(self) -> None:
        for tool in (self.copy, self.save):
            tool.setEnabled(self.list.currentRow() >= 0)

    def _with_chosen(self, action: Callable[[Place], None]) -> None:
        if isinstance(change := self.list.value, ChangeRow):
            action(change.place)


def _describe(change: ChangeRow) -> str:
    went = f"{'trimmed' if change.expected else 'lost'} {change.day}, {change.revision_name}"
    fate = span("trimmed" if change.expected else "removed", went)
    return f"{change_excerpt(change)}<br>{span('small', change.file)} <small>{fate}</small>"
