"""Find possible credentials listed under a plural label: `Passwords: NAS x, router y`, or the items below one."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from pmm_desktop.credentials.prose.cues import end_of_line
from pmm_desktop.credentials.prose.labels import PLURAL_LABEL, CredentialKind
from pmm_desktop.credentials.prose.titles import indent_of, is_item
from pmm_desktop.credentials.prose.values import LONGEST_TITLE, REACH, Candidate, Evidence, values_at

_TITLE = re.compile(
    rf"{PLURAL_LABEL}(?: \([^()\n]{{1,40}}\)| (?:for|and|&)(?: [\w-]+){{1,3}})?[*_]*"
    r"(?:(?P<colon> ?[:：])[*_]*|[ \t\r]*$)",
    re.IGNORECASE | re.MULTILINE,
)
#: In characters. The limit keeps the time linear for a text that repeats a title.
_LONGEST_LIST = 10_000
_INLINE_ITEM = re.compile(r"(?:(?![,;] | and ).)+")
#: Ends where an item's value begins: after `NAS: `, `NAS — ` or `NAS: ana / `.
_NAME = re.compile(r"(?P<name>.{1,60}?)(?:[:：][*_]*| [—–=→-]) +(?:\S+ / )?")
_LAST_WORD = re.compile(r"(?<!\S)\S+(?=(?: \(.*\))?\s*$)")
#: An item with such a name gives something that goes with a credential.
_OTHER_FIELD = re.compile(
    r"\b(?:user(?:name)?|host|url|ssid|id|model|version|manager|policy|algorithm|hash\w*)\W*$", re.IGNORECASE
)
_NOTHING_BUT_A_REMARK = re.compile(r"[.\s]*$| [(—–]")


def in_lists(text: str, positions: list[int]) -> Iterator[Candidate]:
    for title in filter(None, (_TITLE.match(text, at) for at in positions)):
        for start, end in _items_of(text, title):
            yield from _in_item(text, start, min(end, start + REACH), title)


def _items_of(text: str, title: re.Match[str]) -> Iterator[tuple[int, int]]:
    if (following := text[title.end() : title.end() + REACH].partition("\n")[0]).strip():
        yield from (item.span() for item in _INLINE_ITEM.finditer(text, title.end(), title.end() + len(following)))
        return
    start, end = text.rfind("\n", 0, title.start()) + 1, end_of_line(text, title.end())
    if title["colon"] or end - start <= LONGEST_TITLE:
        yield from _lines_below(text, text[start:end], end)


def _lines_below(text: str, title: str, end: int) -> Iterator[tuple[int, int]]:
    """Yield the span of each list item or "name: value" line below `title`, the line that introduces the list."""
    is_parent, last = is_item(title), min(len(text), end + _LONGEST_LIST)
    level = _heading_level(title)
    while (start := end + 1) < last:
        line = text[start : (end := end_of_line(text, start))]
        if not line.strip() or line.lstrip().startswith("```"):
            continue
        if 0 < _heading_level(line) <= level or (is_parent and indent_of(line) <= indent_of(title)):
            return
        if is_item(line) or (_NAME.match(line.rstrip()) and not _heading_level(line)):
            yield start, end
        elif not level:
            return


def _heading_level(line: str) -> int:
    return len(line) - len(line.lstrip("#"))


def _in_item(text: str, start: int, end: int, title: re.Match[str]) -> Iterator[Candidate]:
    kind, item = CredentialKind.of(title), text[start:end].lstrip(" \t>-+")
    start, name = end - len(item), _NAME.match(item)
    if name and not _OTHER_FIELD.search(name["name"]):
        for found in values_at(text, start + name.end(), end, kind, Evidence.NEARBY, title[kind.name]):
            yield replace(found, evidence=Evidence.SENTENCE) if _NOTHING_BUT_A_REMARK.match(found.rest) else found
    elif not name and (word := _LAST_WORD.search(item)):
        yield from values_at(text, start + word.start(), end, kind, Evidence.NEARBY, title[kind.name])
