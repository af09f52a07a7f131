"""Decode a file's bytes to text, and recognise files that hold no text."""

import codecs
import os
import re
import unicodedata
from contextlib import suppress

#: The openings of the placeholders that git holds for a file that Git LFS or git-annex keeps elsewhere.
_POINTERS = (
    b"version https://git-lfs.github.com/spec/",
    b"version https://hawser.github.com/spec/",
    b"/annex/objects/",
)
_LONGEST_POINTER = 1024
#: How a file opens that git-crypt has locked.
_ENCRYPTED = b"\0GITCRYPT\0"
#: A binary file is recognised by this many of its first bytes, as in git.
_SAMPLE_BYTES = 8000
_CONTROL_BYTE = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
#: The highest share of control bytes in text. Random bytes have one in ten, and older encodings have none.
_MOST_CONTROL_BYTES = 0.03
#: By byte-order mark. UTF-32 comes first, since one of its marks begins like one of UTF-16.
_WIDE_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def to_text(data: bytes) -> str:
    """Decode UTF-8 to NFC text with plain newlines, and without null bytes, a byte-order mark or trailing spaces."""
    # Null bytes and UTF-16's mark are dropped, so that lines appended by Windows PowerShell harm no other line.
    text = data.replace(b"\0", b"").replace(b"\xff\xfe", b"").decode("utf-8-sig", errors="replace")
    if b"\r" in data:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if " \n" in text or "\t\n" in text or text.endswith((" ", "\t")):
        text = "\n".join([line.rstrip(" \t") for line in text.split("\n")])
    return unicodedata.normalize("NFC", text)


def display_name(name: str | bytes) -> str:
    """A file name from the disk or git as Unicode text (NFC), whatever the locale. Non-UTF-8 bytes are escaped."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def readable(data: bytes) -> bytes:
    """A file's bytes as the app reads them: UTF-16 is converted to UTF-8, and a binary file becomes empty."""
    converted = from_utf16(data)
    return b"" if is_binary(converted) else converted


def from_utf16(data: bytes) -> bytes:
    """Convert UTF-16 or UTF-32 text with a byte-order mark to UTF-8. Any other data is returned unchanged."""
    for mark, encoding in _WIDE_ENCODINGS.items():
        if data.startswith(mark):
            wide, line_end, appended = data[len(mark) :].rpartition("\n".encode(encoding))
            # An agent that adds to such a file does so in UTF-8.
            if not (line_end and appended.endswith(b"\n") and b"\0" not in appended):
                wide, line_end, appended = data[len(mark) :], b"", b""
            with suppress(UnicodeDecodeError):
                return (wide + line_end).decode(encoding).encode() + appended
    return data


def is_binary(data: bytes) -> bool:
    """Whether data is binary: it has null bytes or many control bytes, and no line of text before them.

    A note with junk appended can be read, and so can one whose start was overwritten with zeros.
    """
    sample = data.lstrip(b"\0")[:_SAMPLE_BYTES]
    if not sample.strip(b"\xff"):  # What a disk holds where nothing was written.
        return bool(data)
    before, null, _ = sample.partition(b"\0")
    first, line_end, _ = before.replace(b"\r", b"\n").lstrip(b"\n").partition(b"\n")
    is_garbled = "\ufffd" in first.decode(errors="replace")
    if null:
        return not line_end or is_garbled
    if data.startswith(b"\0") and not line_end:
        return True
    return is_garbled and len(_CONTROL_BYTE.findall(sample)) > _MOST_CONTROL_BYTES * len(sample)


def is_pointer(data: bytes) -> bool:
    """Whether a file hides its real text: it is a Git LFS or git-annex placeholder, or is encrypted by git-crypt."""
    return data.startswith(_ENCRYPTED) or (len(data) < _LONGEST_POINTER and data.startswith(_POINTERS))
