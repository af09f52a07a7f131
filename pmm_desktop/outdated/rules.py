"""A rule that has been turned round."""

from collections.abc import Iterator

from pmm_desktop.outdated.claims import Claim, Shape
from pmm_desktop.outdated.cues import Cue
from pmm_desktop.outdated.tokens import Sort
from pmm_desktop.outdated.wording import Wording, terms_of

#: How rare the shared terms must be together for full likeness: two words that are in few entries.
_TELLING = 1.2


class ReversedRules(Shape):
    least_likeness = 0.7

    def claims(self, wording: Wording) -> Iterator[Claim]:
        """A sentence that rules one thing in and another out, or has a condition, is too easily misread."""
        is_against = Cue.FORBID in wording.cues
        if is_against == (Cue.ALLOW in wording.cues) or Cue.UNSURE in wording.cues:
            return
        value = Cue.FORBID if is_against else Cue.ALLOW
        for at, token in enumerate(wording.tokens):
            if value in token.cues and (is_against or Cue.NOT not in wording.cues) and not wording.is_doubted(at):
                yield Claim(wording, at, terms_of(wording.words_after(at) or wording.words_before(at)), "rule", value)

    def can_age(self, claim: Claim) -> bool:
        """One that ends in a colon only leads in to the things that it is about."""
        return Cue.PAST not in claim.wording.cues and claim.wording.tokens[-1].sort is not Sort.COLON

    def likeness(self, old: Claim, new: Claim) -> float:
        rarity = self.rarity
        told = min(1, rarity.of(old.subject & new.subject) / _TELLING)
        return told * rarity.share(old.subject, new.subject) * rarity.share(new.subject, old.wording.terms)

    def message(self, old: Claim, new: Claim) -> str:
        if old.value == Cue.FORBID:
            return "This is ruled out, and later allowed."
        return "This is allowed or required, and later ruled out."
