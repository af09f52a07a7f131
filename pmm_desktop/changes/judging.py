"""Judge a removal whose very words are in no note today: is it kept in other words, replaced or lost?

docs/history.md lists the steps in their order.
"""

from functools import cached_property, partial

from pmm_desktop.agents.agent import REMEMBERED, Role
from pmm_desktop.changes.churn import Lead, is_churn, is_passing, replaced_leads
from pmm_desktop.changes.fate import Fate, Verdict
from pmm_desktop.changes.judged_notes import JudgedNotes
from pmm_desktop.changes.retirements import Retirements
from pmm_desktop.changes.successors import Successors
from pmm_desktop.changes.tracing import Tracer
from pmm_desktop.history.changes import Change
from pmm_desktop.memo import Memo
from pmm_desktop.search.of_vault import same_in_meaning
from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.markup import CODE_SPAN, without_marker
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.rules import is_firm_rule, is_instruction, obliges
from pmm_desktop.text.stances import forbids, reversal, reversed_rule_in
from pmm_desktop.text.terms import Terms, clauses_of, shared_terms
from pmm_desktop.text.words import fold

#: An entry is lost if its missing clauses have this share of its terms, or if one of them is an instruction.
_SHARE_MISSING = 0.3
#: A clause with fewer terms, such as "See below", is only judged if its entry has nothing else.
_FEWEST_TERMS = 2
#: A line that stood beside a removed one says the same only if it has this share of its terms.
_SHARE_OF_A_COPY = 0.8
_SHARE_OF_AN_ECHO = 0.4


class Judge:
    def __init__(self, notes: JudgedNotes) -> None:
        self._notes, self._vault = notes, notes.vault
        self._replaced_leads = Memo[int, set[Lead]]()

    def verdict_on(self, change: Change) -> Verdict:
        old, role = change.entry, self._vault.role(change.file)
        if role is Role.GENERATED:
            return Verdict(Fate.REPLACED)
        if role not in REMEMBERED:  # One commit can drop a hundred thousand lines of documents.
            return Verdict(Fate.REPLACED if self.is_churn(change) else Fate.LOST)
        clauses = self._clauses(old)
        places = {clause: self._place_of(change, clause, terms) for clause, terms in clauses.items()}
        if clauses and not _is_much_missing(clauses, places):
            return _verdict_on_found(clauses, places)
        places |= {
            clause: self._successor(change, clause, terms) for clause, terms in clauses.items() if not places[clause]
        }
        if not _is_much_missing(clauses, places):
            return Verdict(Fate.REPLACED, _found(clauses, places))
        if self.is_churn(change) or is_passing(old) or self._describes_code(old) or self._retirements.has(change):
            return Verdict(Fate.REPLACED)
        if role is Role.LOADED:
            for clause in [clause for clause in clauses if not places[clause]]:
                translation = self._successors.translation_of(change, clause)
                places[clause] = translation or self._place_by_meaning(change, clause, clauses[clause])
            if not _is_much_missing(clauses, places):
                return Verdict(Fate.KEPT, _found(clauses, places))
        if self._successors.was_translated(change):
            return Verdict(Fate.REPLACED)
        return Verdict(Fate.LOST, missing=tuple(clause for clause in clauses if not places[clause]))

    def verdict_on_edit(self, change: Change) -> Verdict:
        """An edit replaces its line. It is a loss if it drops a firm rule that no note has today."""
        old, new = change.old_entry, change.entry
        assert old
        if not is_firm_rule(old.text) or reversal(old.text, new.text) or is_passing(old):
            return Verdict(Fate.REPLACED)
        missing = tuple(
            clause
            for clause, terms in self._clauses(old).items()
            if len(shared_terms(terms, new.text)) < _SHARE_OF_AN_ECHO * len(terms) and is_firm_rule(clause)
            if not self._place_of(change, clause, terms) and not self._place_by_meaning(change, clause, terms)
        )
        is_lost = missing and not self._retirements.has(change)
        return Verdict(Fate.LOST, missing=missing) if is_lost else Verdict(Fate.REPLACED)

    def clause_places(self, change: Change) -> dict[str, Passage | None]:
        """For each clause of a removed entry, the line that says it or that took its place, or None."""
        return {
            clause: self._place_of(change, clause, terms) or self._successor(change, clause, terms)
            for clause, terms in self._clauses(change.entry).items()
        }

    def is_echoed(self, text: str) -> bool:
        """Whether a loaded line is on the same matter as `text`, and so may say it in quite other words."""
        terms = self._tracer.terms(text)
        least = max(_FEWEST_TERMS, _SHARE_OF_AN_ECHO * sum(terms.values()))
        return any(sum(terms[term] for term in line & terms.keys()) >= least for line in self._loaded_lines)

    @cached_property
    def _loaded_lines(self) -> list[set[str]]:
        notes = (note for note in self._vault.documents.values() if note.role is Role.LOADED)
        clauses = (clause for note in notes for entry in note.entries for clause in clauses_of(entry.text))
        return [set(self._tracer.terms(clause)) for clause in clauses]

    @property
    def _tracer(self) -> Tracer:
        return self._notes.tracer

    @cached_property
    def _successors(self) -> Successors:
        return Successors(self._notes)

    @cached_property
    def _retirements(self) -> Retirements:
        return Retirements(self._vault, self._tracer.language)

    def _clauses(self, entry: Entry) -> dict[str, Terms]:
        if entry.kind is Kind.FRONT_MATTER:
            return {}
        clauses = {clause: terms for clause in clauses_of(entry.text) if (terms := self._tracer.terms(clause))}
        return {clause: terms for clause, terms in clauses.items() if sum(terms.values()) >= _FEWEST_TERMS} or clauses

    def _place_of(self, change: Change, clause: str, terms: Terms) -> Passage | None:
        for place in self._tracer.traces(terms):
            # Only memory itself can replace a line. A journal that says otherwise tells of its own day.
            is_memory = self._vault.role(place.file) in (Role.LOADED, Role.MEMORY)
            is_at_odds = not is_memory and _says_otherwise(place, clause, terms)
            if _could_say(place, clause) and not is_at_odds and not self._is_a_sibling(change, terms, place):
                return place
        return None

    def _is_a_sibling(self, change: Change, terms: Terms, place: Passage) -> bool:
        """Whether a line that stood beside a clause only has its pattern, as "Bo is away" has of "Ana is away"."""
        if place.file != change.origin or place.text not in self._successors.lines_before(change):
            return False
        lacking = terms.keys() - set(shared_terms(terms, place.text))
        return len(lacking) > (1 - _SHARE_OF_A_COPY) * len(terms) or any(map(str.isdigit, lacking))

    def _successor(self, change: Change, clause: str, terms: Terms) -> Passage | None:
        place = self._successors.of(change, terms)
        return place if place and _could_say(place, clause) else None

    def _place_by_meaning(self, change: Change, clause: str, terms: Terms) -> Passage | None:
        """A model finds two sentences alike that differ only in a name, a number or a "not", so those are checked."""
        place = same_in_meaning(self._vault, clause)
        if not place or self._is_a_sibling(change, terms, place) or _has_other_numbers(terms, place.text):
            return None
        return place if forbids(clause) == forbids(place.text) else None

    def is_churn(self, change: Change) -> bool:
        before = change.record.before
        assert before
        leads = self._replaced_leads.get(before.delta, None, self._find_replaced_leads, change, before.delta)
        return is_churn(change.file, change.entry, self._vault.layout.agent, leads)

    def _find_replaced_leads(self, change: Change, delta: int) -> set[Lead]:
        notes, entries = self._notes, self._notes.changed_entries(delta)
        afterwards = partial(notes.entries_after, change)
        return replaced_leads(entries.removed, entries.added, afterwards, notes.entries(change.file))

    def _describes_code(self, entry: Entry) -> bool:
        """A coding agent's line on what the code has goes when the code changes, and the code itself still tells."""
        if not self._vault.layout.agent.has_notes_on_code:
            return False
        is_about_code = entry.kind is Kind.ROW or bool(CODE_SPAN.search(entry.text))
        return entry.kind is Kind.CODE or (is_about_code and not (obliges(entry.text) or is_instruction(entry.text)))


