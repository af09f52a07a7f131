"""What is known of one vault under one set of rules. Each way to read it does only what is new."""

import os
import time
from collections.abc import Callable, Generator, Iterator
from functools import cache
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from pmm_desktop import __version__
from pmm_desktop.agents.agent import Role
from pmm_desktop.files.documents import Document
from pmm_desktop.files.folders import WatchedFolders
from pmm_desktop.files.inspection import Inspection
from pmm_desktop.files.settings import Settings, read_settings
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.change_log import ChangeLog
from pmm_desktop.history.changes import Change
from pmm_desktop.history.history import History
from pmm_desktop.history.renames import Renames
from pmm_desktop.history.revision import WORKTREE, FileChange, Revision
from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.problems import PmmError, Problem, Progress
from pmm_desktop.repair.undo_log import UndoLog
from pmm_desktop.storage.index import INDEX_VERSION, Index, digest
from pmm_desktop.storage.preferences import Preferences, VaultPreferences, load_preferences
from pmm_desktop.storage.vaults import VaultRecord
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.parsing.parser import parse
from pmm_desktop.workspace.transcripts import TranscriptChoice, Transcripts

T = TypeVar("T")


def rules_of(inspection: Inspection, record: VaultRecord) -> str:
    """A digest of everything that decides which bytes are read, and what they parse to."""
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
    )
    return digest(parts)[:16]


