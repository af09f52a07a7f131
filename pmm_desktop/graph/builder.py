"""Put the graph together from PMM's facts and the notes' links, redoing only the parts whose files changed."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.graph.facts import EdgeSet, presence_of, stated_graph
from pmm_desktop.graph.files import FileIndex
from pmm_desktop.graph.model import Edge, EdgeType, Graph, Node, NodeType, Sighting
from pmm_desktop.graph.sightings import Trace, trace_files
from pmm_desktop.graph.temporal import temporal_edges
from pmm_desktop.history.ledger import Ledger
from pmm_desktop.history.presence import NEVER, NOW, Presence, intersection, union
from pmm_desktop.parsing.entry import LinkStyle
from pmm_desktop.vault.documents import Document
from pmm_desktop.vault.layout import Layout

#: Names that many files share, which say little without their folder.
_GENERIC_NAMES = ("readme", "skill", "index", "summary", "items", "notes", "memory")


class _Note(Struct, frozen=True, gc=False):
    trace: Trace
    node: Node
    edges: list[Edge]
    #: Wikilinks that no file ever answered to.
    unresolved: list[tuple[str, Sighting]]
    #: Those of its edges that end at a PMM file.
    to_pmm: list[Edge]


class GraphBuilder:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._traces: dict[str, Trace] = {}
        self._files = FileIndex({}, layout)
        self._stated = Graph({}, [], [])
        self._stated_from: object = None
        self._ids: dict[str, str] = {}
        self._notes: dict[str, _Note] = {}

    def build(self, documents: Mapping[str, Document], ledger: Ledger, at: int = NOW) -> Graph:
        """Everything that ever existed. `documents` are the files at step `at`, and give lines and types."""
        self._traces = traces = trace_files(documents, ledger, self._traces)
        presences = {path: trace.presence for path, trace in traces.items()}
        if presences != self._files.presences:
            self._files, self._notes = FileIndex(presences, self._layout), {}
        pmm = {path: trace for path, trace in traces.items() if self._files.is_pmm(path)}
        if (pmm, self._files, at) != self._stated_from:
            self._stated_from = pmm, self._files, at
            self._state([sighting for trace in pmm.values() for sighting in trace.sightings], at)
        self._notes = {
            path: note if (note := self._notes.get(path)) and note.trace is trace else self._note(path, trace)
            for path, trace in traces.items()
            if path not in pmm
        }

        nodes = dict(self._stated.nodes)
        edges = list(self._stated.edges)
        for note in self._notes.values():
            nodes.setdefault(note.node.id, note.node)
            edges += note.edges
        self._add_linked_pmm_files(nodes)
        return Graph(nodes, edges + self._add_concepts(nodes), self._stated.clusters)

    def _state(self, sightings: list[Sighting], at: int) -> None:
        stated = stated_graph(sightings, self._files, at)
        self._stated = replace(stated, edges=stated.edges + temporal_edges(stated.nodes.values()))
        ids = {node.path: node.id for node in stated.nodes.values() if node.path}
        if ids != self._ids:
            self._ids, self._notes = ids, {}

    def _note(self, path: str, trace: Trace) -> _Note:
        source = self._ids.get(path, path)
        found: dict[str, Edge] = {}
        unresolved = []
        for sighting in trace.sightings:
            for link in sighting.entry.links:
                meant = self._files.meant_by(link, path)
                if meant is None and link.style is LinkStyle.WIKI:
                    unresolved.append((link.target, sighting))
                for target, when in meant or ():
                    if target == path or not (presence := intersection(sighting.presence, when)):
                        continue
                    if first := found.get(target):
                        found[target] = replace(first, presence=union(first.presence, presence))
                    else:
                        found[target] = _link(source, self._ids.get(target, target), presence, sighting)
        to_pmm = [edge for target, edge in found.items() if self._files.is_pmm(target)]
        node = Node(source, NodeType.FILE, file_label(path), trace.presence, path=path)
        return _Note(trace, node, list(found.values()), unresolved, to_pmm)

    def _add_linked_pmm_files(self, nodes: dict[str, Node]) -> None:
        mentions = (edge for edge in self._stated.edges if edge.type is EdgeType.MENTION)
        for edge in (*mentions, *(edge for note in self._notes.values() for edge in note.to_pmm)):
            node = nodes.get(edge.target) or Node(
                edge.target, NodeType.FILE, file_label(edge.target), NEVER, (), edge.target
            )
            if (presence := union(node.presence, edge.presence)) is not node.presence:
                nodes[node.id] = replace(node, presence=presence)

    def _add_concepts(self, nodes: dict[str, Node]) -> list[Edge]:
        """Unresolved wikilinks become concepts, in any letter case, or join the PMM node of that name."""
        if not any(note.unresolved for note in self._notes.values()):
            return []
        spellings = {name.casefold(): name for name in self._stated.nodes}
        naming = defaultdict(list)
        edges = EdgeSet()
        for note in self._notes.values():
            for written, sighting in note.unresolved:
                name = written if written in nodes else spellings.setdefault(written.casefold(), written)
                if name != note.node.id:
                    naming[name].append(sighting)
                    edges.add(_link(note.node.id, name, sighting.presence, sighting))
        for name, sightings in naming.items():
            node = nodes.get(name) or Node(name, NodeType.CONCEPT, name, NEVER)
            presence = union(node.presence, presence_of(sightings))
            nodes[name] = replace(node, presence=presence, sightings=(*node.sightings, *sightings))
        return edges.as_list()


def file_label(path: str) -> str:
    folder, _, name = path[:-3].rpartition("/")
    return f"{folder.rpartition('/')[2]}/{name}" if folder and name.lower() in _GENERIC_NAMES else name


def _link(source: str, target: str, presence: Presence, sighting: Sighting) -> Edge:
    return Edge(source, target, EdgeType.LINK, "links to", presence, sighting=sighting)
