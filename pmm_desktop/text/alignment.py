"""Align two sequences by their longest common subsequence, as a diff does."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import LCSseq

#: The exact alignment takes time and a bit of memory for each pair of things. Longer sequences are divided first.
_MOST_PAIRS = 25_000_000
_Run = tuple[tuple[int, int], "_Run | None"]


def matching(old: Sequence[object], new: Sequence[object]) -> dict[int, int]:
    """Map the position in `old` of each item of the longest common subsequence to its position in `new`."""
    numbers: dict[object, int] = {}
    before, after = ([numbers.setdefault(thing, len(numbers)) for thing in side] for side in (old, new))
    anchors = _anchors(before, after) if len(before) * len(after) > _MOST_PAIRS else []
    found: dict[int, int] = {}
    left = right = 0
    for end, new_end in [*anchors, (len(before), len(after))]:
        if end > left and new_end > right:
            found.update(_aligned(before[left:end], after[right:new_end], left, right))
        if end < len(before):
            found[end] = new_end
        left, right = end + 1, new_end + 1
    return found


def differences(old: Sequence[object], new: Sequence[object]) -> list[tuple[range, range]]:
    """Each range of `old` that differs, paired with the range of `new` that stands in its place."""
    found, left, right = [], 0, 0
    for before, after in [*matching(old, new).items(), (len(old), len(new))]:
        if before > left or after > right:
            found.append((range(left, before), range(right, after)))
        left, right = before + 1, after + 1
    return found


def _aligned(before: list[int], after: list[int], left: int, right: int) -> Iterator[tuple[int, int]]:
    shared = set(before).intersection(after)
    old, new = ([at for at, thing in enumerate(side) if thing in shared] for side in (before, after))
    for block in LCSseq.editops([before[at] for at in old], [after[at] for at in new]).as_matching_blocks():
        yield from ((left + old[block.a + at], right + new[block.b + at]) for at in range(block.size))


def _anchors(before: list[int], after: list[int]) -> list[tuple[int, int]]:
    """Find items to align two lists on, as the patience diff does. Return them as (index before, index after).

    They are the longest series of items that occur exactly once in each list, and in the same order in both.
    """
    times_before, times_after = Counter(before), Counter(after)
    places = {thing: at for at, thing in enumerate(after) if times_after[thing] == 1 == times_before[thing]}
    pairs = [(at, places[thing]) for at, thing in enumerate(before) if thing in places]
    #: For each length, the rising run of that length which ends lowest, as its last pair and the run before that.
    runs: list[_Run] = []
    for pair in pairs:
        length = bisect_left(runs, pair[1], key=lambda run: run[0][1])
        runs[length : length + 1] = [(pair, runs[length - 1] if length else None)]
    anchors, run = [], runs[-1] if runs else None
    while run:
        anchors.append(run[0])
        run = run[1]
    return anchors[::-1]
