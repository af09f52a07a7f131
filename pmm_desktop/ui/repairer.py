"""Carries out the user's decisions: previews each repair in a dialog, and keeps all that was done on the undo stack."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack
from PySide6.QtWidgets import QWidget

from pmm_desktop.reader.extract import Extract
from pmm_desktop.repair.repairs import (
    AddToGlobal,
    ArchiveNote,
    Delete,
    Leaving,
    MoveSection,
    Outcome,
    Plan,
    Repair,
    Rewrite,
    TakeNotes,
    ToForget,
)
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.projects.same_rules import SameRule
from pmm_desktop.storage.undo_log import Write
from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.dialogs import moving
from pmm_desktop.ui.dialogs.correct import CorrectDialog
from pmm_desktop.ui.dialogs.forget import ForgetDialog
from pmm_desktop.ui.dialogs.notes import NewNoteDialog, RememberDialog, RenameNoteDialog
from pmm_desktop.ui.dialogs.repair import RepairDialog, Written
from pmm_desktop.ui.projects import Project, Projects
from pmm_desktop.ui.state import Place, WindowState


class Repairer(QObject):
    def __init__(self, window: QWidget, state: WindowState, projects: Projects, stack: QUndoStack) -> None:
        super().__init__(window)
        state.moving_wanted.connect(lambda root: self.offer_moving_stranded(projects.all[root]))
        self._window, self._state, self._projects, self._stack = window, state, projects, stack
        #: While True, moving the undo stack does nothing, because that has been done already.
        self._is_catching_up = False
        self._has_read_log = False
        state.correcting_wanted.connect(self.offer_correcting)
        state.vault_changed.connect(self._forget_log)
        state.connection.loaded.connect(self._read_log_once)

    def offer(self, *repairs: Repair, then: Callable[[Plan], object] = lambda _: None, verb: str = "") -> None:
        """Preview some repairs of the open project. `then` is called once they are written."""
        if root := self._state.root:
            self.offer_in({root: repairs}, then, verb)

    def offer_in(
        self, repairs: Mapping[Path, Sequence[Repair]], then: Callable[[Plan], object], verb: str = ""
    ) -> None:
        """Preview repairs of any projects together. One Undo takes them all back."""
        RepairDialog(self._window, self._projects, repairs, partial(self._written, then), verb=verb).open()

    def offer_new_note(self) -> None:
        if root := self._state.root:
            NewNoteDialog(self._window, self._projects, root, partial(self._written, self._read_new_note)).open()

    def offer_remembering(self) -> None:
        if root := self._state.root:
            RememberDialog(self._window, self._projects, root, partial(self._written, self._read_fact)).open()

    def offer_correcting(self, place: Passage) -> None:
        """Offer to correct the fact in one of today's lines, there and in its copies."""

        def offer(root: Path, line: Passage) -> None:
            CorrectDialog(self._window, self._projects, root, line, partial(self._written, lambda _: None)).open()

        if root := self._state.root:
            self._state.connection.ask(
                "line", Call(features.repair.everywhere.line_at, place), then=partial(offer, root)
            )

    def offer_renaming(self, path: str) -> None:
        def offer(root: Path, extract: Extract) -> None:
            done = partial(self._written, lambda plan: self._state.open_note(plan.new_note or path))
            RenameNoteDialog(self._window, self._projects, root, path, extract.title, done).open()

        if root := self._state.root:
            self._state.connection.ask(
                "title", Call(features.reader.browsing.read, Passage(path)), then=partial(offer, root)
            )

    def offer_moving(self, place: Passage) -> None:
        """Offer to move a note, or a line of a loaded file, to another project or to the global file."""

        def offer(origin: Project, memory: Leaving) -> None:
            moving.move_memory(self._window, self._projects, self._moved, origin, memory).open()

        if origin := self._projects.open:
            self._state.connection.ask(
                "leaving", Call(features.repair.transferring.leaving, place), then=partial(offer, origin)
            )

    def offer_moving_stranded(self, origin: Project) -> None:
        def follow(written: Sequence[Written]) -> None:
            self._state.open(written[0].root, place=self._state.place)
            self._moved(written)

        def offer(notes: TakeNotes) -> None:
            moving.move_stranded(self._window, self._projects, follow, origin, notes).open()

        self._projects.ask(origin.root, "leaving", Call(features.repair.transferring.all_notes), then=offer)

    def offer_moving_out(self, move: MoveSection, folders: dict[str, str]) -> None:
        if root := self._state.root:
            moving.move_section(self._window, self._projects, self._moved, root, move, folders).open()

    def offer_keeping_once(self, rule: SameRule) -> None:
        """Add a rule to the global file, and take it out of each project. A note is archived, for its reasons."""
        if not (self._projects.open and (shared := moving.global_root(self._projects.open))):
            return
        repairs: dict[Path, Sequence[Repair]] = {shared: [AddToGlobal(rule.text)]}
        for root, places in rule.places.items():
            repairs[root] = [ArchiveNote(own.place.file) if own.is_note else Delete((own.place,)) for own in places]
        RepairDialog(self._window, self._projects, repairs, self._moved, verb="Keep it once").open()

    def save(self, rewrite: Rewrite, shown: Plan | None, then: Callable[[Plan], object]) -> None:
        """Write an edited note. A deletion, or a file or warning that `shown` lacks, is previewed in a dialog first."""
        known_paths = {rewrite.path, *(edit.path for edit in shown.edits)} if shown else {rewrite.path}
        known_warnings = {"", shown.warning} if shown else {""}

        def write(root: Path, plan: Plan) -> None:
            is_expected = all(edit.after and edit.path in known_paths for edit in plan.edits)
            if not (plan.edits and is_expected and plan.warning in known_warnings):
                self.offer(rewrite, then=then)
                return
            call = Call(features.repair.writing.apply, plan)
            self._state.connection.write(call, then=lambda outcome: self._written(then, [Written(root, plan, outcome)]))

        if root := self._state.root:
            planning = Call(features.repair.planning.plan, rewrite)
            self._state.connection.ask("saving", planning, then=partial(write, root))

    def forget(self, subject: ToForget) -> None:
        def done(message: str) -> None:
            self._state.tell(message)
            self._read_log()

        ForgetDialog(self._window, self._state.connection, subject, done).open()

    def keep(self, keys: Mapping[Path, Sequence[str]], report: str, *, is_kept: bool = True) -> None:
        """Store that the user keeps some findings or changes as they are or, unless `is_kept`, no longer does."""

        def store(undo: bool) -> None:
            self._state.dismiss(keys, is_dismissed=is_kept != undo)
            self._tell(f"Undone: {report}." if undo else f"{report}.", is_undone=undo)

        self._stack.push(_Step(report, store))

    def reject(self, root: Path, proposal_id: str, reason: str) -> None:
        """Store that the user rejects a proposal, with their reason for the agent."""

        def store(undo: bool) -> None:
            def stored(_proposal: object) -> None:
                self._projects.drop_findings(root, [] if undo else [proposal_id])
                self._tell("The proposal waits again." if undo else "Rejected the proposal.", is_undone=undo)

            call = Call(features.proposals.of_vault.reject, proposal_id, None if undo else reason)
            self._projects.write(root, call, then=stored, otherwise=self._state.complain)

        self._stack.push(_Step("Rejected a proposal", store))

    def _moved(self, written: Sequence[Written]) -> None:
        self._written(lambda _: self._projects.look(), written)

    def _read_new_note(self, plan: Plan) -> None:
        self._state.open_note(plan.new_note)

    def _read_fact(self, plan: Plan) -> None:
        if self._state.place is Place.NOTES:
            self._state.read(Passage(plan.edits[0].path))

    def _written(self, then: Callable[[Plan], object], written: Sequence[Written]) -> None:
        self._catch_up([{done.root: done.outcome.write for done in written}])
        self._tell(" ".join(self._message(done.root, done.outcome) for done in written), is_undone=False)
        then(written[0].plan)

    def _reverse(self, writes: Mapping[Path, Write], undo: bool) -> None:
        messages = []

        def refused(reason: str) -> None:
            self._state.complain(reason)
            self._read_log()

        def reversed_in(root: Path, outcome: Outcome) -> None:
            messages.append(self._message(root, outcome))
            if len(messages) == len(writes):
                self._tell(" ".join(messages), is_undone=undo)

        feature = features.repair.writing.undo if undo else features.repair.writing.redo
        for root, write in () if self._is_catching_up else writes.items():
            self._projects.write(root, Call(feature, write.number), then=partial(reversed_in, root), otherwise=refused)

    def _message(self, root: Path, outcome: Outcome) -> str:
        project = self._projects.all.get(root)
        return f"{project.name}: {outcome.message}" if project and root != self._state.root else outcome.message

    def _tell(self, message: str, *, is_undone: bool) -> None:
        self._state.tell(message, *(("Redo", self._stack.redo) if is_undone else ("Undo", self._stack.undo)))

    def _forget_log(self) -> None:
        self._has_read_log = False

    def _read_log_once(self) -> None:
        if not self._has_read_log:
            self._has_read_log = True
            self._read_log(keeps_steps=True)

    def _read_log(self, *, keeps_steps: bool = False) -> None:
        """Fill the undo stack from the open project's undo log. With `keeps_steps`, only if the stack is empty."""

        def take(root: Path, writes: list[Write]) -> None:
            if not (keeps_steps and self._stack.count()):
                self._stack.clear()
                self._catch_up([{root: write} for write in writes], sum(write.is_undone for write in writes))

        if root := self._state.root:
            self._state.connection.ask_quietly("writes", Call(features.repair.writing.writes), then=partial(take, root))
        else:
            self._stack.clear()

    def _catch_up(self, steps: list[dict[Path, Write]], undone: int = 0) -> None:
        self._is_catching_up = True
        for writes in steps:
            report = ". ".join(write.report for write in writes.values())
            self._stack.push(_Step(report, partial(self._reverse, writes)))
        self._stack.setIndex(self._stack.index() - undone)
        self._is_catching_up = False


class _Step(QUndoCommand):
    def __init__(self, report: str, run: Callable[[bool], object]) -> None:
        """`run` is called with True to undo the step, and with False to do it. Qt does it as it is pushed."""
        super().__init__(report)
        self._run = run

    def undo(self) -> None:
        self._run(True)

    def redo(self) -> None:
        self._run(False)
