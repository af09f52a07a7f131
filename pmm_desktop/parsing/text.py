"""Bytes to text, and which bytes are no text at all."""

import unicodedata

#: What git holds in place of a file that Git LFS or git-annex keeps elsewhere.
_POINTERS = (
    b"version https://git-lfs.github.com/spec/",
    b"version https://hawser.github.com/spec/",
    b"/annex/objects/",
)
_LONGEST_POINTER = 1024


def to_text(data: bytes) -> str:
    """A file's text, with the differences that come from how it was saved taken out."""
    text = data.decode("utf-8-sig", errors="replace")
    if b"\r" in data:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if " \n" in text or "\t\n" in text or text.endswith((" ", "\t")):
        text = "\n".join([line.rstrip(" \t") for line in text.split("\n")])
    return unicodedata.normalize("NFC", text)


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000]


def is_pointer(data: bytes) -> bool:
    return len(data) < _LONGEST_POINTER and data.startswith(_POINTERS)
