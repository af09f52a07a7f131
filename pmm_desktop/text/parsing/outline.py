"""Find the entries that belong to another: a heading's section, and the items inside an item."""

from bisect import bisect_right
from collections.abc import Sequence

from pmm_desktop.text.parsing.entry import Entry, Kind


def position_at(entries: Sequence[Entry], line: int) -> int:
    """Return the position of the entry that has a line, or else of the one above it. 0 above the first."""
    return max(0, bisect_right(entries, line, key=lambda entry: entry.line) - 1)


def level_of(entry: Entry) -> int:
    """Return the level of the heading on an entry's first line (2 for "## Plans"), or 0 if that line is no heading."""
    is_heading = entry.kind is Kind.HEADING or (entry.kind is not Kind.CODE and entry.text.startswith("#"))
    if not (is_heading and entry.headings):
        return 0
    marks = entry.text.partition(" ")[0]
    return entry.headings[-1].level if entry.kind is Kind.HEADING else len(marks) * (set(marks) == {"#"})


def indent_of(entry: Entry) -> int:
    return len(entry.text) - len(entry.text.lstrip())


def end_of(entries: Sequence[Entry], at: int) -> int:
    """The index just past `entries[at]` and its children: a heading's section, or a list item's sub-items."""
    entry, end = entries[at], at + 1
    if level := level_of(entry):
        while end < len(entries) and not 0 < level_of(entries[end]) <= level:
            end += 1
    elif entry.kind is Kind.ITEM:
        while end < len(entries) and indent_of(entries[end]) > indent_of(entry):
            end += 1
    return end
