"""Gathering a subject's page from the notes, the commits and what was lost."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.documents import Document
from pmm_desktop.files.layout import Layout
from pmm_desktop.history.changes import Change
from pmm_desktop.history.work import Work
from pmm_desktop.memo import Memo
from pmm_desktop.reader.overview import subject_row
from pmm_desktop.reader.subject_page import SubjectPage
from pmm_desktop.subjects.matcher import Matcher
from pmm_desktop.subjects.mentions import searched_entries
from pmm_desktop.subjects.model import Quote, Subject, Subjects
from pmm_desktop.subjects.quotes import FEWEST_WORDS, quotable, quotes_in
from pmm_desktop.subjects.sources import day_of
from pmm_desktop.text.parsing.entry import CAPTIONS, Kind
from pmm_desktop.text.words import words

_FROM_LOADED, _FROM_NOTES, _FROM_A_NOTE, _FROM_A_DAY, _MOST_LOST = 6, 5, 1, 2, 6
_DAYS_TOLD, _NOTES_READ = 20, 30
#: Of a long file that keeps naming the subject, so many entries are read at its start and at its end.
_FROM_EACH_END = 60
#: Each has to be read from the index, so only the latest so many losses are searched.
_LOSSES_READ = 5000
_GRAVITY = list(Role)


class PageMaker:
    """The subjects may have been found before the last save, so a note of theirs may have gone."""

    def __init__(self, subject: Subject, subjects: Subjects, documents: Mapping[str, Document], layout: Layout) -> None:
        self._subject, self._subjects, self._layout = subject, subjects, layout
        self._id, self._matcher, self._own_matcher = subject.id, Matcher(subjects.all), Matcher([subject])
        self._quoted = Memo[str, list[Quote]]()
        paths = dict.fromkeys((*subject.files[:_NOTES_READ], *subject.mentioned_in, *subject.files))
        self._notes = [documents[path] for path in paths if path in documents]

    def page(self, work: list[Work], forgotten: list[Change] | None, nodes: Mapping[str, str]) -> SubjectPage:
        """`nodes` is as for `overview_of`."""
        subject, span = self._subject, self._subjects.span
        related = [other for id_ in subject.related for other in self._subjects.all if other.id == id_]
        row, *others = (subject_row(its, span, nodes.get(its.id, its.node_id)) for its in (subject, *related))
        loaded = [quote for note in self._notes if note.role is Role.LOADED for quote in self._quotes(note)]
        undated = [note for note in self._notes if note.role is not Role.LOADED and not note.date][:_NOTES_READ]
        noted = [quote for note in undated for quote in _best(self._quotes(note), _FROM_A_NOTE)]
        lost = None if forgotten is None else self._lost(forgotten)
        return SubjectPage(
            subject=row,
            aliases=subject.aliases,
            first_day=subject.days[0] if subject.days else "",
            loaded=sorted(_best(loaded, _FROM_LOADED), key=lambda quote: (quote.file, quote.line)),
            noted=_best(noted, _FROM_NOTES),
            story=self._story(work),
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

    def _story(self, work: list[Work]) -> list[Quote]:
        """From journals and dated entries. A dated report or a commit speaks only for a day that has neither."""
        days = {*self._subject.days[-_DAYS_TOLD:], *self._subject.days[:1]}
        written, otherwise = defaultdict(list), defaultdict(list)
        undated = [note for note in self._notes if not day_of(note) and note.role is not Role.REFERENCE]
        for note in (*(note for note in self._notes if day_of(note) in days), *undated[:_NOTES_READ]):
            for quote in self._quotes(note):
                if quote.date:
                    written[quote.date].append(quote)
                elif day := day_of(note):
                    otherwise[day].append(replace(quote, date=day))
        own = set(self._subject.files)
        for done in (done for done in work if done.day in days):
            paths = [path for path in done.notes if path in own]
            if (is_named := self._id in self._own_matcher.find(done.message)) or paths:
                path = next(iter((*paths, *done.notes)), "")
                otherwise[done.day].append(Quote(path, 0, done.id, done.message, done.day, worth=is_named))
        told = sorted(days, reverse=True)
        return [quote for day in told for quote in _best(written[day], _FROM_A_DAY) or _best(otherwise[day], 1)]

    def _lost(self, forgotten: list[Change]) -> list[Quote]:
        losses = [change for change in forgotten if not change.expected and change.record.entry_kind not in CAPTIONS]
        latest = sorted(losses, key=lambda change: -change.revision.timestamp)[:_LOSSES_READ]
        own, found = set(self._subject.files), []
        for change in latest:
            entry, revision = change.entry, change.revision
            context = " | ".join([change.file, *(heading.title for heading in entry.headings[-1:])])
            is_named = self._id in self._own_matcher.find(entry.text)
            is_on_it = is_named or change.file in own or self._id in self._own_matcher.find(context)
            if (
                is_on_it
                and entry.kind is not Kind.CODE
                and len(words(text := quotable(entry, self._own_matcher.find))) >= FEWEST_WORDS
            ):
                gravity = is_named / 2 - _GRAVITY.index(self._layout.role(change.file))
                found.append(Quote(change.file, entry.line, revision.base, text, revision.day, worth=gravity))
        return found


def _best(quotes: Iterable[Quote], most: int) -> list[Quote]:
    """The worthiest, each text once."""
    best: dict[str, Quote] = {}
    for quote in sorted(quotes, key=lambda quote: -quote.worth):
        best.setdefault(quote.text, quote)
    return list(best.values())[:most]
