"""The command palette, which runs any action found by typing part of its name."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from pmm_desktop.ui.dialogs.dialog import Dialog
from pmm_desktop.ui.panels.rows import Row, RowList, span
from pmm_desktop.ui.widgets import column, line_edit


class Palette(Dialog):
    def __init__(self, parent: QWidget, actions: dict[str, QAction]) -> None:
        super().__init__(parent, "Commands")
        self._actions = {name: action for name, action in actions.items() if action.isEnabled()}
        self.box = line_edit("Command", "Type a command")
        self.list = RowList("Commands")
        self.setLayout(column(self.box, self.list, margin=10))
        self.resize(480, 380)
        self.box.textChanged.connect(self._filter)
        self.box.returnPressed.connect(lambda: self._run(self.list.value))
        self.list.confirmed.connect(self._run)
        self._filter()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.box.hasFocus() and event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up):
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _filter(self) -> None:
        wanted = self.box.text().lower().split()
        names = [name for name in self._actions if all(word in name.lower() for word in wanted)]
        rows = [Row(with_keys(name, keys_of(self._actions[name])), name) for name in names]
        self.list.show_rows(rows, "No command has that name.")
        self.list.setCurrentRow(0)

    def _run(self, name: object) -> None:
        if isinstance(name, str):
            # Run the action after this dialog has closed, so that the action can take the focus.
            QTimer.singleShot(0, self._actions[name].trigger)
            self.accept()


def keys_of(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


def with_keys(name: str, keys: str) -> str:
    return f'<table width="100%"><tr><td>{span("", name)}</td><td align="right">{span("quiet", keys)}</td></tr></table>'
