"""Find the statements that later ones have overtaken."""

import time
from collections import Counter
from collections.abc import Collection, Generator, Iterable, Iterator
from posixpath import basename

from pmm_desktop.agents.agent import Role
from pmm_desktop.health.finding import Finding, Rule, Statement
from pmm_desktop.outdated.claims import Claim
from pmm_desktop.outdated.comparison import ClaimComparer, Overtaken
from pmm_desktop.outdated.dating import Dating
from pmm_desktop.outdated.rarity import Rarity
from pmm_desktop.outdated.removals import Removals
from pmm_desktop.outdated.rules import ReversedRules
from pmm_desktop.outdated.sentences import sentences_in
from pmm_desktop.outdated.settings import ChangedSettings
from pmm_desktop.outdated.source_lines import ReadFile, statement_of
from pmm_desktop.outdated.sources import ComparedFiles
from pmm_desktop.outdated.statuses import Statuses
from pmm_desktop.outdated.tokens import Tokenizer
from pmm_desktop.outdated.versions import NewerVersions
from pmm_desktop.outdated.wording import Wording
from pmm_desktop.parsing.dates import leading_date
from pmm_desktop.parsing.entry import Kind
from pmm_desktop.problems import Progress
from pmm_desktop.query.languages import languages_of_vault, telling_words
from pmm_desktop.storage.index import digest
from pmm_desktop.vault.documents import Document

#: Each takes thought to settle. More are found, to take the place of those that the user holds to be right.
MOST_SHOWN, _MOST_FOUND = 30, 200
#: If a later statement is misread, it raises no more false alarms than this.
_MOST_FOR_ONE_CHANGE = 3
_SECONDS_IN_A_SLICE = 0.03
#: A vault's languages are told from so many characters of each of so many files.
_SAMPLE, _SAMPLED_FILES = 5000, 100


def find_outdated(sources: ComparedFiles, dating: Dating, read: ReadFile) -> Generator[Progress, None, list[Finding]]:
    """Those in loaded files first, and then the surest."""
    finder, deadline = _Finder(sources, dating), time.monotonic() + _SECONDS_IN_A_SLICE
    for _ in finder.steps():
        if time.monotonic() > deadline:
            yield Progress("Looking for what is out of date")
            deadline = time.monotonic() + _SECONDS_IN_A_SLICE
    return finder.findings(read)


def worth_showing(findings: list[Finding], still_right: Collection[str]) -> list[Finding]:
    """`still_right` has the keys of those that the user has dismissed."""
    return [finding for finding in findings if finding.key not in still_right][:MOST_SHOWN]


class _Finder:
    def __init__(self, sources: ComparedFiles, dating: Dating) -> None:
        self._sources, self._dating = sources, dating
        self._rarity = rarity = Rarity()
        self._shapes = [
            shape(rarity, sources) for shape in (ChangedSettings, NewerVersions, Statuses, Removals, ReversedRules)
        ]
        self._comparisons = [ClaimComparer(shape, dating) for shape in self._shapes]

    def steps(self) -> Iterator[None]:
        standing, everything = self._sources.standing, self._sources.standing + self._sources.records
        tokenizer = Tokenizer(_languages_of(standing))
        for wording in _wordings(everything, tokenizer):
            self._rarity.count(wording)
            for shape in self._shapes:
                shape.learn(wording)
            yield
        for wording in _wordings(standing, tokenizer):
            entry = wording.sentence.entry
            if entry.kind is not Kind.EVENT and not leading_date(entry.text):
                for comparison in self._comparisons:
                    comparison.watch(wording)
            yield
        for wording in _wordings(everything, tokenizer):
            for comparison in self._comparisons:
                comparison.compare(wording)
            yield

    def findings(self, read: ReadFile) -> list[Finding]:
        found = [its for comparison in self._comparisons for its in comparison.overtaken()]
        roles = self._sources.roles
        found.sort(key=lambda its: (roles[its.old.wording.sentence.path] is not Role.LOADED, -its.likeness))
        chosen: dict[tuple[str, int], Overtaken] = {}
        uses, originals = Counter[tuple[str, int]](), dict[tuple[str, int, str], str]()
        for its in found:
            path, line = its.old.place
            # A vault may hold copies of its own files, and the weightiest comes first.
            is_copy = originals.setdefault((basename(path), line, its.old.wording.sentence.source), path) != path
            if is_copy or len(chosen) == _MOST_FOUND:
                continue
            if its.old.place not in chosen and uses[its.new.place] < _MOST_FOR_ONE_CHANGE:
                uses[its.new.place] += 1
                chosen[its.old.place] = its
        return [self._finding(its, read) for its in chosen.values()]

    def _finding(self, found: Overtaken, read: ReadFile) -> Finding:
        old, new = self._statement(found.old, read), self._statement(found.new, read)
        key = digest((old.file, old.text.strip(), found.message))[:16]
        return Finding(Rule.OUTDATED, old.file, old.line, found.message, statement=old, related=(new,), key=key)

    def _statement(self, claim: Claim, read: ReadFile) -> Statement:
        sentence = claim.wording.sentence
        return statement_of(sentence, claim.written, self._dating.of(sentence).day, read)


def _wordings(documents: Iterable[Document], tokenizer: Tokenizer) -> Iterator[Wording]:
    return (Wording(sentence, tokenizer) for its in documents for sentence in sentences_in(its.path, its.entries))


def _languages_of(documents: list[Document]) -> list[str]:
    samples = (" ".join(entry.text for entry in its.entries)[:_SAMPLE] for its in documents[:_SAMPLED_FILES])
    return languages_of_vault(
        {word for sample in samples for word in telling_words().intersection(sample.lower().split())}
    )
