"""The clusters that a vault records, over all of its time."""

from collections import defaultdict

from pmm_desktop.graph.model import Graph
from pmm_desktop.graph.scene.shapes import NamedHull
from pmm_desktop.history.presence import NEVER, Presence, union


def hulls_of(graph: Graph) -> list[NamedHull]:
    """A node is in a cluster for as long as a line says so. `graph.clusters` has only those of the present."""
    themes = {cluster.name: cluster.theme for cluster in graph.clusters}
    members = defaultdict[str, dict[str, Presence]](dict)
    for line in graph.memberships:
        if line.node in graph.nodes:
            themes.setdefault(line.cluster.name, line.cluster.theme)
            its = members[line.cluster.name]
            its[line.node] = union(its.get(line.node, NEVER), line.presence)
    return [
        NamedHull(name, theme, (*its,), (*its.values(),)) for name, theme in themes.items() if (its := members[name])
    ]
