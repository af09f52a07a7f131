"""Hermes: an agent that keeps `§`-separated entries in `MEMORY.md` and `USER.md`, and limits each file's size."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.agent import CHECKED, Agent, Fit
from pmm_desktop.agents.folder import Folder, ReadText, from_environment
from pmm_desktop.agents.limits import Allowance
from pmm_desktop.storage.preferences import LoadProfile
from pmm_desktop.text.parsing.entry import Dialect

_FILES = ("MEMORY.md", "USER.md")
_SEPARATOR = re.compile(r"^[ \t]*§$", re.MULTILINE)


class _Limits(Struct, frozen=True):
    memory_char_limit: int = 2200
    user_char_limit: int = 1375


class _Config(Struct):
    memory: _Limits | None = None


class Hermes(Agent, frozen=True):
    #: None if Hermes' `config.yaml` is not beside the memory folder.
    limits: _Limits | None = None

    id = "hermes"
    path_variables = ("HERMES_HOME",)
    name = "Hermes"
    default_profile = LoadProfile(name, CHECKED, _FILES)

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        return Fit.SURE if cls.memory_folders(folder) else Fit.NONE

    @classmethod
    def at(cls, folder: Folder) -> Self:
        folders = cls.memory_folders(folder) or ("",)
        config = folder.config((folder.root / folders[0]).parent / "config.yaml", _Config)
        return cls(folders, cls.default_profile, (config.memory or _Limits()) if config else None)

    @classmethod
    def memory_folders(cls, folder: Folder) -> tuple[str, ...]:
        """Return the folder with Hermes' MEMORY.md or USER.md, recognised by its path or the files' `§` separators."""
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

    def allowances(self, paths: Collection[str], read: ReadText) -> dict[str, Allowance]:
        """Map each file that Hermes loads at start to its lines and limits, including the most that Hermes will write.

        With no Hermes config, the default write limit is assumed, unless the file already exceeds it.
        """
        allowances, limits = super().allowances(paths, read), self.limits or _Limits()
        most = {"memory.md": limits.memory_char_limit, "user.md": limits.user_char_limit}
        for path, allowance in allowances.items():
            limited = replace(allowance, most_written=most.get(self.inside(path)))
            allowances[path] = limited if self.limits or limited.usage.share <= 1 else allowance
        return allowances

    @property
    def file_for_facts(self) -> str:
        return f"{self.folders[-1]}MEMORY.md"

    def work_folder(self, root: Path) -> Path | None:
        return None

    def is_loaded(self, path: str) -> bool:
        return path == "SOUL.md" or super().is_loaded(path)
