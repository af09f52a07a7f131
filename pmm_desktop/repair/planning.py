"""Turn the repairs that the user asks for into one plan: each file's bytes before and after."""

import stat
from collections.abc import Sequence
from functools import partial, reduce
from operator import and_
from pathlib import PurePosixPath

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.agents.folder import folder_of
from pmm_desktop.changes.events import grouped
from pmm_desktop.history.changes import Change
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.repair import editing, indexing, restoring
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.preview import comparison_of
from pmm_desktop.repair.repairs import (
    AddToIndex,
    Delete,
    Edit,
    MendText,
    MoveSection,
    Plan,
    RemoveCredential,
    Repair,
    Restore,
)
from pmm_desktop.repair.revealing import with_real_text
from pmm_desktop.repair.writing import writer_of
from pmm_desktop.storage.undo_log import FileEdit, redacted
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.mending import as_utf8, mended
from pmm_desktop.vault.masking import credential_with_key, mask_for
from pmm_desktop.vault.vault import Vault

#: A plan with more parts than this is reported by their number.
_MOST_REPORTS = 3


def plan(vault: Vault, *repairs: Repair) -> Plan:
    """Return the edits that some repairs would make together, to be previewed, written and undone as one."""
    vault.need(Stage.CHANGES)
    mask, draft = mask_for(vault), Draft(vault.layout, writer_of(vault).read)
    for path in (repair.path for repair in repairs if isinstance(repair, MendText)):
        draft.put(path, as_utf8(draft.data(path) or b""))  # The other repairs can't read UTF-16.
    reports = [_make(vault, draft, repair) for repair in _combined(repairs)]
    edits = tuple(_with_modes(vault, edit, repairs) for edit in with_real_text(draft.edits, vault.layout.redaction))
    report = ". ".join(reports) if len(reports) <= _MOST_REPORTS else f"Made {len(repairs):,} fixes in {draft.where}"
    choices = tuple(dict.fromkeys(draft.choices))
    comparison = comparison_of(as_shown(vault, edits), mask)
    return Plan(report, edits, comparison, _over_the_limit(vault, draft), choices)


def as_shown(vault: Vault, edits: Sequence[FileEdit]) -> list[FileEdit]:
    """Return the edits for a preview, with `[forgotten]` in place of any text that the user had the app forget.

    The usual masking of credentials is not enough: a forgotten credential is no longer among those that it looks for.
    """
    return [redacted(edit, vault.layout.redaction.apply) for edit in edits]


def _combined(repairs: Sequence[Repair]) -> list[Repair]:
    """Combine all `Restore` repairs into one, and all `Delete` repairs into one for each value of `with_children`.

    Deletions go first, while their line numbers are still right.
    """
    combined: list[Repair] = []
    deletions = [repair for repair in repairs if isinstance(repair, Delete)]
    for with_children, alike in grouped(deletions, lambda deletion: deletion.with_children).items():
        places = dict.fromkeys(place for deletion in alike for place in deletion.places)
        combined.append(Delete(tuple(places), with_children))
    if restores := [repair for repair in repairs if isinstance(repair, Restore)]:
        changes = dict.fromkeys(change for restore in restores for change in restore.changes)
        combined.append(Restore(tuple(changes), tuple(key for restore in restores for key in restore.answers)))
    return [*combined, *dict.fromkeys(repair for repair in repairs if not isinstance(repair, Delete | Restore))]


def _make(vault: Vault, draft: Draft, repair: Repair) -> str:
    match repair:
        case Restore(ids, answers):
            return restoring.restore(vault, draft, _changes(vault, ids), answers)
        case Edit():
            return editing.edit(draft, repair)
        case Delete():
            return editing.delete(draft, repair)
        case AddToIndex(path):
            return indexing.add_to_index(draft, path, _index_for(vault, path))
        case MoveSection(heading):
            folder = vault.layout.agent.folder_for_notes(heading.file)
            return indexing.move_section(draft, heading, folder, partial(_is_free, vault))
        case RemoveCredential(key):
            credential = credential_with_key(vault, key)
            return editing.remove_credential(draft, {place.file: None for place in credential.now}, credential.secret)
        case MendText(path):
            draft.put(path, mended(draft.data(path) or b""))
            return f"Restored the text of {path}"


def _with_modes(vault: Vault, edit: FileEdit, repairs: Sequence[Repair]) -> FileEdit:
    """Return `edit` with permissions for a new file and its folders, as strict as those of the text's source file."""
    if edit.before is not None:
        return edit
    sources = [repair.heading.file for repair in repairs if isinstance(repair, MoveSection)] or [edit.path]
    mode = reduce(and_, (_mode_for(vault, path) for path in sources))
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


def _over_the_limit(vault: Vault, draft: Draft) -> str:
    texts = {edit.path: to_text(edit.after or b"") for edit in draft.edits}
    allowances = vault.layout.agent.allowances(
        {*vault.documents, *texts}, lambda path: texts[path] if path in texts else vault.text_of(path)
    )
    return " ".join(
        f"Afterwards {path} has {allowance.usage}, and lines {cut.first:,}–{cut.last:,} never reach the agent."
        for path, allowance in allowances.items()
        if path in texts and (cut := allowance.unloaded)
    )


def _changes(vault: Vault, ids: tuple[str, ...]) -> list[Change]:
    changes = vault.change_log.with_ids(wanted := {id_.strip().lower() for id_ in ids})
    if unknown := sorted(wanted - {change.id for change in changes}):
        raise PmmError(f"No change has the id {unknown[0]!r}. Its text may be back already; pmm changes lists the ids.")
    return changes


def _index_for(vault: Vault, path: str) -> str:
    indexes = filter(vault.layout.agent.is_index, vault.documents)
    if not (index := max((index for index in indexes if path.startswith(folder_of(index))), key=len, default="")):
        raise PmmError(f"There is no index above {path}.")
    return index


def _is_free(vault: Vault, path: str) -> bool:
    """Whether `path` is unused, even on a file system that ignores case, and a file there would be an ordinary note."""
    is_taken = any(path.lower() == other.lower() for other in vault.listing.files) or (vault.root / path).exists()
    is_special = vault.layout.role(path) not in (Role.MEMORY, Role.REFERENCE) or vault.layout.agent.is_index(path)
    return not (is_taken or is_special or vault.protection.protects(path))
