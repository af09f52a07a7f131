"""Text that the user has had the app forget. It is known again by a salted digest, and replaced wherever it is read."""

import hashlib
import os
import unicodedata

from msgspec import Struct

from pmm_desktop.problems import PmmError

FORGOTTEN = "[forgotten]"
#: In bytes. Shorter text turns up elsewhere by chance.
SHORTEST = 8
_START_BYTES, _SALT_BYTES = 2, 16


class ForgottenLine(Struct, frozen=True):
    #: Its first bytes, which say where to look.
    start: bytes
    length: int
    salt: bytes
    digest: bytes

    def redact(self, data: bytes) -> bytes:
        at = data.find(self.start)
        while at >= 0:
            if _digest(self.salt, data[at : at + self.length]) == self.digest:
                data = data[:at] + FORGOTTEN.encode() + data[at + self.length :]
            at = data.find(self.start, at + 1)
        return data


class Redaction(Struct, frozen=True):
    """It works line by line, so a file keeps its line ends and its numbers."""

    lines: tuple[ForgottenLine, ...] = ()

    def apply(self, data: bytes) -> bytes:
        for line in self.lines:
            data = line.redact(data)
        return data

    def including(self, lines: list[str]) -> "Redaction":
        """With these too, in both of the Unicode forms that files are saved in."""
        forms = {unicodedata.normalize(form, line).encode() for line in lines for form in ("NFC", "NFD")}
        fresh = (data for data in sorted(forms, key=len, reverse=True) if self.apply(data) != FORGOTTEN.encode())
        return Redaction((*self.lines, *(_line_of(data) for data in fresh if len(data) >= SHORTEST)))


def lines_to_forget(text: str) -> list[str]:
    """Those of a text that are long enough to be known again."""
    if not (lines := [line for line in map(str.strip, text.splitlines()) if len(line.encode()) >= SHORTEST]):
        raise PmmError(f"Text of under {SHORTEST} characters turns up elsewhere by chance, so it can't be forgotten.")
    return lines


def _line_of(data: bytes) -> ForgottenLine:
    salt = os.urandom(_SALT_BYTES)
    return ForgottenLine(data[:_START_BYTES], len(data), salt, _digest(salt, data))


def _digest(salt: bytes, data: bytes) -> bytes:
    return hashlib.sha256(salt + data).digest()
