"""Give a vault's results the paths that the user's scripts expect."""

from pathlib import Path

import msgspec

from pmm_desktop.credentials.mask import Encoded
from pmm_desktop.files.relative_paths import RelativePaths
from pmm_desktop.vault.vault import Vault


def relative_paths(vault: Vault, folder: Path | None = None) -> RelativePaths:
    """Return what rewrites the vault's paths to start from `folder`, which is by default the vault's root."""
    return RelativePaths(vault.root, folder or vault.root, {*vault.listing.files, *vault.history.log.paths})


def with_relative_paths(vault: Vault, encoded: bytes, folder: Path | None = None) -> Encoded:
    """Return a command's encoded JSON with its paths from `folder`."""
    layout = vault.layout
    if not (layout.source_folders or layout.outside or folder not in (None, vault.root)):
        return Encoded(encoded)
    return Encoded(msgspec.json.encode(relative_paths(vault, folder).in_json(msgspec.json.decode(encoded))))
