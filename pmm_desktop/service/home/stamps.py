"""Tell which vaults have changed, without opening a file or starting a worker."""

from pathlib import Path

from pmm_desktop.files.layout import Layout
from pmm_desktop.files.scan import scan
from pmm_desktop.probing import map_with_timeout
from pmm_desktop.service.home.listing import ListedVault, Reach


def vault_stamps(vaults: list[ListedVault]) -> dict[Path, int]:
    """Map each vault's root to a hash that changes when its notes do. Skips hidden, missing or unresponsive vaults."""
    roots = (vault.root for vault in vaults if vault.reach is Reach.THERE and not vault.is_hidden)
    return map_with_timeout(_stamp, roots)


def _stamp(root: Path) -> int:
    return hash(tuple((path, file.stamp) for path, file in scan(Layout(root)).files.items()))
