"""Build the memory graph from the notes and Poor Man's Memory (PMM) files, redoing only what changed."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.documents import Document
from pmm_desktop.files.layout import Layout
from pmm_desktop.graph.facts import EdgeSet, presence_of, stated_graph
from pmm_desktop.graph.files import FileIndex, file_label
from pmm_desktop.graph.items import ItemTargets, item_graph, merged_node
from pmm_desktop.graph.model import Edge, EdgeType, Graph, Node, NodeType
from pmm_desktop.graph.notes import Note, read_note
from pmm_desktop.graph.occurrences import FileHistory, bearing_entries, file_history
from pmm_desktop.graph.temporal import ON_THE_TIMELINE, temporal_edges
from pmm_desktop.history.presence import NEVER, NOW, union
from pmm_desktop.history.revision_log import RevisionLog
from pmm_desktop.memo import Memo
from pmm_desktop.text.parsing.entry import Entry


class _Stated(Struct, frozen=True):
    """The part of the graph that is read from the structured files of Poor Man's Memory (PMM), such as `graph.md`."""

    graph: Graph
    #: By path, the id of each node that is also a file.
    ids: dict[str, str]
    #: The mention edges that end at a file.
    to_files: list[Edge]


class GraphBuilder:
    """Builds a vault's graph. An unchanged node or edge is the same object in the next graph, so diffs are quick."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._entries = Memo[str, list[Entry]]()
        self._histories = Memo[str, FileHistory]()
        self._files = Memo[None, FileIndex]()
        self._stated = Memo[None, _Stated]()
        self._notes = Memo[str, Note]()
        self._item_targets = Memo[None, ItemTargets]()
        self._items = Memo[str, Graph]()
        self._temporal = Memo[None, list[Edge]]()

    def build(self, documents: Mapping[str, Document], log: RevisionLog, at: int = NOW) -> Graph:
        """Return a graph of every node and edge that the vault ever had.

        Line numbers and node types are taken from `documents`, the files as of the revision number `at`.
        """
        histories = {
            path: self._history(path, documents.get(path), log) for path in sorted(documents.keys() | log.paths)
        }
        presences = {path: history.presence for path, history in histories.items()}
        names = {path: history.names for path, history in histories.items()}
        files = self._files.get(None, (presences, names), FileIndex, presences, names, self._layout)
        pmm = [histories[path] for path in files.pmm_paths]
        stated = self._stated.get(None, (pmm, files, at), _state, pmm, files, at)
        context = files, stated.ids
        notes = [
            self._notes.get(path, (history, context), read_note, path, history, *context)
            for path, history in histories.items()
            if path not in files.pmm_paths
        ]
        for memo in (self._entries, self._histories, self._notes, self._items):
            memo.keep_only(histories)

        nodes, edges = dict(stated.graph.nodes), list[Edge]()
        for note in notes:
            nodes.setdefault(note.node.id, note.node)
            edges += note.edges
        _add_linked_pmm_files(nodes, [*stated.to_files, *(edge for note in notes for edge in note.to_pmm)], files)
        edges += _add_concepts(nodes, [note for note in notes if note.unresolved], stated.graph)
        if with_items := [note for note in notes if note.items]:
            edges += self._add_items(nodes, with_items, files, stated.ids)
        dated = [node for node in nodes.values() if node.date and node.kind in ON_THE_TIMELINE]
        temporal = self._temporal.get(None, dated, temporal_edges, dated)
        return Graph(nodes, stated.graph.edges + temporal + edges, stated.graph.clusters, stated.graph.memberships)

    def _history(self, path: str, document: Document | None, log: RevisionLog) -> FileHistory:
        deltas, entries = log.deltas(path), self._entries.get(path, document, bearing_entries, document)
        state = log, document, len(deltas), deltas[-1:]
        return self._histories.get(path, state, file_history, path, document, entries, log, self._layout)

    def _add_items(
        self, nodes: dict[str, Node], notes: list[Note], files: FileIndex, ids: dict[str, str]
    ) -> list[Edge]:
        """Add a node for each decision, lesson or the like in `notes`, merging equal ones, and return their edges."""
        things = {name: node.presence for name, node in nodes.items() if not node.kind and node.id != node.path}
        targets = self._item_targets.get(None, (files, ids, things), ItemTargets, files, ids, things)
        edges, stated = EdgeSet(), {name for name, node in nodes.items() if node.kind}
        for note in notes:
            graph = self._items.get(note.node.path, (note, targets), item_graph, note, targets)
            for node in graph.nodes.values():
                nodes[node.id] = merged_node(nodes, node)
            for edge in graph.edges:
                if edge.source not in stated:  # PMM's own record has its mentions already.
                    edges.add(edge)
        return edges.as_list()


def _state(histories: list[FileHistory], files: FileIndex, at: int) -> _Stated:
    graph = stated_graph([occurrence for history in histories for occurrence in history.occurrences], files, at)
    ids = {node.path: node.id for node in graph.nodes.values() if node.path}
    mentions = (edge for edge in graph.edges if edge.type is EdgeType.MENTION)
    to_files = [edge for edge in mentions if edge.target not in graph.nodes or graph.nodes[edge.target].path]
    return _Stated(graph, ids, to_files)


def _add_linked_pmm_files(nodes: dict[str, Node], edges: list[Edge], files: FileIndex) -> None:
    for edge in edges:
        path = edge.target
        if not (node := nodes.get(path)):
            node = Node(path, NodeType.FILE, file_label(path), NEVER, path=path, role=files.layout.role(path))
        if (presence := union(node.presence, edge.presence)) is not node.presence:
            nodes[node.id] = replace(node, presence=presence)


def _add_concepts(nodes: dict[str, Node], notes: list[Note], stated: Graph) -> list[Edge]:
    """Give a target node to each wikilink that matches no file, and return the edges for these links.

    `[[Caching]]` with no `Caching.md` gets a new concept node "Caching", unless a node of that name exists. Concept
    names and the names in `stated`, the graph from PMM's own files, are matched ignoring case.
    """
    spellings = {name.casefold(): name for name in stated.nodes} if notes else {}
    naming, roles = defaultdict(list), defaultdict(set)
    edges = EdgeSet()
    for note in notes:
        for edge in note.unresolved:
            written = edge.target
            name = written if written in nodes else spellings.setdefault(written.casefold(), written)
            if name != note.node.id and edge.occurrence:
                naming[name].append(edge.occurrence)
                roles[name].add(note.node.role)
                edges.add(edge if name == written else replace(edge, target=name))
    for name, occurrences in naming.items():
        role = Role.GENERATED if roles[name] == {Role.GENERATED} else None
        node = nodes.get(name) or Node(name, NodeType.CONCEPT, name, NEVER, role=role)
        presence = union(node.presence, presence_of(occurrences))
        nodes[name] = replace(node, presence=presence, occurrences=(*node.occurrences, *occurrences))
    return edges.as_list()
