"""Markdown as one line of plain text, to quote, to compare or to give to a model."""

import re

from pmm_desktop.text.markup import ATTRIBUTION, CODE_SPAN, LIST_MARKER, PROMOTION_SCORES, cells, plain

#: The texts that replace the checkbox of an open task and that of a finished one.
Boxes = tuple[str, str]
#: A fence or a rule, or the marks that open a quotation or a callout.
_LINE_MARKS = re.compile(r"\s*(?:(?:```|~~~)[^`]*$|-{3,}\s*$|(?:>\s*|\[!\w+\][-+]? ?)*)")
_HEADING_MARKS = re.compile(r"^#+ +")
_WIKILINK_TARGET = re.compile(r"\[\[[^\[\]|\n]*\|")
#: Code is matched too, so that the stars and underscores in it are passed over.
_CODE_OR_EMPHASIS = re.compile(
    rf"{CODE_SPAN.pattern}|(?<![\w*/])(\*|__?)(?=\S)(?P<emphasised>[^*_`\n]+)(?<=\S)\1(?![\w*]|\.\w)"
)


def plain_text(markdown: str, boxes: Boxes = ("", "")) -> str:
    """The text on one line, without the marks of lists, quotations, headings, code, emphasis and links.

    It strips more than `markup.plain`, which is kept separate because the parser's titles and ids depend on it.
    """
    text = " ".join(_without_line_marks(line, boxes) for line in markdown.splitlines())
    if "|" in text:
        text = _WIKILINK_TARGET.sub("[[", text)
    if "_" in text or "*" in text.replace("**", ""):
        text = _CODE_OR_EMPHASIS.sub(lambda found: found["emphasised"] or found[0], text.replace("**", ""))
    return plain(text)


def plain_cells(row: str) -> list[str]:
    """The cells of a table's row as plain text. Only the first line is read."""
    return [plain(cell) for cell in cells(row.partition("\n")[0])]


def without_tags(markdown: str) -> str:
    """The text without attributions such as `[user:ana]`, and without the scores that OpenClaw appends."""
    return ATTRIBUTION.sub("", PROMOTION_SCORES.sub("", markdown)) if "[" in markdown else markdown


def _without_line_marks(line: str, boxes: Boxes) -> str:
    line, box = _LINE_MARKS.sub("", line, count=1), ""
    if marker := LIST_MARKER.match(line):
        box = boxes[0] if marker[0].endswith("[ ] ") else boxes[1] if marker[0].endswith("] ") else ""
        line = _LINE_MARKS.sub("", line[marker.end() :], count=1)
    return box + _HEADING_MARKS.sub("", line)
