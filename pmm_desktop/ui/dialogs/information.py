"""Dialogs that only give information: About, the shortcuts, a vault's problems, and an unexpected error."""

import platform

from PySide6.QtCore import qVersion
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QDialogButtonBox, QLabel, QPlainTextEdit, QWidget

from pmm_desktop import __version__
from pmm_desktop.storage.folders import log_folder
from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.dialogs.dialog import Dialog
from pmm_desktop.ui.dialogs.palette import keys_of
from pmm_desktop.ui.panels.rows import Row, RowList, span
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import button, column, copy_text, label, named, row

_MOST_PROBLEMS = 300
_CREDITS = (
    "It follows the designs of Poor Man's Memory (NominexHQ) and Brain Map (@highnoonoffice), "
    "both under the MIT licence.\n\n"
    "It is built with Qt and PySide6 (LGPL 3), D3 (ISC), pygit2 and libgit2 (GPL 2 with a linking exception), "
    "Lucide's icons (ISC), the typeface Inter (OFL), "
    "an extract of wordfreq's data (Robyn Speer, CC BY-SA 4.0) and other open-source libraries. "
    "The installed program has their licences in its licenses folder."
)
_IN_LISTS = {
    "Move between rows": "Up  Down",
    "Choose several, or all": "Shift+Down  Ctrl+A",
    "Fix": "F",
    "Restore or reject": "R",
    "Keep": "K",
    "Edit": "E",
}
_ON_THE_GRAPH = {
    "Move between marks": "Arrow keys",
    "Read the chosen one": "Enter",
    "Next and previous in the list": "N  P",
    "Let go of it": "Esc",
    "Zoom in, zoom out, fit": "+  −  0",
    "Play, step back, step forward": "Space  ,  .",
}


def show_about(parent: QWidget) -> None:
    dialog, icon = Dialog(parent, "About PMM Desktop"), QLabel()
    icon.setPixmap(QGuiApplication.windowIcon().pixmap(72, 72))
    names = column(label("PMM Desktop", "headline"), label(_versions(), "quiet"))
    purpose = label("See what is in your agent's memory, when it got there, and what was lost.")
    heading = row(icon, names, spacing=14)
    heading.setStretch(1, 1)
    dialog.lay_out(heading, purpose, label(_CREDITS, "quiet"))
    dialog.open()


def show_shortcuts(parent: QWidget, actions: dict[str, QAction]) -> None:
    dialog, rows = Dialog(parent, "Keyboard shortcuts"), RowList("Shortcuts")
    in_menus = [Row(name, name, trailing=keys_of(action)) for name, action in actions.items() if keys_of(action)]
    in_lists, on_graph = (
        [Row(name, name, trailing=keys) for name, keys in kind.items()] for kind in (_IN_LISTS, _ON_THE_GRAPH)
    )
    rows.show_rows(
        [Row("In the Inbox and History"), *in_lists, Row("On the graph"), *on_graph, Row("Anywhere"), *in_menus]
    )
    dialog.lay_out(rows, size=(480, 540))
    dialog.open()


def show_problems(parent: QWidget, state: WindowState) -> None:
    dialog, rows = Dialog(parent, "Problems"), RowList("Problems")
    problems = state.connection.status.problems[:_MOST_PROBLEMS]
    listed = [Row(span("", str(problem)), problem, is_html=True) for problem in problems]
    rows.show_rows(listed, "Everything was read without trouble.")
    rows.confirmed.connect(lambda problem: state.read(Passage(problem.file, problem.line)) if problem.line else None)
    about = label("What couldn't be read as it should. The rest is shown.", "quiet")
    dialog.lay_out(about, rows, size=(560, 340))
    dialog.open()


class CrashDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Something went wrong")
        versions = f"PMM Desktop {_versions()}"
        self.details = named("Details", QPlainTextEdit(versions, readOnly=True, tabChangesFocus=True))
        self.copy = button("Copy details", lambda: copy_text(self.details.toPlainText()))
        self.buttons.addButton(self.copy, QDialogButtonBox.ButtonRole.ActionRole)
        text = "This is a fault in PMM Desktop. Your notes are untouched. The details are also logged in"
        self.lay_out(label(f"{text} {log_folder()}."), self.details, size=(640, 380))


def _versions() -> str:
    return f"{__version__} · Qt {qVersion()} · Python {platform.python_version()} · {platform.system()}"
