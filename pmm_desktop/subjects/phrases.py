"""Split a line into runs of words, and find the phrases in them that could be a name."""

import re
from collections.abc import Container, Iterator
from itertools import accumulate, pairwise

from msgspec import Struct

from pmm_desktop.text.language import Language
from pmm_desktop.text.stems import singular
from pmm_desktop.text.tokens import simplified
from pmm_desktop.text.words import CJK, CJK_CHARACTER, KANA, MARKS, fold, segment, with_spaces

#: On the Zipf scale. The stop lists are generous, so only a stop word that is commoner than this ends a phrase.
COMMONEST_IN_A_NAME = 5.8
_LONGEST_PHRASE = 4
#: The rest of a longer line is more likely pasted data than prose.
_LONGEST_LINE = 1000
#: Web and mail addresses, tags, link targets, the endings of file names, and the dots between Japanese words.
_NOISE = re.compile(r"\w+://\S+|\S@\S+|<[^<>\n]*>|\]\([^()\n]*\)|\.(?:md|py|sh|m?js|tsx?|jsonl?|ya?ml|txt|log)\b|・")
_LETTER = rf"(?:[^\W_{CJK}]|[{MARKS}])"
#: A word starts with a letter. A site's name is one word, but nothing else with a dot or an apostrophe inside is.
_WORD = (
    rf"(?<!{_LETTER})(?<!\w[.'’])(?!\d){_LETTER}{{1,30}}+(?:\.(?:com|org|net|io|dev|ai|app|co|bot|js)\b)?+"
    rf"(?!{_LETTER}|\.[a-z]|['’]t)"
)
#: Put between the words of a script that has no spaces, while a line is split.
_WORD_BREAK = "\u200b"
#: Words joined by a space, a hyphen or an underscore. Any other mark ends a run.
_RUN = re.compile(rf"(?:(?:[{CJK}]+|{_WORD})[ _{_WORD_BREAK}-]?)+")
_PIECE = re.compile(rf"(?:[{CJK}]+|[^ _{_WORD_BREAK}{CJK}-]+)[ _{_WORD_BREAK}-]?")
_JOINERS = " _-"
_HIRAGANA = re.compile("[\u3041-\u309f]")


class Run(Struct, frozen=True, gc=False):
    #: Each word as written, with what joins it to the next.
    written: list[str]
    folded: list[str]

    def spelled(self, start: int, end: int) -> str:
        return "".join(self.written[start:end]).rstrip(_JOINERS)


def runs_of(line: str, *, is_japanese: bool = False) -> list[Run]:
    """Split a line at punctuation into runs of words, leaving out numbers, web addresses and tags.

    Chinese characters are divided into words as Japanese if the line has kana or `is_japanese` is set.
    """
    line = with_spaces(_NOISE.sub("|", line[:_LONGEST_LINE]), _WORD_BREAK)
    is_japanese = is_japanese or bool(KANA.search(line))
    runs = []
    for text in _RUN.findall(line):
        written = plain = _PIECE.findall(text)
        if not text.isascii():
            pieces = (piece.removesuffix(_WORD_BREAK) for piece in written)
            written = plain = [word for piece in pieces for word in _words_of(piece, is_japanese=is_japanese)]
            plain = plain if is_japanese else list(map(simplified, plain))
        runs.append(Run(written, [fold(word.rstrip(_JOINERS)).replace(".", "") for word in plain]))
    return runs


def phrases_of(run: Run, stop_words: Container[str]) -> Iterator[tuple[str, int, int]]:
    """Yield (key, start, end) for each phrase of up to four words in a run that could be a name.

    A stop word is allowed only beside a hyphen, as in "mobile-first", and a single letter only as in "Plan B".
    """
    folded = run.folded
    for start in range(len(folded)):
        key = ""
        for at in range(start, min(start + _LONGEST_PHRASE, len(folded))):
            word = folded[at]
            if at > start > 0 and run.written[start - 1][-1] == "-" and run.written[at - 1][-1] == " ":
                break  # Or "left-hand bar" would give "hand bar".
            if len(word) == 1 and not is_cjk(word):
                if at == start + 1 and _is_label(run, at):
                    yield key + word, start, at + 1
                break
            is_stop = word in stop_words and not (len(word) == 2 and run.spelled(at, at + 1).isupper())
            if is_stop and run.written[at - 1 if at > start else at][-1] != "-":
                break
            key += word
            if len(key) > 1 and not (is_stop and at != start + 1):
                yield singular(key), start, at + 1


def is_cjk(word: str) -> bool:
    return bool(CJK_CHARACTER.match(word))


def is_grammar(word: str, language: Language) -> bool:
    """Whether a word is too grammatical for a name: a very common stop word, or one with Japanese hiragana."""
    return (language.is_stop_word(word) and language.zipf(word) > COMMONEST_IN_A_NAME) or bool(_HIRAGANA.search(word))


def _words_of(piece: str, *, is_japanese: bool) -> list[str]:
    if not is_cjk(piece):
        return [piece]
    bare = piece.rstrip(_JOINERS)
    lengths = map(len, segment(bare if is_japanese else simplified(bare), is_japanese=is_japanese))
    starts = [0, *accumulate(lengths)][:-1]
    return [piece[start:end] for start, end in pairwise([*starts, len(piece)])]


def _is_label(run: Run, at: int) -> bool:
    is_capital = run.written[at][0].isupper() and run.written[at - 1][0].isupper() and run.folded[at] != "i"
    return is_capital or (at == len(run.folded) - 1 and run.written[at - 1][-1] in "_-")
