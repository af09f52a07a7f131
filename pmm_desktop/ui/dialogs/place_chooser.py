"""Where the place of restored text is unsure, the two places for the user to choose from."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QRadioButton, QScrollArea, QWidget

from pmm_desktop.repair.repairs import Choice
from pmm_desktop.ui.widgets import column, holder, label, literal

#: In pixels. The difference keeps the rest of the dialog.
_TALLEST = 170


class PlaceChooser(QScrollArea):
    #: With the keys of the choices in which the other place is wanted.
    answered = Signal(tuple)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._keys: list[str] = []
        self._answers: set[str] = set()
        self.hide()

    def show_choices(self, choices: Sequence[Choice]) -> None:
        """The buttons stay as they are, with the keyboard's focus, for as long as the questions do."""
        if (keys := [choice.key for choice in choices]) != self._keys:
            self._keys = keys
            self.setWidget(questions := holder(column(*map(self._question, choices), spacing=10)))
            self.setFixedHeight(min(questions.sizeHint().height(), _TALLEST))
            self.setVisible(bool(choices))

    def _question(self, choice: Choice) -> QWidget:
        usual, other = QRadioButton(literal(choice.usual)), QRadioButton(literal(choice.other))
        question = holder(
            column(label(f"{choice.path} has changed since. Where does it go?", wraps=False), usual, other, spacing=2)
        )
        (other if choice.is_other_chosen else usual).setChecked(True)
        other.toggled.connect(partial(self._answer, choice.key))
        return question

    def _answer(self, key: str, is_other: bool) -> None:
        self._answers = self._answers | {key} if is_other else self._answers - {key}
        self.answered.emit(tuple(sorted(self._answers)))
