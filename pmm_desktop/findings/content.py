"""Checks on what single files say."""

import re
from collections.abc import Iterator

from pmm_desktop.files.documents import Document
from pmm_desktop.findings.finding import Finding, Rule
from pmm_desktop.text.markup import plain
from pmm_desktop.text.parsing.entry import Fault, Relation
from pmm_desktop.text.words import shorten

_CONTRADICTS = re.compile(r"contradicts|contradicted[ _-]by", re.IGNORECASE)
_LONGEST_QUOTE = 90


def quoted(text: str) -> str:
    return f"“{shorten(plain(text.lstrip('-*# ').partition(chr(10))[0]), _LONGEST_QUOTE)}”"


def statements(document: Document) -> Iterator[Finding]:
    for entry in document.entries if document.dialect else ():
        match entry.fact:
            case Fault(reason):
                yield Finding(Rule.MALFORMED, document.path, entry.line, f"{reason}.")
            case Relation(source, label, targets) if _CONTRADICTS.fullmatch(label):
                message = f"{source or 'It'} {label} {', '.join(targets)}."
                yield Finding(Rule.CONTRADICTION, document.path, entry.line, message)
