"""Group the graph's nodes by subject (project or topic): as regions on the screen, and as clusters in exports."""

from collections import Counter, defaultdict

from msgspec import Struct

from pmm_desktop.graph.model import EdgeType, Graph, Node, NodeType
from pmm_desktop.history.presence import NOW, holds
from pmm_desktop.subjects.matcher import Matcher
from pmm_desktop.subjects.model import Subject, Subjects, key_of
from pmm_desktop.text.parsing.entry import Cluster

#: Only a few dozen regions can be told apart on one screen.
MOST_REGIONS = 32


class Seat(Struct, frozen=True, gc=False):
    """A graph node, and the subject (project or topic) in whose area of the screen it is drawn."""

    node: Node
    #: A subject's id, or empty if the node belongs to no subject.
    subject: str


def regions_among(subjects: Subjects) -> list[Subject]:
    """Return the projects and topics that get an area of the graph, most important first.

    If there are more than `MOST_REGIONS`, those that have notes of their own are favoured.
    """
    matters = [subject for subject in subjects.all if subject.gathers_notes]
    kept = sorted(matters, key=lambda subject: -subject.weight * (2 if subject.files else 1))[:MOST_REGIONS]
    return sorted(kept, key=lambda subject: -subject.weight)


class Seating:
    """Assigns graph nodes to subjects (projects and topics). Results are cached until the subjects change."""

    def __init__(self) -> None:
        self._subjects = Subjects()
        #: The id of each node's subject, by the node's id.
        self._owners: dict[str, str] = {}
        self._seats: dict[str, Seat] = {}

    def seats(self, graph: Graph, subjects: Subjects) -> list[Seat]:
        """Return each node paired with the id of its project or topic ("" if it has none), in the graph's order."""
        if subjects is not self._subjects:
            self._subjects, self._owners = subjects, {}
        if new := [node for name, node in graph.nodes.items() if name not in self._owners]:
            self._place(new, graph)
        before, self._seats = self._seats, {}
        for name, node in graph.nodes.items():
            seat, subject = before.get(name), self._owners[name]
            self._seats[name] = seat if seat and seat.node is node and seat.subject == subject else Seat(node, subject)
        return list(self._seats.values())

    def _place(self, nodes: list[Node], graph: Graph) -> None:
        regions = regions_among(self._subjects)
        matcher = Matcher(regions)
        members = {member: subject.id for subject in reversed(regions) for member in subject.members}
        members |= {subject.name: subject.id for subject in regions}
        files = {path: subject.id for subject in regions for path in subject.files}
        for node in nodes:
            self._owners[node.id] = members.get(node.id) or files.get(node.path) or _subject_named(node, matcher, files)
        # A file's own text has been weighed already. Any other node goes with most of its neighbours.
        loose = {node.id for node in nodes if not self._owners[node.id] and node.id != node.path}
        votes = defaultdict[str, Counter[str]](Counter)
        for edge in graph.edges if loose else ():
            if (edge.source in loose or edge.target in loose) and edge.type is not EdgeType.TEMPORAL:
                for end, other in ((edge.source, edge.target), (edge.target, edge.source)):
                    if end in loose and self._owners[other]:
                        votes[end][self._owners[other]] += 1
        self._owners |= {name: counted.most_common(1)[0][0] for name, counted in votes.items()}


def _subject_named(node: Node, matcher: Matcher, files: dict[str, str]) -> str:
    if not node.occurrences:
        return next(reversed(matcher.find(node.path or node.label)), "")
    first = node.occurrences[0]
    texts = (node.label, *(heading.title for heading in reversed(first.entry.headings) if node.kind))
    return next((found[0] for found in map(matcher.find, texts) if found), "") or files.get(first.path, "")


def stated_nodes(graph: Graph, subjects: Subjects) -> dict[str, Node]:
    """Return the graph's existing nodes for the vault's people and tools, by subject id."""
    ids = {subject.id for subject in subjects.all if not subject.gathers_notes}
    typed = (node for node in graph.nodes.values() if node.type in (NodeType.PERSON, NodeType.TOOL))
    return {key: node for node in typed if (key := key_of(node.label)) in ids}


def with_subjects(graph: Graph, subjects: Subjects, at: int = NOW) -> Graph:
    """Return the graph with its nodes clustered by main project or topic, unless it already has clusters.

    Only nodes that exist at revision number `at` are put in clusters.
    """
    if graph.clusters or not subjects.all:
        return graph
    members = defaultdict(list)
    for seat in Seating().seats(graph, subjects):
        if holds(seat.node.presence, at):
            members[seat.subject].append(seat.node.id)
    regions = [subject for subject in regions_among(subjects) if members[subject.id]]
    clusters = [Cluster(subject.name, tuple(members[subject.id]), subject.kind) for subject in regions]
    return Graph(graph.nodes, graph.edges, clusters)
