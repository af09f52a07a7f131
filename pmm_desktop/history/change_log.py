"""Query the changes to a vault's entries, including those that only snapshots or transcripts saw between commits."""

from array import array
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence

from pmm_desktop.files.documents import Document
from pmm_desktop.history.authors import Authors
from pmm_desktop.history.change_finder import ChangeFinder
from pmm_desktop.history.change_table import ChangeTable
from pmm_desktop.history.changes import PREFIX_DIGITS, Change, ChangeKind, ChangeRecord, id_prefix
from pmm_desktop.history.history import History
from pmm_desktop.history.revision import Revision
from pmm_desktop.history.revision_log import RevisionLog
from pmm_desktop.history.sessions.model import Author
from pmm_desktop.memo import Memo
from pmm_desktop.problems import Progress
from pmm_desktop.storage.index import Index
from pmm_desktop.storage.redaction import FORGOTTEN
from pmm_desktop.text.parsing.entry import CAPTIONS, Entry
from pmm_desktop.text.parsing.identity import entry_id, stable_id

#: The ids of an entry whose whole text was forgotten. Removing such an entry loses nothing.
IDS_OF_A_MARK = {stable_id(FORGOTTEN), stable_id(f"{FORGOTTEN}.")}


class ChangeLog:
    def __init__(self, history: History, index: Index) -> None:
        #: Edits and removals that only snapshots and transcripts know of, oldest first.
        self.between_commits: list[Change] = []
        self._history, self._index = history, index
        self._steps = self._snapshots = ChangeTable(RevisionLog(), index, self._author_of)
        self._authors: Authors | None = None
        #: Caches for the commits on other branches: their changes, and the ids that each delta adds or removes.
        self._branch_records = Memo[str, list[ChangeRecord]]()
        self._ids = Memo[int, Sequence[int]]()

    def update(self) -> Iterator[Progress]:
        yield from self._history.read_between_commits()
        self._authors = None
        if self._steps.log is not self._history.log:
            self._steps = ChangeTable(self._history.log, self._index, self._author_of)
        if self._snapshots.log is not self._history.between_commits:
            self._snapshots = ChangeTable(self._history.between_commits, self._index, self._author_of)
        for table in (self._steps, self._snapshots):
            yield from table.update(ChangeFinder(self._history))
        self.between_commits = yield from self._only_in_snapshots()

    def at(self, step: int) -> list[Change]:
        return self._steps.at(step)

    def after(self, step: int, last: int | None = None, only: Callable[[int], bool] | None = None) -> list[Change]:
        """Return the changes made after revision number `step`, up to and including `last` (or now), oldest first.

        `only` chooses revisions by number. Edits and removals seen only in snapshots or transcripts bypass `only`.
        """
        committed, steps = self._steps.log.committed, self._steps.log.steps
        wanted = range(len(steps))[step + 1 : None if last is None else last + 1]
        start = committed[min(step, len(committed) - 1)].timestamp if step >= 0 and committed else 0
        end = steps[last].timestamp if last is not None and last < len(steps) - 1 else None
        lost = [c for c in self.between_commits if start <= c.revision.timestamp <= (end or c.revision.timestamp)]
        changes = [change for step in wanted if not only or only(step) for change in self.at(step)]
        return list(filter(_has_text, _in_time_order(changes, lost)))

    def with_ids(self, ids: Collection[str]) -> list[Change]:
        """Return the changes that have these ids, oldest first. Unknown ids are ignored."""
        prefixes, wanted = {change_id[:PREFIX_DIGITS] for change_id in ids}, set(ids)
        steps = [step for step, revision in enumerate(self._steps.log.steps) if id_prefix(revision) in prefixes]
        lost = [c for c in self.between_commits if id_prefix(c.revision) in prefixes and c.id in wanted]
        return _in_time_order([change for step in steps for change in self.at(step) if change.id in wanted], lost)

    def caption_removals(self) -> list[Change]:
        return [change for change in self._removals() if change.record.entry_kind in CAPTIONS]

    def forgotten(
        self, current: set[int], documents: Mapping[str, Document], lately: list[Change] | None = None
    ) -> list[Change]:
        """Return the last removal of each lost entry, newest first. `current` holds the ids of today's entries.

        Headings, table headers, comments and entries that live on in an edited form don't count as lost.
        If `lately` is given, only the removals among those changes are considered, and no other history is loaded.
        """
        latest: dict[int, Change] = {}
        for change in filter(_removes_memory, reversed(self._removals() if lately is None else lately)):
            if _id_before(change) not in current and not _is_part_back(change, documents):
                latest.setdefault(_id_before(change), change)
        # An entry that was put back and then edited lives on. So does one that the snapshots saw edited by degrees.
        edited = self._steps.last_edited(latest) | self._snapshots.last_edited(latest)
        return [change for key, change in latest.items() if key not in edited]

    def last_arrival(self, entry: int, before: Revision | None = None) -> int:
        """Return the Unix time when an entry was last added, moved or edited. 0 if not since the first revision.

        With `before`, only earlier revisions count.
        """
        times = (
            change.revision.timestamp
            for table in (self._steps, self._snapshots)
            for change in table.arrivals(entry)
            if table.log.step_at.get(change.revision.id)  # The first step has all that was there before it.
            and (before is None or table.log.precedes(change.revision, before))
        )
        return max(times, default=0)

    def life(self, path: str, entry: Entry, until: str = "") -> list[Change]:
        """Return the change that added an entry, then its edits and moves up to revision `until` (or now)."""
        step_at, pending = self._steps.log.step_at, len(self._steps.log.committed)
        limit, wanted = step_at.get(until, pending), entry_id(entry)
        life: list[Change] = []
        while True:
            arrivals = (change for change in reversed(self._steps.arrivals(wanted)) if change.file == path)
            change = next((c for c in arrivals if step_at.get(c.revision.id, pending) <= limit), None)
            if not change:
                return life
            life.insert(0, change)
            if not (before := change.record.before):
                return life
            limit, path, wanted = step_at.get(change.revision.id, pending) - 1, before.path, before.id

    def whole_life(self, path: str, entry: Entry, until: str = "") -> list[Change]:
        """Return an entry's addition, edits and moves, including those from before it was removed and written again."""
        step_at, steps = self._steps.log.step_at, self._steps.log.committed
        life = earlier = self.life(path, entry, until)
        while earlier and (step := step_at.get(earlier[0].revision.id, len(steps))):
            earlier = self.life(earlier[0].file, earlier[0].entry, steps[step - 1].id)
            life = earlier + life
        return life

    def _author_of(self, change: Change) -> Author | None:
        self._authors = self._authors or Authors(self._history)
        return self._authors.of(change)

    def _removals(self) -> list[Change]:
        lost = [change for change in self.between_commits if change.kind is ChangeKind.REMOVED]
        return _in_time_order(self._steps.of_kind(ChangeKind.REMOVED), lost)

    def _only_in_snapshots(self) -> Generator[Progress, None, list[Change]]:
        """Return the edits and removals of entries that were never committed, on this git branch or another."""
        changes = self._snapshots.of_kind(ChangeKind.EDITED, ChangeKind.REMOVED)
        changes = [change for change in changes if not self._steps.ever_committed(_id_before(change))]
        if not changes:
            return []
        yield from self._history.read_other_branches()
        elsewhere = self._on_other_branches(set(map(_id_before, changes)))
        return [change for change in changes if _id_before(change) not in elsewhere]

    def _on_other_branches(self, wanted: set[int]) -> set[int]:
        """Return the `wanted` entry ids that survive on another git branch, even edited or moved. May add other ids."""
        history, found = self._history, set[int]()
        deltas = {delta.key for revision in history.other_branches for delta in revision.deltas}
        relevant = {key for key in deltas if not wanted.isdisjoint(self._ids.get(key, None, self._touched_by, key))}
        finder, touching = ChangeFinder(history), dict[str, list[ChangeRecord]]()
        for revision in history.other_branches:
            if any(delta.key in relevant for delta in revision.deltas):
                touching[revision.id] = records = self._branch_records.get(revision.id, None, finder.find, revision)
                found.update(r.before.id for r in records if r.before and r.kind is not ChangeKind.REMOVED)
        for tip in (tip for git in history.gits if touching for tip in git.repository.tips_of_other_branches()):
            copies = Counter[int]()
            for record in (record for commit in history.branch(tip) for record in touching.get(commit, ())):
                copies.update([record.after.id] if record.after else [])
                copies.subtract([record.before.id] if record.before else [])
            found.update(+copies)
        return found

    def _touched_by(self, delta: int) -> Sequence[int]:
        ids = self._history.deltas.ids(delta)
        return array("q", ids.added + ids.removed)


def _removes_memory(change: Change) -> bool:
    return change.kind is ChangeKind.REMOVED and change.record.entry_kind not in CAPTIONS and _has_text(change)


def _has_text(change: Change) -> bool:
    return change.kind is not ChangeKind.REMOVED or _id_before(change) not in IDS_OF_A_MARK


def _id_before(change: Change) -> int:
    assert change.record.before
    return change.record.before.id


def _is_part_back(change: Change, documents: Mapping[str, Document]) -> bool:
    document = documents.get(change.file) if change.record.part else None
    return document is not None and any(change.record.part in entry.text for entry in document.entries)


def _in_time_order(changes: list[Change], extra: list[Change]) -> list[Change]:
    """Merge `extra` into `changes` by time, without reordering `changes`, whose commit times may be out of order."""
    merged, waiting = [], extra[::-1]
    for change in changes:
        while waiting and waiting[-1].revision.timestamp < change.revision.timestamp:
            merged.append(waiting.pop())
        merged.append(change)
    return merged + waiting[::-1]
