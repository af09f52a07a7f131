"""Render a quotation (a search hit with the text around it) as HTML that Qt can draw."""

from html import escape

from msgspec.structs import replace

from pmm_desktop.search.hits import Quotation
from pmm_desktop.search.passages import depth_of, spoken
from pmm_desktop.text.markup import LIST_MARKER
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.parsing.entry_html import entry_html
from pmm_desktop.text.sentences import unwrapped

_INDENT = 12


def quotation_html(quotation: Quotation) -> str:
    entries = quotation.entries
    depths = sorted({_depth(entry) for entry in entries})
    is_among_peers = any(_level(entry) == _level(entries[0]) for entry in entries[1:])
    parts = []
    for entry in entries:
        html = entry_html(_readable(entry), quotation.columns)
        html = html.removeprefix("• ") if entry is entries[0] and not is_among_peers else html
        parts.append(f'<div style="margin-left: {_INDENT * depths.index(_depth(entry))}px">{html}</div>')
    return "".join(parts) or f"<div>{escape(quotation.text)}</div>"


def _readable(entry: Entry) -> Entry:
    if entry.kind is Kind.FRONT_MATTER and (said := spoken(entry)):
        return replace(entry, kind=Kind.PARAGRAPH, text=said)
    return entry if entry.kind is Kind.CODE else replace(entry, text=unwrapped(entry.text))


def _level(entry: Entry) -> tuple[bool, int]:
    return bool(LIST_MARKER.match(entry.text)), _depth(entry)


def _depth(entry: Entry) -> int:
    return depth_of(entry) if entry.kind is Kind.ITEM else 0
