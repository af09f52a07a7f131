"""Review's Health tab, which lists the problems found in the open vault, grouped by the rule that found them."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolButton

from pmm_desktop.findings.finding import Checkup, Finding, Fix, Rule, ShowBudget, still_open
from pmm_desktop.repair.repairs import ForgetAgain, ForgetCredential
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.panels.charts import SizeChart
from pmm_desktop.ui.panels.rows import Choices, Row, span
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.review.detail import Body, Detail, compared
from pmm_desktop.ui.review.finding_text import in_context
from pmm_desktop.ui.review.tab import Tab
from pmm_desktop.ui.state import ReviewTab, WindowState
from pmm_desktop.ui.widgets import STRETCH, column, flat_button, label, row

#: How many findings of one rule are listed at first.
_FIRST_OF_A_RULE = 5
#: How many are listed once the user has asked for more.
_MOST_OF_A_RULE = 60


class HealthTab(Tab):
    title = "Health"
    wants_graph = False

    def __init__(self, state: WindowState, repairer: Repairer) -> None:
        super().__init__(state, repairer)
        self._checkup = Checkup()
        self._unfolded: set[Rule] = set()
        self.chart = SizeChart()
        self.summary = label("", "quiet", wraps=False)
        self._menu = QMenu(self)
        self.undismiss = self._menu.addAction("Show dismissed findings again", self._show_dismissed_again)
        self._menu.addSeparator()
        #: By the id of its rule. They are added when the first checkup names the rules.
        self.switches: dict[str, QAction] = {}
        rules = flat_button("Rules ▾", "Choose which rules are checked", lambda: None)
        rules.setMenu(self._menu)
        rules.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setLayout(column(column(self.chart, row(self.summary, STRETCH, rules), margin=8), self.list, spacing=0))
        self.list.confirmed.connect(self._unfold)

    def reset(self) -> None:
        self._unfolded = set()
        self._show(Checkup())
        self.chart.show_sizes([])
        self.summary.clear()
        self.show_rows([], "Checking…")

    def refresh(self) -> None:
        sizes = Call(features.changes.of_vault.size_over_time)
        self.connection.ask_quietly("sizes", sizes, then=self.chart.show_sizes)
        self.connection.ask("health", Call(features.findings.of_vault.checkup), then=self._show, otherwise=self.fail)

    def mute(self, rule: str, is_muted: bool) -> None:
        muted = set(self.state.vault_preferences.muted_rules) - {rule} | ({rule} if is_muted else set())
        self.state.prefer_for_vault(muted_rules=tuple(sorted(muted)))
        self._list_findings()

    def choose(self, value: object) -> None:
        if isinstance(value, Finding):
            super().choose(value)

    def choices(self, value: object) -> Choices:
        if not isinstance(value, Finding):
            return []
        mute = f"Mute “{self._checkup.rules[value.rule].title}”", partial(self.mute, value.rule, True)
        return [*self._decisions(value), mute]

    def show_detail(self, value: object) -> None:
        assert isinstance(value, Finding)
        finding, path, advice = value, value.place.file, self._checkup.rules[value.rule].advice

        def detail(body: Body) -> Detail:
            return Detail(f"{path}: {finding.message}" if path else finding.message, advice, body, choices)

        choices = self._decisions(finding)
        if finding.change:
            call = Call(features.changes.of_vault.comparison, [finding.change])
            self.ask_for_detail(call, lambda found: detail(compared(found)))
        elif finding.step:
            call = Call(features.changes.of_vault.step_comparison, path, finding.step)
            self.ask_for_detail(call, lambda found: detail(compared(found)))
        else:
            read = Call(features.reader.browsing.read_masked, finding.place)
            self.ask_for_detail(read, lambda extract: detail(in_context(extract, finding)))

    def _decisions(self, finding: Finding) -> Choices:
        read: Choices = [("Read", lambda: self.state.read(finding.place))] if finding.file else []
        return [*map(self._choice_for, finding.fixes), *read, ("Dismiss", lambda: self._dismiss(finding))]

    def _choice_for(self, fix: Fix) -> tuple[str, Callable[[], object]]:
        action = fix.action
        if isinstance(action, ShowBudget):
            return fix.title, partial(self.state.review, ReviewTab.BUDGET)
        if isinstance(action, ForgetCredential | ForgetAgain):
            return f"{fix.title}…", partial(self.repairer.forget, action)
        return f"{fix.title}…", partial(self.repairer.offer, action)

    def _dismiss(self, finding: Finding) -> None:
        self._set_dismissed([finding.id], is_dismissed=True)
        undo = partial(self._set_dismissed, [finding.id], is_dismissed=False)
        self.state.tell("Dismissed. It comes back if its text changes.", "Undo", undo)

    def _show_dismissed_again(self) -> None:
        self._set_dismissed([finding.id for finding in self._checkup.findings], is_dismissed=False)

    def _set_dismissed(self, ids: list[str], *, is_dismissed: bool) -> None:
        self.state.dismiss(ids, is_dismissed=is_dismissed)
        self._list_findings()

    def _unfold(self, value: object) -> None:
        if isinstance(value, Rule):
            at = self.list.currentRow()
            self._unfolded.add(value)
            self._list_findings()
            self.list.setCurrentRow(at)
            self.choose(self.list.value)

    def _show(self, checkup: Checkup) -> None:
        self._checkup = checkup
        for rule in checkup.rules.values():
            if rule.id not in self.switches:
                switch = self.switches[rule.id] = self._menu.addAction(rule.title)
                switch.setCheckable(True)
                switch.triggered.connect(lambda is_on, rule=rule: self.mute(rule.id, not is_on))
        self._list_findings()

    def _list_findings(self) -> None:
        preferences, checkup = self.state.vault_preferences, self._checkup
        for rule, switch in self.switches.items():
            switch.setChecked(rule not in preferences.muted_rules)
        shown = still_open(checkup.findings, preferences)
        muted = sum(finding.rule in preferences.muted_rules for finding in checkup.findings)
        dismissed = len(checkup.findings) - len(shown) - muted
        self.undismiss.setEnabled(dismissed > 0)
        hidden = [f"{number:,} {why}" for number, why in ((muted, "muted"), (dismissed, "dismissed")) if number]
        self.summary.setText(", ".join([count(len(shown), "finding"), *hidden]))
        by_rule = groupby(shown, key=lambda finding: checkup.rules[finding.rule])
        rows = [row for rule, findings in by_rule for row in self._rows(rule, list(findings))]
        self.show_rows(rows, f"{checkup.all_clear}\n\nLosses are not counted here: see Forgotten.")

    def _rows(self, rule: Rule, findings: list[Finding]) -> list[Row]:
        most = _MOST_OF_A_RULE if rule in self._unfolded or len(findings) == _FIRST_OF_A_RULE + 1 else _FIRST_OF_A_RULE
        rows = [Row(f"<b>{span('warning', rule.title)}</b> {span('quiet', f'{len(findings):,}')}")]
        rows += map(_row_for, findings[:most])
        if (more := len(findings) - most) > 0 and rule in self._unfolded:
            rows.append(Row(span("small", f"{more:,} more. The command pmm check lists them all.")))
        elif more > 0:
            rows.append(Row(span("moved", f"Show {more:,} more"), rule))
        return rows


def _row_for(finding: Finding) -> Row:
    place = span("small", f"{finding.file}:{finding.line}")
    return Row(f"{place}<br>{span('', finding.message)}", finding)
