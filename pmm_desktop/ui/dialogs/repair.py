"""Show what a repair would do, and have the user confirm it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QRadioButton, QScrollArea, QWidget

from pmm_desktop.agents.naming import from_home
from pmm_desktop.repair.repairs import (
    Accept,
    AddToIndex,
    ArchiveNote,
    Choice,
    Delete,
    DeleteNote,
    MendText,
    MoveAboveCut,
    MoveSection,
    Outcome,
    Plan,
    RemoveCredential,
    Repair,
    Restore,
    Rewrite,
)
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.dialogs.dialog import Dialog
from pmm_desktop.ui.panels.difference import difference
from pmm_desktop.ui.panels.linked_text import LinkedText, Links
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.widgets import Part, column, holder, label, literal

_VERBS = {
    Accept: "Accept",
    Restore: "Restore",
    Rewrite: "Save",
    Delete: "Delete",
    DeleteNote: "Delete",
    ArchiveNote: "Archive",
    AddToIndex: "Add to the index",
    MoveSection: "Move",
    MoveAboveCut: "Move above the cut",
    MendText: "Restore",
    RemoveCredential: "Remove",
}
_ABOUT_MOVING = "At its start the agent will be given only the link, and must choose to read the note. "
SIZE = (780, 520)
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


class Written(Struct, frozen=True):
    root: Path
    plan: Plan
    outcome: Outcome


Done = Callable[[Sequence[Written]], object]
Repairs = Mapping[Path, Sequence[Repair]]


class RepairDialog(Dialog):
    """Previews repairs as a difference, and applies them. If a write is refused, the dialog stays open and says why."""

    def __init__(
        self,
        parent: QWidget,
        projects: Projects,
        repairs: Repairs,
        done: Done,
        *above: Part,
        title: str = "",
        verb: str = "",
    ) -> None:
        every = [repair for of_one in repairs.values() for repair in of_one]
        verbs = {_VERBS.get(type(repair), "Fix") for repair in every}
        verb = verb or (verbs.pop() if len(verbs) == 1 else "Fix all")
        super().__init__(parent, title or verb)
        #: By project, the plans that have arrived for `_repairs`.
        self.plans: dict[Path, Plan] = {}
        self._projects, self._done = projects, done
        self._repairs: Repairs = {}
        self.note, self.difference = label("", "quiet"), LinkedText("Difference", margin=1)
        self.warning = label("", "warning")
        self._effect = _ABOUT_MOVING if any(isinstance(repair, MoveSection) for repair in every) else ""
        self.places = PlaceChooser()
        self.places.answered.connect(self._answer)
        self.lay_out(*above, self.note, self.warning, self.places, self.difference, confirm=verb, size=SIZE)
        self.warning.hide()
        self.work_out(repairs)

    def work_out(self, repairs: Repairs) -> None:
        self._repairs, self.plans = repairs, {}
        self.confirm.setEnabled(False)
        if not repairs:
            self._show()
        elif not self.note.text():
            self.note.setText("Working out the difference…")
        for root, of_one in repairs.items():
            take, fail = (self.while_open(partial(handle, repairs, root)) for handle in (self._take, self._fail))
            call = Call(features.repair.planning.plan, *of_one)
            self._projects.ask(root, f"plan {root}", call, then=take, otherwise=fail)

    def submit(self) -> None:
        if self.confirm.isEnabled():
            self.confirm.setEnabled(False)
            self._write([root for root in self._repairs if self.plans[root].edits], [])

    def _write(self, waiting: list[Path], written: list[Written]) -> None:
        """Write one project after another. After a refusal, what has been written stays, and can be undone."""
        root, *rest = waiting
        plan, done = self.plans[root], self._done

        def go_on(outcome: Outcome) -> None:
            written.append(Written(root, plan, outcome))
            if rest:
                self._write(rest, written)
            else:
                self.accept_if_open()
                done(written)

        def refused(reason: str) -> None:
            if written:
                done(written)
            self.while_open(self._offer_again)(waiting, reason)

        self._projects.write(root, Call(features.repair.writing.apply, plan), then=go_on, otherwise=refused)

    def _offer_again(self, roots: list[Path], reason: str) -> None:
        self._repairs = {root: self._repairs[root] for root in roots}
        self.plans = {root: self.plans[root] for root in roots}
        self._show()
        self.refuse(reason)

    def _answer(self, answers: tuple[str, ...]) -> None:
        def answered(repair: Repair) -> Repair:
            return replace(repair, answers=answers) if isinstance(repair, Restore) else repair

        self.work_out({root: list(map(answered, of_one)) for root, of_one in self._repairs.items()})

    def _take(self, repairs: Repairs, root: Path, plan: Plan) -> None:
        if repairs is self._repairs:
            self.plans[root] = plan
            if len(self.plans) == len(repairs):
                self._show()

    def _fail(self, repairs: Repairs, _root: Path, reason: str) -> None:
        if repairs is self._repairs:
            self.work_out({})
            self.refuse(reason)

    def _show(self) -> None:
        plans = self.plans.values()
        paths = [edit.path for plan in plans for edit in plan.edits]
        files = from_home(paths[0]) if len(paths) == 1 else count(len(paths), "file")
        promise = f"{self._effect}This is all that changes, in {files}. You can undo it, and nothing is committed."
        self.note.setText(promise if paths else "Nothing differs." if plans else "")
        self.warning.setText(from_home(" ".join(filter(None, (plan.warning for plan in plans)))))
        self.warning.setVisible(bool(self.warning.text()))
        self.places.show_choices([choice for plan in plans for choice in plan.choices])
        self.error.hide()
        self.difference.show_page(self._page, in_place=True)
        self.confirm.setEnabled(bool(paths))
        if paths and self.focusWidget() in (None, self.difference, *self.buttons.buttons()):
            self.confirm.setFocus()

    def _page(self, links: Links) -> str:
        parts = []
        for root in (root for root in self._repairs if root in self.plans):
            if len(self.plans) > 1 and (project := self._projects.all.get(root)):
                parts.append(f'<p class="quote"><b>{span("", project.name)}</b></p>')
            parts.append(difference(links, self.plans[root].comparison))
        return "".join(parts)
