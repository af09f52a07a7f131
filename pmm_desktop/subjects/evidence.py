"""Collect where each recurring phrase occurs and how it is written, as evidence that it names a subject."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Generator, Iterable

from msgspec import Struct

from pmm_desktop.problems import Progress
from pmm_desktop.subjects.model import WORKING
from pmm_desktop.subjects.phrases import Run, is_cjk, is_grammar, phrases_of, runs_of
from pmm_desktop.subjects.sources import NameSource, Setting
from pmm_desktop.text.language import Language, language_of_vault
from pmm_desktop.text.words import KANA

#: How much a day counts for a phrase, by the most prominent place that it stood in. Other places count as text.
_DAY_WEIGHTS = {
    Setting.HEADING: 1.0,
    Setting.LOADED_HEADING: 1.0,
    Setting.FILE_NAME: 0.6,
    Setting.LEAD: 0.6,
    Setting.COMMIT: 0.6,
    Setting.REPEATED: 0.02,
}
IN_PASSING = 0.15
#: A line that is in this many notes or commits, whatever its numbers, is a template's or a scheduled job's.
_REPEATS = 4
_PATHS = (Setting.FOLDER, Setting.FILE_NAME)
_NAMES = (*_PATHS, Setting.STOCK, Setting.TITLE)
_RUNNING_TEXT = (Setting.TEXT, Setting.LOADED_TEXT, Setting.LEAD, Setting.COMMIT)
_NUMBER = re.compile(r"\d+")
#: About 20 ms of work.
_PASSAGES_IN_A_SLICE = 400


class Evidence(Struct, gc=False):
    """Where and how often a phrase is used in a vault, which decides whether it names a subject."""

    #: The phrase's folded words, as they were divided where it was first seen.
    words: tuple[str, ...]
    #: The numbers of the passages that have the phrase.
    passages: set[int] = set()
    #: The notes, folders or commits that have the phrase in each setting, and those whose whole name it is.
    origins: dict[Setting, set[str]] = {}
    named_wholly: set[str] = set()
    #: By day, the weight of the most prominent place that the phrase stood in.
    days: dict[str, float] = {}
    spellings: dict[str, int] = {}
    #: The words that stood just before the phrase ("<") and just after it (">"), with their counts.
    neighbours: dict[str, int] = {}
    #: How often the phrase stood inside running text, and how often it had a capital there.
    inside: int = 0
    capitalised: int = 0
    #: How often the phrase was part of a sentence, and not a heading or a label by itself.
    discussed: int = 0

    @property
    def uses(self) -> int:
        return sum(self.spellings.values())

    @property
    def notes(self) -> set[str]:
        """The notes whose file name or title has this candidate name for a subject."""
        return self.origins.get(Setting.FILE_NAME, set()) | self.origins.get(Setting.TITLE, set())

    @property
    def own_folders(self) -> set[str]:
        """The folders whose whole name is the phrase."""
        return self.origins.get(Setting.FOLDER, set()) & self.named_wholly

    def count(self, setting: Setting) -> int:
        return len(self.origins.get(setting, ()))


class _Line(Struct, frozen=True, gc=False):
    passage: NameSource
    setting: Setting
    runs: list[Run]


def gather_evidence(
    batches: Iterable[list[NameSource]], declared: Container[str]
) -> Generator[Progress, None, tuple[dict[str, Evidence], Language]]:
    """Collect the uses of each phrase that recurs, names a folder or is `declared`, and detect the vault's language."""
    passages: list[NameSource] = []
    for batch in batches:
        passages += batch
        yield WORKING
    lines, vocabulary = [], set[str]()
    is_japanese = _is_mostly_japanese(passages)
    for number, (passage, setting) in enumerate(_with_settings(passages)):
        lines.append(_Line(passage, setting, runs := runs_of(passage.text, is_japanese=is_japanese)))
        vocabulary.update(word for run in runs for word in run.folded)
        if number % _PASSAGES_IN_A_SLICE == 0:
            yield WORKING
    language = language_of_vault(vocabulary)
    yield WORKING
    stop_words = {word for word in vocabulary if is_grammar(word, language)}
    first_origins: dict[str, str] = {}
    recurring = set()
    for number, line in enumerate(lines):
        origin = line.passage.origin
        for run in line.runs:
            for key, _, _ in phrases_of(run, stop_words):
                if first_origins.setdefault(key, origin) != origin or line.setting is Setting.FOLDER:
                    recurring.add(key)
        if number % _PASSAGES_IN_A_SLICE == 0:
            yield WORKING
    del first_origins
    found: dict[str, Evidence] = {}
    for number, line in enumerate(lines):
        for run in line.runs:
            for key, start, end in phrases_of(run, stop_words):
                if key in recurring or key in declared:
                    evidence = found.get(key) or found.setdefault(key, Evidence(tuple(run.folded[start:end])))
                    evidence.passages.add(number)
                    _record_use(evidence, line, run, start, end, stop_words)
        if number % _PASSAGES_IN_A_SLICE == 0:
            yield WORKING
    return found, language


