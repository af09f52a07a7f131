"""Context: what the agent is given at every start, how near each file is to its limit, and how to make room."""

from functools import partial

from pmm_desktop.context.budget import Budget, FileBudget
from pmm_desktop.context.use import VaultUse
from pmm_desktop.problems import Problem
from pmm_desktop.repair.repairs import Suggestion
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.detail import Detail, DetailPane
from pmm_desktop.ui.panels.rows import Choice, Empty, Row
from pmm_desktop.ui.panels.session_text import period_text
from pmm_desktop.ui.places import context_text
from pmm_desktop.ui.places.list_place import ListPlace
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.theme import SIZES
from pmm_desktop.ui.widgets import column, holder, label

_NOTHING = Empty("Nothing is given at the start", "This agent reads these notes only when it needs them.", "file-text")


class ContextPlace(ListPlace):
    title = "Context"

    def __init__(self, state: WindowState, projects: Projects, repairer: Repairer, detail: DetailPane) -> None:
        super().__init__(state, projects, repairer, detail)
        #: None while it is being measured.
        self.budget: Budget | None = None
        #: The path of the file to choose once it is listed.
        self._wanted = ""
        self.headline, self.total = label("", "headline"), label("", "quiet")
        self.head = holder(column(self.headline, self.total))
        self.head.setContentsMargins(16, SIZES.margin - 4, 16, SIZES.gap)
        self.setLayout(column(self.head, self.list, spacing=0))
        state.context_wanted.connect(self._want)

    @property
    def has_detail(self) -> bool:
        return self.budget is None or bool(self.list.rows)

    def reset(self) -> None:
        self.budget, self._wanted = None, ""
        self.headline.setText("Given at every start")
        self.total.setText("Measuring…")
        self.head.show()
        self.show_rows([])

    def refresh(self) -> None:
        call = Call(features.context.of_vault.budget)
        self.connection.ask("budget", call, then=self._show, otherwise=self.total.setText)

    def show_detail(self) -> None:
        assert self.state.root
        match self.list.value:
            case VaultUse() as use:
                title = f"{count(len(use.never_read), 'note')} never read"
                note = f"In {period_text(use)}. {context_text.ABOUT_UNREAD}"
                self.detail.show_detail(Detail(title, note, body=partial(context_text.unread_page, use=use)))
            case Problem() as refusal:
                self.detail.show_detail(Detail(refusal.file, refusal.message))
            case FileBudget() as file:
                call = Call(features.repair.cuts.suggestions, file.path)
                self.ask_for_detail(self.state.root, call, partial(self._describe, file))

    def _describe(self, file: FileBudget, cuts: list[Suggestion] | None) -> Detail:
        place = Passage(file.path, file.unloaded.first if file.unloaded else 0)
        choices = [
            Choice("Read", partial(self.state.read, place)),
            Choice("Edit", partial(self.state.editing_wanted.emit, place), "E"),
        ]
        note = f"{str(file.usage).capitalize()}. {context_text.verdict(file)}"
        if cuts is None:
            return Detail(file.path, note, choices)
        return Detail(file.path, note, choices, partial(context_text.file_page, file=file, cuts=cuts))

    def _want(self, path: str) -> None:
        self._wanted = path
        self.invalidate()

    def _show(self, budget: Budget) -> None:
        self.budget = budget
        rows = [
            Row(r.file, r, "It can't be read", "file-question-mark", "removed", key=r.file) for r in budget.unreadable
        ]
        rows += map(_row_of, budget.files)
        agent, total = self.connection.identity.agent, f", {budget.total} in all" if budget.total else ""
        self.total.setText(f"{agent} loads {count(len(rows), 'file')} by itself{total}.")
        if budget.use and budget.use.never_read:
            unread = f"{count(len(budget.use.never_read), 'note')} never read"
            rows += [
                Row("Only when needed"),
                Row(unread, budget.use, f"In {period_text(budget.use)}", "eye-off", key=VaultUse),
            ]
        self.head.setVisible(bool(rows))
        self.show_rows(rows, _NOTHING)
        if (wanted := self.list.first(lambda row: row.key == self._wanted)) >= 0:
            self.list.select(wanted)
        self._wanted = ""


def _row_of(file: FileBudget) -> Row:
    usage = file.usage
    share = "" if usage.limit is None else f"{usage.share:.0%}" if usage.limit else "Not loaded"
    cut = f" · {count(lines.last - lines.first + 1, 'line')} cut" if (lines := file.unloaded) else ""
    icon, tone = (
        ("scissors", "removed")
        if file.is_cut
        else ("gauge", "warning")
        if file.needs_a_look
        else ("file-text", "quiet")
    )
    return Row(file.path, file, f"{usage}{cut}", icon, tone, share, key=file.path)
