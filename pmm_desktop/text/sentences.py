"""Where the sentences of a text start and end."""

import re
from collections.abc import Iterator

from pmm_desktop.text.labels import LABEL_LINE
from pmm_desktop.text.markup import LIST_MARKER

ASIDE = re.compile(r"\([^()]*\)|（[^（）]*）")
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
#: A line break after a long line, and before a word that starts no list item or label.
_POSSIBLE_WRAP = re.compile(
    rf"(?<=[^\n]{{60}})(?P<last>\S)\n[ \t]*+(?!{LIST_MARKER.pattern}|{LABEL_LINE})(?=[`*(]*(?P<next>\w))"
)


def unwrapped(text: str) -> str:
    """Join the lines of prose that was wrapped at a fixed width. Other line breaks stay, as does any fenced code."""

    def joined(found: re.Match[str]) -> str:
        is_mid_sentence = found["next"].islower() or found["last"].islower() or found["last"] == ","
        return f"{found['last']} " if is_mid_sentence else found[0]

    return text if "```" in text or "~~~" in text else _POSSIBLE_WRAP.sub(joined, text)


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
