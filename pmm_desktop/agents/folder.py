"""A read-only view of a vault's folder, used to recognise which agent the vault belongs to and how it is set up."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec

from pmm_desktop.agents.project_files import ProjectFiles
from pmm_desktop.problems import Problem
from pmm_desktop.text.decoding import to_text

T = TypeVar("T")
#: A function that returns the text of one of a vault's files.
ReadText = Callable[[str], str]
#: About this many notes are sampled to recognise a format by its text.
_SAMPLE = 24
_DECODERS: dict[str, Callable[[str], object]] = {".yaml": msgspec.yaml.decode, ".toml": msgspec.toml.decode}


class Folder:
    def __init__(self, root: Path, paths: Collection[str] = (), read: ReadText = lambda _: "") -> None:
        """Make a view of the vault at `root`. `paths` are its readable notes. `read(path)` returns a note's text."""
        self.root, self.paths = root, paths
        #: The files that were read. When one of them changes, the vault must be inspected again.
        self.consulted: set[Path] = set()
        self.problems: list[Problem] = []
        self._read = read
        #: Whether a markdown file, in the vault or not, is not protected. The caller sets this and the next three.
        self.may_read: Callable[[Path], bool] = lambda _: False
        self.read_anywhere: Callable[[Path], str] = lambda _: ""
        #: The URIs of the outside files that the user has added to the vault.
        self.added_files: Collection[str] = ()
        self.project_files: ProjectFiles | None = None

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

    def read_at(self, location: Path) -> str:
        """Return the text of a markdown file that may lie anywhere, or "" if it is missing or protected."""
        self.consulted.add(location)
        return self.read_anywhere(location) if self.may_read(location) else ""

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
        """Parse a YAML, TOML or JSON5 file into the type `shape`. Return None if the file is missing or invalid.

        An invalid file adds to `problems`, in words that never quote the file, since it may hold credentials.
        """
        self.consulted.add(location)
        with suppress(OSError):
            if location.is_file() and location.resolve().suffix.lower() != ".md":
                import pyjson5  # Most vaults have no such file.

                decode = _DECODERS.get(location.suffix, pyjson5.decode)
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


def system_root() -> Path:
    """The folder that stands for `/` where an agent's system-wide files are looked for. Tests set another."""
    return from_environment("PMM_DESKTOP_SYSTEM_ROOT", Path(Path.home().anchor))


def folders_down_to(folder: Path) -> list[Path]:
    """Return the folders from the system's root down to `folder`."""
    above = system_root().resolve().parents if folder.is_relative_to(system_root().resolve()) else ()
    return [other for other in (*reversed(folder.parents), folder) if other not in above]
