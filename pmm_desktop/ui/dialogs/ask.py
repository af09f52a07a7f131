"""The dialog that gives a task to the user's agent, as a sentence to paste, or to the model at their endpoint."""

from PySide6.QtWidgets import QDialogButtonBox, QRadioButton, QSpinBox, QWidget

from pmm_desktop.context.budget import Budget
from pmm_desktop.proposals.tasks import FIT, FIX, OUTDATED, TASKS, Task
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.projects.wording import tidy_path
from pmm_desktop.ui.dialogs.connect import ConnectDialog
from pmm_desktop.ui.dialogs.dialog import Dialog
from pmm_desktop.ui.dialogs.job import JobDialog
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import STRETCH, Part, button, column, copy_text, holder, label, named, row

_ABOUT = "Paste this to your agent. What it proposes is checked, and waits in the Inbox until you decide."
#: The size that is first offered to fit into, as a share of today's.
_SHARE_TO_KEEP = 0.75
_TOKEN_STEP = 100
_MOST_TOKENS = 1_000_000
#: As wide as a radio button's circle, so that the line below it begins where its text does.
_INDENT = 22


class AskDialog(Dialog):
    def __init__(self, parent: QWidget, state: WindowState, first: Task = OUTDATED, finding: str = "") -> None:
        """With the id of a `finding`, the only task is to put that right."""
        super().__init__(parent.window(), "Ask the agent")
        assert state.root
        self._state, self._root, self._finding = state, state.root, finding
        offered = [FIX] if finding else [task for task in TASKS if task != FIX]
        self.tasks = {task: QRadioButton(task.title) for task in offered}
        self.tasks[FIX if finding else first].setChecked(True)
        self.tokens = named("Tokens", QSpinBox(minimum=_TOKEN_STEP, maximum=_MOST_TOKENS, singleStep=_TOKEN_STEP))
        self.tokens.setSuffix(" tokens")
        self.sentence = label()
        self.connect_agent = button("Connect an agent…", lambda: ConnectDialog(self, state).open())
        self.use_model = button("Use my model…", self._use_model)
        self.buttons.addButton(self.connect_agent, QDialogButtonBox.ButtonRole.HelpRole)
        if state.preferences.endpoint.url:
            self.buttons.addButton(self.use_model, QDialogButtonBox.ButtonRole.ActionRole)
        parts = *map(self._choice, offered), holder(column(self.sentence, margin=12), "card"), label(_ABOUT, "quiet")
        self._show_sentence()
        self.lay_out(*parts, confirm="Copy the sentence", size=(620, 0))
        for radio in self.tasks.values():
            radio.toggled.connect(self._show_sentence)
        self.tokens.valueChanged.connect(self._show_sentence)
        if FIT in offered:
            call = Call(features.context.of_vault.budget, "")
            state.connection.ask("tokens to fit", call, then=self.while_open(self._suggest_tokens))

    @property
    def task(self) -> Task:
        return next(task for task, radio in self.tasks.items() if radio.isChecked())

    def submit(self) -> None:
        copy_text(self.sentence.text())
        self._state.tell("Copied. Paste it to your agent, and its proposals will come to the Inbox.")
        self.accept()

    def _choice(self, task: Task) -> Part:
        about = label(task.about, "quiet")
        about.setContentsMargins(_INDENT, 0, 0, 0)
        return column(row(self.tasks[task], *[self.tokens] * (task == FIT), STRETCH), about, spacing=0)

    @property
    def _argument(self) -> str:
        return str(self.tokens.value()) if self.task == FIT else self._finding

    def _suggest_tokens(self, budget: Budget) -> None:
        if self.tokens.value() == self.tokens.minimum():
            self.tokens.setValue(round(budget.tokens * _SHARE_TO_KEEP / _TOKEN_STEP) * _TOKEN_STEP)

    def _show_sentence(self) -> None:
        self.tokens.setEnabled(self.task == FIT)
        self.sentence.setText(self.task.sentence(self._argument, tidy_path(self._root)))

    def _use_model(self) -> None:
        window = self.parentWidget()
        assert window
        self.accept()
        JobDialog(window, self._state, self.task, self._argument).show()
