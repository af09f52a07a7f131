"""A vault's history, combined from its git repository (if it has one), the app's snapshots and the transcripts."""

from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from pmm_desktop.agents.agent import is_outside
from pmm_desktop.agents.repositories import top_of
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.commits import CommitReader
from pmm_desktop.history.deltas import DeltaStore
from pmm_desktop.history.joined_line import JoinedLine
from pmm_desktop.history.line import LineReader
from pmm_desktop.history.presence import NOW
from pmm_desktop.history.repository import MissingObjectError, Repository, find_repository
from pmm_desktop.history.revision import WORKTREE, FileChange, MayRead, Revision, revision_of
from pmm_desktop.history.revision_log import Checkpoint, LogSource, RevisionLog
from pmm_desktop.history.sessions.model import Access, KeptSessions
from pmm_desktop.history.sessions.store import SessionStore
from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.history.woven_line import WovenLine
from pmm_desktop.problems import PmmError, Problem, Progress
from pmm_desktop.storage.index import CacheTable, Index
from pmm_desktop.text.phrasing import count, first_and_others


class History:
    """A vault's history, as a series of steps: the revisions that changed its files.

    To load or update it, call `connect`, `read_commits` and `read_steps` in that order. Each reads only what is new.
    After them, `read_between_commits` and `read_other_branches` load the revisions that are not steps.
    """

    def __init__(
        self,
        layout: Layout,
        tree: WorkingTree,
        index: Index,
        store: SnapshotStore,
        sessions: SessionStore,
        may_read: MayRead,
    ) -> None:
        #: The steps: git's first-parent line or, if git has none of the vault's files, the snapshots and transcripts.
        self.log = RevisionLog()
        #: If the steps come from git, this is the finer history that the snapshots and transcripts give.
        self.between_commits = RevisionLog()
        #: The commits that changed the vault but are not on the first-parent line.
        self.other_branches: list[Revision] = []
        #: The git repositories that hold any of the vault's files, by their top folders.
        self._gits: dict[Path, CommitReader] = {}
        self._joined: JoinedLine | None = None
        self.snapshots: CommitReader | None = None
        self.sessions = sessions
        #: The stored sessions, as far as they may be read. The caller sets this before `read_commits`.
        self.kept = KeptSessions()
        self.woven = WovenLine(sessions, tree, index)
        self.layout, self._tree, self._index, self._store, self._may_read = layout, tree, index, store, may_read
        self._deltas: DeltaStore | None = None
        self._logs: dict[LineReader, RevisionLog] = {}
        self._failures: dict[str, Problem] = {}
        self._git_identity: dict[Path, object] = {}
        self._top: Path | None = None
        self._branches_read_at: object = None

    @property
    def deltas(self) -> DeltaStore:
        """The store of differences between file versions. It is loaded on first use, as many queries don't need it."""
        self._deltas = self._deltas or DeltaStore(self.layout, self._tree, self._index)
        return self._deltas

    @property
    def git(self) -> CommitReader | None:
        """The repository that the vault's root lies in."""
        return self._gits.get(self._top) if self._top else None

    @property
    def gits(self) -> list[CommitReader]:
        """The root's repository, and those of the instruction files outside."""
        return list(self._gits.values())

    def git_at(self, top: Path) -> CommitReader | None:
        return self._gits.get(top)

    @property
    def readers(self) -> list[LineReader]:
        return [reader for reader in (*self.gits, self.woven if self.woven.line else None, self.snapshots) if reader]

    @property
    def problems(self) -> list[Problem]:
        return self.temporary_problems + ([_gap_problem(gaps)] if (gaps := self.woven.weave.gaps) else [])

    @property
    def temporary_problems(self) -> list[Problem]:
        """Return the problems with reading history that can be fixed with no change to a note, like a shallow clone."""
        problems = list(self._failures.values())
        if self.git and self.git.repository.is_shallow:
            problems.append(Problem("This is a shallow clone, so history starts late. Run git fetch --unshallow."))
        if any(reader.met_missing_objects for reader in self.readers):
            problems.append(Problem("Some objects are missing from the repository, so history has gaps."))
        return problems + list(self._other_repositories())

    @property
    def has_commits(self) -> bool:
        return self.log.is_in_git

    @property
    def is_in_git(self) -> bool:
        return self.git is not None and self.git.repository.holds_vault()

    def connect(self) -> None:
        """Open the git repository and the snapshots. Call it again to notice that either was created or removed."""
        self._top = top_of(self.layout.root)
        # A repository that holds none of the sources is never asked, since its history may be long.
        inner = (Path(path).parent for path, source in self.layout.outside.items() if not source.keeper)
        project = self.layout.project if self.layout.source_folders else None
        tops = filter(None, (self._top, *map(top_of, {*inner, *filter(None, [project])})))
        identity = {top: _git_identity(top) for top in sorted(set(tops))}
        for top in self._git_identity.keys() | identity.keys():
            if identity.get(top) != self._git_identity.get(top):
                find = partial(find_repository, self.layout, top if top in identity else None)
                if reader := self._reopen(f"git {top}", self._gits.pop(top, None), find):
                    self._gits[top] = reader
        self._git_identity, self._gits = identity, dict(sorted(self._gits.items()))
        if bool(self.snapshots) != self._store.exists:
            self.snapshots = self._reopen("snapshots", self.snapshots, self._store.open)

    def heads(self) -> tuple[object, ...]:
        """Return a cache key for the history: git's HEAD and, for a vault that is not in git, the latest snapshot."""
        snapshots = None if self.is_in_git else self.snapshots
        return self._git_identity, *(reader and reader.repository.head() for reader in (*self.gits, snapshots))

    def tips(self) -> list[str]:
        return [tip for git in self.gits for tip in git.repository.tips()]

    def branch(self, tip: str) -> Iterator[str]:
        """Yield a side branch's commit ids, from `tip` back to where it forked. Call `read_other_branches` first."""
        for git in self.gits:
            while tip not in self.log.step_at and (commit := git.stored.get(tip)):
                yield tip
                tip = commit.first_parent

    def read_commits(self) -> Iterator[Progress]:
        for reader in filter(None, (*self.gits, self.snapshots)):
            yield from reader.follow_head()
        self._failures.pop("transcripts", None)
        try:
            yield from self.woven.update(self.kept, self.git, self.snapshots)
        except PmmError as error:
            self._failures["transcripts"] = Problem(str(error))

    def read_steps(self) -> Iterator[Progress]:
        log = yield from self._follow(self._line_with_sources() or self.git)
        if not log.committed and self._own_line:
            log = yield from self._follow(self._own_line)
        if log.source:
            yield from log.compare_with(self._tree)
        self.log = log
        self._drop_drafts()

    def read_between_commits(self) -> Iterator[Progress]:
        if self._own_line and self._logs.get(self._own_line) is not self.log:
            log = yield from self._follow(self._own_line)
            yield from log.compare_with(self._tree)
            self.between_commits = log
            self._drop_drafts()
        elif self.between_commits.source:
            self.between_commits = RevisionLog()

    def read_other_branches(self) -> Iterator[Progress]:
        state = self.gits, self.heads(), self.tips()
        if state == self._branches_read_at:
            return
        revisions = []
        for git in self.gits:
            commits = yield from git.other_commits()
            files = {commit.id: [*filter(self._may_read_both, commit.files)] for commit in commits}
            pairs = dict.fromkeys(file for changed in reversed(files.values()) for file in changed)
            yield from self.deltas.compare(git.repository, [(f.path, [f.old, f.new]) for f in pairs])
            for commit in commits:
                if found := tuple(filter(None, (self.deltas.find(f.path, f.old, f.new) for f in files[commit.id]))):
                    revisions.append(revision_of(commit, found))
        self.other_branches, self._branches_read_at = revisions, state

    def close(self) -> None:
        """Release the repositories' open files and caches. They are opened again when they are next read."""
        for reader in self.readers:
            reader.repository.close()

    def steps_with_requests(self) -> list[Revision]:
        """Return the time slider's revisions. If a tool call made one, its message also quotes the user's request.

        For example: `Edited MEMORY.md: “remember my address”`. Nothing is added if the vault has git commits.
        """
        calls, steps = self.woven.weave.calls, self.log.steps
        if not calls or self.has_commits:
            return steps
        asked = (call.request if (call := calls.get(step.id)) else "" for step in steps)
        return [
            replace(step, message=f"{step.message}: “{why}”") if why else step
            for step, why in zip(steps, asked, strict=True)
        ]

    def step_of(self, name: str) -> int:
        """Resolve a revision name, such as `HEAD~2`, to an index into `log.steps` (the revisions that changed files).

        A commit that didn't change the vault gives the step before it, or -1 if there is none. `WORKTREE` gives `NOW`.
        Raises PmmError if `name` is not on the current branch's first-parent chain.
        """
        if name == WORKTREE:
            return NOW
        commit = self.log.source.reader.repository.resolve(name) if self.log.source else ""
        if not commit:
            raise PmmError(f"This vault's history has no revision {name!r}.")
        if commit not in self.log.step_at:
            raise PmmError(f"{name} is not on the first-parent line of the current branch.")
        return self.log.step_at[commit]

    def read(self, path: str, revision: str) -> bytes | None:
        """Return a file's bytes at a revision, or None if the file didn't exist then or may not be read."""
        if revision == WORKTREE:
            return self._tree.read(path)
        joined = [self._joined] if self._joined and revision in self.log.step_at else []
        for reader in (*joined, *self.readers):
            with suppress(MissingObjectError):
                if self._logs.get(reader) is self.log and revision in self.log.step_at:
                    blob = self.log.blob_at(path, self.log.step_at[revision])
                else:
                    blob = reader.repository.files(revision).get(path, "")
                return reader.repository.read(blob) if blob and self._may_read(FileChange(path, "", blob)) else None
        return None

    def describe(self, revision: str) -> Revision | None:
        for reader in self.readers:
            with suppress(MissingObjectError):
                return revision_of(reader.repository.describe(revision))
        return None

    def message(self, commit: str) -> str:
        for git in self.gits:
            with suppress(MissingObjectError):
                return git.repository.message(commit)
        return ""

    @property
    def _own_line(self) -> LineReader | None:
        return self.woven if self.woven.line else self.snapshots

    def _line_with_sources(self) -> JoinedLine | None:
        """Return a line that adds the commits of instruction files to the notes' history, if the two lie apart."""
        if not self.layout.source_folders:
            return None
        paths = {git: {file.path for commit in git.line for file in commit.files} for git in self.gits}
        has_notes = self.git and not all(map(is_outside, paths[self.git]))
        parts: list[LineReader] = [git for git in self.gits if paths[git]]
        own = None if has_notes else self._own_line
        committed = frozenset(path for changed in paths.values() for path in changed if is_outside(path))
        if not parts or (parts == [self.git] and not own):
            self._joined = None
        elif not self._joined or self._joined.basis != (parts, own, committed):
            self._logs = {reader: log for reader, log in self._logs.items() if reader is not self._joined}
            self._joined = JoinedLine(parts, own, committed)
        return self._joined

    def _other_repositories(self) -> Iterator[Problem]:
        """Yield a problem for each nested repository and unfetched submodule, since their commits are not read."""
        listing = self._tree.listing
        if not self.git or not (listing.repositories or listing.empty_folders):
            return
        for folder in listing.repositories:
            if any(path.startswith(folder) for path in listing.files):
                message = "It has a repository of its own, so its files are read and their commits are not."
                yield Problem(f"{message} Open this folder to see them.", folder)
        for folder in filter(self.git.repository.is_submodule, listing.empty_folders):
            message = "Not read: it is a submodule that has not been fetched. Run git submodule update --init."
            yield Problem(message, folder)

    def _may_read_both(self, file: FileChange) -> bool:
        return self._may_read(file) and self._may_read(FileChange(file.path, file.new, file.old))

    def _follow(self, reader: LineReader | None) -> Generator[Progress, None, RevisionLog]:
        if not reader:
            return self.log if not self.log.source else RevisionLog()
        if (log := self._logs.get(reader)) is None or not log.leads_to(reader.line):
            checkpoints = CacheTable(self._index, "steps", Checkpoint)
            name = "git" if reader is self.git else "woven" if reader is self.woven else "snapshots"
            name = reader.name if isinstance(reader, JoinedLine) else name
            log = self._logs[reader] = RevisionLog(LogSource(name, reader, self.deltas, self._may_read, checkpoints))
        yield from log.extend(reader.line)
        return log

    def _drop_drafts(self) -> None:
        if self._deltas:
            self._deltas.drop_drafts(but=self.log.drafts | self.between_commits.drafts)

    def _reopen(
        self, name: str, old: CommitReader | None, find: Callable[[], Repository | None]
    ) -> CommitReader | None:
        if old:
            if self._logs.pop(old, None) is self.log:
                self.log = RevisionLog()
            old.repository.close()
        self._failures.pop(name, None)
        try:
            repository = find()
        except PmmError as error:
            self._failures[name] = Problem(str(error))
            return None
        return CommitReader(repository, self._index) if repository else None


def _gap_problem(gaps: list[Access]) -> Problem:
    where = first_and_others(*dict.fromkeys(access.path for access in gaps))
    return Problem(
        f"History has no step for {count(len(gaps), 'edit')} of {where}: the text around "
        f"{'them' if gaps[1:] else 'it'} is in no transcript, so that version can't be rebuilt exactly."
    )


def _git_identity(top: Path) -> object:
    """Return a value that changes when a repository is replaced or unshallowed."""
    with suppress(OSError):
        shallow = top / ".git" / "shallow"
        return (top / ".git").stat().st_ino, shallow.is_file() and shallow.read_bytes()
    return None
