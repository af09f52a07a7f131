"""The dialog that shows the shell commands which connect an agent. The app changes no agent's configuration itself."""

import shlex
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from pmm_desktop.agents import AGENTS, usual_vaults
from pmm_desktop.agents.agent import Agent
from pmm_desktop.proposals.tasks import SKILL_FOLDER
from pmm_desktop.service.projects.programs import pmm_command
from pmm_desktop.service.projects.wording import tidy_path
from pmm_desktop.ui.dialogs.dialog import Dialog
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import STRETCH, Switch, button, check_box, column, copy_text, label, named, row

_SERVER = "pmm-desktop"
_AGENTS = sorted((one for one in AGENTS if one.mcp_registration(_SERVER, ["pmm"])), key=lambda agent: agent.name)
_LINE_HEIGHT = 66


class ShellLine(QWidget):
    """A command to run in a terminal, with a button that copies it."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.box = named(name, QPlainTextEdit(readOnly=True, tabChangesFocus=True))
        self.box.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.box.setFixedHeight(_LINE_HEIGHT)
        self.copy = button("Copy", self._copy)
        self.setLayout(layout := row(self.box, self.copy))
        layout.setAlignment(self.copy, Qt.AlignmentFlag.AlignTop)

    def show_commands(self, *commands: list[str]) -> None:
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        self.box.setPlainText(" && ".join(map(join, commands)))
        self.copy.setText("Copy")
        self.copy.setEnabled(bool(commands))

    def _copy(self) -> None:
        copy_text(self.box.toPlainText())
        self.copy.setText("Copied")


class ConnectDialog(Dialog):
    def __init__(self, parent: QWidget, state: WindowState) -> None:
        super().__init__(parent, "Connect an agent")
        self._root = state.root
        self.agents = Switch("Agent", *(agent.name for agent in _AGENTS))
        own = (at for at, agent in enumerate(_AGENTS) if state.root and state.connection.identity.agent == agent.name)
        self.agents.choose(next(own, 0))
        self.serves_all = check_box("Let it read &every project in the sidebar, other agents' too", False)
        self.server, self.skill, self.scope = ShellLine("Server"), ShellLine("Skill"), label("", "quiet")
        about_skill = label("The skill has the steps of each task.", "quiet")
        self.lay_out(
            row(self.agents, STRETCH),
            column(label("1. Run this in a terminal", "title"), self.server, self.scope, self.serves_all),
            column(label("2. Give it the skill, and start it again", "title"), self.skill, about_skill),
            size=(680, 0),
        )
        self.agents.switched.connect(self._show_lines)
        self.serves_all.toggled.connect(self._show_lines)
        self._show_lines()
        self.server.copy.setFocus()

    def _show_lines(self) -> None:
        agent = _AGENTS[self.agents.chosen]
        self.skill.show_commands(*_copying_commands(SKILL_FOLDER, agent.skills_folder(Path.home())))
        if served := self._served(agent):
            arguments, memory = served
            self.server.show_commands(agent.mcp_registration(_SERVER, [*pmm_command(), "mcp", *arguments]))
            self.scope.setText(f"{agent.name} can then read {memory}, and propose changes.")
        else:
            self.server.show_commands()
            self.scope.setText(f"First open the project that {agent.name} may read.")

    def _served(self, agent: type[Agent]) -> tuple[list[str], str] | None:
        """Return the arguments of `pmm mcp`, and words for the memory that they serve. None if that is not clear."""
        if self.serves_all.isChecked():
            return ["--all"], "every project"
        if agent.starts_servers_in_project:
            return [], "the memory of the project that it works in"
        roots = [self._root] if self._root else [one.folder.resolve() for one in usual_vaults() if one.agent is agent]
        return ([str(roots[0])], tidy_path(roots[0])) if len(set(roots)) == 1 else None


def _copying_commands(folder: Path, into: Path) -> list[list[str]]:
    if sys.platform == "win32":
        return [["xcopy", "/E", "/I", "/Y", str(folder), str(into / folder.name)]]
    return [["mkdir", "-p", str(into)], ["cp", "-R", str(folder), str(into)]]
