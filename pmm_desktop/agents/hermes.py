"""Hermes: an agent that keeps `§`-separated entries in `MEMORY.md` and `USER.md`, and limits each file's size."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.agent import CHECKED, Agent, Fit
from pmm_desktop.agents.folder import Folder, ReadText, from_environment
from pmm_desktop.agents.gathering import SourceList
from pmm_desktop.agents.limits import Allowance, Cap
from pmm_desktop.agents.repositories import folders_from_top
from pmm_desktop.agents.source import Loads
from pmm_desktop.storage.preferences import LoadProfile
from pmm_desktop.text.parsing.entry import Dialect

_FILES = ("MEMORY.md", "USER.md")
#: A project's instruction files. Hermes loads only the first that it finds.
_PROJECT_FILES = (".hermes.md", "HERMES.md", "AGENTS.md", "CLAUDE.md", ".cursorrules")
#: Unless it is set, the limit on SOUL.md and on that file is 6% of the model's window: this many of 200,000 tokens.
_USUAL_CHARACTERS = 48_000
_SEPARATOR = re.compile(r"^[ \t]*§$", re.MULTILINE)


class _Limits(Struct, frozen=True):
    memory_char_limit: int = 2200
    user_char_limit: int = 1375


class _Config(Struct):
    memory: _Limits | None = None
    context_file_max_chars: int | None = None


class Hermes(Agent, frozen=True):
    #: None if Hermes' `config.yaml` is not beside the memory folder.
    limits: _Limits | None = None

    id = "hermes"
    path_variables = ("HERMES_HOME",)
    is_coding_agent = True
    admits_others = False
    name = "Hermes"
    default_profile = LoadProfile(name, CHECKED, _FILES)

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        return Fit.SURE if cls.memory_folders(folder) else Fit.NONE

    @classmethod
    def at(cls, folder: Folder) -> Self:
        folders = cls.memory_folders(folder) or ("",)
        config = folder.config((folder.root / folders[0]).parent / "config.yaml", _Config)
        return cls(folders, cls.default_profile, limits=(config.memory or _Limits()) if config else None)

    @classmethod
    def memory_folders(cls, folder: Folder) -> tuple[str, ...]:
        """Return the folder with Hermes' MEMORY.md or USER.md, recognised by its path or the files' `§` separators."""
        for at in ("", "memories/"):
            paths = [at + name for name in _FILES if folder.find(at + name)]
            place = (folder.root / at).parts
            is_in_place = place[-1:] == ("memories",) and (
                bool({".hermes", "hermes"} & set(place)) or len(paths) == len(_FILES)
            )
            if paths and (is_in_place or any(_SEPARATOR.search(folder.read(path)) for path in paths)):
                return (at,)
        return ()

    @classmethod
    def places(cls, home: Path) -> list[Path]:
        own = cls.own_folder(home)
        return [own / "memories", *sorted(own.glob("profiles/*/memories"))]

    @classmethod
    def own_folder(cls, home: Path) -> Path:
        on_windows = from_environment("LOCALAPPDATA", home / "AppData" / "Local") / "hermes"
        return from_environment("HERMES_HOME", on_windows if on_windows.is_dir() else home / ".hermes")

    @classmethod
    def global_vault(cls, home: Path) -> Path:
        return cls.own_folder(home) / "memories"

    @classmethod
    def works_in(cls, project: Path) -> Fit:
        return Fit.SURE if _own_files(project) else Fit.NONE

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
        return f"{self.folders[-1]}MEMORY.md" if self.folders else super().file_for_facts

    def work_folder(self, root: Path) -> Path | None:
        return root if _own_files(root) else None

    def gather(self, found: SourceList) -> None:
        project, root = None if self.folders else found.project, found.folder.root
        own = self.own_folder(Path.home()) if project else (root / self.folders[0]).parent
        most = (found.folder.config(own / "config.yaml", _Config) or _Config()).context_file_max_chars
        cap = Cap(most or _USUAL_CHARACTERS, 70, 20, f"{most or _USUAL_CHARACTERS:,} characters of this file")
        is_in_place = bool(project) or (root / self.folders[0]).name == "memories"
        soul_folder = own if is_in_place else root
        found.add(soul_folder / "SOUL.md", Loads.START, "Its persona", cap=cap, is_shared=bool(project))
        if project:
            for name in _FILES:
                found.add(own / "memories" / name, Loads.START, "Its memory", is_measured=True, is_shared=True)
            files = [*_own_files(project), *(project / name for name in _PROJECT_FILES[2:])]
            found.add(files[0], Loads.START, "The project's", cap=cap)
            for other in files[1:]:
                found.add(other, Loads.NEVER, f"{files[0].name} takes its place")
        else:
            super().gather(found)
            found.add_place(soul_folder, r"SOUL\.md", is_loaded=True)


def _own_files(project: Path) -> list[Path]:
    """The instruction files that are meant for Hermes alone, from the project up to its repository's top."""
    files = (folder / name for folder in reversed(folders_from_top(project)) for name in _PROJECT_FILES[:2])
    return list(filter(Path.is_file, files))
