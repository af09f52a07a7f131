"""Gemini CLI: `GEMINI.md` files, which the agent also edits to remember, and a private `MEMORY.md` for each project."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from pmm_desktop.agents.agent import CHECKED, Agent, Fit
from pmm_desktop.agents.folder import Folder, from_environment
from pmm_desktop.agents.gathering import EVERY_PROJECT, SourceList
from pmm_desktop.agents.repositories import folders_from_top
from pmm_desktop.agents.skills import add_skills
from pmm_desktop.agents.source import Loads
from pmm_desktop.storage.preferences import LoadProfile

_MAX_IMPORT_HOPS = 5
#: A file in a project's folder under `tmp/`, which holds that project's path.
_MARKER = ".project_root"


class _Context(Struct, rename="camel"):
    file_name: str | list[str] | None = None


class _Settings(Struct):
    context: _Context | None = None


class _Registry(Struct):
    #: By a project's path, the name of its folder under `tmp/`.
    projects: dict[str, str] = {}


class Gemini(Agent, frozen=True):
    id = "gemini"
    name = "Gemini CLI"
    default_profile = LoadProfile(name, CHECKED, ("MEMORY.md",))
    is_coding_agent = True
    has_notes_on_code = True
    follows_index = True
    path_variables = ("GEMINI_CLI_HOME",)
    identity_files = ("GEMINI.md",)

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        return Fit.SURE if _is_memory_folder(folder.root) else Fit.NONE

    @classmethod
    def own_folder(cls, home: Path) -> Path:
        return from_environment("GEMINI_CLI_HOME", home) / ".gemini"

    @classmethod
    def global_file(cls, home: Path) -> Path:
        return cls.own_folder(home) / _file_names(Folder(home), None)[0]

    @classmethod
    def places(cls, home: Path) -> list[Path]:
        own = [cls.own_folder(home)] if cls.global_file(home).is_file() else []
        return [*sorted(cls.own_folder(home).glob("tmp/*/memory")), *own]

    @classmethod
    def projects(cls, home: Path) -> list[Path]:
        return list(map(Path, _registry(cls.own_folder(home))))

    @classmethod
    def works_in(cls, project: Path) -> Fit:
        names = _file_names(Folder(project), project)
        has_files = any((folder / name).is_file() for folder in folders_from_top(project) for name in names)
        return Fit.SURE if has_files or cls.memory_of(project) else Fit.NONE

    @classmethod
    def memory_of(cls, project: Path) -> Path | None:
        own = cls.own_folder(Path.home())
        folders = (_registry(own).get(str(project)), hashlib.sha256(os.fsencode(project)).hexdigest())
        if found := next((own / "tmp" / name for name in folders if name and (own / "tmp" / name).is_dir()), None):
            return found / "memory" if (found / "memory").is_dir() else None
        # With no other record of it, a project's folder is named after the project.
        unclaimed = (at for at in own.glob("tmp/*/memory") if _project_of(at) == project or _is_named_for(at, project))
        return next(unclaimed, None)

    @classmethod
    def mcp_registration(cls, name: str, command: list[str]) -> list[str]:
        return ["gemini", "mcp", "add", "--scope", "user", name, *command]

    @classmethod
    def vault_name(cls, folder: Folder) -> str:
        project = _project_of(folder.root) if _is_memory_folder(folder.root) else None
        return super().vault_name(Folder(project) if project else folder)

    def work_folder(self, root: Path) -> Path | None:
        return _project_of(root) if _is_memory_folder(root) else root

    def gather(self, found: SourceList) -> None:
        names, project = _file_names(found.folder, found.project), found.project
        any_name = "|".join(map(re.escape, names))

        def add(file: Path, loads: Loads, reason: str, *, is_shared: bool = False) -> None:
            if source := found.add(file, loads, reason, is_shared=is_shared):
                found.add_imports(source, _MAX_IMPORT_HOPS)

        own = self.own_folder(Path.home())
        for name in names:
            add(own / name, Loads.START, EVERY_PROJECT, is_shared=True)
        found.add_place(own, any_name, is_loaded=True)
        if project:
            for folder in folders_from_top(project):
                for name in names:
                    add(folder / name, Loads.START, "The project's" if folder == project else "In a folder above")
            found.add_place(project, any_name, is_loaded=True)
        if memory := found.folder.root if _is_memory_folder(found.folder.root) else project and self.memory_of(project):
            found.add_memory(memory, Loads.START, "Its memory of this project")
        if project:
            for file in found.named_below(names):
                add(file, Loads.ON_DEMAND, f"With files in {file.parent.relative_to(project).as_posix()}/")
            found.add_place(project, f".+/(?:{any_name})")
            found.add(project / "GEMINI.md", Loads.NEVER, "context.fileName names another file")
        holders = [*([project / ".agents", project / ".gemini"] if project else []), Path.home() / ".agents", own]
        add_skills(found, [holder / "skills" for holder in holders], can_be_hidden=False, needs_fields=True)


def _file_names(folder: Folder, project: Path | None) -> list[str]:
    """The names of the instruction files: `context.fileName` in the project's settings or the user's, or GEMINI.md."""
    for own in (*([project / ".gemini"] if project else []), Gemini.own_folder(Path.home())):
        settings = folder.config(own / "settings.json", _Settings)
        if names := settings and settings.context and settings.context.file_name:
            return [os.path.basename(name) for name in ([names] if isinstance(names, str) else names)]
    return ["GEMINI.md"]


def _is_memory_folder(root: Path) -> bool:
    return root.name == "memory" and root.parent.parent.name == "tmp" and root.parent.parent.parent.name == ".gemini"


def _registry(own: Path) -> dict[str, str]:
    return (Folder(own).config(own / "projects.json", _Registry) or _Registry()).projects


def _project_of(memory: Path) -> Path | None:
    with suppress(OSError, ValueError):
        return Path((memory.parent / _MARKER).read_text("utf-8").strip())
    listed = _registry(memory.parents[2]).items()
    return next((Path(project) for project, name in listed if name == memory.parent.name), None)


def _is_named_for(memory: Path, project: Path) -> bool:
    return memory.parent.name == re.sub(r"[^a-z0-9]+", "-", project.name.lower()) and not _project_of(memory)
