"""The stems of words, by which the forms of one word are matched."""

from pmm_desktop.text.words import fold

#: Snowball has no stemmer for these languages, and a relative's takes off most of their endings.
_STEMMED_AS = {"uk": "ru", "bg": "ru"}
#: Snowball has none for Korean either, whose nouns take these particles. The longest come first.
_KOREAN_PARTICLES = "에서는 으로는 에서 에게 으로 부터 까지 에는 은 는 이 가 을 를 의 에 로 도 와 과 만"
_ROUGH_STEM_LETTERS = 6


def stems(code: str, words: list[str]) -> list[str]:
    """The stems of words in one language, without accents. Give the words in lower case, with their accents."""
    import Stemmer

    if code == "ko":
        return list(map(_without_particle, words))
    try:
        return list(map(fold, Stemmer.Stemmer(_STEMMED_AS.get(code, code), 0).stemWords(words)))
    except KeyError:
        return list(map(fold, words))


def rough_stem(word: str) -> str:
    """A crude stem for a word in any language: its first six letters, without a final s. Accents are kept."""
    return word if word.isdigit() else word.removesuffix("s")[:_ROUGH_STEM_LETTERS] or word


def singular(word: str) -> str:
    """Drop a plural s in any language, as in "notes" → "note". Words under five letters or ending in "ss" keep it."""
    return word[:-1] if len(word) > 4 and word[-1] == "s" and word[-2] != "s" else word


def _without_particle(word: str) -> str:
    return next((word.removesuffix(end) for end in _KOREAN_PARTICLES.split() if word[1:].endswith(end)), word)
