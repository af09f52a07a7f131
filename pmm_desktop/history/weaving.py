"""Make one line of steps from the calls in transcripts and the app's snapshots."""

import hashlib
from collections.abc import Iterator, Mapping
from math import inf

from msgspec import Struct

from pmm_desktop.agents.tool_calls import Action
from pmm_desktop.history.lives import Copy, Event, Versions
from pmm_desktop.history.revision import Commit, FileChange, RevisionKind, zone_at
from pmm_desktop.history.sessions.model import Access, FileAsFound, day_of
from pmm_desktop.text.words import first_and_others

#: In milliseconds. A file that was saved so soon after a call was saved by it.
_SETTLING = 3000


class Weave(Struct):
    """The woven line: a step for each call, snapshot or sign of a change, in order of time."""

    line: list[Commit] = []
    #: By the id of its step.
    calls: dict[str, Access] = {}
    #: By a snapshot's id, the last step up to it.
    snapshots: dict[str, str] = {}
    #: The steps whose text no copy confirms.
    unconfirmed: set[str] = set()
    #: The writes and edits that are no step, because the text that they left is not known.
    gaps: list[Access] = []


class _Draft(Struct):
    kind: RevisionKind
    #: Changes in a row that have the same key are one step.
    key: str
    done: int
    #: By path, the blobs before and after.
    files: dict[str, tuple[str, str]]
    access: Access | None = None
    is_confirmed: bool = True


def weave(versions: list[tuple[Event, Versions]], first_look: Mapping[str, FileAsFound]) -> Weave:
    """`first_look` has only versions that can still be read."""
    weaver = _Weaver()
    dated = [(copy, Versions(copy.blob, copy.blob)) for copy in _dated(versions, first_look)]
    for event, its in sorted([*dated, *versions], key=lambda pair: pair[0].done):
        weaver.take_copy(event, its) if isinstance(event, Copy) else weaver.take_access(event, its)
    weaver.close()
    return weaver.weave


def _dated(versions: list[tuple[Event, Versions]], first_look: Mapping[str, FileAsFound]) -> Iterator[Copy]:
    """Date what the app's first look found, which did not happen at that moment.

    A file was as it is from the time that it was last saved. One that has gone is known to have gone after the last
    step before that look, and is put there.
    """
    first = next((it.holder for it, _ in versions if isinstance(it, Copy)), None)
    looked = first.timestamp * 1000 if first else inf
    found = {it.path: it.blob for it, _ in versions if isinstance(it, Copy) and it.holder is first}
    told = [it for it, its in versions if isinstance(it, Access) and it.done < looked and (its.after or it.moved_to)]
    last_told = {access.moved_to or access.path: access.done for access in told}
    for path, file in first_look.items():
        is_as_found = found.get(path, "" if first else file.blob) == file.blob
        if is_as_found and last_told.get(path, 0) + _SETTLING < file.saved < looked:
            yield Copy(path, file.saved // 1000 * 1000, file.blob)
    yield from (Copy(path, told[-1].done + 1, "") for path in last_told if found.get(path) == "")


class _Weaver:
    def __init__(self) -> None:
        self.weave = Weave()
        self._files: dict[str, str] = {}
        self._draft: _Draft | None = None
        #: The snapshots that have been met since the last step was closed.
        self._snapshots: set[str] = set()

    def take_copy(self, copy: Copy, versions: Versions) -> None:
        if versions.after is not None and copy.holder:
            self._change(_Draft(RevisionKind.SNAPSHOT, copy.holder.id, copy.done, {}), copy.path, versions.after)
        elif versions.after is not None:
            self._notice(copy.path, versions.after, copy.done)
        if copy.holder:
            self._snapshots.add(copy.holder.id)

    def take_access(self, access: Access, versions: Versions) -> None:
        if versions.before is not None:
            self._notice(access.path, versions.before, access.done, is_confirmed=versions.is_confirmed)
        draft = _Draft(RevisionKind.CALL, access.call, access.done, {}, access, versions.is_confirmed)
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

    def _notice(self, path: str, blob: str, done: int, *, is_confirmed: bool = True) -> None:
        """The files that are first seen on one day, with no change between, are one step."""
        key = f"{day_of(done)} {is_confirmed}" if path not in self._files else f"{done} {not blob}"
        self._change(_Draft(RevisionKind.SEEN, key, done, {}, is_confirmed=is_confirmed), path, blob)

    def _change(self, draft: _Draft, path: str, blob: str) -> None:
        if (old := self._files.get(path, "")) == blob:
            return
        if (
            not self._draft
            or (self._draft.kind, self._draft.key) != (draft.kind, draft.key)
            or path in self._draft.files
        ):
            self.close()
            self._draft = draft
        self._draft.files[path], self._draft.done, self._files[path] = (old, blob), draft.done, blob


def _subject(draft: _Draft, files: tuple[FileChange, ...]) -> str:
    """A step's message. It has nothing of the conversation, so it may be shown anywhere."""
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
