"""Erase the app's own data on a vault: stored sessions, snapshots, or everything. The vault's folder is not touched."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pmm_desktop.history.sessions.store import SessionStore
from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.problems import PmmError
from pmm_desktop.storage.alert_log import alert_log_path
from pmm_desktop.storage.folders import cache_folder, make_private
from pmm_desktop.storage.index import erase_index
from pmm_desktop.storage.positions import position_files
from pmm_desktop.storage.preferences import update_preferences
from pmm_desktop.storage.proposals import ProposalStore
from pmm_desktop.storage.undo_log import UndoLog
from pmm_desktop.storage.vaults import known_vaults, path_id
from pmm_desktop.vault.former_vault import erase_former_sessions, erase_former_snapshots, former_record
from pmm_desktop.vault.vault import Vault


def transcript_size(vault: Vault) -> int:
    """Return the size in bytes of the data that the app has stored from the agent's transcripts."""
    return vault.transcripts.store.size()


def erase_transcripts(vault: Vault) -> None:
    """Erase the data kept from transcripts, and the index. Turn transcript reading off, so the data stays gone."""
    root = vault.root
    update_preferences(lambda stored: stored.with_vault(root, transcripts=False))
    vault.transcripts.store.erase()
    vault.loader.erase_index()
    erase_former_sessions(root)


def erase_snapshots(vault: Vault) -> None:
    """Erase the snapshots and all that may hold their text: the index, undo log, decided proposals and queries."""
    root, had_queries = vault.root, bool(vault.own_preferences.recent_queries)
    vault.store.erase()
    vault.undo_log.erase()
    vault.proposals.drop(lambda proposal: not proposal.is_waiting)
    vault.loader.erase_index()
    erase_former_snapshots(root)
    if had_queries:
        update_preferences(lambda stored: stored.with_vault(root, recent_queries=()))


def remove_vault(root: Path) -> None:
    """Hide a vault, reset its preferences and erase the app's stores for it. The vault's own files are not touched.

    Its `VaultRecord` stays, because that says which text the user asked the app to forget.
    """
    update_preferences(lambda stored: stored.with_vault_removed(root))
    with suppress(OSError):  # Then nothing else can be written there either.
        make_private(_removal_mark(root).parent)
        _removal_mark(root).write_bytes(os.urandom(8))
    erase_stores(root)


@contextmanager
def erasing_if_removed(root: Path) -> Iterator[None]:
    """Wrap work on a vault. If another process removes the vault meanwhile, what the work stored is erased too."""
    before = _last_removal(root)
    try:
        yield
    finally:
        if _last_removal(root) not in (before, b""):
            erase_stores(root)


def _last_removal(root: Path) -> bytes:
    with suppress(OSError):
        return _removal_mark(root).read_bytes()
    return b""


def _removal_mark(root: Path) -> Path:
    return cache_folder() / "removals" / path_id(root)


def erase_stores(root: Path) -> None:
    """Erase a vault's snapshots, sessions, undo log, proposals, index, alerts and node positions."""
    records, former = known_vaults(), former_record(root)
    ids = [record.id for record in records if record.uri == root.as_uri() or record == former]
    if all(record.id != path_id(root) for record in records):  # Release 1.0 kept snapshots, and no records.
        ids.append(path_id(root))
    for vault_id in ids:
        for store in (SnapshotStore(vault_id, root), SessionStore(vault_id), UndoLog(vault_id)):
            store.erase()
        ProposalStore(vault_id).erase()
        erase_index(vault_id)
        for file in (alert_log_path(vault_id), *position_files(vault_id)):
            try:
                file.unlink(missing_ok=True)
            except OSError as error:
                raise PmmError(f"{file} can't be erased: {error.strerror}.") from error
