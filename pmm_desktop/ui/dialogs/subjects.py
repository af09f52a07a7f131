"""The dialogs that rename a subject (a project, person, tool or topic), or merge it into another."""

from PySide6.QtWidgets import QListWidget, QWidget

from pmm_desktop.files.settings import FILE_NAME
from pmm_desktop.service.calls import Call, features
from pmm_desktop.subjects.model import Subject
from pmm_desktop.ui.dialogs.dialog import Dialog
from pmm_desktop.ui.settings_editor import SettingsEditor
from pmm_desktop.ui.widgets import label, line_edit, named

_SAVED = f"This is saved in {FILE_NAME} in this project's folder, and can be undone. No note is changed."


class RenameDialog(Dialog):
    def __init__(self, parent: QWidget, name: str, editor: SettingsEditor) -> None:
        super().__init__(parent, "Rename the subject")
        self._old, self._editor = name, editor
        self.name = line_edit("Name", text=name)
        self.name.selectAll()
        hint = label(f"It will still be found wherever a note says “{name}”. {_SAVED}", "quiet")
        self.lay_out(self.name, hint, confirm="Rename", size=(420, 0))

    def submit(self) -> None:
        if (new := self.name.text().strip()) == self._old:
            self.accept()
            return
        call = Call(features.repair.settings.rename_subject, self._old, new)
        self._editor.change(f"Renamed “{self._old}” to “{new}”.", call, self)


class MergeDialog(Dialog):
    def __init__(self, parent: QWidget, name: str, subjects: list[Subject], editor: SettingsEditor) -> None:
        super().__init__(parent, "Merge the subject")
        self._name, self._editor = name, editor
        related = next((subject.related for subject in subjects if subject.name == name), ())
        others = sorted(subjects, key=lambda other: (other.id not in related, other.name.casefold()))
        self.others = named("Merge into", QListWidget())
        self.others.addItems([other.name for other in others if other.name != name])
        self.others.setCurrentRow(0)
        self.others.itemDoubleClicked.connect(self.submit)
        question = label(f"“{name}” is another name for:", "title")
        self.lay_out(question, self.others, label(_SAVED, "quiet"), confirm="Merge", size=(420, 420))

    def submit(self) -> None:
        if not (chosen := self.others.currentItem()):
            self.refuse("There is no other subject.")
            return
        call = Call(features.repair.settings.merge_subjects, self._name, chosen.text())
        self._editor.change(f"Merged “{self._name}” into “{chosen.text()}”.", call, self)
