"""Turn the repairs that the user asks for into one plan: each file's bytes before and after."""

import stat
from collections.abc import Sequence
from functools import reduce
from operator import and_
from pathlib import PurePosixPath

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.agents.folder import folder_of
from pmm_desktop.changes.events import grouped
from pmm_desktop.history.changes import Change
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.repair import (
    above_cut,
    accepting,
    editing,
    indexing,
    moving,
    notes,
    restoring,
    rewriting,
    shortening,
    transferring,
)
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.preview import comparison_of
from pmm_desktop.repair.repairs import (
    Accept,
    AddNote,
    AddToGlobal,
    AddToIndex,
    ArchiveLines,
    ArchiveNote,
    CorrectFact,
    Delete,
    DeleteNote,
    Edit,
    MendText,
    MoveAboveCut,
    MoveSection,
    Plan,
    Remember,
    RemoveCredential,
    RenameNote,
    Repair,
    Restore,
    Rewrite,
    ShortenIndexLines,
    SingleRepair,
    TakeNotes,
    Together,
)
from pmm_desktop.repair.revealing import with_real_text
from pmm_desktop.repair.writing import writer_of
from pmm_desktop.storage.undo_log import FileEdit, redacted
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.mending import as_utf8, mended
from pmm_desktop.text.phrasing import count
from pmm_desktop.vault.masking import credential_with_key, mask_for
from pmm_desktop.vault.vault import Vault

#: A plan with more parts than this is reported by their number.
_MOST_REPORTS = 3


def plan(vault: Vault, *wanted: Repair) -> Plan:
    """Return the edits that some repairs would make together, to be previewed, written and undone as one."""
    vault.need(Stage.CHANGES)
    repairs = [one for repair in wanted for one in (repair.repairs if isinstance(repair, Together) else [repair])]
    mask, draft = mask_for(vault), Draft(vault.layout, writer_of(vault).read)
    for path in (repair.path for repair in repairs if isinstance(repair, MendText)):
        draft.put(path, as_utf8(draft.data(path) or b""))  # The other repairs can't read UTF-16.
    reports = [carry_out(vault, draft, repair) for repair in _combined(repairs)]
    reports += delete_emptied_notes(vault, draft)
    real_edits = with_real_text(draft.edits, vault.layout.redaction)
    edits = tuple(_with_modes(vault, edit, draft.origins.get(edit.path, edit.path)) for edit in real_edits)
    report = ". ".join(reports) if len(reports) <= _MOST_REPORTS else f"Made {len(repairs):,} fixes in {draft.where}"
    choices = tuple(dict.fromkeys(draft.choices))
    comparison = comparison_of(as_shown(vault, edits), mask, draft.moves)
    warning = " ".join([*draft.warnings, *_over_the_limit(vault, draft)])
    accepted = tuple(repair for repair in repairs if isinstance(repair, Accept))
    return Plan(report, edits, comparison, warning, choices, accepted)


def note_source(vault: Vault, path: str) -> Rewrite:
    """Return a note as it is now, for the editor: a `Rewrite` that changes nothing until its text is replaced."""
    vault.need(Stage.FILES)
    version = Draft(vault.layout, writer_of(vault).read).version(path)
    return Rewrite(path, version.lines.data, rewriting.editable_text(version))


def as_shown(vault: Vault, edits: Sequence[FileEdit]) -> list[FileEdit]:
    """Return the edits for a preview, with `[forgotten]` in place of any text that the user had the app forget.

    The usual masking of credentials is not enough: a forgotten credential is no longer among those that it looks for.
    """
    return [redacted(edit, vault.layout.redaction.apply) for edit in edits]


def _combined(repairs: Sequence[SingleRepair]) -> list[SingleRepair]:
    """Combine all `Restore` repairs into one, and all `Delete` repairs into one for each value of `with_children`.

    Deletions of lines go first, while their line numbers are still right. Notes are archived last, since that
    rewrites the links in lines which other repairs look for.
    """
    combined: list[SingleRepair] = []
    deletions = [repair for repair in repairs if isinstance(repair, Delete)]
    for with_children, alike in grouped(deletions, lambda deletion: deletion.with_children).items():
        places = dict.fromkeys(place for deletion in alike for place in deletion.places)
        combined.append(Delete(tuple(places), with_children))
    if restores := [repair for repair in repairs if isinstance(repair, Restore)]:
        changes = dict.fromkeys(change for restore in restores for change in restore.changes)
        combined.append(Restore(tuple(changes), tuple(key for restore in restores for key in restore.answers)))
    others = dict.fromkeys(repair for repair in repairs if not isinstance(repair, Delete | Restore))
    return [*combined, *sorted(others, key=lambda repair: isinstance(repair, ArchiveNote))]


