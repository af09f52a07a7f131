"""Claude Code: an index, `MEMORY.md`, that leads to a file for each topic. Each subagent has an index of its own."""

import re
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from pmm_desktop.agents import claude_projects
from pmm_desktop.agents.agent import CHECKED, Agent, Fit, Stranding, deepest_first
from pmm_desktop.agents.claude_projects import encoded_project
from pmm_desktop.agents.claude_settings import memory_named_in, own_folder, settings_for
from pmm_desktop.agents.claude_sources import AGENTS_FILES, CLAUDE_FILES, Instructions
from pmm_desktop.agents.folder import Folder, folder_of, folders_down_to
from pmm_desktop.agents.gathering import SourceList, notes_below
from pmm_desktop.agents.limits import Cap
from pmm_desktop.agents.naming import folder_name
from pmm_desktop.agents.repositories import folders_from_top, main_checkout, top_of
from pmm_desktop.agents.skills import add_skills
from pmm_desktop.agents.source import Loads
from pmm_desktop.storage.preferences import LoadProfile
from pmm_desktop.text.parsing.front_matter import as_yaml, front_matter_end
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_text

_INSTRUCTIONS = re.compile(r"(?:\.claude/)?claude\.md|claude\.local\.md|\.claude/rules/.*", re.IGNORECASE)
#: Where teams usually commit their memory.
_COMMITTED = ".claude/memory"
_LONGEST_DESCRIPTION = 150
#: The keys that Claude Code adds to a note's front matter after a write.
STAMPED_KEYS = ("originSessionId:", "modified:", "metadata:", "node_type:")
_ORIGIN_SESSION = re.compile(r"(?:^|[{,]) *originSessionId: *[\"']?([\w-]+)", re.MULTILINE)
#: Matches a comment on lines of its own. A comment in a code block is shown to the agent, and so is skipped here.
_BLOCK_COMMENT = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)|(?P<comment>^ *<!--(?:(?!-->).)*-->$)", re.DOTALL | re.M)


