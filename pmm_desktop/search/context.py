"""Measure how well an entry matches each term of a question, in its own words or in the text around it."""

from msgspec import Struct

from pmm_desktop.search.groups import LONGEST_LEAD, Origin
from pmm_desktop.search.index import ROWS_PER_GROUP, TextIndex
from pmm_desktop.search.matching import Shares, Term, TermMatcher
from pmm_desktop.search.routing import routed_stems, stem_of
from pmm_desktop.text.labels import bold_lead, short_label
from pmm_desktop.text.markup import cells
from pmm_desktop.text.parsing.entry import Entry, Kind

#: The weight of a term in an entry's passage, in its parent item or lead-in, and anywhere in its file.
_IN_PASSAGE = 0.5
_IN_LEAD = 0.8
_IN_FILE = 0.1
#: The weight of a term in a nearby paragraph, by distance. Answers follow questions, so earlier ones count more.
_NEARBY = {-1: 0.5, 1: 0.4, -2: 0.35, 2: 0.25}
_IN_PROMPT = 0.85
#: The weight of a term in any heading, the nearest heading, the file's name, and the entry's own label.
_IN_HEADING = 0.6
_IN_NEAREST_HEADING = 0.85
_IN_NAME = 0.5
_IN_LABEL = 0.8
#: The share that a second occurrence of a term adds: near the entry, and in a heading or name above it.
_AGAIN_NEARBY = 0.2
_AGAIN_ABOVE = 0.25
#: The usual size of an entry, in bytes.
_USUAL_SIZE = 130
#: A match in a longer entry is discounted by this much for each further usual size, down to the floor below.
_PER_SIZE = 0.1
_LEAST_FOR_SIZE = 0.5


class TermEvidence(Struct, frozen=True, gc=False):
    #: How well the entry and its context match each term, from 0 to a little over 1.
    shares: Shares
    #: The matches in the entry's own words.
    own: Shares
    #: The matches in the entry and in the headings and lead-ins that it could be quoted with.
    stated: Shares
    pairs: int
    #: Whether the entry's label, as in `Status: done`, has a term. None if the entry has no label.
    is_label_asked: bool | None


class Context:
    def __init__(self, index: TextIndex, terms: list[Term], matcher: TermMatcher, groups_with: list[set[int]]) -> None:
        self._index, self._matcher, self._groups_with = index, matcher, groups_with
        self._routes = [routed_stems([term.word]) for term in terms]
        self._of_headings: dict[object, Shares] = {}

    def evidence(self, row: int) -> TermEvidence:
        origin, entry = self._index.at(row)
        reading = self._matcher.read(entry.text)
        lead, near, above = Shares(), self._near(row, entry), dict(self._above(origin, entry))
        for lead_in in map(self._index.entry_at, self._index.leads_to(row)):
            _merge_best(lead, self._matcher.shares(lead_in.text[:LONGEST_LEAD]), 1)
        label = _label_of(entry)
        in_label = self._matcher.shares(label) if label else {}
        _merge_best(above, in_label, _IN_LABEL)
        brevity = max(_LEAST_FOR_SIZE, 1 / (1 + _PER_SIZE * max(0, len(entry.text.encode()) / _USUAL_SIZE - 1)))
        _merge_best(near, lead, _IN_LEAD)
        shares = {}
        for term in {*reading.shares, *near, *above}:
            own, beside, named = reading.shares.get(term, 0) * brevity, near.get(term, 0), above.get(term, 0)
            here = max(own, beside) + _AGAIN_NEARBY * min(own, beside)
            shares[term] = max(here, named) + _AGAIN_ABOVE * min(here, named)
        stated = dict(reading.shares)
        _merge_best(stated, lead, 1)
        _merge_best(stated, above, 1)
        return TermEvidence(shares, reading.shares, stated, reading.pairs, bool(in_label) if label else None)

    def _near(self, row: int, entry: Entry) -> Shares:
        index, first = self._index, row - row % ROWS_PER_GROUP
        shares = {term: _IN_FILE for term, groups in enumerate(self._groups_with) if first in groups}
        for other in index.passage_of(row):
            if other != row:
                _merge_best(shares, self._matcher.shares(index.entry_at(other).text), _IN_PASSAGE)
        if entry.kind is Kind.PARAGRAPH:
            around: Shares = {}
            for step, worth in _NEARBY.items():
                other_entry = index.entry_at(row + step) if index.has(row + step) else entry
                if other_entry.kind is Kind.PARAGRAPH and other_entry is not entry:
                    is_prompt = step == -1 and other_entry.text.rstrip("*_ ").endswith(("?", ":", "？", "："))
                    if other_entry.headings == entry.headings:
                        for term, share in self._matcher.shares(other_entry.text).items():
                            around[term] = min(1, around.get(term, 0) + share * (_IN_PROMPT if is_prompt else worth))
            _merge_best(shares, around, 1)
        return shares

    def _above(self, origin: Origin, entry: Entry) -> Shares:
        headings = entry.headings[:-1] if entry.kind is Kind.HEADING else entry.headings
        if (shares := self._of_headings.get((origin.path, headings))) is None:
            # A word such as "decide" says where to look, so an entry there need not repeat it.
            shares = {term: _IN_LABEL for term, stems in enumerate(self._routes) if stem_of(origin.path) in stems}
            _merge_best(shares, self._matcher.shares(origin.names), _IN_NAME)
            for heading in headings:
                worth = _IN_NEAREST_HEADING if heading is headings[-1] else _IN_HEADING
                _merge_best(shares, self._matcher.shares(heading.title), worth)
            self._of_headings[origin.path, headings] = shares
        return shares


def _label_of(entry: Entry) -> str:
    if entry.text.startswith("|"):
        return cells(entry.text)[0]
    return lead.label if (lead := bold_lead(entry.text)) else short_label(entry.text)


def _merge_best(shares: Shares, others: Shares, worth: float) -> None:
    for term, share in others.items():
        if share * worth > shares.get(term, 0):
            shares[term] = share * worth
