"""Codex: `AGENTS.md` files, and one memory for all projects. It loads `memory_summary.md`, and searches the rest."""

import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from pmm_desktop.agents.agent import CHECKED, Agent, Fit, deepest_first
from pmm_desktop.agents.folder import Folder, folder_of, from_environment
from pmm_desktop.agents.gathering import EVERY_PROJECT, SourceList
from pmm_desktop.agents.limits import Cap
from pmm_desktop.agents.repositories import folders_from_top
from pmm_desktop.agents.skills import add_skills
from pmm_desktop.agents.source import Loads
from pmm_desktop.storage.preferences import LoadProfile
from pmm_desktop.text.parsing.entry import Entry

_SUMMARY = "memory_summary.md"
_MEMORY_FOLDERS = ("memories", "memories_v2")
#: Of these, a folder's first that has any text is loaded.
_NAMES = ("AGENTS.override.md", "AGENTS.md")
_SUMMARY_CAP = Cap(10_000, 50, 50, "the first and last 5,000 bytes of its summary", "utf-8")


class _Features(Struct):
    memories: bool | None = None


class _Project(Struct):
    trust_level: str = ""


class _Config(Struct):
    project_doc_max_bytes: int = 32_768
    project_doc_fallback_filenames: list[str] = []
    project_root_markers: list[str] | None = None
    features: _Features | None = None
    projects: dict[str, _Project] = {}


class Codex(Agent, frozen=True):
    id = "codex"
    path_variables = ("CODEX_HOME",)
    name = "Codex"
    default_profile = LoadProfile(name, CHECKED, (_SUMMARY,))
    generated = ("raw_memories.md", "rollout_summaries/*", "phase2_workspace_diff.md")
    is_coding_agent = True
    has_notes_on_code = True
    resets_git = True
    root_marks = (_SUMMARY,)

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        is_in_place = any(folder.is_inside(".codex", name) for name in _MEMORY_FOLDERS)
        return Fit.SURE if cls.memory_folders(folder) or is_in_place else Fit.NONE

    @classmethod
    def memory_folders(cls, folder: Folder) -> tuple[str, ...]:
        """Return the usual Codex folders, such as `memories/`, that hold memory_summary.md or raw_memories.md."""
        own = (path for name in (_SUMMARY, "raw_memories.md") for path in folder.named(name) if name in path)
        usual = {"", *(f"{above}{name}/" for above in ("", ".codex/") for name in _MEMORY_FOLDERS)}
        return deepest_first({folder_of(path) for path in own} & usual)

    @classmethod
    def own_folder(cls, home: Path) -> Path:
        return from_environment("CODEX_HOME", home / ".codex")

    @classmethod
    def global_file(cls, home: Path) -> Path:
        return _first_with_text(cls.own_folder(home), _NAMES) or cls.own_folder(home) / _NAMES[-1]

    @classmethod
    def global_vault(cls, home: Path) -> Path:
        memory = cls.own_folder(home) / _MEMORY_FOLDERS[0]
        return memory if memory.is_dir() else memory.parent

    @classmethod
    def places(cls, home: Path) -> list[Path]:
        own = [cls.own_folder(home)] if cls.global_file(home).is_file() else []
        return [*(cls.own_folder(home) / name for name in _MEMORY_FOLDERS), *own]

    @classmethod
    def projects(cls, home: Path) -> list[Path]:
        return list(map(Path, _config(Folder(home)).projects))

    @classmethod
    def works_in(cls, project: Path) -> Fit:
        """Many agents read AGENTS.md, so it is a sure sign of Codex only on a computer that has Codex."""
        config = _config(Folder(project))
        if not any(_first_with_text(folder, _names(config)) for folder in _chain(project, config)):
            return Fit.NONE
        return Fit.SURE if cls.own_folder(Path.home()).is_dir() else Fit.POSSIBLE

    @classmethod
    def mcp_registration(cls, name: str, command: list[str]) -> list[str]:
        return ["codex", "mcp", "add", name, "--", *command]

    def is_temporary(self, path: str, entry: Entry) -> bool:
        """Return whether `path` is memory_summary.md, all of whose text is temporary since Codex often rewrites it."""
        return self.inside(path) == _SUMMARY

    @property
    def file_for_facts(self) -> str:
        return f"{self.folders[-1]}MEMORY.md" if self.folders else super().file_for_facts

    def work_folder(self, root: Path) -> Path | None:
        is_memory = root.name in _MEMORY_FOLDERS or any((root / at / _SUMMARY).exists() for at in self.folders)
        return None if is_memory else root

    def gather(self, found: SourceList) -> None:
        own, config, project = self.own_folder(Path.home()), _config(found.folder), found.project
        _add_one_of(found, own, _NAMES, Loads.START, EVERY_PROJECT, is_shared=True)
        found.add_place(own, _any_of(_NAMES), is_loaded=True)
        if project:
            _add_project_files(found, project, config)
        self._add_summaries(found, own, config)
        in_project = [folder / ".agents" / "skills" for folder in _chain(project, config)] if project else []
        add_skills(found, [*in_project, self.skills_folder(Path.home()), own / "skills"])

    def _add_summaries(self, found: SourceList, own: Path, config: _Config) -> None:
        """Memories are off by default. A summary exists only if they were on, so only an explicit `false` counts."""
        is_off = config.features is not None and config.features.memories is False
        loads, reason = (Loads.NEVER, "features.memories is off") if is_off else (Loads.START, "Its memory, summed up")
        here = [found.folder.root / path for path in self.start_files(found.folder.paths)]
        for summary in here or [own / name / _SUMMARY for name in _MEMORY_FOLDERS]:
            # An agent that works in the project may be served this vault, and must not get Codex's memory with it.
            if found.add(summary, loads, reason, is_measured=True, is_shared=True, cap=_SUMMARY_CAP):
                loads, reason = Loads.NEVER, "Codex loads only one summary"


