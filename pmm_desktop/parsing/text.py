"""Bytes to text, and which bytes are no text at all."""

import os
import unicodedata

#: What git holds in place of a file that Git LFS or git-annex keeps elsewhere.
_POINTERS = (
    b"version https://git-lfs.github.com/spec/",
    b"version https://hawser.github.com/spec/",
    b"/annex/objects/",
)
_LONGEST_POINTER = 1024
#: In bytes, as many as git looks at to tell a binary file.
_SEARCHED_FOR_NULL = 8000


def to_text(data: bytes) -> str:
    """A file's text, with the differences that come from how it was saved taken out."""
    # Neither belongs in UTF-8. Without them, what Windows PowerShell appends in UTF-16 harms no other line.
    text = data.replace(b"\0", b"").replace(b"\xff\xfe", b"").decode("utf-8-sig", errors="replace")
    if b"\r" in data:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if " \n" in text or "\t\n" in text or text.endswith((" ", "\t")):
        text = "\n".join([line.rstrip(" \t") for line in text.split("\n")])
    return unicodedata.normalize("NFC", text)


def display_name(name: str | bytes) -> str:
    """A name from the disk or from git as text in NFC, whatever the locale. Bytes that aren't UTF-8 are escaped."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def is_binary(data: bytes) -> bool:
    """Whether it has a null byte, and no line of text before that. A note with junk appended can be read."""
    before, null, _ = data[:_SEARCHED_FOR_NULL].partition(b"\0")
    first, line_end, _ = before.replace(b"\r", b"\n").partition(b"\n")
    return bool(null) and (not line_end or "\ufffd" in first.decode(errors="replace"))


def is_pointer(data: bytes) -> bool:
    return len(data) < _LONGEST_POINTER and data.startswith(_POINTERS)
