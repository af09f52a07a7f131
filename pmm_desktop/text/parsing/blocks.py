"""Where the blocks of ordinary markdown begin, and what they link to. pyromark does the parsing."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import pyromark
from msgspec import Struct

from pmm_desktop.out_of_memory import require_memory
from pmm_desktop.text.parsing.entry import Kind, Link, LinkStyle
from pmm_desktop.text.parsing.resolve import names_attachment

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
_LINE_NUMBER = re.compile(r"(\.\w+):\d+$")
#: A bold line straight after an item is that item's text to CommonMark, and a label to whoever wrote it.
_LABEL = re.compile(rb"(?:\*\*[^*\n]+\*\*|__[^_\n]+__):?\n+(?:[-*+]|1\.) ")
#: A sentence or several lines straight above a rule are a heading to CommonMark, and a paragraph to their writer.
_UNDERLINED_PROSE = re.compile(r"(?:\n.+|\. *|。 *)\n(?P<rule>-{3,})\s*\Z".encode())
#: In characters. A shorter text takes too little memory to be worth asking for it first.
_LONG_TEXT = 100_000
#: The most memory that finding blocks takes, as measured: for each line, and for each sign of inline markup.
_BYTES_FOR_A_LINE = 600
_BYTES_FOR_A_SIGN = 150


class BlockStart(Struct):
    kind: Kind
    #: The offset of the block's first line, in bytes.
    start: int
    links: list[Link]
    level: int = 0
    top_level: bool = False
    #: The block begins where CommonMark begins none.
    is_split_off: bool = False


def find_blocks(text: str, source: bytes) -> list[BlockStart]:
    """Return the start and the note links of each markdown block (heading, item and so on). `source` is `text` encoded.

    The list opens with an extra block at offset 0, for any text before the first real block.
    """
    blocks = [BlockStart(Kind.PARAGRAPH, 0, [])]
    opened = False
    searched = 0
    for name, tag, position in _openings(text, source):
        if name == "Strong":
            if blocks[-1].start < position and source[position - 1] == ord("\n") and _LABEL.match(source, position):
                blocks.append(BlockStart(Kind.PARAGRAPH, position, [], is_split_off=True))
        elif name in ("Link", "Image"):
            if link := link_from(tag):
                blocks[-1].links.append(link)
        elif kind := Kind.RULE if name == "Rule" else _BLOCKS.get(name):
            newline = source.rfind(b"\n", searched, position)
            searched = position
            # Blocks that open on one line, as an item and its paragraph do, are one entry.
            if newline >= 0 or not opened:
                top_level = position == newline + 1 and source[position] not in b" \t" and kind is not Kind.ROW
                level = int(tag["level"][1]) if kind is Kind.HEADING else 0
                blocks.append(BlockStart(kind, newline + 1, [], level, top_level))
                opened = True
    return blocks


def link_from(tag: dict[str, Any]) -> Link | None:
    """Convert a pyromark link or image to a `Link`. None if it is reference-style, or its target can't be a note."""
    target: str = tag["dest_url"].partition("#")[0]
    if isinstance(tag["link_type"], dict):
        target = target.rstrip("\\").strip()  # In a table the alias bar is escaped.
        is_note = target and not any(mark in target for mark in ("\n", "://", "{{", "<%"))
        return Link(LinkStyle.WIKI, target) if is_note else None
    if tag["link_type"] != "Inline" or target.startswith(("http:", "https:")):
        return None
    if not (target := _LINE_NUMBER.sub(r"\1", link_path(target))) or _SCHEME.match(target):
        return None
    return None if target.endswith("/") or names_attachment(target) else Link(LinkStyle.MARKDOWN, target)


def link_path(target: str) -> str:
    """The path in a markdown link, which may be percent-encoded or have Windows' backslashes."""
    return unquote(target).replace("\\", "/")


def _openings(text: str, source: bytes) -> Iterator[tuple[str, Any, int]]:
    event: Any
    underline = None
    if len(text) > _LONG_TEXT:
        signs = sum(map(text.count, "*`[|"))
        require_memory(len(source) + _BYTES_FOR_A_LINE * text.count("\n") + _BYTES_FOR_A_SIGN * signs)
    for event, span in pyromark.events_with_range(text, options=OPTIONS, merge_text=True):
        if event == "Rule":
            yield event, None, span["start"]
        elif "Start" in event:
            tag = event["Start"]
            name, details = (tag, None) if isinstance(tag, str) else tag.popitem()
            if name == "Heading" and (underline := _UNDERLINED_PROSE.search(source, span["start"], span["end"])):
                name = "Paragraph"
            yield name, details, span["start"]
        elif underline and "End" in event and span["end"] == underline.end():
            yield "Rule", None, underline.start("rule")
            underline = None
