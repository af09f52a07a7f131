"""Short HTML excerpts of search results and of changed lines, for the rows of lists."""

import re
from html import escape

from pmm_desktop.changes.change_list import ChangeRow, Mark
from pmm_desktop.history.changes import ChangeKind
from pmm_desktop.search.hits import Hit
from pmm_desktop.text.markup import MARKDOWN_LINK, is_open_task, without_marker
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.ui.panels.rows import span

_LONGEST = 240
_CONTEXT = 60
_SIGNS = {"added": "+ Added", "edited": "~ Edited", "moved": "→ Moved", "removed": "− Removed", "trimmed": "− Trimmed"}
#: Matches a line break and the next list marker, but not a task's checkbox, which says whether the task is done.
_NEXT_ITEM = re.compile(r"\s*\n\s*(?:[-*+•]|\d+[.)]) +")
_FENCE = re.compile(r"^---\s*", re.MULTILINE)
#: Holds the place of markup that is not shown, so that the positions of the matches stay right.
_HIDDEN = "\0"
_STYLES = {Mark.ADDED: "came", Mark.REMOVED: "went"}


def hit_excerpt(hit: Hit) -> str:
    """Return the HTML of the text around a search result's best line, with the matches highlighted."""
    line_start = sum(len(line) + 1 for line in hit.text.split("\n")[: hit.line - hit.first_line])
    first = next((start for start, _ in hit.matches if start >= line_start), 0)
    start = 0 if first < _LONGEST - _CONTEXT else hit.text.find(" ", first - _CONTEXT, first) + 1 or first - _CONTEXT
    at = start or len(hit.text) - len(without_marker(hit.text).lstrip("# "))
    end, parts = at + _LONGEST, ["☐ " * is_open_task(hit.text), "…" if start else ""]
    text = _with_markup_hidden(hit)
    for match_start, match_end in hit.matches:
        if at <= match_start < end:
            parts += [_tidy(text[at:match_start]), span("match", text[match_start:match_end])]
            at = match_end
    return "".join([*parts, _tidy(text[at:end]), "…" if max(at, end) < len(text) else ""]).replace(_HIDDEN, "")


def _with_markup_hidden(hit: Hit) -> str:
    if hit.kind is Kind.FRONT_MATTER:
        return _FENCE.sub(lambda fence: _HIDDEN * len(fence[0]), hit.text)
    text = MARKDOWN_LINK.sub(lambda link: f"{_HIDDEN}{link[1]}".ljust(len(link[0]), _HIDDEN), hit.text)
    return hit.text if hit.matches and all(text.startswith(_HIDDEN, at) for at, _ in hit.matches) else text


def change_badge(change: ChangeRow) -> str:
    kind = "trimmed" if change.expected and change.kind is ChangeKind.REMOVED else change.kind.value
    return f"<b>{span('trimmed' if change.expected else kind, _SIGNS[kind])}</b>"


def change_excerpt(change: ChangeRow) -> str:
    if len(change.diff) == 1:
        return _tidy(_cut(without_marker(change.diff[0][1]), _LONGEST, 0))
    parts = []
    for index, (mark, text) in enumerate(change.diff[:60]):
        if mark is Mark.KEPT:
            text = text if index else without_marker(text)
            parts.append(_tidy(_cut(text, _CONTEXT, _CONTEXT if index < len(change.diff) - 1 else 0)))
        else:
            parts.append(" " if mark is Mark.ADDED and change.diff[index - 1][0] is Mark.REMOVED else "")
            parts.append(f'<span class="{_STYLES[mark]}">{_tidy(_cut(text, _LONGEST, 0))}</span>')
    return "".join(parts)


def _cut(text: str, head: int, tail: int) -> str:
    return text if len(text) <= head + tail + 10 else f"{text[:head]}… {text[len(text) - tail :]}"


def _tidy(text: str) -> str:
    return escape(_NEXT_ITEM.sub(" · ", text).replace("**", "").replace("`", "").replace("[[", "").replace("]]", ""))
