"""What the user can do with a vault's snapshots."""

from pmm_desktop.problems import Stage, finish
from pmm_desktop.vault.vault import Vault


def record_snapshot(vault: Vault) -> str:
    """Take a snapshot of the vault and return its id, or "" if nothing has changed since the last one."""
    vault.need(Stage.FILES)
    snapshot = finish(vault.loader.take_snapshot())
    vault.loader.snapshot_shared_files()
    return snapshot


def snapshot_size(vault: Vault) -> int:
    """The bytes that the snapshots take on disk."""
    return vault.store.size()


def purge_protected(vault: Vault) -> None:
    """Erase secret files, also under their earlier names, from snapshots and stored sessions. Erase the whole index."""
    vault.need(Stage.HISTORY)
    vault.loader.purge_protected()


def deny_rename(vault: Vault, path: str) -> None:
    """Overrule the app's guess that `path` was renamed to a protected (secret) file, so its history is shown."""
    vault.need(Stage.HISTORY)
    vault.loader.deny_rename(path)


def drop_lost_text(vault: Vault, cap_mb: int | None = None) -> None:
    """Shrink the snapshots to their size cap, even if that drops the only copy of deleted text. Erase the index."""
    vault.store.drop_lost_text((cap_mb or vault.preferences.snapshot_cap_mb) << 20, vault.layout.agent)
    vault.loader.erase_index()
