"""Write the word lists that text/rarity.py reads, and the table of simplified Chinese characters, from wordfreq.

wordfreq takes 74 MB and is slow to import, so the app carries only this extract. Run this again if `fold` changes.
wordfreq's Chinese module needs `pip install jieba`.
"""

import lzma
from importlib.metadata import metadata

import wordfreq

from pmm_desktop.text.language import CODES_BY_SCRIPT, ENGLISH
from pmm_desktop.text.rarity import FIRST_LINE, LISTS_FOLDER, RAREST_LISTED
from pmm_desktop.text.tokens import SIMPLIFIED_FILE
from pmm_desktop.text.words import fold

#: These lists go down to `RAREST_LISTED`. With a short one, ordinary words of Chinese became subjects.
_DEEP_LISTS = (ENGLISH, "de", "ja", "zh")
#: The others stop at this Zipf frequency, because deep lists for all would take 9.6 MB.
_RAREST_IN_A_SHORT_LIST = 3
_WORDFREQ_CODES = {"no": "nb"}
_NOTICE = """The files in this folder are adapted from the data of wordfreq {version}, by Robyn Speer, and are under the
Creative Commons Attribution-ShareAlike 4.0 licence: https://creativecommons.org/licenses/by-sa/4.0/
The rarest words were left out, and the rest lost their case and accents. wordfreq's own terms and credits follow.
"""


def listed_codes() -> set[str]:
    """Return the codes of the languages that the app knows and wordfreq has."""
    available = wordfreq.available_languages()
    return {
        code for codes in CODES_BY_SCRIPT.values() for code in codes if _WORDFREQ_CODES.get(code, code) in available
    }


def word_list(code: str) -> str:
    """Return a language's folded words, a line per 0.01 of Zipf frequency. Of words that fold alike, one is kept."""
    rarest = RAREST_LISTED if code in _DEEP_LISTS else _RAREST_IN_A_SHORT_LIST
    lines = [list[str]() for _ in range(round(100 * (FIRST_LINE - rarest)) + 1)]
    seen = set()
    frequencies = wordfreq.get_frequency_dict(_WORDFREQ_CODES.get(code, code))
    for word in sorted(frequencies, key=frequencies.__getitem__, reverse=True):
        number = round(100 * (FIRST_LINE - wordfreq.freq_to_zipf(frequencies[word])))
        if number < len(lines) and len((folded := fold(word)).split()) == 1 and folded not in seen:
            seen.add(folded)
            lines[number].append(folded)
    return "".join(f"{' '.join(sorted(line))}\n" for line in lines)


def simplified_characters() -> str:
    """Return a line for each traditional character, with its simplified form after it."""
    from wordfreq.chinese import simplify_chinese

    characters = map(chr, range(0x40000))
    return "".join(f"{old}{new}\n" for old in characters if (new := simplify_chinese(old)) != old.casefold())


if __name__ == "__main__":
    for code in listed_codes():
        (LISTS_FOLDER / f"{code}.xz").write_bytes(lzma.compress(word_list(code).encode()))
    SIMPLIFIED_FILE.write_bytes(lzma.compress(simplified_characters().encode()))
    package = metadata("wordfreq").json
    credits = str(package["description"]).partition("## License")[2]
    (LISTS_FOLDER / "LICENSE").write_text(_NOTICE.format(version=package["version"]) + credits, "utf-8")
