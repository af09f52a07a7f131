"""Applies changes to the vault's `.pmm-desktop.toml`, with Undo and Redo."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from pmm_desktop.files.settings import FILE_NAME, Settings
from pmm_desktop.service.calls import Call, features
from pmm_desktop.ui.dialogs.dialog import Dialog
from pmm_desktop.ui.state import WindowState


class SettingsEditor(QObject):
    #: The undo stack has changed.
    changed = Signal()

    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        self.undo_stack = QUndoStack(self)
        self._state = state
        self.undo_stack.indexChanged.connect(self.changed)
        state.vault_changed.connect(self.undo_stack.clear)

    def change(self, report: str, call: Call[tuple[Settings, Settings]], dialog: Dialog | None = None) -> None:
        """Run `call`, which changes the settings and returns (old, new). Then show the message `report` with Undo.

        The dialog that asked for the change closes on success, and shows the reason on failure.
        """

        def done(change: tuple[Settings, Settings]) -> None:
            self.undo_stack.push(_Change(report, *change, self))
            self._state.tell(report, "Undo", self.undo_stack.undo)
            if dialog:
                dialog.accept_if_open()

        self._state.connection.write(call, then=done, otherwise=dialog.while_open(dialog.refuse) if dialog else None)

    def replace(self, old: Settings, new: Settings, report: str) -> None:
        def refused(reason: str) -> None:
            self.undo_stack.clear()  # The file is no longer what any of its steps expects.
            self._state.complain(reason)

        call = Call(features.repair.settings.replace_settings, old, new)
        self._state.connection.write(call, then=lambda _: self._state.tell(report), otherwise=refused)


class _Change(QUndoCommand):
    def __init__(self, report: str, before: Settings, after: Settings, editor: SettingsEditor) -> None:
        super().__init__(report)
        self._before, self._after, self._editor = before, after, editor
        self._was_undone = False

    def undo(self) -> None:
        self._was_undone = True
        self._editor.replace(self._after, self._before, f"{FILE_NAME} is as it was before.")

    def redo(self) -> None:
        # Qt calls this as the change is pushed, when it has been made already.
        if self._was_undone:
            self._editor.replace(self._before, self._after, self.text())
