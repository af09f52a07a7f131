"""Divide a file's entries into passages: runs of a few lines that belong together and make sense alone."""

import re
from collections.abc import Iterator, Sequence

from pmm_desktop.text.dates import is_only_a_date
from pmm_desktop.text.markup import LIST_MARKER, ends_in_a_colon, plain
from pmm_desktop.text.parsing.entry import CAPTIONS, SCAFFOLDING, Entry, Kind
from pmm_desktop.text.parsing.front_matter import properties
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_text, without_tags
from pmm_desktop.text.sentences import sentence_spans

#: Sizes are in bytes of UTF-8, which say about as much in any script.
_MOST_LINES = 6
_MOST_BYTES = 520
#: Less than this says too little alone, so the next paragraph joins it.
_FEWEST_BYTES = 90
#: An item has a vector of its own from this size, unless it is this share of its passage.
_FEWEST_BYTES_ALONE = 50
_MOST_SHARE_ALONE = 0.8
_CONTINUING = (Kind.ITEM, Kind.ROW, Kind.CODE, Kind.RELATIONSHIP, Kind.SIMILARITY)
_LONGEST_TITLE = 70
_LONGEST_CODE = 160
_MOST_PIECES = 12
#: In characters. A longer sentence is cut.
_LONGEST_SENTENCE = 400
#: Addresses, long ids and rules take many tokens, and mean nothing to a model.
_NOISE = re.compile(r"https?://\S+|(?=[\w-]*\d)[A-Za-z0-9_-]{24,}|[-=_─━|:#>*~]{3,}")


def passages_in(entries: Sequence[Entry]) -> list[range]:
    """Split a file's entries into passages, each a range of indexes into `entries`. A heading joins what follows."""
    starts, lines, size = [0], 0, 0
    for at, entry in enumerate(entries):
        if entry.kind in SCAFFOLDING:
            continue
        entry_lines, entry_size = entry.text.count("\n") + 1, len(entry.text.encode())
        is_full = lines + entry_lines > _MOST_LINES or size + entry_size > _MOST_BYTES
        if size and (is_full or _starts_passage(entries, at, size)):
            starts.append(at)
            lines = size = 0
        if entry.kind not in CAPTIONS:
            lines, size = lines + entry_lines, size + entry_size
    return list(map(range, starts, [*starts[1:], len(entries)])) if entries else []


def leads_in(entries: Sequence[Entry]) -> list[int]:
    """Return each entry's distance back to its parent list item, table header or introducing line, or 0 if none."""
    distances: list[int] = []
    above: list[tuple[int, int]] = []
    for at, entry in enumerate(entries):
        is_listed = entry.kind in _CONTINUING or bool(LIST_MARKER.match(entry.text))
        depth = depth_of(entry)
        while above and (not is_listed or above[-1][0] >= depth):
            above.pop()
        distances.append(at - above[-1][1] if above else 0)
        if is_listed and entry.kind not in (Kind.ROW, Kind.CODE):
            above.append((depth, at))
        elif entry.kind is Kind.TABLE_HEAD or (entry.kind is Kind.PARAGRAPH and _is_lead_in(entry.text)):
            above.append((-1, at))
    return distances


def _is_lead_in(text: str) -> bool:
    return ends_in_a_colon(text) or (text.startswith("**") and len(text) <= 2 * _LONGEST_TITLE)


def texts_to_encode(entries: Sequence[Entry], passage: range) -> list[str]:
    """The texts to embed for a passage: its plain text, split if long, and each longer list item or row on its own.

    Items get their own vectors because one list often covers several matters. At most `_MOST_PIECES` texts are
    returned. Each starts with up to three headings: the outermost and the nearest two, not counting bare dates.
    The file's path is not included, so a file that is renamed or copied needs no new vectors.
    """
    stated = [entry for entry in entries[passage.start : passage.stop] if entry.kind not in _NOT_ENCODED]
    said = list(map(spoken, stated))
    if not (text := " ".join(filter(None, said))):
        return []
    titles = [heading.title for heading in stated[0].headings if not is_only_a_date(heading.title)]
    lead = "".join(f"{shorten(plain(title), _LONGEST_TITLE)}. " for title in titles[:-2][:1] + titles[-2:])
    items = (item for item, entry in zip(said, stated, strict=True) if entry.kind in _CONTINUING)
    too_long = _MOST_SHARE_ALONE * len(text.encode())
    alone = [item for item in items if _FEWEST_BYTES_ALONE <= len(item.encode()) < too_long]
    return [lead + piece for piece in (*_pieces(text), *alone)][:_MOST_PIECES]


_NOT_ENCODED = SCAFFOLDING | {Kind.HEADING, Kind.COMMENT}


def spoken(entry: Entry) -> str:
    """An entry's text as plain words, without markup, web addresses or long ids.

    Front matter gives only its name, title, description and summary. A code block gives only its beginning.
    """
    text = entry.text
    if entry.kind is Kind.FRONT_MATTER:
        stated = properties(entry)
        text = ". ".join(stated[key] for key in ("name", "title", "description", "summary") if stated.get(key))
    elif entry.kind is Kind.CODE:
        text = text.partition("\n")[2][:_LONGEST_CODE]
    return " ".join(_NOISE.sub(" ", plain_text(without_tags(text))).split())


def _starts_passage(entries: Sequence[Entry], at: int, size: int) -> bool:
    entry, last = entries[at], entries[at - 1]
    if entry.kind is Kind.HEADING or last.kind in (Kind.FRONT_MATTER, Kind.RULE) or entry.date != last.date:
        return True
    following = entries[at + 1 : at + 2]
    has_children = any(item.kind is Kind.ITEM and depth_of(item) > depth_of(entry) for item in following)
    return size >= _FEWEST_BYTES and (entry.kind not in _CONTINUING or (has_children and not depth_of(entry)))


def depth_of(entry: Entry) -> int:
    return len(entry.text) - len(entry.text.lstrip(" \t"))


def _pieces(text: str) -> Iterator[str]:
    size = len(text.encode())
    wanted, start = size / -(-size // (_MOST_BYTES + _FEWEST_BYTES)), 0
    for first, last in sentence_spans(text):
        for end in (*range(first + _LONGEST_SENTENCE, last, _LONGEST_SENTENCE), last):
            if len(text[start:end].encode()) >= wanted:
                yield text[start:end].strip()
                start = end
    if rest := text[start:].strip():
        yield rest
