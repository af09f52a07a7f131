"""Split text into words and normalise them for matching, also in scripts without spaces, such as Chinese and Thai."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, pairwise


def _ranges_of_marks(start: int, stop: int) -> str:
    """Regex character ranges for the combining marks from `start` to `stop`. Ranges compile faster than a long list."""
    stretches = groupby(map(chr, range(start, stop)), lambda character: unicodedata.category(character)[0] == "M")
    return "".join(f"{marks[0]}-{marks[-1]}" for marks in (list(run) for is_mark, run in stretches if is_mark))


CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
CJK_CHARACTER = re.compile(f"[{CJK}]")
KANA = re.compile("[\u3041-\u30fa]")
_KATAKANA_WORD = re.compile("([\u30a1-\u30fa][\u30a1-\u30fa\u30fc]*)")
#: Thai, Lao, Myanmar and Khmer, which have letters, and no spaces between words.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
#: The stretches of Unicode in which scripts that are in use have their marks.
_BLOCKS_WITH_MARKS = ((0x0300, 0x2000), (0x2C00, 0x2E00), (0xA600, 0xAC00), (0xFB00, 0xFB50))
#: For a character class: accents, vowel signs, tone marks and the zero-width joiner. `\w` leaves them all out.
MARKS = "\u200d" + "".join(_ranges_of_marks(start, stop) for start, stop in _BLOCKS_WITH_MARKS)
#: Letters and digits with their marks, in any script but Chinese and Japanese.
LETTERS = re.compile(rf"[^\W_{CJK}]+(?:[{MARKS}]+[^\W_{CJK}]*)*")
#: `LETTERS`, or one character of Chinese or Japanese.
_WORD = re.compile(rf"[{CJK}]|{LETTERS.pattern}")
#: For `str.translate`: lower case, and a space for all but letters and digits.
_ASCII_WORDS = "".join(c.lower() if c.isalnum() else " " for c in map(chr, range(128)))
_CASED_ASCII_WORDS = "".join(c if c.isalnum() else " " for c in map(chr, range(128)))
_LONGEST_WRITTEN_WORD = 48
#: Marks that writers may leave out: vowel points of Hebrew, Arabic and Syriac, Arabic's stretching line, the joiner.
_POINTS = (
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
    "\u0610-\u061a\u0640\u064b-\u0652\u0656-\u065f\u0670\u06d6-\u06dc\u06df-\u06e4\u06e7\u06e8\u06ea-\u06ed"
    "\u0730-\u074a\u200d"
)
_POINT = re.compile(f"[{_POINTS}]")
#: Devanagari's nukta, and a hamza or madda on an alef, are left out as often as accents are.
_ACCENT_OR_POINT = re.compile(f"(?<=\u0627)[{_POINTS}]*[\u0653-\u0655]|[\u0300-\u036f\u093c{_POINTS}]")


def fold(text: str) -> str:
    """Normalise text for matching: lower case, straight apostrophes, no accents, no Hebrew or Arabic vowel points."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT_OR_POINT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return _recomposed(bare).replace("’", "'")


def flat(text: str) -> str:
    """The form in which texts are compared for an exact match: without case, accents, line breaks or bold."""
    return " ".join(fold(text).replace("**", "").split())


def fold_in_place(text: str) -> str:
    """The text folded as by `fold`, but with every character kept at its position."""
    folded = fold(text)
    return folded if len(folded) == len(text) else "".join(fold(character)[:1] or " " for character in text)


def lower_in_place(text: str) -> str:
    """The text in lower case, with every character kept at its position."""
    return text.replace("İ", "i").lower()  # That letter alone would grow in lower case.


def positions_of(part: str, text: str) -> Iterator[int]:
    """Yield each position at which `part` begins in `text`, including overlapping ones."""
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)


def with_labels(text: str, spans: Iterable[tuple[int, int, str]]) -> str:
    """Replace each sorted span (start, end, label) of a text with its label. Overlapping spans get the first label."""
    parts, at = [], 0
    for start, end, label in spans:
        if start >= at:
            parts += [text[at:start], label]
        at = max(at, end)
    return "".join([*parts, text[at:]])


def merged(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """The spans in order, with those that touch or overlap joined."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined


def without_points(text: str) -> str:
    return _POINT.sub("", text)


def words(text: str) -> list[str]:
    """A text's words in lower case without accents. Each Chinese or Japanese character counts as a word."""
    return text.translate(_ASCII_WORDS).split() if text.isascii() else _WORD.findall(with_spaces(fold(text)))


def spelled_words(text: str) -> list[str]:
    """The words of a text in lower case, with their accents: in Vietnamese, "bán" is "sell" and "bàn" is "table"."""
    if text.isascii():
        return words(text)
    return _WORD.findall(with_spaces(_recomposed(unicodedata.normalize("NFKD", text.casefold()))))


def written_words(text: str) -> set[str]:
    """A text's distinct words, for stemming: with accents, and in lower case unless mixed as in `camelCase`.

    Single letters, very long words and words that start with a digit are left out, as is Chinese or Japanese.
    """
    if text.isascii():
        found = set(text.translate(_CASED_ASCII_WORDS).split())
    else:
        found = set(LETTERS.findall(with_spaces(without_points(" ".join(set(text.split()))))))
    usable = (word for word in found if 1 < len(word) <= _LONGEST_WRITTEN_WORD and not word[0].isdigit())
    return {word.lower() if word[1:].islower() or word.isupper() else word for word in usable}


def word_spans(text: str) -> list[tuple[int, int]]:
    runs = _WORD.finditer(text)
    if not _UNSPACED.search(text):
        return [run.span() for run in runs]
    edges = (accumulate(map(len, split_unspaced(run[0])), initial=run.start()) for run in runs)
    return [span for run_edges in edges for span in pairwise(run_edges)]


def with_spaces(text: str, space: str = " ") -> str:
    """The text with a space put between the words of Thai, Lao, Myanmar and Khmer."""
    return LETTERS.sub(lambda run: space.join(split_unspaced(run[0])), text) if _UNSPACED.search(text) else text


def split_unspaced(run: str) -> list[str]:
    """Split a run of Thai, Lao, Myanmar or Khmer letters into dictionary words. Any other run is one word."""
    if not _UNSPACED.search(run):
        return [run]
    from icu4py.breakers import WordBreaker  # It is slow to load, and most vaults never need it.

    return list(WordBreaker(run, "th"))  # ICU chooses the dictionary by the script.


def _recomposed(decomposed: str) -> str:
    """Recompose NFKD text to NFC, and also rejoin the Thai and Lao vowel "am", which NFC leaves apart."""
    return unicodedata.normalize("NFC", decomposed).replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")


def segment(text: str, *, is_japanese: bool = False) -> list[str]:
    """Split Chinese or Japanese text into words. It is read as Japanese if it has kana or `is_japanese` is set."""
    # The dictionaries are slow to load, and most vaults need neither.
    if not (is_japanese or KANA.search(text)):
        import rjieba

        return list(rjieba.cut(text))
    from icu4py.breakers import WordBreaker

    # Katakana spells loan words and names, which a dictionary breaks into pieces wherever it lacks one.
    parts = filter(None, _KATAKANA_WORD.split(text))
    return [word for part in parts for word in ([part] if _KATAKANA_WORD.match(part) else WordBreaker(part, "ja"))]


def spaced(text: str) -> str:
    """A text's words in lower case without accents, joined by single spaces."""
    return " ".join(words(text))
