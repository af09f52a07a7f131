"""What has been read of one vault: its notes, settings, transcripts and history."""

import os
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop import __version__
from pmm_desktop.agents.agent import is_outside
from pmm_desktop.files.documents import Document
from pmm_desktop.files.folders import WatchedFolders
from pmm_desktop.files.inspection import Inspection
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.settings import Settings, read_settings
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.change_log import ChangeLog
from pmm_desktop.history.history import History
from pmm_desktop.history.renames import Renames
from pmm_desktop.history.revision import WORKTREE, FileChange, Revision
from pmm_desktop.history.sessions.model import TranscriptStatus
from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.memo import Memo
from pmm_desktop.problems import PmmError, Problem, Progress, Stage
from pmm_desktop.storage.index import INDEX_VERSION, Index, digest
from pmm_desktop.storage.preferences import Preferences, VaultPreferences, load_preferences
from pmm_desktop.storage.proposals import ProposalStore
from pmm_desktop.storage.undo_log import UndoLog
from pmm_desktop.storage.vaults import VaultRecord
from pmm_desktop.text.decoding import readable, to_text
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.parsing.parser import parse
from pmm_desktop.vault.transcripts import TranscriptChoice, Transcripts

if TYPE_CHECKING:
    from pmm_desktop.vault.loader import Loader

T = TypeVar("T")


class Heads(Struct, frozen=True):
    """The ids of a vault's newest commit, snapshot and branch tips, as of its last scan. They go into cache keys."""

    #: The end of the line of steps.
    line: str
    #: The last snapshot. Between two commits, a file can come and go and leave no other trace.
    snapshot: str
    branches: list[str]


def rules_of(inspection: Inspection, record: VaultRecord) -> str:
    """Return a hash of all the settings that decide which of a vault's files are read, and how they are parsed."""
    layout, hidden = inspection.layout, [(name.path, name.versions) for name in record.earlier_names]
    parts = (
        __version__,
        INDEX_VERSION,
        layout.root.as_uri(),  # A repository or a config.md above the vault sees it by its path.
        # Dialects hold in the agent's folders. An agent that has none can gain a folder and keep its index.
        sorted(layout.agent.dialects),
        layout.agent.folders if layout.agent.dialects else (),
        layout.journals,
        layout.is_code_project,
        inspection.protection.names,
        hidden,
        inspection.listing.environments,
        layout.redaction,
        layout.has_only_sources,
        # These decide which outside files of each commit are stored.
        layout.source_folders,
        [path for path, source in layout.outside.items() if source.importer and not source.keeper],
        [(place.folder, place.pattern) for agent in layout.agents for place in agent.source_places if not place.keeper],
    )
    return digest(parts)[:16]


