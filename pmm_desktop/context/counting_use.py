"""Count how often the agent read each note, and find the notes that the agent never read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby, islice

from pmm_desktop.agents import IDENTITY_FILES
from pmm_desktop.agents.agent import Role, is_outside, is_stock
from pmm_desktop.agents.tool_calls import Action
from pmm_desktop.context.use import NoteUse, UnreadNote, VaultUse, Visit
from pmm_desktop.files.documents import Document
from pmm_desktop.history.sessions.model import Access, KeptSessions, day_of
from pmm_desktop.history.sessions.report import listed_sessions
from pmm_desktop.history.weaving import Weave
from pmm_desktop.text.parsing.resolve import Resolver
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import how_often

_MOST_VISITS = 100
_MOST_READ = 3
_READS = frozenset({Action.READ, Action.GIVEN})
_READS_AND_FINDS = _READS | {Action.SEARCH}
_VERBS = {
    Action.READ: "read",
    Action.GIVEN: "read",
    Action.SEARCH: "found",
    Action.WRITE: "written",
    Action.EDIT: "edited",
    Action.SHELL: "named in a command",
}
#: File names that some version of an agent, or some session, loads at start, whatever their role is today.
_MAY_LOAD = frozenset(name.lower() for name in IDENTITY_FILES) | {"claude.local.md"}


class UseCounter:
    """Counts the agent's reads of each note in `kept`, the stored transcripts, which must have at least one access."""

    def __init__(self, kept: KeptSessions, documents: Mapping[str, Document]) -> None:
        self._kept, self._documents = kept, documents
        self._since = day_of(kept.accesses[0].asked)
        #: The accesses of each file, by the path that the file has now.
        self._accesses: dict[str, list[Access]] = defaultdict(list)
        renamed = kept.later_paths(documents)
        for access in kept.accesses:
            if access.action is not Action.LIST:
                self._accesses[renamed.get(access, access.path)].append(access)

    def of_note(self, path: str, weave: Weave) -> NoteUse:
        accesses, document = self._accesses.get(path, []), self._documents.get(path)
        seen = [access for access in accesses if access.action in _READS_AND_FINDS]
        reads = sum(access.action in _READS for access in seen)
        steps, gaps = {access.call: step for step, access in weave.calls.items()}, set(weave.gaps)
        turns = groupby(reversed(accesses), key=lambda access: (access.session, access.request, day_of(access.done)))
        visits = [self._visit(list(turn)[::-1], steps, gaps) for _, turn in islice(turns, _MOST_VISITS)]
        last_day = day_of(seen[-1].done) if seen else ""
        is_loaded = document is not None and document.role is Role.LOADED
        is_never_read = document is not None and self._is_never_read(document)
        return NoteUse(reads, len(seen) - reads, last_day, self._since, is_loaded, is_never_read, visits)

    def reads_of(self, note: Document) -> int | None:
        """How often the agent has read or found a note. None if it never did, but may have had it in another way."""
        reads = sum(access.action in _READS_AND_FINDS for access in self._accesses.get(note.path, ()))
        return reads if reads or self._is_never_read(note) else None

    def of_vault(self, resolver: Resolver) -> VaultUse:
        """Return the files that the agent read most, and the memory notes (`Role.MEMORY`) that it never read."""
        unread = [note for note in self._documents.values() if note.role is Role.MEMORY and self._is_never_read(note)]
        listed: dict[str, Passage] = {}
        for document in self._documents.values() if unread else ():
            for entry in document.entries if document.role is Role.LOADED else ():
                for path in filter(None, (resolver.resolve(link, document.path) for link in entry.links)):
                    listed.setdefault(path, Passage(document.path, entry.line, text=entry.text))
        notes = [UnreadNote(note.path, note.size, listed.get(note.path)) for note in unread]
        notes.sort(key=lambda note: -note.size)
        reads = Counter(
            path
            for path, accesses in self._accesses.items()
            for access in accesses
            if path in self._documents and access.action in _READS_AND_FINDS
        )
        most_read = [(path, times) for path, times in reads.most_common(_MOST_READ) if times > 1]
        return VaultUse(len(listed_sessions(self._kept)), self._since, most_read, notes)

    def _is_never_read(self, document: Document) -> bool:
        """Whether the agent surely never read a note. False for skills and the like, as transcripts miss their use."""
        path = document.path
        may_load = (
            path.rpartition("/")[2].lower() in _MAY_LOAD or is_stock(path) or is_outside(path) or "rules/" in path
        )
        if may_load or document.role not in (Role.MEMORY, Role.REFERENCE):
            return False
        return all(access.writes or access.removes for access in self._accesses.get(document.path, ()))

    def _visit(self, accesses: list[Access], steps: Mapping[str, str], gaps: set[Access]) -> Visit:
        last = next((steps[access.call] for access in reversed(accesses) if access.call in steps), "")
        author = self._kept.author_of(accesses[0])
        return Visit(day_of(accesses[0].done), _deeds(accesses), author, last, not gaps.isdisjoint(accesses))


def _deeds(accesses: Iterable[Access]) -> str:
    done = Counter("moved" if use.moved_to else "removed" if use.removes else _VERBS[use.action] for use in accesses)
    return ", ".join(deed if times == 1 else f"{deed} {how_often(times)}" for deed, times in done.items())
