"""Find the passages that may answer a question, roughly in order. Only the first ones are then scored in full."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice

from pmm_desktop.search.index import ROWS_PER_GROUP, GroupWeights, TextIndex, any_of, dated
from pmm_desktop.search.matching import Term
from pmm_desktop.search.periods import DateRange
from pmm_desktop.search.vocabulary import PARTIAL_MATCH

#: The rarest terms find passages until there are about this many. Commoner ones only add to their scores.
_MOST_FOUND = 1500
#: An expression that finds more passages than this is too common to score.
_TOO_MANY = 2 * _MOST_FOUND
#: This many of such an expression's passages are kept, from the files with the highest weight.
_KEPT_OF_TOO_MANY = 300
#: A term in too many passages, and in this share of all, says little, so every candidate is taken to have it.
_EVERYWHERE = 0.2
#: The weight of a term in a passage's context, and in both its text and its context.
_IN_CONTEXT = 0.7
_IN_BOTH = 1.15
#: The bonus for a passage in the period asked about, as a share of the total weight of the terms.
_IN_PERIOD = 0.5


class Candidates:
    """A rough, fast ranking of the passages that may answer a question. Iterating yields their row ids, best first.

    If a word is very common, only some of its passages are included. `weights` has a score multiplier for each
    indexed file or revision, where 0 excludes it.
    """

    def __init__(self, index: TextIndex, terms: list[Term], period: DateRange | None, weights: GroupWeights) -> None:
        self._index, self._weights = index, weights
        #: The passages to be scored, and the expressions that found them.
        self._found, self._findings = set[int](), list[str]()
        #: The passages kept from expressions that found too many, each with the weight of those expressions.
        self._kept: dict[int, float] = defaultdict(float)
        strong = sorted((term for term in terms if not term.is_weak), key=lambda term: term.frequency)
        bonus = _IN_PERIOD * (sum(term.weight for term in terms) or 1)
        self._find_by_words(strong)
        if period:
            self._find_by_day(period, strong, bonus)
        #: For each term, the groups in which it was met.
        self.groups_with: list[set[int]] = []
        self._scores = dict.fromkeys(self._found, 0.0)
        for term in terms:
            shares = self._shares(term)
            self.groups_with.append({row - row % ROWS_PER_GROUP for row in shares})
            for row, share in shares.items():
                self._scores[row] += term.weight * share
        for row in self._having(dated(period.first, period.last), is_common=True) if period else ():
            self._scores[row] += bonus

    def __iter__(self) -> Iterator[int]:
        by_score = defaultdict(list)
        for row, score in (self._kept | self._scores).items():
            by_score[round(score * self._weights[row - row % ROWS_PER_GROUP], 9)].append(row)
        for score in sorted(by_score, reverse=True):
            yield from sorted(by_score[score], key=self._index.place_of)

    def _find_by_words(self, rarest_first: list[Term]) -> None:
        rare, found = [], 0
        for term in rarest_first:
            if (found := found + term.frequency) <= _MOST_FOUND:
                rare.append(term)
        self._find(any_of(form for term in rare for form in term.forms), 0)
        common = [term for term in rarest_first[len(rare) :] if not (self._found and self._is_everywhere(term))]
        if len(common) > 1 and self._find_together(self._enough_of(common)):
            return
        if len(common) > 1 or (common and not any(term.frequency for term in rare)):
            self._find_alone(common[0])

    def _find_alone(self, term: Term) -> None:
        if term.frequency > _TOO_MANY:
            self._keep(self._index.passages(any_of(term.true_forms, "context")), term.weight * _IN_BOTH)
        if len(self._kept) < _KEPT_OF_TOO_MANY:
            self._find_together([term])

    def _is_everywhere(self, term: Term) -> bool:
        return term.frequency > max(_TOO_MANY, _EVERYWHERE * self._index.passage_count())

    def _enough_of(self, common: list[Term]) -> list[Term]:
        """Return as many of the first `common` search terms (two or more) as it takes for few passages to have all."""
        expected = float(common[0].frequency)
        for number, term in enumerate(common[1:], 2):
            if (expected := expected * term.frequency / self._index.passage_count()) <= _MOST_FOUND:
                return common[:number]
        return common

    def _find_together(self, terms: list[Term]) -> bool:
        return self._find(" AND ".join(any_of(term.true_forms) for term in terms), sum(term.weight for term in terms))

    def _find_by_day(self, period: DateRange, rarest_first: list[Term], worth: float) -> None:
        days = dated(period.first - timedelta(period.days == 1), period.last + timedelta(period.days == 1))
        is_few = not rarest_first or self._index.count(days) <= _TOO_MANY
        self._find(days if is_few else f"{days} AND {any_of(rarest_first[-1].forms)}", worth)

    def _find(self, expression: str, worth: float) -> bool:
        """Add the passages that match a full-text (FTS5) query to the search's candidates. Return whether any qualify.

        Excluded files (weight 0) are skipped. If too many passages match, only some from the highest-weighted files are
        added, and `worth` is added to their scores.
        """
        rows = self._index.passages(expression)
        if len(rows) > _TOO_MANY:
            return self._keep(rows, worth)
        if rows := [row for row in rows if self._weights[row - row % ROWS_PER_GROUP]]:
            self._found.update(rows)
            self._findings.append(f"({expression})")
        return bool(rows)

    def _keep(self, rows: list[int], worth: float) -> bool:
        kept = list(islice(self._best_placed(rows), _KEPT_OF_TOO_MANY))
        for row in kept:
            self._kept[row] += worth
        return bool(kept)

    def _best_placed(self, rows: list[int]) -> Iterator[int]:
        for first in self._weights:
            at, end = bisect_left(rows, first), first + ROWS_PER_GROUP
            if at < len(rows) and rows[at] < end and self._weights[first]:
                yield from rows[at : bisect_left(rows, end, at)]

    def _shares(self, term: Term) -> dict[int, float]:
        if self._is_everywhere(term):
            return dict.fromkeys(self._found, 1.0)
        if term.frequency > _TOO_MANY:
            return dict.fromkeys(self._having(any_of(term.true_forms), is_common=True), 1.0)
        in_text, in_context = (self._having(any_of(term.true_forms, column)) for column in ("text", "context"))
        shares = dict.fromkeys(self._having(any_of(term.forms.keys() - term.true_forms)), PARTIAL_MATCH)
        shares |= dict.fromkeys(in_context, _IN_CONTEXT) | dict.fromkeys(in_text, 1.0)
        return shares | dict.fromkeys(in_text & in_context, _IN_BOTH)

    def _having(self, expression: str, *, is_common: bool = False) -> set[int]:
        """Return the candidate passages that match a full-text query. `is_common` speeds up one with many matches."""
        if not self._found:
            return set()
        narrowed = f"{expression} AND ({' OR '.join(self._findings)})" if is_common else expression
        return self._found.intersection(self._index.passages(narrowed))
