"""The menu that renames, merges, retypes or dismisses a subject. Each correction can be undone."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from pmm_desktop.reader.overview import SubjectRow
from pmm_desktop.service.calls import Call, features
from pmm_desktop.subjects.model import Subject, SubjectKind
from pmm_desktop.ui.dialogs.subjects import MergeDialog, RenameDialog
from pmm_desktop.ui.settings_editor import SettingsEditor
from pmm_desktop.ui.state import WindowState


class SubjectMenu:
    def __init__(self, window: QWidget, state: WindowState, editor: SettingsEditor) -> None:
        self._window, self._state, self._editor = window, state, editor

    def offer(self, subject: SubjectRow, at: QPoint) -> None:
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("&Rename…", partial(self.rename, subject))
        menu.addAction("&Merge into…", partial(self.merge, subject))
        menu.addSeparator()
        for kind in SubjectKind:
            choice = menu.addAction(f"It is a {kind}", partial(self.retype, subject, kind))
            choice.setCheckable(True)
            choice.setChecked(kind is subject.kind)
        menu.addSeparator()
        menu.addAction("&Dismiss", partial(self.dismiss, subject))
        menu.popup(at)

    def rename(self, subject: SubjectRow) -> None:
        RenameDialog(self._window, subject.name, self._editor).open()

    def merge(self, subject: SubjectRow) -> None:
        def choose(subjects: list[Subject]) -> None:
            MergeDialog(self._window, subject.name, subjects, self._editor).open()

        self._state.connection.ask("merge", Call(features.subjects.of_vault.all_subjects), then=choose)

    def retype(self, subject: SubjectRow, kind: SubjectKind) -> None:
        if kind is not subject.kind:
            call = Call(features.repair.settings.retype_subject, subject.name, kind)
            self._editor.change(f"{subject.name} is a {kind} now.", call)

    def dismiss(self, subject: SubjectRow) -> None:
        call = Call(features.repair.settings.dismiss_subject, subject.name)
        self._editor.change(f"Dismissed “{subject.name}”.", call)
