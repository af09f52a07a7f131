"""Creates the side panels, and manages the layout of their docks."""

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from pmm_desktop.graph.scene.views import AttentionView
from pmm_desktop.ui.panels.emerging import EmergingPanel
from pmm_desktop.ui.panels.overview import OverviewPanel
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.query import QueryPanel
from pmm_desktop.ui.panels.reader import ReaderPanel
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.settings_editor import SettingsEditor
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.subject_menu import SubjectMenu

_Area = Qt.DockWidgetArea
#: Room for sixty characters a line.
_SIDE_WIDTH = 400
#: A dock within this many pixels of its minimum width was squeezed by Qt, not sized by the user.
_SLACK = 12


class _Dock(QDockWidget):
    closed = Signal()

    def __init__(self, panel: Panel) -> None:
        super().__init__(panel.title)
        self.setObjectName(panel.title)
        self.setWidget(panel)
        self.no_title = QWidget(self)
        self.no_title.hide()
        self.visibilityChanged.connect(panel.set_in_sight)

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        self.closed.emit()


class Docks(QObject):
    def __init__(self, window: QMainWindow, state: WindowState, editor: SettingsEditor, repairer: Repairer) -> None:
        super().__init__(window)
        self._window, self._state = window, state
        self.query = QueryPanel(state)
        self.subject_menu = SubjectMenu(window, state, editor)
        self.overview = OverviewPanel(state, self.subject_menu)
        self.reader, self.emerging = ReaderPanel(state, self.subject_menu, repairer), EmergingPanel(state, editor)
        self._left = (self.overview, self.query)
        self.of: dict[Panel, _Dock] = {panel: _Dock(panel) for panel in (*self._left, self.reader, self.emerging)}
        window.setTabPosition(_Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        window.setCorner(Qt.Corner.BottomLeftCorner, _Area.LeftDockWidgetArea)
        window.setCorner(Qt.Corner.BottomRightCorner, _Area.RightDockWidgetArea)
        window.setDockOptions(window.dockOptions() | QMainWindow.DockOption.GroupedDragging)
        self.reset_layout()
        for dock in self.of.values():
            dock.visibilityChanged.connect(self._retitle, Qt.ConnectionType.QueuedConnection)
        #: The layout to return to when a vault opens, or Review closes.
        self._saved_layout: bytes | None = state.preferences.window_state or self._current_layout()
        self._was_attention, self._wants_emerging = False, True
        self._has_sized_emerging = False
        self._hide_all()
        self.reader.opened.connect(lambda: self.reveal(self.reader, with_keyboard=False))
        self.of[self.reader].closed.connect(lambda: state.select(focus="", lit=()))
        state.vault_changed.connect(self._follow_vault)
        state.view_changed.connect(self._follow_view)
        state.review_changed.connect(self._follow_review)

    @property
    def layout(self) -> bytes:
        return self._saved_layout or self._current_layout()

    @property
    def _shows_attention(self) -> bool:
        return isinstance(self._state.view, AttentionView)

    def reveal(self, panel: Panel, *, with_keyboard: bool = True) -> None:
        if panel is not self.reader:
            self._state.review(None)
        dock = self.of[panel]
        if dock.isHidden():
            dock.show()
            if layout := self._window.layout():
                layout.activate()
            self._widen_if_squeezed()
        dock.raise_()
        if with_keyboard:
            panel.setFocus()

    def reset_layout(self) -> None:
        self._state.review(None)
        first = self.of[self.overview]
        for panel, dock in self.of.items():
            dock.setFloating(False)
            area = _Area.RightDockWidgetArea if panel is self.reader else _Area.LeftDockWidgetArea
            self._window.addDockWidget(area, dock)
            dock.setVisible(panel in self._left or (panel is self.emerging and self._shows_attention))
        self._window.tabifyDockWidget(first, self.of[self.query])
        first.raise_()
        self._window.resizeDocks([first, self.of[self.reader]], [_SIDE_WIDTH] * 2, Qt.Orientation.Horizontal)

    def toggle_side(self) -> None:
        if self._state.review_tab:
            self._state.review(None)
            return
        docks = [self.of[panel] for panel in self._left]
        are_hidden = all(dock.isHidden() for dock in docks)
        for dock in docks:
            dock.setVisible(are_hidden)
        docks[0].raise_()

    def _follow_review(self) -> None:
        """Hide the docks while Review is open, because it needs all the room, and restore them when it closes."""
        if self._state.review_tab:
            self._saved_layout = self.layout
            self._hide_all()
        elif self._saved_layout:
            self._window.restoreState(self._saved_layout)
            self._saved_layout = None
            QTimer.singleShot(0, self, self._widen_if_squeezed)

    def _widen_if_squeezed(self) -> None:
        """Widen docks that Qt left at their minimum width, as it does after restoring the layout of a hidden dock."""
        docks = [dock for dock in self.of.values() if dock.isVisible() and not dock.isFloating()]
        if squeezed := [dock for dock in docks if dock.width() <= dock.minimumSizeHint().width() + _SLACK]:
            self._window.resizeDocks(squeezed, [_SIDE_WIDTH] * len(squeezed), Qt.Orientation.Horizontal)

    def _retitle(self) -> None:
        """Hide the title bar of each tabbed dock, because its tab already names it and can be dragged."""
        for dock in self.of.values():
            is_tabbed = any(not other.isHidden() for other in self._window.tabifiedDockWidgets(dock))
            if is_tabbed != (dock.titleBarWidget() is not None):
                dock.setTitleBarWidget(dock.no_title if is_tabbed else None)  # type: ignore[arg-type]

    def _current_layout(self) -> bytes:
        return bytes(self._window.saveState().data())

    def _hide_all(self) -> None:
        for dock in self.of.values():
            dock.hide()

    def _follow_vault(self) -> None:
        if not self._state.root:
            self._saved_layout = self.layout
            self._hide_all()
            return
        if self._saved_layout and not self._window.restoreState(self._saved_layout):
            self.reset_layout()
        elif self._saved_layout and self.overview.title.encode("utf-16-be") not in self._saved_layout:
            # The layout was saved by a version with no Overview panel, and has no place for one.
            self._window.tabifyDockWidget(self.of[self.query], self.of[self.overview])
            self.of[self.overview].show()
        self._saved_layout = None
        self.of[self.reader].hide()
        self.of[self.overview].raise_()
        self._show_emerging(self._shows_attention)
        QTimer.singleShot(0, self, self._widen_if_squeezed)

    def _follow_view(self) -> None:
        if self._shows_attention != self._was_attention:
            if self._was_attention:
                self._wants_emerging = not self.of[self.emerging].isHidden()
            self._was_attention = self._shows_attention
            self._show_emerging(self._was_attention and self._wants_emerging)

    def _show_emerging(self, is_shown: bool) -> None:
        dock = self.of[self.emerging]
        dock.setVisible(is_shown)
        if is_shown and not self._has_sized_emerging:  # Qt would give it only what the tabs above it leave.
            self._has_sized_emerging = True
            height, centre = dock.sizeHint().height(), self._window.centralWidget()
            whole = centre.height() if centre else 0
            self._window.resizeDocks([self.of[self.overview], dock], [whole - height, height], Qt.Orientation.Vertical)
