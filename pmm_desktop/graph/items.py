"""The decisions, lessons, rules, observations and claims of ordinary notes as nodes, linked to what they name."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.graph.facts import EdgeSet, mention, prose_of, record_id
from pmm_desktop.graph.files import FileIndex, file_label
from pmm_desktop.graph.model import Edge, Graph, Node, NodeType, Occurrence
from pmm_desktop.graph.names import NameFinder
from pmm_desktop.graph.notes import Note
from pmm_desktop.history.presence import Presence, intersection, union
from pmm_desktop.memo import Memo
from pmm_desktop.text.parsing.entry import Kind, Record, TypedItem


class _Named:
    """What an item can name: files, by link or by name, and the nodes that are no files."""

    def __init__(self, files: FileIndex, ids: dict[str, str], things: dict[str, Presence]) -> None:
        self.files, self._ids, self._things = files, ids, things
        self._spellings = {name.casefold(): name for name in things}
        self._paths: dict[str, set[str]] = defaultdict(set)
        for path, names in files.names.items():
            if not names.day and path not in files.pmm_paths and files.layout.role(path) is not Role.GENERATED:
                # A file called state.md is not meant by every "state".
                for name in (file_label(path), *names.declared):
                    if not (name.isalpha() and name.islower()):
                        self._paths[name].add(path)
        self._finder = NameFinder([*things, *(name for name, paths in self._paths.items() if len(paths) == 1)])

    def by(self, item: TypedItem, occurrence: Occurrence) -> Iterator[tuple[str, Presence]]:
        """Each node's id, and when it was meant."""
        is_claim = item.kind is Kind.CLAIM  # It shares its entry with the rest of the front matter.
        for link in () if is_claim else occurrence.entry.links:
            if (meant := self.files.meant_by(link, occurrence.path)) is not None:
                yield from ((self._ids.get(path, path), when) for path, when in meant)
            elif name := self._spellings.get(link.target.casefold()):
                yield name, self._things[name]
        for name in self._finder.find(item.title if is_claim else prose_of(occurrence)):
            if name in self._things:
                yield name, self._things[name]
            else:
                yield from ((self._ids.get(path, path), self.files.presences[path]) for path in self._paths[name])


class ItemGraph:
    """A note's nodes and edges stay the same objects until it changes, or what it could name does."""

    def __init__(self) -> None:
        self._named = Memo[None, _Named]()
        self._graphs = Memo[str, Graph]()

    def add_to(self, nodes: dict[str, Node], notes: list[Note], files: FileIndex, ids: dict[str, str]) -> list[Edge]:
        """Add the notes' items to `nodes`, and give their edges. The same item in two places is one node."""
        self._graphs.keep_only({note.node.path for note in notes})
        if not notes:
            return []
        things = {name: node.presence for name, node in nodes.items() if not node.kind and not _is_only_a_file(node)}
        named = self._named.get(None, (files, ids, things), _Named, files, ids, things)
        edges, stated = EdgeSet(), {name for name, node in nodes.items() if node.kind}
        for note in notes:
            graph = self._graphs.get(note.node.path, (note, named), _graph_of, note, named)
            for node in graph.nodes.values():
                nodes[node.id] = _merged(nodes, node)
            for edge in graph.edges:
                if edge.source not in stated:  # PMM's own record has its mentions already.
                    edges.add(edge)
        return edges.as_list()


def _graph_of(note: Note, named: _Named) -> Graph:
    nodes: dict[str, Node] = {}
    edges, day = [], named.files.names[note.node.path].day
    for item, occurrence in note.items:
        date, presence = occurrence.entry.date or day, occurrence.presence
        name = record_id(item.kind, Record(item.title, date))
        node = Node(name, NodeType.CONCEPT, item.title, presence, (occurrence,), kind=item.kind, date=date)
        nodes[name] = _merged(nodes, node)
        edges.append(replace(mention(note.node.id, name, presence), label="records"))
        for target, when in named.by(item, occurrence):
            if target != note.node.id:
                edges.append(mention(name, target, intersection(presence, when)))
    return Graph(nodes, edges, [])


def _merged(nodes: Mapping[str, Node], node: Node) -> Node:
    if not (first := nodes.get(node.id)):
        return node
    return replace(
        first, presence=union(first.presence, node.presence), occurrences=first.occurrences + node.occurrences
    )


def _is_only_a_file(node: Node) -> bool:
    return node.id == node.path
