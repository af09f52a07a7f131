"""Parse another version of a file incrementally: reuse the old entries, and parse only the text that differs.

This keeps history fast: in ten years, one file can have 2,500 nearly identical versions of up to a megabyte.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import AnyStr

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.entry import Dialect, Entry, EntryKey, Start
from pmm_desktop.text.parsing.headings import has_changed_section, titles_above, titles_of
from pmm_desktop.text.parsing.parser import parse, preamble_end

#: An entry's kind can depend on its neighbours, so this many on each side of a change are parsed again too.
_CONTEXT = 3
#: How much further than expected, in characters, unchanged text is looked for. Further is slow to search.
_SEARCH_SLACK = 4096
_offset = attrgetter("offset")


class ParsedText(Struct, frozen=True):
    text: str = ""
    entries: list[Entry] = []


class Reparsed(Struct, frozen=True):
    version: ParsedText
    added: list[Entry]
    removed: list[Entry]


def version_of(entries: list[Entry]) -> ParsedText:
    """Return a file's entries with its text, rebuilt by putting each entry at its offset and newlines in the gaps."""
    pieces, end = [], 0
    for entry in entries:
        pieces += ["\n" * (entry.offset - end), entry.text]
        end = entry.offset + len(entry.text)
    return ParsedText("".join(pieces), entries)


