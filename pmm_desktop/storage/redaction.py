"""Text that the user has had the app forget. It is known again by a salted digest, and replaced wherever it is read."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

FORGOTTEN = "[forgotten]"
MARK = FORGOTTEN.encode()
#: In bytes. Shorter text could be guessed from its digest.
SHORTEST = 8
_KEY = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[!-~]{12,}")
_START_BYTES = 2
_SALT_BYTES = 16
#: The text of a line, without its indent, its bullet and its end.
_LINE_TEXT = re.compile(rb"(?:(?<=[\r\n])[ \t>]*(?:[-*+] +)?)?([^\r\n]*)")

#: Gives some stored bytes without forgotten text.
Redact = Callable[[bytes], bytes]


class ForgottenLine(Struct, frozen=True, omit_defaults=True):
    """One spelling of some forgotten text. It may run over several lines."""

    #: Its first bytes, which say where to look.
    start: bytes
    length: int
    salt: bytes
    digest: bytes
    #: It does not count inside a longer word: "Ben owes money" is not in "Reuben owes money".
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
    """A file keeps its line ends and its line numbers."""

    lines: tuple[ForgottenLine, ...] = ()

    def apply(self, data: bytes) -> bytes:
        for line in self.lines:
            for place in reversed(list(line.places_in(data))):
                data = data[: place.start] + marked(data[place]) + data[place.stop :]
        return data

    def places_in(self, data: bytes) -> list[slice]:
        return sorted((place for line in self.lines for place in line.places_in(data)), key=lambda place: place.start)

    def including(self, spellings: Iterable[str]) -> "Redaction":
        """With these too, in both of the Unicode forms that files are saved in. Longer text is replaced first."""
        texts = {
            form for text in spellings for form in (text, *(unicodedata.normalize(f, text) for f in ("NFC", "NFD")))
        }
        forms = sorted(text.encode(errors="surrogateescape") for text in texts)
        fresh = (_line_of(data) for data in forms if slice(0, len(data)) not in self.places_in(data))
        return Redaction(tuple(sorted([*self.lines, *fresh], key=lambda line: -line.length)))


def marked(text: bytes, mark: bytes = MARK) -> bytes:
    """A mark for each line of a text. Its line ends, and the indents and bullets of its later lines, stay."""
    return _LINE_TEXT.sub(lambda line: line[0].removesuffix(line[1]) + mark if line[1].strip() else line[0], text)


def is_key(text: str) -> bool:
    """Whether it is like a key or a password, and so counts inside a longer word too."""
    return bool(_KEY.fullmatch(text))


def _splits_a_word(data: bytes, at: int) -> bool:
    return 0 < at < len(data) and data[at - 1 : at + 1].isalnum()


def _line_of(data: bytes) -> ForgottenLine:
    salt = os.urandom(_SALT_BYTES)
    return ForgottenLine(
        data[:_START_BYTES], len(data), salt, _digest(salt, data), not is_key(data.decode(errors="replace"))
    )


def _digest(salt: bytes, data: bytes) -> bytes:
    return hashlib.sha256(salt + data).digest()
