"""Save and load the positions of the graph's nodes, for each view of a vault.

They are kept outside the index, so that rebuilding it doesn't change the layout that the user knows. The graph page
names each node by a hash, so these files hold no text of the vault.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import write_atomically
from pmm_desktop.storage.folders import cache_folder, make_private


def load_positions(vault_id: str, view_key: str) -> bytes:
    """Return the saved node positions of a view as JSON, or empty bytes if they are missing or damaged."""
    with suppress(OSError, msgspec.DecodeError):
        data = _path(vault_id, view_key).read_bytes()
        msgspec.json.decode(data, type=dict[str, tuple[float, float]])
        return data
    return b""


def save_positions(vault_id: str, view_key: str, data: bytes) -> None:
    with suppress(OSError, PmmError):  # If saving fails, the graph is just laid out again.
        path = _path(vault_id, view_key)
        make_private(path.parent)
        write_atomically(path, data)


def position_files(vault_id: str) -> list[Path]:
    return list(_path(vault_id, "").parent.glob(f"{vault_id}-*"))


def _path(vault_id: str, view_key: str) -> Path:
    return cache_folder() / "positions" / f"{vault_id}-{hashlib.sha256(view_key.encode()).hexdigest()[:16]}.json"
