"""Build the texts that are scanned for credentials: a file's text, the names of files, and what a revision added."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from pmm_desktop.credentials.prose.titles import title_of_item
from pmm_desktop.files.documents import Document
from pmm_desktop.history.history import History
from pmm_desktop.history.repository import MissingObjectError
from pmm_desktop.history.revision import Delta
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.markup import without_marker
from pmm_desktop.text.parsing.entry import ROWS, Entry

#: An entry of one line and no more words than this may be the value of a label on the line above.
_MOST_WORDS_IN_A_VALUE = 1
#: An item such as `- NAS: x` or `- Number: x`, whose label may be the title of its list.
_NAMED_VALUE = re.compile(r".{1,60}?(?::[*_]*| [—–=→-]) (?:\S+ / )?\S{4,}(?: \(.*\))?\s*")


def text_of(document: Document) -> str:
    return "\n".join(entry.text for entry in document.entries)


def text_of_names(paths: Iterable[str]) -> str:
    """Join the file and folder names in `paths` into one text to scan for credentials.

    A line with a dot separates them, so that a name such as `password` is not taken as the label of the next name.
    """
    names = dict.fromkeys(name for path in paths for name in path.removesuffix(".md").split("/"))
    return "\n.\n".join(names)


def text_added(history: History, revision: str, deltas: tuple[Delta, ...]) -> str:
    """Return a revision's text to scan for credentials: its message, and the paths and added text of `deltas`."""
    added = (text for delta in deltas for text in _added_with_labels(history, delta))
    return "\n".join([history.message(revision), ".", text_of_names(delta.path for delta in deltas), ".", *added])


def _added_with_labels(history: History, delta: Delta) -> Iterator[str]:
    """Yield the text of each entry that a diff added, preceded by any lines that could show it to be a credential.

    For example, a new table row comes with the table's header, which may have a "Password" column. Likewise a list item
    comes with its list's title, and a lone value with the line above it.
    """
    lines: list[str] | None = None
    last_line = 0
    for entry in history.deltas.entries(delta.key).added:
        follows_on = entry.line == last_line + 1 or not delta.old
        if not follows_on and (entry.kind in ROWS or _may_be_a_value(entry)):
            lines = _lines_of(history, delta.new) if lines is None else lines
            yield from _lines_that_label(lines, entry)
        elif delta.old and _NAMED_VALUE.fullmatch(entry.text):
            lines = _lines_of(history, delta.new) if lines is None else lines
            yield title_of_item(lines[: entry.line - 1], entry.text)
        last_line = entry.last_line
        yield entry.text


def _may_be_a_value(entry: Entry) -> bool:
    lines = [line for line in entry.text.split("\n", 3) if not line.lstrip().startswith("```")]
    return len(lines) == 1 and len(without_marker(lines[0]).split()) <= _MOST_WORDS_IN_A_VALUE


def _lines_that_label(lines: list[str], entry: Entry) -> list[str]:
    at = min(entry.line - 1, len(lines))
    if entry.kind in ROWS:
        while at and "|" in lines[at - 1]:
            at -= 1
        return ["", *lines[at : min(at + 2, entry.line - 1)]]
    while at and not lines[at - 1].strip():
        at -= 1
    return lines[max(0, at - 1) : at]


def _lines_of(history: History, blob: str) -> list[str]:
    for reader in history.readers:
        with suppress(MissingObjectError):
            return to_text(reader.repository.read(blob) or b"").split("\n")
    return []
