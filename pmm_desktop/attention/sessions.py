"""A session is one day of work: its journals and its commits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from pmm_desktop.attention.journal import PROSE, Journal, is_in_file_list, read_journal, without_file_names
from pmm_desktop.attention.projects import Projects
from pmm_desktop.attention.sources import Source
from pmm_desktop.attention.vocabulary import GENERAL, SESSION_TYPES, Vocabulary, tokens
from pmm_desktop.history.revision import Revision
from pmm_desktop.memo import Memo
from pmm_desktop.parsing.words import shorten, words
from pmm_desktop.vault.documents import Document, names_by_path
from pmm_desktop.vault.layout import Layout

#: A commit that touches more notes than this is an import, not work.
MOST_NOTES_IN_A_COMMIT = 25
#: A line this long that comes back word for word on this many days is a stock prompt.
_STOCK_WORDS, _STOCK_DAYS = 8, 4
_SUMMARY_WEIGHT = 2
_TYPES = Vocabulary(SESSION_TYPES)
_BY_JOURNALS, _BY_COMMITS = frozenset({Source.JOURNALS}), frozenset({Source.COMMITS})
_BY_BOTH = _BY_JOURNALS | _BY_COMMITS


class Session(Struct, frozen=True):
    date: str
    journals: tuple[str, ...]
    #: In the order used, each with the sources that say so.
    files: dict[str, frozenset[Source]]
    type: str
    projects: tuple[str, ...]
    summary: str


class _Counted(Struct, frozen=True):
    journal: Journal
    types: Counter[str]
    projects: Counter[str]


class SessionFinder:
    """Remembers each journal for as long as it is unchanged."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._counted = Memo[str, _Counted]()

    def find(
        self, documents: Mapping[str, Document], commits: list[Revision], projects: Projects, sources: frozenset[Source]
    ) -> list[Session]:
        every = [self._counted.get(path, (d, projects), _count, d, projects) for path, d in documents.items() if d.date]
        self._counted.keep_only(documents)
        journals = defaultdict(list)
        for counted in every if Source.JOURNALS in sources else ():
            journals[counted.journal.document.date].append(counted)
        work = _work_by_day(commits, documents) if Source.COMMITS in sources else {}
        resolver = self._layout.resolver(names_by_path(documents))
        stock = _stock_lines(counted.journal for counted in every)
        usual = sum((counted.types for counted in every), Counter[str]())
        sessions = []
        for day in sorted(journals.keys() | work.keys()):
            written, committed = journals.get(day, []), work.get(day, [])
            own = tuple(counted.journal.document.path for counted in written)
            files: dict[str, frozenset[Source]] = {}
            for counted in written:
                for use in counted.journal.uses:
                    path = use.line not in stock and resolver.resolve(use.link, counted.journal.document.path)
                    if path and documents[path].date != day:
                        files[path] = _BY_JOURNALS
            for _, paths in committed:
                files |= {path: _BY_BOTH if Source.JOURNALS in files.get(path, ()) else _BY_COMMITS for path in paths}
            messages = list(dict.fromkeys(message for message, _ in committed))
            sessions.append(Session(day, own, files, *_describe(written, messages, projects, usual)))
        return sessions


def _count(document: Document, projects: Projects) -> _Counted:
    journal = read_journal(document)
    texts = [entry.text for entry in document.entries if entry.kind in PROSE and not is_in_file_list(entry)]
    found = tokens(" | ".join(map(without_file_names, [*texts, *[journal.summary] * _SUMMARY_WEIGHT])))
    return _Counted(journal, _TYPES.count(found), projects.vocabulary.count(found))


def _describe(
    journals: list[_Counted], messages: list[str], projects: Projects, usual: Counter[str]
) -> tuple[str, tuple[str, ...], str]:
    """A session's type, projects and summary. Commit messages speak only for a day that has no journal."""
    if journals:
        types = sum((counted.types for counted in journals), Counter[str]())
        scores = sum((counted.projects for counted in journals), Counter[str]())
        summaries = [counted.journal.summary for counted in journals]
    else:
        found = tokens(" | ".join(without_file_names(message.partition(": ")[2] or message) for message in messages))
        types, scores, summaries = _TYPES.count(found), projects.vocabulary.count(found), messages
    named = [name for counted in journals for name in counted.journal.projects]
    # An agent that writes "cron" every day would otherwise have sessions of one type only.
    kind = max(types, key=lambda kind: types[kind] / (usual[kind] + 10) ** 0.75, default=GENERAL)
    return kind, projects.attribute(named, scores), shorten("; ".join(dict.fromkeys(filter(None, summaries))), 400)


def _stock_lines(journals: Iterable[Journal]) -> set[str]:
    days = defaultdict(set)
    for journal in journals:
        for use in journal.uses:
            days[use.line].add(journal.document.date)
    repeated = (line for line, seen in days.items() if len(seen) >= _STOCK_DAYS)
    return {line for line in repeated if len(words(without_file_names(line))) >= _STOCK_WORDS}


def _work_by_day(commits: list[Revision], documents: Mapping[str, Document]) -> dict[str, list[tuple[str, list[str]]]]:
    """Each commit's message and notes, under their present names. A journal is the record of work, not its object."""
    work: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
    renamed: dict[str, str] = {}
    for commit in reversed(commits):
        paths = [renamed.get(delta.path, delta.path) for delta in commit.deltas if delta.new]
        notes = [path for path in paths if path in documents and not documents[path].date]
        if notes and len(commit.deltas) <= MOST_NOTES_IN_A_COMMIT:
            work[commit.day].insert(0, (commit.message, notes))
        born = {delta.new: delta.path for delta in commit.deltas if not delta.old}
        for delta in commit.deltas:
            if not delta.new and (path := born.get(delta.old)):
                renamed[delta.path] = renamed.get(path, path)
    return work
