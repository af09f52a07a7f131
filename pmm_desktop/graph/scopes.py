"""Narrow the graph to a scope: everything, relationships, clusters or the timeline."""

from collections import defaultdict

from msgspec.structs import replace

from pmm_desktop.graph.facts import presence_of
from pmm_desktop.graph.model import EdgeType, Graph, Node, Scope
from pmm_desktop.graph.temporal import ON_THE_TIMELINE
from pmm_desktop.history.presence import NEVER, Presence, union
from pmm_desktop.text.parsing.entry import Kind


def within(graph: Graph, scope: Scope) -> Graph:
    if scope is Scope.FULL:
        return graph
    if scope is Scope.TIMELINE:
        nodes = {name: node for name, node in graph.nodes.items() if _is_on_the_timeline(node)}
        return Graph(nodes, [edge for edge in graph.edges if edge.source in nodes and edge.target in nodes], [])

    wanted = EdgeType.RELATIONSHIP if scope is Scope.GRAPH else EdgeType.SIMILARITY
    edges = [edge for edge in graph.edges if edge.type is wanted]
    presences: dict[str, Presence] = defaultdict(lambda: NEVER)
    for edge in edges:
        for end in (edge.source, edge.target):
            presences[end] = union(presences[end], edge.presence)
    if scope is Scope.CLUSTERS:
        # The members of a subject's cluster have no line that says since when.
        members = {member for cluster in graph.clusters for member in cluster.members}
        for name, node in graph.nodes.items():
            as_member = presence_of(s for s in node.occurrences if s.entry.kind is Kind.CLUSTER)
            if as_member or name in members:
                presences[name] = union(presences[name], as_member or node.presence)
    nodes = {name: replace(node, presence=presences[name]) for name, node in graph.nodes.items() if name in presences}
    clusters = (replace(c, members=tuple(m for m in c.members if m in nodes)) for c in graph.clusters)
    return Graph(nodes, edges, [cluster for cluster in clusters if cluster.members], graph.memberships)


def _is_on_the_timeline(node: Node) -> bool:
    """Whether a node is an event or decision that is either dated or from one of PMM's own chronological files."""
    return node.kind in ON_THE_TIMELINE and bool(node.date or node.occurrences[0].entry.kind is node.kind)
