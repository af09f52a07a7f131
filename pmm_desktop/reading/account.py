"""Changes as rows to read, with a word-level diff for each edit."""

import re
from collections import Counter
from difflib import SequenceMatcher
from enum import StrEnum
from typing import Any

from msgspec import Struct

from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.parsing.entry import Kind
from pmm_desktop.parsing.words import CJK
from pmm_desktop.reading.place import Place

MOST_ROWS = 400
_TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}]+|\s+|.")
_MOST_TOKENS = 3000
_GRAVITY = [ChangeKind.REMOVED, ChangeKind.EDITED, ChangeKind.MOVED, ChangeKind.ADDED]


class Mark(StrEnum):
    KEPT = "kept"
    ADDED = "added"
    REMOVED = "removed"


class ChangeRow(Struct, frozen=True):
    kind: ChangeKind
    expected: bool
    file: str
    #: Where the entry can be read: as it became or, if it went, as it last was.
    place: Place
    #: The version before, if it had one.
    was: Place | None
    diff: list[tuple[Mark, str]]
    revision: str
    revision_name: str
    day: str
    author: str
    message: str


class Account(Struct, frozen=True):
    rows: list[ChangeRow]
    #: Of all the changes, shown or not. Trimming done on purpose counts as "trimmed" alone.
    counts: dict[str, int]
    #: The first and last step that it covers, if it covers any.
    steps: tuple[int, int] | None = None
    is_first_look: bool = False


def make_account(changes: list[Change], kinds: frozenset[str]) -> Account:
    """Newest first, and within one revision the gravest first."""
    changes = [change for change in changes if _is_news(change)]
    order = {revision: -index for index, revision in enumerate(dict.fromkeys(c.revision.id for c in changes))}
    wanted = [change for change in changes if category(change) in kinds]
    newest = {change.revision.id for change in wanted[-MOST_ROWS:]}
    wanted = [change for change in wanted if change.revision.id in newest]
    wanted.sort(key=lambda change: (order[change.revision.id], change.expected, _GRAVITY.index(change.kind)))
    return Account([row_of(change) for change in wanted[:MOST_ROWS]], dict(Counter(map(category, changes))))


def _is_news(change: Change) -> bool:
    kind = change.subject.entry.kind
    return kind not in (Kind.TABLE_HEAD, Kind.COMMENT) and (kind is not Kind.HEADING or change.before is not None)


def category(change: Change) -> str:
    return "trimmed" if change.expected else change.kind.value


def row_of(change: Change) -> ChangeRow:
    revision, before, after = change.revision, change.before, change.after
    was = Place(before.path, before.entry.line, revision.base, before.entry.text) if before else None
    place = Place(after.path, after.entry.line, revision.id, after.entry.text) if after else was
    assert place
    diff = word_diff(was.text, place.text) if was and change.kind is ChangeKind.EDITED else [(Mark.KEPT, place.text)]
    about = revision.id, revision.name, revision.day, revision.author, revision.message
    return ChangeRow(change.kind, change.expected, change.file, place, was, diff, *about)


def word_diff(old: str, new: str) -> list[tuple[Mark, str]]:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    if max(len(before), len(after)) > _MOST_TOKENS:
        before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    diff: list[tuple[Mark, str]] = []
    for tag, i, j, k, m in SequenceMatcher(str.isspace, before, after, autojunk=False).get_opcodes():
        gone, came = "".join(before[i:j]), "".join(after[k:m])
        diff += [(Mark.KEPT, gone)] if tag == "equal" else [(Mark.REMOVED, gone), (Mark.ADDED, came)]
    return [piece for piece in diff if piece[1]]


def changes_report(changes: list[Change]) -> dict[str, Any]:
    """The JSON of `pmm changes`."""
    return {
        "changes": [
            {
                "kind": change.kind,
                "file": change.file,
                "line": change.subject.entry.line,
                "text": change.subject.entry.text,
                "commit": change.revision.id,
                "timestamp": change.revision.timestamp,
                "expected": change.expected,
                "before": change.before and {"file": change.before.path, "text": change.before.entry.text},
            }
            for change in changes
        ]
    }
