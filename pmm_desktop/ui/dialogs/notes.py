"""The dialogs that add a note, add a fact and rename a note. Each previews what it would write as the user types."""

import posixpath
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from pmm_desktop.repair.repairs import AddNote, Remember, RenameNote
from pmm_desktop.ui.dialogs.repair import Done, RepairDialog
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.widgets import form, label, line_edit, named


class NewNoteDialog(RepairDialog):
    def __init__(self, parent: QWidget, projects: Projects, root: Path, done: Done) -> None:
        title = line_edit("Title", "Title")
        text = named("Text", QPlainTextEdit(tabChangesFocus=True, placeholderText="What should the agent know?"))
        text.setMaximumHeight(120)
        super().__init__(parent, projects, {}, done, title, text, title="New note", verb="Add the note")
        self.title, self.text = title, text

        def follow() -> None:
            self.work_out({root: [AddNote(title.text(), text.toPlainText())]} if title.text().strip() else {})

        title.textChanged.connect(follow)
        text.textChanged.connect(follow)
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self.submit)
        title.setFocus()


class RememberDialog(RepairDialog):
    def __init__(self, parent: QWidget, projects: Projects, root: Path, done: Done) -> None:
        fact = line_edit("The fact", "A fact or a rule, such as: Ask before you push")
        about = label("It is written where this project's agent will find it.", "quiet")
        super().__init__(parent, projects, {}, done, about, fact, title="Remember this", verb="Remember")
        self.fact = fact
        fact.textChanged.connect(lambda typed: self.work_out({root: [Remember(typed)]} if typed.strip() else {}))
        fact.setFocus()


class RenameNoteDialog(RepairDialog):
    def __init__(self, parent: QWidget, projects: Projects, root: Path, path: str, old_title: str, done: Done) -> None:
        """`old_title` is empty for a note that has none, and only its file can then be renamed."""
        title, name = line_edit("Title", text=old_title), line_edit("File name", text=posixpath.basename(path))
        fields = form({"&Title": title, "&File": name} if old_title else {"&File": name})
        about = label("The links to it follow. To move it, type a path with a slash.", "quiet")
        super().__init__(parent, projects, {}, done, fields, about, title=f"Rename {path}", verb="Rename")
        self.title, self.name = title, name
        for box in (title, name):
            box.textChanged.connect(lambda: self.work_out({root: [RenameNote(path, name.text(), title.text())]}))
        name.setSelection(0, len(name.text()) - len(".md"))
        title.selectAll()
        (title if old_title else name).setFocus()
