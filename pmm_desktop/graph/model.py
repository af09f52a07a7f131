"""The memory graph's data types. Each node and edge has a `presence`: the revisions in which it existed."""

from enum import StrEnum

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.history.presence import Presence
from pmm_desktop.text.markup import ATTRIBUTION, COMMENT
from pmm_desktop.text.parsing.entry import Cluster, Entry, Kind
from pmm_desktop.text.passage import Passage


class NodeType(StrEnum):
    """The types of node, in order of priority: a name that has several types gets the first."""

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
    """An entry of a file that defines or mentions a node or an edge, and the revisions in which the entry existed."""

    path: str
    entry: Entry
    presence: Presence
    #: Whether the entry is in the documents that the graph was built from, at `entry.line`.
    is_current: bool

    @property
    def prose(self) -> str:
        """The entry's text without HTML comments and without the tags that say who wrote it."""
        return ATTRIBUTION.sub("", COMMENT.sub("", self.entry.text))

    def passage(self, revision: str) -> Passage:
        return Passage(self.path, self.entry.line, revision, self.entry.text)


class Node(Struct, frozen=True, gc=False):
    id: str
    type: NodeType
    label: str
    presence: Presence
    #: The entries that define the node, then those that mention it.
    occurrences: tuple[Occurrence, ...] = ()
    #: The file's path, if the node is a file.
    path: str = ""
    #: For a decision, lesson, instruction, event, observation or claim.
    kind: Kind | None = None
    date: str = ""
    #: The role of the node's file. A concept that only generated files name counts as generated too.
    role: Role | None = None
    #: The type that the node's file declares.
    note_type: str = ""


class Edge(Struct, frozen=True, gc=False):
    source: str
    target: str
    type: EdgeType
    label: str
    presence: Presence
    section: str = ""
    #: From 0 to 1. The default is for a link or a relation, and a similarity has its score.
    weight: float = 0.5
    attributions: tuple[str, ...] = ()
    #: The entry that states the edge.
    occurrence: Occurrence | None = None


class Membership(Struct, frozen=True, gc=False):
    """A node's membership of a cluster, and the revisions in which a file recorded that membership."""

    cluster: Cluster
    node: str
    presence: Presence


class Graph(Struct, frozen=True):
    nodes: dict[str, Node]
    edges: list[Edge]
    clusters: list[Cluster]
    memberships: list[Membership] = []


def mention(source: str, target: str, presence: Presence) -> Edge:
    return Edge(source, target, EdgeType.MENTION, "mentions", presence, weight=0.2)
