"""Each agent's conventions, in a module of its own, and here those of all of them together."""

import os
import re
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.agent import Agent, Concern, Fit
from pmm_desktop.agents.basic_memory import BasicMemory
from pmm_desktop.agents.claude_code import ClaudeCode
from pmm_desktop.agents.cline import Cline
from pmm_desktop.agents.codex import Codex
from pmm_desktop.agents.folder import Folder
from pmm_desktop.agents.hermes import Hermes
from pmm_desktop.agents.letta import Letta
from pmm_desktop.agents.limits import with_edits
from pmm_desktop.agents.logseq import Logseq
from pmm_desktop.agents.notes import Notes
from pmm_desktop.agents.obsidian import Obsidian
from pmm_desktop.agents.openclaw import RELEASED_PROFILE, OpenClaw
from pmm_desktop.agents.pmm import Pmm
from pmm_desktop.agents.serena import Serena
from pmm_desktop.probing import map_with_timeout
from pmm_desktop.storage.preferences import LoadProfile, Preferences

#: Of those that fit a vault equally well, the first has it.
AGENTS: tuple[type[Agent], ...] = (
    Pmm, Hermes, Codex, OpenClaw, Letta, Cline, Serena, ClaudeCode, Logseq, BasicMemory, Obsidian, Notes,
)  # fmt: skip
BY_ID = {agent.id: agent for agent in AGENTS}

DEFAULT_PROFILES = tuple(agent.default_profile for agent in AGENTS if agent.default_profile)
ROOT_MARKS = frozenset(mark for agent in AGENTS for mark in agent.root_marks)
CONFIG_FILES = tuple(name for agent in AGENTS for name in agent.config_files)
PATH_VARIABLES = tuple(name for agent in AGENTS for name in agent.path_variables)
IDENTITY_FILES = tuple(name for agent in AGENTS for name in agent.identity_files)
TEMPLATE_FILES = frozenset(name.lower() for agent in AGENTS for name in agent.template_files)
TOOL_FOLDERS = tuple(folder for agent in AGENTS for folder in agent.tool_folders)
SKIPPED_FOLDERS = tuple(folder for agent in AGENTS for folder in agent.skipped_folders)
GENERATED_FOLDERS = frozenset(folder for agent in AGENTS for folder in agent.generated_folders)
VAULT_FOLDER = re.compile("|".join(agent.vault_folder.pattern for agent in AGENTS if agent.vault_folder))
#: How long an agent gets to list its projects. That is more than usual, since it probes each project's folder.
_PATIENCE_SECONDS = 5


class KnownVault(Struct, frozen=True):
    agent: type[Agent]
    folder: Path


def recognise(folder: Folder, among: tuple[type[Agent], ...] = AGENTS) -> type[Agent]:
    possible = []
    for agent in among:
        if (fit := agent.fit(folder)) is Fit.SURE:
            return agent
        if fit is Fit.POSSIBLE:
            possible.append(agent)
    return possible[0]


def set_up(kind: type[Agent], folder: Folder, preferences: Preferences) -> Agent:
    """An agent as its own configuration has it, with the limits that the user edited over that."""
    agent, edited = kind.at(folder), {profile.name: profile for profile in load_profiles(preferences)}
    if isinstance(agent, Pmm):
        return replace(agent, host=set_up(recognise(folder, (OpenClaw, ClaudeCode, Notes)), folder, preferences))
    for default in DEFAULT_PROFILES:
        own = edited.pop(default.name)
        if agent.profile and default is kind.default_profile:
            agent = replace(agent, profile=with_edits(agent.profile, own, default))
    # The user's own profiles. One with no files to be known by is for any vault but OpenClaw's, as in release 1.0.
    fitting = (p for p in edited.values() if p.recognises(folder.paths) or not (p.recognised_by or kind is OpenClaw))
    return replace(agent, profile=next(fitting, agent.profile))


def load_profiles(preferences: Preferences) -> tuple[LoadProfile, ...]:
    """Today's defaults with the user's edits, and then any profiles that the user added."""
    profiles = {profile.name: profile for profile in DEFAULT_PROFILES}
    for stored in preferences.load_profiles or ():
        if default := profiles.get(stored.name):
            is_released = stored.recognised_by == RELEASED_PROFILE.recognised_by
            profiles[stored.name] = with_edits(default, stored, RELEASED_PROFILE if is_released else default)
        else:
            profiles[stored.name] = stored
    return tuple(profiles.values())


def stems_for(concern: Concern) -> set[str]:
    """The lower-case stems of the files that answer one kind of question."""
    return {stem for agent in AGENTS for stem in agent.files_for.get(concern, ())}


def usual_vaults() -> list[KnownVault]:
    """Those that exist in the places where agents keep them."""
    return _existing([place for places in map_with_timeout(_usual_places, AGENTS).values() for place in places])


def project_vaults() -> list[KnownVault]:
    """Those that exist in the projects that any agent is known to have worked in."""
    projects = [project for its in map_with_timeout(_projects, AGENTS, _PATIENCE_SECONDS).values() for project in its]
    return _existing([place for places in map_with_timeout(_places_in, projects).values() for place in places])


def _usual_places(agent: type[Agent]) -> list[KnownVault]:
    return [KnownVault(agent, folder) for folder in agent.places(Path.home())]


def _projects(agent: type[Agent]) -> list[Path]:
    return agent.projects(Path.home())


def _places_in(project: Path) -> list[KnownVault]:
    return [KnownVault(agent, folder) for agent in AGENTS for folder in agent.places_in(project)]


def _existing(places: list[KnownVault]) -> list[KnownVault]:
    """Those whose folders are there. One on a disk that doesn't answer is taken to be."""
    exists = map_with_timeout(os.path.isdir, (place.folder for place in places))
    return [place for place in dict.fromkeys(places) if exists.get(place.folder, True)]