def _with_settings(passages: list[NameSource]) -> Iterable[tuple[NameSource, Setting]]:
    """Yield each text with its `Setting` (where it occurs, such as in a heading), thinning out boilerplate.

    Boilerplate is a line found in many notes, or a file or folder name found in many folders, like README. Only four
    copies are yielded, as `Setting.REPEATED`. A shared title doesn't count, since it signals a shared subject.
    """
    patterns = [(p.setting in _NAMES, p.text if p.setting in _NAMES else _NUMBER.sub("", p.text)) for p in passages]
    origins = defaultdict(set)
    for passage, pattern in zip(passages, patterns, strict=True):
        if passage.setting not in _NAMES or passage.setting in _PATHS:
            origins[pattern].add(passage.origin)
    kept = Counter[tuple[bool, str]]()
    for passage, pattern in zip(passages, patterns, strict=True):
        if len(origins[pattern]) < _REPEATS:
            yield passage, passage.setting
        elif kept[pattern] < _REPEATS:
            kept[pattern] += 1
            yield passage, Setting.REPEATED


def _is_mostly_japanese(passages: list[NameSource]) -> bool:
    han = [passage.text for passage in passages if not passage.text.isascii() and any(map(is_cjk, passage.text))]
    return sum(bool(KANA.search(text)) for text in han) * 3 > len(han)


def _record_use(evidence: Evidence, line: _Line, run: Run, start: int, end: int, stop_words: Container[str]) -> None:
    passage, setting, spelling = line.passage, line.setting, run.spelled(start, end)
    evidence.origins.setdefault(setting, set()).add(passage.origin)
    if start == 0 and end == len(run.folded) and setting in _NAMES:
        evidence.named_wholly.add(passage.origin)
    if passage.day:
        weight = _DAY_WEIGHTS.get(setting, IN_PASSING)
        evidence.days[passage.day] = max(weight, evidence.days.get(passage.day, 0))
    evidence.spellings[spelling] = evidence.spellings.get(spelling, 0) + 1
    for side, at in (("<", start - 1), (">", end)):
        if 0 <= at < len(run.folded) and (word := run.folded[at]) not in stop_words:
            evidence.neighbours[side + word] = evidence.neighbours.get(side + word, 0) + 1
    if end == len(run.folded) and spelling.isupper() and run.written[-1][-1] == "-":  # As in REQ-014.
        evidence.neighbours[">#"] = evidence.neighbours.get(">#", 0) + 1
    evidence.discussed += setting in _RUNNING_TEXT and end - start < len(run.folded)
    if start and setting in _RUNNING_TEXT:
        evidence.inside += 1
        evidence.capitalised += not any(word.islower() for word in run.written[start:end])
