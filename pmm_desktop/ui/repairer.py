"""Runs repairs from the window: previews each one in a dialog, and keeps the applied ones on the undo stack."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack
from PySide6.QtWidgets import QWidget

from pmm_desktop.repair.repairs import Outcome, Repair, ToForget
from pmm_desktop.service.calls import Call, features
from pmm_desktop.storage.undo_log import Write
from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.dialogs.forget import ForgetDialog
from pmm_desktop.ui.dialogs.repair import EditDialog, RepairDialog
from pmm_desktop.ui.state import WindowState


class Repairer(QObject):
    def __init__(self, window: QWidget, state: WindowState, stack: QUndoStack) -> None:
        super().__init__(window)
        self._window, self._state, self._stack = window, state, stack
        #: While True, moving the undo stack writes nothing, because the writes were already made.
        self._is_catching_up = False
        self._has_read_log = False
        state.vault_changed.connect(self._forget_log)
        state.connection.loaded.connect(self._read_log_once)

    def offer(self, repair: Repair) -> None:
        RepairDialog(self._window, self._state.connection, repair, self._written).open()

    def edit(self, place: Passage, hint: str = "") -> None:
        EditDialog(self._window, self._state.connection, place, self._written, hint).open()

    def forget(self, subject: ToForget) -> None:
        def done(message: str) -> None:
            self._state.tell(message)
            self._read_log()

        ForgetDialog(self._window, self._state.connection, subject, done).open()

    def reverse(self, write: Write, *, undo: bool) -> None:
        def refused(reason: str) -> None:
            self._state.complain(reason)
            self._read_log()

        if not self._is_catching_up:
            feature = features.repair.writing.undo if undo else features.repair.writing.redo
            self._state.connection.write(Call(feature, write.number), then=self._tell, otherwise=refused)

    def _written(self, outcome: Outcome) -> None:
        self._catch_up([outcome.write])
        self._tell(outcome)

    def _tell(self, outcome: Outcome) -> None:
        label, action = ("Redo", self._stack.redo) if outcome.write.is_undone else ("Undo", self._stack.undo)
        self._state.tell(outcome.message, label, action)

    def _forget_log(self) -> None:
        self._has_read_log = False

    def _read_log_once(self) -> None:
        def take(writes: list[Write]) -> None:
            if not self._stack.count():
                self._catch_up(writes)

        if not self._has_read_log:
            self._has_read_log = True
            self._state.connection.ask_quietly("writes", Call(features.repair.writing.writes), then=take)

    def _read_log(self) -> None:
        def take(writes: list[Write]) -> None:
            self._stack.clear()
            self._catch_up(writes)

        self._state.connection.ask_quietly("writes", Call(features.repair.writing.writes), then=take)

    def _catch_up(self, writes: list[Write]) -> None:
        self._is_catching_up = True
        for write in writes:
            self._stack.push(_Step(write, self))
        self._stack.setIndex(self._stack.index() - sum(write.is_undone for write in writes))
        self._is_catching_up = False


class _Step(QUndoCommand):
    def __init__(self, write: Write, repairer: Repairer) -> None:
        super().__init__(write.report)
        self._write, self._repairer = write, repairer

    def undo(self) -> None:
        self._repairer.reverse(self._write, undo=True)

    def redo(self) -> None:
        self._repairer.reverse(self._write, undo=False)
