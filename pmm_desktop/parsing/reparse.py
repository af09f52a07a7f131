"""Parse a file's next version by parsing only the part that changed.

Ten years of `graph.md` are 2,500 versions of up to a megabyte, each a few lines from the last.
"""

from bisect import bisect_left
from collections import Counter
from operator import attrgetter
from typing import AnyStr

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.parsing.dialect import parse, to_text
from pmm_desktop.parsing.entry import PREAMBLE, Entry, Start

_offset = attrgetter("offset")


class Version(Struct, frozen=True):
    text: str = ""
    entries: list[Entry] = []


class Reparsed(Struct, frozen=True):
    version: Version
    added: list[Entry]
    removed: list[Entry]


def next_text(old_text: str, old: bytes, new: bytes) -> str:
    """Equals `to_text(new)`, but converts only from the first line that differs."""
    cut = old.rfind(b"\n", 0, _common_length(old, new, min(len(old), len(new)), from_end=False))
    if cut < 0:
        return to_text(new)
    return old_text[: len(old_text) - len(to_text(old[cut:]))] + to_text(new[cut:])


def reparse(old: Version, text: str, dialect: str) -> Reparsed:
    """`version.entries` equals `parse(text, dialect)`."""
    entries = old.entries
    head = _common_length(old.text, text, min(len(old.text), len(text)), from_end=False)
    tail = _common_length(old.text, text, min(len(old.text), len(text)) - head, from_end=True)
    growth = len(text) - len(old.text)

    # An entry's kind can depend on the one after it, so start a whole entry before the change.
    first = max(0, bisect_left(entries, head, key=_offset) - 3)
    while first and not entries[first].resumable:
        first -= 1
    if first and entries[first].offset > PREAMBLE:
        start = Start(entries[first].line, entries[first].offset, entries[first].headings)
    else:
        first, start = 0, Start()

    # Parse on into the unchanged tail. If an old entry there comes out as before, so will all that follow.
    witness = bisect_left(entries, max(len(old.text) - tail, PREAMBLE + max(0, -growth)) + 1, key=_offset)
    while witness < len(entries) and not entries[witness].resumable:
        witness += 1
    if witness + 3 < len(entries):
        expected = entries[witness]
        window = parse(text[start.offset : entries[witness + 3].offset + growth], dialect, start)
        at = bisect_left(window, expected.offset + growth, key=_offset)
        if at < len(window) and window[at] == replace(expected, line=window[at].line, offset=expected.offset + growth):
            lines = window[at].line - expected.line
            rest = [
                replace(entry, line=entry.line + lines, offset=entry.offset + growth) for entry in entries[witness:]
            ]
            return _result(text, entries[:first], entries[first:witness], window[:at], rest)
    return _result(text, entries[:first], entries[first:], parse(text[start.offset :], dialect, start), [])


def _result(text: str, before: list[Entry], old: list[Entry], new: list[Entry], after: list[Entry]) -> Reparsed:
    before += new
    before += after
    return Reparsed(Version(text, before), surplus(new, old), surplus(old, new))


def surplus(entries: list[Entry], others: list[Entry]) -> list[Entry]:
    """The entries that `others` has no match for."""
    if not others:
        return entries
    unmatched = Counter((other.kind, other.text) for other in others)
    extra = []
    for entry in entries:
        if unmatched[key := (entry.kind, entry.text)]:
            unmatched[key] -= 1
        else:
            extra.append(entry)
    return extra


def _common_length(old: AnyStr, new: AnyStr, most: int, *, from_end: bool) -> int:
    """The length of the common head or tail, found by halving so that C does the comparing."""
    same, step = 0, 1 << 15
    while step:
        end = same + step
        if end <= most and (
            old[-end : len(old) - same] == new[-end : len(new) - same] if from_end else old[same:end] == new[same:end]
        ):
            same = end
        else:
            step //= 2
    return same
