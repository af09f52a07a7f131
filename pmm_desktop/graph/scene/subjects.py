"""Draw the memory graph by subject: an area for each main project or topic, with people and tools in between."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import accumulate

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role, is_stock
from pmm_desktop.files.layout import Layout
from pmm_desktop.graph.model import Graph, Node
from pmm_desktop.graph.regions import Seat, regions_among, stated_nodes
from pmm_desktop.graph.scene.drawing import Drawing, Rows
from pmm_desktop.graph.scene.shapes import NamedEdge, Region, SceneNode, Style
from pmm_desktop.history.presence import ALWAYS, OPEN
from pmm_desktop.history.revision import Revision
from pmm_desktop.subjects.model import MOST_OF_A_KIND, NODE_PREFIX, Subject, Subjects
from pmm_desktop.text.parsing.entry import PMM_DIALECTS

#: A note may declare "project" as its type, and that has a group already.
_GROUPS = [
    Style("kind:project", "Projects", "#818cf8"),
    Style("kind:topic", "Topics", "#2dd4bf"),
    Style("kind:rest", "No subject", "#8b95a5"),
]
_RELATED = Style("related", "Related subjects")
_GENERATED = "rest:generated"
#: The labels of the regions for nodes that have no subject, by region id.
_REST = {
    "rest:loaded": "Loaded at start",
    "rest:journal": "Journals",
    "rest:stock": "Skills and templates",
    "rest:other": "Everything else",
    _GENERATED: "Generated",
}
_GREY = "#8b95a5"
_TIES_DRAWN = 3
#: The least weight of a subject's region, since 0 marks a region that has no subject.
_LIGHTEST = 0.01


def by_subject(
    links: Drawing, graph: Graph, subjects: Subjects, seats: list[Seat], steps: list[Revision], layout: Layout
) -> Drawing:
    """Regroup `links`, the ordinary drawing of the graph, into one region for each main project or topic.

    The remaining nodes go into general regions, such as "Journals" and "Everything else".
    """
    regions, stated = regions_among(subjects), stated_nodes(graph, subjects)
    between = [s for kind, most in MOST_OF_A_KIND.items() for s in [s for s in subjects.all if s.kind is kind][:most]]
    shown = [*regions, *between]
    ids = {subject.id: stated[subject.id].id if subject.id in stated else subject.node_id for subject in shown}
    groups = [*links.frame.groups, *_GROUPS]
    group_at = {style.id: at for at, style in enumerate(groups)}
    # Commits can be dated out of order.
    days = list(accumulate((step.day for step in steps), max))
    born = _first_steps(seats)
    own = [
        links.nodes.row_of(stated[subject.id])
        if subject.id in stated
        else _subject_node(subject, group_at, days, born[subject.id])
        for subject in shown
    ]
    own += [SceneNode(id_, label, group_at["kind:rest"], ALWAYS) for id_, label in _REST.items() if id_ != _GENERATED]
    own.append(SceneNode(_GENERATED, _REST[_GENERATED], group_at[Role.GENERATED], ALWAYS))
    ties = {
        (*sorted((ids[subject.id], ids[other])),): None
        for subject in shown
        for other in [other for other in subject.related if other in ids][:_TIES_DRAWN]
    }
    areas = [
        Region(subject.node_id, subject.color, max(_LIGHTEST, round(subject.weight / regions[0].weight, 2)))
        for subject in regions
    ]
    areas += [Region(id_, _GREY, 0) for id_ in _REST]
    kinds = [*links.frame.kinds, _RELATED]
    frame = replace(links.frame, arrangement="regions", groups=groups, kinds=kinds, regions=areas)
    free = {row.id for row in own}
    seats = [seat for seat in seats if seat.node.id not in free]
    seated = Rows(seats, partial(_seated, links.nodes.row_of, layout), own)
    related = [NamedEdge(one, other, len(links.frame.kinds), ALWAYS) for one, other in ties]
    return Drawing(frame, seated, Rows(links.edges.things, links.edges.row_of, related), links.steps)


def _first_steps(seats: list[Seat]) -> dict[str, int]:
    first = defaultdict[str, int](lambda: OPEN)
    for seat in seats:
        if seat.node.presence and seat.node.presence[0] < first[seat.subject]:
            first[seat.subject] = seat.node.presence[0]
    return first


def _subject_node(subject: Subject, group_at: dict[str, int], step_days: list[str], born: int) -> SceneNode:
    """Return the graph node to draw for a subject, such as a project, with the slider steps at which it came up."""
    steps = tuple(min(bisect_left(step_days, day), max(0, len(step_days) - 1)) for day in subject.days)
    first = min((born, *steps[:1]))
    last_day = subject.days[-1] if subject.days else ""
    group = group_at[f"kind:{subject.kind}" if subject.gathers_notes else subject.kind]
    presence = ALWAYS if first == OPEN else (first, OPEN)
    return SceneNode(subject.node_id, subject.name, group, presence, ", ".join(subject.aliases[:4]), last_day, steps)


def _seated(row_of: Callable[[Node], SceneNode], layout: Layout, seat: Seat) -> SceneNode:
    has_subject = seat.subject and seat.node.role is not Role.GENERATED
    region = f"{NODE_PREFIX}{seat.subject}" if has_subject else f"rest:{_rest_of(seat.node, layout)}"
    return replace(row_of(seat.node), region=region)


def _rest_of(node: Node, layout: Layout) -> str:
    path = node.path or (node.occurrences[0].path if node.kind else "")
    role = node.role or (layout.role(path) if path else None)
    is_pmms = layout.agent.dialect(path) in PMM_DIALECTS  # Nearly all of those are loaded.
    if role in (Role.JOURNAL, Role.GENERATED) or (role is Role.LOADED and not is_pmms):
        return role
    return "stock" if is_stock(path) else "other"
