"""Tell the changes that the user made through the app from the agent's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.history.revision import WORKTREE, Revision, RevisionKind
from pmm_desktop.problems import Stage
from pmm_desktop.text.phrasing import first_and_others
from pmm_desktop.vault.cache import cached
from pmm_desktop.vault.vault import Vault, repairs

#: A repair's files are saved a moment before it is logged.
_SECONDS_OF_A_WRITE = 5
_OPPOSITES = {ChangeKind.ADDED: ChangeKind.REMOVED, ChangeKind.REMOVED: ChangeKind.ADDED}
#: An entry's id, and whether it was added, removed or moved to another file.
_Deed = tuple[int, ChangeKind]


class _Span(Struct, frozen=True):
    """The times between which a revision may have recorded a write, and when the write was last made."""

    first: float
    last: float
    written: float
    #: The write's number in the undo log.
    number: int


class OwnWrites:
    """Knows what the writes in the undo log did to which entries, and when."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._spans: dict[_Deed, list[_Span]] = defaultdict(list)
        #: The entries whose last removal by the user was the undoing of a repair that had added them.
        self.undone = set[int]()
        for summary in vault.undo_log.summaries():
            removed = set(summary.removed)
            self.undone = self.undone | removed if summary.write.is_undone else self.undone - removed
            number = summary.write.number
            written = vault.undo_log.written_at(number)
            first = summary.made_at or written - _SECONDS_OF_A_WRITE
            for entry, kind in _deeds(summary.removed, summary.added):
                self._spans[entry, kind].append(_Span(first, inf, written, number))
                if kind in _OPPOSITES and (summary.write.is_undone or summary.is_redone):
                    self._spans[entry, _OPPOSITES[kind]].append(
                        _Span(first, written + _SECONDS_OF_A_WRITE, written, number)
                    )

    @property
    def first_time(self) -> float:
        """No revision before this time has a change by the user."""
        return min((span.first for spans in self._spans.values() for span in spans), default=inf)

    def made(self, change: Change) -> bool:
        """Whether the user made this change."""
        return bool(self.write_of(change))

    def write_of(self, change: Change) -> int:
        """The number in the undo log of the write that made a change, or 0 if the user didn't make it."""
        if not self._spans:
            return 0
        removed, added = ([side.id] if side else [] for side in (change.record.before, change.record.after))
        numbers = [self._write_of(deed, change.revision) for deed in _deeds(removed, added)]
        return max(numbers) if all(numbers) else 0

    def named(self, step: Revision) -> Revision:
        """Return a step with a message that says so, if the user made all of it. A commit keeps its own message."""
        if not self._spans or (step.is_in_git and step.id != WORKTREE):
            return step
        removed, added = set[int](), set[int]()
        for delta in step.deltas:
            ids = self._vault.history.deltas.ids(delta.key)
            removed |= set(ids.removed) - set(ids.added)
            added |= set(ids.added) - set(ids.removed)
        if not (removed or added) or not all(self._write_of(deed, step) for deed in _deeds(removed, added)):
            return step
        return replace(step, message=f"You changed {first_and_others(*(delta.path for delta in step.deltas))}")

    def _write_of(self, deed: _Deed, revision: Revision) -> int:
        if revision.kind is RevisionKind.CALL or not (spans := self._spans.get(deed)):
            return 0
        # Uncommitted work is dated by its files' last saves, and a deleted file has none.
        time = inf if revision.id == WORKTREE else revision.timestamp
        # If the agent wrote an entry again after the user removed it, the next removal is not the user's.
        arrival = self._vault.change_log.last_arrival(deed[0], revision) if deed[1] is ChangeKind.REMOVED else 0
        fitting = (span for span in spans if span.first <= time <= span.last and arrival <= span.written)
        return max((span.number for span in fitting), default=0)


def _deeds(removed: Iterable[int], added: Iterable[int]) -> Iterator[_Deed]:
    went, came = set(removed), set(added)
    yield from ((entry, ChangeKind.MOVED if entry in came else ChangeKind.REMOVED) for entry in went)
    yield from ((entry, ChangeKind.ADDED) for entry in came - went)


@cached(Stage.FILES, repairs)
def own_writes(vault: Vault) -> OwnWrites:
    return OwnWrites(vault)
