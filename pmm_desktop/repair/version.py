"""One version of a file, both as lines of bytes and as parsed entries."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.limits import Unloaded
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.lines import Lines
from pmm_desktop.repair.outline import Outline
from pmm_desktop.storage.redaction import Redaction
from pmm_desktop.text.decoding import is_binary, to_text
from pmm_desktop.text.markup import ends_in_a_colon
from pmm_desktop.text.parsing.entry import Dialect, Entry, Kind
from pmm_desktop.text.parsing.parser import parse
from pmm_desktop.text.passage import Passage

_NUMBERED = re.compile(r"[ \t]*\d{1,3}[.)] ")


class FileVersion(Struct, frozen=True):
    path: str
    dialect: Dialect
    redaction: Redaction
    #: The file's unredacted bytes, including any forgotten text.
    lines: Lines
    #: The entries as the app shows them, with forgotten text redacted. Horizontal rules are left out, like blank lines.
    entries: list[Entry]
    outline: Outline

    @classmethod
    def of(cls, path: str, data: bytes, dialect: Dialect, redaction: Redaction) -> "FileVersion":
        refuse_if_damaged(path, data)
        parsed = list(_as_written(parse(to_text(redaction.apply(data)), dialect)))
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
        """Return the line numbers, counted from 0, that the entries from position `first` to `last` cover."""
        return range(self.entries[first].line - 1, self.entries[last].last_line)

    def cut_off_by(self, cut: Unloaded | None) -> range:
        """Return the positions of the entries in the lines that the agent's limit cuts off."""
        return self.positions_in(range(cut.first - 1, cut.last)) if cut else range(0)

    def place(self, at: int) -> Passage:
        return Passage(self.path, self.entries[at].line, text=self.entries[at].text)

    def gap_before(self, at: int) -> range:
        """Return the line numbers, from 0, of the gap above `entries[at]`. `len(entries)` gives the gap at the end."""
        start = self.entries[at - 1].last_line if at else 0
        return range(start, self.entries[at].line - 1 if at < len(self.entries) else len(self.lines.all))

    def position_of(self, line: int) -> int | None:
        """Return the position of the entry that contains `line` (counted from 1), or None if no entry does."""
        at = bisect_right(self.entries, line, key=lambda entry: entry.line) - 1
        return at if at >= 0 and line <= self.entries[at].last_line else None

    def positions_in(self, lines: range) -> range:
        """Return the indexes in `entries` of the entries that overlap `lines` (line numbers, counted from 0)."""
        first = bisect_right(self.entries, lines.start, key=lambda entry: entry.last_line)
        return range(first, bisect_right(self.entries, lines.stop, key=lambda entry: entry.line))


def refuse_if_damaged(path: str, data: bytes) -> None:
    if b"\0" in data or is_binary(data):
        raise PmmError(f"{path} is damaged, or is not in UTF-8, so it is left alone. The Inbox says how to mend it.")


def _as_written(entries: list[Entry]) -> Iterator[Entry]:
    """Yield the entries, splitting off lines that CommonMark joins to the entry above but that were meant as new ones.

    These are a numbered item other than "1." below a sentence, and a line such as "Never:" directly below a list item.
    """
    for at, entry in enumerate(entries):
        if at == 0 and entry.text.startswith("+++\n") and entry.text.endswith("\n+++"):  # Front matter in TOML.
            yield replace(entry, kind=Kind.FRONT_MATTER)
            continue
        if "\n" not in entry.text or entry.kind not in (Kind.PARAGRAPH, Kind.ITEM):
            yield entry
            continue
        lines, starts, kind = entry.text.split("\n"), {0: entry.kind}, entry.kind
        is_item = [bool(_NUMBERED.match(line)) for line in lines]
        is_item.append(at + 1 < len(entries) and entries[at + 1].kind is Kind.ITEM)
        for index, line in enumerate(lines[1:], 1):
            if is_item[index]:
                starts[index] = kind = Kind.ITEM
            elif kind is Kind.ITEM and is_item[index + 1] and ends_in_a_colon(line) and not line[0].isspace():
                starts[index] = kind = Kind.PARAGRAPH
        for start, stop in pairwise([*starts, len(lines)]):
            text = "\n".join(lines[start:stop]).rstrip("\n")
            yield replace(entry, kind=starts[start], text=text, line=entry.line + start)