class ClaudeCode(Agent, frozen=True):
    id = "claude-code"
    name = "Claude Code"
    default_profile = LoadProfile(name, CHECKED, ("MEMORY.md",), max_lines=200, max_characters=25_000)
    is_coding_agent = True
    has_notes_on_code = True
    # English is about 4.2 characters a token in o200k.
    token_ratio = 1.25
    token_method = "Estimated at about 3.4 characters of English a token. From Opus 4.7 on, Claude needs a third more."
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
        has_instructions = any(map(_INSTRUCTIONS.fullmatch, folder.paths))
        return cls(cls.memory_folders(folder) or (() if has_instructions else ("",)), cls.default_profile)

    @classmethod
    def memory_folders(cls, folder: Folder) -> tuple[str, ...]:
        """Return the folders that have a MEMORY.md. In a subfolder, only that exact letter case counts."""
        indexes = (path for path in folder.named("MEMORY.md") if "/" not in path or path.endswith("MEMORY.md"))
        return deepest_first(list(map(folder_of, indexes)))

    @classmethod
    def places(cls, home: Path) -> list[Path]:
        own = own_folder(home)
        memories = (records / "memory" for records in sorted(own.glob("projects/*")))
        has_instructions = (own / "CLAUDE.md").is_file() or (own / "rules").is_dir()
        return [*memories, *_vaults_of(own), *([own] if has_instructions else [])]

    @classmethod
    def own_folder(cls, home: Path) -> Path:
        return own_folder(home)

    @classmethod
    def global_file(cls, home: Path) -> Path:
        return own_folder(home) / "CLAUDE.md"

    @classmethod
    def works_in(cls, project: Path) -> Fit:
        own = own_folder(Path.home())
        marks = (*CLAUDE_FILES, ".claude/rules", ".claude/agent-memory", ".claude/agent-memory-local", _COMMITTED)
        has_files = project / ".claude" != own and any((project / name).exists() for name in marks)
        if has_files or cls.memory_of(project):
            return Fit.SURE
        names = (*CLAUDE_FILES, *AGENTS_FILES)
        files = (folder / name for folder in folders_from_top(project) for name in names if folder / ".claude" != own)
        if not own.is_dir() or not any(file.is_file() for file in files):
            return Fit.NONE
        return Fit.SURE if (own / "projects" / claude_projects.records_name(project)).is_dir() else Fit.POSSIBLE

    @classmethod
    def memory_of(cls, project: Path) -> Path | None:
        """Return the folder that the settings or the project's path lead to, or else the repository's own.

        Memory that is committed in `.claude/memory` is there to be linked or named, which a fresh clone lacks.
        """
        meant, committed = cls.memory_place(project), project / _COMMITTED
        is_in_use = (meant / "MEMORY.md").is_file() or not (committed / "MEMORY.md").is_file()
        return (meant if meant.is_dir() else None) if is_in_use else committed

    @classmethod
    def memory_place(cls, project: Path) -> Path:
        """Return where Claude Code looks for a project's memory. Its worktrees and subfolders share that."""
        in_project = (project / ".claude" / name for name in ("settings.local.json", "settings.json"))
        named = [*(folder for file in in_project for folder in memory_named_in(file)), *cls.shared_places(Path.home())]
        own, repositorys = _usual_places(project)
        return named[0] if named else own if own.is_dir() else repositorys

    @classmethod
    def projects(cls, home: Path) -> list[Path]:
        names = sorted(records.name for records in own_folder(home).glob("projects/*"))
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
        if local := memory_named_in(project / ".claude" / "settings.local.json"):
            return local
        usual = _usual_place(project)
        return [] if memory_named_in(project / ".claude" / "settings.json") else cls.shared_places(home) or [usual]

    @classmethod
    def shared_places(cls, home: Path) -> list[Path]:
        return memory_named_in(own_folder(home) / "settings.json")

    @classmethod
    def stranding(cls, root: Path) -> Stranding | None:
        if root.name != "memory" or not (encoded := encoded_project(root)) or not claude_projects.is_gone(encoded):
            return None
        if claude_projects.was_copied(root):
            return Stranding(was_copied=True)
        found = claude_projects.successor(root.parent)
        return Stranding(found[0], found[1] / "memory") if found else Stranding()

    @classmethod
    def is_subagent(cls, root: Path) -> bool:
        return root.parent.name.startswith("agent-memory")

    @classmethod
    def mcp_registration(cls, name: str, command: list[str]) -> list[str]:
        return ["claude", "mcp", "add", "--scope", "user", name, "--", *command]

    @classmethod
    def skills_folder(cls, home: Path) -> Path:
        return own_folder(home) / "skills"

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

    def project_folder(self, root: Path) -> Path | None:
        """Return the working folder. For a folder that settings or a link name as memory, search the known projects."""
        if (project := self.work_folder(root)) != root or not (root / "MEMORY.md").exists():
            return project
        served = [other for other in self.projects(Path.home()) if self.memory_place(other).resolve() == root]
        if served:
            return served[0] if len(served) == 1 else None
        return root if (root / ".git").exists() or self.works_in(root) is Fit.SURE else None

    def gather(self, found: SourceList) -> None:
        own, project, root = own_folder(Path.home()), found.project, found.folder.root
        settings = settings_for(found.folder, project)
        instructions = Instructions(found, settings, own)
        instructions.add_at_the_start()
        if memory := self._memory_given(found):
            reason = "The subagent's memory" if self.is_subagent(root) else "Auto memory"
            loads, reason = (Loads.START, reason) if settings.has_auto_memory else (Loads.NEVER, "Auto memory is off")
            of_the_user = [*self.shared_places(Path.home()), *(_usual_places(project) if project else ())]
            found.add_memory(memory, loads, reason, is_users=memory in of_the_user)
        if not self.is_subagent(root):
            in_project = [folder / ".claude" / "skills" for folder in folders_from_top(project)] if project else []
            add_skills(found, [self.skills_folder(Path.home()), *reversed(in_project)])
        if project and not Path.home().resolve().is_relative_to(project):
            instructions.add_nested(project)
        elif root == own.resolve():
            for folder in _folders_above_projects():
                instructions.add_those_of(folder, Loads.ON_DEMAND, f"In the projects below {folder.name or folder}")
        self._add_subagents(found, memory)
        self._add_other_indexes(found, memory)

    def _memory_given(self, found: SourceList) -> Path | None:
        root, project = found.folder.root, found.project
        if self.is_subagent(root) or (encoded_project(root) and root.name == "memory" and not project):
            return root
        meant = (self.memory_of(project) or self.memory_place(project)) if project else None
        if root == found.own or (meant and (meant / "MEMORY.md").exists()):
            return meant
        # A copy of a memory folder, or a folder around one, is taken to be in use.
        indexes = [root / path for path in self.start_files(found.folder.paths)]
        own = [
            index.parent for index in indexes if not (self.is_subagent(index.parent) or encoded_project(index.parent))
        ]
        return min(own, key=lambda folder: len(folder.parts), default=meant)

    def _add_subagents(self, found: SourceList, memory: Path | None) -> None:
        """Add the subagents' memory, of which the main agent is given nothing."""
        root, holder = found.folder.root, found.project / ".claude" if found.project else None
        holder = holder or (root if root == found.own else None)
        for folder in [root] if self.is_subagent(root) else _subagent_folders(holder) if holder else []:
            reason, index = f"When the subagent {folder.name} starts", folder / "MEMORY.md"
            if not index.exists():
                fault = f"The subagent {folder.name} has no MEMORY.md, so it is never led to its notes."
                for note in notes_below(folder):
                    found.add(
                        note, Loads.NEVER, "Its subagent has no MEMORY.md", fault=fault, keeper=str(folder.resolve())
                    )
            elif memory and not memory.exists() and found.project == root:
                found.add_memory(folder, Loads.ON_DEMAND, reason, is_users=False)  # It is all that the project has.
            else:
                found.add(index, Loads.ON_DEMAND, reason, is_measured=True)

    def _add_other_indexes(self, found: SourceList, memory: Path | None) -> None:
        root, elsewhere = found.folder.root, "Auto memory is in another folder"
        for index in (root / path for path in self.start_files(found.folder.paths)):
            if memory and index.parent == memory.resolve():
                continue
            if self.is_subagent(index.parent) or (encoded_project(index.parent) and index.parent != root):
                found.add(index, Loads.ON_DEMAND, f"In the sessions of {self.vault_name(Folder(index.parent))}")
            elif memory and not memory.resolve().is_relative_to(root):
                found.add(index, Loads.NEVER, elsewhere)
            else:
                found.add(index, Loads.ON_DEMAND, "Another index")
        if found.project:
            found.add(found.project / _COMMITTED / "MEMORY.md", Loads.NEVER, elsewhere, is_measured=True)

    def transcript_folders(self, root: Path) -> list[Path]:
        """Return Claude Code's whole `projects/` folder, or the vault's parent if transcripts were copied there.

        All of `projects/` is needed: a project's worktrees and subfolders share its memory, but not its transcripts.
        """
        if encoded_project(root):
            return [next(folder for folder in root.parents if folder.name == "projects")]
        is_copied_with_them = root.name == "memory" and any(root.parent.glob("*.jsonl"))
        return [root.parent if is_copied_with_them else own_folder(Path.home()) / "projects"]

    def origin_session(self, front_matter: str) -> str:
        return found[1] if (found := _ORIGIN_SESSION.search(front_matter)) else ""

    def new_note(self, title: str, text: str) -> str:
        """Return a topic file. Claude Code chooses which of them to read by the `description`."""
        summary = shorten(plain_text(text) or title, _LONGEST_DESCRIPTION)
        name, description = (as_yaml(value) for value in (title, summary))
        return f"---\nname: {name}\ndescription: {description}\ntype: user\n---\n\n{text}".rstrip() + "\n"

    def cap(self, path: str, profile: LoadProfile, characters: int, wording: str) -> Cap:
        return replace(super().cap(path, profile, characters, wording), encoding="utf-16-le")

    def counted_lines(self, text: str) -> dict[int, str]:
        """Return the lines that count towards size limits: not front matter, block comments or blanks at either end."""
        spans = [(0, front_matter_end(text)), *(m.span() for m in _BLOCK_COMMENT.finditer(text) if m["comment"])]
        lines = super().counted_lines(text)
        for start, end in filter(any, spans):
            for number in range(text.count("\n", 0, start) + 1, text.count("\n", 0, end) + 2):
                lines.pop(number, None)
        filled = [number for number, line in lines.items() if line]
        return {number: line for number, line in lines.items() if filled and filled[0] <= number <= filled[-1]}


def _usual_place(project: Path) -> Path:
    return own_folder(Path.home()) / "projects" / claude_projects.records_name(project) / "memory"


def _usual_places(project: Path) -> tuple[Path, Path]:
    """The memory folders that go by a folder's own path, and by that of its repository."""
    checkout = top_of(project)
    return _usual_place(project), _usual_place(main_checkout(checkout) if checkout else project)


def _subagent_folders(own: Path) -> list[Path]:
    return [at for name in ("agent-memory", "agent-memory-local") for at in sorted(own.glob(f"{name}/*"))]


def _vaults_of(own: Path) -> list[Path]:
    named = (folder for name in ("settings.json", "settings.local.json") for folder in memory_named_in(own / name))
    return [*named, *_subagent_folders(own)]


def _folders_above_projects() -> list[Path]:
    """The folders whose instruction files several projects may share, and that are no projects themselves."""
    projects = set(ClaudeCode.projects(Path.home()))
    return sorted({folder for project in projects for folder in folders_down_to(project)} - projects)
