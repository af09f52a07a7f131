"""Which subject each node of the graph sits with."""

from collections import Counter, defaultdict

from msgspec import Struct

from pmm_desktop.graph.model import EdgeType, Graph, Node
from pmm_desktop.subjects.matcher import Matcher
from pmm_desktop.subjects.model import Subject, Subjects

#: A few dozen can be told apart on one screen.
MOST_REGIONS = 32


class Seat(Struct, frozen=True, gc=False):
    """A node, and the subject in whose region it is drawn."""

    node: Node
    #: A subject's id; empty if it sits with none.
    subject: str


def regions_among(subjects: Subjects) -> list[Subject]:
    """Weightiest first. Where there are too many, one with no notes of its own gives way sooner."""
    matters = [subject for subject in subjects.all if subject.gathers_notes]
    kept = sorted(matters, key=lambda subject: -subject.weight * (2 if subject.files else 1))[:MOST_REGIONS]
    return sorted(kept, key=lambda subject: -subject.weight)


class Seating:
    """A node keeps its subject until the subjects are found again, so a save costs only its new nodes."""

    def __init__(self) -> None:
        self._subjects = Subjects()
        self._homes: dict[str, str] = {}
        self._seats: dict[str, Seat] = {}

    def seats(self, graph: Graph, subjects: Subjects) -> list[Seat]:
        """In the graph's order. A seat is the same object as last time if its node and its subject are."""
        if subjects is not self._subjects:
            self._subjects, self._homes = subjects, {}
        if new := [node for name, node in graph.nodes.items() if name not in self._homes]:
            self._place(new, graph)
        before, homes = self._seats, self._homes
        self._seats = {
            name: seat
            if (seat := before.get(name)) and seat.node is node and seat.subject == homes[name]
            else Seat(node, homes[name])
            for name, node in graph.nodes.items()
        }
        return list(self._seats.values())

    def _place(self, nodes: list[Node], graph: Graph) -> None:
        regions = regions_among(self._subjects)
        matcher = Matcher(regions)
        members = {member: subject.id for subject in reversed(regions) for member in subject.members}
        members |= {subject.name: subject.id for subject in regions}
        files = {path: subject.id for subject in regions for path in subject.files}
        for node in nodes:
            self._homes[node.id] = members.get(node.id) or files.get(node.path) or _named(node, matcher, files)
        # A file's own text has been weighed already. Any other node goes with most of its neighbours.
        loose = {node.id for node in nodes if not self._homes[node.id] and node.id != node.path}
        votes = defaultdict[str, Counter[str]](Counter)
        for edge in graph.edges if loose else ():
            if (edge.source in loose or edge.target in loose) and edge.type is not EdgeType.TEMPORAL:
                for end, other in ((edge.source, edge.target), (edge.target, edge.source)):
                    if end in loose and self._homes[other]:
                        votes[end][self._homes[other]] += 1
        self._homes |= {name: counted.most_common(1)[0][0] for name, counted in votes.items()}


def _named(node: Node, matcher: Matcher, files: dict[str, str]) -> str:
    """The subject that its name or its entry's heading has, or else that of the note which it is in."""
    if not node.occurrences:
        return next(reversed(matcher.find(node.path or node.label)), "")
    first = node.occurrences[0]
    texts = (node.label, *(heading.title for heading in reversed(first.entry.headings) if node.kind))
    return next((found[0] for found in map(matcher.find, texts) if found), "") or files.get(first.path, "")