def _could_say(place: Passage, clause: str) -> bool:
    """A report doesn't keep a ban that has its words: "pushed to main" is no "never push to main"."""
    if not (forbids(clause) and is_instruction(clause)):
        return True
    is_guarded = any_language_pattern(Cue.LIMIT, Cue.CONDITION).search(fold(place.text))
    return bool(forbids(place.text) or is_firm_rule(place.text) or is_guarded or reversed_rule_in(clause, place.text))


def _is_much_missing(clauses: dict[str, Terms], places: dict[str, Passage | None]) -> bool:
    missing = [clause for clause in clauses if not places[clause]]
    size, size_in_all = (sum(sum(clauses[clause].values()) for clause in some) for some in (missing, clauses))
    return size > _SHARE_MISSING * size_in_all or any(map(is_instruction, missing))


def _found(clauses: dict[str, Terms], places: dict[str, Passage | None]) -> tuple[Passage, ...]:
    longest_first = sorted(clauses, key=lambda clause: -len(clauses[clause]))
    return tuple(dict.fromkeys(filter(None, map(places.get, longest_first))))


def _verdict_on_found(clauses: dict[str, Terms], places: dict[str, Passage | None]) -> Verdict:
    """Text whose words are all there is kept, unless they now stand with another number or say the opposite."""
    for clause, place in places.items():
        if place and _says_otherwise(place, clause, clauses[clause]):
            return Verdict(Fate.REPLACED, (place, *_found(clauses, places)))
    return Verdict(Fate.KEPT, _found(clauses, places))


def _says_otherwise(place: Passage, clause: str, terms: Terms) -> bool:
    return bool(reversal(clause, place.text)) or _has_other_numbers(terms, place.text)


def _has_other_numbers(terms: Terms, line: str) -> bool:
    numbers = {term: weight for term, weight in terms.items() if term.isdigit()}
    return bool(numbers) and not shared_terms(numbers, line) and any(map(str.isdigit, without_marker(line)))
