"""Score how well an entry answers a question: by its words in their context, by its kind, and by its date."""

import math
import re
from datetime import timedelta

from msgspec import Struct

from pmm_desktop.agents.agent import Role, is_stock
from pmm_desktop.search.context import Context, TermEvidence
from pmm_desktop.search.groups import Origin
from pmm_desktop.search.index import ROWS_PER_GROUP, GroupWeights, TextIndex
from pmm_desktop.search.matching import Term
from pmm_desktop.search.question import Question
from pmm_desktop.search.routing import routed_stems, stem_of
from pmm_desktop.search.vocabulary import PARTIAL_MATCH
from pmm_desktop.text.cues import Cue, cue_pattern
from pmm_desktop.text.dates import any_date, is_only_a_date
from pmm_desktop.text.markup import is_open_task, without_marker
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.words import flat, fold, spelled_words, without_points, words

_BY_ROLE = {Role.LOADED: 1.1, Role.MEMORY: 1.0, Role.JOURNAL: 1.0, Role.REFERENCE: 0.85, Role.GENERATED: 0.6}
#: Factors for a file that came with a skill or a template, and for each folder that a file lies in.
_STOCK = 0.75
_PER_FOLDER = 0.96
#: A long file has more chance matches. Beyond so many entries, its worth falls by this power of their number.
_USUAL_ENTRIES = 30
_PER_ENTRIES = -0.04
#: A huge entry, such as a pasted log, has chance matches too. Beyond so many characters it falls by this power.
_LONGEST_STATEMENT = 1500
_PER_LENGTH = -0.35
_BY_KIND = {Kind.HEADING: 0.7, Kind.FRONT_MATTER: 0.9, Kind.COMMENT: 0.4, Kind.TABLE_HEAD: 0.3, Kind.CODE: 0.85}
#: An open task states no fact, unless tasks are what is asked for.
_OPEN_TASK = 0.7
_OPEN_TASK_WANTED = 1.3
_ROUTED = 1.15
#: The factor for an entry that has what the question asks for: a cause, a number, a version or a day.
_HAS_WHAT_IS_WANTED = 1.15
#: A figure marks a concrete statement.
_HAS_FIGURE = 1.1
#: The factor for an entry that only echoes the question, adding fewer bytes than the number below.
_ECHO = 0.85
_FEWEST_NEW_BYTES = 12
#: For a field such as `Status: done`, if its label is asked about and if it isn't.
_BY_LABEL = {True: 1.08, False: 0.93, None: 1.0}
#: The bonus if every word stands beside the one that it follows in the question.
_SIDE_BY_SIDE = 0.15
#: For an entry of the very day that is asked about, and for one of a longer period.
_ON_THE_DAY = 1.0
_IN_PERIOD = 0.5
#: Things are often written down the day after, and planned the day before.
_A_DAY_OFF = 0.3
_LONGEST_SHORT_PERIOD = 14
#: The penalty for an entry that has all the question's words with other accents, which may make other words.
_OTHER_ACCENTS = 0.5
#: The Latin, Greek and Cyrillic letters beyond ASCII.
_MAY_HAVE_ACCENTS = re.compile("[\u00c0-\u052f\u1e00-\u1fff]")
#: A figure that is no date, and no number of a list.
_FIGURE = re.compile(r"^\s*\d+[.)] |\d{4}-\d\d-\d\d|(\d)", re.MULTILINE)
_VERSION = re.compile(r"\d\.[\dx]|\bv\d")


class Scored(Struct, gc=False):
    row: int
    #: The entry's own row, or the rows of the run of items that it leads.
    rows: range
    #: The score from words alone: about 1 for an entry that has them all.
    match: float
    #: The factor for everything but words, such as the entry's kind and file.
    boost: float
    #: The share of the question, by weight, that the entry or its context has.
    coverage: float
    day: str
    has_a_word: bool
    #: Whether every content word is in the entry or in the headings and lead-ins above it.
    is_complete: bool
    is_in_period: bool
    score: float = 0
    #: How near its passage is to the question in meaning, in deviations above the usual.
    nearness: float = 0


def weight_of_file(path: str, role: Role) -> float:
    """A file's weight in search ranking. It is lower for reference files, templates and deeply nested paths."""
    return _BY_ROLE[role] * (_STOCK if is_stock(path) else 1) * _PER_FOLDER ** min(path.count("/"), 4)


class Scorer:
    def __init__(
        self,
        index: TextIndex,
        question: Question,
        terms: list[Term],
        context: Context,
        weights: GroupWeights,
    ) -> None:
        self._index, self._question, self._context, self._group_weights = index, question, context, weights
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
            self._file_weight(row) * self._boost(origin, entry) * self._fitness(entry, day, evidence),
            sum(self._weights[term] * min(1, share) for term, share in evidence.shares.items()) if self._strong else 1,
            day,
            has_a_word=any(term in evidence.own for term in self._strong),
            is_complete=is_in_period and all(evidence.stated.get(term, 0) > PARTIAL_MATCH for term in self._strong),
            is_in_period=is_in_period,
        )

    def _file_weight(self, row: int) -> float:
        length: float = max(1, self._index.group_of(row).size / _USUAL_ENTRIES) ** _PER_ENTRIES
        return self._group_weights[row - row % ROWS_PER_GROUP] * length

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
        """The share of the question's words that the entry has only with different accents, as "bàn" for "bán".

        A word that the entry writes with no accents at all is not counted as different.
        """
        if not self._spelled or not _MAY_HAVE_ACCENTS.search(entry.text):
            return 0
        spelled = set(spelled_words(without_points(entry.text)))
        accented = {folded for word in spelled if (folded := fold(word)) != word}
        return sum(fold(word) in accented for word in self._spelled - spelled) / len(self._spelled)

    def _fitness(self, entry: Entry, day: str, evidence: TermEvidence) -> float:
        """A factor for how much an entry looks like an answer to the question. It is 1 for a keyword search."""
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
