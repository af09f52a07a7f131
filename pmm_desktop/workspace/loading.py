"""The one loader: it brings a vault up to the stages that are wanted, and starts over whenever it must."""

import gc
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from pmm_desktop.files.inspection import UNMOUNTED, inspect, note_times, restamped
from pmm_desktop.history.moved_vaults import find_moved
from pmm_desktop.history.revision import FileChange
from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.problems import PmmError, Problem, Progress, Stage, finish
from pmm_desktop.repair.undo_log import UndoLog
from pmm_desktop.repair.writer import Writer
from pmm_desktop.storage.absence import deleted_vault
from pmm_desktop.storage.index import INDEX_ERRORS, DamagedValueError, Index, StaleIndexError, erase_index
from pmm_desktop.storage.vaults import VaultRecord, first_record, identify, save_record
from pmm_desktop.workspace import record_updates
from pmm_desktop.workspace.derived import Derived
from pmm_desktop.workspace.former_vault import purge_former
from pmm_desktop.workspace.transcripts import TranscriptChoice
from pmm_desktop.workspace.vault import Vault, rules_of

T = TypeVar("T")
#: Each start-over has a cause that it removes, so only other processes can make for more than a few.
_MOST_ATTEMPTS = 10


class StageNeededError(Exception):
    """A workspace that does not load by itself was asked for something that needs a stage it lacks."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.stage = stage


class _StartOverError(Exception):
    """What was read so far no longer holds, and has been closed."""


class Loader:
    def __init__(self, root: Path, transcripts: TranscriptChoice, *, loads_on_demand: bool) -> None:
        self.root, self._transcripts = root, transcripts
        #: The stages that the last load asked for, and those that are complete.
        self.wanted = {Stage.FILES, Stage.HISTORY}
        self.reached: set[Stage] = set()
        self.loads_on_demand = loads_on_demand
        self._derived: Derived | None = None
        self._index: Index | None = None
        self._version = 0
        self._has_loaded = False
        #: False while the record holds something that could not be saved.
        self._is_stored = True
        self._identity_problem: Problem | None = None
        self.record = self._identify()
        self._store = SnapshotStore(self.record.id, root)
        self._inspection = inspect(root, self.record)
        self._recovery_problem: Problem | None = None
        if self._finish_interrupted_write():
            self._inspection = inspect(root, self.record)

    @property
    def derived(self) -> Derived:
        """Opened if need be, and so to be used only inside `run` or `load`."""
        if not self._derived:
            if self._version:
                gc.collect()  # What was known before refers to itself, and would stay in memory beside the new.
            self._index = self._index or Index(self.record.id, rules_of(self._inspection, self.record))
            vault = Vault(self._inspection, self.record, self._index, self._store, self._version, self._transcripts)
            self._derived = Derived(vault, is_long_lived=not self.loads_on_demand)
            hidden = {name.path for name in self.record.earlier_names}
            with suppress(OSError):  # The next opening tries again.
                vault.undo_log.drop(
                    lambda it: any(path in hidden or vault.protection.protects(path) for path in it.paths)
                )
        return self._derived

    @property
    def vault(self) -> Vault:
        return self.derived.vault

    @property
    def problems(self) -> list[Problem]:
        own = [
            *filter(None, [self._identity_problem, self._recovery_problem]),
            *record_updates.earlier_name_problems(self.record),
        ]
        return own + self.vault.problems

    def load(
        self, stages: set[Stage], *, snapshot: bool, afresh: bool, saved: Collection[Path] | None
    ) -> Generator[Progress, None, None]:
        """Look at the vault again, unless it has only just been opened, and read what is new."""
        self.wanted = stages
        self.reached &= {Stage.FILES}  # The files as they were can be used meanwhile.
        if self._has_loaded or self.reached or afresh:
            self._look(afresh=afresh, saved=saved)
        self._has_loaded = True
        if afresh:
            with suppress(PmmError):  # A cache that can't be erased can't be used either, which is reported.
                self.erase_index()

        yield from self.in_slices((), lambda _: self._read(stages, snapshot=snapshot))

    def in_slices(
        self, stages: Collection[Stage], start: Callable[[Derived], Generator[Progress, None, object]]
    ) -> Generator[Progress, None, None]:
        """Do long work that needs these stages. Between its slices, the caller may make any other call."""

        def attempt() -> Generator[Progress, None, None]:
            yield from self._reach(stages)
            derived = self.derived
            with closing(start(derived)) as work:
                for progress in work:
                    yield progress
                    if self._derived is not derived:  # A call between two slices has closed it.
                        raise _StartOverError

        return self._retrying(attempt)

    def run(self, stages: Collection[Stage], work: Callable[[], T]) -> T:
        """The result of some work that needs these stages."""

        def attempt() -> Generator[Progress, None, T]:
            yield from self._reach(stages)
            return work()

        return finish(self._retrying(attempt))

    def need(self, stage: Stage) -> None:
        """For work that finds, as it runs, that it needs a further stage."""
        finish(self._reach([stage]))

    def take_snapshot(self) -> Generator[Progress, None, str]:
        self.require_identity()
        if self.vault.layout.is_code_project:  # It may turn out that more of it must be in the snapshot.
            yield from self._read_commits()
        return (yield from self.vault.record_snapshot())

    def try_snapshot(self) -> Generator[Progress, None, bool]:
        """If the user allows those. A failure becomes one of the vault's problems."""
        vault = self.vault
        vault.failures.pop("snapshot", None)
        # Unreadable preferences may be the ones that switch snapshots off.
        if vault.own_preferences.snapshots and "preferences" not in vault.failures and not self._identity_problem:
            try:
                return bool((yield from self.take_snapshot()))
            except PmmError as error:
                vault.failures["snapshot"] = Problem(str(error))
        return False

    def purge_protected(self) -> None:
        """The user has confirmed that all that is not read may be erased from the snapshots and the sessions."""
        vault = self.vault
        vault.store.purge(vault.protection, lambda path, blob: not vault.may_read(FileChange(path, "", blob)))
        vault.transcripts.purge_hidden()
        names = tuple(replace(name, is_confirmed=True) for name in self.record.earlier_names)
        self._keep(replace(self.record, earlier_names=names))
        self.erase_index()

    def deny_rename(self, path: str) -> None:
        """The user says that a note which is taken for a protected file's earlier name was only deleted."""
        if not any(name.path == path for name in self.record.earlier_names):
            raise PmmError(f"{path} is not taken for an earlier name of a protected file.")
        names = tuple(name for name in self.record.earlier_names if name.path != path)
        save_record(replace(self.record, earlier_names=names, not_renamed=(*self.record.not_renamed, path)))
        self.reopen()

    def require_identity(self) -> None:
        """Raises PmmError if it is unknown which stores are this vault's."""
        if self._identity_problem:
            raise PmmError(self._identity_problem.message)

    def reopen(self) -> None:
        """After its record and its stores were changed behind it."""
        self.close()
        self.record = self._identify()
        self._store, self._inspection = SnapshotStore(self.record.id, self.root), inspect(self.root, self.record)

    def erase_index(self) -> None:
        self.close()
        erase_index(self.record.id)

    def close(self) -> None:
        if self._derived:
            self._version = self._derived.vault.version
            self._derived.vault.history.close()
        if self._index:
            self._index.close()
        self._derived = self._index = None
        self.reached = set()

    def _retrying(self, attempt: Callable[[], Generator[Progress, None, T]]) -> Generator[Progress, None, T]:
        for attempts in range(_MOST_ATTEMPTS):
            try:
                return (yield from attempt())
            except _StartOverError:
                continue
            except INDEX_ERRORS as error:
                assert self._index
                # What is still missing after looking again was never there.
                is_damage = isinstance(error, StaleIndexError) and attempts >= _MOST_ATTEMPTS // 2
                index = self._index.recover(DamagedValueError() if is_damage else error)
                self.close()
                self._index = index
                self._look(afresh=False, saved=None)
        raise PmmError("The vault or its index keeps changing while it is being read. Try again.")

    def _identify(self) -> VaultRecord:
        self._identity_problem = None
        if not self.root.exists():
            return deleted_vault(self.root) or first_record(self.root)
        try:
            return identify(self.root, partial(find_moved, self.root, lambda: inspect(self.root).listing), note_times)
        except PmmError as error:
            self._identity_problem = Problem(f"{error} No snapshots are taken meanwhile.")
            return first_record(self.root)

    def _finish_interrupted_write(self) -> bool:
        """Returns whether there was one. Its notes may be on a disk that is away, and then it waits."""
        found = self._inspection
        writer = Writer(found.layout, found.protection, found.listing, UndoLog(self.record.id))
        try:
            return not found.listing.is_unmounted and writer.recover()
        except PmmError as error:
            self._recovery_problem = Problem(str(error))
            return True

    def _look(self, *, afresh: bool, saved: Collection[Path] | None) -> None:
        before, record = self._inspection, self.record
        found = None if self._finish_interrupted_write() or saved is None else restamped(before, saved)
        if not found:
            found = inspect(self.root, record)
            if before.listing.files and found.listing.is_unmounted and not afresh:
                raise PmmError(f"{before.layout.name}: {UNMOUNTED}")
            if (latest := self._identify()).id != record.id or self._is_stored:
                self.record = latest
            if (self.record.reads_everything, self.record.redaction) != (record.reads_everything, record.redaction):
                found = inspect(self.root, self.record)
        self._inspection = found
        if self.record.id != record.id:
            self._store = SnapshotStore(self.record.id, self.root)
        is_as_before = (found.layout, self.record.id, rules_of(found, self.record)) == (
            before.layout,
            record.id,
            rules_of(before, record),
        )
        if not is_as_before or (self._index and self._index.was_replaced):
            self.close()
        elif self._derived:
            self._derived.vault.take_in(found)

    def _reach(self, stages: Collection[Stage]) -> Generator[Progress, None, None]:
        if missing := [stage for stage in stages if stage not in self.reached]:
            if not self.loads_on_demand:
                raise StageNeededError(max(missing, key=lambda stage: stage.value))
            # What was asked for before is read too, so that a start-over changes no result.
            earlier = self.wanted if self._has_loaded else set()
            yield from self._read({*stages, *earlier}, snapshot=False, skipping=frozenset(self.reached))

    def _read(
        self, stages: set[Stage], *, snapshot: bool, skipping: frozenset[Stage] = frozenset()
    ) -> Generator[Progress, None, None]:
        vault, left = self.vault, stages - skipping
        if Stage.FILES not in skipping:
            self._adopt(record_updates.after_looking(self.record, vault))
            yield from vault.read_files()
            yield from self._purge_if_need_be()
            yield self._reached_stage(Stage.FILES)
            vault.tree.save()
            yield from vault.read_transcripts()
        # A snapshot that is a step must come first. Any other can wait until the graph is drawn.
        is_step = snapshot and not vault.history.is_in_git
        if is_step:
            yield from self.try_snapshot()
        if Stage.HISTORY not in skipping and left - {Stage.FILES, Stage.SUBJECTS}:
            yield from self._read_commits()
            yield from vault.read_steps()
            self._check_snapshots()
            yield self._reached_stage(Stage.HISTORY)
        if Stage.SUBJECTS in left:
            # A caller that loads by slices makes do with the last ones found, and renews them when it has time.
            if self.loads_on_demand or not self.derived.subjects.basis:
                yield from (replace(progress, total=1) for progress in self.derived.find_subjects())
            yield self._reached_stage(Stage.SUBJECTS)
        if snapshot and not is_step and (yield from self.try_snapshot()):
            yield from self._read_commits()
        if Stage.CHANGES in left:
            yield from vault.read_changes()
            self._check_snapshots()
            yield self._reached_stage(Stage.CHANGES)
        if Stage.PAST in left:
            yield from self.derived.index_past()
            self._check_snapshots()
            yield self._reached_stage(Stage.PAST)
        vault.history.close()

    def _reached_stage(self, stage: Stage) -> Progress:
        self.reached.add(stage)
        return Progress("Loading", reached=stage)

    def _read_commits(self) -> Generator[Progress, None, None]:
        yield from self.vault.read_commits()
        self._check_snapshots()
        self._adopt(record_updates.after_reading_commits(self.record, self.vault))

    def _check_snapshots(self) -> None:
        """Repair them if they are damaged. If some have gone, so must all that the index has from them."""
        if not (reader := self.vault.history.snapshots):
            return
        if reader.met_missing_objects and not self._store.problem:
            try:
                self._store.repair()
            except PmmError as error:
                self.vault.failures["repair"] = Problem(str(error))
                return
        elif reader.met_missing_objects or len(reader.stored) <= len(reader.line):
            return
        self.erase_index()
        raise _StartOverError

    def _purge_if_need_be(self) -> Iterator[Progress]:
        vault = self.vault
        vault.failures.pop("purge", None)
        try:
            if not vault.store.is_free_of(vault.protection):
                yield from self._read_commits()  # Afterwards, nothing would show a file's earlier names.
                vault.store.purge(vault.protection, lambda *_: False)
            if vault.protection.exact_names and not self._identity_problem:
                purge_former(self.root)
        except PmmError as error:
            vault.failures["purge"] = Problem(str(error))

    def _adopt(self, record: VaultRecord) -> None:
        """Start over if the record has changed, since the rules by which files are read change with it."""
        if record != self.record:
            self._keep(record)
            self.close()
            self._inspection = inspect(self.root, record)
            raise _StartOverError

    def _keep(self, record: VaultRecord) -> None:
        self.record, self._is_stored = record, False
        with suppress(PmmError):  # It holds for this run, and the next works out what it can.
            save_record(record)
            self._is_stored = True
