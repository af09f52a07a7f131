"""Judge whether a heading, introductory line or list item in today's file is a rewording of one in an old version.

A false match would restore a line under the wrong parent, while a missed one only duplicates a heading. So an unclear
case counts as no match.
"""

import re
from collections import Counter
from enum import Enum, auto
from pathlib import PurePosixPath

from msgspec import Struct

from pmm_desktop.repair.outline import Block
from pmm_desktop.text.alignment import matching
from pmm_desktop.text.cues import without_negations
from pmm_desktop.text.dates import any_date
from pmm_desktop.text.labels import field_of, link_lead
from pmm_desktop.text.markup import cells, plain, without_marker
from pmm_desktop.text.parsing.entry import ROWS, Entry, Kind
from pmm_desktop.text.stems import rough_stem
from pmm_desktop.text.words import spelled_words, words

_COMPARED_CHARACTERS = 2000
#: Two headings can share one line by chance. This many distinctive lines in common mean that one was renamed.
_FEWEST_SHARED = 2
#: Words and signs that change a parent's meaning, however many other words stay: permission, status, ownership.
_QUALIFIER = re.compile(
    r"\b(?:always|may|must|only|without|unless|except|free(?=ly)|ask|allow|approv|confirm|permi|safe(?!ty)|danger"
    r"|done\b|complete(?=d)|finished|resolved|closed|reject|cancel|dropped|abandoned|former|old\b|past\b|previous"
    r"|archived|deprecated|obsolete|retired|superseded|proposed|planned|future|ex-)"
    r"|[✅✔❌🚫⛔<>≤≥]|(?<=\w)(?:\+\+|#)|['’]s\b",
    re.IGNORECASE,
)
#: "Status (updated 3 March)" is the same heading when only that has changed.
_UPDATE_STAMP = re.compile(r"\((?:last |as of|updat)[^()]*\)", re.IGNORECASE)
#: A new value of at most this many words is taken to replace the old one, as "none recorded" does.
_LONGEST_STUB = 3
#: Two values that share a word of this many letters, or a number, are about the same thing.
_SHORTEST_SHARED_WORD = 4
#: A file has many lines with these labels, and a new one replaces none.
_REMARKS = frozenset({
    "always", "caution", "decision", "do", "don t", "example", "fact", "fix", "idea", "important", "lesson", "never",
    "note", "question", "remember", "reminder", "rule", "tip", "todo", "update", "warning",
})  # fmt: skip


class Likeness(Enum):
    SAME = auto()
    #: For these two the user is asked, and the name gives the default answer.
    LIKELY = auto()
    UNLIKELY = auto()
    DIFFERENT = auto()


class Shared(Struct, frozen=True):
    """How many entries an old heading (or other parent entry) has in common with a candidate for it in today's file."""

    entries: int
    #: How many of them are long enough not to be shared by chance.
    distinctive: int
    #: Whether they are at least half of the entries under today's parent.
    is_most: bool

    @property
    def is_convincing(self) -> bool:
        return self.distinctive >= _FEWEST_SHARED and self.is_most


def stems(text: str) -> list[str]:
    return list(map(rough_stem, spelled_words(plain(without_marker(text[:_COMPARED_CHARACTERS])))))


def likeness(old: Entry, new: Entry, block: Block, shared: Shared, *, has_same_parent: bool) -> Likeness:
    """Judge whether today's entry `new` is a rewording of `old`, a heading or other entry with entries under it.

    `block` gives the kind and heading level of `old`. `shared` counts the entries that are under both.
    """
    was, today = (_UPDATE_STAMP.sub("", entry.text) for entry in (old, new))
    before, after = stems(was), stems(today)
    is_longer_or_shorter = _is_longer_or_shorter(before, after)
    unlike = Likeness.UNLIKELY if shared.entries or (has_same_parent and is_longer_or_shorter) else Likeness.DIFFERENT
    if _disagree(was, today) or _is_reordered(before, after, block):
        return unlike
    if not has_same_parent:
        return Likeness.LIKELY if is_longer_or_shorter and shared.is_convincing else unlike
    if before and before == after:
        return Likeness.SAME
    if block.kind is Kind.TABLE_HEAD:
        is_likely = shared.entries > 0 and _columns(old) == _columns(new)
    elif block.is_heading or block.kind is Kind.ITEM:
        is_likely = is_longer_or_shorter or shared.is_convincing
    elif block.is_caption:
        is_likely = is_longer_or_shorter and shared.entries > 0
    else:
        is_likely = shared.entries > 0 and (shared.is_convincing or 2 * len({*before} & {*after}) > len({*before}))
    return Likeness.LIKELY if is_likely else unlike


