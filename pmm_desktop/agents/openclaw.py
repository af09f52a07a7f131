"""OpenClaw, whose vault is a workspace (start-up files, and journals in `memory/`) or a wiki that it compiles."""

import json
import os
import re
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from pmm_desktop.agents.agent import CHECKED, Agent, Concern, Fit, Retention
from pmm_desktop.agents.folder import Folder
from pmm_desktop.agents.gathering import SourceList
from pmm_desktop.agents.journals import Journals
from pmm_desktop.agents.limits import Cap
from pmm_desktop.agents.naming import STATED_NAME, stated_name
from pmm_desktop.agents.openclaw_config import CONFIG_FILE, Setup, setup_for, setups, state_folders
from pmm_desktop.agents.skills import add_skills
from pmm_desktop.agents.source import Loads
from pmm_desktop.storage.preferences import LoadProfile
from pmm_desktop.text.parsing.entry import Entry

WORKSPACE_FOLDER = re.compile(r"(?:^|/)(?:workspace[\w-]*|vault|clawd)/")
_PROFILE = LoadProfile(
    "OpenClaw",
    CHECKED,
    files=("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md", "MEMORY.md"),
    max_characters=20_000,
    total_characters=60_000,
    head_percent=75,
)
_USER_FILE_LIMIT = 4000
#: The percentages of its limit that a long AGENTS.md keeps from its start and end. A digest of rules has the rest.
_POLICY_HEAD = 45
_POLICY_TAIL = 15
_WIKI_GENERATED = re.compile(r"reports/|_views/|(?:.*/)?index\.md$")
#: The title of the sections that dreaming adds to MEMORY.md. It drops the oldest when the file is full.
_PROMOTED = "Promoted From Short-Term Memory"
_FILES_FOR = {
    Concern.PREFERENCES: ("user",),
    Concern.VOICE: ("soul",),
    Concern.RULES: ("agents",),
    Concern.PEOPLE_AND_TOOLS: ("tools",),
    Concern.FACTS: ("memory",),
}


