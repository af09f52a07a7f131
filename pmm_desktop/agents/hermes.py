"""Hermes: `MEMORY.md` and `USER.md`, with a line of `§` between entries. It refuses a write that would overfill one."""

import re
from pathlib import Path

from pmm_desktop.agents.agent import CHECKED, Agent, Fit
from pmm_desktop.agents.folder import Folder, from_environment
from pmm_desktop.parsing.entry import Dialect
from pmm_desktop.storage.preferences import LoadProfile

_FILES = ("MEMORY.md", "USER.md")
_SEPARATOR = re.compile(r"^[ \t]*§$", re.MULTILINE)


class Hermes(Agent, frozen=True):
    id = "hermes"
    name = "Hermes"
    default_profile = LoadProfile(name, CHECKED, _FILES)

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        return Fit.SURE if cls.memory_folders(folder) else Fit.NONE

    @classmethod
    def memory_folders(cls, folder: Folder) -> tuple[str, ...]:
        """A file with one entry has no separator, so then only the place tells."""
        for at in ("", "memories/"):
            paths = [at + name for name in _FILES if folder.find(at + name)]
            place = (folder.root / at).parts
            is_in_place = place[-1:] == ("memories",) and (".hermes" in place or len(paths) == len(_FILES))
            if paths and (is_in_place or any(_SEPARATOR.search(folder.read(path)) for path in paths)):
                return (at,)
        return ()

    @classmethod
    def places(cls, home: Path) -> list[Path]:
        own = from_environment("HERMES_HOME", home / ".hermes")
        return [own / "memories", *sorted(own.glob("profiles/*/memories"))]

    @property
    def dialects(self) -> frozenset[Dialect]:
        return frozenset({Dialect.SEPARATED})

    def dialect(self, path: str) -> Dialect:
        return Dialect.SEPARATED if self.inside(path) in ("memory.md", "user.md") else Dialect.NOTE

    def work_folder(self, root: Path) -> Path | None:
        return None

    def is_loaded(self, path: str) -> bool:
        return path == "SOUL.md" or super().is_loaded(path)
