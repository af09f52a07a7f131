"""A presence is the set of steps (numbered revisions) at which a file or entry exists, stored as intervals.

It is a flat, ascending tuple of bounds: (3, 7, 9, OPEN) means steps 3 to 6, and every step from 9 on. The presence of
something that still exists ends with OPEN, so adding a step changes only the presences of what that step touches.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate

Presence = tuple[int, ...]
OPEN = 1_000_000_000
ALWAYS: Presence = (0, OPEN)
NEVER: Presence = ()
NOW = OPEN - 1


def holds(presence: Presence, step: int) -> bool:
    return bisect_right(presence, step) % 2 == 1


def intervals(presence: Presence) -> Iterator[tuple[int, int]]:
    return zip(presence[::2], presence[1::2], strict=True)


def opened(presence: Presence, step: int) -> Presence:
    return (*presence, step, OPEN)


def closed(presence: Presence, step: int) -> Presence:
    return (*presence[:-1], step)


def union(a: Presence, b: Presence) -> Presence:
    if not b or _covers(a, b):
        return a
    return b if not a or _covers(b, a) else _combine(a, b, lambda in_a, in_b: in_a or in_b)


def intersection(a: Presence, b: Presence) -> Presence:
    if not a or not b:
        return NEVER
    if _covers(b, a):
        return a
    return b if _covers(a, b) else _combine(a, b, lambda in_a, in_b: in_a and in_b)


def difference(a: Presence, b: Presence) -> Presence:
    return _combine(a, b, lambda in_a, in_b: in_a and not in_b) if a and b else a


def counts(presences: Iterable[Presence], steps: int) -> list[int]:
    """Return, for each of the first `steps` revisions, how many of `presences` (sets of revisions) include it."""
    turns = [0] * (steps + 1)
    for presence in presences:
        sign = 1
        for bound in presence:
            turns[min(bound, steps)] += sign
            sign = -sign
    return list(accumulate(turns[:steps]))


def _covers(a: Presence, b: Presence) -> bool:
    return len(a) == 2 and a[0] <= b[0] and b[-1] <= a[1]


def _combine(a: Presence, b: Presence, rule: Callable[[bool, bool], bool]) -> Presence:
    bounds: list[int] = []
    for step in sorted({*a, *b}):
        if rule(holds(a, step), holds(b, step)) != len(bounds) % 2:
            bounds.append(step)
    return tuple(bounds)