class Vault:
    """The loaded data of one vault. Before reading from it, call `need` with the `Stage` of loading that you require.

    The loader replaces the vault when the rules for reading it change, so don't keep a reference to one.
    """

    def __init__(
        self,
        loader: "Loader",
        inspection: Inspection,
        index: Index,
        store: SnapshotStore,
        version: int,
        choice: TranscriptChoice,
    ) -> None:
        record = loader.record
        self.loader, self.layout, self.index, self.store = loader, inspection.layout, index, store
        self.id, self.root = record.id, self.layout.root
        #: The role of a path. It is cached, since a long history asks for it at every change.
        self.role = cache(self.layout.role)
        #: Rises whenever something new is read.
        self.version = version
        self._stage_versions = dict.fromkeys(Stage, version)
        #: For `cache.py`: each feature's latest result, and the slow features that are half done.
        self.results = Memo[object, Any]()
        self.paused: dict[object, tuple[object, Generator[Progress, None, Any]]] = {}
        #: By the name of a step, such as "snapshot", why it failed. Loading went on without it.
        self.failures: dict[str, Problem] = {}
        #: Whether every file is old enough for its stamp to be trusted.
        self.is_settled = False
        self._files_stamp = ""
        self._states: dict[str, object] = {}
        self._hidden = {(name.path, blob) for name in record.earlier_names for blob in name.versions}
        self.tree = WorkingTree(self.layout, index)
        self.transcripts = Transcripts(self.layout, self.tree, record, choice)
        self.history = History(self.layout, self.tree, index, store, self.transcripts.store, self.may_read)
        self.change_log = ChangeLog(self.history, index)
        self.renames, self.undo_log = Renames(self.history), UndoLog(record.id)
        self.proposals = ProposalStore(record.id)
        self.take_in(inspection)

    @property
    def documents(self) -> dict[str, Document]:
        return self.tree.documents

    @property
    def own_preferences(self) -> VaultPreferences:
        return self.preferences.of(self.root)

    @property
    def problems(self) -> list[Problem]:
        general = [*self.failures.values(), *filter(None, [self.index.problem, self.store.problem])]
        return general + self.transcripts.problems + self.history.problems + self.listing.problems + self.tree.problems

    @property
    def transcript_status(self) -> TranscriptStatus:
        return self.transcripts.status(are_steps=bool(self.history.woven.line) and not self.history.has_commits)

    @property
    def step_name(self) -> str:
        """The word that the user sees for one revision of this vault: "commit", "snapshot" or "version"."""
        if self.history.has_commits:
            return "commit"
        has_commits_too = any(step.is_in_git for step in self.history.log.committed)
        return "version" if self.history.woven.line or has_commits_too else "snapshot"

    def need(self, *stages: Stage) -> None:
        """Load the stages that are missing. In background work, raise StageNeededError instead, for a retry."""
        self.loader.need(*stages)

    def need_wanted_history(self) -> None:
        """Ensure that the vault's files are loaded, and its history too unless the last `Loader.load` left it out."""
        self.need(Stage.FILES, *self.loader.wanted & {Stage.HISTORY})

    def version_of(self, stage: Stage) -> int:
        """Return the version number of a loading stage's data. It rises when that stage or an earlier one changes."""
        return max(version for other, version in self._stage_versions.items() if other <= stage)

    def stamp_of(self, stage: Stage) -> str:
        """Return a cache key for the data of a loading stage, without loading it. The key is the same in every process.

        It is "" when no key can be trusted: a file was saved a moment ago, or history has a temporary problem.
        """
        if not self.is_settled or (
            stage > Stage.FILES and any(not fault.file for fault in self.history.temporary_problems)
        ):
            return ""
        if not self._files_stamp:
            listed = (*self.listing.files.items(), *self.listing.protected.items())
            stamps = [(path, file.stamp) for path, file in listed]
            unread = self.listing.problems, self.listing.empty_folders
            self._files_stamp = digest((stamps, unread, self.layout.agents, self.layout.name, self.settings))
        heads = {Stage.FILES: None, Stage.HISTORY: self.heads.line, Stage.CHANGES: self.heads}[stage]
        return digest((self._files_stamp, self.transcripts.edition, heads))

    def watched_folders(self) -> WatchedFolders:
        git = [folder for reader in self.history.gits for folder in reader.repository.folders]
        configs = {Path(os.path.realpath(config.location)).parent for config in self.protection.configs}
        configs |= {location.parent for location in self.consulted if location.suffix != ".md" and location.exists()}
        configs |= {Path(file.location).parent for path, file in self.listing.files.items() if is_outside(path)}
        configs |= set(filter(Path.is_dir, _folders_for_new_sources(self.layout)))
        scanned = self.listing.top_folders
        outside = sorted(at for at in configs - {self.root} if not any(map(at.is_relative_to, scanned)))
        transcripts = [folder for folder in self.transcripts.folders if self.transcripts.are_read and folder.is_dir()]
        config_files = sorted(location for location in self.consulted if location.suffix != ".md")
        return WatchedFolders(self.listing.top_folders, git, outside, transcripts, config_files)

    def entries_at(self, path: str, revision: str) -> list[Entry] | None:
        """A file's entries (such as paragraphs) at `revision`, or now if that is "". None if there is no such file."""
        if not revision:
            return self.documents[path].entries if path in self.documents else None
        data = self.history.read(path, revision)
        return None if data is None else parse(to_text(data), self.layout.agent.dialect(path))

    def text_of(self, path: str) -> str:
        """A note's text as it is on disk now. Empty if it can't be read."""
        return to_text(self.tree.read(path) or b"")

    def entries_taken_out(self) -> dict[int, float]:
        """The time at which the user removed each entry through the app, by entry id, unless they put it back."""
        taken_out: dict[int, float] = {}
        for summary in self.undo_log.summaries():
            for entry in summary.added:
                taken_out.pop(entry, None)
            gone = set(summary.removed) - set(summary.added)  # The rest were moved to another note.
            taken_out |= dict.fromkeys(gone, self.undo_log.written_at(summary.write.number))
        return taken_out

    def entries_put_in(self) -> dict[int, float]:
        """The time at which the user added or restored each entry through the app, by entry id."""
        log = self.undo_log
        return {entry: log.written_at(repair.write.number) for repair in log.summaries() for entry in repair.added}

    def latest_work(self) -> Revision | None:
        """Return the revision in which the notes were last worked on, or None if there is no history.

        Uncommitted changes count, unless they are all repairs made through the app. With no uncommitted changes,
        revisions that only record files as first found, such as a first snapshot, count only as a last resort.
        """
        steps = self.history.log.steps
        if len(steps) > 1 and steps[-1].id == WORKTREE:
            are_repairs = self.are_as_repaired({delta.path for delta in steps[-1].deltas})
            return steps[-2 if are_repairs else -1]
        return next((step for step in reversed(steps) if not step.is_first_seen), steps[-1]) if steps else None

    def are_as_repaired(self, paths: set[str]) -> bool:
        """Return whether each of these notes is exactly as a repair, or its undo, left it."""
        edits = self.undo_log.edits_of(paths)
        untouched = {edit.path for edit in edits if (edit.after and readable(edit.after)) == self.tree.read(edit.path)}
        return untouched == paths

    def may_read(self, file: FileChange) -> bool:
        """Return whether the app may read a past file version.

        It may not if the file is protected (secret), was later renamed to such a file, or is in a virtual environment.
        """
        if file.path.startswith(self.listing.environments):
            return False
        if is_outside(file.path) and not self.layout.records(file.path):
            return False
        return (file.path, file.new) not in self._hidden and not self.protection.protects(file.path)

    def take_in(self, inspection: Inspection) -> None:
        """Switch to the result of a new scan of the files, and read the settings and preferences again."""
        self.listing, self.protection, self.config = inspection.listing, inspection.protection, inspection.config
        self.looked_at = time.time()
        self.recognised, self.consulted = inspection.recognised, inspection.consulted
        self.settings = self._or_default("settings", lambda: read_settings(self.root), Settings())
        self.preferences = self._or_default("preferences", load_preferences, Preferences())
        if self.own_preferences.always_recall:
            self.config = replace(self.config, recall_automatically=True)
        self.history.connect()
        self.note_cap()
        self.transcripts.take_in(self.preferences, self.protection)
        self._note_heads()
        self._files_stamp = ""
        #: False from a new look at the files until they have been read. Until then, results are of the old ones.
        self.has_read_files = False
        self.is_settled = all(file.stamp.is_settled for file in self.listing.files.values())
        self._note(Stage.FILES, "settings", (self.config, self.settings, self.recognised))

    def read_files(self) -> Iterator[Progress]:
        yield from self.tree.update(self.listing)
        self._note(Stage.FILES, "files", (self.documents, [*self.listing.problems, *self.tree.problems]))
        self.has_read_files = True

    def read_transcripts(self) -> Iterator[Progress]:
        yield from self.transcripts.read()
        self.history.kept = self.transcripts.kept
        self._note(Stage.FILES, "transcripts", self.transcripts.kept.edition)

    def read_commits(self) -> Iterator[Progress]:
        self._note_heads()
        yield from self.history.read_commits()

    def read_steps(self) -> Iterator[Progress]:
        yield from self.history.read_steps()
        self._note(Stage.HISTORY, "history", self.history.log.state)

    def read_changes(self) -> Iterator[Progress]:
        yield from self.change_log.update()
        snapshots = self.history.between_commits
        self._note(Stage.CHANGES, "changes", (self._states.get("history"), snapshots.state, self.history.tips()))

    def record_snapshot(self) -> Generator[Progress, None, str]:
        if not self.own_preferences.snapshots:
            raise PmmError("Snapshots are switched off for this vault.")
        cap = self.preferences.snapshot_cap_mb << 20
        snapshot = yield from self.store.record(self.tree, self.layout, self.protection, cap)
        self.history.connect()
        self.note_cap()
        return snapshot

    def note_cap(self) -> None:
        """Report a problem for as long as the snapshots are over their size cap."""
        self.failures.pop("cap", None)
        if problem := self.store.cap_problem(self.preferences.snapshot_cap_mb << 20):
            self.failures["cap"] = problem

    def _or_default(self, name: str, read: Callable[[], T], default: T) -> T:
        self.failures.pop(name, None)
        try:
            return read()
        except PmmError as error:
            self.failures[name] = Problem(str(error))
            return default

    def _note_heads(self) -> None:
        """Set `heads` to the newest commit and snapshot ids. Call before reading, or old data gets a new cache key."""
        history = self.history
        snapshot = history.snapshots.repository.head() if history.snapshots else ""
        self.heads = Heads(repr(history.heads()), snapshot, history.tips())

    def _note(self, stage: Stage, name: str, state: object) -> None:
        if name not in self._states or self._states[name] != state:
            self._states[name] = state
            self.version += 1
            self._stage_versions[stage] = self.version


def _folders_for_new_sources(layout: Layout) -> Iterator[Path]:
    """Yield the folders in which a new instruction file would appear."""
    for place in (place for agent in layout.agents for place in agent.source_places):
        yield from (Path(place.folder, inner) for inner in ("", "rules", ".claude", ".claude/rules"))


def repairs(vault: Vault) -> object:
    """Return a cache key, for use with `cached`, that changes when the user makes or undoes a repair."""
    return vault.undo_log.stamp()


def proposals(vault: Vault) -> object:
    """Return a cache key that changes when a proposal is made or decided."""
    return vault.proposals.stamp()


def git_index(vault: Vault) -> object:
    """Return the modification times of git's indexes, as a cache key: the tracked files can change with no commit."""
    with suppress(OSError):
        return [os.stat(git.repository.folders[0] / "index").st_mtime_ns for git in vault.history.gits]
    return None


def every_branch(vault: Vault) -> object:
    """Return a cache key for all of a vault's history: branches, snapshots and transcripts, but not the files on disk.

    Other branches are read only on demand, so the key has their tips both at the last scan and now.
    """
    return vault.heads, vault.history.tips(), repr(vault.history.heads()), vault.transcripts.edition
