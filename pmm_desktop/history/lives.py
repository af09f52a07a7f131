"""Reconstruct files' past versions from the tool calls in transcripts, and from snapshots, commits and the disk."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.tool_calls import Action, Effect
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.rebuilt import RebuiltVersions
from pmm_desktop.history.revision import Commit, RevisionKind
from pmm_desktop.history.sessions.model import Access
from pmm_desktop.history.sessions.replay import Moment, MomentKind, replay
from pmm_desktop.history.sessions.store import SessionStore
from pmm_desktop.history.sessions.texts import GONE, Text, Texts
from pmm_desktop.problems import Progress
from pmm_desktop.storage.index import CacheTable, Index, digest

#: A snapshot dated up to this many milliseconds after a tool call may have read the file before the call.
_SNAPSHOT_RACE_MS = 3000


class Copy(Struct, frozen=True, gc=False):
    """A file's content at one time, as found in the snapshot or commit `holder`, or on disk if `holder` is None."""

    path: str
    done: int
    #: The content's blob id. Empty if the file did not exist.
    blob: str
    holder: Commit | None = None


class Versions(Struct, frozen=True, array_like=True, gc=False):
    """A file's blob ids before and after an event. An empty id means no file, and None means not known."""

    before: str | None = None
    after: str | None = None
    is_confirmed: bool = True


class _Replayed(Struct, frozen=True):
    basis: str
    versions: list[Versions]


Event = Access | Copy


