"""Tell the changes that the user made through the app from the agent's."""

from collections import defaultdict

from msgspec.structs import replace

from pmm_desktop.history.changes import Change
from pmm_desktop.history.revision import WORKTREE, Revision, RevisionKind
from pmm_desktop.problems import Stage
from pmm_desktop.text.phrasing import first_and_others
from pmm_desktop.vault.cache import cached
from pmm_desktop.vault.vault import Vault, repairs

#: A repair's files are saved a moment before it is logged.
_SECONDS_OF_A_WRITE = 5
_EVER = float("inf")


class OwnWrites:
    """Knows which entries the writes in the undo log added and removed, and from when."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        #: By entry id and whether it was added, the spans of time in which a revision may have recorded that.
        self._spans: dict[tuple[int, bool], list[tuple[float, float]]] = defaultdict(list)
        for summary in vault.undo_log.summaries():
            last = vault.undo_log.written_at(summary.write.number)
            first = (summary.made_at or last) - _SECONDS_OF_A_WRITE
            was_reversed = summary.write.is_undone or summary.is_redone
            for was_added, entries in ((True, summary.added), (False, summary.removed)):
                for entry in entries:
                    self._spans[entry, was_added].append((first, _EVER))
                    if was_reversed:
                        self._spans[entry, not was_added].append((first, last + _SECONDS_OF_A_WRITE))

    def made(self, change: Change) -> bool:
        """Whether the user made this change."""
        sides = (change.record.before, False), (change.record.after, True)
        known = [(side.id, was_added) for side, was_added in sides if side]
        return bool(self._spans) and self._made_all(known, change.revision)

    def named(self, step: Revision) -> Revision:
        """Return a step with a message that says so, if the user made all of it. A commit keeps its own message."""
        if not (self._spans and step.deltas) or (step.is_in_git and step.id != WORKTREE):
            return step
        for delta in step.deltas:
            ids = self._vault.history.deltas.ids(delta.key)
            came, went = set(ids.added) - set(ids.removed), set(ids.removed) - set(ids.added)
            entries = [*((entry, True) for entry in came), *((entry, False) for entry in went)]
            if not (entries and self._made_all(entries, step)):
                return step
        return replace(step, message=f"You changed {first_and_others(*(delta.path for delta in step.deltas))}")

    def _made_all(self, entries: list[tuple[int, bool]], revision: Revision) -> bool:
        if revision.kind is RevisionKind.CALL:
            return False
        # Uncommitted work is dated by its files' last saves, and a deleted file has none.
        time = _EVER if revision.id == WORKTREE else revision.timestamp
        return all(any(first <= time <= last for first, last in self._spans.get(entry, ())) for entry in entries)


@cached(Stage.FILES, repairs)
def own_writes(vault: Vault) -> OwnWrites:
    return OwnWrites(vault)
