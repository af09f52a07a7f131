"""Put the graph together from PMM's facts and the notes' links, redoing only the parts whose files changed."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.graph.facts import EdgeSet, presence_of, stated_graph
from pmm_desktop.graph.files import FileIndex, file_label
from pmm_desktop.graph.model import Edge, EdgeType, Graph, Node, NodeType, Occurrence
from pmm_desktop.graph.occurrences import FileHistory, bearing_entries, file_history
from pmm_desktop.graph.temporal import temporal_edges
from pmm_desktop.history.presence import NEVER, NOW, Presence, intersection, union
from pmm_desktop.history.revision_log import RevisionLog
from pmm_desktop.memo import Memo
from pmm_desktop.parsing.entry import Entry, LinkStyle
from pmm_desktop.vault.documents import Document
from pmm_desktop.vault.layout import Layout


class _Stated(Struct, frozen=True):
    """What PMM's files say."""

    graph: Graph
    #: By path, the id of each node that is also a file.
    ids: dict[str, str]
    #: The mention edges that end at a file.
    to_files: list[Edge]


class _Note(Struct, frozen=True, gc=False):
    node: Node
    edges: list[Edge]
    #: Wikilinks that no file ever answered to.
    unresolved: list[tuple[str, Occurrence]]
    #: Those of its edges that end at a PMM file.
    to_pmm: list[Edge]


class GraphBuilder:
    """Nodes and edges stay the same objects from one graph to the next, for as long as what they come from does."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._entries = Memo[str, list[Entry]]()
        self._histories = Memo[str, FileHistory]()
        self._files = Memo[None, FileIndex]()
        self._stated = Memo[None, _Stated]()
        self._notes = Memo[str, _Note]()

    def build(self, documents: Mapping[str, Document], log: RevisionLog, at: int = NOW) -> Graph:
        """Everything that ever existed. `documents` are the files at step `at`, and give lines and types."""
        histories = {
            path: self._history(path, documents.get(path), log) for path in sorted(documents.keys() | log.paths)
        }
        presences = {path: history.presence for path, history in histories.items()}
        files = self._files.get(None, presences, FileIndex, presences, self._layout)
        pmm = [histories[path] for path in files.pmm_paths]
        stated = self._stated.get(None, (pmm, files, at), _state, pmm, files, at)
        context = files, stated.ids
        notes = [
            self._notes.get(path, (history, context), _note, path, history, *context)
            for path, history in histories.items()
            if path not in files.pmm_paths
        ]
        for memo in (self._entries, self._histories, self._notes):
            memo.keep_only(histories)

        nodes, edges = dict(stated.graph.nodes), list(stated.graph.edges)
        for note in notes:
            nodes.setdefault(note.node.id, note.node)
            edges += note.edges
        _add_linked_pmm_files(nodes, [*stated.to_files, *(edge for note in notes for edge in note.to_pmm)])
        edges += _add_concepts(nodes, [note for note in notes if note.unresolved], stated.graph)
        return Graph(nodes, edges, stated.graph.clusters)

    def _history(self, path: str, document: Document | None, log: RevisionLog) -> FileHistory:
        deltas, entries = log.deltas(path), self._entries.get(path, document, bearing_entries, document)
        return self._histories.get(path, (log, document, len(deltas), deltas[-1:]), file_history, path, entries, log)


def _state(histories: list[FileHistory], files: FileIndex, at: int) -> _Stated:
    graph = stated_graph([occurrence for history in histories for occurrence in history.occurrences], files, at)
    ids = {node.path: node.id for node in graph.nodes.values() if node.path}
    mentions = (edge for edge in graph.edges if edge.type is EdgeType.MENTION)
    to_files = [edge for edge in mentions if edge.target not in graph.nodes or graph.nodes[edge.target].path]
    return _Stated(replace(graph, edges=graph.edges + temporal_edges(graph.nodes.values())), ids, to_files)


def _note(path: str, history: FileHistory, files: FileIndex, ids: dict[str, str]) -> _Note:
    source = ids.get(path, path)
    found: dict[str, Edge] = {}
    unresolved = []
    for occurrence in history.occurrences:
        for link in occurrence.entry.links:
            meant = files.meant_by(link, path)
            if meant is None and link.style is LinkStyle.WIKI:
                unresolved.append((link.target, occurrence))
            for target, when in meant or ():
                if target == path or not (presence := intersection(occurrence.presence, when)):
                    continue
                if first := found.get(target):
                    found[target] = replace(first, presence=union(first.presence, presence))
                else:
                    found[target] = _link(source, ids.get(target, target), presence, occurrence)
    to_pmm = [edge for target, edge in found.items() if target in files.pmm_paths]
    node = Node(source, NodeType.FILE, file_label(path), history.presence, path=path)
    return _Note(node, list(found.values()), unresolved, to_pmm)


def _add_linked_pmm_files(nodes: dict[str, Node], edges: list[Edge]) -> None:
    """A PMM file is a node only while something points at it."""
    for edge in edges:
        node = nodes.get(edge.target) or Node(
            edge.target, NodeType.FILE, file_label(edge.target), NEVER, path=edge.target
        )
        if (presence := union(node.presence, edge.presence)) is not node.presence:
            nodes[node.id] = replace(node, presence=presence)


def _add_concepts(nodes: dict[str, Node], notes: list[_Note], stated: Graph) -> list[Edge]:
    """Unresolved wikilinks become concepts, in any letter case, or join the PMM node of that name."""
    spellings = {name.casefold(): name for name in stated.nodes} if notes else {}
    naming = defaultdict(list)
    edges = EdgeSet()
    for note in notes:
        for written, occurrence in note.unresolved:
            name = written if written in nodes else spellings.setdefault(written.casefold(), written)
            if name != note.node.id:
                naming[name].append(occurrence)
                edges.add(_link(note.node.id, name, occurrence.presence, occurrence))
    for name, occurrences in naming.items():
        node = nodes.get(name) or Node(name, NodeType.CONCEPT, name, NEVER)
        presence = union(node.presence, presence_of(occurrences))
        nodes[name] = replace(node, presence=presence, occurrences=(*node.occurrences, *occurrences))
    return edges.as_list()


def _link(source: str, target: str, presence: Presence, occurrence: Occurrence) -> Edge:
    return Edge(source, target, EdgeType.LINK, "links to", presence, occurrence=occurrence)
