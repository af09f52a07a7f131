"""How much a term tells of what a statement is about."""

import math
from collections import Counter
from collections.abc import Iterable

from pmm_desktop.outdated.wording import Wording

#: A small vault is taken to have so many sentences, or every word in it would seem common.
_FEWEST_SENTENCES = 1000
#: An everyday word such as "access" names no one thing, however seldom a vault has it.
_EVERYDAY = 0.7


class Rarity:
    def __init__(self) -> None:
        self._sentences, self._sentences_with = 0, Counter[str]()
        self._everyday: set[str] = set()

    def count(self, wording: Wording) -> None:
        self._sentences += 1
        self._sentences_with.update(wording.terms)
        self._everyday.update([term for token in wording.tokens if token.is_common for term in token.terms])

    def of(self, terms: Iterable[str]) -> float:
        """Each counts 1 if only two sentences have it, and 0 if all do."""
        return math.fsum(map(self._of_term, terms))

    def share(self, terms: frozenset[str], among: frozenset[str]) -> float:
        """How much of what some terms tell is told by others too, from 0 to 1."""
        return self.of(terms & among) / (self.of(terms) or 1)

    def _of_term(self, term: str) -> float:
        sentences = max(self._sentences, _FEWEST_SENTENCES)
        rarity = math.log(sentences / max(2, self._sentences_with[term]), sentences / 2)
        return rarity * _EVERYDAY if term in self._everyday else rarity
