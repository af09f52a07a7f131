"""One version of a file, as bytes and as entries at once."""

from msgspec import Struct

from pmm_desktop.parsing.entry import Dialect, Entry, Kind
from pmm_desktop.parsing.parser import parse
from pmm_desktop.parsing.text import to_text
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.lines import Lines


class FileVersion(Struct, frozen=True):
    path: str
    lines: Lines
    #: Without its rules, which stand between entries as blank lines do.
    entries: list[Entry]

    @classmethod
    def of(cls, path: str, data: bytes, dialect: Dialect) -> "FileVersion":
        if b"\0" in data:
            raise PmmError(f"Part of {path} is not UTF-8 text, so it is left alone. Save it as UTF-8 first.")
        return cls(path, Lines.of(data), [it for it in parse(to_text(data), dialect) if it.kind is not Kind.RULE])

    def span(self, first: int, last: int) -> range:
        """The lines of some entries, counted from 0."""
        return range(self.entries[first].line - 1, self.entries[last].last_line)

    def gap_before(self, at: int) -> range:
        """The lines between an entry and the one above it. The position after the last gives those at the end."""
        start = self.entries[at - 1].last_line if at else 0
        return range(start, self.entries[at].line - 1 if at < len(self.entries) else len(self.lines.all))

    def position_of(self, line: int) -> int | None:
        """That of the entry which has a line, counted from 1."""
        return next((at for at, entry in enumerate(self.entries) if entry.line <= line <= entry.last_line), None)
