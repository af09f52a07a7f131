"""Build what the Reader pane shows: the part of a file around a cited line, with its edit history and backlinks."""

from collections.abc import Iterator

from msgspec.structs import replace

from pmm_desktop.changes.change_list import row_of
from pmm_desktop.graph.facts import record_id
from pmm_desktop.graph.model import EdgeType, Graph, Occurrence
from pmm_desktop.graph.of_vault import memory_graph
from pmm_desktop.history.changes import ChangeKind
from pmm_desktop.history.presence import NOW, holds
from pmm_desktop.reader.extract import Block, Extract, Version
from pmm_desktop.text.parsing.entry import PMM_DIALECTS, Entry, Kind, Link, LinkStyle, Record, TypedItem
from pmm_desktop.text.parsing.html import LONGEST_SHOWN, Renderer
from pmm_desktop.text.parsing.outline import position_at
from pmm_desktop.text.parsing.titles import title_in
from pmm_desktop.text.passage import NodeName, Passage, Reference, Target
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_cells, plain_text
from pmm_desktop.vault.links import link_resolver
from pmm_desktop.vault.own_writes import own_writes
from pmm_desktop.vault.vault import Vault

#: Qt lays rich text out on the UI thread, so a file with more entries or characters is shown a stretch at a time.
_MOST_ENTRIES = 240
_MOST_CHARACTERS = 30_000
_MOST_VERSIONS = 50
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
    shown = _stretch(entries, position_at(entries, place.line) if at is None else at)
    heads = (entry for entry in reversed(entries[: shown.start]) if entry.kind is Kind.TABLE_HEAD)
    renderer, head = Renderer(resolve, is_pmm=is_pmm), next(heads, None)
    blocks = []
    for entry, depth in zip(entries[shown.start : shown.stop], _depths(entries, shown), strict=True):
        head = entry if entry.kind is Kind.TABLE_HEAD else head
        html = renderer.render(entry, plain_cells(head.text) if head else [])
        life = vault.change_log.life(place.file, entry, place.revision)
        written = life[0].revision.day if life else ""
        edits = sum(change.kind is ChangeKind.EDITED for change in life)
        blocks.append(Block(entry.line, entry.last_line, entry.text, html, written, edits, depth))
    marked = None if at is None else entries[at]
    subject = node or _record_node(marked, graph) or file_node(graph, place.file)
    line, text = (marked.line, marked.text) if marked else (place.line, place.text)
    life = vault.change_log.whole_life(place.file, marked, place.revision) if marked else []
    return Extract(
        Passage(place.file, line, place.revision, text),
        blocks=blocks,
        targets=renderer.targets,
        marked=marked,
        life=[
            replace(row_of(change), author="you") if own_writes(vault).made(change) else row_of(change)
            for change in life
        ],
        earlier=entries[shown.start - 1].line if shown.start else 0,
        later=entries[shown.stop].line if shown.stop < len(entries) else 0,
        links=list(_links(subject, graph, step))[:_MOST_REFERENCES],
        backlinks=list(dict.fromkeys(_backlinks(subject, graph, step, place.revision)))[:_MOST_REFERENCES],
        title=title_in(entries),
        versions=_versions(vault, place.file),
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
    return position_at(entries, place.line) if nearest is None else nearest


def _stretch(entries: list[Entry], at: int) -> range:
    """The positions of the entries to show: all of a file of the usual size, or else those around position `at`."""

    def reach(positions: range, share: float) -> int:
        positions, size = positions[: int(_MOST_ENTRIES * share)], 0
        for taken, position in enumerate(positions):
            if (size := size + min(len(entries[position].text), LONGEST_SHOWN)) > _MOST_CHARACTERS * share:
                return taken + 1
        return len(positions)

    if reach(range(len(entries)), 1) == len(entries):
        return range(len(entries))
    return range(at - reach(range(at - 1, -1, -1), 1 / 4), at + reach(range(at, len(entries)), 1 / 4))


def _depths(entries: list[Entry], shown: range) -> list[int]:
    """For each entry that is shown, the number of list items that it is inside."""
    top = next((at for at in range(shown.start, 0, -1) if not entries[at].text[:1].isspace()), 0)
    depths, margins = [], list[int]()
    for entry in entries[top : shown.stop]:
        first_line = entry.text.partition("\n")[0].expandtabs(4)
        margin = len(first_line) - len(first_line.lstrip())
        margins = [outer for outer in margins if outer < margin]
        depths.append(len(margins))
        margins += [margin] * (entry.kind is Kind.ITEM)
    return depths[shown.start - top :]


def _versions(vault: Vault, path: str) -> list[Version]:
    """The revisions that changed a note, newest first, also under its earlier names."""
    steps, versions = vault.history.steps_with_requests(), list[Version]()
    waiting = list(vault.history.log.deltas(path))
    while waiting and len(versions) < _MOST_VERSIONS:
        number, delta = waiting.pop()
        step = own_writes(vault).named(steps[number])
        renames = {} if delta.old else vault.renames.made_by(steps[number])
        if old := next((old for old, new in renames.items() if new == delta.path), ""):
            deed, waiting = f"Renamed from {old}", [(at, d) for at, d in vault.history.log.deltas(old) if at < number]
        elif delta.old:
            deed = "Changed" if delta.new else "Deleted"
        else:
            deed = "First seen" if step.is_first_seen or not (number or step.is_in_git) else "First written"
        versions.append(Version(Passage(delta.path, revision=step.id), step.day, deed, step.name, step.message))
    return versions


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
