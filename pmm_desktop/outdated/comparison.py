"""Claims that can go out of date, and the later ones that bear on each."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from pmm_desktop.outdated.claims import Claim, Shape
from pmm_desktop.outdated.dating import Dating, StatementTime
from pmm_desktop.outdated.wording import Wording

#: These two keep the work linear and the memory small in any vault. Weightier files come first, and so are kept.
_MOST_CLAIMS, _MOST_WITH_A_TERM = 4000, 40
#: A later claim that agrees counts if it is this near to being as alike as the one that doesn't.
_NEARLY = 0.9


class Match(Struct, frozen=True, order=True, gc=False):
    likeness: float
    moment: StatementTime


class Overtaken(Struct, frozen=True):
    old: Claim
    new: Claim
    likeness: float
    message: str


class _Watched(Struct):
    claim: Claim
    best: tuple[Match, Claim] | None = None
    #: The last claim that goes against it, and the last that agrees.
    against: Match | None = None
    agreeing: Match | None = None


class ClaimComparer:
    """For the claims of one shape. `watch` each sentence that may be out of date, then `compare` every sentence."""

    def __init__(self, shape: Shape, dating: Dating) -> None:
        self._shape, self._dating = shape, dating
        self._watched: list[_Watched] = []
        #: Their positions, by aspect and term.
        self._with_term = defaultdict[tuple[str, str], list[int]](list)

    def watch(self, wording: Wording) -> None:
        for claim in filter(self._shape.can_age, self._shape.claims(wording)):
            if len(self._watched) < _MOST_CLAIMS and claim.subject:
                for term in claim.subject:
                    if len(others := self._with_term[claim.aspect, term]) < _MOST_WITH_A_TERM:
                        others.append(len(self._watched))
                self._watched.append(_Watched(claim))

    def compare(self, wording: Wording) -> None:
        for new in self._shape.claims(wording) if self._watched else ():
            terms = new.subject or wording.surroundings
            for at in {at for term in terms for at in self._with_term.get((new.aspect, term), ())}:
                self._weigh(self._watched[at], new)

    def overtaken(self) -> Iterator[Overtaken]:
        """Without those that were said again afterwards."""
        for its in self._watched:
            if its.best and its.against:
                (match, new), again = its.best, its.agreeing
                if not (again and again.moment >= its.against.moment and again.likeness >= _NEARLY * match.likeness):
                    yield Overtaken(its.claim, new, match.likeness, self._shape.message(its.claim, new))

    def _weigh(self, watched: _Watched, new: Claim) -> None:
        shape, old = self._shape, watched.claim
        before, after = old.wording.sentence, new.wording.sentence
        if (before.path, before.entry.line) == (after.path, after.entry.line):
            return
        agrees = shape.agrees(old, new)
        if not (agrees or shape.overtakes(old, new)) or (likeness := shape.likeness(old, new)) < shape.least_likeness:
            return
        match, then = Match(likeness, self._dating.of(after)), self._dating.of(before)
        if agrees:
            watched.agreeing = _later(watched.agreeing, match)
        elif shape.is_later(old, new, then, match.moment):
            watched.against = _later(watched.against, match)
            if not watched.best or match >= watched.best[0]:
                watched.best = match, new


def _later(one: Match | None, other: Match) -> Match:
    return one if one and one.moment >= other.moment else other
