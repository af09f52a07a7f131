"""The steps of one line of history, and from them the life of every file and entry."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from msgspec import Struct

from pmm_desktop.history.presence import NEVER, Presence, closed, opened
from pmm_desktop.history.reader import RevisionReader
from pmm_desktop.history.repository import MissingObjectError
from pmm_desktop.history.revision import WORKTREE, Delta, Revision
from pmm_desktop.parsing.entry import Entry, EntryKey
from pmm_desktop.problems import Progress
from pmm_desktop.vault.documents import WorkingTree


class Life(Struct, gc=False):
    #: As it was when last added.
    entry: Entry
    presence: Presence


class Ledger:
    """Follows HEAD's first parents. With no reader it is empty: a vault with no history."""

    def __init__(self, reader: RevisionReader | None = None) -> None:
        self.reader = reader
        self.committed: list[Revision] = []
        self.pending: Revision | None = None
        #: Every commit on the line, oldest first, with the last step at or before it (-1 before the first).
        self.step_at: dict[str, int] = {}
        self._files: dict[str, str] = {}
        self._deltas: dict[str, list[tuple[int, Delta]]] = defaultdict(list)
        self._base = ""
        self._uncommitted: dict[str, Delta] = {}
        self._compared: dict[tuple[str, str, str], Delta | None] = {}

    @property
    def steps(self) -> list[Revision]:
        return [*self.committed, self.pending] if self.pending else self.committed

    @property
    def paths(self) -> set[str]:
        """Every file that ever existed."""
        return self._deltas.keys() | self._uncommitted.keys()

    def unread_commits(self) -> list[str] | None:
        """The commits that HEAD has gained, oldest first, or None if history was rewritten."""
        assert self.reader
        tip = next(reversed(self.step_at), "")
        commits, commit = [], self.reader.repository.head()
        while commit and commit != tip:
            try:
                parents = self.reader.repository.parents(commit)
            except MissingObjectError:
                self.reader.met_missing_objects = True
                break
            commits.append(commit)
            commit = parents[0] if parents else ""
        return commits[::-1] if commit == tip or not tip else None

    def extend(self, commits: list[str]) -> Iterator[Progress]:
        assert self.reader
        for index, commit in enumerate(commits):
            if revision := self.reader.revision(commit, self._base, self._files):
                self._base = commit
                if revision.deltas or revision.unread:
                    self._append(revision)
            self.step_at[commit] = len(self.committed) - 1
            if index % 20 == 19:
                yield Progress("Reading history", index, len(commits))
            if index % 500 == 499:
                self.reader.save()
        if commits:
            self.reader.finish()

    def compare_with(self, tree: WorkingTree) -> None:
        """Make uncommitted work, if there is any, the last step."""
        assert self.reader
        compared = {}
        unreadable = tuple(tree.listing.unreadable)
        for path in self._files.keys() | tree.documents.keys():
            old, document = self._files.get(path, ""), tree.documents.get(path)
            key = path, old, document.blob if document else ""
            if old == key[2] or (not document and path.startswith(unreadable)):
                continue
            if key in self._compared:
                compared[key] = self._compared[key]
            else:
                compared[key] = self.reader.uncommitted(old, document) if document else self.reader.deletion(path, old)
        self._compared = compared
        self._uncommitted = {key[0]: delta for key, delta in sorted(compared.items()) if delta}
        self.pending = None
        if self._uncommitted:
            saved = [file.stamp[1] // 10**9 for path in self._uncommitted if (file := tree.listing.files.get(path))]
            when = max([*saved, *(step.timestamp for step in self.committed[-1:])])
            message = "Since the last snapshot" if self.reader.repository.is_snapshots else "Uncommitted changes"
            zone = time.localtime(max(when, 0)).tm_gmtoff // 60
            self.pending = Revision(
                WORKTREE, self._base, when, zone, "", message, deltas=(*self._uncommitted.values(),)
            )

    def deltas(self, path: str) -> list[tuple[int, Delta]]:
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

    def lives(self, path: str, wanted: Callable[[Entry], object]) -> dict[EntryKey, Life]:
        lives: dict[EntryKey, Life] = {}
        copies: Counter[EntryKey] = Counter()
        for step, delta in self.deltas(path):
            for entry in filter(wanted, delta.added):
                key = entry.kind, entry.text
                copies[key] = held = copies.get(key, 0) + 1
                if held == 1:
                    lives[key] = Life(entry, opened(lives[key].presence if key in lives else NEVER, step))
            for entry in filter(wanted, delta.removed):
                if held := copies.get(key := entry.key, 0):
                    copies[key] = held - 1
                    if held == 1:
                        lives[key].presence = closed(lives[key].presence, step)
        return lives

    def _append(self, revision: Revision) -> None:
        for delta in revision.deltas:
            self._deltas[delta.path].append((len(self.committed), delta))
            if delta.new:
                self._files[delta.path] = delta.new
            else:
                del self._files[delta.path]
        self.committed.append(revision)
