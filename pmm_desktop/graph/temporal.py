"""Link each dated event or decision to the next one in time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from pmm_desktop.graph.model import Edge, EdgeType, Node
from pmm_desktop.history.presence import NEVER, OPEN, Presence, closed, opened
from pmm_desktop.text.parsing.entry import Kind

ON_THE_TIMELINE = (Kind.EVENT, Kind.DECISION)


def temporal_edges(nodes: Iterable[Node]) -> list[Edge]:
    """Return the timeline's "then" edges, which link each of `nodes` to the next by date, in every revision.

    Each edge records the revisions in which its nodes were neighbours. If a revision deletes B from A → B → C, the
    edges A → B and B → C end there, and A → C begins.
    """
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
            if is_leaving := present[at : at + 1] == [rank]:
                del present[at]
            before, after = present[max(at - 1, 0) : at], present[at : at + 1]
            if not is_leaving:
                present.insert(at, rank)
            # Whether the node comes or goes, the same three pairs of neighbours are switched on or off.
            toggled ^= {*pairwise([*before, rank, *after]), *pairwise([*before, *after])}
        for pair in toggled:
            presence = presences.get(pair, NEVER)
            presences[pair] = closed(presence, step) if presence[-1:] == (OPEN,) else opened(presence, step)
    return [
        Edge(dated[earlier].id, dated[later].id, EdgeType.TEMPORAL, "then", presence, weight=0.1)
        for (earlier, later), presence in sorted(presences.items())
    ]
