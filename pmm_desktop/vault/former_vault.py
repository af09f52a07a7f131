"""Erase the data that the app stored for a vault's `memory/` folder back when it opened that folder as a vault.

Opening that folder now opens its parent, so the old data can only be erased through the parent.
"""

import os
from contextlib import suppress
from pathlib import Path

from pmm_desktop.files.protection import Protection, configs_around
from pmm_desktop.files.roots import find_root
from pmm_desktop.history.sessions.store import SessionStore
from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folders import path_of
from pmm_desktop.storage.index import erase_index
from pmm_desktop.storage.proposals import ProposalStore
from pmm_desktop.storage.undo_log import UndoLog
from pmm_desktop.storage.vaults import VaultRecord, known_vaults


def purge_former(root: Path) -> None:
    """Erase protected (secret) files from the data kept when `memory/` was its own vault, and erase its old index."""
    if not (former := former_record(root)):
        return
    folder = path_of(former.uri)
    protection, snapshots = Protection(folder, configs_around(folder)), SnapshotStore(former.id, folder)
    if not snapshots.is_free_of(protection):
        snapshots.purge(protection, lambda *_: False)
    SessionStore(former.id).purge(protection.protects_exactly)
    with suppress(OSError, PmmError):  # The next look tries again.
        UndoLog(former.id).drop(lambda repair: any(map(protection.protects, repair.paths)))
        ProposalStore(former.id).drop(lambda proposal: any(map(protection.protects, proposal.named_files)))
    erase_index(former.id)


def erase_former_sessions(root: Path) -> None:
    if former := former_record(root):
        SessionStore(former.id).erase()
        erase_index(former.id)


def erase_former_snapshots(root: Path) -> None:
    if former := former_record(root):
        SnapshotStore(former.id, path_of(former.uri)).erase()
        UndoLog(former.id).erase()
        erase_index(former.id)


def former_record(root: Path) -> VaultRecord | None:
    for record in known_vaults():
        if (folder := path_of(record.uri)).parent == root and os.path.isdir(folder) and find_root(folder) == root:
            return record
    return None
