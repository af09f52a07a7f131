"""Find the facts and rules that a proposal would take out of memory, or out of what the agent is given.

The judge of losses traces each clause. In history it excuses statuses and lines about code, and trusts a loose match.
A proposal can still be stopped, so here those are named too.
"""

import re
from collections.abc import Iterator

from pmm_desktop.changes.events import grouped
from pmm_desktop.changes.judging import Judge
from pmm_desktop.history.changes import Change
from pmm_desktop.proposals.judged import ProposedNotes
from pmm_desktop.proposals.outcome import Notes
from pmm_desktop.proposals.review import Effect, Remark
from pmm_desktop.text.markup import is_finished_task, is_open_task
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.rules import announces_rules, is_instruction, is_rule
from pmm_desktop.text.terms import shared_terms

#: A rule can lose one of its parts and still be traced: "lean prompts, explicit timeouts" to "lean prompts".
_PART_END = re.compile(r"(?:[,，、]|\s[—–])\s?(?:and )?")
#: A part is gone if it has this many terms, and its successor has none of them.
_FEWEST_TERMS = 2
_LONGEST_QUOTE = 100
#: What becomes of some words of an entry: the effect, a detail, and the words.
_Fate = tuple[Effect, str, str]


def dropped(before: Notes, after: Notes) -> Iterator[Remark]:
    return _Drops(before, after).remarks()


class _Drops:
    def __init__(self, before: Notes, after: Notes) -> None:
        vault, changed = before.vault, before.texts.keys()
        self._after, self._name = after, vault.layout.short_name
        self._memory = ProposedNotes(vault, before.entries_in(changed), after.entries_in(changed), has_other_notes=True)
        self._start = ProposedNotes(vault, before.given, after.given, has_other_notes=False)
        self._judge_of_memory, self._judge_of_start = Judge(self._memory), Judge(self._start)

    def remarks(self) -> Iterator[Remark]:
        from_memory, from_start = (
            {(change.file, change.entry.line): change for change in notes.removals()}
            for notes in (self._memory, self._start)
        )
        for (path, line), change in sorted((from_start | from_memory).items()):
            fates = list(self._of_loaded_rules(from_start[path, line])) if (path, line) in from_start else []
            if (path, line) in from_memory:
                fates += self._of_the_rest(change, was_loaded=(path, line) in from_start)
            for (effect, detail), alike in grouped(fates, lambda fate: fate[:2]).items():
                yield Remark(effect, Passage(path, line, text=" ".join(words for *_, words in alike)), detail)

    def _of_loaded_rules(self, change: Change) -> Iterator[_Fate]:
        for clause, place in self._judge_of_start.clause_places(change).items():
            if not _may_be_a_rule(clause, change.entry):
                continue
            if place and (successor := self._new_entry_at(place)):
                if parts := self._parts_missing(clause, change.entry, successor):
                    yield Effect.SHORTENED_RULE, f"without “{'”, “'.join(parts)}”", clause
            elif place and self._start.is_close(clause, place):
                quote = shorten(plain_text(place.text), _LONGEST_QUOTE)
                yield Effect.RULE_ELSEWHERE, f"{self._name(place.file)} has “{quote}”", clause
            else:
                where = self._where_it_stays(change, clause)
                yield Effect.UNLOADED_RULE if where else Effect.LOST_RULE, where, clause

    def _of_the_rest(self, change: Change, *, was_loaded: bool) -> Iterator[_Fate]:
        for clause, place in self._judge_of_memory.clause_places(change).items():
            if place:
                continue
            if not _may_be_a_rule(clause, change.entry):
                yield from [] if self._judge_of_memory.is_churn(change) else [(Effect.LOST_FACT, "", clause)]
            elif not was_loaded:
                yield Effect.LOST_RULE, "", clause

    def _where_it_stays(self, change: Change, clause: str) -> str:
        """Say where a clause that is no longer given at the start would still stand. Empty if nowhere."""
        after = self._after
        holders = (path for path in (change.file, *after.texts) if change.entry.text in after.text_of(path))
        if path := next(holders, ""):
            return f"{'past the cut' if path in after.given else 'only'} in {self._name(path)}"
        place = self._judge_of_memory.clause_places(change)[clause]
        return f"only in {self._name(place.file)}" if place and self._memory.is_close(clause, place) else ""

    def _new_entry_at(self, place: Passage) -> Entry | None:
        new = self._start.came.get(place.file, ())
        return next((entry for entry in new if entry.line <= place.line <= entry.last_line), None)

    def _parts_missing(self, clause: str, entry: Entry, successor: Entry) -> list[str]:
        parts = {part.strip(" .;"): self._start.tracer.terms(part) for part in _PART_END.split(clause)}
        return [
            part
            for part, terms in parts.items()
            if sum(terms.values()) >= _FEWEST_TERMS and not shared_terms(terms, successor.text)
            if _may_be_a_rule(part, entry)
        ]


def _may_be_a_rule(clause: str, entry: Entry) -> bool:
    """To name a fact as a rule does less harm than to miss a rule."""
    if entry.kind is Kind.CODE or is_open_task(entry.text) or is_finished_task(entry):
        return False
    is_among_rules = entry.kind is Kind.INSTRUCTION or any(announces_rules(one.title) for one in entry.headings[-1:])
    return is_among_rules or is_rule(clause) or is_instruction(clause)
