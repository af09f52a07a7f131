"""Build what the Reader pane shows: the part of a file around a cited line, with its edit history and backlinks."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter

from pmm_desktop.changes.change_list import row_of
from pmm_desktop.graph.facts import record_id
from pmm_desktop.graph.model import EdgeType, Graph, Occurrence
from pmm_desktop.graph.of_vault import memory_graph
from pmm_desktop.history.presence import NOW, holds
from pmm_desktop.reader.extract import Block, Extract
from pmm_desktop.text.parsing.entry import PMM_DIALECTS, Entry, Kind, Link, LinkStyle, Record, TypedItem
from pmm_desktop.text.parsing.html import LONGEST_SHOWN, Renderer
from pmm_desktop.text.passage import NodeName, Passage, Reference, Target
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_cells, plain_text
from pmm_desktop.vault.links import link_resolver
from pmm_desktop.vault.vault import Vault

#: Qt lays rich text out on the UI thread, so a long file is shown a stretch at a time.
_MOST_ENTRIES = 30
_MOST_CHARACTERS = 5000
_MOST_REFERENCES = 200
#: An edited entry is recognised by this many of its first characters.
_OPENING = 60
#: A backlink's excerpt is made from more characters than it shows, since some of them are markup.
_READ_FOR_EXCERPT = 600
_LONGEST_EXCERPT = 140


def make_extract(vault: Vault, place: Passage, entries: list[Entry], node: str) -> Extract:
    """Render the entries around the cited passage `place` for the Reader pane, with the cited entry's edit history.

    The links listed are those to and from the graph node `node`, which defaults to the cited entry's or file's node.
    """
    graph, step = memory_graph(vault), vault.history.log.step_at.get(place.revision)
    resolver, is_pmm = link_resolver(vault, step), vault.layout.agent.dialect(place.file) in PMM_DIALECTS
    step = NOW if step is None else step

    def resolve(link: Link) -> Target | None:
        if link.style is LinkStyle.NAME and link.target in graph.nodes:
            return NodeName(link.target)
        if path := resolver.resolve(link, place.file):
            return Passage(path, revision=place.revision)
        return NodeName(link.target) if link.target in graph.nodes else None

    at = _position(place, entries)
    shown = _stretch(entries, at or 0)
    heads = (entry for entry in reversed(entries[: shown.start]) if entry.kind is Kind.TABLE_HEAD)
    renderer, head = Renderer(resolve, is_pmm=is_pmm), next(heads, None)
    blocks = []
    for entry in entries[shown.start : shown.stop]:
        head = entry if entry.kind is Kind.TABLE_HEAD else head
        html = renderer.render(entry, plain_cells(head.text) if head else [])
        life = vault.change_log.life(place.file, entry, place.revision)
        written = life[0].revision.day if life else ""
        blocks.append(Block(entry.line, entry.last_line, entry.text, html, written, max(0, len(life) - 1)))
    marked = None if at is None else entries[at]
    subject = node or _record_node(marked, graph) or file_node(graph, place.file)
    line, text = (marked.line, marked.text) if marked else (0, "")
    life = vault.change_log.whole_life(place.file, marked, place.revision) if marked else []
    return Extract(
        Passage(place.file, line, place.revision, text),
        blocks=blocks,
        targets=renderer.targets,
        marked=marked,
        life=list(map(row_of, life)),
        earlier=entries[shown.start - 1].line if shown.start else 0,
        later=entries[shown.stop].line if shown.stop < len(entries) else 0,
        links=list(_links(subject, graph, step))[:_MOST_REFERENCES],
        backlinks=list(dict.fromkeys(_backlinks(subject, graph, step, place.revision)))[:_MOST_REFERENCES],
    )


def file_node(graph: Graph, path: str) -> str:
    return path if path in graph.nodes else next((node.id for node in graph.nodes.values() if node.path == path), "")


def _record_node(entry: Entry | None, graph: Graph) -> str:
    if entry and isinstance(item := entry.fact, TypedItem):  # Its id may have its journal's date.
        alike = (node for node in graph.nodes.values() if node.label == item.title and node.kind == item.kind)
        return next((node.id for node in alike if any(seen.entry.text == entry.text for seen in node.occurrences)), "")
    name = record_id(entry.kind, entry.fact) if entry and isinstance(entry.fact, Record) else ""
    return name if name in graph.nodes else ""


def _position(place: Passage, entries: list[Entry]) -> int | None:
    if not entries or not place.line:
        return None
    same = [at for at, entry in enumerate(entries) if entry.text == place.text]
    if place.text and not same:
        opening = place.text.partition("\n")[0][:_OPENING]
        same = [at for at, entry in enumerate(entries) if entry.text.startswith(opening)]
        # The text that an edit cut is only a part of its entry.
        same = same or [at for at, e in enumerate(entries) if e.line <= place.line <= e.last_line and opening in e.text]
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


def _links(node: str, graph: Graph, step: int) -> Iterator[Reference]:
    for edge in graph.edges:
        if edge.source == node and edge.type is not EdgeType.TEMPORAL and holds(edge.presence, step):
            yield Reference(graph.nodes[edge.target].label, edge.label, NodeName(edge.target))


def _backlinks(node: str, graph: Graph, step: int, revision: str) -> Iterator[Reference]:
    def from_entry(occurrence: Occurrence) -> Reference:
        entry = occurrence.entry
        excerpt = shorten(plain_text(entry.text[:_READ_FOR_EXCERPT]), _LONGEST_EXCERPT)
        return Reference(excerpt, occurrence.path, occurrence.passage(revision))

    for edge in graph.edges:
        if edge.target == node and edge.type is not EdgeType.TEMPORAL and holds(edge.presence, step):
            source = graph.nodes[edge.source]
            yield from map(from_entry, [edge.occurrence] if edge.occurrence else source.occurrences[:1])
    occurrences = graph.nodes[node].occurrences if node in graph.nodes else ()
    yield from (from_entry(s) for s in occurrences if s.entry.kind is Kind.CLUSTER and holds(s.presence, step))
