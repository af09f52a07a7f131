"""Rank the entries that answer a query, best first."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import chain, islice
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:  # It is slow to import.
    from pmm_desktop.search.meaning import Nearness

#: How many passages are read and weighed: the best by their words, the best by meaning, and those beside the very best.
_BY_WORDS = 40
_BY_MEANING = 50
_WITH_NEIGHBOURS = 10
#: Each further entry of one passage is multiplied by this, so that the first results are not all from one place.
_SAME_PASSAGE = 0.8
#: The bonus for an entry if the two best other passages of its file are as good as any.
_FILE_ON_THE_MATTER = 0.15
#: For a question about the present: how much the newest entry gains on the oldest.
_NEWEST = 0.25
#: Only entries with this share of the best score count in deciding which day is the newest.
_RIVAL = 0.6
#: The share of that gain for an entry with no date, which is taken to be kept up, but not to be the newest.
_UNDATED = 0.6
#: Meaning counts from this nearness up, by so much for each deviation.
_LEAST_NEARNESS = 1.0
_PER_NEARNESS = 0.14
#: The share of the previous passage's lead in nearness that a passage gains, if it continues that passage.
_FROM_PREVIOUS_PASSAGE = 0.4
#: Beside meaning, word scores are scaled by the best score over this one, up to a cap, and softened by a power.
_GOOD_MATCH = 0.8
_MOST_TRUST = 1.2
_TRUST_POWER = 0.7
#: This power makes an entry's boost count less for its nearness than for its words.
_BOOST_POWER = 0.7
#: An entry with none of the words needs more than this. It would have as much if they were anywhere in its file.
_FAINT_MATCH = 0.11
#: An entry that matches only in meaning is a result from this nearness up.
_NEAR = 2.0
_OPENING_MATTER = CAPTIONS | SCAFFOLDING | {Kind.FRONT_MATTER}
#: Gives the nearness of each passage to a question, or None if no model can tell.
FindNearness = Callable[[Question], "Nearness | None"]


class Ranked(Struct, frozen=True, gc=False):
    row: int
    #: Whether the entry has the text as typed, or every content word.
    is_complete: bool
    is_exact: bool = False
    #: The rows of the run of list items that the entry leads, if any.
    rows: range | None = None


class Ranking:
    """The entries that answer a query, best first. Make it and iterate over it inside the index's `reading()`."""

    def __init__(
        self,
        index: TextIndex,
        query: Query,
        weight_of_path: Callable[[str], float],
        aliases: Sequence[Sequence[str]],
        find_nearness: FindNearness = lambda _: None,
    ) -> None:
        self.index, self._query, self._find_nearness = index, query, find_nearness
        self._required = [flat(phrase) for phrase in query.phrases]
        self._is_narrowed = bool(query.phrases or query.filters)
        self._weights = index.group_weights(weight_of_path)
        if query.filters:
            self._weights = {first: weight * self._may_admit(first) for first, weight in self._weights.items()}
        today = date.today()
        newest = min(date.fromisoformat(index.days()[-1]), today) if index.days() else today
        self.question = question = read_question(query.text, index.vocabulary().language.codes, today, newest)
        self.terms = terms_of(question, index, aliases)
        self.matcher = TermMatcher([term.forms for term in self.terms])
        candidates = Candidates(index, self.terms, question.period, self._weights)
        context = Context(index, self.terms, self.matcher, candidates.groups_with)
        self._scorer = Scorer(index, question, self.terms, context, self._weights)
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
        if not self._weights[row - row % ROWS_PER_GROUP]:
            return False
        origin, entry = self.index.at(row)
        is_admitted = self._query.admits(origin.path, entry, entry.date or origin.date)
        return is_admitted and all(phrase in flat(entry.text) for phrase in self._required)

    def _tiers(self) -> Iterator[Ranked]:
        """Yield the search results best first, possibly with repeats. A query with only filters yields them unranked.

        The order is: exact matches, entries of the kind of note that the question names (such as decisions), the
        best-scored entries, then others with a query word.
        """
        index, exact = self.index, self.question.exact
        if not exact:
            groups = filter(self._weights.get, index.first_rows().values())
            listed = (row for first in groups for row in self._statements_of(first))
            yield from (Ranked(row, is_complete=True, is_exact=True) for row in listed)
            return
        as_typed = (scored.row for scored in self.weighed if exact in flat(index.entry_at(scored.row).text))
        yield from (Ranked(row, is_complete=True, is_exact=True) for row in as_typed)
        for first in filter(self._weights.get, index.groups_containing(exact, self._weights)):
            yield from (Ranked(row, is_complete=True, is_exact=True) for row in index.rows_containing(first, exact))
        yield from (Ranked(row, is_complete=True) for row in self._newest_of_the_kind())
        yield from (Ranked(scored.row, scored.is_complete, rows=scored.rows) for scored in self.weighed)
        for scored in map(self._scorer.score, chain.from_iterable(map(self._entries_of, self._passages))):
            if scored.has_a_word or not self.terms:
                yield Ranked(scored.row, scored.is_complete)

    def _newest_of_the_kind(self) -> Iterator[int]:
        """For a question like "what did we decide", yield the search-index rows of that kind of note, last first."""
        index, routes = self.index, [routed_stems([term.word]) for term in self.terms]
        if routes and all(routes) and not self.question.period:
            stems = set[str]().union(*routes)
            for first in index.first_rows().values():
                if stem_of(index.group_of(first).origin.path) in stems:
                    yield from reversed(self._statements_of(first))

    def _statements_of(self, first_row: int) -> list[int]:
        rows = self.index.rows_containing(first_row, "")
        return [row for row in rows if self.index.entry_at(row).kind not in CAPTIONS]

    def _weigh(self) -> list[Scored]:
        scored = self._score(self._passages, _BY_WORDS, {})
        if len(self.terms) > 1:
            best = sorted(scored.values(), key=lambda one: -one.match * one.boost)[:_WITH_NEIGHBOURS]
            beside = (one.row + step for one in best for step in (-1, 1) if self.index.has(one.row + step))
            self._score(beside, 2 * _WITH_NEIGHBOURS, scored)
        weighed = list(filter(self._is_found, scored.values()))
        is_settled = self.question.is_keyword and any(one.is_complete for one in weighed)
        if self.terms and not is_settled and (nearness := self._find_nearness(self.question)):
            admitted = (row for row in nearness.nearest() if self._weights[row - row % ROWS_PER_GROUP])
            weighed = self._with_meaning(self._score(islice(admitted, 2 * _BY_MEANING), _BY_MEANING, scored), nearness)
        else:
            self._favour_files_on_the_matter(weighed)
        if Cue.NOW in self.question.cues:
            _favour_newest(weighed)
        return self._spread(weighed)

    def _score(self, rows: Iterator[int], most: int, scored: dict[int, Scored]) -> dict[int, Scored]:
        passages = (list(filter(self.admits, self._entries_of(row))) for row in rows)
        for row in chain.from_iterable(islice(filter(None, passages), most)):
            if row not in scored:
                result = scored[row] = self._scorer.score(row)
                result.score = result.match * result.boost if self._is_found(result) else 0
        return scored

    def _entries_of(self, row: int) -> list[int]:
        return [other for other in self.index.passage_of(row) if self.index.entry_at(other).kind not in SCAFFOLDING]

    def _is_found(self, scored: Scored) -> bool:
        if scored.has_a_word or not self.question.is_keyword:
            return scored.has_a_word or scored.match > _FAINT_MATCH
        return scored.is_complete and self._opens_a_named_note(scored.row)

    def _opens_a_named_note(self, row: int) -> bool:
        index, first = self.index, row - row % ROWS_PER_GROUP
        rows = range(first, first + index.group_of(row).size)
        opening = next((other for other in rows if index.entry_at(other).kind not in _OPENING_MATTER), first)
        return row == opening and bool(self.matcher.shares(index.group_of(row).origin.names))

    def _with_meaning(self, scored: dict[int, Scored], nearness: "Nearness") -> list[Scored]:
        best = max((result.score for result in scored.values()), default=0)
        trust = min(_MOST_TRUST, best / _GOOD_MATCH) ** _TRUST_POWER
        for result in scored.values():
            result.nearness = self._nearness_of(result.row, nearness)
            by_meaning = _PER_NEARNESS * max(0, result.nearness - _LEAST_NEARNESS) * result.boost**_BOOST_POWER
            result.score = result.score * trust + by_meaning
        return [result for result in scored.values() if self._is_found(result) or result.nearness >= _NEAR]

    def _nearness_of(self, row: int, nearness: "Nearness") -> float:
        index = self.index
        own = nearness.of(start := index.passage_of(row).start)
        if not index.has(start - 1) or index.entry_at(start).kind is Kind.HEADING:
            return own
        return own + _FROM_PREVIOUS_PASSAGE * max(0, nearness.of(index.passage_of(start - 1).start) - own)

    def _favour_files_on_the_matter(self, weighed: list[Scored]) -> None:
        """Raise the score of search results whose file also matches elsewhere, since a lone match is often chance."""
        best_first = sorted(weighed, key=lambda scored: -scored.score)
        passages_by_file = defaultdict[int, dict[range, float]](dict)
        for scored in filter(lambda scored: scored.score, best_first):
            passages = passages_by_file[scored.row // ROWS_PER_GROUP]
            passages.setdefault(self.index.passage_of(scored.row), scored.score / best_first[0].score)
        for scored in weighed:
            own, passages = self.index.passage_of(scored.row), passages_by_file[scored.row // ROWS_PER_GROUP]
            others = islice((share for passage, share in passages.items() if passage != own), 2)
            scored.score *= 1 + _FILE_ON_THE_MATTER * sum(others) / 2

    def _spread(self, weighed: list[Scored]) -> list[Scored]:
        def best_first(scored: Scored) -> tuple[float, object]:
            return -round(scored.score, 9), self.index.place_of(scored.row)

        weighed, left = sorted(weighed, key=best_first), dict[int, float]()
        if self.terms and not (self.question.is_keyword or self._query.dump):
            weighed = list(with_runs(self.index, weighed, self.question.exact))
        for scored in weighed:
            if self.terms and self.index.entry_at(scored.row).kind is not Kind.PARAGRAPH:
                passage = self.index.passage_of(scored.row).start
                scored.score *= left.get(passage, 1)
                left[passage] = left.get(passage, 1) * _SAME_PASSAGE
        return sorted(weighed, key=best_first)

    def _may_admit(self, first_row: int) -> bool:
        group = self.index.group_of(first_row)
        return self._query.may_admit(group.origin.path, group.earliest, group.latest)


def _favour_newest(weighed: list[Scored]) -> None:
    least = _RIVAL * max((scored.score for scored in weighed), default=0)
    days = sorted({scored.day for scored in weighed if scored.day and scored.score >= least})
    for scored in weighed:
        place = sum(day <= scored.day for day in days) - 1
        scored.score *= 1 + _NEWEST * (max(0, place) / max(1, len(days) - 1) if scored.day else _UNDATED)
