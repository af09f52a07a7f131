"""Load a vault in stages (files, history, changes), and call features (functions of a `Vault`) on it."""

import gc
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from msgspec.structs import replace

from pmm_desktop.credentials.mask import Mask
from pmm_desktop.files.inspection import UNMOUNTED, Inspection, inspect, note_times, restamped
from pmm_desktop.files.projects import has_only_sources
from pmm_desktop.history.moved_vaults import find_moved
from pmm_desktop.history.revision import FileChange
from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.problems import PmmError, Problem, Progress, Stage, finish
from pmm_desktop.storage.absence import deleted_vault
from pmm_desktop.storage.index import INDEX_ERRORS, DamagedValueError, Index, StaleIndexError, erase_index
from pmm_desktop.storage.vaults import VaultRecord, first_record, identify, save_record
from pmm_desktop.vault import record_updates
from pmm_desktop.vault.cache import PausedError, Slices
from pmm_desktop.vault.former_vault import purge_former
from pmm_desktop.vault.inheriting import inherit
from pmm_desktop.vault.transcripts import TranscriptChoice
from pmm_desktop.vault.vault import Vault, rules_of

P = ParamSpec("P")
T = TypeVar("T")
#: Finishes or rolls back a repair that was interrupted, and returns whether there was one. Raises PmmError.
Recover = Callable[[Inspection, VaultRecord], bool]
#: Each start-over removes its own cause, so only other processes can bring about more than a few.
_MOST_ATTEMPTS = 10


class StageNeededError(Exception):
    """Raised when a call needs data (a `Stage`) that is not loaded yet, so that the caller can load it and retry."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.stage = stage


class _StartOverError(Exception):
    """Raised to restart a `Loader`'s current load or call, after it closed a vault whose data had become outdated."""


