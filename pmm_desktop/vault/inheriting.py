"""Carry a project's history over from the vault that recorded it before.

That is the project's own folder until the agent first keeps memory for it, or the memory folder that the project had
before it was moved or renamed.
"""

from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from pmm_desktop.agents.claude_projects import encoded_project, is_copy, is_gone
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.projects import main_vault
from pmm_desktop.history.repository import MissingObjectError
from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folders import path_of
from pmm_desktop.storage.index import erase_index
from pmm_desktop.storage.preferences import Preferences, update_preferences
from pmm_desktop.storage.proposals import ProposalStore
from pmm_desktop.storage.undo_log import UndoLog
from pmm_desktop.storage.vaults import VaultRecord, has_snapshots, known_vaults, save_record
from pmm_desktop.text.decoding import to_text


def inherit(layout: Layout, record: VaultRecord) -> bool:
    """Take over the snapshots, forgotten text and preferences of the vault's predecessors. Return whether it had any.

    Raises PmmError.
    """
    earlier = list(_predecessors(layout, record))
    for other in earlier:
        store = SnapshotStore(other.id, path_of(other.uri))
        record = replace(
            record,
            redaction=record.redaction.joined(other.redaction),
            earlier_names=(*record.earlier_names, *other.earlier_names),
        )
        save_record(record)  # What must not be read is known before any of it is here.
        update_preferences(partial(Preferences.with_vault_inherited, old=other.uri, root=layout.root))
        SnapshotStore(record.id, layout.root).inherit(store)
        save_record(record := replace(record, inherited=(*record.inherited, other.id)))
        erase_index(record.id)
        if other.has_only_sources:  # It can't be opened any more, so nothing could be forgotten in it.
            store.erase()
            UndoLog(other.id).erase()
            ProposalStore(record.id).take_over(ProposalStore(other.id))
            erase_index(other.id)
    return bool(earlier)


def _predecessors(layout: Layout, record: VaultRecord) -> Iterator[VaultRecord]:
    root, project = layout.root, layout.project
    if not project or project == root:
        return
    for other in known_vaults():
        if path_of(other.uri) == project:
            is_earlier = other.has_only_sources and has_snapshots(other) and main_vault(project) == root
        else:
            is_earlier = (
                other.id not in record.inherited and _is_stranded_beside(other, root) and _came_from(other, layout)
            )
        if is_earlier:
            yield other


def _is_stranded_beside(other: VaultRecord, root: Path) -> bool:
    folder = path_of(other.uri)
    encoded = encoded_project(folder) if folder != root and folder.parent.parent == root.parent.parent else ""
    return bool(encoded) and has_snapshots(other) and is_gone(encoded)


def _came_from(other: VaultRecord, layout: Layout) -> bool:
    """Whether the vault has the notes of another's last snapshot. That one's folder may be empty by now."""
    with suppress(PmmError, MissingObjectError):
        if repository := SnapshotStore(other.id, path_of(other.uri)).open():
            with closing(repository):
                files = repository.latest_notes()
                index = to_text(repository.read(files["MEMORY.md"]) or b"") if "MEMORY.md" in files else ""
            return is_copy(files, index, layout.root)
    return False
