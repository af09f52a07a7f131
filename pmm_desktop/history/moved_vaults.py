"""Recognise a vault that was moved to another disk or restored elsewhere, by comparing it with its last snapshot."""

from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from pmm_desktop.agents.agent import is_outside
from pmm_desktop.files.documents import blob_id
from pmm_desktop.files.scan import Listing, read_bytes
from pmm_desktop.history.repository import MissingObjectError
from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.probing import map_with_timeout
from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folders import snapshots_folder
from pmm_desktop.storage.migrations import uri_of_unlisted_vault
from pmm_desktop.storage.vaults import VaultRecord, first_record, is_gone

#: At least this share of the files, in both the folder and the snapshot, must be identical.
_MIN_SHARED = 0.5
_EMPTY = blob_id(b"")


def find_moved(root: Path, list_files: Callable[[], Listing], known: list[VaultRecord]) -> VaultRecord | None:
    """Return the vault that was probably moved to `root`: its folder is gone and its last snapshot matches. Or None."""
    records = {record.id: record for record in known}
    own = first_record(root).id
    if own not in records and SnapshotStore(own, root).exists:
        return None
    stores = {}
    for folder in sorted(snapshots_folder().glob("*.git")):
        with suppress(PmmError):
            store = SnapshotStore(folder.stem, root)
            if record := records.get(folder.stem):
                stores[record] = store
            elif (manifest := store.manifest()) and (uri := uri_of_unlisted_vault(manifest.vault)):
                stores[VaultRecord(folder.stem, uri)] = store
    # If a vault's folder still exists, `root` can only be a copy of it.
    orphans = [(stores[record], record) for record, has_gone in map_with_timeout(is_gone, stores).items() if has_gone]
    listing = list_files() if orphans else Listing()
    shares = [(_share_in_common(store, listing), record) for store, record in orphans]
    share, record = max(shares, key=lambda pair: pair[0], default=(0, None))
    return record if share >= _MIN_SHARED else None


def _share_in_common(store: SnapshotStore, listing: Listing) -> float:
    ours = {path: file for path, file in listing.files.items() if file.stamp.size and not is_outside(path)}
    with suppress(PmmError, MissingObjectError, OSError):
        if repository := store.open():
            with closing(repository):
                theirs = {path: blob for path, blob in repository.latest_notes().items() if blob != _EMPTY}
            same = sum(blob_id(read_bytes(ours[path].location)) == theirs[path] for path in ours.keys() & theirs.keys())
            return same / max(len(ours), len(theirs), 1)
    return 0
