"""Compare what two rules say: whether one forbids what the other asks for."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.rules import is_instruction
from pmm_desktop.text.sentences import ASIDE
from pmm_desktop.text.terms import clauses_of
from pmm_desktop.text.words import CJK_CHARACTER, fold, words

#: After any other word, a "not" sets up a contrast: "tabs not spaces".
_NO_AUXILIARY = "".join(rf"(?<!\b{verb})" for verb in "do does must should shall may can will is are has have".split())  # noqa: SIM905
#: These negate only as a sentence's last word: "turn telemetry off".
_NO_NEGATION = re.compile(r"\b(?:false|off)\b(?=\W+\w)")
#: One sentence can take several stances, as "Use tabs, never spaces" does.
_PART_END = re.compile(rf"[,，、:：]\s?|(?<=\w){_NO_AUXILIARY} (?=not? )")
_CLAUSE_END = re.compile(r"\s[—–-]+\s|[—–|]|\s(?:because|since|so that)\s")
#: A longer sentence has too many parts for a missing "not" to mean anything.
_LONGEST_SENTENCE = 200
#: An edit that reverses a rule may add or drop this many other words. A Chinese character counts as half.
_MOST_OTHER_WORDS = 3
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|en|e|s)$")
_STEM_LETTERS = 5
_RECENT_LINES = 5000


class Stance(Struct, frozen=True):
    """A part of a sentence, reduced to what it is about and to whether it is for or against that."""

    sentence: str
    part: str
    matter: frozenset[str]
    is_against: bool
    #: The words such as "unless" and "only" that narrow the sentence.
    limits: frozenset[str]

    @property
    def is_whole_sentence(self) -> bool:
        return words(self.sentence) == words(self.part) and len(words(self.part)) > 1

    @property
    def size(self) -> float:
        return _size(self.matter)


def forbids(text: str) -> bool:
    """Whether a text has a negation, in any language."""
    return bool(any_language_pattern(Cue.NEGATION).search(_folded(text)))


@lru_cache(_RECENT_LINES)
def stances_in(markdown: str) -> list[Stance]:
    return [stance for sentence in clauses_of(markdown) for stance in _stances_of(sentence)]


def reversal(old: str, new: str) -> tuple[Stance, Stance] | None:
    """If the line `new` turns around something that `old` said, return that stance as it was and as it is."""
    before, after = stances_in(old), stances_in(new)
    for was in before:
        for now in after:
            is_opposed = was.is_against != now.is_against and was.limits == now.limits
            if is_opposed and _is_about_the_same(was, now, is_paired=len(before) == len(after) == 2):
                is_still_said = any(_agree(was, other) for other in after)
                if not is_still_said and not any(_agree(now, other) for other in before):
                    return was, now
    return None


def reversed_rule_in(old: str, new: str) -> tuple[Stance, Stance] | None:
    """Like `reversal`, but for an instruction. If only one side is worded as an order, nothing else may differ."""
    if not (turn := reversal(old, new)):
        return None
    orders = sum(is_instruction(stance.part) for stance in turn)
    return turn if orders == 2 or (orders and _matter_of(_folded(old))[0] == _matter_of(_folded(new))[0]) else None


def contradicts(ban: Stance, order: Stance) -> bool:
    """Whether `order` asks for the very thing that `ban` forbids, with neither limited to some cases."""
    if not ban.is_against or order.is_against or ban.limits or order.limits or not ban.matter <= order.matter:
        return False
    return ban.size >= 2 and _size(order.matter - ban.matter) <= min(_MOST_OTHER_WORDS, ban.size)


def _is_about_the_same(one: Stance, other: Stance, *, is_paired: bool) -> bool:
    if one.matter == other.matter:
        return one.size >= 2 or is_paired or (one.is_whole_sentence and other.is_whole_sentence)
    shared, differing = _size(one.matter & other.matter), _size(one.matter ^ other.matter)
    is_within = one.matter < other.matter or other.matter < one.matter
    return shared >= 2 and (differing <= min(_MOST_OTHER_WORDS, shared) if is_within else 2 * differing <= shared)


def _agree(one: Stance, other: Stance) -> bool:
    return one.is_against == other.is_against and one.matter <= other.matter


def _stances_of(sentence: str) -> Iterator[Stance]:
    folded = ASIDE.sub(" ", _folded(sentence))
    limits = frozenset(any_language_pattern(Cue.LIMIT).findall(folded))
    for clause in _CLAUSE_END.split(folded) if len(folded) <= _LONGEST_SENTENCE else ():
        is_in_a_ban = False
        for part in _PART_END.split(clause):
            # In "never push, merge or tag" the later verbs may be banned too, or not.
            if not is_in_a_ban or forbids(part):
                for at, piece in enumerate(any_language_pattern(Cue.INSTEAD).split(part)):
                    matter, turns = _matter_of(piece)
                    if matter:
                        yield Stance(sentence, part.strip(), matter, (turns + bool(at)) % 2 == 1, limits)
            is_in_a_ban |= forbids(part)


def _matter_of(text: str) -> tuple[frozenset[str], int]:
    """Return the stems that a text is about, and how often it turns them around."""
    rest, turns = any_language_pattern(Cue.WITHOUT, Cue.TURN).subn(" ", text)
    rest, negations = any_language_pattern(Cue.NEGATION).subn(" ", rest)
    # Many languages say "not" in two words, so a second negation cancels nothing.
    return frozenset(map(_stem, words(any_language_pattern(Cue.FILLER).sub(" ", rest)))), turns + bool(negations)


def _folded(text: str) -> str:
    """The folded text, with another character for the "不" of words in which it negates nothing."""
    folded = _NO_NEGATION.sub("x", fold(text))
    return any_language_pattern(Cue.HARMLESS).sub(lambda found: found[0].replace("不", "否"), folded)


def _stem(word: str) -> str:
    """A rule and its opposite often have a verb in two forms: "ask first" and "without asking"."""
    return _ENDING.sub("", word)[:_STEM_LETTERS] if word.isalpha() else word


def _size(terms: frozenset[str]) -> float:
    return sum(0.5 if CJK_CHARACTER.match(term) else 1 for term in terms)
