"""Which entries answer a query, best first."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache
from itertools import chain, islice
from typing import Protocol

from msgspec import Struct

from pmm_desktop.search.candidates import Candidates
from pmm_desktop.search.context import Context
from pmm_desktop.search.grammar import Query
from pmm_desktop.search.index import ROWS_PER_GROUP, TextIndex
from pmm_desktop.search.matching import TermMatcher, terms_of
from pmm_desktop.search.question import Question, read_question
from pmm_desktop.search.routing import routed_stems, stem_of
from pmm_desktop.search.runs import with_runs
from pmm_desktop.search.scoring import Scored, Scorer
from pmm_desktop.text.cues import Cue
from pmm_desktop.text.parsing.entry import CAPTIONS, SCAFFOLDING, Kind
from pmm_desktop.text.words import flat

#: How many passages are read and weighed: the best by their words, the best by meaning, and those beside the very best.
_BY_WORDS, _BY_MEANING, _WITH_NEIGHBOURS = 40, 50, 10
#: What is left to each further entry of one passage, so that the first few results are not all one place.
_SAME_PASSAGE = 0.8
#: What an entry gains if the two best other passages of its file are as good as any.
_FILE_ON_THE_MATTER = 0.15
#: For "now": how much the newest gains on the oldest, among those that score this share of the best.
_NEWEST, _RIVAL = 0.25, 0.6
#: The share of that gain for an entry with no date, which is taken to be kept up, but not to be the newest.
_UNDATED = 0.6
#: Meaning counts from this nearness up, by so much for each deviation.
_LEAST_NEARNESS, _PER_NEARNESS = 1.0, 0.14
#: What a passage takes from the one that it continues, if that is nearer.
_OF_THE_ONE_BEFORE = 0.4
#: Words count for less where even the best entry matches less than the first, and for more, up to the second, where it
#: matches better. The power softens both.
_GOOD_MATCH, _MOST_TRUST, _TRUST_POWER = 0.8, 1.2, 0.7
#: An entry's boost bears less on its nearness than on its words.
_BOOST_POWER = 0.7
#: An entry with none of the words needs more than this. It would have as much if they were anywhere in its file.
_FAINT_MATCH = 0.11
#: Kinship of meaning alone makes an entry a result only from this nearness.
NEAR = 2.0
_OPENING_MATTER = CAPTIONS | SCAFFOLDING | {Kind.FRONT_MATTER}


class Nearness(Protocol):
    """How near each passage is to one text in meaning, in deviations above the usual."""

    def of(self, passage: int) -> float: ...

    def nearest(self) -> Iterator[int]: ...


class RankingInputs(Struct, frozen=True):
    """What ranking knows of a vault beside its text."""

    #: The worth of a file, by its path.
    standing: Callable[[str], float]
    #: The `spaced` names of each subject that has several.
    aliases: Sequence[Sequence[str]]
    today: date


#: Gives the nearness of each passage to a question, or None if no model can tell.
FindNearness = Callable[[Question], Nearness | None]


class Ranked(Struct, frozen=True, gc=False):
    row: int
    #: It has the text as typed, or every content word.
    is_complete: bool
    is_exact: bool = False
    #: Those of its run, if it has one.
    rows: range | None = None


class Ranking:
    """Make it and use it while the index is `reading`."""

    def __init__(
        self, index: TextIndex, query: Query, inputs: RankingInputs, find_nearness: FindNearness = lambda _: None
    ) -> None:
        self.index, self._query, self._find_nearness = index, query, find_nearness
        self._required = [flat(phrase) for phrase in query.phrases]
        self._is_narrowed = bool(query.phrases or query.filters)
        self._worth = index.worth_of_groups(inputs.standing)
        self._standing = cache(self._admitted_worth) if query.filters else self._worth.__getitem__
        newest = date.fromisoformat(index.days()[-1]) if index.days() else inputs.today
        self.question = question = read_question(
            query.text, index.vocabulary().language.codes, inputs.today, min(newest, inputs.today)
        )
        self.terms = terms_of(question, index, inputs.aliases)
        self.matcher = TermMatcher([term.forms for term in self.terms])
        candidates = Candidates(index, self.terms, question.period, self._standing, self._worth)
        context = Context(index, self.terms, self.matcher, candidates.groups_with)
        self._scorer = Scorer(index, question, self.terms, context, self._standing)
        self._passages = iter(candidates)
        #: The entries that were weighed, best first.
        self.weighed = self._weigh() if query.text else []

    def __iter__(self) -> Iterator[Ranked]:
        seen = set[int]()
        for ranked in self._tiers():
            if ranked.row not in seen and self.admits(ranked.row):
                seen.update(ranked.rows or [ranked.row])
                yield ranked

    def admits(self, row: int) -> bool:
        if not self._is_narrowed:
            return True
        if not self._standing(row - row % ROWS_PER_GROUP):
            return False
        origin, entry = self.index.at(row)
        is_admitted = self._query.admits(origin.path, entry, entry.date or origin.date)
        return is_admitted and all(phrase in flat(entry.text) for phrase in self._required)

    def _tiers(self) -> Iterator[Ranked]:
        """The text exactly as typed; then the entries that were weighed; then all others that have a word."""
        index, exact = self.index, self.question.exact
        if not exact:
            groups = filter(self._standing, index.first_rows().values())
            listed = (row for first in groups for row in index.rows_containing(first, ""))
            yield from (
                Ranked(row, is_complete=True, is_exact=True)
                for row in listed
                if index.entry_at(row).kind not in CAPTIONS
            )
            return
        as_typed = (its.row for its in self.weighed if exact in flat(index.entry_at(its.row).text))
        yield from (Ranked(row, is_complete=True, is_exact=True) for row in as_typed)
        for first in filter(self._standing, index.groups_containing(exact, self._worth)):
            yield from (Ranked(row, is_complete=True, is_exact=True) for row in index.rows_containing(first, exact))
        yield from (Ranked(row, is_complete=True) for row in self._newest_of_the_kind())
        yield from (Ranked(its.row, its.is_complete, rows=its.rows) for its in self.weighed)
        for its in map(self._scorer.score, chain.from_iterable(map(self._entries_of, self._passages))):
            if its.has_a_word or not self.terms:
                yield Ranked(its.row, its.is_complete)

    def _newest_of_the_kind(self) -> Iterator[int]:
        """A question such as "what did we decide" names no matter, and asks for the end of a file."""
        index, routes = self.index, [routed_stems([term.word]) for term in self.terms]
        if routes and all(routes) and not self.question.period:
            stems = set[str]().union(*routes)
            for first in index.first_rows().values():
                if stem_of(index.group_of(first).origin.path) in stems:
                    rows = reversed(index.rows_containing(first, ""))
                    yield from (row for row in rows if index.entry_at(row).kind not in CAPTIONS)

    def _weigh(self) -> list[Scored]:
        scored = self._score(self._passages, _BY_WORDS, {})
        if len(self.terms) > 1:
            best = sorted(scored.values(), key=lambda its: -its.match * its.boost)[:_WITH_NEIGHBOURS]
            beside = (its.row + step for its in best for step in (-1, 1) if self.index.has(its.row + step))
            self._score(beside, 2 * _WITH_NEIGHBOURS, scored)
        weighed = list(filter(self._is_found, scored.values()))
        is_settled = self.question.is_keyword and any(its.is_complete for its in weighed)
        if self.terms and not is_settled and (nearness := self._find_nearness(self.question)):
            admitted = (row for row in nearness.nearest() if self._standing(row - row % ROWS_PER_GROUP))
            weighed = self._with_meaning(self._score(islice(admitted, 2 * _BY_MEANING), _BY_MEANING, scored), nearness)
        else:
            self._favour_files_on_the_matter(weighed)
        if Cue.NOW in self.question.cues:
            _favour_newest(weighed)
        return self._spread(weighed)

    def _score(self, rows: Iterator[int], most: int, scored: dict[int, Scored]) -> dict[int, Scored]:
        """Add the entries of the passages of some rows, until `most` passages have had one that is admitted."""
        passages = (list(filter(self.admits, self._entries_of(row))) for row in rows)
        for row in chain.from_iterable(islice(filter(None, passages), most)):
            if row not in scored:
                its = scored[row] = self._scorer.score(row)
                its.score = its.match * its.boost if self._is_found(its) else 0
        return scored

    def _entries_of(self, row: int) -> list[int]:
        return [its for its in self.index.passage_of(row) if self.index.entry_at(its).kind not in SCAFFOLDING]

    def _is_found(self, scored: Scored) -> bool:
        """A keyword stands on its own. Only a question can be answered by an entry that has none of its words."""
        if scored.has_a_word or not self.question.is_keyword:
            return scored.has_a_word or scored.match > _FAINT_MATCH
        return scored.is_complete and self._opens_a_named_note(scored.row)

    def _opens_a_named_note(self, row: int) -> bool:
        index, first = self.index, row - row % ROWS_PER_GROUP
        rows = range(first, first + index.group_of(row).size)
        opening = next((its for its in rows if index.entry_at(its).kind not in _OPENING_MATTER), first)
        return row == opening and bool(self.matcher.shares(index.group_of(row).origin.names))

    def _with_meaning(self, scored: dict[int, Scored], nearness: Nearness) -> list[Scored]:
        best = max((its.score for its in scored.values()), default=0)
        trust = min(_MOST_TRUST, best / _GOOD_MATCH) ** _TRUST_POWER
        for its in scored.values():
            its.nearness = self._nearness_of(its.row, nearness)
            by_meaning = _PER_NEARNESS * max(0, its.nearness - _LEAST_NEARNESS) * its.boost**_BOOST_POWER
            its.score = its.score * trust + by_meaning
        return [its for its in scored.values() if self._is_found(its) or its.nearness >= NEAR]

    def _nearness_of(self, row: int, nearness: Nearness) -> float:
        """A passage that has no heading of its own goes on from the one before, and may leave its matter unsaid."""
        index = self.index
        own = nearness.of(start := index.passage_of(row).start)
        if not index.has(start - 1) or index.entry_at(start).kind is Kind.HEADING:
            return own
        return own + _OF_THE_ONE_BEFORE * max(0, nearness.of(index.passage_of(start - 1).start) - own)

    def _favour_files_on_the_matter(self, weighed: list[Scored]) -> None:
        """A lone match is more often chance. Nearness in meaning takes the file into account by itself."""
        best_first = sorted(weighed, key=lambda its: -its.score)
        passages_by_file = defaultdict[int, dict[range, float]](dict)
        for its in filter(lambda its: its.score, best_first):
            passages = passages_by_file[its.row // ROWS_PER_GROUP]
            passages.setdefault(self.index.passage_of(its.row), its.score / best_first[0].score)
        for its in weighed:
            own, passages = self.index.passage_of(its.row), passages_by_file[its.row // ROWS_PER_GROUP]
            others = islice((share for passage, share in passages.items() if passage != own), 2)
            its.score *= 1 + _FILE_ON_THE_MATTER * sum(others) / 2

    def _spread(self, weighed: list[Scored]) -> list[Scored]:
        def best_first(its: Scored) -> tuple[float, object]:
            return -round(its.score, 9), self.index.place_of(its.row)

        weighed, left = sorted(weighed, key=best_first), dict[int, float]()
        if self.terms and not (self.question.is_keyword or self._query.dump):
            weighed = list(with_runs(self.index, weighed, self.question.exact))
        for its in weighed:
            if self.terms and self.index.entry_at(its.row).kind is not Kind.PARAGRAPH:
                passage = self.index.passage_of(its.row).start
                its.score *= left.get(passage, 1)
                left[passage] = left.get(passage, 1) * _SAME_PASSAGE
        return sorted(weighed, key=best_first)

    def _admitted_worth(self, first_row: int) -> float:
        group = self.index.group_of(first_row)
        is_admitted = self._query.may_admit(group.origin.path, group.earliest, group.latest)
        return self._worth[first_row] if is_admitted else 0


def _favour_newest(weighed: list[Scored]) -> None:
    least = _RIVAL * max((its.score for its in weighed), default=0)
    days = sorted({its.day for its in weighed if its.day and its.score >= least})
    for its in weighed:
        place = sum(day <= its.day for day in days) - 1
        its.score *= 1 + _NEWEST * (max(0, place) / max(1, len(days) - 1) if its.day else _UNDATED)
