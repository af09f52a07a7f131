"""The order of one search's results, over many vaults. Their scores can't be compared, but their standing can."""

from collections.abc import Mapping
from typing import TypeVar

from pmm_desktop.query.hits import Answer, Hit

V = TypeVar("V")


def merged(answers: Mapping[V, Answer]) -> list[tuple[V, Hit]]:
    """Hits with every word come first, and the vaults take turns. One that has only a near miss is left out if any
    other has the answer."""
    sure = {vault: its for vault, its in answers.items() if its.found or any(hit.is_complete for hit in its.hits)}
    ranked = [
        ((not hit.is_complete, place, not answer.found), vault, hit)
        for vault, answer in (sure or answers).items()
        for place, hit in enumerate(hit for hit in answer.hits if not hit.is_copy)
    ]
    return [(vault, hit) for _, vault, hit in sorted(ranked, key=lambda it: it[0])]