class Loader:
    """Holds one vault open, loads its data and calls functions on it. `service.opening.open_vault` makes one."""

    def __init__(self, root: Path, transcripts: TranscriptChoice, recover: Recover, *, is_live: bool) -> None:
        self.root, self._transcripts, self._recover = root, transcripts, recover
        #: True in the window's worker, which loads in the background. Otherwise a feature loads what it needs.
        self.is_live = is_live
        #: The folder from which the caller's paths start. A command's FOLDER may be the project, and not the root.
        self.start = root
        #: True while a feature runs under `in_slices`.
        self.may_pause = False
        #: The stages that the last load asked for.
        self.wanted = {Stage.FILES, Stage.HISTORY}
        #: The stages that are loaded.
        self.reached: set[Stage] = set()
        #: Replaces the vault's own mask, where this loader makes an export for another one.
        self.given_mask: Mask | None = None
        self._vault: Vault | None = None
        self._index: Index | None = None
        self._version = 0
        self._has_loaded = False
        #: The shared files as they were when `snapshot_shared_files` last ran.
        self._shared: Mapping[str, object] = {}
        #: False while the record holds something that could not be saved.
        self._is_stored = True
        self._identity_problem: Problem | None = None
        self.record = self._identify()
        self._store = SnapshotStore(self.record.id, root)
        self._inspection = inspect(root, self.record)
        self._recovery_problem: Problem | None = None
        if self._inherit() | self._finish_interrupted_write():
            self._inspection = inspect(root, self.record)

    @property
    def vault(self) -> Vault:
        """The `Vault`, opened on first use. Use it only inside `run` or `load`, which recover from a damaged index."""
        if not self._vault:
            if self._version:
                gc.collect()  # The old vault refers to itself, and would stay in memory beside the new one.
            self._index = self._index or Index(self.record.id, rules_of(self._inspection, self.record))
            vault = Vault(self, self._inspection, self._index, self._store, self._version, self._transcripts)
            self._vault = vault
            hidden = {name.path for name in self.record.earlier_names}

            def has_a_secret_file(paths: Iterable[str]) -> bool:
                return any(path in hidden or vault.protection.protects(path) for path in paths)

            with suppress(OSError, PmmError):  # The next opening tries again.
                vault.undo_log.drop(lambda repair: has_a_secret_file(repair.paths))
                vault.proposals.drop(lambda proposal: has_a_secret_file(proposal.named_files))
        return self._vault

    @property
    def problems(self) -> list[Problem]:
        own = [
            *filter(None, [self._identity_problem, self._recovery_problem]),
            *record_updates.earlier_name_problems(self.record),
        ]
        return own + self.vault.problems

    def load(
        self, stage: Stage, *, snapshot: bool = False, afresh: bool = False, saved: Collection[Path] | None = None
    ) -> Slices[None]:
        """Rescan the vault and read what is new, up to `stage`. Other calls may run whenever this yields.

        `snapshot` also takes a snapshot, if the user allows it. `afresh` erases the index first. `saved` promises that
        only these files have changed since the last load, which spares a full scan.
        """
        self.wanted = _up_to(stage)
        self.reached &= {Stage.FILES}  # The files as they were can be used meanwhile.
        if self._has_loaded or self.reached or afresh:
            self._look(afresh=afresh, saved=saved)
        self._has_loaded = True
        if afresh:
            with suppress(PmmError):  # A cache that can't be erased can't be used either, which is reported.
                self.erase_index()

        def attempt() -> Slices[None]:
            vault = self.vault
            with closing(self._read(self.wanted, snapshot=snapshot)) as work:
                for progress in work:
                    yield progress
                    if self._vault is not vault:  # A call between two slices has closed it.
                        raise _StartOverError

        yield from self._retrying(attempt)

    def run(self, feature: Callable[Concatenate[Vault, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Return `feature(vault, ...)`. The call is retried if the index database fails or the vault is reopened."""

        def attempt() -> Slices[T]:
            yield from ()
            return feature(self.vault, *args, **kwargs)

        return finish(self._retrying(attempt))

    def in_slices(self, feature: Callable[Concatenate[Vault, P], T], /, *args: P.args, **kwargs: P.kwargs) -> Slices[T]:
        """Like `run`, but yields progress during slow work. Other calls may run whenever this yields.

        `feature` is called again from the start after each piece of slow work, so it must have no side effects.
        """

        def attempt() -> Slices[T]:
            resume: Callable[[], None] | None = None
            while True:
                try:
                    with self._pausing():
                        if not resume:
                            return feature(self.vault, *args, **kwargs)
                        resume()
                    resume = None
                except PausedError as paused:
                    resume = partial(self._resume, paused.resume, self.vault, frozenset(self.reached))
                    yield paused.progress
                except StageNeededError as needed:
                    if self.is_live:
                        raise
                    resume = None
                    yield from self._reach(needed.stage)

        return self._retrying(attempt)

    def need(self, *stages: Stage) -> None:
        if missing := [stage for stage in stages if stage not in self.reached]:
            if self.is_live or self.may_pause:
                raise StageNeededError(max(missing))
            finish(self._reach(max(missing)))

    def another(self, transcripts: TranscriptChoice | None = None) -> "Loader":
        """A second loader of the same vault, with nothing loaded. The caller closes it."""
        return Loader(self.root, transcripts or self._transcripts, self._recover, is_live=False)

    def snapshot_shared_files(self) -> None:
        """Have the vaults that record the files which this one shares take a snapshot, if those files have changed."""
        layout, files = self._inspection.layout, self._inspection.listing.files
        shared = {path: (keeper, files.get(path)) for path in layout.outside if (keeper := layout.keeper_of(path))}
        changed = {keeper for path, (keeper, file) in shared.items() if self._shared.get(path) != (keeper, file)}
        self._shared = shared
        for keeper in changed:
            # A folder of notes is not recorded merely because a vault inside it was opened.
            if keeper.is_dir() and (keeper != layout.project or has_only_sources(keeper)):
                with (
                    suppress(PmmError),
                    closing(Loader(keeper, TranscriptChoice(are_used=False), self._recover, is_live=False)) as other,
                ):
                    if not other.run(lambda vault: vault.own_preferences.is_hidden):
                        finish(other.load(Stage.FILES, snapshot=True))

    def take_snapshot(self) -> Slices[str]:
        self.require_identity()
        if self.vault.layout.is_code_project:  # It may turn out that more of it must be in the snapshot.
            yield from self._read_commits()
        return (yield from self.vault.record_snapshot())

    def try_snapshot(self) -> Slices[bool]:
        """Take a snapshot if the user allows it, and return whether one was taken. Errors go to `vault.failures`."""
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
        """Erase protected (secret) files, under any name, from snapshots and stored sessions. Erase the index too."""
        vault = self.vault
        vault.store.purge(vault.protection, lambda path, blob: not vault.may_read(FileChange(path, "", blob)))
        vault.transcripts.purge_hidden()
        names = tuple(replace(name, is_confirmed=True) for name in self.record.earlier_names)
        self._keep(replace(self.record, earlier_names=names))
        self.erase_index()

    def deny_rename(self, path: str) -> None:
        """Show the history of `path` again, after the app wrongly guessed that it was renamed to a secret file."""
        if not any(name.path == path for name in self.record.earlier_names):
            raise PmmError(f"{path} is not taken for an earlier name of a protected file.")
        names = tuple(name for name in self.record.earlier_names if name.path != path)
        save_record(replace(self.record, earlier_names=names, not_renamed=(*self.record.not_renamed, path)))
        self.reopen()

    def require_identity(self) -> None:
        """Raise PmmError if looking up the vault's id failed, since its snapshots and transcripts are stored by id."""
        if self._identity_problem:
            raise PmmError(self._identity_problem.message)

    def reopen(self) -> None:
        """Close the vault, reread its saved record (`VaultRecord`) and rescan it, after its stored data was changed."""
        self.close()
        self.record = self._identify()
        self._store, self._inspection = SnapshotStore(self.record.id, self.root), inspect(self.root, self.record)

    def erase_index(self) -> None:
        self.close()
        erase_index(self.record.id)

    def close(self) -> None:
        if self._vault:
            self._version = self._vault.version
            self._vault.paused.clear()
            self._vault.history.close()
        if self._index:
            self._index.close()
        self._vault = self._index = None
        self.reached = set()

    def _resume(self, resume: Callable[[], object], vault: Vault, stages: frozenset[Stage]) -> None:
        if vault is self._vault and stages <= self.reached:
            resume()

    @contextmanager
    def _pausing(self) -> Iterator[None]:
        self.may_pause = True
        try:
            yield
        finally:
            self.may_pause = False

    def _retrying(self, attempt: Callable[[], Slices[T]]) -> Slices[T]:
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
            return identify(
                self.root,
                partial(find_moved, self.root, lambda: inspect(self.root, finds_sources=False).listing),
                note_times,
            )
        except PmmError as error:
            self._identity_problem = Problem(f"{error} No snapshots are taken meanwhile.")
            return first_record(self.root)

    def _inherit(self) -> bool:
        """Take over what was stored for the project under another folder. Return whether there was anything."""
        with suppress(PmmError):  # The next opening tries again.
            if not self._identity_problem and inherit(self._inspection.layout, self.record):
                self.record = self._identify()
                self._store = SnapshotStore(self.record.id, self.root)
                return True
        return False

    def _finish_interrupted_write(self) -> bool:
        try:
            return not self._inspection.listing.is_unmounted and self._recover(self._inspection, self.record)
        except PmmError as error:
            self._recovery_problem = Problem(str(error))
            return True

    def _look(self, *, afresh: bool, saved: Collection[Path] | None) -> None:
        may_have_arrived = saved is None or any(path.name == "MEMORY.md" for path in saved)
        if may_have_arrived and self._inherit():
            self.reopen()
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
        elif self._vault:
            self._vault.take_in(found)

    def _reach(self, stage: Stage) -> Slices[None]:
        # What the last load asked for is read too, so that a start-over changes no result.
        earlier = self.wanted if self._has_loaded else set()
        yield from self._read(_up_to(stage) | earlier, snapshot=False, skipping=frozenset(self.reached))

    def _read(self, stages: set[Stage], *, snapshot: bool, skipping: frozenset[Stage] = frozenset()) -> Slices[None]:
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
        if Stage.HISTORY not in skipping and left - {Stage.FILES}:
            yield from self._read_commits()
            yield from vault.read_steps()
            self.check_snapshots()
            yield self._reached_stage(Stage.HISTORY)
        if snapshot and not is_step and (yield from self.try_snapshot()):
            yield from self._read_commits()
        if Stage.CHANGES in left:
            yield from vault.read_changes()
            self.check_snapshots()
            yield self._reached_stage(Stage.CHANGES)
        vault.history.close()

    def _reached_stage(self, stage: Stage) -> Progress:
        self.reached.add(stage)
        return Progress("Loading", reached=stage)

    def _read_commits(self) -> Slices[None]:
        yield from self.vault.read_commits()
        self.check_snapshots()
        self._adopt(record_updates.after_reading_commits(self.record, self.vault))

    def check_snapshots(self) -> None:
        """Repair damaged snapshots. After a repair, or if some snapshots are gone, erase the index and reload.

        The index would otherwise still hold the text of snapshots that were dropped.
        """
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
        """If the vault's `record` has changed, save it and restart the load, since it decides which files are read."""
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


def _up_to(stage: Stage) -> set[Stage]:
    return {other for other in Stage if other <= stage}
