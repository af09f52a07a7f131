"""Redact the text that the user told the app to forget.

The text itself is not stored. It is recognised by a salted hash, and replaced with `[forgotten]` wherever it is read.
"""

import hashlib
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

FORGOTTEN = "[forgotten]"
MARK = FORGOTTEN.encode()
#: The minimum length of text to forget, in bytes. Shorter text could be guessed from its hash.
MIN_FORGOTTEN_BYTES = 8
_KEY = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[!-~]{12,}")
_START_BYTES = 2
_SALT_BYTES = 16
#: Group 1 is the text of a line, without its line end and, after the first line, without its indent and bullet.
_LINE_TEXT = re.compile(rb"(?:(?<=[\r\n])[ \t>]*(?:[-*+] +)?)?([^\r\n]*)")

#: A function that returns the given bytes with all forgotten text replaced.
Redact = Callable[[bytes], bytes]


class ForgottenLine(Struct, frozen=True, omit_defaults=True):
    """A salted hash that recognises a text which the user told the app to forget. The text may span several lines."""

    #: The text's first bytes, which are searched for to find the places worth hashing.
    start: bytes
    length: int
    salt: bytes
    digest: bytes
    #: If true, the text doesn't match inside a longer word: "Ben owes money" is not in "Reuben owes money".
    is_whole_words: bool = False

    def places_in(self, data: bytes) -> Iterator[slice]:
        at = data.find(self.start)
        while at >= 0:
            end = at + self.length
            is_inside_a_word = self.is_whole_words and (_splits_a_word(data, at) or _splits_a_word(data, end))
            is_found = not is_inside_a_word and _digest(self.salt, data[at:end]) == self.digest
            if is_found:
                yield slice(at, end)
            at = data.find(self.start, end if is_found else at + 1)


class Redaction(Struct, frozen=True):
    """All the forgotten texts of a vault. Redacting a file with them keeps its line ends and line numbers."""

    lines: tuple[ForgottenLine, ...] = ()

    def apply(self, data: bytes) -> bytes:
        for line in self.lines:
            for place in reversed(list(line.places_in(data))):
                data = data[: place.start] + marked(data[place]) + data[place.stop :]
        return data

    def places_in(self, data: bytes) -> list[slice]:
        return sorted((place for line in self.lines for place in line.places_in(data)), key=lambda place: place.start)

    def joined(self, other: "Redaction") -> "Redaction":
        return Redaction(tuple(sorted(dict.fromkeys([*self.lines, *other.lines]), key=lambda line: -line.length)))

    def including(self, spellings: Iterable[str]) -> "Redaction":
        """Return a copy that also redacts the texts `spellings`, in both Unicode forms (NFC and NFD)."""
        texts = {*spellings}
        texts |= {unicodedata.normalize(form, text) for text in texts for form in ("NFC", "NFD")}
        forms = sorted(text.encode(errors="surrogateescape") for text in texts)
        fresh = (_line_of(data) for data in forms if slice(0, len(data)) not in self.places_in(data))
        return Redaction(tuple(sorted([*self.lines, *fresh], key=lambda line: -line.length)))


def marked(text: bytes, mark: bytes = MARK) -> bytes:
    """Redact `text`: each non-blank line becomes `mark`. Line ends stay, as do indents and bullets after line 1."""
    return _LINE_TEXT.sub(lambda line: line[0].removesuffix(line[1]) + mark if line[1].strip() else line[0], text)


def is_key(text: str) -> bool:
    """Return whether `text` looks like a key or a password. Such text is redacted even inside a longer word."""
    return bool(_KEY.fullmatch(text))


def _splits_a_word(data: bytes, at: int) -> bool:
    return 0 < at < len(data) and data[at - 1 : at + 1].isalnum()


def _line_of(data: bytes) -> ForgottenLine:
    salt, is_whole_words = os.urandom(_SALT_BYTES), not is_key(data.decode(errors="replace"))
    return ForgottenLine(data[:_START_BYTES], len(data), salt, _digest(salt, data), is_whole_words)


def _digest(salt: bytes, data: bytes) -> bytes:
    return hashlib.sha256(salt + data).digest()