class FileLives:
    """Reconstructs file versions by replaying each file's "life": all the events on it, followed across renames."""

    def __init__(
        self, store: SessionStore, tree: WorkingTree, index: Index, read: Callable[[str], bytes | None]
    ) -> None:
        """Prepare to rebuild file versions from transcripts. `read(blob_id)` returns a blob's content, or None."""
        self._store, self._tree, self._read = store, tree, read
        self.rebuilt = RebuiltVersions(index)
        self._replayed = CacheTable(index, "replayed", _Replayed)

    def versions(
        self, accesses: list[Access], snapshots: list[Commit], commits: list[Commit]
    ) -> Generator[Progress, None, list[tuple[Event, Versions]]]:
        """Return each file's content before and after each event on it, as blob ids where known. Oldest event first.

        An event is a tool call, or a file's `Copy` in a snapshot. `commits` only help to work out the blob ids.
        """
        accesses = [access for access in accesses if access.effect or access.writes or access.action is Action.SHELL]
        replayable = (access for access in accesses if access.effect or access.removes)
        paths = {path for access in replayable for path in (access.path, access.moved_to)}
        events: list[Event] = [*_copies_in(snapshots, accesses), *(call for call in accesses if call.path in paths)]
        events += (Copy(f.path, c.timestamp * 1000, f.new, c) for c in commits for f in c.files if f.path in paths)
        events.sort(key=lambda event: event.done)
        events = list(self._without_failed_moves(events))[::-1]
        found: dict[int, Versions] = {}
        for life in self._lives(event for event in events if event.path in paths):
            if life := _events_to_replay(life):
                found |= zip(map(id, life), self._versions_of(life), strict=True)
                yield Progress("Replaying transcripts")
        # Copies from git's commits are left out, since those are already steps of git's history.
        events = [e for e in events if not (isinstance(e, Copy) and e.holder and e.holder.kind is RevisionKind.COMMIT)]
        return [(event, found.get(id(event)) or _unreplayed_versions(event)) for event in events]

    def _without_failed_moves(self, events: list[Event]) -> Iterator[Event]:
        """Yield `events` newest first. A shell `mv` whose source file still existed afterwards is marked as no move."""
        is_there = dict.fromkeys(self._tree.documents, True)
        for event in reversed(events):
            if isinstance(event, Copy):
                is_there[event.path] = bool(event.blob)
            elif event.action is not Action.SHELL:
                is_there[event.path] = event.action is not Action.WRITE
            elif event.moved_to and is_there.get(event.path):
                event = replace(event, removes=False, moved_to="")
            elif event.moved_to:
                is_there |= {event.path: True, event.moved_to: False}
            yield event

    def _lives(self, events: Iterable[Event]) -> Iterator[list[Event]]:
        lives: dict[str, list[Event]] = defaultdict(list)
        for event in events:
            lives[event.path].append(event)
            if isinstance(event, Access) and event.moved_to not in ("", event.path):
                yield lives.pop(event.moved_to, [])
                lives[event.moved_to] = lives.pop(event.path)
        documents, listing = self._tree.documents, self._tree.listing
        for path, life in lives.items():
            if path in documents:
                life.append(Copy(path, listing.files[path].stamp.modified_ns // 10**6, documents[path].blob))
            elif not listing.is_unread(path):
                life.append(Copy(path, life[-1].done + _SNAPSHOT_RACE_MS, ""))
            yield life

    def _versions_of(self, life: list[Event]) -> list[Versions]:
        first = next(event for event in life if isinstance(event, Access))
        key = f"{first.call} {first.path}"
        basis = digest([(e.done, e.blob if isinstance(e, Copy) else (e.call, e.effect)) for e in life])
        if not (replayed := self._replayed.get(key)) or replayed.basis != basis:
            self._replayed.put(key, replayed := _Replayed(basis, self._replay(life)))
        return replayed.versions

    def _replay(self, life: list[Event]) -> list[Versions]:
        effects = self._store.effects({event.effect for event in life if isinstance(event, Access)})
        pool = Texts()
        moments = [self._moment_of_copy(e, pool) if isinstance(e, Copy) else _moment_of(e, effects) for e in life]
        # A copy keeps its original blob id, although redacting forgotten text may have changed its content.
        copied = {moment.after: copy.blob for moment, copy in zip(moments, life, strict=True) if isinstance(copy, Copy)}
        replay(moments, pool)
        texts = [text for moment in moments for text in (moment.before, moment.after) if text]
        blobs: dict[Text | None, str] = {text: copied.get(text, text.blob) for text in texts}
        self.rebuilt.store((blob, text.data) for text, blob in blobs.items() if text and blob)
        return [Versions(blobs.get(moment.before), blobs.get(moment.after), moment.is_confirmed) for moment in moments]

    def _moment_of_copy(self, copy: Copy, pool: Texts) -> Moment:
        data = self._read(copy.blob) if copy.holder and copy.blob else self._tree.read(copy.path)
        text = GONE if not copy.blob else None if data is None else pool.of(data.decode(errors="surrogateescape"))
        return Moment(MomentKind.COPY, copy.done, copy.done, text, text)


def _copies_in(snapshots: list[Commit], accesses: list[Access]) -> Iterator[Copy]:
    """Yield, per snapshot, a `Copy` of each file that changed or that the agent touched since the last snapshot."""
    files: dict[str, str] = {}
    waiting, touched = accesses[::-1], dict[str, int]()
    for snapshot in snapshots:
        time = snapshot.timestamp * 1000
        while waiting and waiting[-1].done <= time:
            access = waiting.pop()
            touched |= dict.fromkeys(filter(None, (access.path, access.moved_to)), access.done)
        files |= {file.path: file.new for file in snapshot.files}
        shown = dict.fromkeys([*(file.path for file in snapshot.files), *(() if snapshot.is_partial else touched)])
        yield from (Copy(path, time, files.get(path, ""), snapshot) for path in shown)
        touched = {path: done for path, done in touched.items() if done > time - _SNAPSHOT_RACE_MS or path not in shown}


def _events_to_replay(life: list[Event]) -> list[Event]:
    """Return the events needed to rebuild a file: tool calls other than plain renames, and copies close in time."""
    life = [event for event in life if not (isinstance(event, Access) and event.moved_to and not event.effect)]
    kept: set[int] = set()
    for at, event in enumerate(life):
        if isinstance(event, Access):
            first, last = at, at
            while first > 0 and life[first].done > event.asked - _SNAPSHOT_RACE_MS:
                first -= 1
            while last < len(life) - 1 and life[last].done < event.done + _SNAPSHOT_RACE_MS:
                last += 1
            kept.update(range(first, last + 1))
    return [life[at] for at in sorted(kept)]


def _moment_of(access: Access, effects: dict[str, Effect]) -> Moment:
    if access.action is Action.SHELL:
        return Moment(MomentKind.SHELL_REMOVAL if access.removes else MomentKind.SHELL, access.asked, access.done)
    after = GONE if access.removes and not access.moved_to else None
    kind = MomentKind.CHANGE if access.writes else MomentKind.READ
    return Moment(kind, access.asked, access.done, after=after, effect=effects.get(access.effect, Effect()))


def _unreplayed_versions(event: Event) -> Versions:
    return Versions(event.blob, event.blob) if isinstance(event, Copy) else Versions()
