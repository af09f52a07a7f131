"""Load a vault for a command, and say what could not be read."""

from pmm_desktop.cli import terminal
from pmm_desktop.workspace import Workspace


def load(
    workspace: Workspace, *, history: bool = True, changes: bool = False, past: bool = False, subjects: bool = False
) -> None:
    terminal.follow(workspace.load(history=history, changes=changes, past=past, subjects=subjects))
    warn_of_problems(workspace)


def warn_of_problems(workspace: Workspace) -> None:
    for problem in workspace.summary().problems:
        terminal.warn(problem)
