"""Select quotes on one subject, such as a project or person, for its page and for the JSON of `pmm subjects`."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.fate import Fate
from pmm_desktop.changes.removals import fates, gone
from pmm_desktop.files.documents import Document
from pmm_desktop.graph.of_vault import nodes_of_subjects
from pmm_desktop.memo import Memo
from pmm_desktop.problems import Stage
from pmm_desktop.reader.overview import subject_row
from pmm_desktop.reader.subject_page import SubjectPage
from pmm_desktop.subjects.matcher import Matcher
from pmm_desktop.subjects.mentions import searched_entries
from pmm_desktop.subjects.model import Quote, Subject
from pmm_desktop.subjects.of_vault import all_subjects, commits_on_notes, last_subjects, subject_named
from pmm_desktop.subjects.quotes import FEWEST_WORDS, quotable, quotes_in
from pmm_desktop.subjects.sources import day_of
from pmm_desktop.text.parsing.entry import CAPTIONS, Kind
from pmm_desktop.text.words import words
from pmm_desktop.vault.vault import Vault

_FROM_LOADED = 6
_FROM_NOTES = 5
_FROM_A_NOTE = 1
_FROM_A_DAY = 2
_MOST_LOST = 6
_DAYS_IN_STORY = 20
_NOTES_READ = 30
#: In a long file that keeps naming the subject, this many entries are read at the start and at the end.
_FROM_EACH_END = 60
#: Each loss has to be read from the index, so only this many of the latest are searched.
_LOSSES_READ = 5000
_ROLES_BY_IMPORTANCE = list(Role)


def subject_page(vault: Vault, name: str) -> SubjectPage:
    """The page of the subject with this name or alias. It lists lost text only once the change history has loaded."""
    return PageMaker(subject_named(vault, name), vault).page(with_losses=Stage.CHANGES in vault.loader.reached)


def subjects_json(vault: Vault, name: str = "") -> dict[str, Any]:
    """The JSON of `pmm subjects`: the named subject with its page's quotes or, with no name, every subject in brief."""
    if not name:
        return {"subjects": list(map(_subject_json, all_subjects(vault)))}
    vault.need(Stage.CHANGES)
    page = subject_page(vault, name)
    sections = {"now": page.loaded + page.noted, "story": page.story, "lost": page.lost or []}
    report = {
        **_subject_json(subject_named(vault, name)),
        **{key: list(map(_quote_json, quotes)) for key, quotes in sections.items()},
        "related": [other.name for other in page.related],
    }
    return {"subjects": [report]}


def _subject_json(subject: Subject) -> dict[str, Any]:
    return {
        "name": subject.name,
        "kind": subject.kind,
        "aliases": subject.aliases,
        **({"description": subject.description} if subject.description else {}),
        "files": subject.files,
        "days": len(subject.days),
        "first": subject.days[0] if subject.days else None,
        "last": subject.days[-1] if subject.days else None,
    }


def _quote_json(quote: Quote) -> dict[str, Any]:
    return {
        "file": quote.file,
        "line": quote.line,
        "text": quote.text,
        "date": quote.date or None,
        "commit": quote.revision or None,
    }


