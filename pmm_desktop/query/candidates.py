"""The passages that may answer a question, roughly in order. Only the first of them are read and weighed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import timedelta

from pmm_desktop.query.index import ROWS_PER_GROUP, TextIndex, any_of, dated
from pmm_desktop.query.matching import Term
from pmm_desktop.query.periods import Period
from pmm_desktop.query.vocabulary import AKIN

#: The rarest terms find passages until there are about this many. Commoner ones only add to their scores.
_MOST_FOUND = 3000
_IN_CONTEXT, _IN_BOTH = 0.7, 1.15
#: Beside the weight of all the terms together.
_IN_PERIOD = 0.5


class Candidates:
    """`standing` gives the worth of a group by its first row, or 0 if the query's filters shut it out."""

    def __init__(
        self, index: TextIndex, terms: list[Term], period: Period | None, standing: Callable[[int], float]
    ) -> None:
        self._index, self._standing = index, standing
        #: For each term, the first rows of the groups in which it was met.
        self.groups_with: list[set[int]] = [set() for _ in terms]
        self._scores: dict[int, float] = defaultdict(float)
        finding = self._finding(terms, period)
        self._found = set(self._best_placed(index.passages(finding))) if finding else set()
        for term, groups in zip(terms, self.groups_with, strict=True):
            shares = self._shares(term, finding) if self._found else {}
            groups.update(row - row % ROWS_PER_GROUP for row in shares)
            for row, share in shares.items():
                self._scores[row] += term.weight * share
        if period and self._found:
            bonus = _IN_PERIOD * (sum(term.weight for term in terms) or 1)
            for row in index.passages(f"{dated(period.first, period.last)} AND ({finding})"):
                self._scores[row] += bonus

    def __iter__(self) -> Iterator[int]:
        by_score = defaultdict(list)
        for row in self._found:
            by_score[round(self._scores[row] * self._standing(row - row % ROWS_PER_GROUP), 9)].append(row)
        for score in sorted(by_score, reverse=True):
            yield from sorted(by_score[score], key=self._index.place_of)

    def _finding(self, terms: list[Term], period: Period | None) -> str:
        """The expression for all the candidates."""
        strong = sorted((term for term in terms if not term.is_weak), key=lambda term: term.frequency)
        options, found = [], 0
        for term in strong:
            if (found := found + term.frequency) <= _MOST_FOUND:
                options.append(any_of(term.forms))
        # Two common words are rarer together.
        common = [any_of(term.true_forms) for term in strong[len(options) :]]
        if common and (len(common) > 1 or not any(term.frequency for term in strong[: len(options)])):
            both = " AND ".join(common[:2])
            options.append(both if self._index.count(both) else common[0])
        if period:
            days = dated(period.first - timedelta(period.days == 1), period.last + timedelta(period.days == 1))
            is_few = not strong or self._index.count(days) <= _MOST_FOUND
            options.append(days if is_few else f"{days} AND {any_of(strong[-1].forms)}")
        return " OR ".join(f"({option})" for option in options)

    def _best_placed(self, rows: list[int]) -> Iterator[int]:
        """Those that the filters may admit. If there are too many to weigh, those of the worthiest files."""
        firsts = [first for first in {row - row % ROWS_PER_GROUP for row in rows} if self._standing(first)]
        left = 2 * _MOST_FOUND
        if len(rows) > left:
            firsts.sort(key=lambda first: (-self._standing(first), self._index.place_of(first)))
        for first in firsts:
            yield from (its := rows[bisect_left(rows, first) : bisect_left(rows, first + ROWS_PER_GROUP)])
            if (left := left - len(its)) < 0:
                return

    def _shares(self, term: Term, finding: str) -> dict[int, float]:
        def having(expression: str) -> set[int]:
            is_common = term.frequency > _MOST_FOUND
            return self._found.intersection(
                self._index.passages(f"{expression} AND ({finding})" if is_common else expression)
            )

        in_text, in_context = (having(any_of(term.true_forms, column)) for column in ("text", "context"))
        shares = dict.fromkeys(having(any_of(term.forms.keys() - term.true_forms)), AKIN)
        shares |= dict.fromkeys(in_context, _IN_CONTEXT) | dict.fromkeys(in_text, 1.0)
        return shares | dict.fromkeys(in_text & in_context, _IN_BOTH)
