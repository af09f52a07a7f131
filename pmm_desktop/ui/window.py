"""The main window, which assembles the other parts and opens dropped folders."""

import logging

import shiboken6
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QDialog, QMainWindow, QStackedWidget, QWidget

from pmm_desktop.search.hits import Hit
from pmm_desktop.ui.actions import Parts
from pmm_desktop.ui.bars import Banner, LossAlarm, StatusBar
from pmm_desktop.ui.dialogs.information import CrashDialog
from pmm_desktop.ui.docks import Docks
from pmm_desktop.ui.graph_view.bridge import Command
from pmm_desktop.ui.graph_view.view import GraphView
from pmm_desktop.ui.home.view import Home
from pmm_desktop.ui.instance import Launch
from pmm_desktop.ui.menus import Menus
from pmm_desktop.ui.opener import Opener, dropped_path
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.review.view import ReviewView
from pmm_desktop.ui.settings_editor import SettingsEditor
from pmm_desktop.ui.state import Message, WindowState
from pmm_desktop.ui.theme import apply_palette, apply_theme, current_theme
from pmm_desktop.ui.toolbar import Toolbar
from pmm_desktop.ui.transcript_offer import TranscriptOffer
from pmm_desktop.ui.watching import Watching
from pmm_desktop.ui.widgets import column, holder

_log = logging.getLogger(__name__)


class Window(QMainWindow):
    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self.state = state
        self.crash_dialog: CrashDialog | None = None
        self._is_closed = False
        apply_palette(state.preferences.theme)
        self.opener = Opener(self, state)
        self.editor = SettingsEditor(state)
        self.watching = Watching(state)
        self.graph, self.banner = GraphView(state), Banner(state)
        self.home = Home(state, self.opener, self.watching)
        self.offer = TranscriptOffer(state)
        self.stack = QStackedWidget()
        self.stack.addWidget(self.home)
        self.stack.addWidget(self.graph)
        # Or Home, which is wide even while it is hidden, would squeeze the panels.
        self.stack.setMinimumSize(self.graph.minimumSize())
        self.repairer = Repairer(self, state, self.editor.undo_stack)
        self.review = ReviewView(state, self.repairer, self.stack)
        # The banner comes and goes, so it is last: no list moves from under the pointer.
        centre = column(self.offer, self.review, self.banner, spacing=0)
        centre.setStretchFactor(self.review, 1)
        self.setCentralWidget(holder(centre))
        self.docks = Docks(self, state, self.editor, self.repairer)
        parts = Parts(
            window=self,
            state=state,
            docks=self.docks,
            review=self.review,
            graph=self.graph,
            opener=self.opener,
            editor=self.editor,
            watching=self.watching,
            find=self._find,
            search_all=self._search_all,
        )
        self.menus = Menus(self.menuBar(), parts)
        self.toolbar = Toolbar(state, self.menus.actions, self.menus.recent, self.menus.agents)
        self.status = StatusBar(state)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)

        # The web view would navigate to a dropped folder, and a text box would type its name.
        for child in self.findChildren(QWidget):
            child.setAcceptDrops(False)
        self.setAcceptDrops(True)
        LossAlarm(state, self.review.show_losses)
        self.home.unseen_wanted.connect(self.review.show_unseen)
        self.home.budget_wanted.connect(self.review.show_budget)
        self.docks.overview.review_wanted.connect(self.review.open_tab)
        self.home.hit_wanted.connect(self._show_hit)
        state.connection.background_changed.connect(self._prepare_to_switch)
        self.review.digest.counted.connect(self.toolbar.show_count)
        self.review.chosen.connect(self.docks.of[self.docks.reader].hide)
        self.toolbar.find_box.returnPressed.connect(lambda: self.graph.command(Command.NEXT_MATCH))
        self.graph.bridge.counted.connect(self.status.show_counts)
        self.graph.keeps_crashing.connect(lambda: self.offer_software_rendering("The graph's renderer keeps stopping."))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        state.preferences_changed.connect(self._restyle)
        state.vault_changed.connect(self._follow_vault)
        state.connection.identified.connect(self._show_name)
        state.connection.crashed.connect(self.show_crash)
        if not self.restoreGeometry(state.preferences.window_geometry):
            self.resize((self.screen().availableSize() * 0.92).boundedTo(QSize(1440, 900)))
            if self.height() < 760:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        apply_theme(state.preferences.theme)  # Last, or each widget is styled again with every parent that it gets.
        state.announce()

    def take_launch(self, launch: Launch) -> None:
        """Handle a second launch of the app: open the folder that it asks for, if any, and raise this window."""
        if launch.folder:
            if launch.folder != self.state.root:
                for dialog in self.findChildren(QDialog):  # An open dialog would act on the wrong vault.
                    dialog.reject()
            self.opener.open(launch.folder, launch.alert)
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.raise_()
        self.activateWindow()

    def offer_software_rendering(self, reason: str) -> None:
        def accept() -> None:
            self.state.prefer(software_rendering=True)
            self.banner.tell(Message("From the next launch on, the graph is drawn without the graphics card."))

        text = f"{reason} The graphics driver may be at fault."
        self.banner.tell(Message(text, "Use software rendering", accept, is_error=True))

    def show_crash(self, details: str) -> None:
        _log.error("%s", details)
        if not (self.crash_dialog and shiboken6.isValid(self.crash_dialog)):
            self.crash_dialog = CrashDialog(self)
            self.crash_dialog.open()
        self.crash_dialog.details.appendPlainText(f"\n{details}")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_path(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # A file manager deletes what it thinks was moved.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := dropped_path(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.opener.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._is_closed:
            self._is_closed = True
            self.state.prefer(window_geometry=bytes(self.saveGeometry().data()), window_state=self.docks.layout)
            self.state.open(None)
            self.home.dispose()
            self.state.connection.drop_spare()
            self.docks.query.meaning.installer.cancel()
            self.state.preferences_changed.disconnect(self._restyle)
            self.graph.dispose()
        event.accept()

    def _find(self) -> None:
        box = self.toolbar.find_box if self.state.root else self.home.search.box
        box.setFocus()
        box.selectAll()

    def _search_all(self) -> None:
        self.opener.close()
        self._find()

    def _show_hit(self, query: str, hit: Hit) -> None:
        self.docks.reveal(self.docks.query)
        self.docks.query.take_over(query, hit)

    def _prepare_to_switch(self) -> None:
        if self.state.connection.is_at_rest and len(self.state.preferences.recent_vaults) > 1:
            self.state.connection.prepare()

    def _follow_vault(self) -> None:
        root = self.state.root
        self._show_name()
        self.stack.setCurrentWidget(self.graph if root else self.home)
        self.toolbar.setVisible(root is not None)
        self.status.setVisible(root is not None)
        self.docks.overview.setFocus() if root else self.home.setFocus()

    def _show_name(self) -> None:
        self.setWindowTitle(" — ".join(filter(None, (self.state.vault_name, "PMM Desktop"))))

    def _restyle(self) -> None:
        before = current_theme()
        apply_theme(self.state.preferences.theme)
        self.graph.restyle()
        if current_theme() is not before:
            self.docks.reader.restyle()
            self.docks.overview.restyle()
            self.docks.query.restyle()
            self.review.restyle()
