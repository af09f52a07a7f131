"""Phrases that recur in the journals and look like the name of a project."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date

from msgspec import Struct

from pmm_desktop.attention.candidates import Recurring
from pmm_desktop.attention.journal import PROSE, is_in_file_list, is_in_summary
from pmm_desktop.attention.phrases import HOUSEKEEPING, Language, Phrase, is_cjk, phrases_of, runs_of, spelled
from pmm_desktop.parsing.entry import Asset, Kind
from pmm_desktop.parsing.words import fold, words
from pmm_desktop.vault.documents import Document

#: Only the latest this many days that have journals are read: what is emerging is recent.
DAYS_READ = 365
_TREND_BARS = 12
#: How much a day counts, by the most prominent place that the phrase stood in.
_TITLE, _SUMMARY, _BODY, _REPEATED = 1.0, 0.6, 0.15, 0.02
_MACHINE_TEXT = re.compile(r'\s*(["{}]|\W*(session (key|id)|source)\W*:)', re.IGNORECASE)


class _JournalLine(Struct, frozen=True, gc=False):
    journal: Document
    weight: float
    runs: list[list[str]]


class _Evidence(Struct, gc=False):
    #: By day, the weight of the most prominent place that it stood in.
    days: dict[str, float] = {}
    days_in_text: set[str] = set()
    journals: set[str] = set()
    spellings: dict[str, int] = {}
    #: The words that stood just before it ("<") and just after it (">").
    neighbours: dict[str, int] = {}
    #: How often it stood inside running text, and how often it had a capital there.
    inside: int = 0
    capitalised: int = 0


def recurring_phrases(documents: Mapping[str, Document], min_days: int) -> Iterator[Recurring]:
    """Best first, and without those that only repeat a better one."""
    days = sorted({document.date for document in documents.values() if document.date})[-DAYS_READ:]
    if len(days) < min_days:
        return
    lines = list(_lines([document for document in documents.values() if document.date >= days[0]]))
    language = Language(Counter(fold(word) for line in lines for run in line.runs for word in run))
    found = _gather(lines, language, min_days)
    names = _Names([document for document in documents.values() if not document.date])
    scores = {
        phrase: _prominence(seen, len(days))
        * _distinctness(phrase, seen, language)
        * _wholeness(seen)
        * names.boost(phrase)
        for phrase, seen in found.items()
    }
    taken: list[str] = []
    for phrase in sorted((phrase for phrase in found if scores[phrase]), key=lambda phrase: (-scores[phrase], phrase)):
        evidence, text = found[phrase], f" {' '.join(words(spelled(phrase)))} "
        if not any(text in other or other in text for other in taken):
            taken.append(text)
            spelling = max(evidence.spellings, key=evidence.spellings.__getitem__)
            yield Recurring(spelling, sorted(evidence.journals), sorted(evidence.days), _trend(evidence.days, days))


def _lines(journals: list[Document]) -> Iterator[_JournalLine]:
    written = [
        (journal, _TITLE if entry.kind is Kind.HEADING else _SUMMARY if is_in_summary(entry) else _BODY, line)
        for journal in journals
        for entry in journal.entries
        if entry.kind in PROSE and not is_in_file_list(entry)
        for line in entry.text.split("\n")
        if not _MACHINE_TEXT.match(line)
    ]
    days = defaultdict(set)
    for journal, _, line in written:
        days[line].add(journal.date)
    for journal, weight, line in written:
        if weight == _SUMMARY and len(journal.entries) > 1 and line.startswith(("user:", "assistant:")):
            weight = _BODY
        is_repeated = weight != _TITLE and len(days[line]) >= 3
        yield _JournalLine(journal, _REPEATED if is_repeated else weight, list(runs_of(line)))


def _gather(lines: list[_JournalLine], language: Language, min_days: int) -> dict[Phrase, _Evidence]:
    by_day: dict[str, set[int]] = defaultdict(set)
    for line in lines:
        by_day[line.journal.date].update(hash(p) for run in line.runs for p, _ in phrases_of(run, language.stop_words))
    day_counts = Counter(key for keys in by_day.values() for key in keys)
    found: dict[Phrase, _Evidence] = defaultdict(_Evidence)
    for line in lines:
        for run in line.runs:
            for phrase, start in phrases_of(run, language.stop_words):
                if day_counts[hash(phrase)] >= min_days:
                    _note(found[phrase], line, run, start, start + len(phrase), language.stop_words)
    return found


def _note(
    evidence: _Evidence, line: _JournalLine, run: list[str], start: int, end: int, stop_words: frozenset[str]
) -> None:
    day, spelling = line.journal.date, spelled(run[start:end])
    evidence.days[day] = max(line.weight, evidence.days.get(day, 0))
    evidence.journals.add(line.journal.path)
    evidence.spellings[spelling] = evidence.spellings.get(spelling, 0) + 1
    for side, at in (("<", start - 1), (">", end)):
        if 0 <= at < len(run) and (word := run[at].lower()) not in stop_words:
            evidence.neighbours[side + word] = evidence.neighbours.get(side + word, 0) + 1
    if line.weight != _TITLE:
        evidence.days_in_text.add(day)
        evidence.inside += start > 0
        evidence.capitalised += start > 0 and not any(word.islower() for word in run[start:end])


def _prominence(evidence: _Evidence, all_days: int) -> float:
    everywhere = max(0, len(evidence.days) / max(all_days, 10) - 0.6) / 0.4
    # A heading that the text never takes up is part of the journal's template.
    discussed = min(1, 0.4 + len(evidence.days_in_text) / len(evidence.days))
    prominent = sum(weight for weight in evidence.days.values() if weight > _BODY)
    passing = sum(weight for weight in evidence.days.values() if weight <= _BODY)
    return math.sqrt(prominent + min(passing, 0.6)) * discussed * (1 - 0.8 * everywhere)


def _distinctness(phrase: Phrase, evidence: _Evidence, language: Language) -> float:
    """Near 0 for ordinary words, and about 1 for a name."""
    weak = sum(word in language.weak_words for word in phrase)
    if weak == len(phrase) or (len(phrase) > 1 and phrase[-1] in HOUSEKEEPING):
        return 0
    capitals = (evidence.capitalised + 0.3) / (evidence.inside + 1)
    rarities = [min(1, max(0.05, (-math.log10(language.frequency(word) or 1e-8) - 3.5) / 4.5)) for word in phrase]
    if len(phrase) == 1:
        stands_alone = sum(evidence.neighbours.values()) < sum(evidence.spellings.values())
        if rarities[0] < 0.35 and (capitals < 0.5 or is_cjk(phrase[0]) or not stands_alone):
            return 0
        distinctness = math.pow(rarities[0], 1.5) * (0.7 if len(phrase[0]) <= 3 else 1)
    else:
        distinctness = (0.55 + 0.45 * max(rarities)) * (0.4 + 0.5 * capitals) ** weak
    return distinctness if any(map(is_cjk, phrase)) else distinctness * (0.4 + 0.8 * capitals)


def _wholeness(evidence: _Evidence) -> float:
    """Low for a fragment, which nearly always has the same word beside it."""
    return 1 - 0.9 * (max(evidence.neighbours.values(), default=0) / sum(evidence.spellings.values())) ** 3


class _Names:
    """What the vault's folders, files and notes are called. What has a place of its own is likely a project."""

    def __init__(self, notes: list[Document]) -> None:
        self._whole: dict[str, float] = {}
        self._parts: set[str] = set()
        self._people: set[str] = set()
        for note in notes:
            self._people.update(word for name in _people_in(note) for word in words(name))
            *folders, name = note.path[:-3].split("/")
            titles = [entry.headings[0].title for entry in note.entries[:3] if entry.kind is Kind.HEADING]
            for depth, part in enumerate([*folders, name, *titles[:1]]):
                found = words(part)
                is_project = 0 < depth <= len(folders) and "project" in folders[depth - 1].lower()
                boost = 3 if is_project else 1.6
                self._whole["".join(found)] = max(boost, self._whole.get("".join(found), 0))
                self._parts.update("".join(found[at : at + n]) for at in range(len(found)) for n in range(1, 7))

    def boost(self, phrase: Phrase) -> float:
        if self._people.issuperset(phrase):
            return 0
        key = "".join(phrase)
        return self._whole.get(key) or (1.4 if key in self._parts else 1)


def _people_in(note: Document) -> list[str]:
    listed = [e.fact.name for e in note.entries if e.kind is Kind.PERSON and isinstance(e.fact, Asset)]
    return listed + re.findall(r"(?i)(?:^|/)people/([^/]+?)(?:/|\.md)", note.path)


def _trend(seen: Iterable[str], days: list[str]) -> list[int]:
    first = date.fromisoformat(days[0])
    span = (date.fromisoformat(days[-1]) - first).days + 1
    bars = Counter((date.fromisoformat(day) - first).days * _TREND_BARS // span for day in seen)
    return [bars[bar] for bar in range(_TREND_BARS)]
