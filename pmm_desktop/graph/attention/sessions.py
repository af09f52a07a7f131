"""Divide the agent's work into sessions. Each is one transcript, or one day's daily notes and commits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from pmm_desktop.agents.tool_calls import Action
from pmm_desktop.files.documents import Document
from pmm_desktop.files.journal import PROSE, Journal, is_in_file_list, read_journal, without_file_names
from pmm_desktop.graph.attention.projects import Projects
from pmm_desktop.graph.attention.sources import BY_DAYS, BY_TRANSCRIPTS, Source
from pmm_desktop.graph.attention.vocabulary import GENERAL, SESSION_TYPES, KeywordCounter
from pmm_desktop.history.sessions.model import day_of
from pmm_desktop.history.sessions.report import by_session
from pmm_desktop.memo import Memo
from pmm_desktop.subjects.model import Subject, SubjectKind, Subjects
from pmm_desktop.subjects.of_vault import commits_on_notes
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.tokens import keyword_tokens
from pmm_desktop.text.words import words
from pmm_desktop.vault.cache import cached
from pmm_desktop.vault.links import link_resolver
from pmm_desktop.vault.vault import Vault

#: A line of this many words that comes back unchanged on this many days is a stock prompt.
_STOCK_WORDS = 8
_STOCK_DAYS = 4
#: The keywords of a journal's summary count this many times more towards its type.
_SUMMARY_WEIGHT = 2
#: A type counts for less the more the whole vault uses its keywords, or an agent that writes "cron" every day would
#: have sessions of one type only. Each is taken to have some uses, so that a rare one doesn't win by a single word.
_DISCOUNT_POWER = 0.75
_ASSUMED_USES = 10
_LONGEST_SUMMARY = 400
_TYPES = KeywordCounter(SESSION_TYPES)
_BY_JOURNALS = frozenset({Source.JOURNALS})
_BY_COMMITS = frozenset({Source.COMMITS})


class MapSession(Struct, frozen=True):
    #: The transcript's session id, or else the day's date.
    id: str
    date: str
    journals: tuple[str, ...]
    #: The files in the order used, each with the sources that report the use.
    files: dict[str, frozenset[Source]]
    type: str
    projects: tuple[str, ...]
    summary: str
    #: The title from the transcript. Only the window shows it, since transcripts are never exported.
    title: str = ""


class _Counted(Struct, frozen=True):
    journal: Journal
    types: Counter[str]
    projects: Counter[str]
    words: int


def day_sessions(vault: Vault, projects: Projects, subjects: Subjects, sources: frozenset[Source]) -> list[MapSession]:
    """Return one session for each day with a journal or a commit to notes, oldest first, using only `sources`."""
    documents, resolver, cache = vault.documents, link_resolver(vault, None), _journal_cache(vault)
    every = [cache.get(path, (note, projects), _count, note, projects) for path, note in documents.items() if note.date]
    cache.keep_only(documents)
    journals, commits = defaultdict(list), defaultdict(list)
    for counted in every if Source.JOURNALS in sources else ():
        journals[counted.journal.document.date].append(counted)
    for commit in commits_on_notes(vault) if Source.COMMITS in sources else ():
        if commit.notes:
            commits[commit.day].append(commit)
    stock = _stock_lines(counted.journal for counted in every)
    usual = sum((counted.types for counted in every), Counter[str]())
    sessions, spent_on = [], _projects_by_day(subjects)
    for day in sorted(journals.keys() | commits.keys()):
        own = tuple(counted.journal.document.path for counted in journals[day])
        files: dict[str, frozenset[Source]] = {}
        for counted in journals[day]:
            for use in counted.journal.uses:
                path = use.line not in stock and resolver.resolve(use.link, counted.journal.document.path)
                if path and documents[path].date != day:
                    files[path] = _BY_JOURNALS
        for path in (path for commit in commits[day] for path in commit.notes):
            files[path] = BY_DAYS if Source.JOURNALS in files.get(path, ()) else _BY_COMMITS
        messages = list(dict.fromkeys(commit.message for commit in commits[day]))
        kind, keys, summary = _describe(journals[day], messages, projects, spent_on[day], usual)
        sessions.append(MapSession(day, day, own, files, kind, keys, summary))
    return sessions


@cached()
def _journal_cache(_vault: Vault) -> Memo[str, _Counted]:
    return Memo()


def _count(document: Document, projects: Projects) -> _Counted:
    journal = read_journal(document)
    texts = [entry.text for entry in document.entries if entry.kind in PROSE and not is_in_file_list(entry)]
    found = keyword_tokens(" | ".join(map(without_file_names, texts)))
    summed_up = keyword_tokens(without_file_names(journal.summary)) * _SUMMARY_WEIGHT
    return _Counted(journal, _TYPES.count(found + summed_up), projects.vocabulary.count(found), len(found))


def _describe(
    journals: list[_Counted], messages: list[str], projects: Projects, subjects: list[Subject], usual: Counter[str]
) -> tuple[str, tuple[str, ...], str]:
    """Return a day's (kind of work, project ids, summary), from its daily notes or else from its commit messages."""
    if journals:
        types = sum((counted.types for counted in journals), Counter[str]())
        scores = sum((counted.projects for counted in journals), Counter[str]())
        summaries, length = [counted.journal.summary for counted in journals], sum(c.words for c in journals)
    else:
        texts = (without_file_names(message.partition(": ")[2] or message) for message in messages)
        found = keyword_tokens(" | ".join(texts))
        types, scores, summaries, length = _TYPES.count(found), projects.vocabulary.count(found), messages, len(found)
    named = [name for counted in journals for name in counted.journal.projects]
    kind = max(types, key=lambda kind: types[kind] / (usual[kind] + _ASSUMED_USES) ** _DISCOUNT_POWER, default=GENERAL)
    keys = projects.attribute(named, subjects, scores, length)
    return kind, keys, shorten("; ".join(dict.fromkeys(filter(None, summaries))), _LONGEST_SUMMARY)


