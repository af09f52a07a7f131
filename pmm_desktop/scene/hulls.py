"""The clusters that a vault records, over all of its time."""

from collections import defaultdict

from pmm_desktop.graph.model import Graph
from pmm_desktop.history.presence import NEVER, Presence, union
from pmm_desktop.parsing.entry import Cluster
from pmm_desktop.scene.shapes import NamedHull


def hulls_of(graph: Graph) -> list[NamedHull]:
    """A node is in a cluster for as long as a line says so. `graph.clusters` has only those of the present."""
    themes = {cluster.name: cluster.theme for cluster in graph.clusters}
    members = defaultdict[str, dict[str, Presence]](dict)
    for node in graph.nodes.values():
        for occurrence in () if node.kind else node.occurrences:
            if isinstance(cluster := occurrence.entry.fact, Cluster):
                themes.setdefault(cluster.name, cluster.theme)
                its = members[cluster.name]
                its[node.id] = union(its.get(node.id, NEVER), occurrence.presence)
    return [
        NamedHull(name, theme, (*its,), (*its.values(),)) for name, theme in themes.items() if (its := members[name])
    ]
