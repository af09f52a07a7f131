"""Build the part of the graph that PMM's own files state: relations, clusters, people, tools and records."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce

from msgspec.structs import replace

from pmm_desktop.graph.files import FileIndex
from pmm_desktop.graph.model import Edge, EdgeType, Graph, Membership, Node, NodeType, Occurrence, mention
from pmm_desktop.graph.names import NameFinder
from pmm_desktop.history.presence import NEVER, Presence, holds, intersection, union
from pmm_desktop.text.parsing.entry import (
    RECORDS,
    Asset,
    Cluster,
    Kind,
    Link,
    LinkStyle,
    Record,
    Relation,
    Similarity,
    TypedItem,
)

_TYPES = {Kind.PERSON: NodeType.PERSON, Kind.TOOL: NodeType.TOOL, Kind.PROCESS: NodeType.PROCESS}
_PRIORITY = list(NodeType)


class EdgeSet:
    """Collects edges. Duplicates are merged into one edge, which exists in every revision in which either did."""

    def __init__(self) -> None:
        self._edges: dict[tuple[str, str, EdgeType, str], Edge] = {}

    def add(self, edge: Edge) -> None:
        key = edge.source, edge.target, edge.type, edge.label
        if edge.type is EdgeType.SIMILARITY and edge.target < edge.source:
            key = edge.target, edge.source, edge.type, edge.label
        if first := self._edges.get(key):
            attributions = tuple(dict.fromkeys(first.attributions + edge.attributions))
            edge = replace(first, presence=union(first.presence, edge.presence), attributions=attributions)
        if edge.presence:
            self._edges[key] = edge

    def as_list(self) -> list[Edge]:
        return list(self._edges.values())


def record_id(kind: Kind, record: Record) -> str:
    return f"{kind}:{record.date}:{record.title}"


def stated_graph(occurrences: list[Occurrence], files: FileIndex, at: int) -> Graph:
    """Build the graph of what PMM's own files record. Each node gets the type that it had at revision number `at`.

    A "mentions" edge may point to a file that has no node yet. The caller must add that node.
    """
    facts = _Facts(occurrences)
    nodes = {name: _node(name, seen, at) for name, seen in facts.named.items()}
    owners: dict[str, str] = {}
    for name in sorted(
        nodes, key=lambda name: (name not in files.presences, not holds(nodes[name].presence, at), name)
    ):
        if not nodes[name].kind and (path := _file_named(name, files)) and owners.setdefault(path, name) == name:
            nodes[name] = _merged_with_file(nodes[name], path, files)

    finder = NameFinder(name for name, node in nodes.items() if not node.kind)
    for source, occurrence in facts.records:
        targets = [(name, nodes[name].presence) for name in finder.find(occurrence.prose)]
        for link in occurrence.entry.links:
            if link.style is LinkStyle.NAME:
                targets.append((facts.aliases.get(link.target, link.target), occurrence.presence))
            else:
                meant = files.meant_by(link, occurrence.path) or ()
                targets += [(owners.get(path, path), when) for path, when in meant]
        for target, when in targets:
            if target != source:
                facts.edges.add(mention(source, target, intersection(occurrence.presence, when)))
    return Graph(nodes, facts.edges.as_list(), list(facts.clusters.values()), facts.memberships)


class _Facts:
    def __init__(self, occurrences: list[Occurrence]) -> None:
        assets = [s.entry.fact for s in occurrences if isinstance(s.entry.fact, Asset)]
        self.aliases = {asset.written_as: asset.name for asset in assets if asset.written_as != asset.name}
        self.named: dict[str, list[Occurrence]] = defaultdict(list)
        self.edges = EdgeSet()
        self.clusters: dict[str, Cluster] = {}
        self.memberships: list[Membership] = []
        #: Records and processes, whose text names other nodes.
        self.records: list[tuple[str, Occurrence]] = []
        for occurrence in occurrences:
            self._read(occurrence)

    def _read(self, occurrence: Occurrence) -> None:
        entry, presence = occurrence.entry, occurrence.presence
        match entry.fact:
            case Relation(source, label, targets):
                source = self._name(source, occurrence)
                for target in targets:
                    target_id = self._name(target, occurrence)
                    self._edge(Edge(source, target_id, EdgeType.RELATIONSHIP, label, presence), occurrence)
            case Similarity(source, target, score):
                source, target = self._name(source, occurrence), self._name(target, occurrence)
                self._edge(Edge(source, target, EdgeType.SIMILARITY, "similar", presence, weight=score), occurrence)
            case Cluster(name, members, theme) as cluster:
                members = tuple(self._name(member, occurrence) for member in members)
                self.memberships += [Membership(cluster, member, presence) for member in members]
                if occurrence.is_current:
                    earlier = self.clusters[name].members if name in self.clusters else ()
                    self.clusters[name] = Cluster(name, tuple(dict.fromkeys(earlier + members)), theme)
            case Asset(name):
                self._name(name, occurrence)
            case Record(title) as record:
                name = title if entry.kind is Kind.PROCESS else record_id(entry.kind, record)
                self.records.append((self._name(name, occurrence), occurrence))
                for link in entry.links:
                    if link.style is LinkStyle.NAME:
                        self._name(link.target, occurrence)

    def _name(self, written: str, occurrence: Occurrence) -> str:
        name = self.aliases.get(written, written)
        self.named[name].append(occurrence)
        return name

    def _edge(self, edge: Edge, occurrence: Occurrence) -> None:
        entry = occurrence.entry
        self.edges.add(replace(edge, section=entry.section, attributions=entry.attributions, occurrence=occurrence))


def defines(name: str, occurrence: Occurrence) -> bool:
    """Whether an entry defines the node called `name`, and does not merely mention it."""
    entry = occurrence.entry
    if isinstance(entry.fact, Record):
        return name == (entry.fact.title if entry.kind is Kind.PROCESS else record_id(entry.kind, entry.fact))
    if isinstance(entry.fact, TypedItem):
        return name.startswith(f"{entry.fact.kind}:")
    return isinstance(entry.fact, Asset)


def presence_of(occurrences: Iterable[Occurrence]) -> Presence:
    return reduce(union, (occurrence.presence for occurrence in occurrences), NEVER)


def _node(name: str, occurrences: list[Occurrence], at: int) -> Node:
    presence = presence_of(occurrences)
    definitions = [s for s in occurrences if s.entry.kind is not Kind.RELATIONSHIP and defines(name, s)]
    if definitions:
        occurrences = definitions + [occurrence for occurrence in occurrences if occurrence not in definitions]
        entry = definitions[0].entry
        if entry.kind in RECORDS and isinstance(entry.fact, Record):
            kind = NodeType.EVENT if entry.kind is Kind.EVENT else NodeType.CONCEPT
            return Node(name, kind, entry.fact.title, presence, tuple(occurrences), kind=entry.kind, date=entry.date)
    standing = [s for s in definitions if holds(s.presence, at) or not holds(presence, at)]
    types = [_TYPES[s.entry.kind] for s in standing]
    types.append(NodeType.FILE if name.lower().endswith(".md") else NodeType.CONCEPT)
    return Node(name, min(types, key=_PRIORITY.index), name, presence, tuple(occurrences))


def _file_named(name: str, files: FileIndex) -> str | None:
    path = files.resolver.resolve(Link(LinkStyle.NAME, name), "")
    # [[Timeline]] is an idea; only [[timeline.md]] is PMM's own file.
    return None if path in files.pmm_paths and not name.lower().endswith(".md") else path


def _merged_with_file(node: Node, path: str, files: FileIndex) -> Node:
    # A note is a node for as long as it exists. PMM's own files are nodes only while something names them.
    presence = node.presence if path in files.pmm_paths else union(node.presence, files.presences[path])
    kind = min(node.type, NodeType.FILE, key=_PRIORITY.index)
    return replace(node, type=kind, presence=presence, path=path, role=files.layout.role(path))