def _stock_lines(journals: Iterable[Journal]) -> set[str]:
    days = defaultdict(set)
    for journal in journals:
        for use in journal.uses:
            days[use.line].add(journal.document.date)
    repeated = (line for line, seen in days.items() if len(seen) >= _STOCK_DAYS)
    return {line for line in repeated if len(words(without_file_names(line))) >= _STOCK_WORDS}


def _projects_by_day(subjects: Subjects) -> dict[str, list[Subject]]:
    by_day = defaultdict(list)
    for subject in subjects.all:
        for day in subject.main_days if subject.kind is SubjectKind.PROJECT else ():
            by_day[day].append(subject)
    return by_day


def transcribed_sessions(
    vault: Vault, projects: Projects, subjects: Subjects, *, with_automatic: bool
) -> Iterator[MapSession]:
    """Yield an attention map session for each transcript, oldest first. Renamed notes are listed by their current path.

    A transcript is skipped if it used no note that still exists.
    """
    kept, documents = vault.transcripts.kept, vault.documents
    renamed, subject_of = kept.later_paths(documents), subjects.by_file()
    for session, accesses in by_session(kept):
        # A listing or a shell command shows only that a file's name came up.
        used = [access for access in accesses if access.action not in (Action.LIST, Action.SHELL)]
        used = [access for access in used if with_automatic or not access.cause.is_automatic]
        paths = [path for access in used if (path := renamed.get(access, access.path)) in documents]
        if not paths or (session.is_automatic and not with_automatic):
            continue
        texts = dict.fromkeys([session.title, *(access.request for access in used)])
        said = keyword_tokens(" | ".join(map(without_file_names, texts)))
        about = [subject for path in paths if (subject := subject_of.get(path)) and subject.kind is SubjectKind.PROJECT]
        times, types = Counter(subject.name for subject in about), _TYPES.count(said)
        chief = sorted({subject.name: subject for subject in about}.values(), key=lambda subject: -times[subject.name])
        yield MapSession(
            id=session.id,
            date=day_of(used[0].asked),
            journals=(),
            files=dict.fromkeys(paths, BY_TRANSCRIPTS),
            type=max(types, key=types.__getitem__, default=GENERAL),
            projects=projects.attribute([], chief, projects.vocabulary.count(said), len(said)),
            summary="",
            title=session.title,
        )
