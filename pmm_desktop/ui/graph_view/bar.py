"""The bar above the graph: how it is drawn, from what, and the box that finds a name in it."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from pmm_desktop.graph.attention.sources import BY_DAYS, BY_TRANSCRIPTS, Source
from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.scene.views import FIRST_VIEW, AttentionView, MemoryView
from pmm_desktop.ui.state import Place, WindowState
from pmm_desktop.ui.widgets import STRETCH, Switch, named, row, search_box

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


class GraphBar(QWidget):
    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self._state = state
        self.ways = Switch("How the graph is drawn", "Subjects", "Links")
        self.scope, self.sources = _box("Scope", *SCOPES.values()), _box("Sessions from", *SOURCES.values())
        self.automatic = QCheckBox("Scheduled")
        self.automatic.setToolTip("Count scheduled runs and heartbeats")
        self.find_box = search_box("Find in graph")
        self.find_box.setMaximumWidth(220)
        self.setLayout(layout := row(self.ways, self.scope, self.sources, self.automatic, STRETCH, self.find_box))
        layout.setContentsMargins(10, 8, 10, 0)
        self.ways.switched.connect(lambda number: state.show(MemoryView() if number else FIRST_VIEW))
        self.scope.activated.connect(lambda at: state.show(MemoryView(list(SCOPES)[at])))
        self.sources.activated.connect(lambda at: state.show_sources(list(SOURCES)[at]))
        self.automatic.clicked.connect(state.toggle_automatic)
        self.find_box.textChanged.connect(lambda text: state.select(find=text))
        state.vault_changed.connect(self.find_box.clear)
        for change in (state.view_changed, state.place_changed, state.connection.loaded):
            change.connect(self._update)

    def _update(self) -> None:
        state = self._state
        is_attention, by_subject = isinstance(state.view, AttentionView), state.memory_view.by_subject
        if is_attention == self.sources.isHidden() or state.place is Place.SEARCH:
            self.find_box.clear()
        self.setVisible(state.place is not Place.SEARCH)
        self.ways.setVisible(not is_attention)
        self.ways.choose(0 if by_subject else 1)
        self.scope.setVisible(not is_attention and not by_subject)
        self.scope.setCurrentIndex(list(SCOPES).index(state.memory_view.scope))
        self.sources.setVisible(is_attention)
        self.sources.setCurrentIndex(list(SOURCES).index(state.sources))
        has_some = state.connection.status.transcripts.has_automatic and Source.TRANSCRIPTS in state.sources
        self.automatic.setVisible(is_attention and has_some)
        self.automatic.setChecked(state.attention_view.with_automatic)


def _box(name: str, *items: str) -> QComboBox:
    box = named(name, QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents))
    box.setToolTip(name)
    box.addItems(items)
    return box
