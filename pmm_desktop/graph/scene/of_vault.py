"""Build the data that the graph page draws for an open vault: a lazy `Drawing`, or a complete `Scene`."""

import msgspec

from pmm_desktop.graph.attention.of_vault import attention
from pmm_desktop.graph.of_vault import memory_graph
from pmm_desktop.graph.regions import Seating, regions_among
from pmm_desktop.graph.scene.attention import attention_drawing
from pmm_desktop.graph.scene.drawing import Drawing, whole_scene
from pmm_desktop.graph.scene.memory import memory_drawing
from pmm_desktop.graph.scene.shapes import Scene
from pmm_desktop.graph.scene.subjects import by_subject
from pmm_desktop.graph.scene.views import AnyView, AttentionView, MemoryView
from pmm_desktop.graph.scopes import within
from pmm_desktop.problems import Stage
from pmm_desktop.subjects.of_vault import current_subjects, last_subjects, subjects_basis
from pmm_desktop.vault.cache import cached, stored
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.own_writes import own_writes
from pmm_desktop.vault.vault import Vault


def drawing(vault: Vault, view: AnyView) -> Drawing:
    """Return the nodes and edges to draw for a view, from the data that is loaded so far."""
    vault.need(Stage.FILES)
    return _drawing(vault, view, subjects_basis(vault) if _shows_subjects(view) else "")


def scene(vault: Vault, view: AnyView) -> Scene:
    """Return all that the graph page draws for a view, after loading history and finding projects and topics."""
    vault.need_wanted_history()
    if _shows_subjects(view):
        current_subjects(vault)
    return whole_scene(drawing(vault, view))


@stored(Stage.HISTORY, subjects_basis)
def encoded_scene(vault: Vault, view: MemoryView) -> bytes:
    """Return a view's scene as JSON. It is stored so that the next launch can draw it before reading the vault."""
    return msgspec.json.encode(whole_scene(drawing(vault, view)))


def shows_a_credential(vault: Vault, view: AnyView, step: int | None) -> bool:
    """Whether a screenshot of a view could show a credential: in a label, or in the message of history step `step`."""
    mask, drawn = mask_for(vault), drawing(vault, view)
    steps = list(drawn.steps)[: None if step is None else step + 1]
    shown = [
        [(node.label, node.detail) for node in drawn.nodes],
        [edge.label for edge in drawn.edges],
        [(hull.name, hull.theme) for hull in drawn.hulls],
        [last.message for last in steps[-1:]],
        drawn.frame,
    ]
    return mask.within(shown) != shown


def _shows_subjects(view: AnyView) -> bool:
    return isinstance(view, AttentionView) or view.by_subject


@cached(Stage.HISTORY)
def _drawing(vault: Vault, view: AnyView, _subjects_basis: str) -> Drawing:
    if isinstance(view, AttentionView):
        return attention_drawing(attention(vault, view), view, vault.layout.name)
    graph = within(memory_graph(vault), view.scope)
    steps = list(map(own_writes(vault).named, vault.history.steps_with_requests()))
    links = memory_drawing(graph, steps, vault.renames, view, vault.layout, has_files=bool(vault.documents))
    subjects = last_subjects(vault)
    if not (view.by_subject and graph.nodes and regions_among(subjects)):
        return links
    return by_subject(links, graph, subjects, _seating(vault).seats(graph, subjects), steps, vault.layout)


@cached()
def _seating(_vault: Vault) -> Seating:
    return Seating()