class PageMaker:
    """Builds the page of quotes on one subject, such as a project. Notes deleted since it was detected are skipped."""

    def __init__(self, subject: Subject, vault: Vault) -> None:
        self._subject, self._vault, self._subjects = subject, vault, last_subjects(vault)
        self._id, self._matcher, self._own_matcher = subject.id, Matcher(self._subjects.all), Matcher([subject])
        self._quoted = Memo[str, list[Quote]]()
        paths = dict.fromkeys((*subject.files[:_NOTES_READ], *subject.mentioned_in, *subject.files))
        self._notes = [vault.documents[path] for path in paths if path in vault.documents]

    def page(self, *, with_losses: bool) -> SubjectPage:
        subject, span, nodes = self._subject, self._subjects.span, nodes_of_subjects(self._vault)
        related = [other for id_ in subject.related for other in self._subjects.all if other.id == id_]
        row, *others = (subject_row(shown, span, nodes) for shown in (subject, *related))
        loaded = [quote for note in self._notes if note.role is Role.LOADED for quote in self._quotes(note)]
        undated = [note for note in self._notes if note.role is not Role.LOADED and not note.date][:_NOTES_READ]
        noted = [quote for note in undated for quote in _best(self._quotes(note), _FROM_A_NOTE)]
        lost = self._lost() if with_losses else None
        return SubjectPage(
            subject=row,
            aliases=subject.aliases,
            first_day=subject.days[0] if subject.days else "",
            loaded=sorted(_best(loaded, _FROM_LOADED), key=lambda quote: (quote.file, quote.line)),
            noted=_best(noted, _FROM_NOTES),
            story=self._story(),
            lost=None if lost is None else _best(lost, _MOST_LOST),
            lost_count=len(lost or ()),
            related=others,
        )

    def _quotes(self, note: Document) -> list[Quote]:
        return self._quoted.get(note.path, None, self._read, note)

    def _read(self, note: Document) -> list[Quote]:
        places = [at for at, entry in searched_entries(note) if self._id in self._own_matcher.find(entry.text)]
        ends = places[:_FROM_EACH_END] + places[-_FROM_EACH_END:]
        return list(quotes_in(note, ends, self._subject, self._matcher))

    def _story(self) -> list[Quote]:
        """The quotes for a subject's timeline, newest first, from its 20 most recent days and its very first day.

        A day gets up to two dated entries, or failing that, one quote from a dated report or a commit message.
        """
        days = {*self._subject.days[-_DAYS_IN_STORY:], *self._subject.days[:1]}
        written, otherwise = defaultdict(list), defaultdict(list)
        undated = [note for note in self._notes if not day_of(note) and note.role is not Role.REFERENCE]
        for note in (*(note for note in self._notes if day_of(note) in days), *undated[:_NOTES_READ]):
            for quote in self._quotes(note):
                if quote.date:
                    written[quote.date].append(quote)
                elif day := day_of(note):
                    otherwise[day].append(replace(quote, date=day))
        own = set(self._subject.files)
        for done in (done for done in commits_on_notes(self._vault) if done.day in days):
            paths = [path for path in done.notes if path in own]
            if (is_named := self._id in self._own_matcher.find(done.message)) or paths:
                path = next(iter((*paths, *done.notes)), "")
                otherwise[done.day].append(Quote(path, 0, done.id, done.message, done.day, worth=is_named))
        newest = sorted(days, reverse=True)
        return [quote for day in newest for quote in _best(written[day], _FROM_A_DAY) or _best(otherwise[day], 1)]

    def _lost(self) -> list[Quote]:
        forgotten = (removal.change for removal in gone(self._vault) if not removal.is_yours)
        losses = [change for change in forgotten if not change.expected and change.record.entry_kind not in CAPTIONS]
        latest = sorted(losses, key=lambda change: -change.revision.timestamp)[:_LOSSES_READ]
        own, found = set(self._subject.files), []
        for change in latest:
            entry, revision = change.entry, change.revision
            context = " | ".join([change.file, *(heading.title for heading in entry.headings[-1:])])
            is_named = self._id in self._own_matcher.find(entry.text)
            is_on_subject = is_named or change.file in own or self._id in self._own_matcher.find(context)
            text = quotable(entry, self._own_matcher.find) if is_on_subject and entry.kind is not Kind.CODE else ""
            if len(words(text)) >= FEWEST_WORDS and fates(self._vault).of(change).fate is Fate.LOST:
                worth = is_named / 2 - _ROLES_BY_IMPORTANCE.index(self._vault.layout.role(change.file))
                found.append(Quote(change.file, entry.line, revision.base, text, revision.day, worth=worth))
        return found


def _best(quotes: Iterable[Quote], most: int) -> list[Quote]:
    best: dict[str, Quote] = {}
    for quote in sorted(quotes, key=lambda quote: -quote.worth):
        best.setdefault(quote.text, quote)
    return list(best.values())[:most]
