"""Each agent's conventions, in a module of its own, and here those of all of them together."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from pmm_desktop.agents.agent import Agent, Concern, KnownVault, ReadText, Role
from pmm_desktop.agents.claude_code import ClaudeCode
from pmm_desktop.agents.journals import day_named
from pmm_desktop.agents.notes import Notes
from pmm_desktop.agents.openclaw import OpenClaw
from pmm_desktop.agents.pmm import Pmm
from pmm_desktop.storage.preferences import LoadProfile, Preferences

#: The first that recognises a vault has it.
AGENTS: tuple[type[Agent], ...] = (Pmm, OpenClaw, ClaudeCode, Notes)

DEFAULT_PROFILES = tuple(agent.load_profile for agent in AGENTS if agent.load_profile)
ROOT_MARKS = frozenset(mark for agent in AGENTS for mark in agent.root_marks)
IDENTITY_FILES = tuple(name for agent in AGENTS for name in agent.identity_files)
TOOL_FOLDERS = tuple(folder for agent in AGENTS for folder in agent.tool_folders)
SKIPPED_FOLDERS = tuple(folder for agent in AGENTS for folder in agent.skipped_folders)
VAULT_FOLDER = re.compile("|".join(agent.vault_folder.pattern for agent in AGENTS if agent.vault_folder))
_GENERATED_FOLDERS = frozenset(folder for agent in AGENTS for folder in agent.generated_folders)


def recognise(paths: Collection[str], read: ReadText) -> Agent:
    own = [path for path in paths if not _is_generated(path)]
    return next(found for agent in AGENTS if (found := agent.recognise(own, read)))


def journal_date(path: str) -> str:
    """The ISO date of a journal, or nothing for any other file."""
    day = day_named(path)
    return "" if day and _is_generated(path) else day


def role_of(path: str, agent: Agent) -> Role:
    if _is_generated(path):
        return Role.GENERATED
    return Role.JOURNAL if day_named(path) else agent.role(path)


def stems_for(concern: Concern) -> set[str]:
    """The lower-case stems of the files that answer one kind of question."""
    return {stem for agent in AGENTS for stem in agent.files_for.get(concern, ())}


def load_profiles(preferences: Preferences) -> tuple[LoadProfile, ...]:
    return DEFAULT_PROFILES if preferences.load_profiles is None else preferences.load_profiles


def usual_vaults() -> list[KnownVault]:
    """Those that exist in the places where agents keep them."""
    places = (place for agent in AGENTS for place in agent.places(Path.home()))
    return list({place.folder: place for place in places if os.path.isdir(place.folder)}.values())


def _is_generated(path: str) -> bool:
    return not _GENERATED_FOLDERS.isdisjoint(path.lower().split("/"))
