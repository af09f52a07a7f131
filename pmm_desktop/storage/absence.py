"""Tell whether a vault that is missing from its path was deleted, rather than renamed or on an unmounted disk."""

import os
from contextlib import suppress
from pathlib import Path

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folder_mark import renamed_folder
from pmm_desktop.storage.folders import path_of
from pmm_desktop.storage.vaults import VaultRecord, has_snapshots, is_gone, is_unmounted, known_vaults


def is_deleted(record: VaultRecord) -> bool:
    """Return whether the vault's folder was deleted from a mounted disk, and has snapshots to restore it from."""
    if not (record.mark and is_gone(record) and has_snapshots(record)) or is_unmounted(record):
        return False
    return not renamed_folder(path_of(record.uri), record.mark)


def deleted_vault(root: Path) -> VaultRecord | None:
    """Return the record of the vault that was at `root`, if that vault was deleted and can be restored."""
    if not os.path.lexists(root):
        with suppress(PmmError):  # A list of vaults that can't be read is reported when any other vault is opened.
            here = (record for record in known_vaults() if record.uri == root.as_uri())
            return next(filter(is_deleted, here), None)
    return None
