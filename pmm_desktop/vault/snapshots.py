"""What the user can do with a vault's snapshots."""

from pmm_desktop.problems import Stage, finish
from pmm_desktop.vault.vault import Vault


def record_snapshot(vault: Vault) -> str:
    """Take a snapshot of the vault and return its id, or "" if nothing has changed since the last one."""
    vault.need(Stage.FILES)
    return finish(vault.loader.take_snapshot())


def snapshot_size(vault: Vault) -> int:
    """The bytes that the snapshots take on disk."""
    return vault.store.size()


def purge_protected(vault: Vault) -> None:
    """Erase protected (never read) files from the snapshots and stored sessions, also under their former names."""
    vault.need(Stage.HISTORY)
    vault.loader.purge_protected()


def deny_rename(vault: Vault, path: str) -> None:
    """Record that the note at `path` was just deleted, not renamed to a protected file, so its history is shown."""
    vault.need(Stage.HISTORY)
    vault.loader.deny_rename(path)


def drop_lost_text(vault: Vault, cap_mb: int | None = None) -> None:
    """Shrink snapshots that exceed their size cap by dropping old versions, even the only copies of deleted text."""
    vault.store.drop_lost_text((cap_mb or vault.preferences.snapshot_cap_mb) << 20, vault.layout.agent)
    vault.loader.erase_index()
