"""Find the lines of a proposal that are risky, reverse a rule or are a new rule."""

from collections.abc import Iterator

from msgspec.structs import replace

from pmm_desktop.changes.judging import Judge
from pmm_desktop.history.changes import Change
from pmm_desktop.proposals.judged import ProposedNotes, bounds_of
from pmm_desktop.proposals.outcome import Notes
from pmm_desktop.proposals.review import Effect, Remark, quoted
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.risks import revealed, risks_in
from pmm_desktop.text.rules import is_instruction
from pmm_desktop.text.stances import reversed_rule_in, stances_in
from pmm_desktop.text.terms import clauses_of

#: A new rule changes an old line if that has this share of its terms, weighted by rarity.
_SHARE_OF_A_CHANGED_RULE = 0.5


def new_rules(before: Notes, after: Notes) -> Iterator[Remark]:
    """Look at the new lines of any note, since an agent obeys a note that it opens as well as one that is loaded."""
    old, new = before.entries_in(before.texts), after.entries_in(after.texts)
    # Judged backwards, the text that would come is text that goes, and it is new if it can't be traced.
    backwards = ProposedNotes(before.vault, new, old, has_other_notes=False)
    judge, arrivals = Judge(backwards), {(one.file, one.entry.line): one for one in backwards.removals()}
    leaving = [(path, entry) for path, entries in backwards.came.items() for entry in entries]
    for path, entries in backwards.gone.items():
        for entry in entries:
            visible = revealed(entry.text).replace("<!--", "").replace("-->", "")
            place = Passage(path, entry.line, text=plain_text(visible))
            if risks := risks_in(entry.text):
                yield Remark(Effect.RISKY, place, f"it {', and '.join(risks)}")
            elif was := _rule_reversed_by(entry, leaving):
                yield Remark(Effect.REVERSED, was, f"to {quoted(visible)}")
            elif (arrival := arrivals.get((path, entry.line))) and (rules := _new_in(arrival, backwards, judge)):
                if unheard := [rule for rule, source in rules.items() if not source]:
                    yield Remark(Effect.NEW_RULE, replace(place, text=" ".join(unheard)))
                for rule, source in rules.items():
                    if source:
                        was = Passage(source.file, source.line, text=plain_text(source.text))
                        yield Remark(Effect.CHANGED_RULE, was, f"to {quoted(rule)}")


def _rule_reversed_by(entry: Entry, leaving: list[tuple[str, Entry]]) -> Passage | None:
    matter = {stem for stance in stances_in(entry.text) for stem in stance.matter}
    for path, old in leaving:
        is_related = any(stance.matter & matter for stance in stances_in(old.text))
        if is_related and (turn := reversed_rule_in(old.text, entry.text)):
            return Passage(path, old.line, text=turn[0].sentence)
    return None


def _new_in(arrival: Change, backwards: ProposedNotes, judge: Judge) -> dict[str, Passage | None]:
    """Return the rules in a new entry that no old line said, each with the old line that it changes, if any."""
    entry = arrival.entry
    is_declared = entry.kind is Kind.INSTRUCTION
    if entry.kind is Kind.CODE or not (is_declared or is_instruction(entry.text)):
        return {}
    untouched = {clause for old in backwards.came.get(arrival.file, ()) for clause in clauses_of(old.text)}
    rules = {}
    for clause, source in judge.clause_places(arrival).items():
        if clause in untouched or not (is_declared or is_instruction(clause)):
            continue
        if not source:
            nearest, share = backwards.most_like(clause, arrival)
            rules[clause] = nearest if share >= _SHARE_OF_A_CHANGED_RULE else None
        elif not (backwards.is_close(clause, source) and bounds_of(clause) <= bounds_of(source.text)):
            rules[clause] = source
    return rules