class Vault:
    def __init__(
        self,
        inspection: Inspection,
        record: VaultRecord,
        index: Index,
        store: SnapshotStore,
        version: int,
        choice: TranscriptChoice,
    ) -> None:
        self.layout, self.index, self.store = inspection.layout, index, store
        self.id, self.root = record.id, self.layout.root
        #: The layout's, worked out once for each path: a long history asks for every change.
        self.role = cache(self.layout.role)
        #: Rises whenever something new is found.
        self.version = version
        #: By the name of a step, such as "snapshot", why it failed. Loading went on without it.
        self.failures: dict[str, Problem] = {}
        self._states: dict[str, object] = {}
        self._hidden = {(name.path, blob) for name in record.earlier_names for blob in name.versions}
        self.tree = WorkingTree(self.layout, index)
        self.transcripts = Transcripts(self.layout, self.tree, record, choice)
        self.history = History(self.layout, self.tree, index, store, self.transcripts.store, self.may_read)
        self.change_log = ChangeLog(self.history, index)
        self.renames, self.undo_log = Renames(self.history), UndoLog(record.id)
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
    def fingerprint(self) -> str:
        """The same for as long as files, history and settings are. Empty while a file is too fresh to tell."""
        if not self.is_settled or any(not problem.file for problem in self.history.faults):
            return ""
        stamps = [
            (path, file.stamp) for files in (self.listing.files, self.listing.protected) for path, file in files.items()
        ]
        return digest(
            (stamps, self._heads, self.transcripts.edition, self.layout.agent, self.layout.name, self.settings)
        )

    @property
    def fingerprint_with_snapshots(self) -> str:
        """It also changes with each snapshot: between commits, a file can come and go and leave no other trace."""
        return (fingerprint := self.fingerprint) and f"{fingerprint} {self._last_snapshot}"

    def watched_folders(self) -> WatchedFolders:
        git = self.history.git.repository.folders if self.history.git else []
        configs = {Path(os.path.realpath(config.location)).parent for config in self.protection.configs}
        configs |= {location.parent for location in self.consulted if location.suffix != ".md" and location.exists()}
        outside = sorted(folder for folder in configs if not folder.is_relative_to(self.root))
        transcripts = [folder for folder in self.transcripts.folders if self.transcripts.are_read and folder.is_dir()]
        config_files = sorted(location for location in self.consulted if location.suffix != ".md")
        return WatchedFolders(self.listing.top_folders, git, outside, transcripts, config_files)

    def entries_at(self, path: str, revision: str) -> list[Entry] | None:
        """Those of a file at a revision or, with none, on disk. None if there is no such file."""
        if not revision:
            return self.documents[path].entries if path in self.documents else None
        data = self.history.read(path, revision)
        return None if data is None else parse(to_text(data), self.layout.agent.dialect(path))

    def text_of(self, path: str) -> str:
        """As it is on disk now. Empty if it can't be read."""
        return to_text(self.tree.read(path) or b"")

    def repaired_entries(self, since: float = 0) -> set[int]:
        """The ids of the entries that the user took out of a file through the app, and did not put back."""
        taken_out: set[int] = set()
        for summary in self.undo_log.summaries():
            taken_out.difference_update(summary.added)
            if self.undo_log.written_at(summary.write.number) >= since:
                taken_out.update(summary.removed)
        return taken_out

    def entries_put_in(self) -> dict[int, float]:
        """By its id, when the user put each entry into a file through the app."""
        log = self.undo_log
        return {entry: log.written_at(it.write.number) for it in log.summaries() for entry in it.added}

    def role_of_loss(self, removal: Change) -> Role:
        """That of its file. But what the agent writes to be replaced weighs no more than a reference note."""
        role = self.role(removal.file)
        old = removal.old_entry if role is Role.LOADED else None
        return Role.REFERENCE if old and self.layout.agent.is_passing(removal.file, old) else role

    def forgotten(self, lately: list[Change] | None = None) -> list[Change]:
        return self.change_log.forgotten(self.tree.entry_ids(), self.documents, lately)

    def lost_among(self, forgotten: list[Change]) -> dict[int, Change]:
        """By its entry's id, each removal that is no trimming on purpose."""
        return {it.record.before.id: it for it in forgotten if it.record.before and not it.expected}

    def latest_work(self) -> Revision | None:
        """The step up to which "lately" counts. A repair to a vault that has lain still does not move that."""
        steps = self.history.log.steps
        if len(steps) > 1 and steps[-1].id == WORKTREE:
            repaired = {path for summary in self.undo_log.summaries() for path in summary.paths}
            return steps[-2 if all(delta.path in repaired for delta in steps[-1].deltas) else -1]
        return next((step for step in reversed(steps) if not step.is_first_seen), steps[-1]) if steps else None

    def may_read(self, file: FileChange) -> bool:
        """Whether the version that a change leaves is the vault's, and is protected under no name, now or later."""
        if file.path.startswith(self.listing.environments):
            return False
        return (file.path, file.new) not in self._hidden and not self.protection.protects(file.path)

    def take_in(self, inspection: Inspection) -> None:
        """Take a later look at the files, with the same rules, and read the settings again."""
        self.listing, self.protection, self.config = inspection.listing, inspection.protection, inspection.config
        self.looked_at = time.time()
        self.recognised, self.consulted = inspection.recognised, inspection.consulted
        self.settings = self._or_default("settings", lambda: read_settings(self.root), Settings())
        self.preferences = self._or_default("preferences", load_preferences, Preferences())
        if self.own_preferences.always_recall:
            self.config = replace(self.config, recall_automatically=True)
        self.history.connect()
        self.note_cap()
        self.transcripts.take_in(self.own_preferences, self.protection)
        # Taken before anything is read, so that a result is never kept under a later state than it was made from.
        self._heads = repr(self.history.heads())
        self._last_snapshot = self.history.snapshots.repository.head() if self.history.snapshots else ""
        self.is_settled = all(file.stamp.is_settled for file in self.listing.files.values())
        self._note("settings", (self.config, self.settings, self.recognised))

    def read_files(self) -> Iterator[Progress]:
        yield from self.tree.update(self.listing)
        self._note("files", (self.documents, list(self.listing.problems)))

    def read_transcripts(self) -> Iterator[Progress]:
        yield from self.transcripts.read()
        self.history.kept = self.transcripts.kept
        self._note("transcripts", self.transcripts.kept.edition)

    def read_commits(self) -> Iterator[Progress]:
        self._heads = repr(self.history.heads())
        yield from self.history.read_commits()

    def read_steps(self) -> Iterator[Progress]:
        yield from self.history.read_steps()
        self._note("history", self.history.log.state)

    def read_changes(self) -> Iterator[Progress]:
        yield from self.change_log.update()
        snapshots = self.history.between_commits
        self._note("changes", (self._states.get("history"), snapshots.state, self.history.tips()))

    def record_snapshot(self) -> Generator[Progress, None, str]:
        if not self.own_preferences.snapshots:
            raise PmmError("Snapshots are switched off for this vault.")
        cap = self.preferences.snapshot_cap_mb << 20
        snapshot = yield from self.store.record(self.tree, self.layout, self.protection, cap)
        self.history.connect()
        self.note_cap()
        return snapshot

    def note_cap(self) -> None:
        """Keep a failure for as long as the snapshots are over their cap."""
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

    def _note(self, name: str, state: object) -> None:
        if name not in self._states or self._states[name] != state:
            self._states[name] = state
            self.version += 1
