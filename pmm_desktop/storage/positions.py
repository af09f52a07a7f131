"""Where the page put the nodes of each view. They outlast the index, since the user knows the graph by them.

The page names each node by a hash, so they hold no text of the vault.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import write_atomically
from pmm_desktop.storage.folders import cache_folder, make_private


def load_positions(vault_id: str, view_key: str) -> bytes:
    """JSON, or nothing if there are none."""
    with suppress(OSError, msgspec.DecodeError):
        data = _path(vault_id, view_key).read_bytes()
        msgspec.json.decode(data, type=dict[str, tuple[float, float]])
        return data
    return b""


def save_positions(vault_id: str, view_key: str, data: bytes) -> None:
    with suppress(OSError, PmmError):  # Without them, the graph is laid out again.
        path = _path(vault_id, view_key)
        make_private(path.parent)
        write_atomically(path, data)


def position_files(vault_id: str) -> list[Path]:
    return list(_path(vault_id, "").parent.glob(f"{vault_id}-*"))


def _path(vault_id: str, view_key: str) -> Path:
    return cache_folder() / "positions" / f"{vault_id}-{hashlib.sha256(view_key.encode()).hexdigest()[:16]}.json"
