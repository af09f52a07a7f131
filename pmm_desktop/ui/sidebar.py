"""The sidebar: the way to search, the Inbox of all projects, and each project under its agent."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from itertools import groupby
from pathlib import Path

from msgspec import Struct
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QMenu, QPushButton

from pmm_desktop.agents.naming import EVERY_PROJECT_NAME
from pmm_desktop.agents.notes import Notes
from pmm_desktop.service.projects.listing import Reach
from pmm_desktop.service.projects.wording import stranding_text, tidy_path
from pmm_desktop.storage.running import Program
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.dialogs.dialog import confirm
from pmm_desktop.ui.icons import icon
from pmm_desktop.ui.opener import Opener
from pmm_desktop.ui.panels.rows import Choice, Row, RowList, menu_of
from pmm_desktop.ui.projects import Project, Projects
from pmm_desktop.ui.state import Place, WindowState
from pmm_desktop.ui.theme import SIZES
from pmm_desktop.ui.widgets import STRETCH, button, column, label, row

_WIDTH = 216
_OTHER = "Other folders"
#: How often to see whether the watcher runs. It is another process, and can start or end at any time.
_WATCHER_CHECK_MS = 2000
_ABOUT_REMOVING = (
    "Erase all that PMM Desktop keeps of {name}: its snapshots, what was kept from transcripts, its undo history and "
    "its index? Text that only those hold is lost for good. The folder and its notes are not touched."
)


class _Subagents(Struct, frozen=True):
    """The value of the row that folds and unfolds a project's subagents."""

    parent: Path


class _Others(Enum):
    HIDDEN_OR_EMPTY = auto()


