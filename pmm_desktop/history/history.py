"""All that is known of a vault's past: git where there is one, and the app's snapshots."""

from collections.abc import Generator, Iterator
from contextlib import suppress

from pmm_desktop.history.ledger import Ledger
from pmm_desktop.history.presence import NOW
from pmm_desktop.history.reader import RevisionReader
from pmm_desktop.history.repository import MissingObjectError, Repository, find_repository
from pmm_desktop.history.revision import WORKTREE, Revision
from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.problems import PmmError, Problem, Progress
from pmm_desktop.storage.cache import Cache, Shelf
from pmm_desktop.vault.documents import WorkingTree
from pmm_desktop.vault.layout import Layout


class History:
    def __init__(self, layout: Layout, tree: WorkingTree, cache: Cache) -> None:
        self.store = SnapshotStore(layout)
        #: Empty until `update` has run.
        self.ledger = Ledger()
        self.git: RevisionReader | None = None
        self.snapshots: RevisionReader | None = None
        self._layout, self._tree, self._cache = layout, tree, cache
        self._ledgers: dict[RevisionReader, Ledger] = {}
        self._aside: dict[str, Revision | None] = {}
        self._failures: dict[str, Problem] = {}
        self._git_identity: object = None

    @property
    def problems(self) -> list[Problem]:
        problems = list(self._failures.values())
        if self.git and self.git.repository.is_shallow:
            problems.append(Problem("This is a shallow clone, so history starts late. Run git fetch --unshallow."))
        if any(reader and reader.met_missing_objects for reader in (self.git, self.snapshots)):
            problems.append(Problem("Some objects are missing from the repository, so history has gaps."))
        return problems

    @property
    def has_commits(self) -> bool:
        return self.git is not None and self.ledger.reader is self.git and bool(self.ledger.committed)

    def connect(self) -> None:
        """Open the repository and the snapshots, or notice that they came or went."""
        if (identity := _git_identity(self._layout)) != self._git_identity:
            self._git_identity = identity
            self.git = self._reopen("git", self.git)
        if bool(self.snapshots) != self.store.folder.exists():
            self.snapshots = self._reopen("snapshots", self.snapshots)

    def heads(self) -> tuple[object, ...]:
        """Values that change whenever the steps could. Snapshots count only where they might be the steps."""
        git = self.git.repository if self.git else None
        snapshots = self.snapshots.repository if self.snapshots and not (git and git.holds_vault()) else None
        return git and git.head(), self._git_identity, snapshots and snapshots.head()

    def update(self) -> Iterator[Progress]:
        ledger = yield from self._follow(self.git)
        if not ledger.committed and self.snapshots:
            ledger = yield from self._follow(self.snapshots)
        if ledger.reader:
            ledger.compare_with(self._tree)
        self.ledger = ledger

    def record_snapshot(self, cap: int) -> Generator[Progress, None, str]:
        snapshot = yield from self.store.record(self._tree, cap)
        self.connect()
        return snapshot

    def erase_snapshots(self) -> None:
        self.store.erase()
        self.connect()
        self._aside.clear()
        Shelf(self._cache, "snapshots", Revision).keep_only(set())
        self._cache.execute("pragma wal_checkpoint(truncate)")

    def close(self) -> None:
        for reader in filter(None, (self.git, self.snapshots)):
            reader.repository.close()

    def step_of(self, name: str) -> int:
        """The step in force at a revision as git would name it: -1 if that is before the first."""
        if name == WORKTREE:
            return NOW
        commit = self.ledger.reader.repository.resolve(name) if self.ledger.reader else ""
        if not commit:
            raise PmmError(f"This vault's history has no revision {name!r}.")
        if commit not in self.ledger.step_at:
            raise PmmError(f"{name} is not on the first-parent line of the current branch.")
        return self.ledger.step_at[commit]

    def read(self, path: str, revision: str) -> bytes | None:
        """A file as it was in a commit or snapshot, if it existed."""
        if revision == WORKTREE:
            return self._tree.read(path)
        for reader in filter(None, (self.git, self.snapshots)):
            with suppress(MissingObjectError):
                if reader is self.ledger.reader and revision in self.ledger.step_at:
                    blob = self.ledger.blob_at(path, self.ledger.step_at[revision])
                else:
                    blob = reader.repository.files(revision).get(path, "")
                return reader.repository.read(blob) if blob else None
        return None

    def describe(self, revision: str) -> Revision | None:
        for reader in filter(None, (self.git, self.snapshots)):
            with suppress(MissingObjectError):
                return reader.repository.describe(revision, "")
        return None

    def message(self, commit: str) -> str:
        with suppress(MissingObjectError):
            return self.git.repository.message(commit) if self.git else ""
        return ""

    def other_branches(self) -> Generator[Progress, None, list[Revision]]:
        """Commits off the first-parent line: other branches, the stash, and the inside of merges."""
        if not self.git:
            return []
        line = self._ledgers[self.git].step_at if self.git in self._ledgers else {}
        pending, seen, found = [*self.git.repository.tips(), *line], set(), []
        while pending:
            if (commit := pending.pop()) in seen:
                continue
            seen.add(commit)
            with suppress(MissingObjectError):
                parents = self.git.repository.parents(commit)
                pending += parents
                if commit not in line:
                    found.append((commit, parents[0] if parents else ""))
        return (yield from self._read_aside(self.git, found))

    def between_commits(self) -> Generator[Progress, None, list[Revision]]:
        """The snapshots after the first, oldest first, where they are not the steps."""
        if not self.snapshots or self.ledger.reader is self.snapshots:
            return []
        pairs, commit = [], self.snapshots.repository.head()
        with suppress(MissingObjectError):
            while commit and (parents := self.snapshots.repository.parents(commit)):
                pairs.append((commit, parents[0]))
                commit = parents[0]
        return (yield from self._read_aside(self.snapshots, pairs[::-1]))

    def _read_aside(
        self, reader: RevisionReader, commits: list[tuple[str, str]]
    ) -> Generator[Progress, None, list[Revision]]:
        for index, (commit, base) in enumerate(commits):
            if commit not in self._aside:
                self._aside[commit] = reader.revision(commit, base)
                yield Progress("Reading other branches and snapshots", index, len(commits))
        reader.save()
        return [revision for commit, _ in commits if (revision := self._aside[commit]) and revision.deltas]

    def _follow(self, reader: RevisionReader | None) -> Generator[Progress, None, Ledger]:
        if not reader:
            return Ledger()
        ledger = self._ledgers.setdefault(reader, Ledger(reader))
        if (commits := ledger.unread_commits()) is None:
            ledger = self._ledgers[reader] = Ledger(reader)
            commits = ledger.unread_commits() or []
            if reader is self.snapshots:
                Shelf(self._cache, "snapshots", Revision).keep_only(set(commits))
        yield from ledger.extend(commits)
        return ledger

    def _reopen(self, source: str, old: RevisionReader | None) -> RevisionReader | None:
        if old:
            self._ledgers.pop(old, None)
            if self.ledger.reader is old:
                self.ledger = Ledger()
            old.repository.close()
        self._failures.pop(source, None)
        repository: Repository | None = None
        try:
            repository = find_repository(self._layout) if source == "git" else self.store.open()
        except PmmError as error:
            self._failures[source] = Problem(str(error))
        return RevisionReader(repository, self._layout, self._tree, self._cache) if repository else None


def _git_identity(layout: Layout) -> object:
    """Changes when a repository is made, removed, replaced or deepened."""
    for folder in (layout.root, *layout.root.parents):
        with suppress(OSError):
            shallow = folder / ".git" / "shallow"
            return folder, (folder / ".git").stat().st_ino, shallow.is_file() and shallow.read_bytes()
    return None
