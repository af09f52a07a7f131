"""The first launch's one step: it says what was found, and offers watching, transcripts and search by meaning."""

from collections import defaultdict
from contextlib import suppress

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QScrollArea, QSystemTrayIcon, QWidget

from pmm_desktop.agents.notes import Notes
from pmm_desktop.models.catalog import OFFERS, ModelError, installed_model
from pmm_desktop.service.messages import Refresh
from pmm_desktop.service.projects.wording import NO_TRAY
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.dialogs.transcripts import ABOUT_TRANSCRIPTS
from pmm_desktop.ui.installer import Installer
from pmm_desktop.ui.opener import Opener
from pmm_desktop.ui.panels.meaning_bar import ABOUT_MEANING
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.state import Place, WindowState
from pmm_desktop.ui.theme import SIZES
from pmm_desktop.ui.watching import TERMS, Watching
from pmm_desktop.ui.widgets import STRETCH, button, column, holder, label, row

_WIDEST = 640
#: Lines up a text with that of the check box above it.
_BOX_WIDTH = 20
_INVITATION = (
    "See what it knows, when it learned it, and what it has lost. "
    "Works with Claude Code, OpenClaw, Codex, PMM and others, and any folder of markdown."
)


class WelcomePlace(Panel):
    title = "Get started"

    def __init__(
        self, state: WindowState, projects: Projects, opener: Opener, watching: Watching, installer: Installer
    ) -> None:
        super().__init__(state)
        self._projects, self._watching, self._installer = projects, watching, installer
        self.headline, self.found = label("", "headline"), label("", "quiet")
        self.watches = QCheckBox("Watch every project, and tell me when memory is lost")
        self.at_login = QCheckBox("Start at login")
        self.transcripts = QCheckBox("Read the agents' transcripts")
        self.meaning = QCheckBox(f"Search by meaning (a download of {OFFERS[0].megabytes} MB)")
        self._terms = label(TERMS, "quiet")
        self._offers = {
            self.watches: _offer(self.watches, self._terms, self.at_login),
            self.transcripts: _offer(self.transcripts, label(ABOUT_TRANSCRIPTS, "quiet")),
            self.meaning: _offer(self.meaning, label(ABOUT_MEANING, "quiet")),
        }
        self.start = button("Continue", self._answer, "primary")
        ending = row(self.start, label("Tick what you want. You can change it in Preferences.", "quiet"), spacing=12)
        self.step = holder(column(*self._offers.values(), ending, margin=18, spacing=16), "card")
        self.add, self.demo = button("Add a folder…", opener.choose), button("Explore the demo", opener.open_demo)
        folders = row(
            self.add, self.demo, label("Or drop a folder anywhere on this window.", "quiet"), spacing=SIZES.gap
        )
        content = holder(
            column(STRETCH, column(self.headline, self.found), self.step, folders, STRETCH, STRETCH, spacing=18)
        )
        content.setMaximumWidth(_WIDEST)
        page = QScrollArea(widgetResizable=True)
        page.setFrameShape(QFrame.Shape.NoFrame)
        page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        page.setWidget(holder(row(content, margin=SIZES.margin)))
        self.setLayout(column(page))
        self.watches.toggled.connect(self.at_login.setEnabled)
        self.at_login.setEnabled(False)
        projects.changed.connect(self._show)

    @property
    def has_detail(self) -> bool:
        return False

    def reset(self) -> None:
        """It is about no one project."""

    def refresh(self) -> None:
        """It is about no one project."""

    def follow_sight(self) -> None:
        if self.is_in_sight:
            has_tray = QSystemTrayIcon.isSystemTrayAvailable()
            self._terms.setText(TERMS if has_tray else f"{TERMS} {NO_TRAY}")
            self.at_login.setVisible(has_tray)
            self._offers[self.watches].setVisible(self.state.preferences.watching is None)
            self._offers[self.meaning].setVisible(not _has_a_model())
            self._show()

    def _show(self) -> None:
        projects, is_answered = self._projects.shown, self.state.preferences.transcripts is not None
        if not projects and self._projects.is_listed and self.state.place is Place.ALL_INBOX:
            self.state.go(Place.WELCOME)
        if not self.is_in_sight:
            return
        if projects and is_answered:
            self.state.go(Place.GRAPH if self.state.root else Place.ALL_INBOX)
            return
        self.step.setVisible(not is_answered)
        self.first_stop = self.add if is_answered else self.start
        names: dict[str, int] = defaultdict(int)
        for project in projects:
            names["other folders" if project.agent in ("", Notes.name) else project.agent] += project.parent is None
        if projects:
            self.headline.setText(f"Found the memory of {count(sum(names.values()), 'project')} on this computer")
            self.found.setText(" · ".join(f"{agent}: {number:,}" for agent, number in sorted(names.items())))
        elif self._projects.is_listed:
            self.headline.setText("Drop your agent's memory folder here")
            self.found.setText(f"None was found in the agents' usual places. {_INVITATION}")
        else:
            self.headline.setText("Looking for your agents' memory…")
            self.found.setText("Only their usual places are searched.")

    def _answer(self) -> None:
        if self.state.preferences.watching is None:
            self._watching.choose(is_on=self.watches.isChecked(), at_login=self.at_login.isChecked())
        if self.meaning.isChecked():
            self._installer.install(OFFERS[0].name)
        self.state.prefer(transcripts=self.transcripts.isChecked())
        self.connection.send(Refresh())
        self._projects.look(at_all=True)


def _offer(box: QCheckBox, *below: QWidget) -> QWidget:
    box.setProperty("class", "title")
    about = column(*below)
    about.setContentsMargins(_BOX_WIDTH, 0, 0, 0)
    return holder(column(box, about, spacing=4))


def _has_a_model() -> bool:
    with suppress(ModelError):
        return installed_model() is not None
    return False
