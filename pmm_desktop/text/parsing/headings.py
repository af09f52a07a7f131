"""Track which headings a line of a file is under, including bold labels that people use as headings."""

import re
from collections.abc import Container, Iterable

from pmm_desktop.text.dates import any_date, is_only_a_date, leading_date
from pmm_desktop.text.markup import attributions_in, title_of
from pmm_desktop.text.parsing.entry import DATE_LABEL, TYPE_LABEL, Entry, Heading, Kind
from pmm_desktop.text.parsing.typed_items import is_statement, kind_titled

_BOLD_OPENING = re.compile(r"(\*\*|__)(?P<title>[^*_\n][^\n]{0,120}?)\1[:：]?(?P<rest>.*)")
#: Every entry below a heading carries its title, so a runaway one must not multiply.
_LONGEST_TITLE = 400


def under(headings: tuple[Heading, ...], level: int, text: str) -> tuple[Heading, ...]:
    """Return the stack of enclosing headings, updated for a new heading with this `level` and `text`.

    If the new heading has no date or no author tag, it inherits its parent's.
    """
    outer = _above(headings, level)
    parent = outer[-1] if outer else Heading(0, "")
    title, date = title_of(text[:_LONGEST_TITLE]), any_date(text[:_LONGEST_TITLE])
    kind = kind_titled(title)
    # A file's title may only speak of decisions, so its sections hold some only if they are days.
    if not kind and parent.item_kind and (parent.level > 1 or date) and not is_statement(title):
        kind = parent.item_kind
    return (*outer, Heading(level, title, date or parent.date, attributions_in(text) or parent.attributions, kind))


def after_paragraph(headings: tuple[Heading, ...], text: str) -> tuple[Heading, ...]:
    """Return the stack of enclosing headings, updated for the paragraph `text`, which may act as a heading.

    A date, alone or in bold, acts as a heading for what follows. So does **Decisions**, until the next paragraph.
    """
    if is_only_a_date(text):
        return under(headings, DATE_LABEL, text.strip("*_: "))
    if not (bold := _BOLD_OPENING.match(text)):
        return _above(headings, TYPE_LABEL)
    if leading_date(text):
        return under(headings, DATE_LABEL, bold["title"])
    if bold["rest"]:
        return _above(headings, TYPE_LABEL)
    return under(headings, TYPE_LABEL, bold["title"]) if kind_titled(bold["title"]) else without_labels(headings)


def without_labels(headings: tuple[Heading, ...]) -> tuple[Heading, ...]:
    return _above(headings, DATE_LABEL)


def titles_above(entry: Entry) -> tuple[str, ...]:
    return tuple([heading.title for heading in entry.headings])


def titles_of(entries: Iterable[Entry]) -> set[str]:
    """The titles of the headings among `entries`, including bold or date lines that act as headings."""
    return {
        entry.headings[-1].title
        for entry in entries
        if entry.headings
        and (entry.kind is Kind.HEADING or entry.headings[-1].title in title_of(entry.text[:_LONGEST_TITLE]))
    }


def has_changed_section(before: Entry, after: Entry, gone: Container[str], came: Container[str]) -> bool:
    """Whether an entry has moved under different headings. A heading that was only renamed doesn't count.

    `gone` and `came` are the heading titles that the same change took out of the file and put into it.
    """
    old, new = set(titles_above(before)), set(titles_above(after))
    return any(title not in gone for title in old - new) or any(title not in came for title in new - old)


def _above(headings: tuple[Heading, ...], level: int) -> tuple[Heading, ...]:
    if not headings or headings[-1].level < level:
        return headings
    return tuple(heading for heading in headings if heading.level < level)
