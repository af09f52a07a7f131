"""Find the facts and rules that a proposal would take out of memory, or out of what the agent is given.

The judge of losses traces each clause. In history it excuses statuses and lines about code, and trusts a loose match.
A proposal can still be stopped, so here every clause that leaves a loaded file is accounted for. A rule that is not
recognised as one is then still named, among the facts.
"""

import re
from collections.abc import Iterator

from pmm_desktop.changes.events import grouped
from pmm_desktop.changes.judging import Judge
from pmm_desktop.history.changes import Change
from pmm_desktop.proposals.judged import CLOSE_SHARE, ProposedNotes, bounds_of
from pmm_desktop.proposals.outcome import Notes
from pmm_desktop.proposals.review import Effect, Remark, quoted
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.rules import is_rule
from pmm_desktop.text.terms import clauses_of, shared_terms

#: A rule can lose one of its parts and still be traced: "lean prompts, explicit timeouts" to "lean prompts".
_PART_END = re.compile(r"(?:[,，、()]|\s[—–])\s?(?:and )?")
#: A part is gone if it has this many terms, and its successor has none of them.
_FEWEST_TERMS = 2
#: A new line rewords a clause if it has this share of the clause's terms, weighted by rarity. A reworded rule is
#: shown beside its new words. A reworded fact is not named at all, and so needs more.
_SHARE_OF_A_REWORDED_RULE = 0.25
_SHARE_OF_A_REWORDED_FACT = 0.5
#: What becomes of a clause: the effect, and a detail.
_Fate = tuple[Effect, str]


def dropped(before: Notes, after: Notes) -> Iterator[Remark]:
    return _Drops(before, after).remarks()


class _Drops:
    def __init__(self, before: Notes, after: Notes) -> None:
        vault, changed = before.vault, before.texts.keys()
        self._before, self._after, self._name = before, after, vault.layout.short_name
        self._memory = ProposedNotes(vault, before.entries_in(changed), after.entries_in(changed), has_other_notes=True)
        self._start = ProposedNotes(vault, before.given, after.given, has_other_notes=False)
        self._judge_of_memory, self._judge_of_start = Judge(self._memory), Judge(self._start)

    def remarks(self) -> Iterator[Remark]:
        from_memory, from_start = (
            {(change.file, change.entry.line): change for change in notes.removals()}
            for notes in (self._memory, self._start)
        )
        for (path, line), change in sorted((from_memory | from_start).items()):
            fates = self._of_loaded(change) if (path, line) in from_start else self._of_unloaded(change)
            for fate, alike in grouped(fates.items(), lambda pair: pair[1]).items():
                if fate:
                    yield Remark(fate[0], Passage(path, line, text=" ".join(clause for clause, _ in alike)), fate[1])

    def _of_unloaded(self, change: Change) -> dict[str, _Fate | None]:
        places = self._judge_of_memory.clause_places(change)
        return {clause: self._fate_in_memory(change, clause, place) for clause, place in places.items()}

    def _fate_in_memory(self, change: Change, clause: str, place: Passage | None) -> _Fate | None:
        """For a clause that isn't given at the start today. `place` is the line to which the judge has traced it."""
        if not self._before.may_be_a_rule(change.file, change.entry, clause):
            return None if place or self._judge_of_memory.is_churn(change) else (Effect.LOST_FACT, "")
        if change.file in self._before.given:  # It is past the cut, and was meant to load.
            return self._fate_at_start(change, clause, place if place and place.file in self._after.given else None)
        successor, share = self._memory.most_like(clause, change)
        is_said = place and self._memory.is_close(clause, place)
        if successor and share >= (CLOSE_SHARE if is_said else _SHARE_OF_A_REWORDED_RULE):
            return self._fate_in(successor, share, change, clause)
        return None if is_said else (Effect.LOST_RULE, "")

    def _of_loaded(self, change: Change) -> dict[str, _Fate | None]:
        places = self._judge_of_start.clause_places(change)
        return {clause: self._fate_at_start(change, clause, place) for clause, place in places.items()}

    def _fate_at_start(self, change: Change, clause: str, place: Passage | None) -> _Fate | None:
        """`place` is the loaded line to which the judge has traced the clause."""
        may_be_a_rule = self._before.may_be_a_rule(change.file, change.entry, clause)
        successor, share = self._start.most_like(clause, change)
        is_said = place and self._start.is_close(clause, place)
        holder = self._holder_of(change)
        least = _SHARE_OF_A_REWORDED_RULE if may_be_a_rule else _SHARE_OF_A_REWORDED_FACT
        # A pointer to text that was moved shares some of its words, and doesn't say it.
        if successor and share >= (CLOSE_SHARE if is_said or holder else least):
            return self._fate_in(successor, share, change, clause) if may_be_a_rule else None
        if place and is_said:
            where = f"{self._name(place.file)} has {quoted(place.text)}"
            return (Effect.RULE_ELSEWHERE, where) if may_be_a_rule else None
        if where := holder or self._traced_elsewhere(change, clause):
            return Effect.UNLOADED_RULE if may_be_a_rule else Effect.UNLOADED_FACT, where
        return Effect.LOST_RULE if may_be_a_rule else Effect.LOST_FACT, ""

    def _fate_in(self, successor: Passage, share: float, change: Change, rule: str) -> _Fate | None:
        """A line that only may be a rule is most often a fact whose value is corrected, which the difference shows."""
        terms = self._start.tracer.terms
        if share >= _SHARE_OF_A_REWORDED_FACT and not self._before.is_plainly_a_rule(change.file, change.entry, rule):
            return None
        has_all_terms = len(shared_terms(terms(rule), successor.text)) == len(terms(rule))
        if has_all_terms and bounds_of(rule) <= bounds_of(successor.text):
            return None
        parts = (part.strip(" .;|—–") for part in _PART_END.split(rule))
        missing = [
            part
            for part in parts
            if sum(terms(part).values()) >= _FEWEST_TERMS and not shared_terms(terms(part), successor.text)
            if is_rule(part)
        ]
        if missing:
            return Effect.SHORTENED_RULE, f"without “{'”, “'.join(missing)}”"
        sentences = [one for one in clauses_of(successor.text) if shared_terms(terms(rule), one)]
        best = max(sentences, key=lambda one: len(shared_terms(terms(rule), one)), default=successor.text)
        return Effect.CHANGED_RULE, f"to {quoted(best)}"

    def _holder_of(self, change: Change) -> str:
        """Say where an entry that is no longer given at the start would stand word for word. Empty if nowhere."""
        after = self._after
        holders = (path for path in (change.file, *after.texts) if change.entry.text in after.text_of(path))
        path = next(holders, "")
        return path and f"{'past the cut' if path in after.given else 'only'} in {self._name(path)}"

    def _traced_elsewhere(self, change: Change, clause: str) -> str:
        place = self._judge_of_memory.clause_places(change)[clause]
        return f"only in {self._name(place.file)}" if place and self._memory.is_close(clause, place) else ""
