"""Tell a code project, of which only the agents' files are read, from a folder of notes, and find its main vault."""

import os
import re
from contextlib import suppress
from pathlib import Path

from pmm_desktop import agents
from pmm_desktop.agents.agent import Agent
from pmm_desktop.agents.claude_code import ClaudeCode
from pmm_desktop.agents.cline import Cline
from pmm_desktop.agents.folder import Folder
from pmm_desktop.agents.notes import Notes
from pmm_desktop.agents.pmm_config import CONFIG_PATH
from pmm_desktop.agents.project_files import ProjectFiles
from pmm_desktop.agents.serena import Serena
from pmm_desktop.problems import PmmError
from pmm_desktop.storage.preferences import load_preferences
from pmm_desktop.storage.vaults import VaultRecord, has_snapshots, record_at

#: The files in this many of the shallowest folders show what kind of folder it is.
_SAMPLED_FOLDERS = 40
#: Markdown that any repository has, and that makes no folder one of notes.
_NO_NOTE = re.compile(
    r"(?i)(?:.*/)?(?:claude|agents|gemini|\.?hermes|readme|licen[sc]e|changelog|contributing|security)(?:[._-][^/]*)?\.md"
)
_MANUAL = re.compile(r"(?i)docs?/")
_ATTACHMENT = re.compile(r"(?i)(?:^|/)\.|\.(?:png|jpe?g|gif|svg|webp|pdf|mp[34]|m4a|txt|csv|canvas|docx|xlsx)$")


def global_agent(root: Path) -> type[Agent] | None:
    """Return the coding agent whose own folder is `root`, such as Claude Code for ~/.claude."""
    files = ((agent, agent.global_file(Path.home())) for agent in agents.CODING_AGENTS)
    return next((agent for agent, file in files if file and file.parent.resolve() == root), None)


def has_only_sources(root: Path, record: VaultRecord | None = None) -> bool:
    """Whether `root` is a code project or a coding agent's own folder, in which only the agents' files are read."""
    was_so = _was_recorded_so(root, record)
    if was_so is False or not (global_agent(root) or _is_code_project(root, was_so=bool(was_so))):
        return False
    with suppress(PmmError):  # It is reported when a vault is opened.
        chosen = agents.BY_ID.get(load_preferences().of(root).agent)
        return not chosen or chosen.is_coding_agent
    return True


def main_vault(project: Path) -> Path:
    """Return the root of the vault that records a project's instruction files: its memory folder, or else itself."""
    if _was_recorded_so(project, None) is False:
        return project
    if agent := global_agent(project):
        return (agent.global_vault(Path.home()) or project).resolve()
    memories = agents.memories_of(project)[:1]
    return next((one.folder for one in memories if one.agent().project_folder(one.folder) == project), project)


def _is_code_project(root: Path, *, was_so: bool) -> bool:
    """Whether a coding agent works in a folder that has more code than notes, or that is a repository with no notes.

    A folder that `was_so` stays so while it has any code, and also when its last instruction file is deleted.
    """
    if not (was_so or agents.working_in(root)) or os.path.lexists(root / CONFIG_PATH):
        return False
    sample = ProjectFiles(root).sample(_SAMPLED_FOLDERS)
    markdown = sorted(path for path in sample if path.lower().endswith(".md"))
    folder = Folder(root, markdown)
    # An agent's workspace may be full of scripts, and a MEMORY.md at the top makes any folder a memory folder.
    if folder.find("MEMORY.md") or agents.recognise(folder) not in (ClaudeCode, Cline, Serena, Notes):
        return False
    notes = [path for path in markdown if not _NO_NOTE.fullmatch(path)]
    if memories := agents.memories_of(root):
        notes = [
            path for path in notes if not _MANUAL.match(path) and not (root / path).is_relative_to(memories[0].folder)
        ]
    code = [path for path in sample if not path.lower().endswith(".md") and not _ATTACHMENT.search(path)]
    if folder.named("MEMORY.md") and not memories:
        return False
    if code:
        return was_so or len(notes) <= len(code)
    is_in_use = was_so or memories or (root / ".git").exists() or ClaudeCode.memory_place(root).parent.is_dir()
    return bool(is_in_use) and not notes


def _was_recorded_so(root: Path, record: VaultRecord | None) -> bool | None:
    """Whether a folder's snapshots have only sources, or None if it has none. Snapshots of notes must stay in view."""
    with suppress(PmmError):  # It is reported when a vault is opened.
        record = record if record and record.id else record_at(root)
        return record.has_only_sources if has_snapshots(record) else None
    return None
