"""The dialogs that find a command or a note by a part of its name."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from pmm_desktop.reader.rows import NoteRow
from pmm_desktop.service.calls import Call, features
from pmm_desktop.ui.dialogs.dialog import Dialog
from pmm_desktop.ui.panels.rows import Row, RowList
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import column, line_edit

_MOST_NOTES = 50


class _Picker(Dialog):
    """A box above a list, which shows the rows that fit the typed words. Each row's value is a function to run."""

    def __init__(self, parent: QWidget, title: str, placeholder: str) -> None:
        super().__init__(parent, title)
        self.box, self.list = line_edit(title, placeholder), RowList(title, is_inset=True)
        self.box.setProperty("class", "large")
        self.setLayout(column(column(self.box, margin=10), self.list, spacing=0))
        self.resize(560, 420)
        self.box.textChanged.connect(self.filter)
        self.box.returnPressed.connect(lambda: self._run(self.list.value))
        self.list.confirmed.connect(self._run)

    def rows_for(self, wanted: list[str]) -> tuple[list[Row], str]:
        """Return the rows for some lower-case words, and the text to show if there are none."""
        raise NotImplementedError

    def filter(self) -> None:
        self.list.show_rows(*self.rows_for(self.box.text().casefold().split()))
        self.list.select(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.box.hasFocus() and event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up):
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _run(self, run: object) -> None:
        if callable(run):
            # Run it after this dialog has closed, so that it can take the focus.
            QTimer.singleShot(0, run)
            self.accept()


class Palette(_Picker):
    def __init__(self, parent: QWidget, actions: dict[str, QAction]) -> None:
        super().__init__(parent, "Commands", "Type a command")
        self._actions = {name: action for name, action in actions.items() if action.isEnabled()}
        self.filter()

    def rows_for(self, wanted: list[str]) -> tuple[list[Row], str]:
        fitting = (item for item in self._actions.items() if all(word in item[0].casefold() for word in wanted))
        return [
            Row(name, action.trigger, trailing=keys_of(action)) for name, action in fitting
        ], "No command has that name."


class NoteFinder(_Picker):
    def __init__(self, parent: QWidget, state: WindowState) -> None:
        super().__init__(parent, "Open a note", "Type a note's name")
        self._open: Callable[[str], object] = state.open_note
        #: Each note with its lower-case title and path, the latest changed first. None until the worker has answered.
        self._notes: list[tuple[str, str, NoteRow]] | None = None
        state.connection.ask("note names", Call(features.reader.notes.note_rows), then=self.while_open(self._take))
        self.filter()

    def rows_for(self, wanted: list[str]) -> tuple[list[Row], str]:
        if self._notes is None:
            return [], "Listing the notes…"
        fitting = [named for named in self._notes if all(word in named[0] or word in named[1] for word in wanted)]
        if wanted:  # A name that begins with the words comes first, and then the shortest.
            start = " ".join(wanted)
            fitting.sort(
                key=lambda n: (not (n[1].rpartition("/")[2].startswith(start) or n[0].startswith(start)), len(n[1]))
            )
        notes = (note for _, _, note in fitting[:_MOST_NOTES])
        rows = [Row(note.title, partial(self._open, note.path), note.path, "file-text") for note in notes]
        return rows, "No note has that name."

    def _take(self, notes: list[NoteRow]) -> None:
        latest_first = sorted(notes, key=lambda note: -note.changed)
        self._notes = [(note.title.casefold(), note.path.casefold(), note) for note in latest_first]
        self.filter()


def keys_of(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
