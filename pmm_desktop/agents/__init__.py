"""The supported agents, one module each, and the functions that work across all of them."""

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
from pmm_desktop.agents.gemini import Gemini
from pmm_desktop.agents.hermes import Hermes
from pmm_desktop.agents.letta import Letta
from pmm_desktop.agents.limits import with_edits
from pmm_desktop.agents.logseq import Logseq
from pmm_desktop.agents.notes import Notes
from pmm_desktop.agents.obsidian import Obsidian
from pmm_desktop.agents.openclaw import OpenClaw
from pmm_desktop.agents.pmm import Pmm
from pmm_desktop.agents.serena import Serena
from pmm_desktop.probing import map_with_timeout
from pmm_desktop.storage.migrations import default_behind
from pmm_desktop.storage.preferences import LoadProfile, Preferences

#: If several agents fit a vault equally well, the first in this list is chosen.
AGENTS: tuple[type[Agent], ...] = (
    Pmm, Gemini, Hermes, Codex, Letta, OpenClaw, Cline, Serena, ClaudeCode, Logseq, BasicMemory, Obsidian, Notes,
)  # fmt: skip
#: If several agents work in a project, the first in this list is its main one.
CODING_AGENTS: tuple[type[Agent], ...] = (ClaudeCode, Gemini, Hermes, Codex)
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
#: The seconds that an agent gets to list its projects. This is longer than usual, since it probes each folder.
_TIMEOUT_SECONDS = 5


class KnownVault(Struct, frozen=True):
    agent: type[Agent]
    folder: Path


def recognise(folder: Folder, among: tuple[type[Agent], ...] = AGENTS) -> type[Agent]:
    """Return the class of the agent that a vault belongs to: the first sure match, or else the first possible match."""
    possible = []
    for agent in among:
        if (fit := agent.fit(folder)) is Fit.SURE:
            return agent
        if fit is Fit.POSSIBLE:
            possible.append(agent)
    return possible[0]


def working_in(project: Path) -> list[type[Agent]]:
    """Return the coding agents that work in a folder, the main one first.

    One that only may work there counts if this computer has it. If none counts, return the likeliest.
    """
    fits = {agent: agent.works_in(project) for agent in CODING_AGENTS}
    sure = [agent for agent, fit in fits.items() if fit is Fit.SURE]
    possible = [agent for agent, fit in fits.items() if fit is Fit.POSSIBLE]
    installed = [agent for agent in possible if (own := agent.own_folder(Path.home())) and own.is_dir()]
    return [*sure, *installed] or possible[:1]


def memories_of(project: Path) -> list[KnownVault]:
    """Return the agents' memory folders for a project. The first is the project's main vault."""
    kinds: tuple[type[Agent], ...] = (*CODING_AGENTS, Serena, Cline)
    found = ((agent, agent.memory_of(project)) for agent in kinds)
    return [KnownVault(agent, folder.resolve()) for agent, folder in found if folder]


def set_up(kind: type[Agent], folder: Folder, preferences: Preferences) -> Agent:
    """Return an instance of the agent class `kind` for a vault, with the user's edits to its load limits applied.

    A load profile that the user wrote replaces the agent's own, if it fits the vault.
    """
    agent, edited = kind.at(folder), {profile.name: profile for profile in load_profiles(preferences)}
    if isinstance(agent, Pmm):
        host = recognise(folder, (OpenClaw, ClaudeCode, Notes))
        host = ClaudeCode if host is Notes and ClaudeCode.works_in(folder.root) else host
        return replace(agent, host=set_up(host, folder, preferences))
    for default in DEFAULT_PROFILES:
        own = edited.pop(default.name)
        if agent.profile and default is kind.default_profile:
            agent = replace(agent, profile=with_edits(agent.profile, own, default))
    # The user's own profiles. One with no `recognised_by` applies to any vault but OpenClaw's, as in release 1.0.
    fitting = (p for p in edited.values() if p.recognises(folder.paths) or not (p.recognised_by or kind is OpenClaw))
    return replace(agent, profile=next(fitting, agent.profile))


def load_profiles(preferences: Preferences) -> tuple[LoadProfile, ...]:
    """Return the load profiles (start-up files and size limits): the built-in ones as edited, then the user's own."""
    profiles = {profile.name: profile for profile in DEFAULT_PROFILES}
    for stored in preferences.load_profiles or ():
        default = profiles.get(stored.name)
        profiles[stored.name] = with_edits(default, stored, default_behind(stored, default)) if default else stored
    return tuple(profiles.values())


def stems_for(concern: Concern) -> set[str]:
    """Return the lower-case names, without `.md`, of the files in which agents keep one topic, such as decisions."""
    return {stem for agent in AGENTS for stem in agent.files_for.get(concern, ())}


def usual_vaults() -> list[KnownVault]:
    """Return the vaults that exist in the places where agents usually keep them."""
    return _existing([place for places in map_with_timeout(_usual_places, AGENTS).values() for place in places])


def known_projects() -> list[Path]:
    """Return the folders that any agent is known to have worked in."""
    by_agent = map_with_timeout(_projects, AGENTS, _TIMEOUT_SECONDS)
    return list(dict.fromkeys(project for listed in by_agent.values() for project in listed))


def vaults_in(projects: list[Path]) -> list[KnownVault]:
    """Return the vaults that exist in these projects."""
    return _existing([place for places in map_with_timeout(_places_in, projects).values() for place in places])


def _usual_places(agent: type[Agent]) -> list[KnownVault]:
    return [KnownVault(agent, folder) for folder in agent.places(Path.home())]


def _projects(agent: type[Agent]) -> list[Path]:
    return agent.projects(Path.home())


def _places_in(project: Path) -> list[KnownVault]:
    return [KnownVault(agent, folder) for agent in AGENTS for folder in agent.places_in(project)]


def _existing(places: list[KnownVault]) -> list[KnownVault]:
    exists = map_with_timeout(os.path.isdir, (place.folder for place in places))
    return [place for place in dict.fromkeys(places) if exists.get(place.folder, True)]
