"""How well an entry answers a question: by its words in their context, by what it is, and by when it was written."""

import re
from collections.abc import Callable
from datetime import timedelta

from msgspec import Struct

from pmm_desktop.agents.agent import Role, is_stock
from pmm_desktop.parsing.dates import is_only_a_date
from pmm_desktop.parsing.entry import Entry, Kind
from pmm_desktop.parsing.markup import is_open_task
from pmm_desktop.parsing.words import words
from pmm_desktop.query.context import Context, Evidence
from pmm_desktop.query.cues import Cue, cue_pattern
from pmm_desktop.query.groups import Origin
from pmm_desktop.query.index import ROWS_PER_GROUP, TextIndex
from pmm_desktop.query.matching import Term
from pmm_desktop.query.question import Question
from pmm_desktop.query.routing import routed_stems, stem_of
from pmm_desktop.query.terms import flat
from pmm_desktop.query.vocabulary import AKIN

_BY_ROLE = {Role.LOADED: 1.05, Role.MEMORY: 1.0, Role.JOURNAL: 1.0, Role.REFERENCE: 0.75, Role.GENERATED: 0.5}
_STOCK = 0.75
_BY_KIND = {Kind.HEADING: 0.7, Kind.COMMENT: 0.4, Kind.TABLE_HEAD: 0.3, Kind.CODE: 0.8}
#: An open task states no fact, unless tasks are what is asked for.
_OPEN_TASK, _OPEN_TASK_WANTED = 0.7, 1.3
_ROUTED, _GIVES_CAUSE, _GIVES_NUMBER = 1.2, 1.25, 1.2
#: What it adds if every word stands beside the one that it follows in the question.
_SIDE_BY_SIDE = 0.15
#: For an entry of the very day that is asked about, and for one of a longer period.
_ON_THE_DAY, _IN_PERIOD = 1.0, 0.5
#: Things are often written down the day after, and planned the day before.
_A_DAY_OFF = 0.3
_LONGEST_SHORT_PERIOD = 14
_DIGIT = re.compile(r"\d")


class Scored(Struct, gc=False):
    row: int
    #: From its words alone. It is about 1 for an entry that has them all.
    match: float
    #: What speaks for it apart from its words.
    boost: float
    #: The share of the question, by weight, that it or its context has.
    coverage: float
    day: str
    has_a_word: bool
    #: It has every content word, or stands under those that it lacks.
    is_complete: bool
    is_in_period: bool
    score: float = 0
    #: How near its passage is to the question in meaning, in deviations above the usual.
    nearness: float = 0


def standing_of(path: str, role: Role) -> float:
    """What the agent wrote down counts for more than what it was given to read."""
    return _BY_ROLE[role] * (_STOCK if is_stock(path) else 1)


class Scorer:
    def __init__(
        self,
        index: TextIndex,
        question: Question,
        terms: list[Term],
        context: Context,
        standing: Callable[[int], float],
    ) -> None:
        self._index, self._question, self._context, self._standing = index, question, context, standing
        total = sum(term.weight for term in terms)
        self._weights = [term.weight / total for term in terms]
        self._strong = [at for at, term in enumerate(terms) if not term.is_weak]
        self._routed = routed_stems([*words(question.text), *question.cues])
        self._causes = [cue_pattern(language, Cue.CAUSE) for language in question.languages]

    def score(self, row: int) -> Scored:
        (origin, entry), evidence = self._index.at(row), self._context.evidence(row)
        day, timeliness = origin.day_of(entry), self._timeliness(origin, entry)
        match = sum(self._weights[term] * share for term, share in evidence.shares.items())
        match += _SIDE_BY_SIDE * evidence.pairs / max(1, len(self._weights) - 1)
        # The period is one more thing that was asked for, and it multiplies the worth of all the others.
        match = (match + timeliness / (len(self._strong) + 1)) * (1 + timeliness)
        is_in_period = timeliness > _A_DAY_OFF or not self._question.period
        return Scored(
            row,
            match,
            self._standing(row - row % ROWS_PER_GROUP) * self._boost(origin, entry),
            sum(self._weights[term] * min(1, share) for term, share in evidence.shares.items()) if self._strong else 1,
            day,
            has_a_word=any(term in evidence.own for term in self._strong),
            is_complete=is_in_period and self._is_complete(evidence),
            is_in_period=is_in_period,
        )

    def _is_complete(self, evidence: Evidence) -> bool:
        return all(evidence.stated.get(term, 0) > AKIN for term in self._strong)

    def _boost(self, origin: Origin, entry: Entry) -> float:
        cues, boost = self._question.cues, _BY_KIND.get(entry.kind, 1.0)
        if self._question.period and is_only_a_date(entry.text.lstrip("# ")):
            boost *= _BY_KIND[Kind.TABLE_HEAD]
        if is_open_task(entry.text):
            boost *= _OPEN_TASK_WANTED if Cue.TASKS in cues else _OPEN_TASK
        if stem_of(origin.path) in self._routed:
            boost *= _ROUTED
        if Cue.WHY in cues and any(cause.search(flat(entry.text)) for cause in self._causes):
            boost *= _GIVES_CAUSE
        if Cue.AMOUNT in cues and _DIGIT.search(entry.text, 4):
            boost *= _GIVES_NUMBER
        return boost

    def _timeliness(self, origin: Origin, entry: Entry) -> float:
        if not (period := self._question.period):
            return 0
        day = origin.day_of(entry)
        if period.has(day):
            return _ON_THE_DAY if period.days <= _LONGEST_SHORT_PERIOD else _IN_PERIOD
        if not period.is_relative:
            text = flat(entry.text)
            if flat(self._question.period_text) in text or (period.days == 1 and str(period.first) in text):
                return _IN_PERIOD
        beside = (str(period.first - timedelta(1)), str(period.last + timedelta(1)))
        return _A_DAY_OFF if period.days == 1 and day in beside else 0
