"""Turn the memory graph into a drawing, which holds names and labels but never the body of a note."""

from collections import Counter, defaultdict
from functools import partial

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.layout import Layout
from pmm_desktop.graph.model import Edge, EdgeType, Graph, Node, NodeType, Scope
from pmm_desktop.graph.scene.drawing import Drawing, Rows
from pmm_desktop.graph.scene.shapes import NamedEdge, NamedHull, Notice, Scene, SceneNode, Step, Style
from pmm_desktop.graph.scene.views import MemoryView
from pmm_desktop.history.presence import NEVER, Presence, union
from pmm_desktop.history.renames import Renames
from pmm_desktop.history.revision import Revision
from pmm_desktop.text.phrasing import shorten

_GROUPS = [
    Style("person", "People", "#f472b6", "star"),
    Style("tool", "Tools", "#fb923c", "hexagon"),
    Style("concept", "Concepts", "#a78bfa"),
    Style("file", "Files", "#60a5fa", "square"),
    Style("journal", "Journals", "#7d8ca3", "page"),
    Style("process", "Processes", "#2dd4bf", "triangle"),
    Style("decision", "Decisions", "#fbbf24", "pentagon"),
    Style("lesson", "Lessons", "#4ade80", "cross"),
    Style("instruction", "Instructions", "#f87171", "wedge"),
    Style("event", "Events", "#38bdf8", "diamond"),
    Style("observation", "Observations", "#a3b18a"),
    Style("claim", "Claims", "#c4a484"),
    Style("generated", "Generated", "#78716c", "page", hidden=True),
]
_GROUP_IDS = frozenset(style.id for style in _GROUPS)
#: Colours for the most common types that notes declare. Notes of other types are drawn as plain files.
_TYPE_COLORS = ("#e879f9", "#34d399", "#f59e0b", "#22d3ee", "#fb7185", "#a3e635")
_KINDS = [
    Style(EdgeType.RELATIONSHIP, "Relationships"),
    Style(EdgeType.SIMILARITY, "Similarities", "#2dd4bf"),
    Style(EdgeType.LINK, "Links"),
    Style(EdgeType.MENTION, "Mentions"),
    Style(EdgeType.TEMPORAL, "Order in time"),
]
_KIND_AT = {style.id: index for index, style in enumerate(_KINDS)}
_NOT_IN_SCOPE = {
    Scope.GRAPH: "typed relationships, such as PMM keeps in memory/graph.md",
    Scope.CLUSTERS: "clusters or similarities, which PMM keeps in memory/vectors.md",
    Scope.TIMELINE: "dated events or decisions, such as the items under a journal's Decisions heading",
}


def memory_drawing(
    graph: Graph, steps: list[Revision], renames: Renames, view: MemoryView, layout: Layout, *, has_files: bool
) -> Drawing:
    arrangement = "timeline" if view.scope is Scope.TIMELINE else "force"
    notice = None if graph.nodes else _notice(view.scope, layout, has_files=has_files)
    groups = [*_GROUPS, *_declared_groups(graph)]
    return Drawing(
        Scene(view.key, layout.name, arrangement, groups, _KINDS, notice=notice),
        Rows(list(graph.nodes.values()), partial(_node, {style.id: at for at, style in enumerate(groups)})),
        Rows(graph.edges, _edge),
        Rows(list(steps), partial(_step, renames)),
        _hulls_of(graph),
    )


def _edge(edge: Edge) -> NamedEdge:
    label = f"similar, {edge.weight:g}" if edge.type is EdgeType.SIMILARITY else edge.label
    return NamedEdge(edge.source, edge.target, _KIND_AT[edge.type], edge.presence, label, edge.section)


def _step(renames: Renames, revision: Revision) -> Step:
    activity, renamed = sum([delta.activity for delta in revision.deltas]), tuple(renames.made_by(revision).items())
    return Step(revision.name, revision.day, revision.message, activity, renamed=renamed)


def _declared_groups(graph: Graph) -> list[Style]:
    shown = (node for node in graph.nodes.values() if node.note_type and node.role is not Role.GENERATED)
    types = Counter(node.note_type for node in shown if node.note_type not in _GROUP_IDS | {"note"})
    commonest = sorted(name for name, _ in types.most_common(len(_TYPE_COLORS)))
    return [
        Style(name, shorten(name.capitalize(), 20), color, "square")
        for name, color in zip(commonest, _TYPE_COLORS, strict=False)
    ]


def _node(group_at: dict[str, int], node: Node) -> SceneNode:
    group: str = node.kind or node.type
    if node.role is Role.GENERATED or (node.role is Role.JOURNAL and node.type is NodeType.FILE):
        group = node.role
    elif node.note_type in group_at:
        group = node.note_type
    source = node.path or (node.occurrences[0].path if node.occurrences else "")
    detail = "" if source == node.id else source
    return SceneNode(node.id, node.label, group_at[group], node.presence, detail, node.date)


def _notice(scope: Scope, layout: Layout, *, has_files: bool) -> Notice:
    if not has_files:
        advice = "Any that are saved in it will appear at once."
        return Notice("No markdown here", f"{layout.name} has no .md files.", advice)
    if scope is not Scope.FULL:
        advice = "Choose Everything to see what it has."
        return Notice("Nothing in this scope", f"This project has no {_NOT_IN_SCOPE[scope]}.", advice)
    advice = "They appear as the agent saves them."
    return Notice("Only templates so far", "The memory files hold no memories yet.", advice)


def _hulls_of(graph: Graph) -> list[NamedHull]:
    themes = {cluster.name: cluster.theme for cluster in graph.clusters}
    clusters = defaultdict[str, dict[str, Presence]](dict)
    for line in graph.memberships:
        if line.node in graph.nodes:
            themes.setdefault(line.cluster.name, line.cluster.theme)
            members = clusters[line.cluster.name]
            members[line.node] = union(members.get(line.node, NEVER), line.presence)
    hulls = ((name, theme, clusters[name]) for name, theme in themes.items())
    return [NamedHull(name, theme, (*members,), (*members.values(),)) for name, theme, members in hulls if members]
