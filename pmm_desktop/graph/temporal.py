"""The thread of time: each event or decision is tied to the next one that existed alongside it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from pmm_desktop.graph.model import TEMPORAL_WEIGHT, Edge, EdgeType, Node
from pmm_desktop.history.presence import NEVER, OPEN, Presence, closed, opened
from pmm_desktop.text.parsing.entry import Kind

ON_THE_TIMELINE = (Kind.EVENT, Kind.DECISION)


def temporal_edges(nodes: Iterable[Node]) -> list[Edge]:
    """Between events and decisions that have dates."""
    dated = sorted(nodes, key=lambda n: (n.date, n.occurrences[0].path, n.occurrences[0].entry.line, n.id))
    turns = defaultdict(list)
    for rank, node in enumerate(dated):
        for step in node.presence:
            turns[step].append(rank)
    turns.pop(OPEN, None)

    present: list[int] = []
    presences: dict[tuple[int, int], Presence] = {}
    for step in sorted(turns):
        toggled: set[tuple[int, int]] = set()
        for rank in turns[step]:
            at = bisect_left(present, rank)
            if present[at : at + 1] == [rank]:
                del present[at]
                around = present[max(at - 1, 0) : at], present[at : at + 1]
            else:
                around = present[max(at - 1, 0) : at], present[at : at + 1]
                present.insert(at, rank)
            # Coming or going, the same three pairs change sides.
            toggled ^= {*pairwise([*around[0], rank, *around[1]]), *pairwise([*around[0], *around[1]])}
        for pair in toggled:
            presence = presences.get(pair, NEVER)
            presences[pair] = closed(presence, step) if presence[-1:] == (OPEN,) else opened(presence, step)
    return [
        Edge(dated[earlier].id, dated[later].id, EdgeType.TEMPORAL, "then", presence, weight=TEMPORAL_WEIGHT)
        for (earlier, later), presence in sorted(presences.items())
    ]
