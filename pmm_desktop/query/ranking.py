"""Which entries answer a query, best first."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import islice

from msgspec import Struct

from pmm_desktop.parsing.entry import Entry, Kind
from pmm_desktop.parsing.words import words
from pmm_desktop.query.grammar import Query
from pmm_desktop.query.index import ROWS_PER_GROUP, Group, Origin, TextIndex
from pmm_desktop.query.routing import routed_stems, stem_of
from pmm_desktop.query.terms import content_terms, flat, period_named

#: A term in more entries than this only adds to the score of those that rarer terms found.
_COMMON = 1500
#: How many of the best by their own words are weighed, with the neighbours of the very best, in their context.
_WEIGHED = 300
#: What a term counts for in a nearby entry, by distance. An answer follows what it answers, so the one before leads.
_NEARBY = {-1: 0.65, 1: 0.4, -2: 0.35, 2: 0.25}
_IN_FILE, _IN_HEADING = 0.2, 0.5
_ROUTED, _LABELLED, _IN_PERIOD = 1.6, 1.35, 1.6
_SLIGHT = {Kind.HEADING: 0.7, Kind.COMMENT: 0.4, Kind.TABLE_HEAD: 0.3, Kind.CODE: 0.8}
_LABEL = re.compile(r"[-*\s]{0,6}([^:\n]{1,30}):")
#: Whether a row passes the query's filters.
Admits = Callable[[int], bool]
#: By row.
Weights = dict[int, float]


class Ranked(Struct, frozen=True, gc=False):
    row: int
    #: It has the text as typed, or every content word.
    is_complete: bool


def rank(index: TextIndex, query: Query, admits: Admits) -> Generator[Ranked, None, None]:
    seen = set()
    for ranked in _tiers(index, query, admits):
        if ranked.row not in seen and admits(ranked.row):
            seen.add(ranked.row)
            yield ranked


def may_admit(query: Query, group: Group) -> bool:
    return query.may_admit(group.origin.path, group.earliest, group.latest)


def _tiers(index: TextIndex, query: Query, admits: Admits) -> Iterator[Ranked]:
    """The text exactly as typed; then all of it in a file that fits the question; then some of its words."""
    exact, routed = flat(query.text), routed_stems(words(query.text))
    weights = _term_weights(index, content_terms(query.text), admits)
    ordered = _ordered(index, query, list(weights.values()), admits)
    complete = _in_all(list(weights.values()))
    likely = (row for row in ordered if row in complete and index.may_contain(row, exact) and admits(row))
    yield from (Ranked(row, True) for row in likely if exact in flat(index.entry_at(row).text))
    yield from (Ranked(row, True) for row in index.rows_of(partial(may_admit, query), exact))
    # A word such as "decide" says where to look, so an entry there need not repeat it.
    if subject := [by_row for term, by_row in weights.items() if not routed_stems([term])]:
        about = _in_all(subject) if routed else set()
        yield from (
            Ranked(row, True) for row in ordered if row in about and stem_of(index.group_of(row).origin.path) in routed
        )
    elif weights:
        latest = list(index.rows_of(lambda group: stem_of(group.origin.path) in routed))[::-1]
        yield from (Ranked(row, True) for row in latest if index.entry_at(row).kind not in _SLIGHT)
    yield from (Ranked(row, row in complete) for row in ordered)


def _in_all(weights: list[Weights]) -> set[int]:
    return set(weights[0]).intersection(*weights[1:]) if weights else set()


def _term_weights(index: TextIndex, terms: list[str], admits: Admits) -> dict[str, Weights]:
    rare = {term: index.weights(term) for term in terms if index.frequency(term, _COMMON + 1) <= _COMMON}
    common = [term for term in terms if term not in rare]
    if not common:
        return rare
    weight = max(0.1, math.log(index.size / _COMMON) / 2)
    if any(rare.values()):
        return rare | {term: dict.fromkeys(index.rows_with([term], list(rare)), weight) for term in common}
    if len(terms) == 1:
        return rare  # It has nothing to rank by, and the exact match finds it everywhere.
    admitted = (row for row in index.rows_with(common) if admits(row))
    return rare | dict.fromkeys(common, dict.fromkeys(islice(admitted, _COMMON), weight))


def _ordered(index: TextIndex, query: Query, weights: list[Weights], admits: Admits) -> list[int]:
    own: Weights = defaultdict(float)
    in_file: list[Weights] = [{} for _ in weights]
    for by_row, by_file in zip(weights, in_file, strict=True):
        for row, weight in by_row.items():
            own[row] += weight
            if weight > by_file.get(number := row // ROWS_PER_GROUP, 0):
                by_file[number] = weight
    rows = sorted(sorted(own, key=index.place_of), key=lambda row: -round(own[row], 9))
    best = list(islice((row for row in rows if admits(row)), _WEIGHED))
    if len(weights) > 1:
        beside = (row + step for row in best[:20] for step in (-1, 1))
        best = list(dict.fromkeys([*best, *(row for row in beside if row in own)]))
    # A keyword stands on its own. Only a question can be answered across neighbouring entries.
    nearby = _NEARBY.items() if len(weights) > 1 else ()
    boost, scores = _Boost(query), {}
    for row in best:
        score = 0.0
        for by_row, by_file in zip(weights, in_file, strict=True):
            if best_in_file := by_file.get(row // ROWS_PER_GROUP, 0):
                around = sum([share * by_row[row + step] for step, share in nearby if row + step in by_row])
                here = by_row.get(row, 0)
                score += here + min(around, best_in_file) * (0.3 if here else 1) + _IN_FILE * best_in_file
        scores[row] = score * boost.of(*index.at(row))
    return sorted(best, key=lambda row: -round(scores[row], 9)) + [row for row in rows if row not in scores]


class _Boost:
    """What speaks for an entry apart from its words."""

    def __init__(self, query: Query) -> None:
        self._terms = set(content_terms(query.text))
        self._routed = routed_stems(words(query.text))
        self._period = period_named(query.text)

    def of(self, origin: Origin, entry: Entry) -> float:
        in_headings = self._terms.intersection(words(" ".join([heading.title for heading in entry.headings])))
        boost = _SLIGHT.get(entry.kind, 1.0) * (1 + _IN_HEADING * len(in_headings) / len(self._terms))
        if stem_of(origin.path) in self._routed:
            boost *= _ROUTED
        if (label := _LABEL.match(entry.text)) and not self._terms.isdisjoint(words(label[1])):
            boost *= _LABELLED
        if self._period and self._period.match(entry.date or origin.date):
            boost *= _IN_PERIOD
        return boost
