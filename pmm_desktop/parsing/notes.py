"""Ordinary markdown to entries. pyromark finds the blocks; every line that isn't blank belongs to one entry."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import pyromark
from msgspec import Struct

from pmm_desktop.parsing.entry import Entry, Kind, Link, LinkStyle, Start
from pmm_desktop.parsing.front_matter import split_front_matter
from pmm_desktop.parsing.markup import COMMENT, make_entry, under
from pmm_desktop.parsing.mentions import mentions_in

OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_WIKILINKS
_BLOCKS = {
    "Paragraph": Kind.PARAGRAPH,
    "HtmlBlock": Kind.PARAGRAPH,
    "Item": Kind.ITEM,
    "Heading": Kind.HEADING,
    "CodeBlock": Kind.CODE,
    "TableHead": Kind.TABLE_HEAD,
    "TableRow": Kind.ROW,
}
_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|//")
_LINE_NUMBER = re.compile(r"(?i)(?<=\.md):\d+$")
_ATTACHMENT = re.compile(r"\.(png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|m4a|wav|ogg|mov|webm|canvas|base)$", re.I)
_WRITTEN_LINK = re.compile(r"\[\[[^\[\]\n]*\]\]|\[[^\[\]\n]*\]\([^()\n]*\)")


class _Block(Struct):
    kind: Kind
    #: The start of its first line, in bytes.
    start: int
    links: list[Link]
    level: int = 0
    top_level: bool = False


def parse_note(text: str, start: Start) -> list[Entry]:
    entries = []
    if start.offset == 0 and (front_matter := split_front_matter(text)):
        entries.append(front_matter)
        text = text[len(front_matter.text) :]
        start = Start(front_matter.last_line, len(front_matter.text))
    source = text.encode()
    blocks = _find_blocks(text, source)
    line, offset, headings = start.line, start.offset, start.headings
    for block, end in zip(blocks, [*(block.start for block in blocks[1:]), len(source)], strict=True):
        whole = source[block.start : end].decode()
        if body := whole.strip("\n"):
            blank = len(whole) - len(whole.lstrip("\n"))
            kind = block.kind
            if kind is Kind.HEADING:
                headings = under(headings, block.level, body.partition("\n")[0].strip("#> \t"))
            elif body.startswith("<!--") and not COMMENT.sub("", body).strip():
                kind = Kind.COMMENT
            links = () if kind in (Kind.CODE, Kind.COMMENT) else (*block.links, *_mentions(body))
            entries.append(
                make_entry(kind, body, line + blank, offset + blank, headings, links, resumable=block.top_level)
            )
        line += whole.count("\n")
        offset += len(whole)
    return entries


def link_from(tag: dict[str, Any]) -> Link | None:
    """The link to a note that a pyromark link or image stands for, if it is one."""
    target: str = tag["dest_url"].partition("#")[0]
    if isinstance(tag["link_type"], dict):
        target = target.rstrip("\\").strip()  # In a table the alias bar is escaped.
        is_note = target and "\n" not in target and not _ATTACHMENT.search(target) and "://" not in target
        return Link(LinkStyle.WIKI, target) if is_note and "{{" not in target and "<%" not in target else None
    if tag["link_type"] != "Inline" or target.startswith(("http:", "https:")):
        return None
    if not (target := _LINE_NUMBER.sub("", unquote(target))) or _SCHEME.match(target):
        return None
    name = target.rpartition("/")[2]
    return Link(LinkStyle.MARKDOWN, target) if name.lower().endswith(".md") or (name and "." not in name) else None


def _mentions(text: str) -> tuple[Link, ...]:
    if ".md" not in text.lower():
        return ()
    return mentions_in(_WRITTEN_LINK.sub("|", COMMENT.sub("|", text)))


def _find_blocks(text: str, source: bytes) -> list[_Block]:
    blocks = [_Block(Kind.PARAGRAPH, 0, [])]
    opened = False
    searched = 0
    for name, tag, position in _openings(text):
        if name in ("Link", "Image"):
            if link := link_from(tag):
                blocks[-1].links.append(link)
        elif kind := Kind.RULE if name == "Rule" else _BLOCKS.get(name):
            newline = source.rfind(b"\n", searched, position)
            searched = position
            # Blocks that open on one line, as an item and its paragraph do, are one entry.
            if newline >= 0 or not opened:
                top_level = position == newline + 1 and source[position] not in b" \t" and kind is not Kind.ROW
                level = int(tag["level"][1]) if kind is Kind.HEADING else 0
                blocks.append(_Block(kind, newline + 1, [], level, top_level))
                opened = True
    return blocks


def _openings(text: str) -> Iterator[tuple[str, Any, int]]:
    event: Any
    for event, span in pyromark.events_with_range(text, options=OPTIONS, merge_text=True):
        if event == "Rule":
            yield event, None, span["start"]
        elif "Start" in event:
            tag = event["Start"]
            if isinstance(tag, str):
                yield tag, None, span["start"]
            else:
                name, details = tag.popitem()
                yield name, details, span["start"]
