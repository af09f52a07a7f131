"""Whether memory seems to hold the answer to a question."""

from pmm_desktop.search.hits import Hit
from pmm_desktop.search.ranking import Ranking
from pmm_desktop.search.scoring import Scored

_FIRST_FEW = 3
#: One of the first few must have this share of the question, by weight.
_LEAST_COVERAGE = 0.5
#: With a model, each deviation of nearness above the first figure is worth the second in coverage.
_USUAL_NEARNESS, _PER_NEARNESS = 3.5, 0.2


def seems_answered(ranking: Ranking, hits: list[Hit]) -> bool:
    return any(hit.is_complete for hit in hits[:_FIRST_FEW]) or any(map(_is_convincing, ranking.weighed[:_FIRST_FEW]))


def _is_convincing(scored: Scored) -> bool:
    """Whether it has enough of the question. Never if it is dated outside the period that was asked about."""
    by_meaning = _PER_NEARNESS * max(0, scored.nearness - _USUAL_NEARNESS)
    return (scored.is_in_period or not scored.day) and scored.coverage + by_meaning >= _LEAST_COVERAGE
