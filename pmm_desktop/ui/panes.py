"""Lays out the panes of each place: a list, and beside it the graph, the chosen row's detail or the Reader."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QResizeEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from pmm_desktop.ui.detail import DetailPane
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.reader.panel import ReaderPanel
from pmm_desktop.ui.saved_docks import READER, SIDE, widths_from_docks
from pmm_desktop.ui.state import Place, WindowState
from pmm_desktop.ui.widgets import on_key

#: By name, the share of the room that a pane has until the user resizes it.
_SHARES = {SIDE: 0.29, READER: 0.5, "list": 0.39, "notes": 0.52, "search": 0.55}
#: With less room than this, the Reader takes that of the third pane.
_WIDTH_FOR_THREE = 1400
_LEAST_BESIDE = 340
_NAMES = {Place.GRAPH: SIDE, Place.ATTENTION: SIDE, Place.NOTES: "notes", Place.SEARCH: "search"}


class Panes(QSplitter):
    """The graph stays in this splitter even while it is hidden, since a reparented web view goes blank."""

    #: Which panes are shown may have changed.
    arranged = Signal()

    def __init__(
        self, state: WindowState, panels: dict[Place, Panel], detail: DetailPane, graph: QWidget, reader: ReaderPanel
    ) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._state, self._panels = state, panels
        self._lists, self._detail, self._graph, self._reader = QStackedWidget(), detail, graph, reader
        preferences = state.preferences
        #: By name, the widths that the user has chosen. 0 for the side panel if the user has hidden it.
        saved = preferences.pane_widths
        self.widths = widths_from_docks(preferences.window_state) if saved is None else dict(saved)
        self.is_reading = False
        for panel in dict.fromkeys(panels.values()):
            self._lists.addWidget(panel)
            panel.room_changed.connect(self._arrange)
            panel.detail_wanted.connect(self._put_reader_away)
        self._lists.setMinimumWidth(260)
        for pane in (self._lists, detail, reader, graph):
            self.addWidget(pane)
        self.splitterMoved.connect(self._note_widths)
        reader.opened.connect(self.open_reader)
        reader.closed.connect(self.close_reader)
        state.place_changed.connect(self._follow_place)
        state.vault_changed.connect(self._put_reader_away)
        on_key(detail, QKeySequence.StandardKey.Cancel, lambda: self.panel.setFocus())

    @property
    def panel(self) -> Panel:
        return self._panels[self._state.place]

    def open_reader(self) -> None:
        self.is_reading = True
        self._arrange()

    def close_reader(self) -> None:
        had_keyboard = self._reader.isAncestorOf(self.window().focusWidget() or self)
        self._put_reader_away()
        if self._state.place.has_graph:
            self._state.select(focus="", lit=())
        if had_keyboard:
            (self.panel if self._lists.isVisible() else self._graph).setFocus()

    def toggle_side(self) -> None:
        if self.widths.pop(SIDE, None) != 0:
            self.widths[SIDE] = 0
        self._arrange()

    def reset_widths(self) -> None:
        self.widths.clear()
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _put_reader_away(self) -> None:
        self.is_reading = False
        self._arrange()

    def _follow_place(self) -> None:
        self.is_reading = False
        self._arrange()
        (self.panel if self._lists.isVisibleTo(self) else self._graph).setFocus()

    def _arrange(self) -> None:
        place, panel, name = self._state.place, self.panel, _NAMES.get(self._state.place, "list")
        is_reading = self.is_reading or (place is Place.NOTES and panel.has_detail)
        is_crowded = is_reading and self.width() < _WIDTH_FOR_THREE
        shown = {
            self._lists: name != SIDE or not (is_crowded or self.widths.get(SIDE) == 0),
            self._detail: name == "list" and panel.has_detail and not is_reading,
            self._graph: name == SIDE or (place is Place.SEARCH and panel.has_detail and not is_crowded),
            self._reader: is_reading,
        }
        self._lists.setCurrentWidget(panel)
        for pane, is_shown in sorted(shown.items(), key=lambda item: item[1]):
            pane.setVisible(is_shown)
        for other in dict.fromkeys(self._panels.values()):
            other.set_in_sight(other is panel and shown[self._lists])
        self._reader.set_in_sight(is_reading)
        self._share_room(name, shown)
        self.arranged.emit()

    def _share_room(self, name: str, shown: dict[QWidget, bool]) -> None:
        def width_of(pane: str, room: int) -> int:
            return min(self.widths.get(pane) or round(_SHARES[pane] * room), room - _LEAST_BESIDE)

        if sum(shown.values()) == 1:
            return
        room = self.width()
        first = width_of(name, room) * shown[self._lists]
        if shown[self._graph] and shown[self._reader]:
            reader = width_of(READER, room - first)
            self.setSizes([first, 0, reader, room - first - reader])
        else:
            self.setSizes(
                [first, *((room - first) * shown[pane] for pane in (self._detail, self._reader, self._graph))]
            )

    def _note_widths(self) -> None:
        if self._lists.isVisible():
            self.widths[_NAMES.get(self._state.place, "list")] = self._lists.width()
        if self._graph.isVisible() and self._reader.isVisible():
            self.widths[READER] = self._reader.width()
