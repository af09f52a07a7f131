"""Merge the results of one search in many vaults. Scores can't be compared between vaults, so ranks are used."""

from collections.abc import Mapping
from typing import TypeVar

from pmm_desktop.agents.agent import is_outside
from pmm_desktop.search.hits import Answer, Hit

V = TypeVar("V")


def merged(answers: Mapping[V, Answer]) -> list[tuple[V, Hit]]:
    """Merge several vaults' search hits into one list by rank, starting with the hits that match the whole query.

    If any vault seems to have the answer, the vaults that don't are left out.
    """
    sure = {vault: answer for vault, answer in answers.items() if has_the_answer(answer)}
    ranked = [
        ((not hit.is_complete, place, not answer.found), vault, hit)
        for vault, answer in (sure or answers).items()
        for place, hit in enumerate(_worth_listing(answer.hits))
    ]
    # A line of a shared file is listed once, under the project that records it if that is searched.
    best_first = sorted(ranked, key=lambda row: row[0])
    places = {_place(vault, hit): vault for _, vault, hit in reversed(best_first)}
    places |= {_place(vault, hit): vault for _, vault, hit in best_first if not hit.is_borrowed}
    return [(vault, hit) for _, vault, hit in best_first if places[_place(vault, hit)] == vault]


def _place(vault: object, hit: Hit) -> object:
    return (None if is_outside(hit.file) else vault), hit.file, hit.line, hit.revision


def has_the_answer(answer: Answer) -> bool:
    return answer.found or any(hit.is_complete for hit in answer.hits)


def _worth_listing(hits: list[Hit]) -> list[Hit]:
    return [hit for at, hit in enumerate(hits) if not hit.is_copy and (hit.matches or not at or not hits[0].matches)]
