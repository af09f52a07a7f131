"""The main window, which assembles the other parts and opens dropped folders."""

import logging
import time

import shiboken6
from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QDialog, QMainWindow, QWidget

from pmm_desktop.service.messages import Refresh
from pmm_desktop.text.phrasing import first_and_others
from pmm_desktop.ui.actions import Parts
from pmm_desktop.ui.banner import Banner, UrgentAlarm
from pmm_desktop.ui.detail import DetailPane
from pmm_desktop.ui.dialogs.dialog import confirm
from pmm_desktop.ui.dialogs.information import CrashDialog
from pmm_desktop.ui.dialogs.job import JobDialog
from pmm_desktop.ui.dialogs.preferences import PreferencesDialog
from pmm_desktop.ui.graph_view.view import GraphView
from pmm_desktop.ui.header import Header
from pmm_desktop.ui.installer import Installer
from pmm_desktop.ui.instance import Launch
from pmm_desktop.ui.menus import Menus
from pmm_desktop.ui.opener import Opener, dropped_path
from pmm_desktop.ui.panels.attention import AttentionPanel
from pmm_desktop.ui.panels.overview import OverviewPanel
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panes import Panes
from pmm_desktop.ui.places.context import ContextPlace
from pmm_desktop.ui.places.history import HistoryPlace
from pmm_desktop.ui.places.inbox import InboxPlace
from pmm_desktop.ui.places.notes import NotesPlace
from pmm_desktop.ui.places.search import QueryPanel
from pmm_desktop.ui.places.welcome import WelcomePlace
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.reader.panel import ReaderPanel
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.settings_editor import SettingsEditor
from pmm_desktop.ui.sidebar import Sidebar
from pmm_desktop.ui.state import Message, Place, WindowState
from pmm_desktop.ui.styles import apply_palette, apply_theme
from pmm_desktop.ui.subject_menu import SubjectMenu
from pmm_desktop.ui.theme import current_theme
from pmm_desktop.ui.watching import Watching
from pmm_desktop.ui.widgets import column, holder, row

_log = logging.getLogger(__name__)