def _add_project_files(found: SourceList, project: Path, config: _Config) -> None:
    """Add one file from each folder down to the project's. They share one limit, which is spent from the top down."""
    names, chain, left = _names(config), _chain(project, config), config.project_doc_max_bytes
    trust = (listed.trust_level for folder in reversed(chain) if (listed := config.projects.get(str(folder))))
    is_untrusted = next(trust, "") == "untrusted"
    for folder in chain:
        if is_untrusted:
            _add_one_of(found, folder, names, Loads.NEVER, "You have marked the project as untrusted")
        elif file := _first_with_text(folder, names):
            cap = Cap(left, 100, 0, f"{config.project_doc_max_bytes:,} bytes of a project's AGENTS.md files", "utf-8")
            reason = "The project's" if folder == project else "In a folder above"
            _add_one_of(found, folder, names, Loads.START, reason, cap=cap)
            left = max(0, left - file.stat().st_size)
    for folder in dict.fromkeys(file.parent for file in found.named_below(names)):
        above = (_first_with_text(at, names) for at in (folder, *folder.parents) if project in at.parents)
        is_cut = sum(file.stat().st_size for file in above if file) > left
        reason = f"When Codex is started in {folder.relative_to(project).as_posix()}/{', and then it is cut' * is_cut}"
        _add_one_of(found, folder, names, Loads.ON_DEMAND, reason)
    found.add_place(project, _any_of(names), is_loaded=True)
    found.add_place(project, f".+/(?:{_any_of(names)})")


def _add_one_of(
    found: SourceList,
    folder: Path,
    names: tuple[str, ...],
    loads: Loads,
    reason: str,
    *,
    is_shared: bool = False,
    cap: Cap | None = None,
) -> None:
    if chosen := _first_with_text(folder, names):
        found.add(chosen, loads, reason, is_shared=is_shared, cap=cap)
        for name in names:
            found.add(folder / name, Loads.NEVER, f"{chosen.name} takes its place", is_shared=is_shared)


def _config(folder: Folder) -> _Config:
    return folder.config(Codex.own_folder(Path.home()) / "config.toml", _Config) or _Config()


def _names(config: _Config) -> tuple[str, ...]:
    return (*_NAMES, *(name for name in config.project_doc_fallback_filenames if name and "/" not in name))


def _chain(project: Path, config: _Config) -> list[Path]:
    markers = config.project_root_markers
    return folders_from_top(project) if markers is None else folders_from_top(project, markers)


def _first_with_text(folder: Path, names: tuple[str, ...]) -> Path | None:
    for name in names:
        with suppress(OSError):
            if (folder / name).is_file() and (folder / name).stat().st_size:
                return folder / name
    return None


def _any_of(names: tuple[str, ...]) -> str:
    return "|".join(map(re.escape, names))
