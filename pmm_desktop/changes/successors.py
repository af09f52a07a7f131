"""Find the line that was written in the place of a removed one, in fewer words or in another language."""

import re
from collections.abc import Sequence

from pmm_desktop.changes.judged_notes import JudgedNotes
from pmm_desktop.history.changes import Change
from pmm_desktop.memo import Memo
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.language import language_of_text
from pmm_desktop.text.parsing.entry import CAPTIONS, Entry
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.rules import is_instruction
from pmm_desktop.text.stances import forbids
from pmm_desktop.text.terms import Terms, shared_terms
from pmm_desktop.text.words import words

#: A line that came as a clause went is its successor if it has this share of the clause's terms, by rarity.
_SHARE = 0.3
#: A short clause has few words to spare: "Ana has allergies" doesn't replace "Ana is allergic to nuts and eggs".
_SHORT_CLAUSE = 6
_SHARE_OF_A_SHORT_CLAUSE = 0.55
_FEWEST_SHARED_TERMS = 2
#: A translation has about as many lines as its original, and at least this many.
_FEWEST_TRANSLATED = 2
_SHARE_TRANSLATED = 0.8
#: A capital at the start of a clause may be no name.
_NAME_OR_NUMBER = re.compile(r"\b(?:(?!\A)[A-Z][a-z]+|\d+)\b")
_MOST_FILES = 20


class Successors:
    def __init__(self, notes: JudgedNotes) -> None:
        self._notes, self._tracer = notes, notes.tracer
        self._newer = Memo[tuple[str, str], list[tuple[Entry, Terms]]]()
        self._earlier = Memo[tuple[str, str], set[str]]()
        self._translations = Memo[int, tuple[bool, bool]]()

    def of(self, change: Change, terms: Terms) -> Passage | None:
        """Return today's line on the matter of a removed clause, among those that its file has gained since."""
        weights, found = self._tracer.weights(terms), None
        best = _SHARE_OF_A_SHORT_CLAUSE if sum(terms.values()) <= _SHORT_CLAUSE else _SHARE
        path, total = self._notes.current_name(change.file), sum(weights.values())
        for entry, own in self._newer.get((path, change.revision.id), None, self._written_since, path, change):
            shared = own.keys() & terms.keys()
            share = sum(weights[term] for term in shared) / total
            if share >= best and sum(terms[term] for term in shared) >= _FEWEST_SHARED_TERMS:
                best, found = share, Passage(path, entry.line, text=entry.text)
        return found

    def lines_before(self, change: Change) -> set[str]:
        """The lines that a change's file had just before it."""
        return self._lines_at(change.origin, change.revision.base)

    def translation_of(self, change: Change, clause: str) -> Passage | None:
        """Return a line in another language that has come since, with all of a clause's names and numbers."""
        names = dict.fromkeys(words(" ".join(_NAME_OR_NUMBER.findall(clause))), 1.0)
        paths = [delta.path for delta in change.revision.deltas if delta.new][:_MOST_FILES]
        for path in paths if len(names) >= _FEWEST_SHARED_TERMS else ():
            for entry, _ in self._newer.get((path, change.revision.id), None, self._written_since, path, change):
                has_them = len(shared_terms(names, entry.text)) == len(names)
                if has_them and language_of_text(entry.text) != language_of_text(clause):
                    return Passage(path, entry.line, text=entry.text)
        return None

    def was_translated(self, change: Change) -> bool:
        """Whether the revision put about as many lines into the file as it took out, in another language.

        A ban was translated only if as many bans came as went.
        """
        before = change.record.before
        assert before
        is_translation, has_all_bans = self._translations.get(before.delta, None, self._compare, before.delta)
        return is_translation and (has_all_bans or not _is_a_ban(change.entry))

    def _lines_at(self, path: str, revision: str) -> set[str]:
        def read() -> set[str]:
            return set(to_text(self._notes.vault.history.read(path, revision) or b"").split("\n"))

        return self._earlier.get((path, revision), None, read)

    def _written_since(self, path: str, change: Change) -> list[tuple[Entry, Terms]]:
        is_own_file = path == self._notes.current_name(change.file)
        earlier = self._lines_at(change.origin if is_own_file else path, change.revision.base)
        today = _said(self._notes.entries(path))
        newer = (entry for entry in today if not earlier.issuperset(entry.text.split("\n")))
        return [(entry, self._tracer.terms(entry.text)) for entry in newer]

    def _compare(self, delta: int) -> tuple[bool, bool]:
        """Whether a file's change is a translation, and whether it wrote as many bans as it removed."""
        entries = self._notes.changed_entries(delta)
        old, new = _said(entries.removed), _said(entries.added)
        if len(new) < max(_FEWEST_TRANSLATED, _SHARE_TRANSLATED * len(old)):
            return False, False
        before, after = (language_of_text(" ".join(entry.text for entry in side)) for side in (old, new))
        return before != after, sum(forbids(entry.text) for entry in new) >= sum(map(_is_a_ban, old))


def _is_a_ban(entry: Entry) -> bool:
    return forbids(entry.text) and is_instruction(entry.text)


def _said(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.kind not in CAPTIONS]
