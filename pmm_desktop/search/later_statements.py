"""What was said later on the matter of one entry, found in the search index."""

from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec import Struct

from pmm_desktop.agents.agent import Role, is_stock
from pmm_desktop.files.documents import Document
from pmm_desktop.search.dating import Dating, StatementTime
from pmm_desktop.search.index import TextIndex, any_of
from pmm_desktop.search.sentences import Sentence, sentences_in
from pmm_desktop.text.language import ENGLISH, question_stop_words
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.parsing.identity import normalized_text
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.rarity import idf
from pmm_desktop.text.tokens import dictionary_words
from pmm_desktop.text.words import fold, spaced

MOST_LATER = 3
#: These keep a click quick: the words that are looked up, the rarest that are searched for, and what is read.
_MOST_WORDS, _MOST_SEARCHED, _MOST_PASSAGES, _MOST_DATED = 40, 10, 40, 12
#: A word that more passages have is too common to find anything by, and slow to search for.
_MOST_WITH_A_WORD = 2000
#: A small vault is taken to have so many passages, or every word in it would seem common.
_FEWEST_PASSAGES = 300
#: A later sentence must have this share of what the entry's words tell, and as much as two rather rare words do.
_LEAST_SHARE, _LEAST_WEIGHT, _FEWEST_WORDS = 0.45, 1.2, 2


class _Candidate(Struct, frozen=True):
    sentence: Sentence
    #: Rarest first.
    shared: list[str]
    weight: float


class LaterStatements:
    """Use it while `index` is being read."""

    def __init__(self, index: TextIndex, documents: Mapping[str, Document], dating: Dating) -> None:
        self._index, self._documents, self._dating = index, documents, dating

    def on(self, entry: Entry, then: StatementTime) -> list[Passage]:
        """The likeliest, newest first. `then` is when the entry was written."""
        weights = self._weights(entry.text) if then.day else {}
        least = max(_LEAST_WEIGHT, _LEAST_SHARE * sum(weights.values()))
        candidates = [its for its in self._candidates(weights) if its.weight >= least]
        found: list[tuple[StatementTime, _Candidate]] = []
        # A copy adds nothing.
        said = {normalized_text(entry)}
        for candidate in sorted(candidates, key=lambda its: -its.weight)[:_MOST_DATED]:
            sentence = candidate.sentence
            if len(found) < MOST_LATER and (text := normalized_text(sentence.entry)) not in said:
                moment = self._dating.of(sentence)
                if moment.is_after(then):
                    said.add(text)
                    found.append((moment, candidate))
        found.sort(key=lambda its: its[0], reverse=True)
        return [_passage_of(candidate, moment.day) for moment, candidate in found]

    def _weights(self, text: str) -> dict[str, float]:
        """Of its rarest words that other passages have too, rarest first: 1 for the rarest possible."""
        counts = {word: self._index.count(any_of([word], "text")) for word in _words(text)[:_MOST_WORDS]}
        passages = max(self._index.passage_count(), _FEWEST_PASSAGES)
        usable = (word for word, count in counts.items() if 1 < count <= _MOST_WITH_A_WORD)
        rarest = sorted(usable, key=counts.__getitem__)[:_MOST_SEARCHED]
        return {word: idf(counts[word], passages) / idf(2, passages) for word in rarest}

    def _candidates(self, weights: dict[str, float]) -> Iterator[_Candidate]:
        index, scores = self._index, Counter[int]()
        for word, weight in weights.items():
            scores.update(dict.fromkeys(index.passages(any_of([word], "text")), weight))
        likely = [row for row, score in scores.items() if score >= _LEAST_WEIGHT and self._is_own_word(row)]
        likely.sort(key=lambda row: (-scores[row], index.place_of(row)))
        for row in (row for first in likely[:_MOST_PASSAGES] for row in index.passage_of(first)):
            origin, entry = index.at(row)
            for sentence in sentences_in(origin.path, entry):
                text = f" {spaced(sentence.text)} "
                if len(shared := [word for word in weights if f" {word} " in text]) >= _FEWEST_WORDS:
                    yield _Candidate(sentence, shared, sum(map(weights.__getitem__, shared)))

    def _is_own_word(self, row: int) -> bool:
        document = self._documents.get(self._index.group_of(row).origin.path)
        return document is not None and document.role is not Role.GENERATED and not is_stock(document.path)


def _passage_of(candidate: _Candidate, day: str) -> Passage:
    """The sentence as it is written, at the line that has the rarest of the shared words."""
    sentence = candidate.sentence
    return Passage(sentence.path, sentence.line_of(candidate.shared[0]), text=sentence.source, date=day)


def _words(text: str) -> list[str]:
    """As the index has them, without stop words and numbers."""
    found = dictionary_words(fold(text))
    telling = (word for word in found if word[1:] and not word.isdecimal() and word not in question_stop_words(ENGLISH))
    return list(dict.fromkeys(map(spaced, telling)))
