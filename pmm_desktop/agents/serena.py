"""Serena: notes in a project's `.serena/memories/`, read on demand and linked as `mem:name`."""

import os
import re
from pathlib import Path

import msgspec
from msgspec import Struct

from pmm_desktop.agents.agent import Agent, Fit
from pmm_desktop.agents.folder import Folder, from_environment

_REFERENCE = re.compile(r"(?<![\w-])mem:[a-z]")
_LEAST_SHARE = 0.25


class _Config(Struct):
    projects: list[str] | None = None


class Serena(Agent, frozen=True):
    id = "serena"
    name = "Serena"
    has_notes_on_code = True
    root_marks = (".serena",)
    path_variables = ("SERENA_HOME",)

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        if cls.memory_folders(folder):
            return Fit.POSSIBLE if folder.root.name != ".serena" else Fit.SURE
        is_own = folder.is_inside(".serena", "memories") or folder.share_with(_REFERENCE.search) >= _LEAST_SHARE
        return Fit.SURE if is_own else Fit.NONE

    @classmethod
    def memory_folders(cls, folder: Folder) -> tuple[str, ...]:
        own = "memories/" if folder.root.name == ".serena" else ".serena/memories/"
        return (own,) if folder.has(own) else ()

    @classmethod
    def places(cls, home: Path) -> list[Path]:
        return [_own_folder(home) / "memories" / "global"]

    @classmethod
    def memory_of(cls, project: Path) -> Path | None:
        return next(filter(Path.is_dir, cls.places_in(project)), None)

    @classmethod
    def projects(cls, home: Path) -> list[Path]:
        try:
            config = msgspec.yaml.decode((_own_folder(home) / "serena_config.yml").read_bytes(), type=_Config)
        except (OSError, msgspec.DecodeError):
            return []
        return [Path(os.path.expanduser(project)) for project in config.projects or ()]

    @classmethod
    def places_in(cls, project: Path) -> list[Path]:
        return [project / ".serena" / "memories"]

    def work_folder(self, root: Path) -> Path | None:
        project = next((folder.parent for folder in (root, *root.parents) if folder.name == ".serena"), root)
        return None if project == Path.home().resolve() else project


def _own_folder(home: Path) -> Path:
    return from_environment("SERENA_HOME", home / ".serena")
