"""List changes for the Reader and for `pmm changes`, with a word-level diff for each edit."""

from difflib import SequenceMatcher
from enum import StrEnum
from itertools import groupby

from msgspec import Struct

from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.history.sessions.model import Author
from pmm_desktop.text.parsing.headings import titles_above
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.tokens import diff_tokens
from pmm_desktop.text.words import flat

_MOST_TOKENS = 3000


class Mark(StrEnum):
    KEPT = "kept"
    ADDED = "added"
    REMOVED = "removed"


class ChangeRow(Struct, frozen=True):
    kind: ChangeKind
    expected: bool
    file: str
    #: Where to read the entry: its new version or, if it was removed, its last one.
    place: Passage
    #: The entry's version before the change, if it had one.
    was: Passage | None
    #: For a move: the file or section that the entry left, and the one that it moved to.
    route: tuple[str, str] | None
    diff: list[tuple[Mark, str]]
    revision: str
    revision_name: str
    day: str
    author: str
    message: str
    id: str = ""
    can_be_undone: bool = False
    session: Author | None = None
    #: Whether the file existed for an unknown time before the app first saw it.
    is_first_seen: bool = False


def category(change: Change) -> str:
    return "trimmed" if change.expected else change.kind.value


def place_of(change: Change) -> Passage:
    """Return the file, line and revision of a changed entry's new version or, if it was removed, of its last one."""
    entry, revision = change.entry, change.revision
    path, version = (change.file, revision.id) if change.record.after else (change.origin, revision.base)
    return Passage(path, entry.line, version, entry.text)


def row_of(change: Change) -> ChangeRow:
    revision, old, place = change.revision, change.old_entry, place_of(change)
    was = Passage(change.origin, old.line, revision.base, old.text) if old else None
    diff = word_diff(was.text, place.text) if was and change.kind is ChangeKind.EDITED else [(Mark.KEPT, place.text)]
    return ChangeRow(
        kind=change.kind,
        expected=change.expected,
        file=change.file,
        place=place,
        was=was,
        route=_route(change),
        diff=diff,
        revision=revision.id,
        revision_name=revision.name,
        day=revision.day,
        author=revision.author,
        message=revision.message,
        id=change.id,
        can_be_undone=change.can_be_undone,
        session=change.author,
        is_first_seen=revision.is_first_seen,
    )


def _route(change: Change) -> tuple[str, str] | None:
    if (before := change.record.before) and before.path != change.file:
        return before.path, change.file
    if change.kind is not ChangeKind.MOVED or not (old := change.old_entry) or not (new := change.new_entry):
        return None
    left, reached = titles_above(old), titles_above(new)
    origin = next((title for title in left if title not in reached), left[-1] if left else "the top")
    destination = next((title for title in reached if title not in left), reached[-1] if reached else "the top")
    return f"{change.file}: {origin}", destination


def with_words(changes: list[Change], search: str) -> list[Change]:
    """Return the changes whose text or file path contains every word of `search`."""
    if not (wanted := flat(search).split()):
        return changes
    texts = ((change, flat(f"{change.file} {change.entry.text}")) for change in changes)
    return [change for change, text in texts if all(word in text for word in wanted)]


def word_diff(old: str, new: str) -> list[tuple[Mark, str]]:
    before, after = diff_tokens(old), diff_tokens(new)
    if max(len(before), len(after)) > _MOST_TOKENS:
        before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    diff: list[tuple[Mark, str]] = []
    for tag, i, j, k, m in SequenceMatcher(str.isspace, before, after, autojunk=False).get_opcodes():
        gone, came = "".join(before[i:j]), "".join(after[k:m])
        diff += [(Mark.KEPT, gone)] if tag == "equal" else [(Mark.REMOVED, gone), (Mark.ADDED, came)]
    return [piece for piece in diff if piece[1]]


def changes_text(changes: list[Change]) -> str:
    """Return the output of `pmm changes`: a line for each change, under a line for its revision."""
    lines = []
    for _, group in groupby(changes, key=lambda change: id(change.revision)):
        together = list(group)
        revision = together[0].revision
        lines.append(f"\n{revision.day}  {revision.name}  {revision.message}")
        requests = dict.fromkeys(change.author.request for change in together if change.author)
        lines += [f"  asked   {request}" for request in requests if request]
        for change in together:
            text = shorten(" ".join(change.entry.text.split()), 200)
            id_to_restore = f"  [{change.id}]" if change.can_be_undone else ""
            lines.append(f"  {category(change):8}{change.file}: {text}{id_to_restore}")
    return "\n".join(lines).strip()
