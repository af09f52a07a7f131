"""Find the line that was written in the place of a removed one, in fewer words or in another language."""

from collections.abc import Sequence

from pmm_desktop.changes.tracing import Tracer
from pmm_desktop.history.changes import Change
from pmm_desktop.memo import Memo
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.language import language_of_text
from pmm_desktop.text.parsing.entry import CAPTIONS, Entry
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.terms import Terms
from pmm_desktop.vault.vault import Vault

#: A line that came as a clause went is its successor if it has this share of the clause's terms, by rarity.
_SHARE = 0.3
#: A short clause has few words to spare: "Ana has allergies" doesn't replace "Ana is allergic to nuts and eggs".
_SHORT_CLAUSE = 6
_SHARE_OF_A_SHORT_CLAUSE = 0.55
_FEWEST_SHARED_TERMS = 2
#: A translation has about as many lines as its original, and at least this many.
_FEWEST_TRANSLATED = 2
_SHARE_TRANSLATED = 0.8


class Successors:
    def __init__(self, vault: Vault, tracer: Tracer) -> None:
        self._vault, self._tracer = vault, tracer
        self._newer = Memo[tuple[str, str], list[tuple[Entry, Terms]]]()
        self._earlier = Memo[tuple[str, str], set[str]]()
        self._translations = Memo[int, bool]()

    def of(self, change: Change, terms: Terms) -> Passage | None:
        """Return today's line on the matter of a removed clause, among those that its file has gained since."""
        weights, found = self._tracer.weights(terms), None
        best = _SHARE_OF_A_SHORT_CLAUSE if sum(terms.values()) <= _SHORT_CLAUSE else _SHARE
        path, total = self._vault.renames.current_name(change.file), sum(weights.values())
        for entry, own in self._newer.get((path, change.revision.id), None, self._written_since, path, change):
            shared = own.keys() & terms.keys()
            share = sum(weights[term] for term in shared) / total
            if share >= best and sum(terms[term] for term in shared) >= _FEWEST_SHARED_TERMS:
                best, found = share, Passage(path, entry.line, text=entry.text)
        return found

    def lines_before(self, change: Change) -> set[str]:
        """The lines that a change's file had just before it."""

        def read() -> set[str]:
            data = self._vault.history.read(change.origin, change.revision.base)
            return {line.rstrip() for line in to_text(data or b"").split("\n")}

        return self._earlier.get((change.origin, change.revision.base), None, read)

    def was_translated(self, change: Change) -> bool:
        """Whether the revision put about as many lines into the file as it took out, in another language."""
        before = change.record.before
        assert before
        return self._translations.get(before.delta, None, self._is_translation, before.delta)

    def _written_since(self, path: str, change: Change) -> list[tuple[Entry, Terms]]:
        earlier = self.lines_before(change)
        today = _said(self._vault.entries_at(path, "") or ())
        newer = (entry for entry in today if not earlier.issuperset(entry.text.split("\n")))
        return [(entry, self._tracer.terms(entry.text)) for entry in newer]

    def _is_translation(self, delta: int) -> bool:
        entries = self._vault.history.deltas.entries(delta)
        old, new = _said(entries.removed), _said(entries.added)
        if len(new) < max(_FEWEST_TRANSLATED, _SHARE_TRANSLATED * len(old)):
            return False
        before, after = (language_of_text(" ".join(entry.text for entry in side)) for side in (old, new))
        return before != after


def _said(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.kind not in CAPTIONS]
