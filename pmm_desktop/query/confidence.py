"""Whether memory seems to hold the answer to a question."""

from pmm_desktop.query.hits import Hit
from pmm_desktop.query.ranking import Ranking

_FIRST_FEW = 3
#: One of the first few must have this share of the question, by weight.
_LEAST_COVERAGE = 0.5


def seems_answered(ranking: Ranking, hits: list[Hit]) -> bool:
    best = ranking.weighed[:_FIRST_FEW]
    return any(hit.is_complete for hit in hits[:_FIRST_FEW]) or any(its.coverage >= _LEAST_COVERAGE for its in best)
