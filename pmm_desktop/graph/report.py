"""Turn the graph at one history step into the JSON of `pmm graph`."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from pmm_desktop.graph.facts import defines
from pmm_desktop.graph.model import Edge, Graph, Node, Scope
from pmm_desktop.history.presence import Presence, counts, holds, intervals
from pmm_desktop.history.revision import Revision
from pmm_desktop.text.parsing.entry import Asset, Similarity, TypedItem

Json = dict[str, Any]


def graph_report(graph: Graph, steps: list[Revision], at: int, scope: Scope, tree_hash: str) -> Json:
    """Return the JSON of `pmm graph` without `metadata.generated`, so that the result can be cached."""
    clusters_of = defaultdict(list)
    for cluster in graph.clusters:
        for member in cluster.members:
            clusters_of[member].append(cluster.name)
    nodes = [
        {
            "id": node.id,
            "type": node.type,
            "label": node.label,
            "metadata": node_metadata(node),
            "clusters": clusters_of.get(node.id, []),
            **_seen(node.presence, steps),
        }
        for node in graph.nodes.values()
        if holds(node.presence, at)
    ]
    edges = [_edge(edge) | _seen(edge.presence, steps) for edge in graph.edges if holds(edge.presence, at)]
    node_counts = counts((node.presence for node in graph.nodes.values()), len(steps))
    edge_counts = counts((edge.presence for edge in graph.edges), len(steps))
    return {
        "nodes": nodes,
        "edges": edges,
        "clusters": [{"name": c.name, "members": c.members, "theme": c.theme} for c in graph.clusters],
        "timeline": [
            {"hash": step.id, "timestamp": step.timestamp, "message": step.message, "nodeCount": n, "edgeCount": e}
            for step, n, e in zip(steps, node_counts, edge_counts, strict=True)
        ],
        "metadata": {"treeHash": tree_hash, "scope": scope, "nodeCount": len(nodes), "edgeCount": len(edges)},
    }


def node_metadata(node: Node) -> Json:
    current = [occurrence for occurrence in node.occurrences if occurrence.is_current]
    places = dict.fromkeys((occurrence.path, occurrence.entry.line) for occurrence in current)
    metadata: Json = {}
    attributions: list[str] = []
    for occurrence in current:
        if not defines(node.id, occurrence):
            break
        attributions += occurrence.entry.attributions
        if isinstance(asset := occurrence.entry.fact, Asset):
            metadata = {key: value for key, value in asset.details if key} | metadata
            if asset.written_as != asset.name:
                metadata["writtenAs"] = asset.written_as
        elif isinstance(item := occurrence.entry.fact, TypedItem) and item.category:
            metadata.setdefault("category", item.category)
    if node.path and node.role:
        metadata.setdefault("role", node.role)  # A person's row may have a column of that name.
    ours = {
        "kind": node.kind or node.note_type,
        "date": node.date,
        "path": node.path,
        "attributions": list(dict.fromkeys(attributions)),
    }
    # A table column may be called "kind" too, and must not pass for a record's.
    metadata = {key: value for key, value in metadata.items() if key not in ours} | {k: v for k, v in ours.items() if v}
    sources = [*([(node.path, 1)] if node.path else []), *places]
    return metadata | {"sources": [{"file": file, "line": line} for file, line in sources]}


def _edge(edge: Edge) -> Json:
    fields: Json = {
        "source": edge.source,
        "target": edge.target,
        "label": edge.label,
        "section": edge.section,
        "weight": edge.weight,
        "type": edge.type,
    }
    if edge.attributions:
        fields["attributions"] = edge.attributions
    if edge.occurrence and isinstance(edge.occurrence.entry.fact, Similarity):
        fields["basis"] = edge.occurrence.entry.fact.basis
    return fields


def _seen(presence: Presence, steps: list[Revision]) -> Json:
    if len(steps) < 2:
        return {}
    spans = [(first, min(end, len(steps)) - 1) for first, end in intervals(presence)]
    return {"firstSeen": steps[spans[0][0]].timestamp, "lastSeen": steps[spans[-1][1]].timestamp, "presence": spans}


def time_now() -> str:
    """Return the current UTC time in ISO 8601."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
