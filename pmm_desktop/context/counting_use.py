"""Count each note's reads, and find those that have none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby, islice

from pmm_desktop.agents import IDENTITY_FILES
from pmm_desktop.agents.agent import Role, is_stock
from pmm_desktop.agents.tool_calls import Action
from pmm_desktop.context.use import NoteUse, UnreadNote, VaultUse, Visit
from pmm_desktop.files.documents import Document
from pmm_desktop.history.sessions.model import Access, KeptSessions, day_of
from pmm_desktop.history.sessions.report import listed_sessions
from pmm_desktop.history.weaving import Weave
from pmm_desktop.text.parsing.resolve import Resolver
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import how_often

_MOST_VISITS, _MOST_READ = 100, 3
_READS = frozenset({Action.READ, Action.GIVEN})
_READS_AND_FINDS = _READS | {Action.SEARCH}
_DEEDS = {
    Action.READ: "read",
    Action.GIVEN: "read",
    Action.SEARCH: "found",
    Action.WRITE: "written",
    Action.EDIT: "edited",
    Action.SHELL: "named in a command",
}
#: Some release or some session loads these, whatever their role is today.
_MAY_LOAD = frozenset(name.lower() for name in IDENTITY_FILES) | {"claude.local.md"}


class UseCounter:
    """For a vault with at least one access."""

    def __init__(self, kept: KeptSessions, documents: Mapping[str, Document]) -> None:
        self._kept, self._documents = kept, documents
        self._since = day_of(kept.accesses[0].asked)
        #: By the name that a file has now.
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
        turns = groupby(reversed(accesses), key=lambda it: (it.session, it.request, day_of(it.done)))
        visits = [self._visit(list(its)[::-1], steps, gaps) for _, its in islice(turns, _MOST_VISITS)]
        last_day, is_loaded = day_of(seen[-1].done) if seen else "", bool(document and document.role is Role.LOADED)
        is_never_read = document is not None and self._is_never_read(document)
        return NoteUse(
            reads=reads,
            finds=len(seen) - reads,
            last_day=last_day,
            since=self._since,
            is_loaded=is_loaded,
            is_never_read=is_never_read,
            visits=visits,
        )

    def of_vault(self, resolver: Resolver) -> VaultUse:
        """Only what the agent wrote down to recall counts as never read. A report is for the person."""
        unread = {p: it for p, it in self._documents.items() if it.role is Role.MEMORY and self._is_never_read(it)}
        listed: dict[str, Passage] = {}
        for document in self._documents.values() if unread else ():
            for entry in document.entries if document.role is Role.LOADED else ():
                for path in filter(None, (resolver.resolve(link, document.path) for link in entry.links)):
                    listed.setdefault(path, Passage(document.path, entry.line, text=entry.text))
        notes = sorted((UnreadNote(p, it.size, listed.get(p)) for p, it in unread.items()), key=lambda it: -it.size)
        reads = Counter(
            path
            for path, accesses in self._accesses.items()
            for access in accesses
            if path in self._documents and access.action in _READS_AND_FINDS
        )
        most_read = [(path, times) for path, times in reads.most_common(_MOST_READ) if times > 1]
        return VaultUse(len(listed_sessions(self._kept)), self._since, most_read, notes)

    def _is_never_read(self, document: Document) -> bool:
        """Besides its loaded files, an agent may get its latest journals and its skills without a call."""
        may_load = document.path.rpartition("/")[2].lower() in _MAY_LOAD or is_stock(document.path)
        if may_load or document.role not in (Role.MEMORY, Role.REFERENCE):
            return False
        return all(access.writes or access.removes for access in self._accesses.get(document.path, ()))

    def _visit(self, accesses: list[Access], steps: Mapping[str, str], gaps: set[Access]) -> Visit:
        last = next((steps[access.call] for access in reversed(accesses) if access.call in steps), "")
        author = self._kept.author_of(accesses[0])
        return Visit(day_of(accesses[0].done), _deeds(accesses), author, last, not gaps.isdisjoint(accesses))


def _deeds(accesses: Iterable[Access]) -> str:
    done = Counter("moved" if it.moved_to else "removed" if it.removes else _DEEDS[it.action] for it in accesses)
    return ", ".join(deed if times == 1 else f"{deed} {how_often(times)}" for deed, times in done.items())
