"""Subjects in the graph: projects and topics as clusters, and the nodes that are people and tools."""

from collections import defaultdict

from pmm_desktop.graph.model import Graph, Node, NodeType
from pmm_desktop.graph.regions import Seating, regions_among
from pmm_desktop.history.presence import NOW, holds
from pmm_desktop.subjects.model import Subjects, key_of
from pmm_desktop.text.parsing.entry import Cluster


def stated_nodes(graph: Graph, subjects: Subjects) -> dict[str, Node]:
    """By a subject's id, the node that the vault already has for a person or a tool."""
    ids = {subject.id for subject in subjects.all if not subject.gathers_notes}
    typed = (node for node in graph.nodes.values() if node.type in (NodeType.PERSON, NodeType.TOOL))
    return {key: node for node in typed if (key := key_of(node.label)) in ids}


def with_subjects(graph: Graph, subjects: Subjects, at: int = NOW) -> Graph:
    """The members are the nodes that are there at a step. A graph that has clusters of its own is left as it is."""
    if graph.clusters or not subjects.all:
        return graph
    members = defaultdict(list)
    for seat in Seating().seats(graph, subjects):
        if holds(seat.node.presence, at):
            members[seat.subject].append(seat.node.id)
    clusters = [Cluster(its.name, (*members[its.id],), its.kind) for its in regions_among(subjects) if members[its.id]]
    return Graph(graph.nodes, graph.edges, clusters)
