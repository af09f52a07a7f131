"""Turn a question into weighted search terms, and find where those terms occur in a text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from pmm_desktop.search.index import TextIndex, any_of
from pmm_desktop.search.question import Question
from pmm_desktop.search.vocabulary import PARTIAL_MATCH, Forms
from pmm_desktop.text.rarity import idf
from pmm_desktop.text.words import fold_in_place, merged, spaced, word_spans, words

#: The weight of a match on another name of the same subject.
_ALIAS = 0.9
#: A word's weight falls by this much for each power of ten that it is common in its language, down to a floor.
_PER_COMMONNESS = 0.3
_LEAST_WEIGHT = 0.15
_WEAK = 0.3
#: Words this far apart, or nearer, are side by side.
_MOST_APART = 2
#: How well a text matches each term, by the term's number. An exact form counts 1.
Shares = dict[int, float]


class Term(Struct, frozen=True):
    word: str
    forms: Forms
    #: High for a word that is rare both in the vault and in its language.
    weight: float
    #: How many passages have the word or an alias of it.
    frequency: int
    is_weak: bool

    @property
    def true_forms(self) -> list[str]:
        return [form for form, share in self.forms.items() if share > PARTIAL_MATCH]


def terms_of(question: Question, index: TextIndex, aliases: Sequence[Sequence[str]]) -> list[Term]:
    """A weighted search term for each word of a question. `aliases` has a list of names for each project or person."""
    vocabulary, passages = index.vocabulary(), index.passage_count()
    forms = [vocabulary.forms_of(word.written, question.language) for word in question.words]
    for at, (one, other) in enumerate(pairwise(question.words)):
        if vocabulary.has(joined := one.folded + other.folded):
            forms[at][joined] = forms[at + 1][joined] = 1
    _add_aliases(question, forms, aliases)
    terms = []
    for word, known in zip(question.words, forms, strict=True):
        frequency = index.count(any_of(form for form, share in known.items() if share > PARTIAL_MATCH))
        weight = idf(frequency, max(passages, 10))
        if len(forms) > 1:
            common = question.language.commonness(word.folded)
            weight *= max(_LEAST_WEIGHT, 1 - _PER_COMMONNESS * common) * (_WEAK if word.is_weak else 1)
        terms.append(Term(word.folded, known, weight, frequency, word.is_weak))
    return terms


def _add_aliases(question: Question, forms: list[Forms], aliases: Sequence[Sequence[str]]) -> None:
    asked = f" {spaced(question.text)} "
    for names in aliases:
        if name := max((name for name in names if f" {name} " in asked), key=len, default=""):
            for word, known in zip(question.words, forms, strict=True):
                if f" {spaced(word.folded)} " in f" {name} ":
                    known |= {other: _ALIAS for other in names if other != name and known.get(other, 0) < _ALIAS}


class TermsFound(Struct, frozen=True, gc=False):
    shares: Shares
    #: How many terms stand beside the one that they follow in the question.
    pairs: int


class TermMatcher:
    def __init__(self, forms: Sequence[Forms]) -> None:
        #: By the first word of a form: the form's words, its term's number, and its weight.
        self._forms: dict[str, list[tuple[list[str], int, float]]] = defaultdict(list)
        for term, term_forms in enumerate(forms):
            for form, share in term_forms.items():
                self._forms[form.partition(" ")[0]].append((form.split(), term, share))
        self._read: dict[str, TermsFound] = {}

    def read(self, text: str) -> TermsFound:
        if (reading := self._read.get(text)) is None:
            shares: Shares = {}
            paired, ends = set(), dict[int, int]()
            for start, end, term, share in self._found_in(words(text)):
                shares[term] = max(share, shares.get(term, 0))
                if share > PARTIAL_MATCH:
                    near = (other for other in (term - 1, term + 1) if other in ends)
                    paired |= {min(term, other) for other in near if start - ends[other] < _MOST_APART}
                    ends[term] = end
            reading = self._read[text] = TermsFound(shares, len(paired))
        return reading

    def shares(self, text: str) -> Shares:
        return self.read(text).shares

    def spans(self, text: str, exact: str) -> list[tuple[int, int]]:
        """The sorted, disjoint spans of `text` that match a search term or `exact`, the whole normalised query."""
        folded = fold_in_place(text)
        places = word_spans(text) if self._forms else []
        # Folding in place leaves a space where a word had a vowel point.
        found = self._found_in([folded[start:end].replace(" ", "") for start, end in places])
        spans = [(places[start][0], places[end - 1][1]) for start, end, _, _ in found]
        at, searched = 0, folded.replace("\n", " ")
        while exact and (at := searched.find(exact, at)) >= 0:
            spans.append((at, at := at + len(exact)))
        return merged(spans)

    def _found_in(self, text_words: list[str]) -> Iterator[tuple[int, int, int, float]]:
        """Yield (start, end, the term's index, match strength) for each variant of a search term in a list of words."""
        forms = self._forms
        for at in [at for at, word in enumerate(text_words) if word in forms]:
            for phrase, term, share in forms[text_words[at]]:
                if len(phrase) == 1 or text_words[at : at + len(phrase)] == phrase:
                    yield at, at + len(phrase), term, share
