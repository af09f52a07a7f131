"""List the vaults on this computer: those in the agents' usual places or in projects, and those the user added."""

import os
from collections.abc import Container, Iterable
from enum import Enum, auto
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents import KnownVault, known_projects, memories_of, usual_vaults, vaults_in, working_in
from pmm_desktop.agents.agent import Agent, Stranding
from pmm_desktop.agents.claude_code import ClaudeCode
from pmm_desktop.agents.folder import Folder, folders_down_to
from pmm_desktop.agents.naming import EVERY_PROJECT_NAME, folder_name
from pmm_desktop.agents.notes import Notes
from pmm_desktop.files.inspection import inspect
from pmm_desktop.files.projects import global_agent, has_only_sources
from pmm_desktop.files.roots import find_root, is_too_broad
from pmm_desktop.probing import map_with_timeout
from pmm_desktop.storage.folders import demo_folder, path_of, snapshots_folder
from pmm_desktop.storage.preferences import Preferences, load_preferences
from pmm_desktop.storage.vaults import known_vaults

#: The time allowed for listing the files of a large vault on a slow disk.
_PATIENCE_SECONDS = 5


class Reach(Enum):
    THERE = auto()
    GONE = auto()
    #: The vault's disk doesn't answer.
    SILENT = auto()

    @property
    def trouble(self) -> str:
        gone = "Its folder is gone, or its disk is not mounted."
        return {Reach.GONE: gone, Reach.SILENT: "Its folder does not answer."}.get(self, "")


class ListedVault(Struct, frozen=True):
    root: Path
    #: The name and the agent are guessed from the vault's location, until `looked_into` reads its files.
    name: str
    agent: type[Agent]
    reach: Reach = Reach.THERE
    is_hidden: bool = False
    #: The folder that the agent works in. Only `looked_into` finds it.
    project: Path | None = None


def all_vaults() -> list[ListedVault]:
    """List all vaults, even hidden, gone or unresponsive ones. Raises PmmError if the app's files can't be read."""
    added = [KnownVault(Notes, root) for root in _added(load_preferences())]
    projects = known_projects()
    of_instructions = [place for places in map_with_timeout(_of_instructions, projects).values() for place in places]
    return vaults_at([*usual_vaults(), *vaults_in(projects), *of_instructions, *added], added)


def vaults_at(places: list[KnownVault], added: Container[KnownVault] = ()) -> list[ListedVault]:
    """Return a `ListedVault` for each folder in `places`, without duplicates.

    A home or system folder is left out, unless it is in `added`: the folders that the user chose.
    """
    preferences = load_preferences()
    seen, listed = map_with_timeout(_listed, places), dict[Path, ListedVault]()
    for place in places:
        vault = seen.get(place) or _silent(place)
        # A setting that names the home folder is no reason to read all of that.
        if place in added or vault.reach is not Reach.THERE or not is_too_broad(vault.root):
            listed.setdefault(vault.root, replace(vault, is_hidden=preferences.of(vault.root).is_hidden))
    return list(listed.values())


def shown_vaults() -> list[ListedVault]:
    return [vault for vault in all_vaults() if not vault.is_hidden]


def given_vaults(roots: Iterable[Path]) -> list[ListedVault]:
    """Return a `ListedVault` for each distinct root, without reading the disk, so its agent is not yet detected."""
    return [ListedVault(root, folder_name(root), Notes) for root in dict.fromkeys(roots)]


def looked_into(vaults: list[ListedVault]) -> list[ListedVault]:
    """Detect each vault's name and agent from its files. A missing or unresponsive vault is returned unchanged."""
    known = map_with_timeout(_inspected, (vault for vault in vaults if vault.reach is Reach.THERE), _PATIENCE_SECONDS)
    return [known.get(vault, vault) for vault in vaults]


def strandings(vaults: list[ListedVault]) -> dict[Path, Stranding]:
    """Return, by root, the vaults that their agent no longer finds because the project's folder moved or is gone."""
    there = (vault for vault in vaults if vault.reach is Reach.THERE)
    found = map_with_timeout(lambda vault: vault.agent.stranding(vault.root), there)
    return {vault.root: stranding for vault, stranding in found.items() if stranding}


def _of_instructions(project: Path) -> list[KnownVault]:
    """Return the vaults that record a project's instruction files, where no memory folder does."""
    if is_too_broad(project) or not project.is_dir():
        return []
    is_own = not memories_of(project) and has_only_sources(project)
    own = [KnownVault(agent, project) for agent in working_in(project)[:1]] if is_own else []
    has_shared = any((above / "CLAUDE.md").is_file() for above in folders_down_to(project)[:-1])
    shared = ClaudeCode.own_folder(Path.home())
    return [*own, KnownVault(ClaudeCode, shared)] if has_shared and shared.is_dir() else own


def _added(preferences: Preferences) -> list[Path]:
    opened = [*preferences.recent_vaults, *(uri for uri, own in preferences.vaults.items() if own.seen_time)]
    kept = [record.uri for record in known_vaults() if (snapshots_folder() / f"{record.id}.git").is_dir()]
    demo = demo_folder()
    return [root for root in map(path_of, dict.fromkeys([*opened, *kept])) if root != demo]


def _listed(place: KnownVault) -> ListedVault:
    if not os.path.isdir(place.folder):
        return ListedVault(place.folder, folder_name(place.folder), place.agent, Reach.GONE)
    root = find_root(place.folder)
    name = EVERY_PROJECT_NAME if global_agent(root) else place.agent.vault_name(Folder(place.folder))
    return ListedVault(root, name, place.agent)


def _silent(place: KnownVault) -> ListedVault:
    root = place.folder.parent if place.folder.name == place.agent.folder_in_project else place.folder
    return ListedVault(root, folder_name(root), place.agent, Reach.SILENT)


def _inspected(vault: ListedVault) -> ListedVault:
    layout = inspect(vault.root, finds_sources=False).layout
    return replace(vault, name=layout.name, agent=type(layout.agent), project=layout.project)
