"""The title by which a note is shown."""

from pmm_desktop.text.parsing.declared_names import ENTRIES_AT_THE_TOP
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.parsing.front_matter import properties
from pmm_desktop.text.plain_text import plain_text


def declared_in(entries: list[Entry]) -> dict[str, str]:
    """The fields of a note's front matter, if it has any."""
    return properties(entries[0]) if entries and entries[0].kind is Kind.FRONT_MATTER else {}


def title_in(entries: list[Entry]) -> str:
    """The name that a note declares, or else the heading at its top, as plain text. Empty if it has neither."""
    declared = declared_in(entries)
    headings = (entry.headings[-1].title for entry in entries[:ENTRIES_AT_THE_TOP] if entry.kind is Kind.HEADING)
    return plain_text(declared.get("title") or declared.get("name") or next(headings, ""))
