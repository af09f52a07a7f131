"""`$include` in OpenClaw's configuration: an object stands for other files, with its own keys over theirs."""

import os
from collections.abc import Container
from functools import reduce
from pathlib import Path

from pmm_desktop.agents.folder import Folder
from pmm_desktop.problems import Problem

_INCLUDE = "$include"
#: OpenClaw refuses includes that are nested deeper.
_MOST_DEPTH = 10
#: The keys of this object are names that the user chose.
_BY_NAME = "entries"


class Includes:
    def __init__(self, folder: Folder, wanted_keys: Container[str]) -> None:
        """Any other key is dropped, and a file that it includes is never opened: those hold credentials."""
        self._folder, self._wanted_keys = folder, wanted_keys

    def read(self, location: Path) -> object:
        """A file's value, with what it includes. None if it can't be read."""
        return self._resolved(self._folder.config(location, object), (location,), "")

    def _resolved(self, value: object, chain: tuple[Path, ...], key: str) -> object:
        """`chain` ends with the file that has the value, after those that led to it."""
        if isinstance(value, list):
            return [self._resolved(item, chain, "") for item in value]
        if not isinstance(value, dict):
            return value
        wanted = (name for name in value if name in self._wanted_keys or (key == _BY_NAME and name != _INCLUDE))
        own = {name: self._resolved(value[name], chain, name) for name in wanted}
        names = written if isinstance(written := value.get(_INCLUDE, []), list) else [written]
        included = [part for name in names if (part := self._included(str(name), chain, key)) is not None]
        return reduce(_merged, [*included, own] if own or not included else included)

    def _included(self, name: str, chain: tuple[Path, ...], key: str) -> object:
        location = Path(os.path.normpath(chain[-1].parent / name))
        may_follow = location not in chain and len(chain) <= _MOST_DEPTH
        if may_follow and (value := self._folder.config(location, object)) is not None:
            return self._resolved(value, (*chain, location), key)
        self._folder.problems.append(
            Problem(f"An include in {chain[-1]} can't be followed, so its settings are unknown.")
        )
        return None


def _merged(earlier: object, later: object) -> object:
    if isinstance(earlier, dict) and isinstance(later, dict):
        return earlier | {key: _merged(earlier.get(key), value) for key, value in later.items()}
    return earlier + later if isinstance(earlier, list) and isinstance(later, list) else later
