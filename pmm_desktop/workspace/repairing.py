"""A repair's way through a vault: from what the user asks for to a plan, and the writer that carries it out."""

import stat
from functools import partial, reduce
from operator import and_
from pathlib import PurePosixPath

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.agents.folder import folder_of
from pmm_desktop.changes.events import grouped
from pmm_desktop.files.settings import FILE_NAME, Settings, decode_settings
from pmm_desktop.history.changes import Change
from pmm_desktop.problems import PmmError
from pmm_desktop.repair import editing, indexing, restoring
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.lines import Lines
from pmm_desktop.repair.preview import comparison_of
from pmm_desktop.repair.repairs import (
    AddToIndex,
    Delete,
    Edit,
    FileEdit,
    MendText,
    MoveSection,
    Plan,
    RemoveCredential,
    Repair,
    Restore,
)
from pmm_desktop.repair.revealing import with_real_text
from pmm_desktop.repair.writer import Writer
from pmm_desktop.storage.redaction import Redaction
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.mending import mended
from pmm_desktop.workspace.derived import Derived
from pmm_desktop.workspace.vault import Vault


def writer_of(vault: Vault, redaction: Redaction | None = None) -> Writer:
    """`redaction` is what its undo log must be without, if that is more than has been forgotten so far."""
    layout = replace(vault.layout, redaction=redaction) if redaction else vault.layout
    return Writer(layout, vault.protection, vault.listing, vault.undo_log)


def plan(derived: Derived, repair: Repair) -> Plan:
    vault = derived.vault
    draft = Draft(vault.layout, writer_of(vault).read)
    match repair:
        case Restore(ids, answers):
            report = restoring.restore(draft, _changes(vault, ids), _past(derived), answers)
        case Edit():
            report = editing.edit(draft, repair)
        case Delete():
            report = editing.delete(draft, repair)
        case AddToIndex(path):
            report = indexing.add_to_index(draft, path, _index_for(vault, path))
        case MoveSection(heading):
            folder = vault.layout.agent.folder_for_notes(heading.path)
            report = indexing.move_section(draft, heading, folder, partial(_is_free, vault))
        case RemoveCredential(key):
            credential = derived.credential(key)
            report = editing.remove_credential(draft, {place.file: None for place in credential.now}, credential.secret)
        case MendText(path):
            draft.put(path, mended(draft.data(path) or b""))
            report = f"Restored the text of {path}"
    edits = tuple(_with_modes(vault, edit, repair) for edit in with_real_text(draft.edits, vault.layout.redaction))
    comparison = comparison_of(edits, derived.mask())
    return Plan(report, edits, comparison, _over_the_limit(vault, draft), tuple(dict.fromkeys(draft.choices)))


def write_settings(vault: Vault, before: Settings, after: Settings) -> None:
    """Unless the file no longer says `before`."""
    from pmm_desktop.files.settings_writer import with_settings  # Few runs need tomlkit, which is slow to import.

    writer = writer_of(vault)
    found = writer.read(FILE_NAME)
    if decode_settings(text := to_text(found or b"")) != before:
        raise PmmError(f"{FILE_NAME} was edited in the meantime, so it is left as it is.")
    lines = Lines.of(found or b"").rewritten(0, _lines_of(text), _lines_of(with_settings(text, after)))
    writer.apply_for_good([FileEdit(FILE_NAME, found, lines.data)])


def _lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _with_modes(vault: Vault, edit: FileEdit, repair: Repair) -> FileEdit:
    """A new file, and the folders that it needs, are as private as its text was."""
    if edit.before is not None:
        return edit
    mode = _mode_for(vault, repair.heading.path if isinstance(repair, MoveSection) else edit.path)
    missing = (folder for folder in PurePosixPath(edit.path).parents if not (vault.root / folder).exists())
    # Where a folder's own mode is unknown, whoever may read the note may enter it.
    usual = mode | (mode & 0o444) >> 2
    folder_mode = reduce(and_, (vault.store.mode_of(f"{folder}/") or usual for folder in missing), 0o777)
    return replace(edit, mode=mode, folder_mode=folder_mode | stat.S_IRWXU)


def _mode_for(vault: Vault, path: str) -> int:
    """The one that a note has or last had. Where that is unknown, it is as private as any note near it."""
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


def _past(derived: Derived) -> restoring.Past:
    lost = grouped(derived.forgotten(), lambda change: (change.revision.id, change.file))
    return restoring.Past(derived.vault.history, derived.vault.renames.current_name, lost)


def _index_for(vault: Vault, path: str) -> str:
    above = (
        index for index in filter(vault.layout.agent.is_index, vault.documents) if path.startswith(folder_of(index))
    )
    if not (index := max(above, key=len, default="")):
        raise PmmError(f"There is no index above {path}.")
    return index


def _is_free(vault: Vault, path: str) -> bool:
    """Whether a new file there would be an ordinary note, on a file system that ignores case too."""
    is_taken = any(path.lower() == other.lower() for other in vault.listing.files) or (vault.root / path).exists()
    is_special = vault.layout.role(path) not in (Role.MEMORY, Role.REFERENCE) or vault.layout.agent.is_index(path)
    return not (is_taken or is_special or vault.protection.protects(path))
