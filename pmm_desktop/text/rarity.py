"""How rare a word is: in its language (`zipf`), and in one vault (`idf`).

On the Zipf scale, 6 is once in a thousand words and 3 is once in a million.
installers/word_frequencies.py makes the word lists.
"""

import lzma
import math
from functools import cache
from itertools import islice
from pathlib import Path

LISTS_FOLDER = Path(__file__).with_name("word_frequencies")
#: A list's first line has the words of this Zipf frequency, and each further line is a hundredth rarer.
FIRST_LINE = 9
#: The deepest lists go down to this Zipf frequency. Most stop at 3, which halves their size.
RAREST_LISTED = 2.3


def zipf(code: str, word: str, rarest: float = RAREST_LISTED) -> float:
    """A normalised word's Zipf (log-scale) frequency in a language, or 0 if it is unknown or rarer than `rarest`.

    A higher `rarest` is faster, because less of the language's word list is read.
    """
    return _frequencies(code, rarest).get(word, 0)


def idf(count: int, total: int) -> float:
    """The inverse document frequency, as BM25 has it, of a word that is in `count` of `total` passages."""
    return math.log((total + 1) / (count + 0.5))


@cache
def _frequencies(code: str, rarest: float) -> dict[str, float]:
    frequencies: dict[str, float] = {}
    if (path := LISTS_FOLDER / f"{code}.xz").exists():
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            for number, line in enumerate(islice(lines, round(100 * (FIRST_LINE - rarest)) + 1)):
                frequencies |= dict.fromkeys(line.split(), FIRST_LINE - number / 100)
    return frequencies
