"""A page of the Reader: the entries around one place, with their lives and what links there."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter

from msgspec import Struct

from pmm_desktop.graph.facts import record_id
from pmm_desktop.graph.model import EdgeType, Graph, Sighting
from pmm_desktop.health.loading import Unloaded
from pmm_desktop.history.chronicle import Chronicle
from pmm_desktop.history.presence import holds
from pmm_desktop.parsing.entry import Entry, Kind, Link, LinkStyle, Record
from pmm_desktop.parsing.markup import cells, plain, without_marker
from pmm_desktop.parsing.resolve import Resolver
from pmm_desktop.parsing.words import shorten
from pmm_desktop.reading.account import ChangeRow, row_of
from pmm_desktop.reading.markup import LONGEST_SHOWN, Renderer
from pmm_desktop.reading.place import NodeName, Place, Reference, Target

#: Qt lays rich text out on the UI thread, so a long file is shown a stretch at a time.
_MOST_ENTRIES, _MOST_CHARACTERS = 30, 5000
_MOST_REFERENCES = 200


class Block(Struct, frozen=True):
    line: int
    last_line: int
    text: str
    html: str
    #: The day that it was first written, where history knows.
    written: str
    edits: int


class Page(Struct, frozen=True):
    place: Place
    #: Which version this is, where it is not the one on disk.
    as_of: str = ""
    blocks: list[Block] = []
    targets: list[Target] = []
    #: The entry at the place, and its life.
    marked: Entry | None = None
    life: list[ChangeRow] = []
    #: A line in the stretch before, and in the one after; 0 where the file ends.
    earlier: int = 0
    later: int = 0
    unloaded: Unloaded | None = None
    links: list[Reference] = []
    backlinks: list[Reference] = []
    #: Why there are no blocks.
    notice: str = ""


class Surroundings(Struct, frozen=True):
    graph: Graph
    resolver: Resolver
    chronicle: Chronicle
    #: The step that is being read.
    step: int


def make_page(place: Place, entries: list[Entry], node: str, around: Surroundings, *, is_pmm: bool) -> Page:
    """`node` is the one that the page was opened for, if any."""

    def resolve(link: Link) -> Target | None:
        if link.style is LinkStyle.NAME and link.target in around.graph.nodes:
            return NodeName(link.target)
        if path := around.resolver.resolve(link, place.path):
            return Place(path, revision=place.revision)
        return NodeName(link.target) if link.target in around.graph.nodes else None

    at = _position(place, entries)
    shown = _stretch(entries, at or 0)
    heads = (entry for entry in reversed(entries[: shown.start]) if entry.kind is Kind.TABLE_HEAD)
    renderer, head = Renderer(resolve, is_pmm=is_pmm), next(heads, None)
    blocks = []
    for entry in entries[shown.start : shown.stop]:
        head = entry if entry.kind is Kind.TABLE_HEAD else head
        html = renderer.render(entry, [plain(cell) for cell in cells(head.text.partition("\n")[0])] if head else [])
        life = around.chronicle.life(place.path, entry, place.revision)
        written = life[0].revision.day if life else ""
        blocks.append(Block(entry.line, entry.last_line, entry.text, html, written, max(0, len(life) - 1)))
    marked = None if at is None else entries[at]
    subject = node or _record_node(marked, around.graph) or file_node(around.graph, place.path)
    return Page(
        Place(place.path, marked.line, place.revision, marked.text) if marked else Place(place.path, 0, place.revision),
        blocks=blocks,
        targets=renderer.targets,
        marked=marked,
        life=[row_of(change) for change in around.chronicle.life(place.path, marked, place.revision)] if marked else [],
        earlier=entries[shown.start - 1].line if shown.start else 0,
        later=entries[shown.stop].line if shown.stop < len(entries) else 0,
        links=list(_links(subject, around))[:_MOST_REFERENCES],
        backlinks=list(dict.fromkeys(_backlinks(subject, around, place.revision)))[:_MOST_REFERENCES],
    )


def file_node(graph: Graph, path: str) -> str:
    return path if path in graph.nodes else next((node.id for node in graph.nodes.values() if node.path == path), "")


def _record_node(entry: Entry | None, graph: Graph) -> str:
    name = record_id(entry.kind, entry.fact) if entry and isinstance(entry.fact, Record) else ""
    return name if name in graph.nodes else ""


def _position(place: Place, entries: list[Entry]) -> int | None:
    if not entries or not place.line:
        return None
    same = [at for at, entry in enumerate(entries) if entry.text == place.text]
    if place.text and not same:
        opening = place.text.partition("\n")[0][:60]
        same = [at for at, entry in enumerate(entries) if entry.text.startswith(opening)]
        return same[0] if same else None
    nearest = min(same, key=lambda at: abs(entries[at].line - place.line), default=None)
    return max(0, bisect_right(entries, place.line, key=attrgetter("line")) - 1) if nearest is None else nearest


def _stretch(entries: list[Entry], at: int) -> range:
    def reach(positions: range) -> int:
        size = 0
        for taken, position in enumerate(positions[:_MOST_ENTRIES]):
            if (size := size + min(len(entries[position].text), LONGEST_SHOWN)) > _MOST_CHARACTERS:
                return taken + 1
        return len(positions[:_MOST_ENTRIES])

    return range(at - reach(range(at - 1, -1, -1)), at + reach(range(at, len(entries))))


def _links(node: str, around: Surroundings) -> Iterator[Reference]:
    for edge in around.graph.edges:
        if edge.source == node and edge.type is not EdgeType.TEMPORAL and holds(edge.presence, around.step):
            yield Reference(around.graph.nodes[edge.target].label, edge.label, NodeName(edge.target))


def _backlinks(node: str, around: Surroundings, revision: str) -> Iterator[Reference]:
    def from_entry(sighting: Sighting) -> Reference:
        entry = sighting.entry
        excerpt = shorten(plain(without_marker(entry.text[:600])), 140)
        return Reference(excerpt, sighting.path, Place(sighting.path, entry.line, revision, entry.text))

    for edge in around.graph.edges:
        if edge.target == node and edge.type is not EdgeType.TEMPORAL and holds(edge.presence, around.step):
            source = around.graph.nodes[edge.source]
            yield from map(from_entry, [edge.sighting] if edge.sighting else source.sightings[:1])
    sightings = around.graph.nodes[node].sightings if node in around.graph.nodes else ()
    yield from (from_entry(s) for s in sightings if s.entry.kind is Kind.CLUSTER and holds(s.presence, around.step))
