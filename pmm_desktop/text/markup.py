"""Small helpers for markdown syntax: list markers, checkboxes, links, table cells and `[user:ana]` author tags."""

import re

from pmm_desktop.text.dates import leading_date
from pmm_desktop.text.parsing.entry import Entry, Fact, Kind, Link, Start
from pmm_desktop.text.words import words

#: The bracket comes before the look-behind, so that the search can skip to it.
ATTRIBUTION = re.compile(r"\[(?<!\[\[)([A-Za-z][\w-]{0,30}): ?([\w@][\w.@-]{0,60})\](?![(\]])")
LIST_MARKER = re.compile(r"[ \t]*(?:[-*+•]|\d{1,9}[.)])[ \t]+(?:\[[ xX]\] )?")
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
#: The scores that PMM may keep beside its entries, and rewrites at every save.
BOOKKEEPING = re.compile(r"<!-- *decay:[^>\n]*-->")
#: The scores that OpenClaw appends to a line that it promotes from a journal.
PROMOTION_SCORES = re.compile(r" ?\[score=[\d.]+ [^\[\]\n]*source=[^\[\]\n]*\]")
#: A ticked box, or an item that is all struck out. A lone check mark is as often a "do" in a list of rules.
_FINISHED = re.compile(r"\s*(?:[-*+]|\d+[.)]) +(?:\[[xX]\] |~~[^\n]+~~)")
STRUCK_OUT = re.compile(r"~~.+?~~", re.DOTALL)
CODE_SPAN = re.compile(r"`[^`\n]*`")
_WIKILINK = re.compile(r"\[\[([^\[\]\n]+)\]\]")
MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]+)\]\([^()\n]*\)")


def attributions_in(text: str) -> tuple[str, ...]:
    if ":" not in text or "[" not in text:
        return ()
    return tuple(dict.fromkeys(f"{namespace}:{name}" for namespace, name in ATTRIBUTION.findall(text)))


def is_open_task(text: str) -> bool:
    return bool((marker := LIST_MARKER.match(text)) and marker[0].endswith("[ ] "))


def is_finished_task(entry: Entry) -> bool:
    return entry.kind is Kind.ITEM and bool(_FINISHED.match(entry.text))


def ends_in_a_colon(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "："))


def without_marker(line: str) -> str:
    marker = LIST_MARKER.match(line)
    return line[marker.end() :] if marker else line.lstrip()


def plain(text: str) -> str:
    """The text on one line, without bold, backticks, link syntax or comments."""
    if "[" in text or "<" in text:
        text = MARKDOWN_LINK.sub(r"\1", _WIKILINK.sub(r"\1", COMMENT.sub("", text)))
    return " ".join(text.replace("**", "").replace("`", "").split())


def bare_words(text: str) -> str:
    """A text's words without case, accents, punctuation or markup, for comparing texts however they are spelled."""
    return " ".join(words(plain(without_marker(text))))


def title_of(text: str) -> str:
    return plain(ATTRIBUTION.sub("", text))


def cells(row: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", row.strip().strip("|"))]


def make_entry(kind: Kind, text: str, at: Start, links: tuple[Link, ...], fact: Fact | None, resumable: bool) -> Entry:
    date = leading_date(text)
    attributions = () if kind in (Kind.CODE, Kind.TEMPLATE, Kind.COMMENT) else attributions_in(text)
    if at.headings:
        date = date or at.headings[-1].date
        attributions = attributions or at.headings[-1].attributions
    return Entry(kind, text, at.line, at.offset, at.headings, date, attributions, links, fact, resumable)
