"""A line of an entry as it stands in its file."""

import re
from collections.abc import Callable

from pmm_desktop.search.sentences import Sentence
from pmm_desktop.search.statement import Statement
from pmm_desktop.text.decoding import to_text

#: Gives a file's bytes, or None if it has gone.
ReadFile = Callable[[str], bytes | None]
_LINE_END = re.compile(rb"\r\n?|\n")


def statement_of(sentence: Sentence, word: str, day: str, read: ReadFile) -> Statement:
    """The line that has one of its words, with the closing spaces and the form of Unicode that entries lack."""
    line = sentence.line_of(word)
    parsed = sentence.entry.text.split("\n")[line - sentence.entry.line]
    sources = _LINE_END.split(read(sentence.path) or b"", line)[line - 1 : line]
    text = next(
        (its.decode("utf-8-sig", errors="replace") for its in sources if parsed.strip() in to_text(its)), parsed
    )
    return Statement(sentence.path, line, text, day, sentence.text)
