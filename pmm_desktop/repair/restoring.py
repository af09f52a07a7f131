"""Plan the undoing of changes that history knows: removals, edits, and moves to another file."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.history.closest import closest_pairs
from pmm_desktop.history.history import History
from pmm_desktop.parsing.entry import CAPTIONS, Entry, Kind
from pmm_desktop.parsing.identity import entry_id
from pmm_desktop.parsing.outline import end_of
from pmm_desktop.parsing.words import count, words
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.lines import Lines, Splice
from pmm_desktop.repair.placing import SAME_ENTRY, with_restored
from pmm_desktop.repair.version import FileVersion


class Past(Struct, frozen=True):
    history: History
    #: The name that a file has today.
    current_name: Callable[[str], str]
    #: By a revision's id and a file, the changes by which it lost what is still forgotten.
    lost: Mapping[tuple[str, str], list[Change]]


def restore(draft: Draft, changes: Sequence[Change], past: Past) -> str:
    """`changes` come oldest first. The newest is undone first, so that each finds the file much as it left it."""
    groups: dict[tuple[str, str], list[Change]] = defaultdict(list)
    for change in reversed(changes):
        if not change.can_be_undone:
            raise PmmError(f"Change {change.id} took nothing out of {change.file}, so there is nothing to put back.")
        groups[change.revision.id, change.origin].append(change)
    for (revision, path), its in groups.items():
        if (data := past.history.read(path, its[0].revision.base)) is None:
            raise PmmError(f"That version of {path} is no longer to be had.")
        name, old = past.current_name(path), FileVersion.of(path, data, past.history.layout.agent.dialect(path))
        lost = {change.id: change for change in past.lost.get((revision, path), ())}
        for change in its:
            lost.pop(change.id, None)
        its += (under := _under_headings(its, lost.values(), old))
        if draft.data(name) is None and len(under) == len(lost):
            draft.put(name, data)
        else:
            _restore_from(draft, old, name, its, past)
    if not (edits := draft.edits):
        raise PmmError("That text is back already.")
    if all(edit.before is None for edit in edits):
        return f"Restored {draft.where}"
    changes = [change for its in groups.values() for change in its]
    if all(change.kind is ChangeKind.EDITED for change in changes):
        return f"Took back {count(len(changes), 'edit')} in {draft.where}"
    said = sum(change.record.entry_kind not in CAPTIONS for change in changes) or len(changes)
    return f"Restored {count(said, 'entry', 'entries')} to {draft.where}"


def _under_headings(wanted: list[Change], others: Iterable[Change], old: FileVersion) -> list[Change]:
    """A heading brings back what was lost with it."""
    headings = {
        it.record.line for it in wanted if it.kind is ChangeKind.REMOVED and it.record.entry_kind is Kind.HEADING
    }
    sections = [old.span(at, end_of(old.entries, at) - 1) for at, it in enumerate(old.entries) if it.line in headings]
    lines = {line + 1 for section in sections for line in section}
    return [change for change in others if change.record.line in lines]


def _restore_from(draft: Draft, old: FileVersion, name: str, changes: list[Change], past: Past) -> None:
    position_at = {line: at for at, it in enumerate(old.entries) for line in range(it.line, it.last_line + 1)}
    wanted: set[int] = set()
    rewritten: dict[str, dict[int, Change]] = defaultdict(dict)
    for change in sorted(changes, key=lambda change: change.kind is ChangeKind.EDITED):
        entry = change.old_entry
        assert entry
        if (at := position_at.get(entry.line)) is None:
            raise PmmError(f"That version of {old.path} is no longer to be had.")
        if change.kind is ChangeKind.EDITED or change.record.part:
            rewritten[past.current_name(change.file)][at] = change
        else:
            wanted.add(at)
    for path, its in rewritten.items():
        wanted |= its.keys() if draft.data(path) is None else _take_back(draft, draft.version(path), old, its)
    if wanted:
        is_there = draft.data(name) is not None
        now = draft.version(name) if is_there else FileVersion(name, replace(old.lines, all=[]), [])
        draft.put(name, with_restored(now, old, wanted).data)


def _take_back(draft: Draft, now: FileVersion, old: FileVersion, changes: Mapping[int, Change]) -> set[int]:
    """Put old entries in place of what they became. Returns the positions of those that have gone since."""
    ids, splices, gone, taken = list(map(entry_id, now.entries)), [], set(), set[int]()
    for at, change in changes.items():
        entry, was = old.entries[at], old.span(at, at)
        if change.record.part and any(change.record.part in its.text for its in now.entries):
            continue
        if (found := _successor(change.new_entry or entry, now, ids, taken)) is None:
            gone.add(at)
            continue
        taken.add(found)
        span = now.span(found, found)
        if change.record.part and not set(words(now.entries[found].text)) <= set(words(entry.text)):
            # The edit added something too, which is not this change's to take away.
            splices.append(Splice(span.stop, span.stop, _continuing(now.lines, change.record.part, entry)))
        else:
            splices.append(Splice(span.start, span.stop, now.lines.taken_from(old.lines, was.start, was.stop)))
    draft.put(now.path, now.lines.spliced(splices).data)
    return gone


def _successor(entry: Entry, now: FileVersion, ids: list[int], taken: Container[int]) -> int | None:
    """The position of the entry with the same text, or else of the one that is most like it."""
    wanted, free = entry_id(entry), [at for at in range(len(ids)) if at not in taken]
    if same := [at for at in free if ids[at] == wanted]:
        return min(same, key=lambda at: abs(now.entries[at].line - entry.line))
    free = [at for at in free if now.entries[at].kind is entry.kind]
    alike = closest_pairs([words(entry.text)], [words(now.entries[at].text) for at in free], SAME_ENTRY)
    begun = (at for at in free if len(text := now.entries[at].text) < len(entry.text) and text in entry.text)
    return free[alike[0][1]] if alike else next(begun, None)


def _continuing(lines: Lines, text: str, entry: Entry) -> list[bytes]:
    """Text as further lines of an entry, indented as its own further lines were."""
    second = entry.text.partition("\n")[2]
    indent = second[: len(second) - len(second.lstrip(" \t"))]
    return lines.written(line if line[:1].isspace() else indent + line for line in text.split("\n"))
