"""For each file, the entries that bear on the graph and when they were there."""

from collections.abc import Mapping

from msgspec import Struct

from pmm_desktop.graph.model import Sighting
from pmm_desktop.history.ledger import Ledger
from pmm_desktop.history.presence import ALWAYS, Presence
from pmm_desktop.parsing.entry import Entry
from pmm_desktop.vault.documents import Document


class Trace(Struct, frozen=True, eq=False, gc=False):
    """One file through history. It stays the same object until the file or its history changes."""

    presence: Presence
    sightings: list[Sighting]
    made_from: tuple[object, ...]


def trace_files(documents: Mapping[str, Document], ledger: Ledger, previous: Mapping[str, Trace]) -> dict[str, Trace]:
    traces = {}
    for path in sorted(ledger.paths | documents.keys()):
        document, deltas = documents.get(path), ledger.deltas(path)
        made_from = ledger, document, len(deltas), deltas[-1] if deltas else None
        if (trace := previous.get(path)) is None or trace.made_from != made_from:
            presence = ledger.file_presence(path) if deltas else ALWAYS
            trace = Trace(presence, _sightings(path, document, ledger), made_from)
        traces[path] = trace
    return traces


def _bears_on_graph(entry: Entry) -> object:
    return entry.fact or entry.links


def _sightings(path: str, document: Document | None, ledger: Ledger) -> list[Sighting]:
    lives = ledger.lives(path, _bears_on_graph)
    gone = dict(lives)
    sightings = []
    for entry in filter(_bears_on_graph, document.entries if document else ()):
        life = lives.get(key := (entry.kind, entry.text))
        gone.pop(key, None)
        sightings.append(Sighting(path, entry, life.presence if life else ALWAYS, True))
    # Whoever merges sightings lets the first speak for all, so the latest of the past come first.
    past = sorted(gone.values(), key=lambda life: -life.presence[-1])
    return sightings + [Sighting(path, life.entry, life.presence, False) for life in past]
