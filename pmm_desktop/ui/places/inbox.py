"""The Inbox, of one project or of all: what needs a decision, gravest first, beside its evidence and fixes."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QListView, QMenu, QToolButton

from pmm_desktop.changes.items import Show
from pmm_desktop.findings.finding import NEW_RULE, Finding, Fix, ShowBudget
from pmm_desktop.reader.rows import Evidence
from pmm_desktop.repair.repairs import ForgetAgain, ForgetCredential, Repair
from pmm_desktop.service.calls import Call, features
from pmm_desktop.storage.alert_log import OLDEST_NEWS_SECONDS, Alert
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.detail import Detail, DetailPane
from pmm_desktop.ui.dialogs.ask import AskDialog
from pmm_desktop.ui.icons import icon
from pmm_desktop.ui.panels.rows import Choice, Empty, Row
from pmm_desktop.ui.places.inbox_rows import Case, Pile, cases_of, evidence_html, heading_of, list_html, row_of
from pmm_desktop.ui.places.list_place import ListPlace
from pmm_desktop.ui.places.proposal import ProposalDetail
from pmm_desktop.ui.places.proposal_text import Change, Tick, Unfold
from pmm_desktop.ui.projects import Project, Projects
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.state import Place, WindowState
from pmm_desktop.ui.widgets import STRETCH, Switch, button, column, flat_button, holder, row

T = TypeVar("T")
_TITLES = ("To decide", "New this week", "Kept")
_CAME_IN = "Just in"
_ABOUT_NEW_RULES = "Each rule that comes into a loaded file, or changes there, is listed here for seven days."
_ABOUT_KEEPING = "What you keep as it is waits here, until its text changes."


class InboxPlace(ListPlace):
    title = "Inbox"

    def __init__(self, state: WindowState, projects: Projects, repairer: Repairer, detail: DetailPane) -> None:
        super().__init__(state, projects, repairer, detail)
        #: The alert whose row is to be chosen once it is listed.
        self._alert: Alert | None = None
        #: By the key of each listed row, its heading, in the order of the list.
        self._headings: dict[tuple[Path, str], str] = {}
        self.which = Switch("Which rows", *_TITLES)
        self.checks = flat_button("Checks", "Choose what is checked in this project", lambda: None)
        self.checks.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.checks_menu = QMenu(self)
        self.checks.setMenu(self.checks_menu)
        self.ask = button("Ask the agent to check or tidy its memory…", self._ask_the_agent, "plain")
        self.ask.setIcon(icon("bot"))
        self._foot = holder(row(self.ask, margin=6), "foot")
        self.proposal = ProposalDetail(self, self._choices_beside_a_proposal)
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.installEventFilter(self)
        self.setLayout(column(head := row(self.which, STRETCH, self.checks), self.list, self._foot, spacing=0))
        head.setContentsMargins(10, 8, 10, 0)
        self.which.switched.connect(self._list_afresh)
        self.checks_menu.aboutToShow.connect(self._list_checks)
        projects.changed.connect(self._list)
        state.place_changed.connect(self._follow_place)
        state.alert_wanted.connect(self._ask_for_alert)
        self._place = state.place

    @property
    def has_detail(self) -> bool:
        return bool(self.list.rows)

    @property
    def chosen(self) -> list[Case]:
        return [value for value in self.list.values if isinstance(value, Case)]

    def reset(self) -> None:
        self._alert = None
        if self.state.place is not Place.ALL_INBOX:
            self._headings = {}

    def refresh(self) -> None:
        self.projects.renew_open_card()

    def follow_sight(self) -> None:
        self._list()
        super().follow_sight()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Leave and _CAME_IN in self._headings.values():
            QTimer.singleShot(0, self, self._list)
        return False

    def show_detail(self) -> None:
        if len(cases := self.chosen) > 1:
            self.detail.show_detail(self._describe_several(cases))
        elif cases[0].is_a_proposal:
            self.proposal.show(cases[0])
        else:
            call = Call(features.reader.evidence.of_finding, cases[0].finding)
            self.ask_for_detail(cases[0].root, call, partial(self._describe, cases[0]))

    def follow_link(self, target: Passage | Repair | Tick | Change | Unfold) -> None:
        case = self.chosen[0]
        if isinstance(target, Tick | Change | Unfold):
            self.proposal.follow(case, target)
        elif isinstance(target, Passage):
            self._in_project(case, partial(self.state.read, target))
        else:
            self.repairer.offer_in({case.root: [target]}, lambda _: None)

    @property
    def _pile(self) -> Pile:
        return Pile(self.which.chosen)

    @property
    def _projects_shown(self) -> list[Project]:
        return self.projects.shown if self.state.place is Place.ALL_INBOX else list(filter(None, [self.projects.open]))

    def _follow_place(self) -> None:
        if self.state.place is not self._place:
            self._place = self.state.place
            self.which.choose(0)
            self._list_afresh()

    def _list_afresh(self) -> None:
        self._headings = {}
        self.list.show_rows([])
        self._list()

    def _list(self) -> None:
        if not self.is_in_sight:
            return
        shown, is_of_all = self._projects_shown, self.state.place is Place.ALL_INBOX
        counts = sum(len(one.to_decide) for one in shown), sum(len(one.new_rules) for one in shown)
        for tab, title, number in zip(self.which.buttons, _TITLES, counts, strict=False):
            tab.setText(f"{title} {number:,}" if number else title)
        self.checks.setVisible(not is_of_all)
        self._foot.setVisible(not is_of_all)
        cases = {case.key: case for case in cases_of(shown, self.state.preferences, self._pile)}
        # Under the pointer the rows stay where they are, and new ones go last.
        staying = {key: title for key, title in self._headings.items() if key in cases and self.list.underMouse()}
        new = {
            key: _CAME_IN if staying else heading_of(case, self._pile)
            for key, case in cases.items()
            if key not in staying
        }
        self._headings, rows = staying | new, []
        for heading, keys in groupby(self._headings, self._headings.__getitem__):
            rows += [Row(heading), *(row_of(cases[key], names_project=is_of_all) for key in keys)]
        self.show_rows(rows, self._empty(shown))
        self._choose_alerted()

    def _empty(self, shown: list[Project]) -> Empty:
        if self._pile is Pile.KEPT:
            return Empty("Nothing is kept", _ABOUT_KEEPING, "check")
        is_opening = self.projects.open in shown and not self.connection.background.version
        if troubled := [project for project in shown if project.trouble]:
            return Empty(f"{troubled[0].name} was not checked", troubled[0].trouble, "triangle-alert", "warning")
        if is_opening or not all(project.card for project in shown) or not (shown or self.projects.is_listed):
            return Empty("Checking…", "What needs a decision will be listed here.", "inbox")
        if not shown:
            return Empty("No projects yet", "Drop a memory folder on this window.", "inbox")
        if self._pile is Pile.NEW_RULES:
            return Empty("No new rules", _ABOUT_NEW_RULES, "circle-check", "added")
        cards = [project.card for project in shown if project.card]
        where = shown[0].name if len(shown) == 1 else count(len(shown), "project")
        text = f"Checked {count(sum(card.files for card in cards), 'note')} in {where}."
        if unread := sum(card.inbox.unread for card in cards):
            text += f" {count(unread, 'file or folder', 'files or folders')} went unread."
        return Empty("Nothing needs you", text, "circle-check", "added")

    def _describe(self, case: Case, evidence: Evidence | None) -> Detail:
        finding, rule = case.finding, case.rule
        is_new_rule = rule.id == NEW_RULE
        fixes = [
            Choice(
                fix.title,
                partial(self._fix, case, fix),
                "" if at else "R" if is_new_rule else "F",
                is_primary=not (at or is_new_rule),
                is_rare=at > 0 and (at > 1 or isinstance(fix.action, ForgetCredential)),
            )
            for at, fix in enumerate(finding.fixes)
        ]
        can_edit = evidence is None or evidence.today is not None
        today = (evidence and evidence.today) or Passage("")
        keep, edit = self._keeping([case]), Choice("Edit", partial(self._edit, case), "E", is_enabled=can_edit)
        choices = [
            *([keep, edit, *fixes] if is_new_rule else [*fixes, keep, edit]),
            Choice(
                "Read the note",
                partial(self._in_project, case, lambda: self.state.read(finding.place)),
                is_enabled=bool(finding.file),
                is_rare=True,
            ),
            Choice(
                "Show in graph",
                partial(self._in_project, case, lambda: self.state.show_in_graph(finding.place)),
                is_enabled=can_edit,
                is_rare=True,
            ),
            Choice(
                "Correct it everywhere…",
                partial(self._in_project, case, partial(self.repairer.offer_correcting, today)),
                is_enabled=bool(today.line),
                is_rare=True,
            ),
            Choice(
                "Ask the agent to put it right…",
                partial(self._in_project, case, lambda: AskDialog(self, self.state, finding=finding.id).open()),
                is_rare=True,
            ),
            Choice(
                f"Stop checking for “{rule.title}” in {case.project}",
                partial(self._mute, case.root, rule.id, True),
                is_rare=True,
            ),
        ]
        note = f"{finding.sentence} {rule.advice}" if finding.headline else rule.advice
        return Detail(case.title, note, choices, partial(evidence_html, evidence=evidence))

    def _choices_beside_a_proposal(self, case: Case) -> list[Choice]:
        return [self._keeping([case])] if self._pile is Pile.KEPT else []

    def _ask_the_agent(self) -> None:
        AskDialog(self, self.state).open()

    def _describe_several(self, cases: list[Case]) -> Detail:
        """A proposal is never accepted among others, since its check would go unseen."""
        fixable = [case for case in cases if case.finding.repairs and not case.is_a_proposal]
        verb = "Reject" if self._pile is Pile.NEW_RULES else "Fix"
        fix = Choice(f"{verb} {len(fixable):,}", partial(self._fix_all, fixable), verb[0], is_primary=verb == "Fix")
        left = len(cases) - len(fixable)
        note = "The fixes are previewed together, and one Undo takes them all back." if fixable else ""
        note += f" {left:,} of them {'has' if left == 1 else 'have'} no fix of that kind." if left else ""
        choices = [*([fix] if fixable else []), self._keeping(cases)]
        return Detail(f"{len(cases):,} chosen", note.strip(), choices, lambda _: list_html(cases))

    def _keeping(self, cases: Sequence[Case]) -> Choice:
        ids, many = _by_root(cases, lambda case: case.finding.id), f" {len(cases):,}" * (len(cases) > 1)
        if self._pile is Pile.KEPT:
            report = f"Put{many} back to decide"
            return Choice(f"Decide{many} again", partial(self.repairer.keep, ids, report, is_kept=False), "K")
        report = f"Kept{many} as {'they are' if many else 'it is'}"
        are_new_rules = self._pile is Pile.NEW_RULES
        title = f"Keep{many}" if many or are_new_rules else "Keep as it is"
        return Choice(title, partial(self.repairer.keep, ids, report), "K", is_primary=are_new_rules)

    def _fix(self, case: Case, fix: Fix) -> None:
        if isinstance(action := fix.action, ShowBudget):
            self._in_project(case, lambda: self.state.show_context(case.finding.file))
        elif isinstance(action, ForgetCredential | ForgetAgain):
            self._in_project(case, partial(self.repairer.forget, action))
        else:
            self.repairer.offer_in({case.root: [action]}, lambda _: self._settle([case]))

    def _fix_all(self, cases: list[Case]) -> None:
        repairs = _by_root(cases, lambda case: next(iter(case.finding.repairs.values())))
        self.repairer.offer_in(repairs, lambda _: self._settle(cases))

    def _settle(self, cases: list[Case]) -> None:
        for root, ids in _by_root(cases, lambda case: case.finding.id).items():
            self.projects.drop_findings(root, ids)

    def _edit(self, case: Case) -> None:
        self._in_project(
            case, lambda: self.state.editing_wanted.emit(replace(case.finding.place, revision="", text=""))
        )

    def _in_project(self, case: Case, then: Callable[[], object]) -> None:
        """Do something that needs the row's project to be open. The Inbox of all projects stays in sight."""
        if case.root != self.state.root:
            self.state.open(case.root, place=self.state.place)
        then()

    def _mute(self, root: Path, rule: str, is_muted: bool) -> None:
        muted = set(self.state.preferences.of(root).muted_rules) - {rule} | ({rule} if is_muted else set())
        self.state.prefer_for_vault(root, muted_rules=tuple(sorted(muted)))
        if is_muted:
            self.state.tell(
                "That is no longer checked in this project.", "Undo", partial(self._mute, root, rule, False)
            )

    def _list_checks(self) -> None:
        self.checks_menu.clear()
        project = self.projects.open
        for rule in project.card.inbox.rules.values() if project and project.card else ():
            assert project
            is_on = rule.id not in self.state.vault_preferences.muted_rules
            action = self.checks_menu.addAction(rule.title, partial(self._mute, project.root, rule.id, is_on))
            action.setCheckable(True)
            action.setChecked(is_on)

    def _ask_for_alert(self, number: int) -> None:
        def take(alert: Alert | None) -> None:
            self._alert = alert
            self.projects.renew_open_card(then=self._show_alerted)

        self.state.go(Place.INBOX)
        self.which.choose(Pile.TO_DECIDE)
        self.connection.ask("alert", Call(features.findings.alerting.alert_numbered, number), then=take)

    def _show_alerted(self) -> None:
        """Journals and documents have no rows here, so a loss in those alone is shown in History."""
        alert, self._alert = self._alert, None
        if alert and alert.harm.lost and self.state.place is Place.INBOX:
            self.state.history_wanted.emit(Show.REMOVED)

    def _choose_alerted(self) -> None:
        if alert := self._alert:
            cases = ((at, row.value) for at, row in enumerate(self.list.rows) if isinstance(row.value, Case))
            if told := [at for at, case in cases if _was_told(case.finding, alert)]:
                self._alert = None
                self.list.select(told[0], *told[1:])


def _was_told(finding: Finding, alert: Alert) -> bool:
    """Whether a row may be what an alert told of. A loss from well before it is not."""
    harm = alert.harm
    files = {"lost": harm.lost.values(), "deleted": harm.deleted, "not-loaded": harm.cut, "unreadable": harm.unreadable}
    is_recent = not finding.time or finding.time >= alert.latest - OLDEST_NEWS_SECONDS
    return finding.id in harm.flagged or (is_recent and finding.file in files.get(finding.rule, ()))


def _by_root(cases: Sequence[Case], value_of: Callable[[Case], T]) -> dict[Path, list[T]]:
    found: dict[Path, list[T]] = {}
    for case in cases:
        found.setdefault(case.root, []).append(value_of(case))
    return found
