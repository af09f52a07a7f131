"""The sessions of the map. Where no transcript tells of one, it is a day of work: its journals and its commits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from pmm_desktop.files.documents import Document, names_by_path
from pmm_desktop.files.journal import PROSE, Journal, is_in_file_list, read_journal, without_file_names
from pmm_desktop.files.layout import Layout
from pmm_desktop.graph.attention.projects import Projects, ProjectSigns
from pmm_desktop.graph.attention.sources import BY_DAYS, Source
from pmm_desktop.graph.attention.vocabulary import GENERAL, SESSION_TYPES, KeywordCounter
from pmm_desktop.history.work import Work
from pmm_desktop.memo import Memo
from pmm_desktop.subjects.model import Subject, SubjectKind, Subjects
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.tokens import keyword_tokens
from pmm_desktop.text.words import words

#: A line this long that comes back word for word on this many days is a stock prompt.
_STOCK_WORDS, _STOCK_DAYS = 8, 4
#: The keywords of a journal's summary count this many times more towards its type.
_SUMMARY_WEIGHT = 2
#: A type counts for less the more the whole vault uses its keywords, or an agent that writes "cron" every day would
#: have sessions of one type only. Each is taken to have some uses, so that a rare one doesn't win by a single word.
_DISCOUNT_POWER, _ASSUMED_USES = 0.75, 10
_LONGEST_SUMMARY = 400
TYPES = KeywordCounter(SESSION_TYPES)
_BY_JOURNALS, _BY_COMMITS = frozenset({Source.JOURNALS}), frozenset({Source.COMMITS})


class MapSession(Struct, frozen=True):
    #: A day's is its date.
    id: str
    date: str
    journals: tuple[str, ...]
    #: In the order used, each with the sources that say so.
    files: dict[str, frozenset[Source]]
    type: str
    projects: tuple[str, ...]
    summary: str
    #: From its transcript, and so for the window alone.
    title: str = ""


class _Counted(Struct, frozen=True):
    journal: Journal
    types: Counter[str]
    projects: Counter[str]
    words: int


class SessionFinder:
    """Remembers each journal for as long as it is unchanged."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._counted = Memo[str, _Counted]()

    def find(
        self,
        documents: Mapping[str, Document],
        commits: list[Work],
        projects: Projects,
        subjects: Subjects,
        sources: frozenset[Source],
    ) -> list[MapSession]:
        every = [self._counted.get(path, (d, projects), _count, d, projects) for path, d in documents.items() if d.date]
        self._counted.keep_only(documents)
        journals = defaultdict(list)
        for counted in every if Source.JOURNALS in sources else ():
            journals[counted.journal.document.date].append(counted)
        work = _work_by_day(commits) if Source.COMMITS in sources else {}
        resolver = self._layout.resolver(names_by_path(documents))
        stock = _stock_lines(counted.journal for counted in every)
        usual = sum((counted.types for counted in every), Counter[str]())
        sessions, spent_on = [], _projects_by_day(subjects)
        for day in sorted(journals.keys() | work.keys()):
            written, committed = journals.get(day, []), work.get(day, [])
            own = tuple(counted.journal.document.path for counted in written)
            files: dict[str, frozenset[Source]] = {}
            for counted in written:
                for use in counted.journal.uses:
                    path = use.line not in stock and resolver.resolve(use.link, counted.journal.document.path)
                    if path and documents[path].date != day:
                        files[path] = _BY_JOURNALS
            for path in (path for done in committed for path in done.notes):
                files[path] = BY_DAYS if Source.JOURNALS in files.get(path, ()) else _BY_COMMITS
            messages = list(dict.fromkeys(done.message for done in committed))
            kind, keys, summary = _describe(written, messages, projects, spent_on[day], usual)
            sessions.append(MapSession(day, day, own, files, kind, keys, summary))
        return sessions


def _count(document: Document, projects: Projects) -> _Counted:
    journal = read_journal(document)
    texts = [entry.text for entry in document.entries if entry.kind in PROSE and not is_in_file_list(entry)]
    found = keyword_tokens(" | ".join(map(without_file_names, texts)))
    summed_up = keyword_tokens(without_file_names(journal.summary)) * _SUMMARY_WEIGHT
    return _Counted(journal, TYPES.count(found + summed_up), projects.vocabulary.count(found), len(found))


def _describe(
    journals: list[_Counted], messages: list[str], projects: Projects, subjects: list[Subject], usual: Counter[str]
) -> tuple[str, tuple[str, ...], str]:
    """A session's type, projects and summary. Commit messages speak only for a day that has no journal."""
    if journals:
        types = sum((counted.types for counted in journals), Counter[str]())
        scores = sum((counted.projects for counted in journals), Counter[str]())
        summaries, length = [counted.journal.summary for counted in journals], sum(c.words for c in journals)
    else:
        found = keyword_tokens(
            " | ".join(without_file_names(message.partition(": ")[2] or message) for message in messages)
        )
        types, scores, summaries, length = TYPES.count(found), projects.vocabulary.count(found), messages, len(found)
    named = [name for counted in journals for name in counted.journal.projects]
    kind = max(types, key=lambda kind: types[kind] / (usual[kind] + _ASSUMED_USES) ** _DISCOUNT_POWER, default=GENERAL)
    keys = projects.attribute(ProjectSigns(named, subjects, scores, length))
    return kind, keys, shorten("; ".join(dict.fromkeys(filter(None, summaries))), _LONGEST_SUMMARY)


def _stock_lines(journals: Iterable[Journal]) -> set[str]:
    days = defaultdict(set)
    for journal in journals:
        for use in journal.uses:
            days[use.line].add(journal.document.date)
    repeated = (line for line, seen in days.items() if len(seen) >= _STOCK_DAYS)
    return {line for line in repeated if len(words(without_file_names(line))) >= _STOCK_WORDS}


def _work_by_day(commits: list[Work]) -> dict[str, list[Work]]:
    by_day = defaultdict(list)
    for done in commits:
        if done.notes:
            by_day[done.day].append(done)
    return by_day


def _projects_by_day(subjects: Subjects) -> dict[str, list[Subject]]:
    by_day = defaultdict(list)
    for subject in subjects.all:
        for day in subject.main_days if subject.kind is SubjectKind.PROJECT else ():
            by_day[day].append(subject)
    return by_day
