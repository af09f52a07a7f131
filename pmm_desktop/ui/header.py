"""The bar at the top: the project's name, its tabs, what its worker is doing, and its menu."""

from functools import partial

from PySide6.QtWidgets import QFrame, QMenu, QProgressBar, QPushButton, QToolButton

from pmm_desktop.service.messages import Cancel
from pmm_desktop.text.phrasing import count, shorten
from pmm_desktop.ui.dialogs.information import show_problems
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.state import Place, WindowState
from pmm_desktop.ui.widgets import ElidedLabel, button, flat_button, icon_button, label, named, row

_LONGEST_NAME = 26
_HEIGHT = 44
_HINTS = {
    Place.GRAPH: "What the agent knows, and how that grew",
    Place.ATTENTION: "Which files it uses, and which together",
    Place.NOTES: "Every note, to read and to edit",
    Place.CONTEXT: "What it is given at every start",
    Place.HISTORY: "What was added, changed and removed",
    Place.INBOX: "What needs a decision",
}


class Header(QFrame):
    def __init__(self, state: WindowState, projects: Projects, menu: QMenu) -> None:
        super().__init__()
        self._state, self._projects = state, projects
        self.setProperty("class", "head")
        self.setFixedHeight(_HEIGHT)
        self.name = label("", "lead", wraps=False)
        self.name.setContentsMargins(0, 0, 12, 0)
        self.tabs = {place: self._tab(place) for place in _HINTS}
        self.status = ElidedLabel("", "small", is_at_the_end=True)
        self.progress = named("Progress", QProgressBar(textVisible=False))
        self.progress.setFixedWidth(60)
        self.stop = flat_button("Stop", "Stop loading", lambda: state.connection.send(Cancel()))
        self.problems = flat_button("", "What couldn't be read", lambda: show_problems(self, state))
        self.problems.setProperty("class", "warning")
        self.more = icon_button("ellipsis", "This project's menu", lambda: None)
        self.more.setMenu(menu)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        ending = row(self.progress, self.stop, self.problems, self.more)
        ending.setContentsMargins(6, 0, 0, 0)
        self.setLayout(layout := row(self.name, *self.tabs.values(), self.status, ending, spacing=2))
        layout.setContentsMargins(16, 0, 10, 0)
        connection = state.connection
        for change in (state.place_changed, projects.changed, connection.status_changed, connection.background_changed):
            change.connect(self._update)

    def _tab(self, place: Place) -> QPushButton:
        tab = button(place.value, partial(self._state.go, place), "tab")
        tab.setCheckable(True)
        tab.setToolTip(_HINTS[place])
        tab.clicked.connect(self._update)
        return tab

    def _update(self) -> None:
        state, connection, project = self._state, self._state.connection, self._projects.open
        is_of_one = bool(state.root) and state.place not in (Place.ALL_INBOX, Place.WELCOME)
        self.name.setText(shorten(state.vault_name, _LONGEST_NAME) if is_of_one else state.place.value)
        for place, tab in self.tabs.items():
            tab.setVisible(is_of_one)
            tab.setChecked(place is state.place)
        self.tabs[Place.INBOX].setText(
            f"Inbox {len(project.to_decide):,}" if project and project.to_decide else "Inbox"
        )
        progress, problems = connection.progress if is_of_one else None, connection.status.problems
        self.status.setText(self._status if is_of_one else self._status_of_all)
        self.progress.setVisible(progress is not None)
        self.stop.setVisible(progress is not None)
        if progress:
            self.progress.setMaximum(progress.total or 1)
            self.progress.setValue(progress.done)
        self.problems.setText(count(len(problems), "problem"))
        self.problems.setVisible(is_of_one and bool(problems))
        self.more.setVisible(is_of_one)

    @property
    def _status(self) -> str:
        connection = self._state.connection
        if connection.progress:
            return f"{connection.progress.task}…"
        return "Not up to date" if connection.status.failure else "" if connection.is_at_rest else "Checking…"

    @property
    def _status_of_all(self) -> str:
        unread = sum(not (project.card or project.trouble or project.parent) for project in self._projects.shown)
        return f"Reading {count(unread, 'project')}…" if unread else ""
