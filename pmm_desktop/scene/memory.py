"""The memory graph as a scene. It holds names and labels, never the body of a note."""

from pmm_desktop.agents import journal_date
from pmm_desktop.graph.model import Edge, EdgeType, Graph, Node, Scope
from pmm_desktop.history.revision import Revision
from pmm_desktop.parsing.entry import Kind
from pmm_desktop.parsing.words import shorten
from pmm_desktop.scene.drawing import Drawing, Rows
from pmm_desktop.scene.shapes import NamedEdge, NamedHull, Notice, Scene, SceneNode, Step, Style
from pmm_desktop.scene.views import MemoryView
from pmm_desktop.vault.layout import Layout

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
]
_GROUP_AT = {style.id: index for index, style in enumerate(_GROUPS)}
_KINDS = [
    Style(EdgeType.RELATIONSHIP, "Relationships"),
    Style(EdgeType.SIMILARITY, "Similarities", "#2dd4bf"),
    Style(EdgeType.LINK, "Links"),
    Style(EdgeType.MENTION, "Mentions"),
    Style(EdgeType.TEMPORAL, "Order in time"),
]
_KIND_AT = {style.id: index for index, style in enumerate(_KINDS)}
_NOT_IN_SCOPE = {
    Scope.GRAPH: "relationships, which PMM keeps in memory/graph.md",
    Scope.CLUSTERS: "clusters or similarities, which PMM keeps in memory/vectors.md",
    Scope.TIMELINE: "events or decisions, which PMM keeps in memory/timeline.md and memory/decisions.md",
}


def memory_drawing(
    graph: Graph, steps: list[Revision], view: MemoryView, layout: Layout, *, has_files: bool
) -> Drawing:
    arrangement = "timeline" if view.scope is Scope.TIMELINE else "force"
    notice = None if graph.nodes else _notice(view.scope, layout, has_files=has_files)
    return Drawing(
        Scene(view.key, layout.name, arrangement, _GROUPS, _KINDS, notice=notice),
        Rows(list(graph.nodes.values()), _node),
        Rows(graph.edges, _edge),
        Rows(list(steps), _step),
        [NamedHull(cluster.name, cluster.theme, cluster.members) for cluster in graph.clusters],
    )


def _edge(edge: Edge) -> NamedEdge:
    label = f"similar, {edge.weight:g}" if edge.type is EdgeType.SIMILARITY else edge.label
    return NamedEdge(edge.source, edge.target, _KIND_AT[edge.type], edge.presence, label, edge.section)


def _step(revision: Revision) -> Step:
    return Step(revision.name, revision.day, revision.message, sum([delta.activity for delta in revision.deltas]))


def _node(node: Node) -> SceneNode:
    group: str = node.kind or node.type
    if node.path and node.label[:1].isdigit() and journal_date(node.path):
        group = "journal"
    source = node.path or (node.occurrences[0].path if node.occurrences else "")
    label = shorten(node.label, 160) if node.kind in (Kind.EVENT, Kind.LESSON, Kind.INSTRUCTION) else node.label
    return SceneNode(node.id, label, _GROUP_AT[group], node.presence, "" if source == node.id else source, node.date)


def _notice(scope: Scope, layout: Layout, *, has_files: bool) -> Notice:
    if not has_files:
        return Notice(
            "No markdown here", f"{layout.name} has no .md files. Any that are saved in it will appear at once."
        )
    if scope is not Scope.FULL:
        return Notice(
            "Nothing in this scope", f"This vault has no {_NOT_IN_SCOPE[scope]}. Choose Everything to see what it has."
        )
    return Notice("Only templates so far", "The memory files hold no entries yet. They appear as the agent saves them.")
