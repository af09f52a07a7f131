"""A vault's revisions in order, numbered as "steps", and the steps at which each file and entry existed."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.deltas import DeltaStore
from pmm_desktop.history.line import LineReader
from pmm_desktop.history.presence import NEVER, Presence, closed, opened
from pmm_desktop.history.revision import WORKTREE, Commit, Delta, MayRead, Revision, RevisionKind, revision_of, zone_at
from pmm_desktop.problems import Progress
from pmm_desktop.storage.index import CacheTable
from pmm_desktop.text.parsing.entry import Entry, EntryKey, bears_on_graph

#: A checkpoint is saved after this many new commits. Fewer are quicker to process again than to save.
_COMMITS_TO_A_CHECKPOINT = 200
_PENDING = {
    RevisionKind.COMMIT: "Uncommitted changes",
    RevisionKind.SNAPSHOT: "Since the last snapshot",
    **dict.fromkeys((RevisionKind.CALL, RevisionKind.SEEN), "Since then, in no transcript"),
}


class EntryLife(Struct, gc=False):
    #: The entry as it was when it was last added.
    entry: Entry
    presence: Presence
    copies: int = 1


class Checkpoint(Struct, frozen=True):
    """A saved state of a `RevisionLog`, from which a new process continues without processing every commit again."""

    committed: list[Revision]
    step_at: dict[str, int]


class LogSource(Struct, frozen=True):
    #: The key under which the log's checkpoint is stored.
    name: str
    reader: LineReader
    deltas: DeltaStore
    may_read: MayRead
    checkpoints: CacheTable[Checkpoint]


class RevisionLog:
    """A vault's "steps": each commit or snapshot that changed its files, oldest first, then any uncommitted work."""

    def __init__(self, source: LogSource | None = None) -> None:
        #: None for the empty log of a vault with no history.
        self.source = source
        self.committed: list[Revision] = []
        self.pending: Revision | None = None
        #: By commit id, oldest first, the number of the last step at or before that commit (-1 before the first step).
        self.step_at: dict[str, int] = {}
        #: By path, the blob id of each file's last readable version.
        self._files: dict[str, str] = {}
        self._deltas: dict[str, list[tuple[int, Delta]]] = defaultdict(list)
        self._uncommitted: dict[str, Delta] = {}
        self._are_all_commits = True
        #: How many commits the stored checkpoint has.
        self._checkpointed = 0
        #: The keys of the deltas from the last commit to the disk, whether or not they change any text.
        self.drafts: set[int] = set()

    @property
    def is_in_git(self) -> bool:
        return bool(self.committed) and self._are_all_commits

    @property
    def steps(self) -> list[Revision]:
        return [*self.committed, self.pending] if self.pending else self.committed

    @property
    def paths(self) -> set[str]:
        """The paths of all the files that existed at any revision in this log."""
        return self._deltas.keys() | self._uncommitted.keys()

    @property
    def state(self) -> object:
        """A value to use as a cache key, which changes whenever the log's revisions change."""
        return self, len(self.committed), self.pending

    def precedes(self, first: Revision, second: Revision) -> bool:
        """Return whether `first` came before `second`. Times can tie, so they decide only outside this log."""
        if first.id in self.step_at and second.id in self.step_at:
            return self.step_at[first.id] < self.step_at[second.id]
        return second.id == WORKTREE or first.timestamp <= second.timestamp

    def leads_to(self, line: list[Commit]) -> bool:
        """Return whether the chain of commits `line` starts with this log's commits, so history was not rewritten."""
        return _leads_to(self.step_at, line)

    def extend(self, line: list[Commit]) -> Iterator[Progress]:
        assert self.source
        reader, deltas = self.source.reader, self.source.deltas
        if not self.step_at and not reader.met_missing_objects:
            self._resume(self.source.checkpoints.get(self.source.name), line)
        commits = [(commit, [*filter(self.source.may_read, commit.files)]) for commit in line[len(self.step_at) :]]
        series: dict[str, list[str]] = {}
        for _, files in commits:
            for file in files:
                series.setdefault(file.path, [self._files.get(file.path, "")]).append(file.new)
        if not (yield from deltas.compare(reader.repository, list(series.items()))):
            reader.met_missing_objects = True
        for commit, files in commits:
            # A file whose new version can't be read keeps its last version, but the commit still counts as a step.
            found = [deltas.find(file.path, self._files.get(file.path, ""), file.new) for file in files]
            if any(found) or any(file.new for file in files):
                self._append(revision_of(commit, tuple(filter(None, found))))
            self.step_at[commit.id] = len(self.committed) - 1
        if len(self.step_at) - self._checkpointed >= _COMMITS_TO_A_CHECKPOINT and not reader.met_missing_objects:
            self.source.checkpoints.put(self.source.name, Checkpoint(self.committed, self.step_at))
            self._checkpointed = len(self.step_at)

    def compare_with(self, tree: WorkingTree) -> Iterator[Progress]:
        """Compare the last commit with the files on disk, and end the log with a revision for any uncommitted work."""
        assert self.source
        reader, deltas, documents = self.source.reader, self.source.deltas, tree.recorded
        blobs = {path: d.blob for path, d in documents.items() if d.blob != self._files.get(path)}
        gone = self._files.keys() - documents.keys()
        blobs |= {path: "" for path in gone if not tree.listing.is_unread(path)}
        series = [(path, [self._files.get(path, ""), blob]) for path, blob in sorted(blobs.items())]
        if not (yield from deltas.compare(reader.repository, series, as_drafts=True)):
            reader.met_missing_objects = True
        found = [delta for path, (old, new) in series if (delta := deltas.find(path, old, new))]
        self.drafts = {delta.key for delta in found}
        self._uncommitted = {delta.path: delta for delta in found if not delta.is_same_text}
        self.pending = self._pending(tree) if self._uncommitted else None

    def step_of(self, revision: str) -> int:
        """Return the index in `steps` of a commit id or `WORKTREE` (uncommitted work), or -1 if there is none.

        A commit that changed none of the vault's files gets the index of the last commit before it that did.
        """
        return len(self.committed) if revision == WORKTREE else self.step_at.get(revision, -1)

    def deltas(self, path: str) -> list[tuple[int, Delta]]:
        """Return the diffs of one file, oldest first, each with the position of its revision in `steps`."""
        committed = self._deltas.get(path, [])
        pending = self._uncommitted.get(path)
        return [*committed, (len(self.committed), pending)] if pending else committed

    def blob_at(self, path: str, step: int) -> str:
        return next((delta.new for at, delta in reversed(self.deltas(path)) if at <= step), "")

    def file_presence(self, path: str) -> Presence:
        presence = NEVER
        for step, delta in self.deltas(path):
            if not delta.old:
                presence = opened(presence, step)
            elif not delta.new:
                presence = closed(presence, step)
        return presence

    def lives(self, path: str) -> dict[EntryKey, EntryLife]:
        """Return when each entry of a file, past or present, existed. Covers only entries that the graph uses."""
        lives: dict[EntryKey, EntryLife] = {}
        for step, delta in self.deltas(path):
            if not delta.bears_on_graph:
                continue
            assert self.source
            entries = self.source.deltas.entries(delta.key)
            for entry in filter(bears_on_graph, entries.added):
                if (life := lives.get(key := (entry.kind, entry.text))) and life.copies:
                    life.copies += 1
                else:
                    lives[key] = EntryLife(entry, opened(life.presence if life else NEVER, step))
            for entry in filter(bears_on_graph, entries.removed):
                if (life := lives.get(entry.key)) and life.copies:
                    life.copies -= 1
                    if not life.copies:
                        life.presence = closed(life.presence, step)
        return lives

    def _pending(self, tree: WorkingTree) -> Revision:
        files = tree.listing.files
        saved = [files[path].stamp.modified_ns // 10**9 for path in self._uncommitted if path in files]
        when = max([*saved, *(step.timestamp for step in self.committed[-1:])])
        base = next(reversed(self.step_at), "")
        message = _PENDING[self.committed[-1].kind if self.committed else RevisionKind.COMMIT]
        return Revision(WORKTREE, base, when, zone_at(when), "", message, deltas=tuple(self._uncommitted.values()))

    def _resume(self, checkpoint: Checkpoint | None, line: list[Commit]) -> None:
        if checkpoint and _leads_to(checkpoint.step_at, line):
            self.step_at, self._checkpointed = checkpoint.step_at, len(checkpoint.step_at)
            for revision in checkpoint.committed:
                self._append(revision)

    def _append(self, revision: Revision) -> None:
        for delta in revision.deltas:
            self._deltas[delta.path].append((len(self.committed), delta))
            if delta.new:
                self._files[delta.path] = delta.new
            else:
                del self._files[delta.path]
        self.committed.append(revision)
        self._are_all_commits &= revision.is_in_git


def _leads_to(commits: dict[str, int], line: list[Commit]) -> bool:
    return not commits or (len(commits) <= len(line) and line[len(commits) - 1].id == next(reversed(commits)))
