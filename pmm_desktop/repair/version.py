"""One version of a file, as bytes and as entries at once."""

from bisect import bisect_right
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.parsing.entry import Dialect, Entry, Kind
from pmm_desktop.parsing.parser import parse
from pmm_desktop.parsing.text import to_text
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.lines import Lines
from pmm_desktop.repair.outline import Outline, ends_in_a_colon
from pmm_desktop.storage.redaction import Redaction


class FileVersion(Struct, frozen=True):
    path: str
    dialect: Dialect
    redaction: Redaction
    #: The file's real bytes, with any forgotten text.
    lines: Lines
    #: As the app shows them, without forgotten text. Rules are left out: they stand between entries as blank lines do.
    entries: list[Entry]
    outline: Outline

    @classmethod
    def of(cls, path: str, data: bytes, dialect: Dialect, redaction: Redaction) -> "FileVersion":
        if b"\0" in data:
            raise PmmError(f"Part of {path} is not UTF-8 text, so it is left alone. Save it as UTF-8 first.")
        parsed = list(_with_lead_ins_split_off(parse(to_text(redaction.apply(data)), dialect)))
        entries, after_rules = list[Entry](), set[int]()
        for entry in parsed:
            if entry.kind is Kind.RULE:
                after_rules.add(len(entries))
            else:
                entries.append(entry)
        return cls(path, dialect, redaction, Lines.of(data), entries, Outline(entries, after_rules))

    def changed_to(self, data: bytes) -> "FileVersion":
        return FileVersion.of(self.path, data, self.dialect, self.redaction)

    def span(self, first: int, last: int) -> range:
        """The lines of some entries, counted from 0."""
        return range(self.entries[first].line - 1, self.entries[last].last_line)

    def gap_before(self, at: int) -> range:
        """The lines between an entry and the one above it. The position after the last gives those at the end."""
        start = self.entries[at - 1].last_line if at else 0
        return range(start, self.entries[at].line - 1 if at < len(self.entries) else len(self.lines.all))

    def position_of(self, line: int) -> int | None:
        """The position of the entry that has a line, counted from 1."""
        at = bisect_right(self.entries, line, key=lambda entry: entry.line) - 1
        return at if at >= 0 and line <= self.entries[at].last_line else None

    def positions_in(self, lines: range) -> range:
        """The positions of the entries that have any of some lines, counted from 0."""
        first = bisect_right(self.entries, lines.start, key=lambda entry: entry.last_line)
        return range(first, bisect_right(self.entries, lines.stop, key=lambda entry: entry.line))


def _with_lead_ins_split_off(entries: list[Entry]) -> Iterator[Entry]:
    """To CommonMark, "Never do these:" straight below an item is that item's text. Its writer began a new list."""
    for at, entry in enumerate(entries):
        above, _, last = entry.text.rpartition("\n")
        is_above_an_item = at + 1 < len(entries) and entries[at + 1].kind is Kind.ITEM
        if entry.kind is Kind.ITEM and above and is_above_an_item and not last[0].isspace() and ends_in_a_colon(last):
            yield replace(entry, text=above.rstrip("\n"))
            yield replace(entry, kind=Kind.PARAGRAPH, text=last, line=entry.last_line, links=(), fact=None)
        else:
            yield entry
