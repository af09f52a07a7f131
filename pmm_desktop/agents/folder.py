"""A read-only view of a vault's folder, used to recognise which agent the vault belongs to and how it is set up."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec

from pmm_desktop.problems import Problem
from pmm_desktop.text.decoding import to_text

T = TypeVar("T")
#: A function that returns the text of one of a vault's files.
ReadText = Callable[[str], str]
#: About this many notes are sampled to recognise a format by its text.
_SAMPLE = 24


class Folder:
    def __init__(self, root: Path, paths: Collection[str] = (), read: ReadText = lambda _: "") -> None:
        """Make a view of the vault at `root`. `paths` are its readable notes. `read(path)` returns a note's text."""
        self.root, self.paths = root, paths
        #: The files that were read. When one of them changes, the vault must be inspected again.
        self.consulted: set[Path] = set()
        self.problems: list[Problem] = []
        self._read = read

    def find(self, path: str) -> str:
        """Return the real spelling of a markdown file's path, given in any letter case, or "" if it is missing."""
        return next((p for p in self.named(path.rpartition("/")[2]) if p.lower() == path.lower()), "")

    def named(self, name: str) -> list[str]:
        """Return the paths of the markdown files with this name, in any folder and letter case."""
        return self._by_name.get(name.lower(), [])

    def read(self, path: str) -> str:
        """Return a markdown file's text, or "" if there is no such file. The file is added to `consulted`."""
        if not (found := self.find(path)):
            return ""
        self.consulted.add(self.root / found)
        return self._read(found)

    def share_with(self, has_habit: Callable[[str], object]) -> float:
        """Estimate from a sample the fraction of notes for which `has_habit(text)` is true."""
        return sum(bool(has_habit(text)) for text in self._sample) / max(1, len(self._sample))

    def has(self, name: str) -> bool:
        """Return whether a file or folder of any kind exists at this path from the root."""
        return os.path.lexists(self.root / name)

    def is_inside(self, *names: str) -> bool:
        """Whether the vault's path includes these consecutive folders: `("a", "b")` matches /home/a/b/notes."""
        return f"/{'/'.join(names)}/" in f"{self.root.as_posix()}/"

    def config(self, location: Path, shape: type[T]) -> T | None:
        """Parse a YAML or JSON5 file into the type `shape`. Return None if the file is missing or invalid.

        An invalid file adds to `problems`, in words that never quote the file, since it may hold credentials.
        """
        self.consulted.add(location)
        with suppress(OSError):
            if location.is_file() and location.resolve().suffix.lower() != ".md":
                import pyjson5  # Most vaults have no such file.

                decode = msgspec.yaml.decode if location.suffix == ".yaml" else pyjson5.decode
                try:
                    return msgspec.convert(decode(to_text(location.read_bytes())), shape)
                except (pyjson5.Json5Exception, msgspec.DecodeError):
                    self.problems.append(Problem(f"{location} is not valid, so the defaults apply in its place."))
        return None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self.paths:
            paths[path.rpartition("/")[2].lower()].append(path)
        return paths

    @cached_property
    def _sample(self) -> list[str]:
        return list(map(self.read, list(self.paths)[:: len(self.paths) // _SAMPLE + 1]))


def folder_of(path: str) -> str:
    """Return the folder part of a path with its closing slash, or "" for a file in the root."""
    return path[: path.rfind("/") + 1]


def from_environment(variable: str, default: Path) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default))
