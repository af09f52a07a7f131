"""A line of an entry as it stands in its file."""

import re
from collections.abc import Callable

from pmm_desktop.health.finding import Statement
from pmm_desktop.parsing.entry import Entry
from pmm_desktop.parsing.text import to_text

#: Gives a file's bytes, or None if it has gone.
ReadFile = Callable[[str], bytes | None]
_LINE_END = re.compile(rb"\r\n?|\n")


def statement_at(path: str, entry: Entry, line: int, day: str, read: ReadFile) -> Statement:
    """With the spaces at its end and its own form of Unicode, which entries lack. As parsed, if it has changed."""
    parsed = entry.text.split("\n")[line - entry.line]
    for source in _LINE_END.split(read(path) or b"", line)[line - 1 : line]:
        if parsed.strip() in to_text(source):
            return Statement(path, line, source.decode("utf-8-sig", errors="replace"), day)
    return Statement(path, line, parsed, day)
