"""The memory graph as a scene. It holds names and labels, never the body of a note."""

from pmm_desktop.graph.model import EdgeType, Graph, Node, Scope
from pmm_desktop.history.revision import Revision
from pmm_desktop.parsing.entry import Kind
from pmm_desktop.parsing.words import shorten
from pmm_desktop.scene.shapes import Hull, Notice, Scene, SceneEdge, SceneNode, Step, Style, View
from pmm_desktop.vault.journals import journal_date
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


def memory_scene(graph: Graph, steps: list[Revision], scope: Scope, layout: Layout, *, has_files: bool) -> Scene:
    at = {name: index for index, name in enumerate(graph.nodes)}
    texts = {"": 0}
    edges = [
        SceneEdge(
            at[edge.source],
            at[edge.target],
            _KIND_AT[edge.type],
            edge.presence,
            texts.setdefault(
                f"similar, {edge.weight:g}" if edge.type is EdgeType.SIMILARITY else edge.label, len(texts)
            ),
            texts.setdefault(edge.section, len(texts)),
        )
        for edge in graph.edges
    ]
    return Scene(
        View(scope=scope).key,
        layout.name,
        "timeline" if scope is Scope.TIMELINE else "force",
        _GROUPS,
        _KINDS,
        [_node(node) for node in graph.nodes.values()],
        edges,
        [Step(s.name, s.day, s.message, sum(len(d.added) + len(d.removed) for d in s.deltas)) for s in steps],
        list(texts),
        [Hull(cluster.name, cluster.theme, [at[name] for name in cluster.members]) for cluster in graph.clusters],
        notice=None if graph.nodes else _notice(scope, layout, has_files=has_files),
    )


def _node(node: Node) -> SceneNode:
    group: str = node.kind or node.type
    if node.path and node.label[:1].isdigit() and journal_date(node.path):
        group = "journal"
    source = node.path or (node.sightings[0].path if node.sightings else "")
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
