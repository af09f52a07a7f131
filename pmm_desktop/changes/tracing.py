"""Find where today's notes still say what a removed line said, perhaps in other words."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from heapq import nsmallest

from pmm_desktop.agents.agent import REMEMBERED, Role
from pmm_desktop.search.of_vault import present_index
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.rarity import idf
from pmm_desktop.text.terms import Terms, terms_of
from pmm_desktop.vault.vault import Vault

#: A passage's lines, each with its terms.
Lines = list[tuple[Passage, set[str]]]
#: A passage says what a clause said if it has this share of the clause's terms, weighted by rarity.
_SHARE_IN_MEMORY = 0.5
#: Skills and reports are many and on every matter, so some of them have half of any clause by chance.
_SHARE_IN_DOCUMENTS = 0.65
#: Half of a clause of up to this many terms is one or two words, so it must be found nearly whole.
_SHORT_CLAUSE = 4
_SHARE_OF_A_SHORT_CLAUSE = 0.66
#: In a small vault most words are in no passage. This many imagined passages keep them from outweighing the rest.
_IMAGINED_PASSAGES = 200
#: Of two passages that fit about as well, the one that the agent is likelier to read wins.
_BONUS = {Role.LOADED: 0.1, Role.MEMORY: 0.05}
_MOST_TRACES = 3
_LINES_AROUND = 4
_RECENT_PASSAGES = 1000


class Tracer:
    """Looks clauses up in the text index of today's notes."""

    def __init__(self, vault: Vault) -> None:
        self._vault, self._index = vault, present_index(vault)
        with self._index.reading():
            self.language = self._index.vocabulary().language
        self._passages_by_term: dict[str, frozenset[int]] = {}
        self._lines_of = lru_cache(_RECENT_PASSAGES)(self._read_lines)

    def terms(self, text: str) -> Terms:
        return terms_of(text, self.language)

    def weights(self, terms: Terms) -> Terms:
        """Return the terms, each weighted by how rare it is in today's notes."""
        total = self._index.passage_count() + _IMAGINED_PASSAGES
        return {term: weight * idf(len(self._passages(term)) or 1, total) for term, weight in terms.items()}

    def traces(self, terms: Terms) -> Iterator[Passage]:
        """Yield the lines of today's notes where a clause with these terms seems to stand, the likeliest first."""
        weights = self.weights(terms)
        least = _SHARE_OF_A_SHORT_CLAUSE if sum(terms.values()) <= _SHORT_CLAUSE else _SHARE_IN_MEMORY
        fitting = []
        for passage, share in self._shares(weights, least):
            role, order = self._standing_of(passage)
            if role and (role in REMEMBERED or (role is Role.REFERENCE and share >= _SHARE_IN_DOCUMENTS)):
                fitting.append((-share - _BONUS.get(role, 0), order, passage))
        for *_, passage in nsmallest(_MOST_TRACES, fitting):
            if place := self._best_line(passage, weights, least):
                yield place

    def on_the_matter(self, weights: Terms, least: float, most: int) -> Iterator[tuple[Passage, float]]:
        """Find the `most` passages that have the largest share of the weights. Yield each one's best line and share."""
        ranked = []
        for passage, share in self._shares(weights, least):
            role, order = self._standing_of(passage)
            if role is not Role.GENERATED:
                ranked.append((-share, order, passage))
        for share, _, passage in nsmallest(most, ranked):
            every = self._lines_of(passage)
            lines = [line for line in every if not line[1].isdisjoint(weights)] or every
            place, _ = max(lines, key=lambda line: sum(map(weights.__getitem__, line[1].intersection(weights))))
            yield place, -share

    def _shares(self, weights: Terms, least: float) -> Iterator[tuple[int, float]]:
        """Yield each passage that has the share `least` of the weights or more, with its share."""
        total = left = sum(weights.values())
        scores = defaultdict[int, float](float)
        for term in sorted(weights, key=lambda term: -weights[term]):
            passages = self._passages(term)
            # A passage that has none of the rarer terms can't reach the share with the others.
            for passage in passages if left >= least * total else passages.intersection(scores):
                scores[passage] += weights[term]
            left -= weights[term]
        return ((passage, score / total) for passage, score in scores.items() if score >= least * total)

    def _passages(self, term: str) -> frozenset[int]:
        if term not in self._passages_by_term:
            self._passages_by_term[term] = self._find_passages(term)
        return self._passages_by_term[term]

    def _find_passages(self, term: str) -> frozenset[int]:
        expression = f'"{term[:-1]}"*' if term[-1] == "*" else f'"{term}"'
        with self._index.reading():
            return frozenset(self._index.passages(f"{{text context}}: {expression}"))

    def _standing_of(self, passage: int) -> tuple[Role | None, object]:
        """The role of a passage's note, or None if the passage doesn't count, and a key that sorts it among equals."""
        return self._vault.role(self._path_of(passage)), self._index.place_of(passage)

    def _path_of(self, passage: int) -> str:
        return self._index.group_of(passage).origin.path

    def _best_line(self, passage: int, weights: Terms, least: float) -> Passage | None:
        """The line with most of the terms. None if they lie far apart, as they can in a long log or block of code."""
        lines = self._lines_of(passage)
        shared = [own.intersection(weights) for _, own in lines]
        best = max(range(len(lines)), key=lambda at: sum(map(weights.__getitem__, shared[at])))
        near = set[str]().union(*shared[max(0, best - _LINES_AROUND) : best + _LINES_AROUND + 1])
        share = sum(map(weights.__getitem__, near)) / sum(weights.values())
        # In a short passage, its headings may have up to half of the terms that count.
        return lines[best][0] if share >= (least / 2 if len(lines) <= 2 * _LINES_AROUND + 1 else least) else None

    def _read_lines(self, passage: int) -> Lines:
        with self._index.reading():
            entries = list(map(self._index.entry_at, self._index.passage_of(passage)))
        return self._lines_in(self._path_of(passage), entries)

    def _lines_in(self, path: str, entries: list[Entry]) -> Lines:
        lines = (line for entry in entries for line in enumerate(entry.text.split("\n"), entry.line))
        return [(Passage(path, number, text=text), set(self.terms(text))) for number, text in lines]
