"""Lines that open with a label and go on with its value, such as `- **Status:** done`."""

import re

from msgspec import Struct

from pmm_desktop.text.markup import without_marker
from pmm_desktop.text.words import CJK

#: For a pattern: a line that opens with a short label, and so is no wrapped prose.
LABEL_LINE = r"\*{0,3}[A-Z][\w ]{1,20}:"
#: A colon needs a space after it, or "10:30" and "https://" would be labels. Chinese and Japanese leave none.
_COLON = rf":[*_]*+(?=\s|$|[{CJK}])|：[*_]*"
_LABEL = r"[*_]*+([^:：\n]{1,40}?)[*_]{0,3}"
_FIELD = re.compile(rf"{_LABEL}(?:{_COLON}| = )\s*")
_FIELD_OR_DASHED = re.compile(rf"{_LABEL}(?:{_COLON}| [=—–-] )\s*")
#: In characters. A longer label is as often the start of a sentence.
_LONGEST_SHORT_LABEL = 30
_BOLD = re.compile(r"\*\*([^*\n]{1,120})\*\*")
_LINK = re.compile(r"\W*\[[^\[\]\n]+\]\(([^()\n]+)\)")
_SETTING = re.compile(r"[-*] ([^:\n]{1,40}):\**(?: \S+){1,3}\Z")


class Labelled(Struct, frozen=True, gc=False):
    label: str
    #: All the text after the label, which may be empty.
    value: str


def field_of(text: str, *, dashes: bool = False) -> Labelled | None:
    """The label and value of `label: value` or `label = value`, and with `dashes` also of `label — value`."""
    return _split(_FIELD_OR_DASHED if dashes else _FIELD, text)


def short_label(text: str) -> str:
    """The label of a `label: value` or `label = value` line, if it has at most 30 characters, or else ""."""
    field = field_of(text)
    return field.label if field and len(field.label) <= _LONGEST_SHORT_LABEL else ""


def bold_lead(text: str) -> Labelled | None:
    """Split a text that opens in bold into the bold words (as the label) and the rest. None for other texts."""
    return _split(_BOLD, text)


def link_lead(text: str) -> Labelled | None:
    """Split a text that opens with a link into the link's target (as the label) and the rest. None for other texts."""
    return _split(_LINK, text)


def setting_label(text: str) -> str:
    """The label of a list item like `- Port: 8080`, whose value has at most three words, or "" for any other text.

    The ids of changes depend on which items these are, and users have stored those ids, so this rule must not change.
    """
    return found[1] if (found := _SETTING.match(text)) else ""


def _split(pattern: re.Pattern[str], text: str) -> Labelled | None:
    found = pattern.match(text := without_marker(text))
    return Labelled(found[1], text[found.end() :]) if found else None