def next_text(old_text: str, old: bytes, new: bytes) -> str:
    """Decode the bytes `new` as `to_text` would, but faster, by reusing `old_text`, which is `old` decoded."""
    cut = old.rfind(b"\n", 0, _common_length(old, 0, new, 0)) if new.startswith(old[: len(old) // 2]) else -1
    if cut < 0:
        return to_text(new)
    return old_text[: len(old_text) - len(to_text(old[cut:]))] + to_text(new[cut:])


def reparse(old: ParsedText, text: str, dialect: Dialect) -> Reparsed:
    """Parse a new version of a file as `parse` would, reusing the old entries, and list those added and removed."""
    walk = _Walk(old, text, dialect)
    while walk.copy_unchanged() and walk.parse_changed():
        pass
    added, removed = _unmatched(walk.parsed, walk.replaced), _unmatched(walk.replaced, walk.parsed)
    return Reparsed(ParsedText(text, walk.entries), *_without_renamed_sections(added, removed))


def _unmatched(entries: list[Entry], others: list[Entry]) -> list[Entry]:
    if not others or not entries:
        return entries
    unmatched = Counter([(other.kind, other.text, titles_above(other)) for other in others])
    extra = []
    for entry in entries:
        if unmatched.get(key := (entry.kind, entry.text, titles_above(entry))):
            unmatched[key] -= 1
        else:
            extra.append(entry)
    return extra


def _without_renamed_sections(added: list[Entry], removed: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Drop the entries that are in both `added` and `removed` only because a heading above them was renamed."""
    if not added or not removed:
        return added, removed
    waiting: dict[EntryKey, list[Entry]] = defaultdict(list)
    for before in reversed(removed):
        waiting[before.key].append(before)
    pairs = [(waiting[after.key].pop(), after) for after in added if waiting.get(after.key)]
    if not pairs:
        return added, removed
    paired = {id(entry) for pair in pairs for entry in pair}
    gone, came = (titles_of(entry for entry in side if id(entry) not in paired) for side in (removed, added))
    unmoved = (pair for pair in pairs if pair[0].fact == pair[1].fact and not has_changed_section(*pair, gone, came))
    stayed = {id(entry) for pair in unmoved for entry in pair}
    return [e for e in added if id(e) not in stayed], [e for e in removed if id(e) not in stayed]


class _Walk:
    """Builds a new version's entries: it copies the old ones where the text is the same, and parses the rest."""

    def __init__(self, old: ParsedText, text: str, dialect: Dialect) -> None:
        self.entries: list[Entry] = []
        #: The entries that were parsed anew, and the old ones whose place they took.
        self.parsed: list[Entry] = []
        self.replaced: list[Entry] = []
        self._old, self._dialect = old.entries, dialect
        self._old_text, self._text = old.text.rstrip("\n"), text.rstrip("\n")
        self._old_preamble, self._preamble = preamble_end(self._old_text, dialect), preamble_end(self._text, dialect)
        #: The next old entry, and how many characters and lines further down it is in the new text.
        self._next = self._shift = self._line_shift = 0
        #: Where in the old text the two differ next.
        self._difference = 0

    def copy_unchanged(self) -> bool:
        """Reuse the old version's entries until just before the two texts next differ. False if they differ no more."""
        old = self._old
        offset = old[self._next].offset if self._next else 0
        self._difference = offset + _common_length(self._old_text, offset, self._text, offset + self._shift)
        differs = self._difference < len(self._old_text) or self._difference + self._shift < len(self._text)
        end = len(old)
        if differs:
            end = max(self._next, bisect_left(old, self._difference, key=_offset) - _CONTEXT)
            while end > self._next and not old[end].resumable:
                end -= 1
            if end and not self._next and not self._old_preamble == self._preamble < old[end].offset:
                end = 0
        copied = old[self._next : end]
        self.entries += map(self._shifted, copied) if self._shift or self._line_shift else copied
        self._next = end
        return differs

    def parse_changed(self) -> bool:
        """Parse the new text from a change until it matches the old version again. False if it parsed to the end."""
        start = Start()
        if self._next:
            first = self._shifted(self._old[self._next])
            start = Start(first.line, first.offset, first.headings)
        for position, offset, end in self._unchanged_stretches():
            window, expected = parse(self._text[start.offset : end], self._dialect, start), self._old[position]
            at = bisect_left(window, offset, key=_offset)
            if at < len(window) and window[at] == replace(expected, line=window[at].line, offset=offset):
                self._take(window[:at], position)
                self._shift, self._line_shift = offset - expected.offset, window[at].line - expected.line
                return True
        self._take(parse(self._text[start.offset :], self._dialect, start), len(self._old))
        return False

    def _unchanged_stretches(self) -> Iterator[tuple[int, int, int]]:
        """Yield runs of old entries that reappear in the new text after the change. Copying may resume at such a run.

        Each is (index of the first old entry, start offset in the new text, end offset in the new text).
        """
        old, stride = self._old, 1
        position = bisect_left(old, max(self._difference, self._old_preamble) + 1, self._next + 1, key=_offset)
        earliest = max(self._difference + self._shift - 1, self._preamble)
        growth = max(0, len(self._text) - len(self._old_text) - self._shift)
        while position + _CONTEXT < len(old):
            if not old[position].resumable:
                position += 1
                continue
            stop = old[position + _CONTEXT].offset
            stretch = self._old_text[old[position].offset - 1 : stop]
            latest = earliest + 2 * (stop - self._difference) + growth + _SEARCH_SLACK
            if (found := self._text.find(stretch, earliest, latest)) >= 0:
                yield position, found + 1, found + len(stretch)
            position, stride = position + stride, stride * 2

    def _shifted(self, entry: Entry) -> Entry:
        return replace(entry, line=entry.line + self._line_shift, offset=entry.offset + self._shift)

    def _take(self, parsed: list[Entry], until: int) -> None:
        self.entries += parsed
        self.parsed += parsed
        self.replaced += self._old[self._next : until]
        self._next = until


def _common_length(old: AnyStr, old_start: int, new: AnyStr, new_start: int) -> int:
    """The length of the common prefix of two texts from these offsets, found by halving so that C compares them."""
    most = min(len(old) - old_start, len(new) - new_start)
    same, step = 0, 1 << min(15, most.bit_length())
    while step:
        if same + step <= most and new.startswith(old[old_start + same : old_start + same + step], new_start + same):
            same += step
        else:
            step //= 2
    return same
