"""Find the title that a list item or a table's cell stands under."""

import re

#: No more lines above a place are looked at. That keeps the time for a very long list linear.
_MAX_LINES_ABOVE = 60
#: The same for a text that is not yet split into lines.
_MAX_CHARACTERS_ABOVE = 4000
_ITEM = re.compile(r"[ \t>]*(?:[-*+]|\d+[.)]) +")
_ONLY_A_TITLE = re.compile(r"#|.*[:：][*_\s]*$|\*\*[^*]+\*\*\s*$")


def is_item(line: str) -> bool:
    return bool(_ITEM.match(line))


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" \t>"))


def title_of_item(above: list[str], item: str) -> str:
    """Return the line in `above` that introduces a list item: its parent, a heading or a line like "Cards:", if any."""
    for line in reversed(above[-_MAX_LINES_ABOVE:]):
        if indent_of(line) < indent_of(item) and line.strip():
            return line
        if not is_item(line) and _ONLY_A_TITLE.match(line):
            return line
    return ""


def title_at(text: str, at: int) -> str:
    """Return the title of the table column or the list that contains the position `at`."""
    *above, line = text[max(0, at - _MAX_CHARACTERS_ABOVE) : at].split("\n")
    if "|" not in line:
        return title_of_item(above, line)
    head = ""
    while above and "|" in above[-1]:
        head = above.pop()
    return "".join(head.split("|")[line.count("|") :][:1])
