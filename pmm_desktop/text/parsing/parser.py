"""The one parser, for the working tree and history alike."""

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
    """Where the front matter and PMM's template end. Up to there, a text can only be parsed from its top."""
    return max(front_matter_end(text), template_span(text).stop if dialect in PMM_DIALECTS else 0)
