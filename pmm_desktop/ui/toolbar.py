"""The toolbar: the menus of vaults and agents, the choice of view, and the find box."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence
from PySide6.QtWidgets import QCheckBox, QComboBox, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from pmm_desktop.graph.attention.sources import BY_DAYS, BY_TRANSCRIPTS, Source
from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.scene.shapes import SceneUpdate
from pmm_desktop.graph.scene.views import AttentionView, MemoryView
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.theme import ASSETS
from pmm_desktop.ui.widgets import flat_button, literal, named, on_key, search_box

SCOPES = {
    Scope.FULL: "Everything",
    Scope.GRAPH: "Relationships",
    Scope.CLUSTERS: "Clusters",
    Scope.TIMELINE: "Timeline",
}
SOURCES = {
    BY_TRANSCRIPTS: "Transcripts",
    frozenset(Source): "All sources",
    BY_DAYS: "Journals and commits",
    frozenset({Source.JOURNALS}): "Journals only",
    frozenset({Source.COMMITS}): "Commits only",
}


class Toolbar(QToolBar):
    def __init__(self, state: WindowState, actions: dict[str, QAction], vaults: QMenu, agents: QMenu) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("toolbar")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._state = state
        self._projects: list[str] = []
        self.vault = _menu_button("Vault", vaults)
        self.vault.setProperty("class", "title")
        self.agent = _menu_button("Agent", agents)
        self.agent.setToolTip("The agent whose rules this vault is read by. Choose another if it is wrong.")
        self.scope = _box("Scope", *SCOPES.values())
        self.project = _box("Project")
        self.sources = _box("Sessions from", *SOURCES.values())
        self.find_box = search_box("Find in graph")
        self.find_box.setMaximumWidth(240)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.home = flat_button("", "Home: every vault", actions["Go: Home"].trigger)
        self.home.setIcon(QIcon(str(ASSETS / "home.svg")))
        for button in (self.home, self.vault, self.agent):
            self.addWidget(button)
        self.addSeparator()
        self.addActions([actions["View: Memory"], actions["View: Attention"], actions["View: Review"]])
        self._review = actions["View: Review"]
        self.addSeparator()
        ways = [self._button(actions["View: Subjects"]), self._button(actions["View: Links"])]
        self._scope_control = self.addWidget(self.scope)
        #: The controls of each kind of view.
        self._controls = {MemoryView: ways, AttentionView: [self.addWidget(self.project), self.addWidget(self.sources)]}
        self.automatic = QCheckBox("Scheduled")
        self.automatic.setToolTip("Count scheduled runs and heartbeats")
        self.automatic.clicked.connect(state.toggle_automatic)
        self._automatic_control = self.addWidget(self.automatic)
        self.addWidget(gap)
        self.addWidget(self.find_box)
        self.addAction(actions["File: Rebuild"])

        self.scope.activated.connect(lambda at: state.show(MemoryView(list(SCOPES)[at])))
        self.sources.activated.connect(lambda at: state.show_sources(list(SOURCES)[at]))
        self.project.activated.connect(lambda at: state.show_project(self._projects[at]))
        self.find_box.textChanged.connect(lambda text: state.select(find=text))
        on_key(self.find_box, QKeySequence.StandardKey.Cancel, self.find_box.clear)
        state.vault_changed.connect(self.find_box.clear)
        state.view_changed.connect(self._update)
        state.connection.identified.connect(self._update)
        state.connection.loaded.connect(self._show_sources)
        state.connection.scene_arrived.connect(self._list_projects)

    def show_count(self, open_items: int) -> None:
        self._review.setIconText(f"Review ({open_items})" if open_items else "Review")

    def _button(self, action: QAction) -> QAction:
        """Add a button for `action`. Return the button's own QAction: hiding that leaves the menu item visible."""
        button = QToolButton(autoRaise=True)
        action.setIconText(action.text().strip())
        button.setDefaultAction(action)
        return self.addWidget(button)

    def _update(self) -> None:
        view = self._state.view
        self.vault.setText(f"{literal(shorten(self._state.vault_name, 28))}  ▾")
        self.agent.setText(f"as {self._state.connection.identity.agent or '…'}  ▾")
        if not self._controls[type(view)][0].isVisible():
            self.find_box.clear()
        self.scope.setCurrentIndex(list(SCOPES).index(self._state.memory_view.scope))
        self._show_sources()
        for kind, controls in self._controls.items():
            for control in controls:
                control.setVisible(isinstance(view, kind))
        self._scope_control.setVisible(isinstance(view, MemoryView) and not view.by_subject)

    def _show_sources(self) -> None:
        state = self._state
        self.sources.setCurrentIndex(list(SOURCES).index(state.sources))
        self.automatic.setChecked(state.attention_view.with_automatic)
        has_some = state.connection.status.transcripts.has_automatic and Source.TRANSCRIPTS in state.sources
        self._automatic_control.setVisible(has_some and isinstance(state.view, AttentionView))

    def _list_projects(self, scene: SceneUpdate) -> None:
        if scene.key != self._state.attention_view.key:
            return
        self._projects, chosen = ["", *scene.projects], self._state.attention_view.project
        self.project.clear()
        self.project.addItems(["Whole vault", *(shorten(name, 30) for name in scene.projects.values())])
        self.project.setCurrentIndex(self._projects.index(chosen) if chosen in self._projects else 0)


def _menu_button(name: str, menu: QMenu) -> QToolButton:
    button = named(name, QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup))
    button.setMenu(menu)
    return button


def _box(name: str, *items: str) -> QComboBox:
    box = named(name, QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents))
    box.setToolTip(name)
    box.addItems(items)
    return box
