"""Decide when two entries have the same text, and give that text an id that is the same in every process."""

import re
from hashlib import blake2b

from pmm_desktop.text.markup import BOOKKEEPING, without_marker
from pmm_desktop.text.parsing.entry import ROWS, Entry, Kind
from pmm_desktop.text.words import CJK

_TABLE_LINES = ROWS | {Kind.TABLE_HEAD}
_CJK_BREAK = re.compile(f"(?<=[{CJK}，。、]) (?=[{CJK}])")


def normalized_text(entry: Entry) -> str:
    """An entry's text without PMM's score comments, and with line breaks, indents, bullets and padding normalized."""
    text = without_marker(entry.text) if entry.kind is not Kind.HEADING else entry.text.strip("# ")
    if "<!--" in text:
        text = BOOKKEEPING.sub("", text)
    if "\n>" in text:
        text = text.replace("\n>", "\n")
    elif entry.kind in _TABLE_LINES:
        text = text.partition("\n")[0].replace("|", " | ")
    text = " ".join(text.split())
    return text if text.isascii() else _CJK_BREAK.sub("", text)


def entry_id(entry: Entry) -> int:
    """The id of an entry's normalized text, which is the same in every file and revision."""
    return stable_id(normalized_text(entry))


def short_id(text: str) -> str:
    """A text's stable 64-bit hash as 16 hex digits, for ids that people see or that preferences keep."""
    return f"{stable_id(text) % 2**64:016x}"


def stable_id(text: str) -> int:
    """A 64-bit hash of a text, signed as SQLite stores integers."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
