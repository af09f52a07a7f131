"""Extract from a journal (the agent's daily note) the files that it names, its projects and its summary."""

import re
from collections.abc import Iterator
from itertools import takewhile

from msgspec import Struct

from pmm_desktop.files.documents import Document
from pmm_desktop.text.markup import plain, without_marker
from pmm_desktop.text.parsing.entry import Entry, Kind, Link, LinkStyle
from pmm_desktop.text.parsing.mentions import find_mentions, mentions_in
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_text

PROSE = (Kind.HEADING, Kind.PARAGRAPH, Kind.ITEM, Kind.ROW)
_FILES = re.compile(r"\W*files? (accessed|used|touched|changed|modified)\W*(\(.*\))?", re.IGNORECASE)
_PROJECT = re.compile(r"\W*projects?\W*", re.IGNORECASE)
_SUMMARY = re.compile(r"\W*((session |daily )?summary|tl;dr|摘要|总结)\W*", re.IGNORECASE)
_CHAT_HEADER = re.compile(r"(?i)(session (key|id)|source):")
_NAME_IN_LINE = re.compile(r"(?:(?:project )?name: *|project: *)?(.*?)(?: [—–] .*|\.)?", re.IGNORECASE)
_NO_NAME = ("", "none", "n/a", "na", "-", "—", "tbd")
_LONGEST_NAME = 80
_MAX_SUMMARY_ENTRIES = 6
#: If a journal states no summary, only this many characters of each entry are considered for one.
_MAX_ENTRY_CHARACTERS = 1000
_LONGEST_SUMMARY = 300


class Use(Struct, frozen=True, gc=False):
    link: Link
    #: The line that has the link. Empty under Files Accessed, whose lines are never a repeated prompt.
    line: str


class Journal(Struct, frozen=True):
    document: Document
    #: The journal's links and mentions of files, with those under Files Accessed first.
    uses: list[Use]
    projects: list[str]
    summary: str


def read_journal(document: Document) -> Journal:
    listed: list[Use] = []
    mentioned: list[Use] = []
    for entry in filter(lambda entry: entry.links or entry.kind is Kind.CODE, document.entries):
        if is_in_file_list(entry):
            listed += [Use(link, "") for link in _in_written_order(entry) or mentions_in(entry.text)]
        else:
            lines = entry.text.split("\n")
            for link in _in_written_order(entry):
                mentioned.append(Use(link, next((line for line in lines if link.target in line), "")))
    return Journal(document, listed + mentioned, list(dict.fromkeys(projects_named(document))), _summary(document))


def is_in_file_list(entry: Entry) -> bool:
    return any(_FILES.fullmatch(heading.title) for heading in entry.headings)


def is_in_summary(entry: Entry) -> bool:
    return any(_SUMMARY.fullmatch(heading.title) for heading in entry.headings)


def without_file_names(text: str) -> str:
    """Replace each file name in a text with `|`, so that a name such as MEMORY.md is not mistaken for a topic."""
    for start, end, _ in reversed(list(find_mentions(text))):
        text = f"{text[:start]}|{text[end:]}"
    return text


def _in_written_order(entry: Entry) -> list[Link]:
    if all(link.style is LinkStyle.MENTION for link in entry.links):
        return list(entry.links)
    return sorted(entry.links, key=lambda link: entry.text.find(link.target.partition(" ")[0]))


def projects_named(document: Document) -> Iterator[str]:
    """Yield the project names in a journal: the first line or list under `## Project`, and any `## Project: Name`."""
    headings = (entry.headings[-1].title for entry in document.entries if entry.kind is Kind.HEADING)
    lines = [title for title in headings if title.lower().startswith("project:")]
    under = [e for e in document.entries if e.kind in PROSE and any(_PROJECT.fullmatch(h.title) for h in e.headings)]
    body = [e for e in under if not (e.kind is Kind.HEADING and _PROJECT.fullmatch(e.headings[-1].title))]
    listed = [entry for entry in takewhile(lambda entry: entry.kind is Kind.ITEM, body) if entry.text[0] not in " \t"]
    lines += [plain(without_marker(entry.text).partition("\n")[0].lstrip("# ")) for entry in listed or body[:1]]
    for found in filter(None, map(_NAME_IN_LINE.fullmatch, lines)):
        if found[1].lower() not in _NO_NAME and len(found[1]) <= _LONGEST_NAME:
            yield found[1]


def _summary(document: Document) -> str:
    body = [e for e in document.entries if e.kind in (Kind.PARAGRAPH, Kind.ITEM) and not is_in_file_list(e)]
    stated = [entry for entry in body if is_in_summary(entry) and "conversation" not in entry.section.lower()]
    if stated:
        return shorten(plain_text("\n".join(entry.text for entry in stated[:_MAX_SUMMARY_ENTRIES])), _LONGEST_SUMMARY)
    titles = [e.section for e in document.entries if e.kind is Kind.HEADING and e.section and not is_in_file_list(e)]
    if topics := [title for title in titles if not _PROJECT.fullmatch(title) and "summary" not in title.lower()]:
        return shorten("; ".join(dict.fromkeys(topics)), _LONGEST_SUMMARY)
    texts = (plain_text(entry.text[:_MAX_ENTRY_CHARACTERS]) for entry in body if not _PROJECT.fullmatch(entry.section))
    return shorten(next((text for text in texts if not _CHAT_HEADER.match(text)), ""), _LONGEST_SUMMARY)
