"""Health: what is wrong with the memory, by rule."""

from itertools import groupby

from PySide6.QtWidgets import QMenu, QToolButton

from pmm_desktop.findings.finding import ADVICE, TITLES, Checkup, Finding, Rule
from pmm_desktop.repair.repairs import AddToIndex, Delete, MendText, RemoveCredential, Restore
from pmm_desktop.text.place import Place
from pmm_desktop.text.words import count, shorten
from pmm_desktop.ui.panels.charts import SizeChart
from pmm_desktop.ui.panels.rows import Choices, Row, span
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.review.detail import Body, Detail, compared
from pmm_desktop.ui.review.finding_text import in_context, quoted, statements
from pmm_desktop.ui.review.tab import Tab
from pmm_desktop.ui.state import ReviewTab, WindowState
from pmm_desktop.ui.widgets import STRETCH, column, flat_button, label, row

#: Of one rule: before the user asks for more, and after.
_FIRST_OF_A_RULE, _MOST_OF_A_RULE = 5, 60
_LONGEST_QUOTE = 58


class HealthTab(Tab):
    title = "Health"
    wants_graph = False

    def __init__(self, state: WindowState, repairer: Repairer) -> None:
        super().__init__(state, repairer)
        self._checkup = Checkup([], [])
        self._unfolded: set[Rule] = set()
        self.chart = SizeChart()
        self.summary = label("", "quiet", wraps=False)
        menu = QMenu(self)
        self.switches = {rule: menu.addAction(title) for rule, title in TITLES.items()}
        for rule, switch in self.switches.items():
            switch.setCheckable(True)
            switch.triggered.connect(lambda is_on, rule=rule: self.mute(rule, not is_on))
        rules = flat_button("Rules ▾", "Choose which rules are checked", lambda: None)
        rules.setMenu(menu)
        rules.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        tools = row(self.summary, STRETCH, rules)
        self.setLayout(column(column(self.chart, tools, margin=8), self.list, spacing=0))
        self.list.confirmed.connect(self._unfold)

    def reset(self) -> None:
        self._unfolded = set()
        self._show(Checkup([], []))
        self.summary.clear()
        self.show_rows([], "Checking…")

    def refresh(self) -> None:
        self.connection.ask("health", lambda w: w.checkup(), then=self._show, otherwise=self.fail)

    def mute(self, rule: Rule, is_muted: bool) -> None:
        muted = set(self.state.vault_preferences.muted_rules) - {rule} | ({rule.value} if is_muted else set())
        self.state.prefer_for_vault(muted_rules=tuple(sorted(muted)))
        self._list_findings()

    def choose(self, value: object) -> None:
        if isinstance(value, Finding):
            super().choose(value)

    def choices(self, value: object) -> Choices:
        if not isinstance(value, Finding):
            return []
        return [*self._remedies(value), (f"Mute “{TITLES[value.rule]}”", lambda: self.mute(value.rule, True))]

    def show_detail(self, value: object) -> None:
        assert isinstance(value, Finding)
        finding, place = value, Place(value.file, value.line, value.revision)

        def detail(body: Body, restoring: Choices | None = None) -> Detail:
            title = f"{finding.file}: {finding.message}" if finding.file else finding.message
            return Detail(title, ADVICE[finding.rule], body, [*(restoring or ()), *self._remedies(finding)])

        if finding.step:
            self.ask_for_detail(
                lambda w: w.step_comparison(finding.file, finding.step),
                lambda found: detail(compared(found[0]), self._restoring("Restore what went…", found[1])),
            )
        elif finding.change:
            self.ask_for_detail(
                lambda w: w.comparison([finding.change]),
                lambda found: detail(compared(found), self._restoring("Restore…", (finding.change,))),
            )
        elif (first := finding.statement) and finding.related:
            second = finding.related[0]
            self.ask_for_detail(
                lambda w: w.texts_compared(quoted(first), quoted(second)),
                lambda pair: detail(statements(first, second, pair)),
            )
        else:
            self.ask_for_detail(lambda w: w.masked_extract(place), lambda extract: detail(in_context(extract, finding)))

    def _restoring(self, title: str, changes: tuple[str, ...]) -> Choices:
        return [(title, lambda: self.repairer.offer(Restore(changes)))] if changes else []

    def _remedies(self, finding: Finding) -> Choices:
        offer, text = self.repairer.offer, finding.statement.text if finding.statement else ""
        place, is_here = Place(finding.file, finding.line, finding.revision, text), not finding.revision
        remedies: Choices = []
        match finding.rule:
            case Rule.DUPLICATE:
                remedies = [("Remove the duplicate…", lambda: offer(Delete((place,), with_children=False)))]
            case Rule.UNREACHABLE:
                remedies = [("Add to the index…", lambda: offer(AddToIndex(finding.file)))]
            case Rule.NOT_LOADED | Rule.NEAR_LIMIT:
                remedies = [("Show the budget", lambda: self.state.review(ReviewTab.BUDGET))]
            case Rule.CREDENTIAL:
                remedies = [("Remove from the files…", lambda: offer(RemoveCredential(finding.key)))] if is_here else []
                remedies += [("Forget this text…", lambda: self.repairer.forget(RemoveCredential(finding.key)))]
            case Rule.FORGOTTEN:
                remedies = [("Take it out…", lambda: self.repairer.forget(place))]
            case Rule.DAMAGED if finding.is_mendable:
                remedies = [("Restore the text…", lambda: offer(MendText(finding.file)))]
        return [*remedies, ("Read", lambda: self.state.read(place))] if finding.file else remedies

    def _unfold(self, value: object) -> None:
        if isinstance(value, Rule):
            at = self.list.currentRow()
            self._unfolded.add(value)
            self._list_findings()
            self.list.setCurrentRow(at)
            self.choose(self.list.value)

    def _show(self, checkup: Checkup) -> None:
        self._checkup = checkup
        self.chart.show_sizes(checkup.sizes)
        self._list_findings()

    def _list_findings(self) -> None:
        preferences = self.state.vault_preferences
        for rule, switch in self.switches.items():
            switch.setChecked(rule not in preferences.muted_rules)
        findings = [finding for finding in self._checkup.findings if finding.key not in preferences.still_right]
        shown = [finding for finding in findings if finding.rule not in preferences.muted_rules]
        hidden = len(findings) - len(shown)
        self.summary.setText(count(len(shown), "finding") + (f", {hidden:,} muted" if hidden else ""))
        rows = [row for rule, its in groupby(shown, key=lambda it: it.rule) for row in self._rows(rule, list(its))]
        self.show_rows(rows, f"{self._checkup.all_clear}\n\nLosses are not counted here: see Forgotten.")

    def _rows(self, rule: Rule, findings: list[Finding]) -> list[Row]:
        most = _MOST_OF_A_RULE if rule in self._unfolded or len(findings) == _FIRST_OF_A_RULE + 1 else _FIRST_OF_A_RULE
        rows = [Row(f"<b>{span('warning', TITLES[rule])}</b> {span('quiet', f'{len(findings):,}')}")]
        rows += map(self._row, findings[:most])
        if (more := len(findings) - most) > 0 and rule in self._unfolded:
            rows.append(Row(span("small", f"{more:,} more. The command pmm check lists them all.")))
        elif more > 0:
            rows.append(Row(span("moved", f"Show {more:,} more"), rule))
        return rows

    def _row(self, finding: Finding) -> Row:
        place = span("small", f"{finding.file}:{finding.line}")
        said = finding.statement.sentence if finding.statement else ""
        quote = said and f"{span('quiet', f'“{shorten(said, _LONGEST_QUOTE)}”')}<br>"
        return Row(f"{place}<br>{quote}{span('', finding.message)}", finding)
