"""A setting that has another value now: a model, a port, a time, an interval or a limit."""

from collections.abc import Iterator
from itertools import pairwise

from pmm_desktop.agents.agent import Role
from pmm_desktop.outdated.claims import Claim, Shape
from pmm_desktop.outdated.cues import Cue
from pmm_desktop.outdated.dating import StatementTime
from pmm_desktop.outdated.tokens import ROLES, Sort, Token
from pmm_desktop.outdated.wording import Wording, terms_of
from pmm_desktop.parsing.dates import any_date
from pmm_desktop.parsing.entry import Kind

_VALUES = frozenset({Sort.DURATION, Sort.CLOCK, Sort.PORT, Sort.MODEL, Sort.NUMBER})
#: A model that is named beside one of these is set, and not just talked of.
_SETTING = frozenset({Cue.NOW, Cue.FIELD, Cue.TO, *ROLES})
#: In tokens, how far off such a cue may be. After a label it needs none, if few other terms are beside it.
_NEAR_A_MODEL, _MOST_BESIDE_A_MODEL = 4, 2
#: How far before a number it may be called a limit, not counting the words that only say it has changed.
_NEAR_A_LIMIT, _CHANGE = 2, frozenset({Cue.NOW, Cue.FROM, Cue.TO})
#: How rare the shared terms must be together for full likeness: one word that is in few entries.
_TELLING = 0.6
#: It takes two such words to know the matter of a note again in another file.
_TELLING_APART = 2 * _TELLING
#: Added where the later sentence names the very value that it replaces.
_NAMES_OLD_VALUE = 0.3


class ChangedSettings(Shape):
    least_likeness = 0.6

    def claims(self, wording: Wording) -> Iterator[Claim]:
        for at, token in enumerate(wording.tokens):
            if token.sort in _VALUES and _is_set(wording, at):
                unit = wording.token(at + 1).terms[:1] if token.sort is Sort.NUMBER else ()
                yield Claim(wording, at, _subject(wording, at), " ".join([token.sort, *unit]), token.value)

    def can_age(self, claim: Claim) -> bool:
        wording = claim.wording
        is_done = Cue.DONE in wording.cues_around(claim.at) or wording.tokens[0].written == "☑"
        return not (is_done or wording.cues & {Cue.PAST, Cue.GONE})

    def likeness(self, old: Claim, new: Claim) -> float:
        rarity, shared = self.rarity, old.subject & new.subject
        file, later_file, general = old.place[0], new.place[0], self.sources.general
        if (Cue.SPARE in old.subject) != (Cue.SPARE in new.subject) or _are_parallel(old, new):
            return 0
        if old.value in _replaced(new):
            known = new.wording.terms if new.subject else new.wording.surroundings
            told = min(1, rarity.of(old.subject & known) / _TELLING)
            return min(1, told * (rarity.share(old.subject, known) + _NAMES_OLD_VALUE))
        if old.aspect == Sort.PORT and not _is_one_service(old, new):
            return 0
        if old.aspect == Sort.CLOCK and self.role(old) is not Role.LOADED:  # Most such times tell when a job ran.
            return 0
        # Only in a general file can "the default" be none but the agent's own.
        if shared <= ROLES and (old.subject != new.subject or not {file, later_file} <= general):
            return 0
        if file not in general and file != later_file and rarity.of(shared - ROLES) < _TELLING_APART:
            return 0
        if shared <= _kind_of_setting(old) or (_names_more(old, new) and _names_more(new, old)):
            return 0
        of_old = (rarity.share(old.subject, shared) + rarity.share(old.subject, new.wording.terms)) / 2
        of_new = (rarity.share(new.subject, shared) + rarity.share(new.subject, old.wording.surroundings)) / 2
        return float((1 if shared & ROLES else min(1, rarity.of(shared) / _TELLING)) * (of_old * of_new) ** 0.5)

    def agrees(self, old: Claim, new: Claim) -> bool:
        """A family of models stands for any of its members."""
        if old.aspect.startswith(Sort.NUMBER):
            return float(old.value) == float(new.value)
        shorter, longer = sorted([old.value, new.value], key=len)
        return shorter == longer or (old.aspect == Sort.MODEL and longer.startswith(shorter))

    def overtakes(self, old: Claim, new: Claim) -> bool:
        if Cue.PAST in new.wording.cues_around(new.at) or new.value in _replaced(old):
            return False
        return old.value not in _beside(new) and new.value not in _beside(old)

    def is_later(self, old: Claim, new: Claim, then: StatementTime, now: StatementTime) -> bool:
        replaces_it = old.value in _replaced(new) and old.wording.sentence.path != new.wording.sentence.path
        return not then.is_after(now) if replaces_it else now.is_after(then)

    def message(self, old: Claim, new: Claim) -> str:
        sort = old.wording.tokens[old.at].sort
        return f"The {'limit' if sort is Sort.NUMBER else sort} is given as {old.written}, and later as {new.written}."


def _is_set(wording: Wording, at: int) -> bool:
    token = wording.tokens[at]
    if token.sort is Sort.NUMBER and not _is_limit(wording, at):
        return False
    if wording.is_doubted(at) or wording.is_denied(at) or wording.is_replaced(at):
        return False
    if token.sort is Sort.CLOCK and _is_time_stamp(wording, at):
        return False
    earlier = [place for place in range(wording.phrase(at).start, at) if wording.tokens[place].sort is token.sort]
    if any(map(wording.is_replaced, earlier)):
        return True
    if token.sort is Sort.MODEL:
        return not earlier and _is_chosen(wording, at)
    return token.sort in (Sort.PORT, Sort.NUMBER) or Cue.REGULAR in wording.cues


