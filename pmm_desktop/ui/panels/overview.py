"""The Overview panel: the project's agent, what needs a decision, its loaded files and its main subjects."""

from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QPoint

from pmm_desktop.agents.agent import Role, Stranding
from pmm_desktop.context.use import VaultUse
from pmm_desktop.reader.overview import Overview, SubjectRow
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.projects.wording import stranding_text
from pmm_desktop.subjects.model import SubjectKind
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count, tokens_text
from pmm_desktop.ui.panels.linked_text import LinkedText, Links
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.panels.session_text import period_text
from pmm_desktop.ui.panels.subject_text import heading, subject_link, subject_summary
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.state import Place, WindowState
from pmm_desktop.ui.subject_menu import SubjectMenu
from pmm_desktop.ui.widgets import column, holder, label

#: How many subjects, loaded files and unread notes are listed before the user asks for the rest.
_FIRST_SUBJECTS = 10
_FIRST_FILES = 6
_FIRST_UNREAD = 3


class _More(Enum):
    SUBJECTS = auto()
    FILES = auto()


class OverviewPanel(Panel):
    title = "Overview"

    def __init__(self, state: WindowState, projects: Projects, menu: SubjectMenu) -> None:
        super().__init__(state)
        self.overview: Overview | None = None
        self._projects, self._menu = projects, menu
        self._unfolded: set[_More] = set()
        #: The data that the text was last written from, so that it is rewritten only on a change.
        self._shown: object = None
        self.text = LinkedText(self.title)
        self.today = holder(column(label("This panel shows today. The graph shows an earlier day."), margin=8), "note")
        self.today.hide()
        self.setLayout(column(self.text, self.today, spacing=0))
        self.first_stop = self.text
        self.text.followed.connect(self.follow)
        self.text.menu_wanted.connect(self._show_menu)
        # Don't refresh at each save, when the worker and the window are busy with the graph.
        state.connection.loaded.disconnect(self.invalidate)
        for change in (state.connection.identified, state.connection.status_changed, projects.changed):
            change.connect(self._show_if_new)
        state.connection.background_changed.connect(self.invalidate)
        state.selected.connect(lambda: self.today.setVisible(state.revision_step is not None))

    def reset(self) -> None:
        self.overview, self._unfolded = None, set()
        self.today.hide()
        self._show_if_new()

    def refresh(self) -> None:
        self.connection.ask_quietly("overview", Call(features.reader.of_vault.overview), then=self._take_overview)

    def restyle(self) -> None:
        self.text.show_page(self._write, in_place=True)

    def follow(self, value: object) -> None:
        match value:
            case SubjectRow():
                self.state.show_subject(value)
            case Passage():
                self.state.point_at(value)
            case Place():
                self.state.go(value)
            case Stranding():
                self.state.moving_wanted.emit(self.state.root)
            case _More():
                self._unfolded.add(value)
                self._show_if_new()

    def _show_menu(self, value: object, at: QPoint) -> None:
        if isinstance(value, SubjectRow):
            self._menu.offer(value, at)

    def _take_overview(self, overview: Overview) -> None:
        self.overview = overview
        self._show_if_new()

    def _show_if_new(self) -> None:
        status = self.connection.status
        vault = self.connection.identity, self.state.root, status.steps, status.failure, status.transcripts.are_read
        content = vault, self.overview, self._concerns(Links()), len(self._unfolded)
        if content != self._shown:
            self._shown = content
            self.restyle()

    def _write(self, links: Links) -> str:
        if not self.overview:
            return f'<p class="section">{span("quiet", self.connection.status.failure or "Reading the files…")}</p>'
        identity = f'<p style="font-size: 6px">&nbsp;</p><p>{self._identity(links, self.overview.roles)}</p>'
        loaded, use = self._loaded(links, self.overview), self._use(links, self.overview.use)
        return identity + self._concerns(links) + loaded + use + self._subjects(links, self.overview.subjects)

    def _identity(self, links: Links, roles: dict[Role, int]) -> str:
        status = self.connection.status
        facts = self.connection.identity.agent, count(sum(roles.values()), "note")
        history = (
            [links.link(Place.HISTORY, count(status.steps, status.step_name).replace(" ", "\xa0"))]
            if status.steps
            else []
        )
        return span("quiet", " · ").join([*map(partial(span, "quiet"), facts), *history])

    def _loaded(self, links: Links, overview: Overview) -> str:
        files = overview.loaded
        if not files:
            return f"{heading('Loaded at the start')}<p>{span('quiet', 'No file is loaded by itself.')}</p>"
        shown = files if _More.FILES in self._unfolded or len(files) <= _FIRST_FILES + 1 else files[:_FIRST_FILES]
        names = [file.name.rpartition("/")[2] for file in files]
        parts = []
        for file, name in zip(shown, names, strict=False):
            shown_name = span("", name if names.count(name) == 1 else file.name)
            is_cut = file.unloaded and not file.unloaded.is_meant
            place = Passage(file.path, file.unloaded.first if is_cut and file.unloaded else 0)
            parts.append(links.link(place, shown_name + (span("warning", "\xa0(cut)") if is_cut else "")))
        if len(shown) < len(files):
            parts.append(links.link(_More.FILES, span("quiet", f"{len(files) - len(shown)}\xa0more")))
        size = f"about {tokens_text(overview.tokens)} tokens"
        budget = links.link(Place.CONTEXT, span("quiet", "Context\xa0›"))
        return f"{heading(f'Loaded at the start · {size}')}<p>{span('quiet', ', ').join(parts)} &nbsp;{budget}</p>"

    def _concerns(self, links: Links) -> str:
        project = self._projects.open
        lines = []
        if project and project.stranding:
            move = links.link(project.stranding, "Move\xa0to…")
            lines.append(f"{span('removed', stranding_text(project.stranding))} {move}")
        if project and project.to_decide:
            lines.append(
                links.link(Place.INBOX, span("warning", f"{len(project.to_decide):,} to decide in the Inbox\xa0›"))
            )
        elif not lines:
            is_checked = project and project.card and self.connection.background.version
            lines.append(span("quiet", "Nothing needs you." if is_checked else "Checking…"))
        return f'<p style="margin-top: 4px">{"<br>".join(lines)}</p>'

    def _use(self, links: Links, use: VaultUse | None) -> str:
        if not use:
            none = f"{heading('Sessions')}<p>{span('quiet', 'The transcripts show no use of these notes yet.')}</p>"
            return none if self.connection.status.transcripts.are_read else ""

        def listed(title: str, notes: list[str]) -> str:
            return f"{title} {span('quiet', ', ').join(notes)}" if notes else ""

        def note(path: str, more: str = "") -> str:
            return links.link(Passage(path), span("", path.rpartition("/")[2]) + span("quiet", more))

        unread = [note(unused.path) for unused in use.never_read[:_FIRST_UNREAD]]
        if more := len(use.never_read[_FIRST_UNREAD:]):
            unread.append(links.link(Place.CONTEXT, span("quiet", f"{more:,}\xa0more")))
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
