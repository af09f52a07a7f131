"""Gather what each agent is given in a vault's project, and work out which vault records each of those files."""

from pathlib import Path

from msgspec.structs import replace

from pmm_desktop import agents
from pmm_desktop.agents.agent import Agent, is_outside
from pmm_desktop.agents.folder import Folder
from pmm_desktop.agents.gathering import SourceList, folder_text
from pmm_desktop.agents.source import Place, Source
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.projects import main_vault
from pmm_desktop.storage.folders import demo_folder
from pmm_desktop.storage.preferences import Preferences


def with_sources(layout: Layout, folder: Folder, preferences: Preferences) -> Layout:
    """Return `layout` with the sources of its agent, and with the other agents that work in its project."""
    project, agent = layout.project, layout.agent
    main = main_vault(project) if project else layout.root
    present = {type(agent), type(agent.runner)}
    is_shared = project and agent.admits_others and not agent.is_subagent(layout.root)
    kinds = [kind for kind in agents.working_in(project) if kind not in present] if project and is_shared else []
    guests = [replace(agents.set_up(kind, Folder(layout.root), preferences), folders=()) for kind in kinds]
    agent, *guests = (_gathered(one, layout, folder, main, is_guest=one is not agent) for one in (agent, *guests))
    return replace(layout, agent=agent, guests=tuple(guests))


def _gathered(agent: Agent, layout: Layout, folder: Folder, main: Path, *, is_guest: bool) -> Agent:
    host = agent.runner
    own, shared_vault = host.own_folder(Path.home()), host.global_vault(Path.home())
    found = SourceList(folder, layout.project, own, is_guest=is_guest)
    agent.gather(found)
    if host.is_coding_agent:
        found.add_reference_notes()
    found.add_ordered_reads(layout.project or layout.root)

    def keeper(path: str, *, is_shared: bool) -> str:
        is_own = not is_outside(path) or path.startswith(folder_text(layout.root))
        root = shared_vault.resolve() if is_shared and shared_vault else main
        return "" if is_own or root == layout.root else str(root)

    def kept_source(source: Source) -> Source:
        root = source.keeper or keeper(source.path, is_shared=source.is_shared)
        return replace(source, keeper=root if is_outside(source.path) else "")

    def kept_place(place: Place) -> Place:
        is_shared = bool(own and place.folder.startswith(folder_text(own)))
        return replace(place, keeper=place.keeper or keeper(place.folder, is_shared=is_shared))

    def as_vault_path(folder: str) -> str:
        inside = folder.removeprefix(folder_text(layout.root))
        return inside if inside != folder and layout.covers(f"{inside}note.md") else folder

    found.reference_folders = as_vault_path(found.reference_folders[0]), as_vault_path(found.reference_folders[1])
    sources, places = found.sources, found.places
    if layout.root == demo_folder():  # Whatever the user tries in the demo must not reach their own files.
        sources = [source for source in sources if Path(source.location).is_relative_to(layout.root)]
        places = [place for place in places if Path(place.folder).is_relative_to(layout.root)]
    return agent.with_sources(tuple(map(kept_source, sources)), tuple(map(kept_place, places)), found)
