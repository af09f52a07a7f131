"""Find the vaults that belong to a working directory. By default, `pmm mcp` offers an agent there only these."""

from itertools import takewhile
from pathlib import Path

from pmm_desktop.agents import AGENTS, KnownVault, usual_vaults
from pmm_desktop.agents.notes import Notes
from pmm_desktop.agents.repositories import checkout_among, main_checkout
from pmm_desktop.files.roots import is_too_broad
from pmm_desktop.service.projects.listing import ListedVault, Reach, all_vaults, vaults_at


def vaults_of(working_folder: Path) -> list[ListedVault]:
    """Return the vaults that an agent working in this folder would use, the main one first, and none that is hidden.

    Raises PmmError if the app's own files can't be read.
    """
    folders = list(takewhile(lambda folder: not is_too_broad(folder), (working_folder, *working_folder.parents)))
    if not folders:
        return []
    if checkout := checkout_among(folders):
        project = main_checkout(checkout)
        folders = [*folders[: folders.index(checkout) + 1], project]
    else:
        project = working_folder
    listed, usual = all_vaults(), {vault.root for vault in vaults_at(usual_vaults())}
    holders = [vault for vault in listed if working_folder.is_relative_to(vault.root) and not is_too_broad(vault.root)]
    around = sorted(holders, key=lambda vault: len(vault.root.parts))[-1:]
    workspaces = [vault for vault in around if vault.root in usual]
    filed = vaults_at(_places_for(project, is_in_a_workspace=bool(workspaces)))
    # A project may be a stranger's, and its links and settings may lead anywhere.
    inside = [vault for vault in vaults_at(_places_in(folders)) if not _is_kept_elsewhere(vault, folders, usual)]
    own = {vault.root for vault in (*workspaces, *filed, *inside, *around)}
    others = [vault.root for vault in listed if vault.is_hidden or (vault.root not in own and vault.agent is not Notes)]
    narrow = [vault for vault in (*inside, *around) if not any(vault.root in other.parents for other in others)]
    found = {vault.root: vault for vault in (*workspaces, *filed, *narrow)}
    return [vault for vault in found.values() if not vault.is_hidden and vault.reach is not Reach.GONE]


def _places_for(project: Path, *, is_in_a_workspace: bool) -> list[KnownVault]:
    """Return the folders outside `project` where each agent would keep its memory of that project.

    Set `is_in_a_workspace` if the work is inside an agent's own vault, to omit the memory that all projects share.
    """
    shared = {folder for agent in AGENTS for folder in agent.shared_places(Path.home())} if is_in_a_workspace else ()
    places = (KnownVault(agent, folder) for agent in AGENTS for folder in agent.places_for(project, Path.home()))
    return [place for place in places if place.folder not in shared]


def _places_in(folders: list[Path]) -> list[KnownVault]:
    """Return the agents' memory folders, such as `memory-bank/`, that exist in any of `folders`.

    A relative path counts only in the first folder that has it: given [a/b, a], a/b/memory-bank hides a/memory-bank.
    """
    places: dict[Path, KnownVault] = {}
    for folder in folders:
        for place in (KnownVault(agent, at) for agent in AGENTS for at in agent.places_in(folder) if at.is_dir()):
            key = place.folder.relative_to(folder) if place.folder.is_relative_to(folder) else place.folder
            places.setdefault(key, place)
    return list(places.values())


def _is_kept_elsewhere(vault: ListedVault, folders: list[Path], usual: set[Path]) -> bool:
    return not any(map(vault.root.is_relative_to, folders)) and any(map(vault.root.is_relative_to, usual))
