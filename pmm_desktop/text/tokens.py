"""Special-purpose tokenizers, for jobs that the general one, `words.words`, does not suit."""

import lzma
import re
from functools import cache

from pmm_desktop.text.rarity import LISTS_FOLDER
from pmm_desktop.text.words import CJK, CJK_CHARACTER, LETTERS, MARKS, segment, split_unspaced, with_spaces, words

SIMPLIFIED_FILE = LISTS_FOLDER / "simplified_chinese.xz"
#: Letters and digits with their marks, where a run of Chinese or Japanese stays whole. Slugs are made of these.
UNBROKEN_WORD = re.compile(rf"(?:[^\W_][{MARKS}]*)+")
_INNER_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{3})(?=\d)|(?<=\d)(?=[A-Z])")
_DICTIONARY_RUN = re.compile(rf"[{CJK}]+|{LETTERS.pattern}(?:\.\d\w*)*")
#: Japanese writes its particles and endings in hiragana.
_HIRAGANA_AT_THE_ENDS = re.compile("^[\u3041-\u309f]+|[\u3041-\u309f]+$")
_IDENTIFIER = rf"[^\W{CJK}]+(?:[{MARKS}]+[^\W{CJK}]*)*"
_NAME_TOKEN = re.compile(rf"[{CJK}]|{_IDENTIFIER}(?:[.-]{_IDENTIFIER})*[+#]*")
_DIFF_TOKEN = re.compile(rf"[{CJK}]|{_IDENTIFIER}|\s+|.")
_PHRASE_TOKEN = re.compile(rf"[{CJK}]|{_IDENTIFIER}(?:(?:[.:/@-]+|(?<=\d),(?=\d)){_IDENTIFIER})*|\s+|.")
_VALUE_TOKEN = re.compile(rf"[{CJK}]|[^\s{CJK}，。、；：（）]+|\S")


def dictionary_words(text: str, *, is_japanese: bool = False) -> list[str]:
    """Split text into words, dividing Chinese and Japanese by a dictionary. A version such as v1.6.0 is one word."""
    found: list[str] = []
    for run in _DICTIONARY_RUN.findall(text):
        is_cjk = len(run) > 2 and CJK_CHARACTER.match(run)
        found += segment(run, is_japanese=is_japanese) if is_cjk else split_unspaced(run)
    return [stem for word in found if (stem := _HIRAGANA_AT_THE_ENDS.sub("", word))] if is_japanese else found


def identifier_parts(word: str) -> list[str]:
    """The parts of an identifier: `maxHTTPRetries` has three, and an ordinary word has one."""
    return _INNER_BOUNDARY.split(word)


def keyword_tokens(text: str) -> list[str]:
    """A text's words in lower case without accents, with C++ and C# kept distinct from C."""
    return words(re.sub(r"#(?<=\w#)", "sharp", text.replace("++", "plusplus")))


def name_tokens(text: str) -> list[str]:
    """Split text into lower-case words, keeping inner dots and hyphens, so that "v1.6" doesn't match "v1.6.0"."""
    return _NAME_TOKEN.findall(with_spaces(text.lower()))


def diff_tokens(text: str) -> list[str]:
    """Split text into words, runs of spaces and single signs, for a diff. Joined, they give the text again."""
    return _DIFF_TOKEN.findall(text)


def phrase_tokens(text: str) -> list[str]:
    """Like `diff_tokens`, but a version, a time, an address or a path is one token."""
    return _PHRASE_TOKEN.findall(text)


def value_tokens(text: str) -> list[re.Match[str]]:
    """Split text at spaces, so that "$4.50" or "10:30" is one token. Each CJK character is a token too."""
    return list(_VALUE_TOKEN.finditer(text))


def simplified(text: str) -> str:
    """Convert traditional Chinese characters to simplified ones, which the dictionary and the word list use."""
    return text.translate(_simplified_characters()) if CJK_CHARACTER.search(text) else text


@cache
def _simplified_characters() -> dict[int, str]:
    return {ord(pair[0]): pair[1] for pair in lzma.decompress(SIMPLIFIED_FILE.read_bytes()).decode().split()}
