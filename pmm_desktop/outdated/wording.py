"""A sentence's tokens: what each is said of, and whether it is denied or doubted."""

from collections.abc import Iterable
from functools import cached_property

from pmm_desktop.outdated.cues import Cue
from pmm_desktop.outdated.sentences import Sentence
from pmm_desktop.outdated.tokens import Sort, Token, Tokenizer
from pmm_desktop.parsing.dates import any_date

#: A token is said of so many words at most, on each side of it.
_REACH = 4
#: More tokens than this before a colon are no label.
_LONGEST_LABEL = 8
#: A denial reaches so many tokens on.
_DENIAL = 3
#: So many characters of a neighbouring entry tell what a sentence is about.
_OPENING = 80


class Wording:
    """One sentence as tokens. `at` is always a position among them."""

    def __init__(self, sentence: Sentence, tokenizer: Tokenizer) -> None:
        self.sentence, self._tokenizer = sentence, tokenizer
        self.tokens = tokenizer.tokens(sentence.text)
        self.cues = {cue for token in self.tokens for cue in token.cues}

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms_of(self.tokens)

    @cached_property
    def surroundings(self) -> frozenset[str]:
        """Its own terms, and those of its file's name, its headings, its lead-in and its neighbours."""
        sentence = self.sentence
        texts = [" ".join(sentence.path[:-3].split("/")[-2:]), sentence.lead]
        texts += [heading.title for heading in sentence.entry.headings[-2:]]
        texts += [entry.text[:_OPENING] for entry in sentence.neighbours]
        return self.terms.union(*map(self._tokenizer.terms, texts))

    @property
    def title(self) -> list[Token]:
        """Its lead-in, or else its heading."""
        headings = self.sentence.entry.headings
        return self._tokenizer.title_tokens(self.sentence.lead or (headings[-1].title if headings else ""))

    @property
    def is_dated(self) -> bool:
        """Whether it stands under a date, as in a log."""
        entry = self.sentence.entry
        return bool(entry.date) or any(any_date(heading.title) for heading in entry.headings)

    @cached_property
    def label_end(self) -> int:
        """Where the colon or dash is after an opening label, or the end of a row's first cell. 0 if it has none."""
        opening = enumerate(self.tokens[: _LONGEST_LABEL + 1])
        return next((at for at, its in opening if its.sort is Sort.COLON or its.written in ("|", "—")), 0)

    def phrase(self, at: int) -> range:
        """The tokens around one, between commas, brackets and dashes."""
        tokens, start, stop = self.tokens, at, at + 1
        while start and tokens[start - 1].sort is not Sort.BREAK:
            start -= 1
        while stop < len(tokens) and tokens[stop].sort is not Sort.BREAK:
            stop += 1
        return range(start, stop)

    def cues_around(self, at: int) -> set[Cue]:
        return {cue for place in self.phrase(at) for cue in self.tokens[place].cues}

    def words_before(self, at: int) -> list[Token]:
        """In its phrase. If that has none, as in "the sync (hourly)", those of the phrase before."""
        start = self.phrase(at).start
        words = [its for its in self.tokens[start:at] if its.terms]
        if start > 1 and all(its.cues for its in words):
            words[:0] = [its for its in self.tokens[self.phrase(start - 2).start : start] if its.terms]
        return words[-_REACH:]

    def words_after(self, at: int, most: int = _REACH) -> list[Token]:
        return [its for its in self.tokens[at + 1 : self.phrase(max(at, 0)).stop] if its.terms][:most]

    def token(self, at: int) -> Token:
        """Beyond either end, a break."""
        return self.tokens[at] if 0 <= at < len(self.tokens) else Token("", Sort.BREAK)

    def is_denied(self, at: int) -> bool:
        return any(Cue.NOT in its.cues for its in self.tokens[max(self.phrase(at).start, at - _DENIAL) : at])

    def is_doubted(self, at: int) -> bool:
        is_question = self.sentence.source.endswith(("?", "？"))
        return is_question or (Cue.UNSURE in self.cues and any(Cue.UNSURE in its.cues for its in self.tokens[:at]))

    def is_replaced(self, at: int) -> bool:
        """As the first value is in "2h → 3h" and "from 2h to 3h". An arrow between models mostly orders them."""
        sort = self.tokens[at].sort
        if sort is Sort.MODEL and not any(Cue.FROM in self.token(place).cues for place in (at - 2, at - 1)):
            return False
        return any(
            self.token(place + 1).sort is sort and (link.sort is Sort.ARROW or Cue.TO in link.cues)
            for place, link in enumerate(self.tokens[at + 1 : at + 1 + _REACH], at + 1)
        )


def terms_of(tokens: Iterable[Token]) -> frozenset[str]:
    return frozenset([term for token in tokens for term in token.terms])
