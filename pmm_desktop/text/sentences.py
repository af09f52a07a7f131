"""Where the sentences of a text start and end."""

import re
from collections.abc import Iterator

from pmm_desktop.text.labels import LABEL_LINE
from pmm_desktop.text.markup import LIST_MARKER

_NO_ABBREVIATION = "".join(
    rf"(?<!\b{re.escape(abbreviation)})"
    for abbreviation in ("e.g.", "i.e.", "vs.", "cf.", "Dr.", "Mr.", "Mrs.", "z.B.")
)
#: A full stop or semicolon with its closing marks, a dot between items, or the line end before an item or a label.
_END = re.compile(
    rf"(?P<stop>[.!?;।؟]{_NO_ABBREVIATION}[*_)\"”]*(?=\s)|[。！？；][」』”）]*)\s*"
    rf"| · |(?:\r\n?|\n)(?=[ \t>]*+(?:{LIST_MARKER.pattern}|{LABEL_LINE}))"
)
#: Up to a full stop, the end of the line, or a list item that was appended to a file with no final line end. Where
#: there is none, some 300 characters.
_LINE_SENTENCE = re.compile(
    r"\S(?:.{0,300}?(?:[.!?]+(?!\S)|[。！？]|(?<=[^\s-])(?=- )|$)|.{0,300}\S{0,30})", re.MULTILINE
)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, without the space after it. A semicolon ends a sentence too.

    Prose may be wrapped, so a line break ends a sentence only before a list item or a label.
    """
    start = 0
    for found in _END.finditer(text):
        end = found.end("stop") if found["stop"] else found.start()
        if found["stop"] and LIST_MARKER.fullmatch(text, start, found.end()):
            continue  # The dot of "1. " ends nothing.
        if end > start:
            yield start, end
        start = found.end()
    if start < len(text):
        yield start, len(text)


def sentences_by_line(text: str) -> list[re.Match[str]]:
    """Split text into sentences that never cross a line end, to tell which part of an entry an edit removed.

    The ids of changes depend on where the sentences end, and users have stored those ids, so this rule must not change.
    """
    return list(_LINE_SENTENCE.finditer(text))
