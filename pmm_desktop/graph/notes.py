"""Read the part of the graph that one ordinary note gives: its node, its links and its typed relations."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.agent import REMEMBERED
from pmm_desktop.graph.files import FileIndex, file_label
from pmm_desktop.graph.model import Edge, EdgeType, Node, NodeType, Occurrence
from pmm_desktop.graph.occurrences import FileHistory
from pmm_desktop.history.presence import intersection, union
from pmm_desktop.text.parsing.entry import Declaration, Entry, Kind, Link, LinkStyle, Relation, TypedItem
from pmm_desktop.text.parsing.resolve import names_attachment

#: The node types that a note can declare in its front matter.
_NODE_TYPES = {kind.value: kind for kind in (NodeType.PERSON, NodeType.TOOL, NodeType.PROCESS, NodeType.EVENT)}
_LINKS_TO = "links to"


class Note(Struct, frozen=True, eq=False, gc=False):
    node: Node
    edges: list[Edge]
    #: The edges to names that never matched a file.
    unresolved: list[Edge]
    #: The edges among `edges` that end at a PMM file.
    to_pmm: list[Edge]
    #: The note's decisions, lessons and the like. Empty unless the note is the agent's own memory.
    items: list[tuple[TypedItem, Occurrence]]


def read_note(path: str, history: FileHistory, files: FileIndex, ids: dict[str, str]) -> Note:
    """Work out what one note adds to the graph: its own node, an edge for each link, and items such as decisions.

    A file's node id is normally its path. `ids` has the exceptions, by path: if a PMM file such as `graph.md` names
    "Ana" and that name means `people/Ana.md`, the note uses the existing node "Ana".
    """
    source = ids.get(path, path)
    found: dict[tuple[str, str], Edge] = {}
    unresolved = []
    for occurrence in history.occurrences:
        for link, label in _labelled_links(occurrence.entry):
            kind = EdgeType.LINK if label == _LINKS_TO else EdgeType.RELATIONSHIP
            meant = files.meant_by(link, path)
            if meant is None and link.style is LinkStyle.WIKI and not names_attachment(link.target):
                unresolved.append(Edge(source, link.target, kind, label, occurrence.presence, occurrence=occurrence))
            for target, when in meant or ():
                if target == path or not (presence := intersection(occurrence.presence, when)):
                    continue
                if first := found.get(key := (target, label)):
                    found[key] = replace(first, presence=union(first.presence, presence))
                else:
                    found[key] = Edge(source, ids.get(target, target), kind, label, presence, occurrence=occurrence)
    to_pmm = [edge for (target, _), edge in found.items() if target in files.pmm_paths]
    declared = history.declaration.note_type
    node_type = _NODE_TYPES.get(declared, NodeType.FILE)
    node = Node(source, node_type, file_label(path), history.presence, path=path, role=history.role, note_type=declared)
    items = list(_items(history)) if history.role in REMEMBERED else []
    return Note(node, list(found.values()), unresolved, to_pmm, items)


def _labelled_links(entry: Entry) -> list[tuple[Link, str]]:
    match entry.fact:
        case Relation() as relation:
            relations: tuple[Relation, ...] = (relation,)
        case Declaration(relations=relations):
            pass
        case _:
            return [(link, _LINKS_TO) for link in entry.links]
    typed = [(Link(LinkStyle.WIKI, target), relation.label) for relation in relations for target in relation.targets]
    return typed + [(link, _LINKS_TO) for link in entry.links if all(link != other for other, _ in typed)]


def _items(history: FileHistory) -> Iterator[tuple[TypedItem, Occurrence]]:
    for occurrence in history.occurrences:
        match occurrence.entry.fact:
            case TypedItem() as item:
                yield item, occurrence
            case Declaration(claims=claims):
                yield from ((TypedItem(Kind.CLAIM, claim), occurrence) for claim in claims)
