"""Split a PMM file into lines, each tagged with its kind, such as heading or list item.

PMM is written line by line, and CommonMark reads it wrongly: 24,000 lines of graph edges are one paragraph,
and a `---` under them makes that paragraph a heading. So these files get a scanner of their own.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from pmm_desktop.text.markup import LIST_MARKER
from pmm_desktop.text.parsing.entry import PREAMBLE, Kind, Start
from pmm_desktop.text.parsing.front_matter import split_front_matter

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_RULE = re.compile(r" {0,3}([-*_])(?: *\1){2,}")
_DELIMITER_ROW = re.compile(r"\s*\|[ |:]*-[ |:-]*")
_SUBHEADING = re.compile(r"^#{2,6} .*", re.MULTILINE)
_TEMPLATE = re.compile(r"## +format:?\n(?:(?!## ).*\n)*?(?:-{3,}|\*{3,}|_{3,})$", re.IGNORECASE | re.MULTILINE)


class Line(Struct, gc=False):
    """One line of a PMM file, or a whole code block, comment, template, table header or front matter."""

    kind: Kind
    number: int
    offset: int
    end: int
    #: The text without its indentation, list marker or hashes.
    content: str
    after_blank: bool
    indented: bool = False
    level: int = 0


def template_span(text: str) -> range:
    """The character range of the `## Format` section (a blank sample entry) that opens a PMM file. Empty if none."""
    first = _SUBHEADING.search(text, 0, PREAMBLE)
    found = _TEMPLATE.match(text, first.start(), PREAMBLE) if first else None
    return range(*found.span()) if found and re.search(r"\[|\| +\|", found[0]) else range(0)


def scan_lines(text: str, start: Start) -> Iterator[Line]:
    rows = text.split("\n")
    fixed: dict[int, tuple[Kind, int]] = {}
    if start.offset == 0:
        if span := template_span(text):
            fixed[span.start] = Kind.TEMPLATE, text.count("\n", span.start, span.stop)
        if front_matter := split_front_matter(text):
            fixed[0] = Kind.FRONT_MATTER, front_matter.text.count("\n")
    index, offset, after_blank = 0, 0, True
    while index < len(rows):
        row, extra = rows[index], 0
        end = offset + len(row)
        if row or offset in fixed:
            kind, extra = fixed.get(offset) or _classify(rows, index)
            if extra:
                end += sum(len(more) + 1 for more in rows[index + 1 : index + extra + 1])
            line = Line(kind, start.line + index, offset, end, row.lstrip(), after_blank, row[:1] in " \t")
            if kind is Kind.HEADING and (heading := _HEADING.match(row)):
                line.level, line.content = len(heading[1]), heading[2]
            elif kind is Kind.ITEM and (marker := LIST_MARKER.match(row)):
                line.content = row[marker.end() :]
            yield line
        index, offset, after_blank = index + extra + 1, end + 1, not row


def _classify(rows: list[str], index: int) -> tuple[Kind, int]:
    """The kind of the line at `index`, and how many further lines belong to the same block."""
    row = rows[index]
    if row[0] == "[":
        return Kind.PARAGRAPH, 0
    rest = range(index + 1, len(rows))
    if fence := _FENCE.match(row):
        closers = (at for at in rest if rows[at].lstrip().startswith(fence[1]) and not rows[at].strip(" \t`~"))
        return Kind.CODE, next(closers, len(rows) - 1) - index
    if row.lstrip().startswith("<!--"):
        closers = (at for at in range(index, len(rows)) if "-->" in rows[at])
        return Kind.COMMENT, next(closers, len(rows) - 1) - index
    if row.lstrip().startswith("|"):
        is_head = bool(rest) and _DELIMITER_ROW.fullmatch(rows[index + 1])
        return (Kind.TABLE_HEAD, 1) if is_head else (Kind.ROW, 0)
    if _HEADING.match(row):
        return Kind.HEADING, 0
    if _RULE.fullmatch(row):
        return Kind.RULE, 0
    return Kind.ITEM if LIST_MARKER.match(row) else Kind.PARAGRAPH, 0
