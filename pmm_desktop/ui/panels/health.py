"""The Health panel."""

from itertools import groupby

from PySide6.QtWidgets import QMenu, QToolButton

from pmm_desktop.health.finding import ADVICE, TITLES, Checkup, Finding, Rule
from pmm_desktop.parsing.words import count
from pmm_desktop.reading.place import Place
from pmm_desktop.ui.panels.charts import SizeChart
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.rows import Choices, Row, RowList, span
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import STRETCH, column, flat_button, label, row

_MOST_OF_A_RULE = 60


class HealthPanel(Panel):
    title = "Health"

    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        self._checkup = Checkup([], [])
        self.chart = SizeChart()
        self.summary = label("", "quiet", wraps=False)
        self.list = RowList("Findings", self._choices)
        menu = QMenu(self)
        self.switches = {rule: menu.addAction(title) for rule, title in TITLES.items()}
        for rule, switch in self.switches.items():
            switch.setCheckable(True)
            switch.triggered.connect(lambda is_on, rule=rule: self.mute(rule, not is_on))
        rules = flat_button("Rules ▾", "Choose which rules are checked", lambda: None)
        rules.setMenu(menu)
        rules.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setLayout(column(column(self.chart, row(self.summary, STRETCH, rules), margin=8), self.list, spacing=0))
        self.setFocusProxy(self.list)
        self.list.chosen.connect(lambda finding: state.point_at(Place(finding.file, finding.line, finding.revision)))

    def reset(self) -> None:
        self._show(Checkup([], []))
        self.summary.clear()
        self.list.show_rows([], "Checking…")

    def refresh(self) -> None:
        self.connection.ask(
            "health",
            lambda w: w.checkup(),
            then=self._show,
            otherwise=lambda why: self.list.show_rows([], why),
        )

    def mute(self, rule: Rule, is_muted: bool) -> None:
        muted = set(self.state.vault_preferences.muted_rules) - {rule} | ({rule.value} if is_muted else set())
        self.state.prefer_for_vault(muted_rules=tuple(sorted(muted)))
        self._list_findings()

    def _choices(self, finding: object) -> Choices:
        return (
            [(f"Mute “{TITLES[finding.rule]}”", lambda: self.mute(finding.rule, True))]
            if isinstance(finding, Finding)
            else []
        )

    def _show(self, checkup: Checkup) -> None:
        self._checkup = checkup
        self.chart.show_sizes(checkup.sizes)
        self._list_findings()

    def _list_findings(self) -> None:
        muted = self.state.vault_preferences.muted_rules
        for rule, switch in self.switches.items():
            switch.setChecked(rule not in muted)
        shown = [finding for finding in self._checkup.findings if finding.rule not in muted]
        hidden = len(self._checkup.findings) - len(shown)
        self.summary.setText(count(len(shown), "finding") + (f", {hidden:,} muted" if hidden else ""))
        rows = []
        for rule, its in groupby(shown, key=lambda finding: finding.rule):
            findings = list(its)
            title = f"<b>{span('warning', TITLES[rule])}</b> {span('quiet', f'{len(findings):,}')}"
            rows.append(Row(f"{title}<br>{span('small', ADVICE[rule])}"))
            rows += [
                Row(f"{span('small', f'{f.file}:{f.line}')}<br>{span('', f.message)}", f)
                for f in findings[:_MOST_OF_A_RULE]
            ]
            if len(findings) > _MOST_OF_A_RULE:
                rows.append(
                    Row(
                        span(
                            "small", f"{len(findings) - _MOST_OF_A_RULE:,} more. The command pmm check lists them all."
                        )
                    )
                )
        self.list.show_rows(rows, f"{self._checkup.all_clear}\n\nThe vault is checked again whenever it changes.")
