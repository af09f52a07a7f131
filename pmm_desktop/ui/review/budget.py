"""Review's Budget tab, which shows how near its size limit each auto-loaded file is, and what could be trimmed."""

from functools import partial

from pmm_desktop.context.budget import Budget, FileBudget
from pmm_desktop.repair.repairs import Suggestion
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.panels.rows import Choices, Row, span
from pmm_desktop.ui.panels.session_text import period_text
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.review import budget_text
from pmm_desktop.ui.review.detail import Detail
from pmm_desktop.ui.review.tab import Tab
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import column

#: The value of the row for the notes that are never read.
_NEVER_READ = object()


class BudgetTab(Tab):
    title = "Budget"
    wants_graph = False

    def __init__(self, state: WindowState, repairer: Repairer) -> None:
        super().__init__(state, repairer)
        self.budget = Budget()
        #: The path of the file to choose once it is listed.
        self.wanted = ""
        self.setLayout(column(self.list))

    def reset(self) -> None:
        self.budget = Budget()
        self.show_rows([], "Measuring…")

    def refresh(self) -> None:
        self.connection.ask("budget", Call(features.context.of_vault.budget), then=self._show, otherwise=self.fail)

    def restyle(self) -> None:
        if self.list.rows:
            self._show(self.budget)

    def show_detail(self, value: object) -> None:
        if value is _NEVER_READ and (use := self.budget.use):
            title = f"{count(len(use.never_read), 'note')} never read in {period_text(use)}"
            detail = Detail(title, budget_text.ABOUT_UNREAD, partial(budget_text.unread_page, use=use))
            self.ask_for_detail(Call(features.context.of_vault.budget), lambda _: detail)
        elif refusal := next((refusal for refusal in self.budget.unreadable if refusal.file == value), None):
            detail = Detail(refusal.file, refusal.message, lambda _: "")
            self.ask_for_detail(Call(features.context.of_vault.budget), lambda _: detail)
        else:
            file = next(file for file in self.budget.files if file.path == value)
            self.ask_for_detail(Call(features.repair.cuts.suggestions, file.path), partial(self._describe, file))

    def _describe(self, file: FileBudget, cuts: list[Suggestion]) -> Detail:
        body = partial(budget_text.file_page, file=file, cuts=cuts)
        read: Choices = [("Read", lambda: self.state.read(Passage(file.path)))]
        return Detail(f"{file.path}: {file.usage}", budget_text.verdict(file), body, read)

    def _show(self, budget: Budget) -> None:
        self.budget = budget
        total = f"{budget.total} in all" if budget.total else ""
        heading = f"<b>{span('', 'Given to the agent at every start')}</b>{total and '<br>'}{span('small', total)}"
        rows = [Row(budget_text.unmeasured_row(refusal.file), refusal.file) for refusal in budget.unreadable]
        rows += [Row(budget_text.file_row(file), file.path) for file in budget.files]
        rows = [Row(heading), *rows] if rows else []
        if budget.use and budget.use.never_read:
            rows.append(Row(f"<b>{span('', 'Kept to be read when needed')}</b>"))
            rows.append(Row(budget_text.unread_row(budget.use), _NEVER_READ))
        self.show_rows(rows, "No file is loaded by itself, so there is no budget to keep.")
        if rows and self.is_in_sight:
            wanted = next((at for at, row in enumerate(rows) if row.value == self.wanted), 0)
            self.wanted = ""
            self.list.setCurrentRow(wanted or max(1, self.list.currentRow()))
            self.choose(self.list.value)
