"""Parse a file's text into entries. Current files and past revisions both go through here."""

from pmm_desktop.text.parsing.entry import PMM_DIALECTS, Dialect, Entry, Start
from pmm_desktop.text.parsing.front_matter import front_matter_end
from pmm_desktop.text.parsing.lines import template_span
from pmm_desktop.text.parsing.notes import parse_note, parse_separated
from pmm_desktop.text.parsing.pmm import parse_pmm

_TOP = Start()


def parse(text: str, dialect: Dialect = Dialect.NOTE, start: Start = _TOP) -> list[Entry]:
    if dialect in PMM_DIALECTS:
        return parse_pmm(dialect, text, start)
    return parse_separated(text, start) if dialect == Dialect.SEPARATED else parse_note(text, dialect, start)


def preamble_end(text: str, dialect: Dialect) -> int:
    """The offset where a file's front matter and `## Format` template end. A partial reparse must start after them."""
    return max(front_matter_end(text), template_span(text).stop if dialect in PMM_DIALECTS else 0)
