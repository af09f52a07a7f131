"""Show what a repair would do, and have the user confirm it."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QRadioButton, QScrollArea, QWidget

from pmm_desktop.repair.repairs import (
    AddToIndex,
    Choice,
    Delete,
    Edit,
    MendText,
    MoveSection,
    Outcome,
    Plan,
    Repair,
    Restore,
)
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.connection import Connection
from pmm_desktop.ui.dialogs.dialog import Dialog, confirm
from pmm_desktop.ui.panels.linked_text import LinkedText
from pmm_desktop.ui.review.side_by_side import side_by_side
from pmm_desktop.ui.widgets import Part, column, holder, label, literal, named

_VERBS = {
    Restore: "Restore",
    Edit: "Save",
    Delete: "Delete",
    AddToIndex: "Add to the index",
    MoveSection: "Move",
    MendText: "Restore",
}
_ABOUT_MOVING = "At its start the agent will be given only the link, and must choose to read the note. "
SIZE = (940, 520)
#: The place chooser's maximum height in pixels. The diff gets the rest of the dialog.
_TALLEST_CHOOSER = 170


class PlaceChooser(QScrollArea):
    """Asks the user where restored text goes, when two places in the file are possible."""

    #: Carries the keys of the choices for which the user picked the other place.
    answered = Signal(tuple)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._keys: list[str] = []
        self._answers: set[str] = set()
        self.hide()

    def show_choices(self, choices: Sequence[Choice]) -> None:
        """Show a pair of radio buttons for each choice. Unchanged choices aren't rebuilt, so keyboard focus is kept."""
        if (keys := [choice.key for choice in choices]) != self._keys:
            self._keys = keys
            self.setWidget(questions := holder(column(*map(self._question, choices), spacing=10)))
            self.setFixedHeight(min(questions.sizeHint().height(), _TALLEST_CHOOSER))
            self.setVisible(bool(choices))

    def _question(self, choice: Choice) -> QWidget:
        usual, other = QRadioButton(literal(choice.usual)), QRadioButton(literal(choice.other))
        title = label(f"{choice.path} has changed since. Where does it go?", wraps=False)
        question = holder(column(title, usual, other, spacing=2))
        (other if choice.is_other_chosen else usual).setChecked(True)
        other.toggled.connect(partial(self._answer, choice.key))
        return question

    def _answer(self, key: str, is_other: bool) -> None:
        self._answers = self._answers | {key} if is_other else self._answers - {key}
        self.answered.emit(tuple(sorted(self._answers)))


class RepairDialog(Dialog):
    """Previews a repair as a diff, and applies it. If the write is refused, the dialog stays open and says why."""

    def __init__(
        self, parent: QWidget, connection: Connection, repair: Repair, done: Callable[[Outcome], object], *above: Part
    ) -> None:
        verb = _VERBS.get(type(repair), "Remove")
        super().__init__(parent, "Edit the entry" if isinstance(repair, Edit) else verb)
        self.plan: Plan | None = None
        self._connection, self._done = connection, done
        self.note, self.difference = label("Working out the difference…", "quiet"), LinkedText("Difference")
        self.warning = label("", "warning")
        self.warning.hide()
        self._effect = _ABOUT_MOVING if isinstance(repair, MoveSection) else ""
        self.places = PlaceChooser()
        if isinstance(repair, Restore):
            self.places.answered.connect(lambda answers: self.work_out(replace(repair, answers=answers)))
        self.lay_out(*above, self.note, self.warning, self.places, self.difference, confirm=verb, size=SIZE)
        self.work_out(repair)

    def work_out(self, repair: Repair) -> None:
        self._hold(None)
        call = Call(features.repair.planning.plan, repair)
        self._connection.ask("plan", call, then=self.while_open(self._show), otherwise=self.while_open(self._fail))

    def submit(self) -> None:
        def written(outcome: Outcome) -> None:
            self.accept_if_open()
            self._done(outcome)

        def refused(reason: str) -> None:
            self._hold(plan)
            self.refuse(reason)

        if plan := self.plan:
            self._hold(None)
            call = Call(features.repair.writing.apply, plan)
            self._connection.write(call, then=written, otherwise=self.while_open(refused))

    def _hold(self, plan: Plan | None) -> None:
        self.plan = plan
        self.confirm.setEnabled(plan is not None)

    def _show(self, plan: Plan) -> None:
        files = plan.edits[0].path if len(plan.edits) == 1 else count(len(plan.edits), "file")
        promise = f"{self._effect}This is all that changes in {files}. You can undo it, and nothing is committed."
        self.note.setText(promise if plan.edits else "Nothing differs yet.")
        self.warning.setText(plan.warning)
        self.warning.setVisible(bool(plan.warning))
        self.places.show_choices(plan.choices)
        self.error.hide()
        self.difference.show_page(lambda links: side_by_side(links, plan.comparison), in_place=True)
        self._hold(plan if plan.edits else None)

    def _fail(self, reason: str) -> None:
        self.note.clear()
        self.refuse(reason)


class EditDialog(RepairDialog):
    def __init__(
        self, parent: QWidget, connection: Connection, place: Passage, done: Callable[[Outcome], object], hint: str
    ) -> None:
        """Build the dialog that edits the entry at `place`. `hint`, if not empty, is shown above the text box."""
        text = named("The entry", QPlainTextEdit(place.text, tabChangesFocus=True))
        text.setMaximumHeight(160)
        super().__init__(parent, connection, Edit(place, place.text), done, *([label(hint)] if hint else []), text)
        self.text = text
        text.moveCursor(QTextCursor.MoveOperation.End)
        text.textChanged.connect(lambda: self.work_out(Edit(place, text.toPlainText())))
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self.submit)
        text.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Cancel) and self.text.document().isModified():
            confirm(self, "Discard the edit", "What you typed has not been saved.", "Discard", self.reject)
        else:
            super().keyPressEvent(event)
