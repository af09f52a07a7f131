"""Put a proposal before the judge of losses, as if it were a revision that had been made."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from rapidfuzz import fuzz, process

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.judged_notes import JudgedNotes
from pmm_desktop.changes.tracing import Lines, Tracer
from pmm_desktop.history.changes import Change, ChangeKind, ChangeRecord, EntryReference
from pmm_desktop.history.revision import WORKTREE, Revision, RevisionKind
from pmm_desktop.history.versions import DeltaEntries
from pmm_desktop.proposals.outcome import EntriesByPath, only_in
from pmm_desktop.search.passages import passages_in
from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.parsing.entry import CAPTIONS, SCAFFOLDING, Entry, Kind
from pmm_desktop.text.parsing.identity import entry_id
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.rules import is_firm_rule
from pmm_desktop.text.terms import Terms, shared_terms
from pmm_desktop.text.words import fold, words
from pmm_desktop.vault.vault import Vault

#: Of a clause's terms, weighted by rarity.
CLOSE_SHARE = 0.7
#: A new line under the same heading is likelier to be an old one's successor.
_WEIGHT_IN_ITS_PLACE = 1.5
#: Two texts this alike, out of 100, are one line before and after a small edit.
_SLIGHT_CHANGE = 75
_REVISION = Revision("proposal", WORKTREE, 0, 0, "", "", RevisionKind.SNAPSHOT)


class ProposedNotes(JudgedNotes):
    """Today's notes, with the entries `after` in place of the entries `before`.

    Unless `has_other_notes`, only the files in `after` count.
    """

    def __init__(self, vault: Vault, before: EntriesByPath, after: EntriesByPath, *, has_other_notes: bool) -> None:
        super().__init__(vault)
        self._after = {path: after.get(path, []) for path in (*before, *after)}
        self._has_other_notes = has_other_notes
        self.gone, self.came = only_in(before, after), only_in(after, before)
        #: A file's position here is the key of its delta.
        self._paths = list(self.gone)

    def removals(self) -> Iterator[Change]:
        """Yield a change for each entry whose words would go. A heading counts only if it is a rule itself."""
        for delta, (path, entries) in enumerate(self.gone.items()):
            for position, entry in enumerate(entries):
                if entry.kind not in CAPTIONS | SCAFFOLDING or (
                    entry.kind is Kind.HEADING and is_firm_rule(entry.text)
                ):
                    before = EntryReference(path, entry_id(entry), delta, position)
                    record = ChangeRecord(ChangeKind.REMOVED, path, entry.line, entry.kind, before, None)
                    yield Change(_REVISION, record, lambda at, _: self.gone[at.path][at.position], lambda _: None)

    def is_close(self, clause: str, place: Passage) -> bool:
        """Whether the entry to which a clause was traced has nearly all its words. A rule needs more than a trace."""
        entries = self._after.get(place.file) or self.vault.entries_at(place.file, "") or []
        text = next((entry.text for entry in entries if entry.line <= place.line <= entry.last_line), place.text)
        return _share_in(text, self.tracer.weights(self.tracer.terms(clause))) >= CLOSE_SHARE

    def most_like(self, clause: str, removal: Change) -> tuple[Passage | None, float]:
        """Return the new entry that is most like a removed clause, and the share of the clause's terms that it has."""
        weights = self.tracer.weights(self.tracer.terms(clause))
        best, best_share, best_score = None, 0.0, 0.0
        for path, entry, predecessor in self._new_entries:
            share = _share_in(entry.text, weights)
            if share and predecessor and predecessor.text != removal.entry.text:
                share -= _share_in(predecessor.text, weights)  # Those words came from another line.
            is_in_its_place = path == removal.file and entry.section == removal.entry.section
            if (score := share * (_WEIGHT_IN_ITS_PLACE if is_in_its_place else 1)) > best_score:
                best, best_share, best_score = Passage(path, entry.line, text=entry.text), share, score
        return best, best_share

    @cached_property
    def _new_entries(self) -> list[tuple[str, Entry, Entry | None]]:
        """Each new entry with its file, and the old entry of which it is only a slight change, if there is one."""
        found = []
        for path, entries in self.came.items():
            old = self.gone.get(path, [])
            texts = [entry.text for entry in old]
            for entry in (entry for entry in entries if entry.kind is not Kind.FRONT_MATTER):
                nearest = process.extractOne(entry.text, texts, scorer=fuzz.ratio, score_cutoff=_SLIGHT_CHANGE)
                found.append((path, entry, old[nearest[2]] if nearest else None))
        return found

    @cached_property
    def tracer(self) -> Tracer:
        return _ProposedTracer(self.vault, self._after, has_other_notes=self._has_other_notes)

    def entries(self, path: str) -> list[Entry]:
        return self._after[path]

    def entries_after(self, change: Change) -> list[Entry]:
        return self._after[change.file]

    def changed_entries(self, delta: int) -> DeltaEntries:
        path = self._paths[delta]
        return DeltaEntries(self.came.get(path, []), self.gone[path])

    def current_name(self, path: str) -> str:
        return path


def bounds_of(rule: str) -> set[str]:
    """A rule's numbers, and its words such as "unless". With one more or one less it is another rule."""
    return {*filter(str.isdigit, words(rule)), *any_language_pattern(Cue.LIMIT).findall(fold(rule))}


def _share_in(text: str, weights: Terms) -> float:
    return sum(weights[term] for term in shared_terms(weights, text)) / (sum(weights.values()) or 1)


class _ProposedTracer(Tracer):
    """Looks clauses up in some proposed files, and in the index for the rest. A proposed passage has a negative id."""

    def __init__(self, vault: Vault, proposed: EntriesByPath, *, has_other_notes: bool) -> None:
        super().__init__(vault)
        self._paths, self._has_other_notes = proposed.keys(), has_other_notes
        self._proposed: dict[int, tuple[str, list[Entry]]] = {}
        self._proposed_by_term = defaultdict[str, set[int]](set)
        for path, entries in proposed.items():
            for span in passages_in(entries):
                own, passage = entries[span.start : span.stop], -1 - len(self._proposed)
                self._proposed[passage] = path, own
                titles = (heading.title for heading in own[-1].headings[-1:])
                for term in self.terms("\n".join([*titles, *(entry.text for entry in own)])):
                    self._proposed_by_term[term].add(passage)

    def _find_passages(self, term: str) -> frozenset[int]:
        return super()._find_passages(term) | self._proposed_by_term.get(term, set())

    def _standing_of(self, passage: int) -> tuple[Role | None, object]:
        if passage in self._proposed:
            own = self._vault.role(self._proposed[passage][0])
            # Text that the proposal moves to a document is meant to be kept there.
            return Role.MEMORY if own is Role.REFERENCE else own, ("", -passage)
        role, order = super()._standing_of(passage)
        is_todays = self._has_other_notes and self._path_of(passage) not in self._paths
        return role if is_todays else None, order

    def _read_lines(self, passage: int) -> Lines:
        return self._lines_in(*self._proposed[passage]) if passage in self._proposed else super()._read_lines(passage)
