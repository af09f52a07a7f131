"""The account of every change: by step, by entry, and what is forgotten."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping

from pmm_desktop.history.changes import Change, ChangeFinder, ChangeKind
from pmm_desktop.history.history import History
from pmm_desktop.history.ledger import Ledger
from pmm_desktop.history.pairing import Placed, gist
from pmm_desktop.history.revision import Revision
from pmm_desktop.parsing.entry import Entry, Kind
from pmm_desktop.problems import Progress
from pmm_desktop.vault.documents import Document

_NO_MEMORY = (Kind.HEADING, Kind.TABLE_HEAD, Kind.COMMENT)


class Chronicle:
    def __init__(self, history: History, dialect: Callable[[str], str]) -> None:
        #: Changes to text that only snapshots ever had, oldest first.
        self.between_commits: list[Change] = []
        self._history, self._dialect = history, dialect
        self._ledger = Ledger()
        self._finder = ChangeFinder(dialect)
        self._committed: list[list[Change]] = []
        self._pending: list[Change] = []
        self._arrivals: dict[str, list[Change]] = defaultdict(list)
        self._arrivals_by_gist: dict[str, dict[str, list[Change]]] = {}
        self._removals: list[Change] = []
        self._gists: dict[str, tuple[Document, frozenset[int]]] = {}
        self._ever_committed: set[int] = set()
        self._counted: set[str] = set()
        self._snapshot_changes: dict[str, list[Change]] = {}

    @property
    def by_step(self) -> list[list[Change]]:
        return [*self._committed, self._pending] if self._ledger.pending else self._committed

    def update(self) -> Iterator[Progress]:
        ledger = self._history.ledger
        if ledger is not self._ledger:
            self._ledger, self._finder = ledger, ChangeFinder(self._dialect)
            self._committed, self._removals, self._arrivals = [], [], defaultdict(list)
        while (step := len(self._committed)) < len(ledger.committed):
            self._committed.append(changes := self._finder.advance(ledger.committed[step]))
            for change in changes:
                if change.after:
                    self._arrivals[change.after.path].append(change)
                elif change.kind is ChangeKind.REMOVED:
                    self._removals.append(change)
            if step % 50 == 49:
                yield Progress("Comparing revisions", step, len(ledger.committed))
        self._pending = self._finder.preview(ledger.pending) if ledger.pending else []
        self._arrivals_by_gist = {}
        self.between_commits = yield from self._only_in_snapshots()

    def after(self, step: int, last: int | None = None) -> list[Change]:
        """The changes after one step and up to another, with what was lost between commits in that time."""
        steps = self._ledger.steps
        changes = [
            change for changes in self.by_step[step + 1 : None if last is None else last + 1] for change in changes
        ]
        start = steps[min(step, len(self._committed) - 1)].timestamp if step >= 0 and self._committed else 0
        end = steps[last].timestamp if last is not None and last < len(steps) - 1 else None
        lost = [c for c in self.between_commits if start <= c.revision.timestamp <= (end or c.revision.timestamp)]
        return _in_time_order(changes, lost)

    def removals(self) -> list[Change]:
        """Of entries that hold memory, oldest first."""
        pending = [change for change in self._pending if change.kind is ChangeKind.REMOVED]
        lost = [change for change in self.between_commits if change.kind is ChangeKind.REMOVED]
        return [c for c in _in_time_order(self._removals + pending, lost) if c.subject.entry.kind not in _NO_MEMORY]

    def forgotten(self, documents: Mapping[str, Document]) -> list[Change]:
        """The last removal of everything that is now nowhere, newest first."""
        seen = self.current_gists(documents)
        forgotten = []
        for change in reversed(self.removals()):
            if (key := hash(gist(change.subject.entry))) not in seen:
                seen.add(key)
                forgotten.append(change)
        return forgotten

    def current_gists(self, documents: Mapping[str, Document]) -> set[int]:
        for path, document in documents.items():
            if path not in self._gists or self._gists[path][0] is not document:
                self._gists[path] = document, frozenset(hash(gist(entry)) for entry in document.entries)
        self._gists = {path: self._gists[path] for path in documents}
        return set().union(*(gists for _, gists in self._gists.values()))

    def life(self, path: str, entry: Entry, until: str = "") -> list[Change]:
        """The changes that made an entry what it is at revision `until` (or now), oldest first."""
        step_at, pending = self._ledger.step_at, len(self._committed)
        limit, placed = step_at.get(until, pending), Placed(path, entry)
        life: list[Change] = []
        while True:
            arrivals = self._arrivals_in(placed.path).get(gist(placed.entry), [])
            change = next((c for c in reversed(arrivals) if step_at.get(c.revision.id, pending) <= limit), None)
            if not change:
                return life
            life.insert(0, change)
            if not change.before:
                return life
            limit, placed = step_at.get(change.revision.id, pending) - 1, change.before

    def _arrivals_in(self, path: str) -> dict[str, list[Change]]:
        if path not in self._arrivals_by_gist:
            found = self._arrivals_by_gist[path] = defaultdict[str, list[Change]](list)
            for change in (*self._arrivals.get(path, ()), *self._pending):
                if change.after and change.after.path == path:
                    found[gist(change.after.entry)].append(change)
        return self._arrivals_by_gist[path]

    def _only_in_snapshots(self) -> Generator[Progress, None, list[Change]]:
        snapshots = yield from self._history.between_commits()
        if not any(delta.removed for snapshot in snapshots for delta in snapshot.deltas):
            return []
        # Text that any branch has is not lost by checking out another.
        for revision in [*self._ledger.committed, *(yield from self._history.other_branches())]:
            if revision.id not in self._counted:
                self._counted.add(revision.id)
                self._ever_committed.update(hash(gist(entry)) for delta in revision.deltas for entry in delta.added)
        self._snapshot_changes = {snapshot.id: self._changes_of(snapshot) for snapshot in snapshots}
        changes = (change for changes in self._snapshot_changes.values() for change in changes)
        return [c for c in changes if c.before and hash(gist(c.before.entry)) not in self._ever_committed]

    def _changes_of(self, snapshot: Revision) -> list[Change]:
        if snapshot.id in self._snapshot_changes:
            return self._snapshot_changes[snapshot.id]
        changes = ChangeFinder(self._dialect).preview(snapshot)
        return [change for change in changes if change.kind in (ChangeKind.REMOVED, ChangeKind.EDITED)]


def _in_time_order(changes: list[Change], extra: list[Change]) -> list[Change]:
    """Slot `extra` in by time. `changes` keeps the order of the commit graph, whatever its clocks say."""
    merged, waiting = [], extra[::-1]
    for change in changes:
        while waiting and waiting[-1].revision.timestamp < change.revision.timestamp:
            merged.append(waiting.pop())
        merged.append(change)
    return merged + waiting[::-1]
