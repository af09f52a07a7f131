"""Text as words, in scripts with spaces and without."""

import re
import unicodedata

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
CJK_CHARACTER = re.compile(f"[{CJK}]")
KANA = re.compile("[\u3041-\u30fa]")
_KATAKANA_WORD = re.compile("([\u30a1-\u30fa][\u30a1-\u30fa\u30fc]*)")
#: A word, or one character of a script that has no spaces.
WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
#: For `str.translate`: lower case, and a space for all but letters and digits.
_ASCII_WORDS = "".join(c.lower() if c.isalnum() else " " for c in map(chr, range(128)))
_ACCENTS = re.compile("[\u0300-\u036f]")


def fold(text: str) -> str:
    """Without case, accents or curly apostrophes."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("’", "'")


def words(text: str) -> list[str]:
    """Its words, folded. ASCII is split without `WORD`, which would give the same more slowly."""
    return text.translate(_ASCII_WORDS).split() if text.isascii() else WORD.findall(fold(text))


def segment(text: str, *, is_japanese: bool = False) -> list[str]:
    """Split a run of CJK characters into dictionary words. It is Chinese unless it has kana, or `is_japanese`."""
    # The dictionaries are slow to load, and most vaults need neither.
    if not (is_japanese or KANA.search(text)):
        import rjieba

        return list(rjieba.cut(text))
    from icu4py.breakers import WordBreaker

    # Katakana spells loan words and names, which a dictionary breaks into pieces wherever it lacks one.
    parts = filter(None, _KATAKANA_WORD.split(text))
    return [word for part in parts for word in ([part] if _KATAKANA_WORD.match(part) else WordBreaker(part, "ja"))]


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def how_often(times: int) -> str:
    return {1: "once", 2: "twice"}.get(times, f"{times:,} times")


def first_and_others(first: str, *others: str) -> str:
    """Of some files: "a.md and 2 other files"."""
    return f"{first} and {count(len(others), 'other file')}" if others else first
