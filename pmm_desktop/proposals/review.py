"""The types for what the app finds when it checks a proposal."""

from collections import Counter
from enum import StrEnum

from msgspec import Struct

from pmm_desktop.agents.limits import Usage
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count, shorten, tokens_text
from pmm_desktop.text.plain_text import plain_text

_LONGEST_QUOTE = 200


class Effect(StrEnum):
    """What a proposal would do that its owner should know. The members are in order, gravest first."""

    RISKY = "risky"
    REVERSED = "reversed-rule"
    LOST_RULE = "lost-rule"
    UNLOADED_RULE = "unloaded-rule"
    SHORTENED_RULE = "shortened-rule"
    NEW_RULE = "new-rule"
    CHANGED_RULE = "changed-rule"
    IMPORT = "import"
    BROKEN_LINK = "broken-link"
    UNLINKED_NOTE = "unlinked-note"
    LOST_FACT = "lost-fact"
    UNLOADED_FACT = "unloaded-fact"
    RULE_ELSEWHERE = "rule-said-elsewhere"

    def sentence(self, number: int) -> str:
        noun, rest = _WORDING[self]
        return f"{count(number, noun)} {rest}"


_WORDING = {
    Effect.RISKY: ("line", "would be risky"),
    Effect.REVERSED: ("rule", "would be reversed"),
    Effect.LOST_RULE: ("rule", "would be gone"),
    Effect.UNLOADED_RULE: ("rule", "would not be given at the start"),
    Effect.SHORTENED_RULE: ("rule", "would lose a part"),
    Effect.NEW_RULE: ("rule", "would be new"),
    Effect.CHANGED_RULE: ("rule", "would be changed or reworded"),
    Effect.IMPORT: ("import", "would come or go, which the tokens don't count"),
    Effect.BROKEN_LINK: ("link", "would break"),
    Effect.UNLINKED_NOTE: ("note", "would have no link to it"),
    Effect.LOST_FACT: ("fact", "would be gone"),
    Effect.UNLOADED_FACT: ("fact", "would no longer be given at the start"),
    Effect.RULE_ELSEWHERE: ("rule", "would go where another loaded line seems to say the same"),
}


class Remark(Struct, frozen=True):
    effect: Effect
    #: The words that it is about, as plain text. The line is today's, unless they are only in the new text.
    place: Passage
    #: A few words more, such as where a rule would still stand.
    detail: str = ""


def quoted(markdown: str) -> str:
    """Quote a line in a remark's detail."""
    return f"“{shorten(plain_text(markdown), _LONGEST_QUOTE)}”"


class Size(Struct, frozen=True):
    """A start-up file against its limit, before and after."""

    file: str
    before: Usage
    after: Usage
    #: How many of its lines the limit cuts off.
    cut_before: int
    cut_after: int

    @property
    def sentence(self) -> str:
        cut = f"{count(self.cut_after, 'line')} would be cut off" if self.cut_after else "Nothing would be cut off"
        now = f"now {self.cut_before:,}" if self.cut_before else "now none"
        before = f"{self.before.used:,}" if self.before.unit is self.after.unit else str(self.before)
        return f"{before} → {self.after}.{f' {cut} ({now}).' if self.cut_before or self.cut_after else ''}"


class Review(Struct, frozen=True):
    #: Gravest first.
    remarks: list[Remark] = []
    #: The estimated tokens at every start.
    tokens_before: int = 0
    tokens_after: int = 0
    #: For the files that have a limit and would change in size, or in what is cut off.
    sizes: list[Size] = []

    @property
    def counts(self) -> Counter[Effect]:
        return Counter(remark.effect for remark in self.remarks)

    @property
    def summary(self) -> str:
        sentences = [f"{effect.sentence(number)}." for effect, number in self.counts.items()]
        return " ".join(sentences) or "No fact or rule seems lost, no rule is new, and no link breaks."

    @property
    def tokens_sentence(self) -> str:
        before, after = tokens_text(self.tokens_before), tokens_text(self.tokens_after)
        return f"About {before} tokens at every start{', as now' if before == after else f' now, and {after} after'}."
