"""Merge ("weave") the tool calls in transcripts and the app's snapshots into one sequence of revisions."""

import hashlib
from collections.abc import Iterator, Mapping
from math import inf

from msgspec import Struct

from pmm_desktop.agents.tool_calls import Action
from pmm_desktop.history.lives import Copy, Event, Versions
from pmm_desktop.history.revision import Commit, FileChange, RevisionKind, zone_at
from pmm_desktop.history.sessions.model import Access, FileAsFound, day_of
from pmm_desktop.text.phrasing import first_and_others

#: A file that was saved within this many milliseconds of a tool call counts as saved by that call.
_SAVE_DELAY_MS = 3000


class Weave(Struct):
    """A vault's revisions in time order, built from tool calls, snapshots and other evidence that files changed."""

    line: list[Commit] = []
    #: By step id, the tool call that made the step.
    calls: dict[str, Access] = {}
    #: By snapshot id, the id of the last step at or before that snapshot.
    snapshots: dict[str, str] = {}
    #: The ids of the steps whose text was rebuilt from edits, and is not confirmed by any copy of the file.
    unconfirmed: set[str] = set()
    #: The writes and edits that have no step, because the text that they produced is not known.
    gaps: list[Access] = []


class _OpenStep(Struct):
    kind: RevisionKind
    #: Consecutive changes with the same key are combined into one step.
    key: str
    done: int
    #: By path, the blobs before and after.
    files: dict[str, tuple[str, str]]
    access: Access | None = None
    is_confirmed: bool = True


def weave(versions: list[tuple[Event, Versions]], first_look: Mapping[str, FileAsFound]) -> Weave:
    """Merge tool calls and snapshots, given with their file versions, into one sequence of revisions in time order.

    `first_look` has the files as the app first found them. Their modification times date changes made before that.
    """
    weaver = _Weaver()
    dated = [(copy, Versions(copy.blob, copy.blob)) for copy in _backdated_copies(versions, first_look)]
    for event, event_versions in sorted([*dated, *versions], key=lambda pair: pair[0].done):
        if isinstance(event, Copy):
            weaver.take_copy(event, event_versions)
        else:
            weaver.take_access(event, event_versions)
    weaver.close()
    return weaver.weave


def _backdated_copies(versions: list[tuple[Event, Versions]], first_look: Mapping[str, FileAsFound]) -> Iterator[Copy]:
    """Yield events that backdate the changes found by the app's first scan to when they probably happened.

    A file that the scan found is dated by its modification time. A deletion is dated just after the agent's last tool
    call before the scan, since that is all that is known about its time.
    """
    first = next((event.holder for event, _ in versions if isinstance(event, Copy)), None)
    looked = first.timestamp * 1000 if first else inf
    found = {event.path: event.blob for event, _ in versions if isinstance(event, Copy) and event.holder is first}
    calls = (event for event, blobs in versions if isinstance(event, Access) and (blobs.after or event.moved_to))
    earlier_calls = [call for call in calls if call.done < looked]
    last_call_at = {access.moved_to or access.path: access.done for access in earlier_calls}
    for path, file in first_look.items():
        is_as_found = found.get(path, "" if first else file.blob) == file.blob
        if is_as_found and last_call_at.get(path, 0) + _SAVE_DELAY_MS < file.saved < looked:
            yield Copy(path, file.saved // 1000 * 1000, file.blob)
    yield from (Copy(path, earlier_calls[-1].done + 1, "") for path in last_call_at if found.get(path) == "")


class _Weaver:
    def __init__(self) -> None:
        self.weave = Weave()
        self._files: dict[str, str] = {}
        self._draft: _OpenStep | None = None
        #: The ids of the snapshots seen since the last step was closed.
        self._snapshots: set[str] = set()

    def take_copy(self, copy: Copy, versions: Versions) -> None:
        if versions.after is not None and copy.holder:
            self._change(_OpenStep(RevisionKind.SNAPSHOT, copy.holder.id, copy.done, {}), copy.path, versions.after)
        elif versions.after is not None:
            self._add_observed_change(copy.path, versions.after, copy.done)
        if copy.holder:
            self._snapshots.add(copy.holder.id)

    def take_access(self, access: Access, versions: Versions) -> None:
        if versions.before is not None:
            self._add_observed_change(access.path, versions.before, access.done, is_confirmed=versions.is_confirmed)
        draft = _OpenStep(RevisionKind.CALL, access.call, access.done, {}, access, versions.is_confirmed)
        if access.moved_to and (blob := versions.after or self._files.get(access.path)):
            self._change(draft, access.path, "")
            self._change(draft, access.moved_to, blob)
        elif versions.after is not None:
            self._change(draft, access.path, versions.after)
        if access.writes and versions.after is None:
            self.weave.gaps.append(access)

    def close(self) -> None:
        line = self.weave.line
        if draft := self._draft:
            parents = (line[-1].id,) if line else ()
            files = tuple(FileChange(path, *blobs) for path, blobs in sorted(draft.files.items()))
            seconds, subject = draft.done // 1000, _subject(draft, files)
            name = hashlib.sha1(repr((parents, seconds, subject, files)).encode(), usedforsecurity=False).hexdigest()
            line.append(Commit(name, parents, seconds, zone_at(seconds), "", subject, files, draft.kind))
            if not draft.is_confirmed:
                self.weave.unconfirmed.add(name)
            if draft.access:
                self.weave.calls[name] = draft.access
        self.weave.snapshots |= dict.fromkeys(self._snapshots, line[-1].id) if line else {}
        self._draft, self._snapshots = None, set()

    def _add_observed_change(self, path: str, blob: str, done: int, *, is_confirmed: bool = True) -> None:
        """Record a change that no tool call or snapshot shows, but that a file's text or modification time revealed.

        New files that are found one after another on the same day share one revision.
        """
        key = f"{day_of(done)} {is_confirmed}" if path not in self._files else f"{done} {not blob}"
        self._change(_OpenStep(RevisionKind.SEEN, key, done, {}, is_confirmed=is_confirmed), path, blob)

    def _change(self, draft: _OpenStep, path: str, blob: str) -> None:
        if (old := self._files.get(path, "")) == blob:
            return
        current = self._draft
        if not current or (current.kind, current.key) != (draft.kind, draft.key) or path in current.files:
            self.close()
            self._draft = current = draft
        current.files[path], current.done, self._files[path] = (old, blob), draft.done, blob


def _subject(draft: _OpenStep, files: tuple[FileChange, ...]) -> str:
    """Return a one-line message for a revision that git lacks. It quotes no conversation, so it is safe to show."""
    names = first_and_others(*(file.path for file in files))
    access, is_gone = draft.access, not any(file.new for file in files)
    if access and access.moved_to:
        subject = f"Moved {access.path} to {access.moved_to}"
    elif access:
        subject = f"{'Removed' if is_gone else 'Wrote' if access.action is Action.WRITE else 'Edited'} {names}"
    elif not any(file.old for file in files):
        subject = f"{'Added' if draft.kind is RevisionKind.SNAPSHOT else 'First seen:'} {names}"
    else:
        gone = "Gone" if draft.kind is RevisionKind.SNAPSHOT else "Gone some time later"
        subject = f"{gone if is_gone else 'Changed'}, in no transcript: {names}"
    return subject if draft.is_confirmed else f"{subject} (rebuilt, not confirmed)"
