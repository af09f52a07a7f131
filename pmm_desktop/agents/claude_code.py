"""Claude Code: an index, `MEMORY.md`, that leads to a file for each topic. Each subagent has an index of its own."""

import os
import posixpath
import re
from pathlib import Path
from typing import Self

from msgspec import Struct

from pmm_desktop.agents import claude_projects
from pmm_desktop.agents.agent import CHECKED, Agent, Fit, Stranding, deepest_first
from pmm_desktop.agents.claude_projects import encoded_project
from pmm_desktop.agents.folder import Folder, folder_of, from_environment
from pmm_desktop.agents.naming import folder_name
from pmm_desktop.storage.preferences import LoadProfile
from pmm_desktop.text.parsing.front_matter import as_yaml, front_matter_end
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_text

_INSTRUCTIONS = re.compile(r"(?:\.claude/)?claude\.md|claude\.local\.md|\.claude/rules/.*", re.IGNORECASE)
_NOT_PROSE = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]*`|<!--.*?-->", re.DOTALL | re.MULTILINE)
_IMPORT = re.compile(r"(?<![^\s(])@((?:\\ |\S)+?\.md)\b", re.IGNORECASE)
_MAX_IMPORT_HOPS = 5
_LONGEST_DESCRIPTION = 150
#: The keys that Claude Code adds to a note's front matter after a write.
STAMPED_KEYS = ("originSessionId:", "modified:", "metadata:", "node_type:")
_ORIGIN_SESSION = re.compile(r"(?:^|[{,]) *originSessionId: *[\"']?([\w-]+)", re.MULTILINE)
#: Matches a comment on lines of its own. A comment in a code block is shown to the agent, and so is skipped here.
_BLOCK_COMMENT = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)|(?P<comment>^ *<!--(?:(?!-->).)*-->$)", re.DOTALL | re.M)


class _Settings(Struct, rename="camel"):
    auto_memory_directory: str = ""


class ClaudeCode(Agent, frozen=True):
    #: The paths of CLAUDE.md, similar instruction files, and the files that they import. They load without a limit.
    instructions: tuple[str, ...] = ()

    id = "claude-code"
    name = "Claude Code"
    default_profile = LoadProfile(name, CHECKED, ("MEMORY.md",), max_lines=200, max_bytes=25_000)
    follows_index = True
    starts_servers_in_project = True
    path_variables = ("CLAUDE_CONFIG_DIR",)
    root_marks = ("MEMORY.md",)
    identity_files = ("CLAUDE.md",)

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        indexes = cls.memory_folders(folder)
        if "" in indexes or (indexes and folder.is_inside(".claude")) or encoded_project(folder.root):
            return Fit.SURE
        return Fit.POSSIBLE if indexes or any(map(_INSTRUCTIONS.fullmatch, folder.paths)) else Fit.NONE

    @classmethod
    def at(cls, folder: Folder) -> Self:
        instructions = _instructions(folder)
        return cls(cls.memory_folders(folder) or (() if instructions else ("",)), cls.default_profile, instructions)

    @classmethod
    def memory_folders(cls, folder: Folder) -> tuple[str, ...]:
        """Return the folders that have a MEMORY.md. In a subfolder, only that exact letter case counts."""
        indexes = (path for path in folder.named("MEMORY.md") if "/" not in path or path.endswith("MEMORY.md"))
        return deepest_first(list(map(folder_of, indexes)))

    @classmethod
    def places(cls, home: Path) -> list[Path]:
        own = _own_folder(home)
        return [*(records / "memory" for records in sorted(own.glob("projects/*"))), *_vaults_of(own)]

    @classmethod
    def projects(cls, home: Path) -> list[Path]:
        names = sorted(records.name for records in _own_folder(home).glob("projects/*"))
        return list(claude_projects.project_folders(names).values())

    @classmethod
    def places_in(cls, project: Path) -> list[Path]:
        return _vaults_of(project / ".claude")

    @classmethod
    def places_for(cls, project: Path, home: Path) -> list[Path]:
        """Return the folder where Claude Code keeps a project's memory, as a list.

        The first that names a folder wins: the project's settings.local.json, its settings.json, the user's settings,
        the default. If the project's settings.json wins, return [], since `places_in` finds that folder.
        """
        if local := _named_in(project / ".claude" / "settings.local.json"):
            return local
        usual = _own_folder(home) / "projects" / claude_projects.records_name(project) / "memory"
        return [] if _named_in(project / ".claude" / "settings.json") else cls.shared_places(home) or [usual]

    @classmethod
    def shared_places(cls, home: Path) -> list[Path]:
        return _named_in(_own_folder(home) / "settings.json")

    @classmethod
    def stranding(cls, root: Path) -> Stranding | None:
        if root.name != "memory" or not (encoded := encoded_project(root)) or not claude_projects.is_gone(encoded):
            return None
        found = claude_projects.successor(root.parent)
        return Stranding(found[0], found[1] / "memory") if found else Stranding()

    @classmethod
    def is_subagent(cls, root: Path) -> bool:
        return root.parent.name.startswith("agent-memory")

    @classmethod
    def mcp_registration(cls, name: str, command: list[str]) -> list[str]:
        return ["claude", "mcp", "add", "--scope", "user", name, "--", *command]

    @classmethod
    def vault_name(cls, folder: Folder) -> str:
        root = folder.root
        if encoded := encoded_project(root):
            return claude_projects.project_name(encoded)
        if cls.is_subagent(root) and (project := folder_name(root.parent)):
            return f"{folder_name(root)} ({project})"
        return super().vault_name(folder)

    def work_folder(self, root: Path) -> Path | None:
        if encoded := encoded_project(root):
            return claude_projects.project_folder(encoded)
        project = next((folder.parent for folder in (root, *root.parents) if folder.name == ".claude"), root)
        return None if project == Path.home().resolve() else project

    def transcript_folders(self, root: Path) -> list[Path]:
        """Return Claude Code's whole `projects/` folder, or the vault's parent if transcripts were copied there.

        All of `projects/` is needed: a project's worktrees and subfolders share its memory, but not its transcripts.
        """
        if encoded_project(root):
            return [next(folder for folder in root.parents if folder.name == "projects")]
        is_copied_with_them = root.name == "memory" and any(root.parent.glob("*.jsonl"))
        return [root.parent if is_copied_with_them else _own_folder(Path.home()) / "projects"]

    def origin_session(self, front_matter: str) -> str:
        return found[1] if (found := _ORIGIN_SESSION.search(front_matter)) else ""

    def new_note(self, title: str, text: str) -> str:
        """Return a topic file. Claude Code chooses which of them to read by the `description`."""
        summary = shorten(plain_text(text) or title, _LONGEST_DESCRIPTION)
        name, description = (as_yaml(value) for value in (title, summary))
        return f"---\nname: {name}\ndescription: {description}\ntype: user\n---\n\n{text}".rstrip() + "\n"

    def is_loaded(self, path: str) -> bool:
        return path in self.instructions or super().is_loaded(path)

    def counted_lines(self, text: str) -> dict[int, str]:
        """Return the lines that count towards size limits: not front matter, block comments or blanks at either end."""
        spans = [(0, front_matter_end(text)), *(m.span() for m in _BLOCK_COMMENT.finditer(text) if m["comment"])]
        lines = super().counted_lines(text)
        for start, end in filter(any, spans):
            for number in range(text.count("\n", 0, start) + 1, text.count("\n", 0, end) + 2):
                lines.pop(number, None)
        filled = [number for number, line in lines.items() if line]
        return {number: line for number, line in lines.items() if filled and filled[0] <= number <= filled[-1]}


def _own_folder(home: Path) -> Path:
    return from_environment("CLAUDE_CONFIG_DIR", home / ".claude")


def _vaults_of(own: Path) -> list[Path]:
    subagents = (at for name in ("agent-memory", "agent-memory-local") for at in sorted(own.glob(f"{name}/*")))
    return [*_named_in(own / "settings.json"), *_named_in(own / "settings.local.json"), *subagents]


def _named_in(settings_file: Path) -> list[Path]:
    settings = Folder(settings_file.parent).config(settings_file, _Settings) or _Settings()
    folder = Path(os.path.expanduser(settings.auto_memory_directory))
    return [folder] if folder.is_absolute() else []


def _instructions(folder: Folder) -> tuple[str, ...]:
    above = ".claude/" if folder.root.name == ".claude" else ""
    found = fresh = {path for path in folder.paths if _INSTRUCTIONS.fullmatch(above + path)}
    for _ in range(_MAX_IMPORT_HOPS):
        fresh = {imported for path in fresh for imported in _imports(folder, path)} - found
        found = found | fresh
    return tuple(sorted(found))


def _imports(folder: Folder, path: str) -> list[str]:
    written = (name.replace("\\ ", " ") for name in _IMPORT.findall(_NOT_PROSE.sub("", folder.read(path))))
    base = folder.root / folder_of(path)
    locations = (posixpath.normpath((base / os.path.expanduser(name)).as_posix()) for name in written)
    return list(filter(None, (folder.find(at.removeprefix(f"{folder.root.as_posix()}/")) for at in locations)))
