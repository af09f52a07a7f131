"""The languages that a vault or a question is in, with their stop words and word frequencies."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Set
from functools import cache

from msgspec import Struct

from pmm_desktop.text.cues import Cue, cue_pattern
from pmm_desktop.text.rarity import zipf
from pmm_desktop.text.words import KANA, fold, words

ENGLISH = "en"
#: Only what holds a question together. The general list also drops "help", "home" and "work".
ENGLISH_STOP_WORDS = frozenset(
    """a about after all also am an and any are aren as at be been before being both but by can could couldn d did didn
    do does doesn don for from had has have he her hers him his how i if in into is isn it its kind ll m many me much my
    of on or our re s she should so some t than that the their them then there these they this those to type us ve was
    wasn we were what when where which while who whom whose why will with would you your""".split()  # noqa: SIM905
)
#: Languages by script, the first word of a letter's Unicode name. The first language of a script is its default.
CODES_BY_SCRIPT = {
    "LATIN": (ENGLISH, *"es de fr pt it nl pl tr id sv da no fi cs hu ro ca vi et lt lv sk sl ms".split()),  # noqa: SIM905
    "CYRILLIC": ("ru", "uk", "bg"),
    "GREEK": ("el",),
    "ARABIC": ("ar", "fa", "ur"),
    "HEBREW": ("he",),
    "DEVANAGARI": ("hi",),
    "BENGALI": ("bn",),
    "ARMENIAN": ("hy",),
    "TAMIL": ("ta",),
    "HANGUL": ("ko",),
    "CJK": ("zh", "ja"),
    "HIRAGANA": ("ja",),
}
_LATIN = CODES_BY_SCRIPT["LATIN"]
#: A vault is in a language if its share of that language's stop words is this fraction of its share of English ones.
_LEAST_SHARE_OF_STOP_WORDS = 0.35
_MOST_BESIDE_ENGLISH = 2
#: On the Zipf scale, where 4 is once in 100,000 words.
_COMMON = 4
_VERY_COMMON = 5
#: These count for less than one stop word, so they only break a tie between the languages of a question.
_OF_THE_VAULT = 0.6
_OF_ENGLISH = 0.5


class Language(Struct, frozen=True):
    """The mix of languages that a text is in. English is always among them, because agents write it."""

    #: ISO 639-1 codes. The first is the main language: for a question, the language of its grammar.
    codes: tuple[str, ...] = (ENGLISH,)

    @property
    def main(self) -> str:
        return self.codes[0]

    def zipf(self, word: str) -> float:
        """A word's Zipf (log-scale) frequency in whichever of these languages uses it most, or 0 if no list has it."""
        return max(zipf(code, word) for code in self.codes)

    def commonness(self, word: str) -> float:
        """Score how common a word is: over 3 for "the", and 0 if it is used at most once in 100,000 words (Zipf 4)."""
        return max(0, *(zipf(code, word, _COMMON) - _COMMON for code in self.codes))

    def is_stop_word(self, word: str) -> bool:
        """Whether a normalised word is on a general stop list. The lists are broad: English has "home" and "site"."""
        return any(word in _stop_list(code) for code in self.codes)


def language_of_vault(words: Set[str]) -> Language:
    """Detect a vault's languages from the stop words among its normalised words: English and up to two others."""
    shares = {code: _share_among(words, code) for code in _codes_for(words) if code != ENGLISH}
    best = sorted(shares, key=lambda code: (-shares[code], code))[:_MOST_BESIDE_ENGLISH]
    least = _share_among(words, ENGLISH) * _LEAST_SHARE_OF_STOP_WORDS
    return Language((*(code for code in best if shares[code] > max(least, shares[best[0]] / 2)), ENGLISH))


def stop_words_among(words: Collection[str]) -> set[str]:
    """Return those of `words` that are stop words (such as "the") in any language, to detect a vault's languages."""
    return set[str]().union(*map(_stop_list, _codes_for(words))).intersection(words)


def language_of_question(folded: str, words: list[str], vault_codes: Collection[str]) -> Language:
    """Detect the languages that a question may be in, likeliest first. English is always included."""
    if KANA.search(folded):
        return Language(("ja", ENGLISH))
    possible = _codes_for(words)
    # A word in another script shows its language by itself.
    of_vault = [code for code in vault_codes if code != ENGLISH and code in _LATIN]

    def evidence(code: str) -> float:
        found = sum(word in question_stop_words(code) for word in words)
        if found or code == "ko":
            found += len(cue_pattern(code, Cue.WHY, Cue.WHEN, Cue.ABOUT, Cue.OTHER).findall(folded))
        # One stop word of a language that the vault lacks is chance.
        lacking = -1 * (code in _LATIN)
        return found + (_OF_THE_VAULT if code in of_vault else _OF_ENGLISH if code == ENGLISH else lacking)

    grammar = max(possible, key=evidence, default=ENGLISH)
    has_grammar = any(word in question_stop_words(grammar) for word in words)
    others = [code for code in possible if code not in _LATIN][:1]
    return Language(tuple(dict.fromkeys([grammar, *others, *([] if has_grammar else of_vault), ENGLISH])))


def language_of_text(text: str) -> str:
    """The code of the language that most of a few sentences are in."""
    found = words(text)
    scripts = Counter(unicodedata.name(word[0], "?").split()[0] for word in found if word[0].isalpha())
    codes = CODES_BY_SCRIPT.get(max(scripts, key=scripts.__getitem__, default="LATIN"), _LATIN)
    return max(codes, key=lambda code: sum(zipf(code, word, _VERY_COMMON) for word in found))


def question_stop_words(code: str) -> frozenset[str]:
    """The words that search may drop from a question: a short list for English, and a broad stop list otherwise."""
    return ENGLISH_STOP_WORDS if code == ENGLISH else _stop_list(code)


def _codes_for(words: Iterable[str]) -> Collection[str]:
    letters = dict.fromkeys(word[0] for word in words if word)
    scripts = dict.fromkeys(unicodedata.name(letter, "?").split()[0] for letter in letters)
    ordered = sorted(scripts, key="LATIN".__eq__)
    return dict.fromkeys(code for script in ordered for code in CODES_BY_SCRIPT.get(script, ()))


def _share_among(words: Set[str], code: str) -> float:
    listed = _stop_list(code)
    if code != ENGLISH:
        listed = frozenset(word for word in listed - _stop_list(ENGLISH) if len(word.encode()) > 2)
    return len(listed & words) / max(1, len(listed))


@cache
def _stop_list(code: str) -> frozenset[str]:
    import stopwordsiso

    return frozenset(map(fold, stopwordsiso.stopwords(code)))
