"""The order of one search's results, over many vaults. Their scores can't be compared, but their standing can."""

from collections.abc import Mapping
from typing import TypeVar

from pmm_desktop.search.hits import Answer, Hit

V = TypeVar("V")


def merged(answers: Mapping[V, Answer]) -> list[tuple[V, Hit]]:
    """Hits that have every word come first, and the vaults take turns.

    A vault that has only a near miss is left out, unless all have.
    """
    sure = {vault: answer for vault, answer in answers.items() if has_the_answer(answer)}
    ranked = [
        ((not hit.is_complete, place, not answer.found), vault, hit)
        for vault, answer in (sure or answers).items()
        for place, hit in enumerate(_worth_listing(answer.hits))
    ]
    return [(vault, hit) for _, vault, hit in sorted(ranked, key=lambda it: it[0])]


def has_the_answer(answer: Answer) -> bool:
    return answer.found or any(hit.is_complete for hit in answer.hits)


def _worth_listing(hits: list[Hit]) -> list[Hit]:
    """Without copies, and without the lines that only stand beside a match."""
    return [hit for at, hit in enumerate(hits) if not hit.is_copy and (hit.matches or not at or not hits[0].matches)]
