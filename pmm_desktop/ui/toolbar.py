"""The toolbar: which vault, which view of it, and find."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from pmm_desktop.attention.sessions import Source
from pmm_desktop.graph.model import Scope
from pmm_desktop.parsing.words import shorten
from pmm_desktop.ui.desk import Desk
from pmm_desktop.ui.widgets import line_edit, literal
from pmm_desktop.vault.layout import display_name
from pmm_desktop.worker.messages import SceneData

SCOPES = {
    Scope.FULL: "Everything",
    Scope.GRAPH: "Relationships",
    Scope.CLUSTERS: "Clusters",
    Scope.TIMELINE: "Timeline",
}
SOURCES = {
    frozenset(Source): "Journals and commits",
    frozenset({Source.JOURNALS}): "Journals only",
    frozenset({Source.COMMITS}): "Commits only",
}


class Toolbar(QToolBar):
    def __init__(self, desk: Desk, actions: dict[str, QAction], vaults: QMenu) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("toolbar")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._desk = desk
        self._projects: list[str] = []
        self.vault = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.vault.setAccessibleName("Vault")
        self.vault.setProperty("class", "title")
        self.vault.setMenu(vaults)
        self.scope, self.project, self.sources = (
            _box("Scope", *SCOPES.values()),
            _box("Project"),
            _box("Sessions from", *SOURCES.values()),
        )
        self.find_box = line_edit("Find in graph", "Find in graph")
        self.find_box.setClearButtonEnabled(True)
        self.find_box.setMaximumWidth(240)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(self.vault)
        self.addActions([actions["View: Memory"], actions["View: Attention"]])
        self._for_memory = [self.addWidget(self.scope)]
        self._for_attention = [self.addWidget(self.project), self.addWidget(self.sources)]
        self.addWidget(gap)
        self.addWidget(self.find_box)
        self.addAction(actions["File: Rebuild"])

        self.scope.activated.connect(lambda at: desk.show(scope=list(SCOPES)[at]))
        self.sources.activated.connect(lambda at: desk.show(sources=list(SOURCES)[at]))
        self.project.activated.connect(lambda at: desk.show(project=self._projects[at]))
        self.find_box.textChanged.connect(lambda text: desk.select(find=text, focus=""))
        QShortcut(
            QKeySequence.StandardKey.Cancel, self.find_box, context=Qt.ShortcutContext.WidgetShortcut
        ).activated.connect(self.find_box.clear)
        desk.vault_changed.connect(self.find_box.clear)
        desk.view_changed.connect(self._update)
        desk.scene_arrived.connect(self._list_projects)

    def _update(self) -> None:
        view, root = self._desk.view, self._desk.root
        self.vault.setText(f"{literal(shorten(display_name(root.name), 28))}  ▾" if root else "")
        if self._for_attention[0].isVisible() != view.is_attention:
            self.find_box.clear()
        self.scope.setCurrentIndex(list(SCOPES).index(view.scope))
        self.sources.setCurrentIndex(list(SOURCES).index(view.sources))
        for part in (*self._for_memory, *self._for_attention):
            part.setVisible((part in self._for_attention) == view.is_attention)

    def _list_projects(self, scene: SceneData) -> None:
        self._projects = ["", *scene.projects]
        self.project.clear()
        self.project.addItems(["Whole vault", *(shorten(name, 30) for name in scene.projects.values())])
        self.project.setCurrentIndex(
            self._projects.index(self._desk.view.project) if self._desk.view.project in self._projects else 0
        )


def _box(name: str, *items: str) -> QComboBox:
    box = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setToolTip(name)
    box.setAccessibleName(name)
    box.addItems(items)
    return box
