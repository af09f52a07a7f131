"""Take out the line numbers that an agent copies from its reading tool when it writes a file back."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

#: As in "1|", "     1→", "1 | ", "1: ", "L1: " and the tab of `cat -n`. An editor may strip a blank line's tab.
_NUMBER = re.compile(r"(?P<padding> *)L?(?P<number>[0-9]{1,7})(?P<separator> ?[|│]|[→\t:]|(?=\r?$))")
_HINT = re.compile(r"^ *L?[0-9]{1,7}(?: ?[|│]|[→\t:])", re.MULTILINE)
_FENCE = re.compile(r"[ \t>]*(`{3,}(?!.*`)|~{3,})")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ |:-]+\r?")
#: The start of a markdown block, which hardly ever opens an item of an ordered list or a cell of a table.
_BLOCK = re.compile(r" *(?:#{1,6} \S|[-*+] [^\s|]|---\r?$|§\r?$)")
#: Lines may have been deleted since the file was numbered. A number further on than this is part of the text.
_LONGEST_SKIP = 50
#: Markdown takes a line with this indent for code.
_CODE_INDENT = 4


class _NumberedLine(Struct, frozen=True):
    #: The line's position in the file, from 0.
    index: int
    padding: str
    number: int
    separator: str
    rest: str


def may_have_line_numbers(text: str) -> bool:
    """A quick test for lines that open with a number, so that most files can skip the full check."""
    return bool(_HINT.search(text))


def without_line_numbers(text: str) -> str:
    """The text without copied line numbers, even if it was numbered twice or has had plain lines added since."""
    if not may_have_line_numbers(text):
        return text
    lines = text.split("\n")
    while numbered := next((run for run in _runs(lines) if _is_numbering(run, lines)), None):
        has_space = all(line.rest[:1] in ("", " ", "\r") for line in numbered) and numbered[0].separator not in "→\t"
        for line in numbered:
            lines[line.index] = line.rest.removeprefix(" ") if has_space else line.rest
    return "\n".join(lines)


def _runs(lines: list[str]) -> list[list[_NumberedLine]]:
    runs: list[list[_NumberedLine]] = []
    latest: dict[str, list[_NumberedLine]] = {}
    for line in _numbered_lines(lines):
        run = latest.get(line.separator or "\t")
        if run and 0 < line.number - run[-1].number <= (_LONGEST_SKIP if line.separator else 1):
            run.append(line)
        elif line.separator:
            runs.append([line])
            latest[line.separator] = runs[-1]
    return runs


def _numbered_lines(lines: list[str]) -> Iterator[_NumberedLine]:
    fence, is_in_table = "", False
    for index, line in enumerate(lines):
        marker = found[1] if (found := _FENCE.match(line)) else ""
        if fence:
            fence = "" if marker.startswith(fence) else fence
        elif marker:
            fence = marker
        elif is_in_table or _TABLE_RULE.fullmatch(line):
            is_in_table = "|" in line
        elif start := _NUMBER.match(line):
            yield _NumberedLine(index, start["padding"], int(start["number"]), start["separator"], line[start.end() :])


def _is_numbering(run: list[_NumberedLine], lines: list[str]) -> bool:
    """Whether the numbers that open the lines in `run` are stray line numbers, not a list, table or quoted code."""
    first = run[0]
    steps = [after.number - before.number for before, after in pairwise(run)]
    if steps.count(1) * 2 < len(steps):
        return False
    has_blocks = any(_BLOCK.match(_without_numbers(line.rest)) for line in run)
    if not any(lines[index].strip() for index in reversed(range(first.index))):
        if not steps:
            return has_blocks and first.number == 1
        return has_blocks or (first.number == 1 and _is_no_list(run))
    is_in_place = first.number == first.index + 1
    is_most_of_file = len(run) * 2 > len(lines) and len(first.padding) < _CODE_INDENT
    return has_blocks and len(steps) > 1 and (is_in_place or is_most_of_file)


def _without_numbers(line: str) -> str:
    while (start := _NUMBER.match(line)) and start["separator"]:
        line = line[start.end() :]
    return line


def _is_no_list(run: list[_NumberedLine]) -> bool:
    """Whether numbered lines look like a file-reading tool's output, and not like a numbered list or a table."""
    first = run[0]
    if all(first.separator.strip(" ") in line.rest for line in run):
        return False  # It has further columns.
    has_numbered_blank = bool(first.rest.strip() and run[-1].rest.strip()) and any(
        not line.rest.strip() for line in run
    )
    is_tight = first.separator in ("|", "→") and not first.rest.startswith(" ")
    return has_numbered_blank or is_tight or (len(first.padding) >= _CODE_INDENT and first.separator != ":")
