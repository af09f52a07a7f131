"""The permission bits that each note had when a snapshot last saw it. Git's trees can't hold them."""

from collections.abc import Container, Mapping
from pathlib import Path

import msgspec

from pmm_desktop.storage.atomic import write_atomically


class NoteModes:
    """Whoever changes them holds the store's lock."""

    def __init__(self, store: Path) -> None:
        self._file = store / "modes.json"

    def read(self) -> dict[str, int]:
        """By path. Empty if the file is missing or damaged: the next snapshot writes it again."""
        try:
            return msgspec.json.decode(self._file.read_bytes(), type=dict[str, int])
        except (OSError, ValueError):
            return {}

    def update(self, seen: Mapping[str, int]) -> None:
        if not seen.items() <= (modes := self.read()).items():
            write_atomically(self._file, msgspec.json.encode({**modes, **seen}))

    def keep_only(self, paths: Container[str]) -> None:
        modes = {path: mode for path, mode in self.read().items() if path in paths}
        write_atomically(self._file, msgspec.json.encode(modes))
