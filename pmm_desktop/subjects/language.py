"""What is ordinary in the languages of one vault."""

from collections import Counter
from collections.abc import Generator
from functools import cache

from pmm_desktop.problems import Progress
from pmm_desktop.subjects.model import WORKING
from pmm_desktop.subjects.phrases import is_cjk, is_grammar
from pmm_desktop.text.wordfreq_data import RAREST_LISTED, longest_lists, words_by_rarity
from pmm_desktop.text.words import fold

#: The lists of stop words are generous: English has "home" and "site". Only their commonest are in no name.
_COMMONEST = 5.8
#: A language is the vault's if this share of its words are that language's stop words, and no earlier one's.
_LEAST_SHARE = 0.012
_MOST_LANGUAGES = 3


class Language:
    def __init__(self, counts: Counter[str], codes: list[str], zipf: dict[str, float]) -> None:
        self.codes, self._zipf = codes, zipf
        listed = frozenset[str]().union(*(_stop_lists()[code] for code in self.codes))
        self.stop_words = frozenset(
            word for word in counts if (word in listed and self.zipf(word) > _COMMONEST) or is_grammar(word)
        )
        #: They may be in a name, but make none by themselves.
        self.weak_words = listed

    def zipf(self, word: str) -> float:
        """0 for a word that no list has."""
        return self._zipf.get(word, 0)

    def is_listed(self, word: str) -> bool:
        """Whether it is a word of one of the languages, however rare."""
        return word in self._zipf or (is_cjk(word) and len(word) == 1)

    def rarity(self, word: str) -> float:
        """From 0 for the commonest words to 1 for the rarest, and for those that no list has."""
        if not self.is_listed(word):
            return 1
        return max(0, _COMMONEST - (self.zipf(word) or _COMMONEST)) / (_COMMONEST - RAREST_LISTED)

    @property
    def capitalises_nouns(self) -> bool:
        """German does, with its loan words too, so there a capital is no sign of a name."""
        return "de" in self.codes


def language_of(counts: Counter[str]) -> Generator[Progress, None, Language]:
    """`counts` has a vault's folded words. English is always among its languages: agents write it."""
    zipf: dict[str, float] = {}
    for code in (codes := _languages_of(counts)):
        yield WORKING
        for rarity, bucket in enumerate(words_by_rarity(longest_lists()[code])):
            yield WORKING
            for word in filter(counts.__contains__, map(fold, bucket)):
                zipf[word] = max(9 - rarity / 100, zipf.get(word, 0))
    return Language(counts, codes, zipf)


def _languages_of(counts: Counter[str]) -> list[str]:
    lists, codes = _stop_lists(), ["en"]
    explained = set(lists["en"])
    while len(codes) < _MOST_LANGUAGES:
        hits = {code: sum(counts[word] for word in listed - explained) for code, listed in lists.items()}
        best = max(hits, key=hits.__getitem__)
        if hits[best] <= counts.total() * _LEAST_SHARE:
            break
        codes.append(best)
        explained |= lists[best]
    return codes


@cache
def _stop_lists() -> dict[str, frozenset[str]]:
    import stopwordsiso

    codes = sorted(stopwordsiso.langs() & longest_lists().keys())
    return {code: frozenset(map(fold, stopwordsiso.stopwords(code))) for code in codes}
