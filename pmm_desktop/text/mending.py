"""Repair reversible damage to a file: UTF-16 encoding, pasted-in line numbers and mojibake."""

import codecs
import re

from pmm_desktop.text.decoding import from_utf16, is_binary, readable
from pmm_desktop.text.line_numbers import without_line_numbers
from pmm_desktop.text.mojibake import without_mojibake

#: A line that Windows PowerShell's ">>" added to a file in UTF-8. Its length is bounded to keep the search linear.
_APPENDED_UTF16 = re.compile(
    rb"(?:\xff\xfe|(?:(?<=\n)(?!\0)|(?<=\n\0))(?=[^\n]{0,8000}?\0))((?:..){0,4000}?\r\0\n\0)", re.DOTALL
)


def mended(data: bytes) -> bytes:
    """A file's bytes in UTF-8, without copied line numbers or mojibake. A binary file is returned unchanged."""
    if is_binary(converted := from_utf16(data)):
        return data
    converted = without_appended_utf16(converted)
    mark = codecs.BOM_UTF8 if converted.startswith(codecs.BOM_UTF8) else b""
    text = converted.removeprefix(mark).decode(errors="surrogateescape")
    # Mojibake can hide the arrow after a number, and numbers can hide the fences of code.
    text = without_line_numbers(without_mojibake(without_line_numbers(text)))
    return mark + text.encode(errors="surrogateescape")


def salvaged(data: bytes) -> bytes:
    """The text that can be recovered from a file, as UTF-8 without null bytes. Empty for a binary file."""
    return without_appended_utf16(readable(data)).replace(b"\0", b"")


def as_utf8(data: bytes) -> bytes:
    """A file's bytes in UTF-8, whether all of the file or only some appended lines were in UTF-16."""
    return without_appended_utf16(from_utf16(data))


def without_appended_utf16(data: bytes) -> bytes:
    """Convert to UTF-8 the UTF-16 lines that Windows PowerShell appended to a file."""
    if b"\r\0\n\0" not in data:
        return data
    return _APPENDED_UTF16.sub(lambda line: line[1].decode("utf-16-le", "replace").encode(), data)
