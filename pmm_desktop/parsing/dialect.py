"""The one parser, for the working tree and history alike."""

import unicodedata

from pmm_desktop.parsing.entry import Entry, Start
from pmm_desktop.parsing.notes import parse_note
from pmm_desktop.parsing.pmm import parse_pmm

#: Part of every cache key. Raise it when the same text would parse differently.
PARSER_VERSION = 2
#: A file's dialect is this, or the stem of the PMM file that it is.
NOTE = ""
_TOP = Start()


def to_text(data: bytes) -> str:
    """A file's text, with the differences that come from how it was saved taken out."""
    text = data.decode("utf-8-sig", errors="replace")
    if b"\r" in data:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if " \n" in text or "\t\n" in text or text.endswith((" ", "\t")):
        text = "\n".join([line.rstrip(" \t") for line in text.split("\n")])
    return unicodedata.normalize("NFC", text)


def parse(text: str, dialect: str = NOTE, start: Start = _TOP) -> list[Entry]:
    return parse_pmm(dialect, text, start) if dialect else parse_note(text, start)
