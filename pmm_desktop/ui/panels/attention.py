"""The one list of projects beside the attention map. The emerging ones are a dimmed section, with Promote."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

from pmm_desktop.graph.attention.candidates import Candidate
from pmm_desktop.graph.scene.shapes import ProjectRow, SceneUpdate
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.phrasing import count, days_text
from pmm_desktop.ui.dialogs.promote import PromoteDialog
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.rows import Choice, Row, RowList
from pmm_desktop.ui.settings_editor import SettingsEditor
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import column, on_key

_MOST_EMERGING = 20
#: The value of the row for the map of all sessions.
_EVERYTHING = ""
_NOTHING_EMERGES = "None yet. One appears after several days of work on it, or several notes."


class AttentionPanel(Panel):
    title = "Projects"

    def __init__(self, state: WindowState, editor: SettingsEditor) -> None:
        super().__init__(state)
        #: None until they have been found.
        self.candidates: list[Candidate] | None = None
        self._projects: list[ProjectRow] = []
        self._editor = editor
        name = "Projects. Enter promotes an emerging one, and Delete dismisses it."
        self.list = RowList(name, self._choices, is_inset=True)
        self.setLayout(column(self.list))
        self.first_stop = self.list
        self.list.chosen.connect(self._choose)
        self.list.acted.connect(self.promote)
        on_key(self.list, Qt.Key.Key_Return, lambda: self.promote_chosen() if self.chosen else None)
        on_key(self.list, QKeySequence.StandardKey.Delete, self.dismiss_chosen)
        state.connection.background_changed.connect(self.invalidate)
        state.connection.scene_arrived.connect(self._take_scene)

    @property
    def chosen(self) -> Candidate | None:
        return value if isinstance(value := self.list.value, Candidate) else None

    def reset(self) -> None:
        self.candidates, self._projects = None, []
        self.list.show_rows([])
        self._list()

    def refresh(self) -> None:
        call = Call(features.graph.attention.of_vault.emerging, _MOST_EMERGING)
        self.connection.ask_quietly("emerging", call, then=self._take)

    def promote(self, candidate: Candidate) -> None:
        PromoteDialog(self, self.state, candidate, self._editor).open()

    def promote_chosen(self) -> None:
        if candidate := self.chosen or next(iter(self.candidates or ()), None):
            self.promote(candidate)

    def dismiss_chosen(self) -> None:
        if candidate := self.chosen:
            self._dismiss(candidate)

    def _choices(self, value: object) -> list[Choice]:
        if not isinstance(value, Candidate):
            return []
        return [Choice("Promote…", partial(self.promote, value)), Choice("Dismiss", partial(self._dismiss, value))]

    def _dismiss(self, candidate: Candidate) -> None:
        phrase = candidate.recurring.phrase
        self._editor.change(f"Dismissed “{phrase}”.", Call(features.repair.settings.dismiss_phrase, phrase))

    def _take(self, candidates: list[Candidate]) -> None:
        self.candidates = candidates
        self._list()

    def _take_scene(self, scene: SceneUpdate) -> None:
        if scene.key == self.state.attention_view.key:
            self._projects = scene.projects
            self._list()

    def _project_of(self, candidate: Candidate) -> ProjectRow | None:
        phrase = candidate.recurring.phrase.casefold()
        return next((project for project in self._projects if project.label.casefold() == phrase), None)

    def _list(self) -> None:
        had_candidate, emerging = self.chosen is not None, [(c, self._project_of(c)) for c in self.candidates or ()]
        named = [project for project in self._projects if all(project is not other for _, other in emerging)]
        rows = [Row("Projects", trailing="Sessions"), Row("All sessions", _EVERYTHING, icon="list")]
        if self.candidates is not None:  # Or most of them would move down to the emerging ones.
            rows += map(_row_of, sorted(named, key=lambda project: -len(project.dates)))
        rows.append(Row("Emerging" if self.candidates is not None else "Finding the projects…"))
        rows += [_emerging_row(candidate, project) for candidate, project in emerging]
        if self.candidates == []:
            rows.append(Row(f'<span class="quiet">{_NOTHING_EMERGES}</span>', is_html=True))
        self.list.show_rows(rows)
        if self.list.position < 0:
            shown = self.state.attention_view.project
            self.list.select(max(1, self.list.first(lambda row: row.value == shown)), quietly=not had_candidate)

    def _choose(self, value: object) -> None:
        """Show a project's own map. An emerging project that no session is about has its files lit on the whole map."""
        project = self._project_of(value) if isinstance(value, Candidate) else None
        self.state.show_project(value if isinstance(value, str) else project.id if project else _EVERYTHING)
        is_lit = isinstance(value, Candidate) and not project
        self.state.select(
            lit=(*value.files, *value.recurring.journals) if is_lit and isinstance(value, Candidate) else (), focus=""
        )


def _row_of(project: ProjectRow) -> Row:
    hint = (
        f"{count(len(project.dates), 'session')}, {days_text(project.dates[0], project.dates[-1])}"
        if project.dates
        else ""
    )
    return Row(project.label, project.id, icon=project.color, trailing=f"{len(project.dates):,}", hint=hint)


def _emerging_row(candidate: Candidate, project: ProjectRow | None) -> Row:
    found = candidate.recurring
    days = f"{count(len(found.days), 'day')} ({days_text(found.days[0], found.days[-1])})" if found.days else ""
    return Row(
        found.phrase,
        candidate,
        icon=project.color if project else candidate.pocket.color or "#8b95a5",
        trailing=f"{len(project.dates):,}" if project else "",
        action="Promote",
        hint=" · ".join(filter(None, (count(len(candidate.files), "note"), days))),
        is_dimmed=True,
        key=found.phrase,
    )