def _is_limit(wording: Wording, at: int) -> bool:
    """Whether a number has a unit and is called a limit: "max 10 pots", "the limit went from 10 pots to 12 pots"."""
    replaced = (place for place in range(wording.phrase(at).start, at) if wording.tokens[place].sort is Sort.NUMBER)
    first = next(filter(wording.is_replaced, replaced), at)
    before = [its for its in wording.tokens[:first] if Cue.LIMIT in its.cues or not its.cues & _CHANGE]
    return bool(wording.token(at + 1).terms) and any(Cue.LIMIT in its.cues for its in before[-_NEAR_A_LIMIT:])


def _is_chosen(wording: Wording, at: int) -> bool:
    """Whether a model is the one in use for something, and not the matter of some news or one of a list."""
    after, label_end = wording.token(at + 1), wording.label_end
    is_talked_of = after.sort is Sort.WORD and after.terms and not after.cues and not after.written[0].isupper()
    is_named = any(its.sort is Sort.MODEL for its in wording.tokens[: min(at, label_end)])
    if is_talked_of or is_named or (after.written == "," and wording.token(at + 2).sort is Sort.MODEL):
        return False
    if 0 < label_end < at and wording.phrase(at).start <= label_end + 1:
        said = (its for its in wording.tokens[label_end : wording.phrase(at).stop] if its.sort is not Sort.MODEL)
        if len(terms_of(said)) <= _MOST_BESIDE_A_MODEL:
            return True
    near = wording.tokens[max(wording.phrase(at).start, at - _NEAR_A_MODEL) : at + _NEAR_A_MODEL]
    return at < label_end or any(its.cues & _SETTING for its in near)


def _is_time_stamp(wording: Wording, at: int) -> bool:
    """Whether a time tells when something happened: it is not round, follows a date, or opens an entry of a log."""
    sentence = wording.sentence
    is_in_log = sentence.entry.kind is Kind.HEADING or wording.is_dated or any_date(sentence.path)
    is_dated = any_date(wording.token(at - 1).written) or (not at and is_in_log)
    return bool(is_dated) or not wording.tokens[at].value.endswith(("0", "5"))


def _kind_of_setting(claim: Claim) -> frozenset[str]:
    """The terms that any setting of its kind may have: "daily", a number's unit and a time's zone."""
    tokens = claim.wording.tokens
    units = (after for before, after in pairwise(tokens) if before.sort in (Sort.NUMBER, Sort.CLOCK))
    return terms_of([*units, *(its for its in tokens if Cue.REGULAR in its.cues)])


def _names_more(claim: Claim, other: Claim) -> bool:
    """If each of two has a word for its subject that the other lacks, they are of two things: two jobs, two sites."""
    return bool(claim.subject - other.subject - _kind_of_setting(claim) - ROLES)


def _subject(wording: Wording, at: int) -> frozenset[str]:
    words, label_end = wording.words_before(at), wording.label_end
    is_listed = any(its.sort is wording.tokens[at].sort for its in wording.tokens[: wording.phrase(at).start])
    if label_end < at and not (is_listed and words):
        words += wording.tokens[:label_end]
    words += [its for its in wording.words_after(at, 1) if its.cues & ROLES or wording.tokens[at].sort is Sort.NUMBER]
    words = [its for its in words if _is_about(its)]
    if not words and wording.tokens[at].sort is not Sort.MODEL and not _has_replaced(wording, at):
        words = wording.words_after(at) or (wording.title if label_end else [])
    return terms_of(filter(_is_about, words))


def _is_about(token: Token) -> bool:
    return bool(token.terms) and token.sort is not Sort.MODEL and token.written.lower() != "claude"


def _has_replaced(wording: Wording, at: int) -> bool:
    return any(wording.tokens[place].sort is wording.tokens[at].sort for place in range(wording.phrase(at).start, at))


def _replaced(claim: Claim) -> list[str]:
    wording, sort = claim.wording, claim.wording.tokens[claim.at].sort
    earlier = enumerate(wording.tokens[: claim.at])
    return [its.value for at, its in earlier if its.sort is sort and wording.is_replaced(at)]


def _beside(claim: Claim) -> list[str]:
    """The other values that its sentence holds to. Later models are only fallbacks."""
    wording, sort = claim.wording, claim.wording.tokens[claim.at].sort
    tokens = enumerate(wording.tokens[: claim.at + 2] if sort is Sort.MODEL else wording.tokens)
    sorts = {sort, Sort.NUMBER} if sort is Sort.PORT else {sort}
    return [its.value for at, its in tokens if its.sort in sorts and not wording.is_replaced(at)]


def _is_one_service(old: Claim, new: Claim) -> bool:
    """A vault has many ports, with much the same words around each. So one word in common is not enough."""
    if not terms_of(old.wording.tokens[: min(old.at, old.wording.label_end)]) <= new.wording.terms:
        return False
    return len(old.subject & new.subject) > 1 or (old.subject <= new.subject and Cue.NOW in new.wording.cues)


def _are_parallel(old: Claim, new: Claim) -> bool:
    """Whether they stand in like sections on different things, such as "Setup" in the notes on two services."""
    above_old, above_new = ([its.title for its in claim.wording.sentence.entry.headings] for claim in (old, new))
    return (
        len(above_old) > 1 and above_old[-1:] == above_new[-1:] and above_old != above_new and not old.wording.is_dated
    )
