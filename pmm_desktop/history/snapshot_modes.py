"""Remember the permission bits that each note and folder had at the last snapshot, since git can't store them."""

import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

import msgspec

from pmm_desktop.agents.agent import is_outside
from pmm_desktop.storage.atomic import write_atomically


class NoteModes:
    """The file of permission bits in a snapshot repository. Hold the repository's lock while changing it."""

    def __init__(self, store: Path) -> None:
        self._file = store / "modes.json"

    def read(self) -> dict[str, int]:
        """Return the saved permission bits by path, or {} if they can't be read. A folder's path ends with a slash."""
        try:
            return msgspec.json.decode(self._file.read_bytes(), type=dict[str, int])
        except (OSError, ValueError):
            return {}

    def update(self, root: Path, notes: Mapping[str, int]) -> None:
        seen = dict(notes)
        for folder in _folders_of(notes):
            with suppress(OSError):
                seen[folder] = stat.S_IMODE((root / folder).stat().st_mode)
        if not seen.items() <= (modes := self.read()).items():
            write_atomically(self._file, msgspec.json.encode({**modes, **seen}))

    def keep_only(self, notes: set[str]) -> None:
        paths = notes | _folders_of(notes)
        modes = {path: mode for path, mode in self.read().items() if path in paths}
        write_atomically(self._file, msgspec.json.encode(modes))


def _folders_of(notes: Iterable[str]) -> set[str]:
    holding = map(PurePosixPath, {path.rpartition("/")[0] for path in notes if not is_outside(path)})
    return {f"{folder}/" for inner in holding for folder in (inner, *inner.parents)}
