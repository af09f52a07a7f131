"""Find out which of the agent's sessions made a change."""

from collections import defaultdict

from pmm_desktop.history.changes import Change, ChangeKind, EntryReference
from pmm_desktop.history.history import History
from pmm_desktop.history.revision import WORKTREE, RevisionKind
from pmm_desktop.history.sessions.model import Access, Author
from pmm_desktop.memo import Memo
from pmm_desktop.text.parsing.entry import Kind

#: A tool call may end this many seconds after a commit and still have made it, as when a hook commits the call's write.
_MAX_CALL_DELAY_SECONDS = 60


class Authors:
    """Finds which session made a change, if known. Make a new one whenever transcripts are read or history changes."""

    def __init__(self, history: History) -> None:
        self._history, self._kept, self._weave = history, history.kept, history.woven.weave
        self._front_matter_sessions = Memo[int, str]()
        #: By file path and entry id, the tool calls that added the entry (True) or removed it (False), oldest first.
        self._calls: dict[tuple[str, int], list[tuple[Access, bool]]] = defaultdict(list)
        for revision in history.between_commits.committed:
            if not (access := self._weave.calls.get(revision.id)):
                continue
            for delta in revision.deltas:
                ids = history.deltas.ids(delta.key)
                for was_added, entries in ((False, ids.removed), (True, ids.added)):
                    for entry in entries:
                        self._calls[delta.path, entry].append((access, was_added))
        self._gaps: dict[str, list[Access]] = defaultdict(list)
        for access in self._weave.gaps:
            self._gaps[access.path].append(access)
        self._effects = history.sessions.effects({gap.effect for gap in self._weave.gaps}) if self._gaps else {}

    def of(self, change: Change) -> Author | None:
        access = self._weave.calls.get(change.revision.id) or self._call_before_commit(change)
        if access := access or self._call_without_step(change):
            return self._kept.author_of(access)
        added = change.record.after if change.kind is ChangeKind.ADDED else None
        if added and (session := self._front_matter_sessions.get(added.delta, None, self._session_in, added.delta)):
            return Author(session, known.title if (known := self._kept.sessions.get(session)) else "")
        return None

    def _call_before_commit(self, change: Change) -> Access | None:
        """Return the tool call behind a committed change: the last call before the commit to touch that entry."""
        side = change.record.after or change.record.before
        if not side or change.revision.kind is not RevisionKind.COMMIT:
            return None
        calls = [call for call in self._calls.get((side.path, side.id), ()) if _could_have_made(call[0], change)]
        if not calls or calls[-1][1] != (side is change.record.after):
            return None
        return None if self._was_undone(*calls[-1], side, change) else calls[-1][0]

    def _was_undone(self, access: Access, was_added: bool, side: EntryReference, change: Change) -> bool:
        """Return whether a commit between the tool call `access` and `change` undid the call's edit of the entry."""
        log = self._history.log
        for step, delta in reversed(log.deltas(side.path)):
            if step < log.step_at.get(change.revision.id, len(log.committed)):
                if log.committed[step].timestamp < access.done // 1000:
                    break
                ids = self._history.deltas.ids(delta.key)
                came, went = side.id in ids.added, side.id in ids.removed
                if came != went and came != was_added:
                    return True
        return False

    def _call_without_step(self, change: Change) -> Access | None:
        """Find the tool call that made `change`, among calls whose transcript shows the edit but not the whole file."""
        for access in reversed(self._gaps.get(change.file, ())):
            if (effect := self._effects.get(access.effect)) and _could_have_made(access, change):
                old, new = "\n".join(edit.old for edit in effect.edits), "\n".join(edit.new for edit in effect.edits)
                had, has = change.entry.text in old, change.entry.text in new + effect.appended
                if had != has and has == (change.record.after is not None):
                    return access
        return None

    def _session_in(self, delta: int) -> str:
        entries = self._history.deltas.entries(delta)
        added = [entry.text for entry in entries.added[:1] if entry.kind is Kind.FRONT_MATTER]
        was_replaced = any(entry.kind is Kind.FRONT_MATTER for entry in entries.removed[:1])
        return self._history.layout.agent.origin_session(added[0]) if added and not was_replaced else ""


def _could_have_made(access: Access, change: Change) -> bool:
    return change.revision.id == WORKTREE or access.done // 1000 <= change.revision.timestamp + _MAX_CALL_DELAY_SECONDS