class Window(QMainWindow):
    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self.state = state
        self.crash_dialog: CrashDialog | None = None
        self._is_closed = False
        apply_palette(state.preferences.theme)
        if not state.preferences.first_launch and not state.start_up_problem:
            state.prefer(first_launch=int(time.time()))
        if not state.root and state.preferences.transcripts is None:
            state.place = Place.WELCOME
        self.opener, self.editor, self.watching = Opener(self, state), SettingsEditor(state), Watching(state)
        self.projects, self.installer = Projects(state), Installer(self)
        self.repairer = Repairer(self, state, self.projects, self.editor.undo_stack)
        self.sidebar = Sidebar(state, self.projects, self.opener, lambda: self.show_preferences("Watching"))
        self.graph, self.detail, self.banner = GraphView(state), DetailPane(), Banner(state)
        self.panes = Panes(state, self._make_panels(), self.detail, self.graph, self.reader)
        self.menus = Menus(self.menuBar(), self._parts())
        self.header = Header(state, self.projects, self.menus.project)
        # The banner comes and goes, so it is last: no list moves from under the pointer.
        content = column(self.header, self.panes, self.banner, spacing=0)
        content.setStretchFactor(self.panes, 1)
        self.setCentralWidget(holder(row(self.sidebar, holder(content), spacing=0)))
        # The web view would navigate to a dropped folder, and a text box would type its name.
        for child in self.findChildren(QWidget):
            child.setAcceptDrops(False)
        self.setAcceptDrops(True)
        UrgentAlarm(state, self.projects)
        self.installer.finished.connect(self._follow_installer)
        state.connection.background_changed.connect(self._prepare_to_switch)
        self.projects.changed.connect(self._prepare_to_switch)
        state.place_changed.connect(self._follow_place)
        self.graph.keeps_crashing.connect(lambda: self.offer_software_rendering("The graph's renderer keeps stopping."))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        state.preferences_changed.connect(self._restyle)
        state.connection.identified.connect(self._show_name)
        state.connection.crashed.connect(self.show_crash)
        if not self.restoreGeometry(state.preferences.window_geometry):
            self.resize((self.screen().availableSize() * 0.92).boundedTo(QSize(1440, 900)))
            if self.height() < 760:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        apply_theme(state.preferences.theme)  # Last, or each widget is styled again with every parent that it gets.
        state.announce()

    def _make_panels(self) -> dict[Place, Panel]:
        state, projects, repairer = self.state, self.projects, self.repairer
        self.subject_menu = SubjectMenu(self, state, self.editor)
        self.reader = ReaderPanel(state, projects, self.subject_menu, repairer)
        self.welcome = WelcomePlace(state, projects, self.opener, self.watching, self.installer)
        self.query = QueryPanel(state, projects, self.opener, self.installer)
        self.overview, self.attention = (
            OverviewPanel(state, projects, self.subject_menu),
            AttentionPanel(state, self.editor),
        )
        self.notes = NotesPlace(state, repairer, self.reader)
        self.context = ContextPlace(state, projects, repairer, self.detail)
        self.history = HistoryPlace(state, projects, repairer, self.detail)
        self.inbox = InboxPlace(state, projects, repairer, self.detail)
        return {
            Place.WELCOME: self.welcome,
            Place.ALL_INBOX: self.inbox,
            Place.SEARCH: self.query,
            Place.GRAPH: self.overview,
            Place.ATTENTION: self.attention,
            Place.NOTES: self.notes,
            Place.CONTEXT: self.context,
            Place.HISTORY: self.history,
            Place.INBOX: self.inbox,
        }

    def _parts(self) -> Parts:
        return Parts(
            window=self,
            state=self.state,
            projects=self.projects,
            sidebar=self.sidebar,
            panes=self.panes,
            graph=self.graph,
            attention=self.attention,
            query=self.query,
            reader=self.reader,
            opener=self.opener,
            editor=self.editor,
            repairer=self.repairer,
            find=self._find,
            show_preferences=self.show_preferences,
        )

    def show_preferences(self, tab: str = "") -> None:
        dialog = PreferencesDialog(self, self.state, self.watching, self.installer, tab)
        dialog.accepted.connect(lambda: self.projects.look(at_all=True))
        dialog.open()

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

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        is_activated = event.type() is QEvent.Type.ActivationChange and self.isActiveWindow()
        if is_activated and not self._is_closed:
            self.projects.look_unless_just_done()

    def closeEvent(self, event: QCloseEvent) -> None:
        if unsaved := self.reader.editor.unsaved:
            question = f"Your edit of {first_and_others(*unsaved)} has not been saved."
            confirm(self, "Quit without saving?", question, "Quit", self._close_unsaved)
            event.ignore()
            return
        if not self._is_closed:
            self._is_closed = True
            state = self.state
            last = {} if state.place.is_a_tab or state.place is Place.SEARCH else {"last_vault": ""}
            state.prefer(window_geometry=bytes(self.saveGeometry().data()), pane_widths=self.panes.widths, **last)
            state.leaving.emit()
            state.connection.close()
            self.projects.dispose()
            state.connection.drop_spare()
            self.installer.cancel()
            for job in self.findChildren(JobDialog):
                job.reject()
            state.preferences_changed.disconnect(self._restyle)
            self.graph.dispose()
        event.accept()

    def _close_unsaved(self) -> None:
        self.reader.editor.end(keeps_draft=False)
        self.reader.editor.drafts.clear()
        self.close()

    def _find(self) -> None:
        """Go to the box that filters what is shown or, where there is none, to Search."""
        boxes = {Place.NOTES: self.notes.filter, Place.HISTORY: self.history.search}
        if box := self.graph.bar.find_box if self.state.place.has_graph else boxes.get(self.state.place):
            box.setFocus()
            box.selectAll()
        else:
            self.state.go(Place.SEARCH)

    def _follow_installer(self) -> None:
        self.state.connection.send(Refresh())
        if self.installer.problem and not (self.query.is_in_sight or self.findChildren(PreferencesDialog)):
            self.state.complain(f"Search by meaning was not installed. {self.installer.problem}")

    def _prepare_to_switch(self) -> None:
        """Keep a spare worker, while there is another project to open and nothing else is being read."""
        is_idle = self.state.connection.is_at_rest or not self.state.root
        if is_idle and not self._is_closed and any(other.root != self.state.root for other in self.projects.shown):
            self.state.connection.prepare()

    def _follow_place(self) -> None:
        self._show_name()
        if self.state.place.is_a_tab:
            self.projects.rest()

    def _show_name(self) -> None:
        self.setWindowTitle(" — ".join(filter(None, (self.state.vault_name, "PMM Desktop"))))

    def _restyle(self) -> None:
        before = current_theme()
        apply_theme(self.state.preferences.theme)
        self.graph.restyle()
        if current_theme() is not before:
            self.detail.restyle()
            for panel in self.findChildren(Panel):
                panel.restyle()
