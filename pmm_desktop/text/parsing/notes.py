"""Parse ordinary markdown into entries, such as headings, items and paragraphs. Each non-blank line is in one entry."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from pmm_desktop.text.dates import is_only_a_date, leading_date
from pmm_desktop.text.markup import CODE_SPAN, COMMENT, make_entry
from pmm_desktop.text.parsing.blocks import BlockStart, find_blocks
from pmm_desktop.text.parsing.entry import Dialect, Entry, Fact, Heading, Kind, Link, Start
from pmm_desktop.text.parsing.front_matter import page_properties, split_front_matter
from pmm_desktop.text.parsing.headings import after_paragraph, under, without_labels
from pmm_desktop.text.parsing.mentions import mentions_in
from pmm_desktop.text.parsing.typed_items import knowledge_item, typed_heading, typed_item, typed_paragraph

#: An Obsidian comment. One that opens a line may run on over several blocks.
_PERCENT_COMMENT = re.compile(r"%%.*?%%|^%%.*", re.DOTALL | re.MULTILINE)
_WRITTEN_LINK = re.compile(r"\[\[[^\[\]\n]*\]\]|\[[^\[\]\n]*\]\([^()\n]*\)")
_SEPARATED = re.compile(r"(?P<separator>^[ \t]*§$)|(?:^(?![ \t]*§$).+$)(?:\n+(?![ \t]*§$).+$)*", re.MULTILINE)


def parse_note(text: str, dialect: Dialect, start: Start) -> list[Entry]:
    entries = []
    is_top = start.offset == 0
    if is_top and (front_matter := split_front_matter(text)):
        entries.append(front_matter)
        text = text[len(front_matter.text) :]
        start = Start(front_matter.last_line, len(front_matter.text))
    line, offset, headings = start.line, start.offset, start.headings
    #: The date of the top-level item above, if that item is only a date. The items inside it inherit it.
    list_date = ""
    is_typed = _is_typed(headings, dialect)
    for block, whole in _pieces(text):
        if body := whole.strip("\n"):
            blank = len(whole) - len(whole.lstrip("\n"))
            if block.kind is not Kind.ITEM and (fresh := _headings_at(block, body, headings)) is not headings:
                headings, is_typed = fresh, _is_typed(fresh, dialect)
            kind, links = _kind_and_links(block, body)
            declared = page_properties(body) if is_top and not entries else None
            fact = declared or (_fact(kind, body, headings, links, dialect) if is_typed else None)
            entry = make_entry(kind, body, Start(line + blank, offset + blank, headings), links, fact, block.top_level)
            if block.top_level:
                list_date = entry.date if entry.date and kind is Kind.ITEM and is_only_a_date(body) else ""
            entries.append(replace(entry, date=list_date) if list_date and not leading_date(body) else entry)
        line += whole.count("\n")
        offset += len(whole)
    return entries


def parse_separated(text: str, start: Start) -> list[Entry]:
    """Parse a file that is divided by lines of `§`. Each part is one entry, and so is each `§` line."""
    entries, line, counted = [], start.line, 0
    for found in _SEPARATED.finditer(text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        kind = Kind.RULE if found["separator"] else Kind.PARAGRAPH
        links = (*_written_links(found[0]), *_mentions(found[0]))
        entries.append(make_entry(kind, found[0], Start(line, start.offset + counted), links, None, resumable=True))
    return entries


def _pieces(text: str) -> Iterator[tuple[BlockStart, str]]:
    """Split markdown into (block, its text). The blocks that one `%% comment %%` spans are joined into the first."""
    source = text.encode()
    blocks = find_blocks(text, source)
    opener, held = None, list[str]()
    for block, end in zip(blocks, [*(block.start for block in blocks[1:]), len(source)], strict=True):
        whole = source[block.start : end].decode()
        if opener:
            held.append(whole)
            if whole.count("%%") % 2:
                yield opener, "".join(held)
                opener = None
        elif "%%" in whole and block.kind is not Kind.CODE and _leaves_comment_open(whole):
            opener, held = block, [whole]
        else:
            yield block, whole
    if opener:
        yield opener, "".join(held)


def _leaves_comment_open(text: str) -> bool:
    return any(comment.count("%%") == 1 for comment in _PERCENT_COMMENT.findall(CODE_SPAN.sub("", text)))


def _headings_at(block: BlockStart, body: str, headings: tuple[Heading, ...]) -> tuple[Heading, ...]:
    if block.kind is Kind.HEADING:
        return under(headings, block.level, body.partition("\n")[0].strip("#> \t"))
    if block.kind is Kind.PARAGRAPH and (block.top_level or block.is_split_off):
        return after_paragraph(headings, body)
    return without_labels(headings) if block.kind is Kind.RULE else headings


def _kind_and_links(block: BlockStart, body: str) -> tuple[Kind, tuple[Link, ...]]:
    if block.kind is Kind.CODE:
        return Kind.CODE, ()
    visible = _PERCENT_COMMENT.sub("", body) if "%%" in body else body
    if body.startswith(("<!--", "%%")) and not COMMENT.sub("", visible).strip():
        return Kind.COMMENT, ()
    return block.kind, (*(block.links if visible is body else _written_links(visible.lstrip())), *_mentions(visible))


def _is_typed(headings: tuple[Heading, ...], dialect: Dialect) -> bool:
    return dialect == Dialect.BASIC_MEMORY or any(heading.item_kind for heading in headings)


def _fact(
    kind: Kind, body: str, headings: tuple[Heading, ...], links: tuple[Link, ...], dialect: Dialect
) -> Fact | None:
    if kind is Kind.HEADING:
        return typed_heading(headings)
    if kind is Kind.PARAGRAPH and headings:
        return typed_paragraph(body, without_labels(headings))
    if kind is not Kind.ITEM:
        return None
    known = knowledge_item(body, headings, links) if dialect == Dialect.BASIC_MEMORY else None
    return known or (None if body[0] in " \t" else typed_item(body, headings))


def _written_links(text: str) -> list[Link]:
    return [link for block in find_blocks(text, text.encode()) for link in block.links] if "[" in text else []


def _mentions(text: str) -> tuple[Link, ...]:
    if ".md" not in text.lower() and "mem:" not in text:
        return ()
    return mentions_in(_WRITTEN_LINK.sub("|", COMMENT.sub("|", text)))
