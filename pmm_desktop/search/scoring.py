"""How well an entry answers a question: by its words in their context, by what it is, and by when it was written."""

import math
import re
from collections.abc import Callable
from datetime import timedelta

from msgspec import Struct

from pmm_desktop.agents.agent import Role, is_stock
from pmm_desktop.search.context import Context, TermEvidence
from pmm_desktop.search.groups import Origin
from pmm_desktop.search.index import ROWS_PER_GROUP, TextIndex
from pmm_desktop.search.matching import Term
from pmm_desktop.search.question import Question
from pmm_desktop.search.routing import routed_stems, stem_of
from pmm_desktop.search.vocabulary import AKIN
from pmm_desktop.text.cues import Cue, cue_pattern
from pmm_desktop.text.dates import any_date, is_only_a_date
from pmm_desktop.text.markup import is_open_task, without_marker
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.words import flat, fold, spelled_words, without_points, words

_BY_ROLE = {Role.LOADED: 1.1, Role.MEMORY: 1.0, Role.JOURNAL: 1.0, Role.REFERENCE: 0.85, Role.GENERATED: 0.6}
#: For what came with a skill or a template, and for each folder that a file lies in.
_STOCK, _PER_FOLDER = 0.75, 0.96
#: A long file has more chance matches. Beyond so many entries, its worth falls by this power of their number.
_USUAL_ENTRIES, _PER_ENTRIES = 30, -0.04
#: So has a huge entry, such as a broken table or a pasted log. This size is in characters.
_LONGEST_STATEMENT, _PER_LENGTH = 1500, -0.35
_BY_KIND = {Kind.HEADING: 0.7, Kind.FRONT_MATTER: 0.9, Kind.COMMENT: 0.4, Kind.TABLE_HEAD: 0.3, Kind.CODE: 0.85}
#: An open task states no fact, unless tasks are what is asked for.
_OPEN_TASK, _OPEN_TASK_WANTED = 0.7, 1.3
_ROUTED = 1.15
#: For one that has what the question wants: a cause, a number, a version or a day.
_HAS_WHAT_IS_WANTED = 1.15
#: A figure marks a concrete statement. So few bytes beside the question's own words can hardly answer it.
_HAS_FIGURE, _ECHO, _FEWEST_NEW_BYTES = 1.1, 0.85, 12
#: For a field such as `Status: done`, if its label is asked about and if it isn't.
_BY_LABEL = {True: 1.08, False: 0.93, None: 1.0}
#: What it adds if every word stands beside the one that it follows in the question.
_SIDE_BY_SIDE = 0.15
#: For an entry of the very day that is asked about, and for one of a longer period.
_ON_THE_DAY, _IN_PERIOD = 1.0, 0.5
#: Things are often written down the day after, and planned the day before.
_A_DAY_OFF = 0.3
_LONGEST_SHORT_PERIOD = 14
#: What an entry loses if it has all the question's words with other accents, which may make other words.
_OTHER_ACCENTS = 0.5
#: The Latin, Greek and Cyrillic letters beyond ASCII.
_MAY_HAVE_ACCENTS = re.compile("[\u00c0-\u052f\u1e00-\u1fff]")
#: A figure that is no date, and no number of a list.
_FIGURE = re.compile(r"^\s*\d+[.)] |\d{4}-\d\d-\d\d|(\d)", re.MULTILINE)
_VERSION = re.compile(r"\d\.[\dx]|\bv\d")


class Scored(Struct, gc=False):
    row: int
    #: Its own, or those of the run that it leads.
    rows: range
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
    return _BY_ROLE[role] * (_STOCK if is_stock(path) else 1) * _PER_FOLDER ** min(path.count("/"), 4)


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
        self._sizes = [len(term.word.encode()) for term in terms]
        self._strong = [at for at, term in enumerate(terms) if not term.is_weak]
        self._routed = routed_stems([*words(question.text), *question.cues])
        # In a sentence, a word with no accents is often typed in haste. A keyword is taken as it is spelled.
        self._spelled = {word for word in spelled_words(question.text) if question.is_keyword or word != fold(word)}
        self._causes = [cue_pattern(code, Cue.CAUSE) for code in question.language.codes]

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
            range(row, row + 1),
            match,
            self._worth_of_file(row) * self._boost(origin, entry) * self._fitness(entry, day, evidence),
            sum(self._weights[term] * min(1, share) for term, share in evidence.shares.items()) if self._strong else 1,
            day,
            has_a_word=any(term in evidence.own for term in self._strong),
            is_complete=is_in_period and self._is_complete(evidence),
            is_in_period=is_in_period,
        )

    def _is_complete(self, evidence: TermEvidence) -> bool:
        return all(evidence.stated.get(term, 0) > AKIN for term in self._strong)

    def _worth_of_file(self, row: int) -> float:
        length: float = max(1, self._index.group_of(row).size / _USUAL_ENTRIES) ** _PER_ENTRIES
        return self._standing(row - row % ROWS_PER_GROUP) * length

    def _boost(self, origin: Origin, entry: Entry) -> float:
        cues, boost = self._question.cues, _BY_KIND.get(entry.kind, 1.0)
        boost *= math.pow(max(1, len(entry.text) / _LONGEST_STATEMENT), _PER_LENGTH)
        if self._question.period and is_only_a_date(entry.text.lstrip("# ")):
            boost *= _BY_KIND[Kind.TABLE_HEAD]
        if is_open_task(entry.text):
            boost *= _OPEN_TASK_WANTED if Cue.TASKS in cues else _OPEN_TASK
        if stem_of(origin.path) in self._routed:
            boost *= _ROUTED
        return boost * (1 - _OTHER_ACCENTS * self._share_with_other_accents(entry))

    def _share_with_other_accents(self, entry: Entry) -> float:
        """Of the words whose spelling counts. An entry's word with no accents at all is no other spelling."""
        if not self._spelled or not _MAY_HAVE_ACCENTS.search(entry.text):
            return 0
        spelled = set(spelled_words(without_points(entry.text)))
        accented = {folded for word in spelled if (folded := fold(word)) != word}
        return sum(fold(word) in accented for word in self._spelled - spelled) / len(self._spelled)

    def _fitness(self, entry: Entry, day: str, evidence: TermEvidence) -> float:
        """How much it looks like an answer. A keyword asks for none."""
        if self._question.is_keyword or not self._strong:
            return 1
        cues, text, has_figure = self._question.cues, entry.text, any(_FIGURE.findall(entry.text))
        has_what_is_wanted = (
            (Cue.WHY in cues and any(cause.search(flat(text)) for cause in self._causes))
            or (Cue.AMOUNT in cues and has_figure)
            or (Cue.VERSION in cues and _VERSION.search(text))
            or (Cue.WHEN in cues and (day or any_date(text)))
        )
        new_bytes = len(without_marker(text).encode()) - sum(self._sizes[term] for term in evidence.own)
        fitness = _HAS_FIGURE if has_figure else _ECHO if new_bytes < _FEWEST_NEW_BYTES else 1
        return fitness * _BY_LABEL[evidence.is_label_asked] * (_HAS_WHAT_IS_WANTED if has_what_is_wanted else 1)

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
