"""Erase all that the app keeps of a vault. Its folder is left alone, and need not be there."""

from pathlib import Path

from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.undo_log import UndoLog
from pmm_desktop.review.alerts import alert_log_path
from pmm_desktop.sessions.store import SessionStore
from pmm_desktop.storage.index import Index
from pmm_desktop.storage.positions import position_files
from pmm_desktop.storage.preferences import update_preferences
from pmm_desktop.storage.vaults import known_vaults, path_id
from pmm_desktop.workspace.former_vault import former_record


def remove_vault(root: Path) -> None:
    """Its record stays. That has no text, and keeps what was to be forgotten from being read if it is opened again."""
    update_preferences(lambda stored: stored.with_vault_removed(root))
    records, former = known_vaults(), former_record(root)
    ids = [record.id for record in records if record.uri == root.as_uri() or record == former]
    if all(record.id != path_id(root) for record in records):  # Release 1.0 kept snapshots, and no records.
        ids.append(path_id(root))
    for vault_id in ids:
        for store in (SnapshotStore(vault_id, root), SessionStore(vault_id), UndoLog(vault_id), Index(vault_id, "")):
            store.erase()
        for file in (alert_log_path(vault_id), *position_files(vault_id)):
            try:
                file.unlink(missing_ok=True)
            except OSError as error:
                raise PmmError(f"{file} can't be erased: {error.strerror}.") from error
