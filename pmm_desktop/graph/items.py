"""Make a graph node for each item (decision, lesson, rule, observation or claim) in a note, linked to what it names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.graph.facts import record_id
from pmm_desktop.graph.files import FileIndex, file_label
from pmm_desktop.graph.model import Graph, Node, NodeType, Occurrence, mention
from pmm_desktop.graph.names import NameFinder
from pmm_desktop.graph.notes import Note
from pmm_desktop.history.presence import Presence, intersection, union
from pmm_desktop.text.parsing.entry import Kind, Record, TypedItem


class ItemTargets:
    """Finds the graph nodes that an item (such as a decision or lesson) mentions: files, people, tools and concepts."""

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

    def mentioned_by(self, item: TypedItem, occurrence: Occurrence) -> Iterator[tuple[str, Presence]]:
        """Yield the id of each node that an item (such as a decision) mentions, and the revisions in which it did."""
        is_claim = item.kind is Kind.CLAIM  # It shares its entry with the rest of the front matter.
        for link in () if is_claim else occurrence.entry.links:
            if (meant := self.files.meant_by(link, occurrence.path)) is not None:
                yield from ((self._ids.get(path, path), when) for path, when in meant)
            elif name := self._spellings.get(link.target.casefold()):
                yield name, self._things[name]
        for name in self._finder.find(item.title if is_claim else occurrence.prose):
            if name in self._things:
                yield name, self._things[name]
            else:
                yield from ((self._ids.get(path, path), self.files.presences[path]) for path in self._paths[name])


def item_graph(note: Note, targets: ItemTargets) -> Graph:
    """Return a node for each decision, lesson or the like in a note, with edges from the note and to what it names."""
    nodes: dict[str, Node] = {}
    edges, day = [], targets.files.names[note.node.path].day
    for item, occurrence in note.items:
        date, presence = occurrence.entry.date or day, occurrence.presence
        name = record_id(item.kind, Record(item.title, date))
        node = Node(name, NodeType.CONCEPT, item.title, presence, (occurrence,), kind=item.kind, date=date)
        nodes[name] = merged_node(nodes, node)
        edges.append(replace(mention(note.node.id, name, presence), label="records"))
        for target, when in targets.mentioned_by(item, occurrence):
            if target != note.node.id:
                edges.append(mention(name, target, intersection(presence, when)))
    return Graph(nodes, edges, [])


def merged_node(nodes: Mapping[str, Node], node: Node) -> Node:
    if not (first := nodes.get(node.id)):
        return node
    presence = union(first.presence, node.presence)
    return replace(first, presence=presence, occurrences=first.occurrences + node.occurrences)
