"""Plan how to undo changes from the vault's history: removals, edits, and moves to another file."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from pmm_desktop.changes.events import grouped
from pmm_desktop.changes.removals import changes_of, gone
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.counterparts import Counterparts
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.reinstating import Wanted, reinstated
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.storage.redaction import MARK
from pmm_desktop.text.mending import salvaged
from pmm_desktop.text.parsing.entry import CAPTIONS, Kind
from pmm_desktop.text.phrasing import count
from pmm_desktop.vault.vault import Vault


def restore(vault: Vault, draft: Draft, changes: Sequence[Change], answers: Collection[str]) -> str:
    """Add to `draft` the edits that undo `changes`, and return a report. A heading comes back with its lost entries.

    `changes` must be oldest first. They are undone newest first, so each meets roughly the text that it produced.
    """
    for change in reversed(changes):
        if not change.can_be_undone:
            raise PmmError(f"Change {change.id} took nothing out of {change.file}, so there is nothing to put back.")
    groups = grouped(reversed(changes), lambda change: (change.revision.id, change.origin))
    missing = grouped(changes_of(gone(vault)), lambda change: (change.revision.id, change.file))
    for (revision, path), group in groups.items():
        if (data := vault.history.read(path, group[0].revision.base)) is None:
            raise PmmError(f"That version of {path} is no longer to be had.")
        name, old = vault.renames.current_name(path), draft.parsed(path, salvaged(data))
        for file in {name, *(vault.renames.current_name(change.file) for change in group)}:
            draft.salvage(file)
        lost = {change.id: change for change in missing.get((revision, path), ())}
        for change in group:
            lost.pop(change.id, None)
        group += (under := _under_headings(group, lost.values(), old))
        if not draft.data(name) and len(under) == len(lost) and MARK not in data:
            draft.put(name, data)
        else:
            _restore_from(vault, draft, old, group, answers)
    if not (edits := draft.edits):
        raise PmmError("That text is back already.")
    if all(edit.before is None for edit in edits):
        return f"Restored {draft.where}"
    changes = [change for group in groups.values() for change in group]
    if all(change.kind is ChangeKind.EDITED for change in changes):
        return f"Took back {count(len(changes), 'edit')} in {draft.where}"
    said = sum(change.record.entry_kind not in CAPTIONS for change in changes) or len(changes)
    return f"Restored {count(said, 'line')} to {draft.where}"


def _under_headings(wanted: list[Change], others: Iterable[Change], old: FileVersion) -> list[Change]:
    removals = (change.record for change in wanted if change.kind is ChangeKind.REMOVED)
    headings = (old.position_of(record.line) for record in removals if record.entry_kind is Kind.HEADING)
    inside = {at for heading in headings if heading is not None for at in old.outline.inside(heading)}
    return [change for change in others if old.position_of(change.record.line) in inside]


def _restore_from(
    vault: Vault, draft: Draft, old: FileVersion, changes: list[Change], answers: Collection[str]
) -> None:
    """Add to `draft` the edits that undo `changes`, which were all made to the file version `old`.

    An entry that was both edited and moved gets its old text back in its new file, if it is still found there.
    """
    name = vault.renames.current_name(old.path)
    by_file: dict[str, Wanted] = defaultdict(Wanted)
    # An edit that cut text is listed as two changes. The whole edit is handled last, so that it overrides the cut.
    for change in sorted(changes, key=lambda change: change.kind is ChangeKind.EDITED):
        entry = change.old_entry
        assert entry
        last_line = entry.line if change.record.part else entry.last_line
        if not (positions := old.positions_in(range(entry.line - 1, last_line))):
            raise PmmError(f"That version of {old.path} is no longer to be had.")
        if change.kind is ChangeKind.EDITED or change.record.part:
            wanted, at = by_file[vault.renames.current_name(change.file)], positions[0]
            wanted.edited[at] = change.new_entry or old.entries[at]
            wanted.parts.pop(at, None)
            wanted.parts.update({at: change.record.part} if change.record.part else {})
            positions = positions[1:]
        by_file[name].lost.update(positions)
    at_home = by_file.pop(name)
    for path, wanted in by_file.items():
        found = _edited_in(draft, path, old, wanted)
        at_home.lost.update(wanted.edited.keys() - found.edited.keys())
        _reinstate(draft, path, old, found, answers)
    _reinstate(draft, name, old, at_home, answers)


def _edited_in(draft: Draft, path: str, old: FileVersion, wanted: Wanted) -> Wanted:
    """Narrow the edits to undo, `wanted.edited`, to the entries of `old` that have a match in the file at `path`."""
    kept = Counterparts(old, draft.version(path), edited=wanted.edited).kept if draft.data(path) is not None else {}
    return replace(wanted, edited={at: entry for at, entry in wanted.edited.items() if at in kept})


def _reinstate(draft: Draft, path: str, old: FileVersion, wanted: Wanted, answers: Collection[str]) -> None:
    if wanted.lost or wanted.edited:
        if draft.data(path):
            now = draft.version(path)
        else:
            now = replace(old.changed_to(b""), path=path, lines=replace(old.lines, all=[]))
        data, choices = reinstated(old, now, wanted, answers)
        draft.put(path, data)
        draft.choices += choices
