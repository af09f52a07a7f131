"""Which entries answer a query, best first."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from msgspec import Struct

from pmm_desktop.parsing.entry import Entry, Kind
from pmm_desktop.parsing.words import words
from pmm_desktop.query.grammar import Query
from pmm_desktop.query.index import ROWS_PER_SOURCE, Index, Source
from pmm_desktop.query.routing import routed_stems, stem_of
from pmm_desktop.query.terms import content_terms, flat, period_named

#: A term in more entries than this only adds to the score of those that rarer terms found.
_COMMON = 1500
#: How many of the best by their own words are weighed in their context.
_WEIGHED = 300
#: What a term counts for in a nearby entry, by distance. An answer follows what it answers, so the one before leads.
_NEARBY = {-1: 0.65, 1: 0.4, -2: 0.35, 2: 0.25}
_IN_FILE, _IN_HEADING = 0.2, 0.5
_ROUTED, _LABELLED, _IN_PERIOD = 2.0, 1.35, 1.6
_SLIGHT = {Kind.HEADING: 0.7, Kind.COMMENT: 0.4, Kind.TABLE_HEAD: 0.3, Kind.CODE: 0.8}
_LABEL = re.compile(r"[-*\s]{0,6}([^:\n]{1,30}):")
Admits = Callable[[Source, Entry], bool]


class Ranked(Struct, frozen=True, gc=False):
    row: int
    #: It has the text as typed, or every content word.
    is_complete: bool


def rank(index: Index, query: Query, admits: Admits) -> Iterator[Ranked]:
    """Entries with the text exactly as typed, then those with some of its words."""
    exact, terms = flat(query.text), content_terms(query.text)
    weights = _term_weights(index, terms, admits)
    scores = _scores(index, query, weights, admits)
    ordered = sorted(scores, key=lambda row: (-scores[row], index.at(row)[0].path, row))
    complete = set(weights[0]).intersection(*weights[1:]) if weights else set()
    first = [row for row in ordered if row in complete and exact in flat(index.at(row)[1].text)]
    yield from (Ranked(row, True) for row in first)
    seen = set(first)
    for row in index.rows_containing(exact):
        if row not in seen and admits(*index.at(row)):
            seen.add(row)
            yield Ranked(row, True)
    yield from (Ranked(row, row in complete) for row in ordered if row not in seen)


def _term_weights(index: Index, terms: list[str], admits: Admits) -> list[dict[int, float]]:
    rare = [term for term in terms if index.frequency(term, _COMMON + 1) <= _COMMON]
    weights = [index.weights(term) for term in rare]
    common = [term for term in terms if term not in rare]
    weight = max(0.1, math.log(index.size / _COMMON) / 2) if common else 0
    if any(weights):
        return weights + [dict.fromkeys(index.rows_with([term], rare), weight) for term in common]
    admitted = (row for row in index.rows_with(common) if admits(*index.at(row))) if common else iter(())
    return weights + [dict.fromkeys(islice(admitted, _COMMON), weight)] * len(common)


def _scores(index: Index, query: Query, weights: list[dict[int, float]], admits: Admits) -> dict[int, float]:
    own: dict[int, float] = defaultdict(float)
    in_file: list[dict[int, float]] = [{} for _ in weights]
    for by_row, by_file in zip(weights, in_file, strict=True):
        for row, weight in by_row.items():
            own[row] += weight
            if weight > by_file.get(number := row // ROWS_PER_SOURCE, 0):
                by_file[number] = weight
    scores = {row: score for row, score in own.items() if admits(*index.at(row))}
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:_WEIGHED]
    # A keyword finds the entries that have it. Only a question can be answered by the entry next door.
    is_question = len(weights) > 1
    beside = {row + step for row in best[:20] for step in (-1, 1)} if is_question else set()
    weighed = {*best, *(row for row in beside if row in own and index.has(row) and admits(*index.at(row)))}
    boost = _Boost(query)
    for row in weighed:
        source, entry = index.at(row)
        headings = set(words(" ".join(heading.title for heading in entry.headings)))
        score = 0.0
        for by_row, by_file in zip(weights, in_file, strict=True):
            around = sum(share * by_row.get(row + step, 0) for step, share in _NEARBY.items()) if is_question else 0
            here, best_in_file = by_row.get(row, 0), by_file.get(row // ROWS_PER_SOURCE, 0)
            score += here + min(around, best_in_file) * (0.3 if here else 1) + _IN_FILE * best_in_file
        scores[row] = score * boost.of(source, entry, headings)
    floor = min((scores[row] for row in weighed), default=1) / (max(own.values(), default=1) + 1)
    return {row: score if row in weighed else score * floor for row, score in scores.items()}


class _Boost:
    """What speaks for an entry apart from its words."""

    def __init__(self, query: Query) -> None:
        self._terms = set(content_terms(query.text))
        self._routed = routed_stems(words(query.text))
        self._period = period_named(query.text)

    def of(self, source: Source, entry: Entry, headings: set[str]) -> float:
        boost = _SLIGHT.get(entry.kind, 1.0)
        boost *= 1 + _IN_HEADING * len(self._terms & headings) / len(self._terms)
        if stem_of(source.path) in self._routed:
            boost *= _ROUTED
        if (label := _LABEL.match(entry.text)) and not self._terms.isdisjoint(words(label[1])):
            boost *= _LABELLED
        if self._period and self._period.match(entry.date or source.date):
            boost *= _IN_PERIOD
        return boost
