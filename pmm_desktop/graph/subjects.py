"""Subjects in the graph: people and tools as nodes, and the others as clusters."""

from collections import defaultdict
from functools import reduce

from pmm_desktop.graph.facts import mention
from pmm_desktop.graph.model import Graph, Node, NodeType
from pmm_desktop.graph.regions import Seating, regions_among
from pmm_desktop.history.presence import NEVER, union
from pmm_desktop.parsing.entry import Cluster
from pmm_desktop.subjects.model import Subject, Subjects, key_of

#: A person or a tool is joined to this many of the notes that speak of it.
_NOTES_JOINED = 5


def stated_nodes(graph: Graph, subjects: Subjects) -> dict[str, Node]:
    """By a subject's id, the node that the vault already has for a person or a tool."""
    ids = {subject.id for subject in subjects.all if not subject.gathers_notes}
    typed = (node for node in graph.nodes.values() if node.type in (NodeType.PERSON, NodeType.TOOL))
    return {key: node for node in typed if (key := key_of(node.label)) in ids}


def notes_joined(subject: Subject, graph: Graph) -> list[Node]:
    paths = dict.fromkeys((*subject.files, *subject.mentioned_in))
    return [graph.nodes[path] for path in paths if path in graph.nodes][:_NOTES_JOINED]


def with_subjects(graph: Graph, subjects: Subjects) -> Graph:
    """A graph that has clusters of its own is left as it is."""
    if graph.clusters or not subjects.all:
        return graph
    members = defaultdict(list)
    for seat in Seating().seats(graph, subjects):
        members[seat.subject].append(seat.node.id)
    clusters = [Cluster(its.name, (*members[its.id],), its.kind) for its in regions_among(subjects) if members[its.id]]
    nodes, edges, stated = dict(graph.nodes), list(graph.edges), stated_nodes(graph, subjects)
    for subject in subjects.all:
        if not subject.gathers_notes and subject.id not in stated and (notes := notes_joined(subject, graph)):
            presence = reduce(union, (note.presence for note in notes), NEVER)
            nodes[subject.node_id] = Node(subject.node_id, NodeType(subject.kind), subject.name, presence)
            edges += [mention(note.id, subject.node_id, note.presence) for note in notes]
    return Graph(nodes, edges, clusters)