class Sidebar(QFrame):
    def __init__(
        self, state: WindowState, projects: Projects, opener: Opener, set_up_watching: Callable[[], object]
    ) -> None:
        super().__init__()
        self._state, self._projects, self._opener = state, projects, opener
        self._unfolded: set[Path] = set()
        #: By root, each listed project's agent, in the order of the list.
        self._order: dict[Path, str] = {}
        #: The projects that are listed under another, and so are not in `_order`.
        self._subagents: list[Path] = []
        self.setProperty("class", "sidebar")
        self.setFixedWidth(_WIDTH)
        self.setAccessibleName("Sidebar")
        self.search = _button("Search or ask", "search", "box", partial(state.go, Place.SEARCH))
        self.search.setLayout(row(STRETCH, label("Ctrl K", "small", wraps=False), margin=SIZES.gap))
        self.list = RowList("Inbox and projects", self.choices, is_inset=True)
        self.add = _button("Add a folder", "plus", "plain", opener.choose)
        self.watching = _button("", "shield-check", "plain", set_up_watching)
        foot = column(self.add, self.watching, margin=SIZES.gap, spacing=0)
        self.setLayout(layout := column(column(self.search, margin=SIZES.gap), self.list, foot, spacing=0))
        layout.setContentsMargins(0, 0, 1, 0)
        self.list.confirmed.connect(self._follow)
        self.list.installEventFilter(self)
        projects.changed.connect(self._show)
        state.place_changed.connect(self._show)
        watcher_check = QTimer(self, interval=_WATCHER_CHECK_MS)
        watcher_check.timeout.connect(self._show_watching)
        watcher_check.start()

    def choices(self, value: object) -> list[Choice]:
        if not (isinstance(value, Path) and (project := self._projects.all.get(value))):
            return []
        move = [Choice("Move to…", partial(self._state.moving_wanted.emit, project.root))] if project.stranding else []
        return [
            *move,
            Choice("Hide this project", partial(self.hide_project, project)),
            Choice("Remove this project…", partial(self.offer_removal, project)),
        ]

    def hide_project(self, project: Project) -> None:
        self._close_if_open(project)
        self._projects.set_hidden(project.root, True)
        text = f"{project.name} is hidden, and no longer searched or watched. Its snapshots are kept."
        self._state.tell(text, "Undo", partial(self._projects.set_hidden, project.root, False))

    def offer_removal(self, project: Project) -> None:
        def remove() -> None:
            self._close_if_open(project)
            self._projects.remove(project)

        confirm(self, "Remove this project", _ABOUT_REMOVING.format(name=project.name), "Remove", remove)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Leave, QEvent.Type.FocusOut):
            QTimer.singleShot(0, self, self._show)
        return False

    def _close_if_open(self, project: Project) -> None:
        if project.root == self._state.root:
            self._opener.close()

    def _follow(self, value: object) -> None:
        match value:
            case Place():
                self._state.go(value)
            case Path() if (project := self._projects.all[value]).reach is Reach.SILENT:  # Trying would stall.
                self._state.complain(f"{project.name} can't be opened. {project.trouble}")
            case Path():
                self._opener.open(value, place=self._state.place if self._state.place.is_a_tab else Place.GRAPH)
            case _Subagents(parent):
                self._unfolded ^= {parent}
                self._show()
            case _Others():
                self._offer_others()

    def _offer_others(self) -> None:
        def choice(project: Project) -> Choice:
            title = f"{project.name}  ({'hidden' if project.is_hidden else 'no notes yet'})"
            return Choice(title, partial(self._opener.open, project.root))

        menu: QMenu = menu_of(list(map(choice, self._others)), self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(self.list.mapToGlobal(self.list.visualRect(self.list.currentIndex()).bottomLeft()))

    @property
    def _others(self) -> list[Project]:
        shown = {project.root for project in self._projects.shown}
        return [project for project in self._projects.all.values() if project.root not in shown]

    def _show(self) -> None:
        state, shown = self._state, {project.root: project for project in self._projects.shown}
        total = sum(len(project.to_decide) for project in shown.values())
        rows = [
            Row(
                "Inbox",
                Place.ALL_INBOX,
                icon="inbox",
                trailing=_number(total),
                hint="What needs a decision, in all projects",
            )
        ]
        if state.preferences.transcripts is None or state.place is Place.WELCOME:
            rows.append(Row("Get started", Place.WELCOME, icon="sparkles", tone="accent"))
        self._arrange(shown)
        for agent, roots in groupby(self._order, self._order.__getitem__):
            rows.append(Row(agent))
            rows += [line for root in roots for line in self._rows_of(shown[root], shown)]
        if others := self._others:
            rows += [
                Row(""),
                Row(f"{len(others):,} hidden or empty", _Others.HIDDEN_OR_EMPTY, icon="eye-off", is_dimmed=True),
            ]
        self.list.show_rows(rows)
        current = state.place if state.place in (Place.ALL_INBOX, Place.WELCOME) else state.root
        if not self.list.hasFocus() or self.list.value is None:  # Or the user is moving through the list.
            self.list.select(self.list.first(lambda line: line.value == current), quietly=True)
        self._show_watching()

    def _arrange(self, shown: dict[Path, Project]) -> None:
        """Order the projects by agent and name. Under the pointer, the listed ones stay, and new ones go last."""
        staying = {root: agent for root, agent in self._order.items() if root in shown and self.list.underMouse()}
        ordered = sorted(
            shown.values(),
            key=lambda p: (_heading_of(p) == _OTHER, p.agent.casefold(), _is_global(p), p.name.casefold(), p.root),
        )
        self._subagents = [
            project.root
            for project in ordered
            if project.parent in shown
            and project.root not in staying
            and (project.parent not in staying or project.root in self._subagents)
        ]
        new = (project for project in ordered if project.root not in staying and project.root not in self._subagents)
        self._order = staying | {project.root: _heading_of(project) for project in new}

    def _rows_of(self, project: Project, shown: dict[Path, Project]) -> list[Row]:
        rows = [self._row_of(project)]
        subagents = [shown[root] for root in self._subagents if shown[root].parent == project.root]
        if subagents:
            is_unfolded = project.root in self._unfolded or any(other.root == self._state.root for other in subagents)
            waiting = "" if is_unfolded else _number(sum(len(other.to_decide) for other in subagents))
            mark, text = "chevron-down" if is_unfolded else "corner-down-right", count(len(subagents), "subagent")
            fold, is_urgent = _Subagents(project.root), any(other.has_urgent for other in subagents)
            rows.append(Row(text, fold, icon=mark, trailing=waiting, is_urgent=is_urgent, depth=1, is_dimmed=True))
            rows += [self._row_of(other, depth=1) for other in subagents if is_unfolded]
        return rows

    def _row_of(self, project: Project, depth: int = 0) -> Row:
        trouble = project.trouble or (stranding_text(project.stranding) if project.stranding else "")
        urgency = ", some of it urgent" if project.has_urgent else ""
        waiting = f"{len(project.to_decide):,} to decide{urgency}" if project.to_decide else ""
        return Row(
            project.name.partition(" (")[0] if depth else project.name,
            project.root,
            icon="triangle-alert" if trouble else "bot" if depth else "globe" if _is_global(project) else "folder",
            tone="warning" if trouble else "quiet",
            trailing=_number(len(project.to_decide)) if project.card or trouble else "…",
            hint=" · ".join(filter(None, (tidy_path(project.folder or project.root), waiting, trouble))),
            depth=depth,
            is_urgent=project.has_urgent,
            is_strong=project.root == self._state.root and self._state.place.is_a_tab,
        )

    def _show_watching(self) -> None:
        is_on, watched = Program.WATCHER.is_running, len(self._order)
        text = f"\u2002Watching {watched:,}" if is_on else "\u2002Not watching"
        if text == self.watching.text():
            return
        self.watching.setText(text)
        self.watching.setIcon(icon("shield-check" if is_on else "shield-off"))
        self.watching.setToolTip(f"{'Every project' if is_on else 'Only the open project'} is recorded as it changes")


def _heading_of(project: Project) -> str:
    return _OTHER if project.agent in ("", Notes.name) else project.agent


def _is_global(project: Project) -> bool:
    return project.name == EVERY_PROJECT_NAME


def _number(number: int) -> str:
    return f"{number:,}" if number else ""


def _button(text: str, icon_name: str, style: str, on_click: Callable[[], object]) -> QPushButton:
    made = button(f"\u2002{text}", on_click, style)
    made.setIcon(icon(icon_name))
    return made
