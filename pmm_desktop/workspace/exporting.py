"""What goes into an exported page."""

from collections.abc import Callable
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.notes import Notes
from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.scene.shapes import Scene
from pmm_desktop.graph.scene.views import AnyView, AttentionView
from pmm_desktop.workspace.vault import Vault


class Export(Struct, frozen=True):
    """What the page holds. `web/host.js` reads it."""

    name: str
    #: Empty for notes that are no agent's.
    agent: str
    #: Of the latest change, and not of the export, so that an unchanged vault gives the same page.
    day: str
    scenes: list[Scene]
    #: The one that it opens on, counted from 1.
    first: int


def export_of(vault: Vault, view: AnyView, scene_of: Callable[[AnyView], Scene]) -> Export:
    """The whole memory graph goes in both by subject and by its links, if it has subjects."""
    scene = scene_of(view)
    scenes, first = [scene], 1
    if isinstance(view, AttentionView):  # A session's summary is the body of a note.
        scenes = [replace(scene, steps=[replace(step, message="") for step in scene.steps])]
    elif view.scope is Scope.FULL:
        other = scene_of(replace(view, by_subject=not view.by_subject))
        if other.arrangement != scene.arrangement:
            scenes, first = ([scene, other], 1) if view.by_subject else ([other, scene], 2)
    agent = "" if isinstance(vault.layout.agent, Notes) else vault.layout.agent.name
    return Export(vault.layout.name, agent, _last_day(vault), scenes, first)


def _last_day(vault: Vault) -> str:
    """By its history, or with none by its files. Empty if it has neither."""
    if steps := vault.history.log.steps:
        return steps[-1].day
    saved = [file.stamp.modified_ns for file in vault.listing.files.values()]
    return date.fromtimestamp(max(saved) / 1e9).isoformat() if saved else ""
