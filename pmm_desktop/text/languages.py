"""What search knows of languages: their stop words, the stems of their words, and how common a word is."""

import unicodedata
from collections.abc import Collection, Set
from functools import cache

from pmm_desktop.text.cues import Cue, cue_pattern
from pmm_desktop.text.wordfreq_data import wordfreq_data
from pmm_desktop.text.words import KANA, fold

ENGLISH = "en"
#: Only what holds a question together. The general list also drops "help", "home" and "work".
_ENGLISH_STOP_WORDS = frozenset(
    """a about after all also am an and any are aren as at be been before being both but by can could couldn d did didn
    do does doesn don for from had has have he her hers him his how i if in into is isn it its kind ll m many me much my
    of on or our re s she should so some t than that the their them then there these they this those to type us ve was
    wasn we were what when where which while who whom whose why will with would you your""".split()  # noqa: SIM905
)
#: By the first word of a letter's Unicode name. The first of each is assumed where nothing tells them apart.
_BY_SCRIPT = {
    "LATIN": (ENGLISH, *"es de fr pt it nl pl tr id sv da no fi cs hu ro ca vi et lt".split()),  # noqa: SIM905
    "CYRILLIC": ("ru", "uk", "bg"),
    "GREEK": ("el",),
    "ARABIC": ("ar", "fa"),
    "HEBREW": ("he",),
    "DEVANAGARI": ("hi",),
    "ARMENIAN": ("hy",),
    "TAMIL": ("ta",),
    "HANGUL": ("ko",),
    "CJK": ("zh", "ja"),
}
#: Snowball has no stemmer for these, and a relative's takes off most of their endings.
_STEMMED_AS = {"uk": "ru", "bg": "ru"}
#: Nor for Korean, whose nouns take these. The longest come first.
_KOREAN_PARTICLES = "에서는 으로는 에서 에게 으로 부터 까지 에는 은 는 이 가 을 를 의 에 로 도 와 과 만"
#: A vault is in a language if it has this share of its stop words, beside the share that it has of English ones.
_LEAST_SHARE_OF_STOP_WORDS = 0.35
_MOST_VAULT_LANGUAGES = 2
#: On the Zipf scale, where 4 is once in 100,000 words.
_COMMON = 4
#: Each is less than one stop word, so it only breaks a tie: for a language of the vault, and then for English.
_OF_THE_VAULT, _OF_ENGLISH = 0.6, 0.5


def languages_of_question(folded: str, words: list[str], of_vault: Collection[str]) -> list[str]:
    """That of its grammar first, and then those that its other words may be in. English is always one."""
    if KANA.search(folded):
        return ["ja", ENGLISH]
    scripts = dict.fromkeys(unicodedata.name(word[0], "?").split()[0] for word in words)
    possible = [code for script in sorted(scripts, key="LATIN".__eq__) for code in _BY_SCRIPT.get(script, ())]

    def evidence(code: str) -> float:
        found = sum(word in stop_words(code) for word in words)
        if found or code == "ko":
            found += len(cue_pattern(code, Cue.WHY, Cue.WHEN, Cue.ABOUT, Cue.OTHER).findall(folded))
        # One stop word of a language that the vault lacks is chance.
        lacking = -1 * (code in _BY_SCRIPT["LATIN"])
        return found + (_OF_THE_VAULT if code in of_vault else _OF_ENGLISH if code == ENGLISH else lacking)

    grammar = max(possible, key=evidence, default=ENGLISH)
    is_telling = any(word in stop_words(grammar) for word in words)
    others = [code for code in possible if code not in _BY_SCRIPT["LATIN"]][:1]
    return list(dict.fromkeys([grammar, *others, *([] if is_telling else of_vault), ENGLISH]))


def languages_of_vault(its_stop_words: Set[str]) -> list[str]:
    """Those in the Latin script, other than English. `its_stop_words` are the `telling_words` that it has."""
    shares = {code: len(its_stop_words & listed) / len(listed) for code, listed in _telling_lists().items()}
    least = shares.pop(ENGLISH) * _LEAST_SHARE_OF_STOP_WORDS
    best = sorted(shares, key=shares.__getitem__, reverse=True)[:_MOST_VAULT_LANGUAGES]
    return [code for code in best if shares[code] > max(least, shares[best[0]] / 2)]


@cache
def telling_words() -> frozenset[str]:
    """The words by which a vault's languages are known."""
    return frozenset[str]().union(*_telling_lists().values())


@cache
def stop_words(language: str) -> frozenset[str]:
    """Folded. But for English, the lists are generous, and have some words that a question can turn on."""
    return _ENGLISH_STOP_WORDS if language == ENGLISH else frozenset(map(fold, _listed(language)))


def stems(language: str, words: list[str]) -> list[str]:
    """Of words in lower case, with their accents. The stems are folded."""
    import Stemmer

    if language == "ko":
        return list(map(_without_particle, words))
    try:
        return list(map(fold, Stemmer.Stemmer(_STEMMED_AS.get(language, language), 0).stemWords(words)))
    except KeyError:
        return list(map(fold, words))


def commonness(language: str, word: str) -> float:
    """How many powers of ten a folded word is commoner than once in 100,000 words. The commonest have over 3."""
    return _common_words(language).get(word, 0)


def _without_particle(word: str) -> str:
    return next((word.removesuffix(end) for end in _KOREAN_PARTICLES.split() if word[1:].endswith(end)), word)


def _listed(language: str) -> set[str]:
    import stopwordsiso

    return set(stopwordsiso.stopwords(language))


@cache
def _telling_lists() -> dict[str, frozenset[str]]:
    english = frozenset(_listed(ENGLISH))
    others = {code: frozenset(word for word in _listed(code) - english if word[2:]) for code in _BY_SCRIPT["LATIN"]}
    return others | {ENGLISH: english}


@cache
def _common_words(language: str) -> dict[str, float]:
    try:
        # After a header the words come in buckets, each a hundredth of a power of ten rarer than the last.
        _, *buckets = wordfreq_data(f"small_{'nb' if language == 'no' else language}", list)
    except FileNotFoundError:
        return {}
    by_rarity = reversed(list(enumerate(buckets[: 100 * (9 - _COMMON)])))
    return {fold(word): 9 - _COMMON - rarity / 100 for rarity, bucket in by_rarity for word in bucket}
