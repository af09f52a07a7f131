"""Checks on what single files say."""

import re
from collections.abc import Iterator

from pmm_desktop.agents.agent import Agent, Role
from pmm_desktop.health.finding import Finding, Rule
from pmm_desktop.parsing.entry import Fault, Kind, Relation
from pmm_desktop.parsing.identity import normalized_text
from pmm_desktop.parsing.markup import plain
from pmm_desktop.parsing.words import shorten, words
from pmm_desktop.vault.documents import Document

_CONTRADICTS = re.compile(r"contradicts|contradicted[ _-]by", re.IGNORECASE)
#: Shorter lines, such as "Status: done", are repeated on purpose.
_LEAST_WORDS = 5


def quoted(text: str) -> str:
    return f"“{shorten(plain(text.lstrip('-*# ').partition(chr(10))[0]), 90)}”"


def statements(document: Document) -> Iterator[Finding]:
    for entry in document.entries if document.dialect else ():
        match entry.fact:
            case Fault(reason):
                yield Finding(Rule.MALFORMED, document.path, entry.line, f"{reason}.")
            case Relation(source, label, targets) if _CONTRADICTS.fullmatch(label):
                yield Finding(Rule.CONTRADICTION, document.path, entry.line, f"{source} {label} {', '.join(targets)}.")


def duplicates(document: Document, agent: Agent) -> Iterator[Finding]:
    """Only in what the agent recalls: journals, skills and drafts repeat themselves for good reasons."""
    is_index = agent.is_index(document.path)
    if not (document.role is Role.MEMORY or is_index or document.dialect):
        return
    firsts: dict[object, int] = {}
    for entry in document.entries:
        if isinstance(entry.fact, Relation):
            key: object = entry.fact
        elif entry.fact:
            key = entry.date, normalized_text(entry)
        elif entry.kind in (Kind.PARAGRAPH, Kind.ITEM) and len(words(entry.text[:200])) >= _LEAST_WORDS:
            key = (entry.date, normalized_text(entry)) if is_index else (entry.headings, normalized_text(entry))
        else:
            continue
        if (first := firsts.setdefault(key, entry.line)) != entry.line:
            yield Finding(Rule.DUPLICATE, document.path, entry.line, f"{quoted(entry.text)} repeats line {first}.")
