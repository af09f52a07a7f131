"""Nodes and edges over all of history."""

from enum import StrEnum

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.history.presence import Presence
from pmm_desktop.text.parsing.entry import Cluster, Entry, Kind
from pmm_desktop.text.passage import Passage

#: An edge's weight, from 0 to 1, for a link or relation, a mention, and the next in time. A similarity has its score.
USUAL_WEIGHT, MENTION_WEIGHT, TEMPORAL_WEIGHT = 0.5, 0.2, 0.1


class NodeType(StrEnum):
    """In order of priority: a name that is several things takes the first."""

    PERSON = "person"
    TOOL = "tool"
    FILE = "file"
    PROCESS = "process"
    EVENT = "event"
    CONCEPT = "concept"


class EdgeType(StrEnum):
    RELATIONSHIP = "relationship"
    SIMILARITY = "similarity"
    LINK = "link"
    MENTION = "mention"
    TEMPORAL = "temporal"


class Scope(StrEnum):
    FULL = "full"
    GRAPH = "graph"
    CLUSTERS = "clusters"
    TIMELINE = "timeline"


class Occurrence(Struct, frozen=True, gc=False):
    """An entry that has something to say about the graph."""

    path: str
    entry: Entry
    presence: Presence
    #: It is in the documents that the graph was built from, at `entry.line`.
    is_current: bool

    def passage(self, revision: str) -> Passage:
        return Passage(self.path, self.entry.line, revision, self.entry.text)


class Node(Struct, frozen=True, gc=False):
    id: str
    type: NodeType
    label: str
    presence: Presence
    #: The entries that define it, then those that name it.
    occurrences: tuple[Occurrence, ...] = ()
    #: The file that it is, if it is one.
    path: str = ""
    #: For a decision, lesson, instruction, event, observation or claim.
    kind: Kind | None = None
    date: str = ""
    #: That of its file. A concept that only generated files name is generated too.
    role: Role | None = None
    #: The type that its file declares.
    note_type: str = ""


class Edge(Struct, frozen=True, gc=False):
    source: str
    target: str
    type: EdgeType
    label: str
    presence: Presence
    section: str = ""
    weight: float = USUAL_WEIGHT
    attributions: tuple[str, ...] = ()
    #: The entry that states it.
    occurrence: Occurrence | None = None


class Membership(Struct, frozen=True, gc=False):
    """A line, of the present or the past, that puts a node in a cluster."""

    cluster: Cluster
    node: str
    presence: Presence


class Graph(Struct, frozen=True):
    nodes: dict[str, Node]
    edges: list[Edge]
    clusters: list[Cluster]
    memberships: list[Membership] = []
