"""Line two sequences up by the most that they have in common."""

from collections.abc import Sequence

from rapidfuzz.distance import LCSseq


def matching(old: Sequence[object], new: Sequence[object]) -> dict[int, int]:
    """For each thing that both have, in the same order, its place among the old and among the new."""
    numbers: dict[object, int] = {}
    before, after = ([numbers.setdefault(thing, len(numbers)) for thing in side] for side in (old, new))
    blocks = LCSseq.editops(before, after).as_matching_blocks()
    return {block.a + at: block.b + at for block in blocks for at in range(block.size)}


def differences(old: Sequence[object], new: Sequence[object]) -> list[tuple[range, range]]:
    """The stretches of the old that are not in the new, each with what stands there in its place."""
    found, left, right = [], 0, 0
    for before, after in [*matching(old, new).items(), (len(old), len(new))]:
        if before > left or after > right:
            found.append((range(left, before), range(right, after)))
        left, right = before + 1, after + 1
    return found
