"""Support for the basic-memory tool, whose notes have a permalink, `- [category] fact` and `- relation [[Note]]`."""

import re
from pathlib import Path

from msgspec import Struct

from pmm_desktop.agents.agent import Agent, Fit
from pmm_desktop.agents.folder import Folder, from_environment
from pmm_desktop.text.parsing.entry import Dialect

#: Static sites have permalinks too, but no types beside them.
_FRONT_MATTER = re.compile(r"\s*---\n(?=(?:.+\n){0,40}?permalink: *\S)(?=(?:.+\n){0,40}?type: *\S)")
#: A note also counts if it has two of these: a permalink or the usual headings, an observation, and a relation.
_SIGNS = (
    re.compile(r"(?im)^permalink: |^#+ (?:observations|relations)$"),
    re.compile(r"(?im)^[-*] \[[a-z]{3,}\] \w"),
    re.compile(r"(?im)^[-*] [a-z]+_[a-z_]+ \[\["),
)
_MIN_SHARE = 0.3


class _Project(Struct):
    path: str = ""


class _Config(Struct):
    projects: dict[str, str | _Project] = {}


class BasicMemory(Agent, frozen=True):
    id = "basic-memory"
    name = "basic-memory"
    path_variables = ("BASIC_MEMORY_CONFIG_DIR",)

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        return Fit.SURE if folder.share_with(_has_format) >= _MIN_SHARE or folder.root.name == cls.id else Fit.NONE

    @classmethod
    def places(cls, home: Path) -> list[Path]:
        usual = home / ".basic-memory", from_environment("XDG_CONFIG_HOME", home / ".config") / cls.id
        folders = (from_environment("BASIC_MEMORY_CONFIG_DIR", folder) for folder in usual)
        configs = filter(None, (Folder(home).config(folder / "config.json", _Config) for folder in folders))
        projects = (project for config in configs for project in config.projects.values())
        paths = (project if isinstance(project, str) else project.path for project in projects)
        return [home / cls.id, *map(Path, filter(None, paths))]

    @property
    def dialects(self) -> frozenset[Dialect]:
        return frozenset({Dialect.BASIC_MEMORY})

    def dialect(self, path: str) -> Dialect:
        return Dialect.BASIC_MEMORY


def _has_format(text: str) -> bool:
    return bool(_FRONT_MATTER.match(text)) or sum(bool(sign.search(text)) for sign in _SIGNS) > 1
