"""What the user can do with a vault's snapshots."""

from pmm_desktop.problems import Stage, finish
from pmm_desktop.vault.vault import Vault


def record_snapshot(vault: Vault) -> str:
    """Returns the new snapshot's id, or an empty string if nothing has changed since the last one."""
    vault.need(Stage.FILES)
    return finish(vault.loader.take_snapshot())


def snapshot_size(vault: Vault) -> int:
    """The bytes that the snapshots take on disk."""
    return vault.store.size()


def purge_protected(vault: Vault) -> None:
    """Erase from snapshots and sessions all that seems protected, and the earlier names of protected files."""
    vault.need(Stage.HISTORY)
    vault.loader.purge_protected()


def deny_rename(vault: Vault, path: str) -> None:
    """Show the history of a note that seemed to have been renamed to a protected file, but was only deleted."""
    vault.need(Stage.HISTORY)
    vault.loader.deny_rename(path)


def drop_lost_text(vault: Vault, cap_mb: int | None = None) -> None:
    """Bring snapshots that are over their cap well under it, by dropping the oldest lost text of the busiest files."""
    vault.store.drop_lost_text((cap_mb or vault.preferences.snapshot_cap_mb) << 20, vault.layout.agent)
    vault.loader.erase_index()
