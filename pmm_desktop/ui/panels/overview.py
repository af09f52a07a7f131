"""The Overview panel: the vault's agent, the files the agent loads, what needs attention, and the main subjects."""

from collections import Counter
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QPoint, Signal

from pmm_desktop.agents.agent import Role
from pmm_desktop.context.use import VaultUse
from pmm_desktop.findings.finding import still_open
from pmm_desktop.reader.overview import Concerns, LoadedFile, Overview, SubjectRow
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.home.wording import stranding_text
from pmm_desktop.subjects.model import SubjectKind
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.panels.charts import data_size
from pmm_desktop.ui.panels.linked_text import LinkedText, Links
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.panels.session_text import period_text
from pmm_desktop.ui.panels.subject_text import day_text, heading, subject_link, subject_summary
from pmm_desktop.ui.state import ReviewTab, WindowState
from pmm_desktop.ui.subject_menu import SubjectMenu
from pmm_desktop.ui.widgets import column

#: How many subjects, loaded files and unread notes are listed before the user asks for the rest.
_FIRST_SUBJECTS = 10
_FIRST_FILES = 6
_FIRST_UNREAD = 3


class _More(Enum):
    SUBJECTS = auto()
    FILES = auto()


class OverviewPanel(Panel):
    title = "Overview"
    review_wanted = Signal(ReviewTab)

    def __init__(self, state: WindowState, menu: SubjectMenu) -> None:
        super().__init__(state)
        self.overview: Overview | None = None
        self.concerns: Concerns | None = None
        self._menu = menu
        self._unfolded: set[_More] = set()
        #: The data that the text was last written from, so that it is rewritten only on a change.
        self._shown: object = None
        self.text = LinkedText(self.title)
        self.setLayout(column(self.text))
        self.setFocusProxy(self.text)
        self.text.followed.connect(self.follow)
        self.text.menu_wanted.connect(self._show_menu)
        # Don't refresh at each save, when the worker and the window are busy with the graph.
        state.connection.loaded.disconnect(self.invalidate)
        for change in (state.connection.identified, state.connection.status_changed, state.preferences_changed):
            change.connect(self._show_if_new)
        state.connection.background_changed.connect(self.invalidate)

    def reset(self) -> None:
        self.overview, self.concerns, self._unfolded = None, None, set()
        self._show_if_new()

    def refresh(self) -> None:
        self.connection.ask_quietly("overview", Call(features.reader.of_vault.overview), then=self._take_overview)
        if self.connection.is_at_rest:
            self.connection.ask_quietly("concerns", Call(features.reader.of_vault.concerns), then=self._take_concerns)

    def restyle(self) -> None:
        self.text.show_page(self._write, in_place=True)

    def follow(self, value: object) -> None:
        match value:
            case SubjectRow():
                self.state.show_subject(value)
            case Passage():
                self.state.point_at(value)
            case ReviewTab():
                self.review_wanted.emit(value)
            case _More():
                self._unfolded.add(value)
                self._show_if_new()

    def _show_menu(self, value: object, at: QPoint) -> None:
        if isinstance(value, SubjectRow):
            self._menu.offer(value, at)

    def _take_overview(self, overview: Overview) -> None:
        self.overview = overview
        self._show_if_new()

    def _take_concerns(self, concerns: Concerns) -> None:
        self.concerns = concerns
        self._show_if_new()

    def _show_if_new(self) -> None:
        status, preferences = self.connection.status, self.state.vault_preferences
        vault = self.connection.identity, self.state.root, status.steps, status.failure, status.transcripts.are_read
        choices = preferences.muted_rules, preferences.dismissed, len(self._unfolded)
        content = vault, self.overview, self.concerns, choices
        if content != self._shown:
            self._shown = content
            self.restyle()

    def _write(self, links: Links) -> str:
        title = f"<h1>{span('', self.state.vault_name)}</h1>"
        if not self.overview:
            return f"{title}<p>{span('quiet', self.connection.status.failure or 'Reading the files…')}</p>"
        identity = f"<p>{self._identity(links, self.overview.roles)}</p>"
        loaded, concerns = self._loaded(links, self.overview.loaded), self._concerns(links)
        use, subjects = self._use(links, self.overview.use), self._subjects(links, self.overview.subjects)
        return title + identity + loaded + concerns + use + subjects

    def _identity(self, links: Links, roles: dict[Role, int]) -> str:
        status, journals = self.connection.status, roles.get(Role.JOURNAL, 0)
        facts = [self.connection.identity.agent, count(sum(roles.values()) - journals, "note")]
        facts += [count(journals, "journal")] if journals else []
        history = [links.link(ReviewTab.CHANGES, count(status.steps, status.step_name))] if status.steps else []
        return span("quiet", " · ").join([*map(partial(span, "quiet"), facts), *history])

    def _loaded(self, links: Links, files: list[LoadedFile]) -> str:
        if not files:
            return f"{heading('Loaded at the start')}<p>{span('quiet', 'No file is loaded by itself.')}</p>"
        shown = files if _More.FILES in self._unfolded or len(files) <= _FIRST_FILES + 1 else files[:_FIRST_FILES]
        names = [file.path.rpartition("/")[2] for file in files]
        parts = []
        for file, name in zip(shown, names, strict=False):
            label = span("", name if names.count(name) == 1 else file.path)
            is_cut = file.unloaded and not file.unloaded.is_meant
            place = Passage(file.path, file.unloaded.first if is_cut and file.unloaded else 0)
            parts.append(links.link(place, label + (span("warning", "\xa0(cut)") if is_cut else "")))
        if len(shown) < len(files):
            parts.append(links.link(_More.FILES, span("quiet", f"{len(files) - len(shown)}\xa0more")))
        size = data_size(sum(file.size for file in files))
        budget = links.link(ReviewTab.BUDGET, span("quiet", "Budget\xa0›"))
        return f"{heading(f'Loaded at the start · {size}')}<p>{span('quiet', ', ').join(parts)} &nbsp;{budget}</p>"

    def _concerns(self, links: Links) -> str:
        if not (concerns := self.concerns):
            return f"{heading('Needs a look')}<p>{span('quiet', 'Checking…')}</p>"
        open_findings = still_open(concerns.checkup.findings, self.state.vault_preferences)
        by_rule = Counter(finding.rule for finding in open_findings)
        findings = [f"{concerns.checkup.rules[rule].title}\xa0{number:,}" for rule, number in by_rule.items()]
        lines = [span("removed", stranding_text(concerns.stranding))] if concerns.stranding else []
        lines.append(" · ".join(links.link(ReviewTab.HEALTH, span("warning", text)) for text in findings))
        if concerns.recent_losses:
            lost = f"{count(concerns.recent_losses, 'entry', 'entries')} lost since {day_text(concerns.since)}"
            lines.append(links.link(ReviewTab.DIGEST, span("removed", lost)))
        calm = links.link(ReviewTab.HEALTH, span("quiet", "No findings, and nothing lost lately."))
        return f"{heading('Needs a look')}<p>{'<br>'.join(filter(None, lines)) or calm}</p>"

    def _use(self, links: Links, use: VaultUse | None) -> str:
        if not use:
            none = f"{heading('Sessions')}<p>{span('quiet', 'No transcript has a call on these files yet.')}</p>"
            return none if self.connection.status.transcripts.are_read else ""

        def listed(title: str, notes: list[str]) -> str:
            return f"{title} {span('quiet', ', ').join(notes)}" if notes else ""

        def note(path: str, more: str = "") -> str:
            return links.link(Passage(path), span("", path.rpartition("/")[2]) + span("quiet", more))

        unread = [note(unused.path) for unused in use.never_read[:_FIRST_UNREAD]]
        if more := len(use.never_read[_FIRST_UNREAD:]):
            unread.append(links.link(ReviewTab.BUDGET, span("quiet", f"{more:,}\xa0more")))
        lines = (
            listed(span("quiet", "Most read:"), [note(path, f"\xa0{reads:,}×") for path, reads in use.most_read]),
            listed(span("warning", "Never read:"), unread),
        )
        text = "<br>".join(filter(None, lines)) or span("quiet", "No note stands out.")
        return f"{heading(period_text(use))}<p>{text}</p>"

    def _subjects(self, links: Links, subjects: list[SubjectRow] | None) -> str:
        if not subjects:
            none = "None yet. A subject is a name that several notes, days or commits share."
            return f"{heading('Subjects')}<p>{span('quiet', 'Finding them…' if subjects is None else none)}</p>"
        matters = [subject for subject in subjects if subject.kind.gathers_notes]
        shown = matters if _More.SUBJECTS in self._unfolded else matters[:_FIRST_SUBJECTS]
        parts = [heading("What it is about") if matters else "", *(subject_summary(links, row) for row in shown)]
        if len(shown) < len(matters):
            more = links.link(_More.SUBJECTS, f"Show {len(matters) - len(shown)} more")
            parts.append(f'<p style="margin-top: 8px">{more}</p>')
        for kind, title in ((SubjectKind.PERSON, "People"), (SubjectKind.TOOL, "Tools")):
            if named := [subject_link(links, subject) for subject in subjects if subject.kind is kind]:
                parts += [heading(title), f"<p>{' &nbsp; '.join(named)}</p>"]
        return "".join(parts)
