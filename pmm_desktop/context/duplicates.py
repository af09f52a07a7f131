"""Find an entry or a section that is written twice in one file."""

import re
from collections.abc import Iterator
from itertools import takewhile

from msgspec import Struct

from pmm_desktop.agents.agent import REMEMBERED, Agent, Role
from pmm_desktop.files.documents import Document
from pmm_desktop.text.parsing.entry import SCAFFOLDING, Entry, Kind, Relation
from pmm_desktop.text.parsing.headings import titles_above
from pmm_desktop.text.parsing.identity import normalized_text
from pmm_desktop.text.parsing.outline import end_of, indent_of
from pmm_desktop.text.words import words

#: Shorter text, such as "Status: done", is repeated on purpose.
LEAST_WORDS = 5
_STEP_NUMBER = re.compile(r"\A\s*(\d+)[.)] ")
_INTRODUCED = (Kind.ITEM, Kind.TABLE_HEAD, Kind.ROW, Kind.CODE)


class Duplicate(Struct, frozen=True):
    #: The later entry, or the heading of the later section.
    copy: Entry
    first_line: int
    #: The text that the two share, with the headings and lines that it stands under.
    key: object


def duplicates(document: Document, agent: Agent) -> Iterator[Duplicate]:
    """Yield the entries (such as list items) and sections that repeat earlier ones in a file of the agent's memory.

    In a journal (a daily note) only sections count. In a note app's vault, the user's personal notes are skipped.
    """
    is_in_memory_folder = "memory" in document.path.lower().split("/")
    is_personal = agent.is_note_app and document.role is Role.MEMORY and not is_in_memory_folder
    if document.role not in REMEMBERED or is_personal:
        return
    entries, repeated = document.entries, set[int]()
    for first, again in _repeated_sections(entries):
        if again[0].line not in repeated:
            yield Duplicate(again[0], first, (titles_above(again[0]), *map(normalized_text, again)))
        repeated.update(entry.line for entry in again)
    firsts: dict[object, int] = {}
    for key, parent, at in _comparable(entries, document) if document.role is not Role.JOURNAL else ():
        entry = entries[at]
        if entry.line in repeated or (first := firsts.setdefault((key, parent), at)) == at:
            continue
        # A line that introduces other things than the first one does is needed there.
        if _introduced_by(entries, at) in ([], _introduced_by(entries, first)):
            yield Duplicate(entry, entries[first].line, key)
            repeated.update(child.line for child in entries[at : end_of(entries, at)])


def _introduced_by(entries: list[Entry], at: int) -> list[str]:
    """The texts that the entry at `at` introduces: an item's sub-items, or a paragraph's list, table or code block."""
    if entries[at].kind is Kind.PARAGRAPH:
        below = takewhile(lambda entry: entry.kind in _INTRODUCED, entries[at + 1 :])
        return list(map(normalized_text, below))
    return list(map(normalized_text, entries[at + 1 : end_of(entries, at)]))


def _repeated_sections(entries: list[Entry]) -> Iterator[tuple[int, list[Entry]]]:
    """Yield each repeat of a section, outermost first: the line where the original begins, and the repeat's entries."""
    starts: dict[tuple[str, ...], list[int]] = {}
    for at, entry in enumerate(entries):
        if entry.kind is Kind.HEADING and entry.headings:
            starts.setdefault(titles_above(entry), []).append(at)
    firsts: dict[object, int] = {}
    for at in sorted(at for same in starts.values() if len(same) > 1 for at in same):
        section = [entry for entry in entries[at : end_of(entries, at)] if entry.kind not in SCAFFOLDING]
        texts = tuple(map(normalized_text, section))
        if len(words(" ".join(texts[1:]))) >= LEAST_WORDS:
            first = firsts.setdefault((titles_above(section[0]), texts), section[0].line)
            if first != section[0].line:
                yield first, section


def _comparable(entries: list[Entry], document: Document) -> Iterator[tuple[object, int, int]]:
    """Yield (key, parent item's line or 0, index) for each entry worth checking. Duplicates share the first two.

    A paragraph's or list item's key includes its headings, its parent items and any step number, as well as its text.
    """
    lead_in, parents = "", list[Entry]()
    for at, entry in enumerate(entries):
        while parents and (entry.kind is not Kind.ITEM or indent_of(parents[-1]) >= indent_of(entry)):
            parents.pop()
        if isinstance(entry.fact, Relation):
            yield entry.fact, 0, at
        elif entry.fact and document.is_pmm:
            yield (entry.date, normalized_text(entry)), 0, at
        elif entry.kind in (Kind.PARAGRAPH, Kind.ITEM) and len(words(entry.text[:200])) >= LEAST_WORDS:
            context = (
                titles_above(entry),
                lead_in,
                *_STEP_NUMBER.findall(entry.text),
                *(parent.text for parent in parents),
            )
            yield (context, entry.date, normalized_text(entry)), parents[-1].line if parents else 0, at
        if entry.kind is Kind.ITEM:
            parents.append(entry)
        elif entry.kind is Kind.HEADING or entry.text.endswith((":", "：", "**")):
            lead_in = entry.text