def title_likeness(old: Entry, new: Entry, path: str, shared: Shared, *, is_bare: bool) -> Likeness:
    """Judge whether a file's title `new` is a rewording of its title `old`. `is_bare`: nothing is under `new`."""
    before, after = stems(old.text), stems(new.text)
    if {*before, *after} & set(stems(PurePosixPath(path).stem)):
        return Likeness.SAME
    is_reworded = _is_longer_or_shorter(before, after) or shared.distinctive or shared.entries >= _FEWEST_SHARED
    return Likeness.LIKELY if is_bare or (is_reworded and not _disagree(old.text, new.text)) else Likeness.UNLIKELY


def label_of(entry: Entry) -> str:
    """Return an entry's label: a field's name, the text of a leading link, or a row's first cell. Empty if none."""
    if entry.kind in ROWS:
        return " ".join(words(cells(entry.text.partition("\n")[0])[0]))
    if entry.kind not in (Kind.ITEM, Kind.PARAGRAPH):
        return ""
    if link := link_lead(entry.text):
        return " ".join(words(link.label))
    field = field_of(entry.text, dashes=True)
    # A label with a digit is the day or the time of an event.
    return " ".join(words(field.label)) if field and not any(map(str.isdigit, field.label)) else ""


def field_likeness(old: Entry, new: Entry) -> Likeness:
    """Judge whether `new` updates `old` ("City: Rome" to "City: Oslo"), or is a separate fact with the same label."""
    label = label_of(old)
    before, after = (words(without_marker(entry.text))[len(label.split()) :] for entry in (old, new))
    shares_a_word = any(len(word) >= _SHORTEST_SHARED_WORD or word.isdigit() for word in {*before} & {*after})
    is_field = shares_a_word or len(after) <= _LONGEST_STUB or old.kind in ROWS or old.links[:1] == new.links[:1] != ()
    return Likeness.LIKELY if is_field and label not in _REMARKS else Likeness.UNLIKELY


def _is_longer_or_shorter(before: list[str], after: list[str]) -> bool:
    return bool(before and after) and len(matching(before, after)) == min(len(before), len(after))


def _is_reordered(before: list[str], after: list[str], block: Block) -> bool:
    """Whether a heading or introductory line had its words reordered: "Ana owes Ben" is not "Ben owes Ana"."""
    return block.is_caption and len(matching(before, after)) < (Counter(before) & Counter(after)).total()


def _disagree(old: str, new: str) -> bool:
    """Whether two texts differ in meaning, judging by their negations, qualifiers (such as "only"), numbers and dates.

    Numbers and dates are ignored if `old` ends in a full stop.
    """

    def stance(text: str) -> tuple[bool, set[str]]:
        text = text[:_COMPARED_CHARACTERS].lstrip("> ")
        return len(without_negations(text)) < len(words(text)), {word.lower() for word in _QUALIFIER.findall(text)}

    before, after = (re.findall(r"\d+", without_marker(text)) for text in (old, new))
    is_prose = old.rstrip().endswith((".", "。"))
    has_other_numbers = bool(before and after and before != after) or any_date(old) != any_date(new)
    return stance(old) != stance(new) or (has_other_numbers and not is_prose)


def _columns(head: Entry) -> int:
    return len(cells(head.text.partition("\n")[0]))