class OpenClaw(Agent, frozen=True):
    is_wiki: bool = False
    #: See `Setup`.
    gives_files: bool = True
    runs_on_codex: bool = False

    id = "openclaw"
    name = _PROFILE.name
    default_profile = _PROFILE
    generated = ("dreams.md",)
    admits_others = False
    path_variables = (
        "OPENCLAW_HOME", "OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH", "OPENCLAW_WORKSPACE_DIR", "WORKSPACE_DIR"
    )  # fmt: skip
    root_marks = ("SOUL.md",)
    config_files = (CONFIG_FILE,)
    identity_files = (
        "AGENTS.md", "SOUL.md", "TOOLS.md", "IDENTITY.md", "USER.md", "HEARTBEAT.md", "BOOTSTRAP.md", "MEMORY.md"
    )  # fmt: skip
    template_files = tuple(name for name in identity_files if name != "MEMORY.md")
    tool_folders = ("mission-control/", ".learnings/")
    generated_folders = ("dreaming", ".dreams")
    vault_folder = WORKSPACE_FOLDER
    files_for = _FILES_FOR

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        # In capitals only: user.md is a usual topic file of Claude Code's. Many tools have an AGENTS.md.
        stems = {path[:-3] for name in cls.identity_files if (path := folder.find(name))}
        if stems & {"SOUL", "IDENTITY", "HEARTBEAT"} or _is_wiki(folder):
            return Fit.SURE
        has_journals = any(Journals().day_of(path) for path in folder.paths if path.startswith("memory/"))
        signs = len(stems & {"AGENTS", "USER", "TOOLS", "BOOTSTRAP"}) + has_journals
        has_layout = signs > 1 or ("MEMORY" in stems and (has_journals or "USER" in stems))
        is_in_place = folder.root.parent.name.startswith(".openclaw") or folder.has(f"../{CONFIG_FILE}")
        is_claudes = folder.find("CLAUDE.md") or folder.is_inside(".claude")
        return Fit.SURE if is_in_place or (has_layout and not is_claudes) else Fit.NONE

    @classmethod
    def at(cls, folder: Folder) -> Self:
        if _is_wiki(folder):
            return cls(is_wiki=True)
        setup = setup_for(folder) or Setup(folder.root)
        most = setup.max_characters or _PROFILE.max_characters
        total = setup.total_characters or _PROFILE.total_characters
        profile = replace(_PROFILE, max_characters=most, total_characters=total)
        return cls(profile=profile, gives_files=setup.gives_files, runs_on_codex=setup.runs_on_codex)

    @classmethod
    def places(cls, home: Path) -> list[Path]:
        states = state_folders(home)
        patterns = "workspace*", "vault", "wiki/*"
        usual = [folder for state in states for pattern in patterns for folder in sorted(state.glob(pattern))]
        configured = [setup.workspace for state in states for setup in setups(Folder(state), state)]
        named = filter(None, map(os.environ.get, ("OPENCLAW_WORKSPACE_DIR", "WORKSPACE_DIR")))
        return [*usual, *configured, *(Path(os.path.expanduser(name)) for name in named)]

    @classmethod
    def vault_name(cls, folder: Folder) -> str:
        own = stated_name(folder.read("IDENTITY.md"), *STATED_NAME) or (setup_for(folder) or Setup(folder.root)).name
        profile = folder.root.parent.name.partition(".openclaw-")[2] if folder.root.name == "workspace" else ""
        return own or profile or super().vault_name(folder).removeprefix("workspace-")

    @classmethod
    def mcp_registration(cls, name: str, command: list[str]) -> list[str]:
        return ["openclaw", "mcp", "set", name, json.dumps({"command": command[0], "args": command[1:]})]

    @classmethod
    def skills_folder(cls, home: Path) -> Path:
        return state_folders(home)[0] / "skills"

    def gather(self, found: SourceList) -> None:
        root = found.folder.root
        for path in self.start_files(found.folder.paths):
            if not self.gives_files:
                found.add(root / path, Loads.NEVER, 'contextInjection is "never"')
            elif self.runs_on_codex and self.is_index(path):
                found.add(root / path, Loads.ON_DEMAND, "On the Codex runtime, it is searched")
            else:
                found.add(root / path, Loads.START, "Loaded at every start")
        if not self.is_wiki:
            add_skills(found, [root / "skills", root / ".agents" / "skills", self.skills_folder(Path.home())])
            found.add(root / "HEARTBEAT.md", Loads.ON_DEMAND, "At each heartbeat")

    def is_loaded(self, path: str) -> bool:
        return super().is_loaded(path) and not (self.runs_on_codex and self.is_index(path))

    def transcript_folders(self, root: Path) -> list[Path]:
        """Return the transcript folders: `agents` beside the vault if it exists, or else OpenClaw's usual ones."""
        beside = root.parent / "agents"
        return [beside] if beside.is_dir() else [state / "agents" for state in state_folders(Path.home())]

    def is_generated(self, path: str) -> bool:
        return bool(self.is_wiki and _WIKI_GENERATED.match(path.lower())) or super().is_generated(path)

    def is_memory(self, path: str) -> bool:
        if self.is_wiki:
            return "/" in path and not path.lower().startswith("sources/")
        return path.lower().startswith(("memory/", ".learnings/")) or path in self.identity_files

    def retention(self, path: str) -> Retention:
        return Retention.USED_ONCE if path.lower() == "bootstrap.md" else Retention.EDITABLE

    def is_temporary(self, path: str, entry: Entry) -> bool:
        """Return whether the entry was promoted from a journal for a while, or is on the heartbeat's checklist."""
        is_promoted = any(heading.title.startswith(_PROMOTED) for heading in entry.headings)
        return is_promoted or path.lower() == "heartbeat.md"

    def folder_for_notes(self, path: str) -> str:
        return "memory/"

    @property
    def file_for_facts(self) -> str:
        return "" if self.is_wiki else "MEMORY.md"

    def cap(self, path: str, profile: LoadProfile, characters: int, wording: str) -> Cap:
        if path.lower() == "agents.md":
            return Cap(characters, _POLICY_HEAD, _POLICY_TAIL, f"{wording}, and a digest of the rules in these lines")
        if path.lower() == "user.md" and characters > _USER_FILE_LIMIT:
            characters, wording = _USER_FILE_LIMIT, f"{_USER_FILE_LIMIT:,} characters of {path}"
        return super().cap(path, profile, characters, wording)


def _is_wiki(folder: Folder) -> bool:
    pages = (folder.read(name) for name in ("WIKI.md", "index.md"))
    is_marked = folder.has(".openclaw-wiki") or any(re.search("openclaw(?::wiki| memory-wiki)", p, re.I) for p in pages)
    return is_marked and not folder.find("SOUL.md")
