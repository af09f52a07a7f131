"""An offline estimate of a text's length in tokens of OpenAI's o200k vocabulary.

The tokenizer splits a text into words, numbers and runs of punctuation, and most of those pieces are one token. So the
estimate counts such pieces. It does so in the text's *shape*, which has one byte for the kind of each character:
"Due 5 May." has the shape `Aaa 0 Aaa.`. The costs were fitted to real notes, manuals and source code.
"""

import math
import string

# Each kind's byte in a shape, and the bytes that start a character of that kind in UTF-8.
_FIRST_BYTES = {
    "a": string.ascii_lowercase.encode(),
    "A": string.ascii_uppercase.encode(),
    "0": string.digits.encode(),
    ".": string.punctuation.encode(),
    " ": b" \t",
    "n": b"\r\n",
    "e": bytes(range(0xC3, 0xCA)),  # Latin letters with accents
    "c": bytes(range(0xD0, 0xD5)),  # Cyrillic
    "k": b"\xe3",  # Kana, and the East Asian full stop and quotation marks
    "h": bytes(range(0xE4, 0xEA)),  # Han
    "g": bytes(range(0xEA, 0xEE)),  # Hangul
    "s": b"\xc2\xe2\xef",  # Symbols: dashes, arrows, box drawing, full-width punctuation
    "j": bytes(range(0xF0, 0xF5)),  # Emoji
}
_OTHER_SCRIPT = "o"
_KIND_OF_BYTE = {byte: ord(kind) for kind, first_bytes in _FIRST_BYTES.items() for byte in first_bytes}
_KINDS = bytes(_KIND_OF_BYTE.get(byte, ord(_OTHER_SCRIPT)) for byte in range(256))
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))

# The tokens for each unbroken run of these kinds.
_RUN_COSTS = {
    b"aAe": 0.87,  # A common word is one token, with the space before it. Longer words pay more below.
    b"0": 0.96,  # A number of up to three digits is one token.
    b".": 1.19,  # Usual clusters, such as `**` and `");`, are one token.
    b"n": 1.09,  # So are line breaks, however many.
    b"c": 0.63,  # A Cyrillic word starts a token, and its letters pay for the rest.
    b"h": 0.14,  # A change of script ends a token early.
    b"s": 1.54,  # A symbol is one or two tokens, and its repeats merge.
}

# The tokens for each time that this occurs in the shape. A negative cost takes back a run that merges with another.
_PATTERN_COSTS = {
    b"aaaaaaaa": 0.7,  # A long word is often split.
    b"aA": 0.73,  # camelCase is split at each capital.
    b"AA": 0.18,  # Few words are in the vocabulary in capitals.
    b"e": 1.09,  # An accent marks a language that has fewer whole words in the vocabulary.
    b"0000": 1.79,  # Long numbers are split into threes.
    b" 0": 0.97,  # A space never joins a number.
    b"...": 0.56,  # Long clusters of punctuation are split.
    b"a.a": -0.57,  # A lone mark often joins the next word, as in `_name` and `.md`.
    b".n": -1.54,  # Punctuation takes the line break after it.
    b"n  ": 0.79,  # An indent is one token, however deep.
    b"c": 0.13,
    b"h": 0.67,  # Common Chinese words of two characters are one token.
    b"k": 0.65,  # Particles and endings of several kana are one token.
    b"g": 0.64,  # So are those of several Korean syllables.
    b"j": 2.24,  # Most emoji are split into their bytes.
    b"o": 0.34,  # Greek, Arabic and Indic scripts have about three letters to a token.
}

_BYTES_PER_TOKEN = 3.8  # Markdown and code have 3.4 to 4.2, in English and Chinese alike. Russian has about 6.


def estimate_tokens(text: str) -> int:
    """About how many tokens `text` has."""
    shape = text.encode(errors="replace").translate(_KINDS, _CONTINUATION_BYTES)
    in_runs = sum(cost * _count_runs(shape, kinds) for kinds, cost in _RUN_COSTS.items())
    in_patterns = sum(cost * shape.count(pattern) for pattern, cost in _PATTERN_COSTS.items())
    return max(round(in_runs + in_patterns), 1) if text else 0


def tokens_in_bytes(size: int) -> int:
    """About how many tokens a file of `size` bytes has, for a file that is not read."""
    return math.ceil(size / _BYTES_PER_TOKEN)


def _count_runs(shape: bytes, kinds: bytes) -> int:
    marked = shape.translate(_MARKS[kinds])
    return marked.count(b"-x") + marked.startswith(b"x")


# For each set of kinds, a table that turns those kinds to `x` and all others to `-`.
_MARKS = {kinds: bytes(ord("x" if byte in kinds else "-") for byte in range(256)) for kinds in _RUN_COSTS}