def carry_out(vault: Vault, draft: Draft, repair: SingleRepair) -> str:
    """Make one repair in the draft, and return a report."""
    match repair:
        case Restore(ids, answers):
            return restoring.restore(vault, draft, _changes(vault, ids), answers)
        case Edit():
            return editing.edit(draft, repair)
        case CorrectFact(edits):
            for edit in edits:
                editing.edit(draft, edit)
            return f"Corrected {count(len(edits), 'line')} in {draft.where}"
        case Delete():
            return editing.delete(draft, repair)
        case AddToIndex(path):
            if not (index := indexing.index_above(vault, path)):
                raise PmmError(f"There is no index above {path}.")
            return indexing.add_to_index(draft, path, index)
        case MoveSection():
            return moving.move_section(vault, draft, repair)
        case ArchiveLines(places):
            return moving.archive_lines(vault, draft, places)
        case ShortenIndexLines(lines):
            return shortening.shorten_index_lines(draft, lines)
        case MoveAboveCut(place):
            return above_cut.move_above_cut(vault, draft, place)
        case RemoveCredential(key):
            credential = credential_with_key(vault, key)
            return editing.remove_credential(draft, {place.file: None for place in credential.now}, credential.secret)
        case MendText(path):
            draft.put(path, mended(draft.data(path) or b""))
            return f"Restored the text of {path}"
        case Accept():
            return accepting.accept(vault, draft, repair)
        case Rewrite():
            return rewriting.rewrite(vault, draft, repair)
        case AddNote(title, text):
            return notes.add_note(vault, draft, title, text)
        case Remember(text):
            return notes.remember(vault, draft, text)
        case RenameNote(path, name, title):
            return notes.rename_note(vault, draft, path, name, " ".join(title.split()))
        case ArchiveNote(path):
            return notes.archive_note(vault, draft, path)
        case TakeNotes(copies):
            return transferring.take_notes(vault, draft, copies)
        case AddToGlobal(text):
            return transferring.add_to_global(vault, draft, text)
        case DeleteNote(path):
            return notes.delete_note(vault, draft, path)


def delete_emptied_notes(vault: Vault, draft: Draft) -> list[str]:
    """Delete the notes that the repairs left blank, or the index would still lead to them. A loaded file stays."""
    emptied = [
        edit.path for edit in draft.edits if edit.before and edit.after is not None and not to_text(edit.after).strip()
    ]
    ordinary = (
        path for path in emptied if vault.role(path) is not Role.LOADED and not (vault.root / path).is_symlink()
    )
    return [notes.delete_note(vault, draft, path) for path in ordinary]


def _with_modes(vault: Vault, edit: FileEdit, origin: str) -> FileEdit:
    """Return `edit` with permissions for a new file and its folders, as strict as those of its text's `origin`."""
    if edit.before is not None:
        return edit
    mode = _mode_for(vault, origin)
    missing = (folder for folder in PurePosixPath(edit.path).parents if not (vault.root / folder).exists())
    # Where a folder's own mode is unknown, whoever may read the note may enter it.
    usual = mode | (mode & 0o444) >> 2
    folder_mode = reduce(and_, (vault.store.mode_of(f"{folder}/") or usual for folder in missing), 0o777)
    return replace(edit, mode=mode, folder_mode=folder_mode | stat.S_IRWXU)


def _mode_for(vault: Vault, path: str) -> int:
    files = vault.listing.files
    if known := files[path].mode if path in files else vault.store.mode_of(path):
        return known
    near = [file for other, file in files.items() if folder_of(other) == folder_of(path)] or files.values()
    return reduce(and_, (file.mode for file in near), 0o666 if near else 0) | stat.S_IRUSR | stat.S_IWUSR


def _over_the_limit(vault: Vault, draft: Draft) -> list[str]:
    texts = {edit.path: to_text(edit.after or b"") for edit in draft.edits}
    allowances = vault.layout.allowances(
        {*vault.documents, *texts}, lambda path: texts[path] if path in texts else vault.text_of(path)
    )
    return [
        f"Afterwards {path} has {allowance.usage}, and lines {cut.first:,}–{cut.last:,} never reach the agent."
        for path, allowance in allowances.items()
        if path in texts and (cut := allowance.unloaded)
    ]


def _changes(vault: Vault, ids: tuple[str, ...]) -> list[Change]:
    changes = vault.change_log.with_ids(wanted := {id_.strip().lower() for id_ in ids})
    if unknown := sorted(wanted - {change.id for change in changes}):
        raise PmmError(f"No change has the id {unknown[0]!r}. Its text may be back already; pmm changes lists the ids.")
    return changes
