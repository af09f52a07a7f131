"""Find each entry's parent in a file: a heading, a bold label, an introductory line, a table header or a list item.

That parent gives the entry its meaning. "Delete the database" is one rule under "Never", and another under "You may".
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cached_property

from msgspec import Struct

from pmm_desktop.text.markup import ends_in_a_colon
from pmm_desktop.text.parsing.entry import ROWS, Entry, Kind
from pmm_desktop.text.parsing.outline import level_of

#: The parent of the entries that stand under nothing.
TOP = -1
#: The kinds of entry that follow each other with no blank line.
LISTED = ROWS | {Kind.ITEM, Kind.TABLE_HEAD, Kind.RELATIONSHIP}
#: The kinds of entry that become the children of a paragraph straight above them.
_INTRODUCED = LISTED | {Kind.CODE, Kind.COMMENT}
#: Headings have the ranks 1 to 6. An entry holds those of a higher rank that follow it.
DEEPEST_HEADING = 6
_LABEL_OF_LABELS = 7
_LABEL = 8
_BODY = 9
#: An item must be indented by this many more columns than another to be inside it.
LEAST_NESTING = 2
_BOLD_LINE = re.compile(r"[^\w\s*]*[ ]?(\*\*|__)(?:(?!\1).)+(?<![.。])\1[:：]?")


class Block(Struct, frozen=True, gc=False):
    """The properties of an entry that decide which of the following entries are its children."""

    kind: Kind
    rank: int
    indent: int
    #: Whether the entry is a paragraph that ends in a colon.
    announces: bool

    @property
    def is_heading(self) -> bool:
        return self.rank <= DEEPEST_HEADING

    @property
    def is_section(self) -> bool:
        """Whether the entry is a heading, or a bold label that serves as one."""
        return self.rank < _BODY

    @property
    def is_caption(self) -> bool:
        """Whether the entry only introduces others: a heading, bold label, table header or paragraph ending in ":"."""
        return self.is_section or self.announces or self.kind is Kind.TABLE_HEAD

    def holds(self, other: "Block", *, is_next: bool = False) -> bool:
        """Whether `other`, a later entry, nests under this entry. `is_next` means that no entry lies between them."""
        if self.is_section or other.is_section:
            return self.rank < other.rank
        if self.kind is Kind.ITEM:
            return other.indent >= self.indent + LEAST_NESTING
        if self.kind is Kind.PARAGRAPH:
            return other.indent >= self.indent and (other.kind in _INTRODUCED or (self.announces and is_next))
        return self.kind is Kind.TABLE_HEAD and other.kind in ROWS


class Outline:
    def __init__(self, entries: list[Entry], after_rules: Container[int]) -> None:
        """Find the parent of each of a file's entries. `after_rules` has the indexes of entries just below a `---`.

        Only a heading keeps its children across such a line.
        """
        self.blocks = list(_blocks(entries))
        self.parents: list[int] = []
        self.children: dict[int, list[int]] = defaultdict(list)
        #: For each entry, the position after the last one that it holds.
        self.ends = [len(entries)] * len(entries)
        above: list[int] = []
        for at, block in enumerate(self.blocks):
            while above:
                holder = self.blocks[above[-1]]
                if holder.holds(block, is_next=above[-1] == at - 1) and (holder.is_heading or at not in after_rules):
                    break
                self.ends[above.pop()] = at
            self.parents.append(above[-1] if above else TOP)
            self.children[self.parents[-1]].append(at)
            above.append(at)

    @cached_property
    def title(self) -> int | None:
        """The index of the entry that is the file's title (its only level 1 heading, at the top), or None."""
        top = [at for at in self.children[TOP] if self.blocks[at].kind not in (Kind.FRONT_MATTER, Kind.COMMENT)]
        return top[0] if len(top) == 1 and self.blocks[top[0]].rank == 1 else None

    def ancestors(self, at: int) -> Iterator[int]:
        """Yield the indexes, in the file's entries, of the parent of entry `at`, its grandparent, and so on."""
        while (at := self.parents[at]) != TOP:
            yield at

    def inside(self, at: int) -> range:
        """Return the positions of all the descendants of an entry."""
        return range(at + 1, self.ends[at])

    def whole(self, at: int) -> range:
        """Return the positions of an entry and of all its descendants."""
        return range(at, self.ends[at])


def is_step(entry: Entry) -> bool:
    """Whether an entry is an item of a numbered list."""
    return entry.kind is Kind.ITEM and entry.text.lstrip()[:1].isdigit()


def margin_of(entry: Entry) -> str:
    return entry.text[: len(entry.text) - len(entry.text.lstrip(" \t"))]


def _blocks(entries: list[Entry]) -> Iterator[Block]:
    labels = [entry.kind is Kind.PARAGRAPH and bool(_BOLD_LINE.fullmatch(entry.text)) for entry in entries]
    for entry, is_label, is_above_a_label in zip(entries, labels, [*labels[1:], False], strict=False):
        announces = entry.kind is Kind.PARAGRAPH and ends_in_a_colon(entry.text)
        if level := level_of(entry):
            rank = min(level, DEEPEST_HEADING)
        elif is_above_a_label and (is_label or announces):
            rank = _LABEL_OF_LABELS
        else:
            rank = _LABEL if is_label else _BODY
        yield Block(entry.kind, rank, len(margin_of(entry).expandtabs(4)), announces)
