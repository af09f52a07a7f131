"""What a revision did to memory: its added and removed entries, paired up into edits and moves."""

from collections import Counter
from collections.abc import Callable
from enum import StrEnum

from msgspec import Struct

from pmm_desktop.history.pairing import DISTINCTIVE_WORDS, Pairing, Placed, gist
from pmm_desktop.history.revision import Revision
from pmm_desktop.parsing.entry import SCAFFOLDING
from pmm_desktop.parsing.words import words

_WINDOWED = ("timeline", "summaries", "last")


class ChangeKind(StrEnum):
    ADDED = "added"
    EDITED = "edited"
    MOVED = "moved"
    REMOVED = "removed"


class Change(Struct, frozen=True, gc=False):
    kind: ChangeKind
    revision: Revision
    #: The entry that went and the one that came. A move has no `after` if the text lives on in another entry.
    before: Placed | None
    after: Placed | None
    #: Trimming that PMM does on purpose.
    expected: bool = False
    #: The file that a moved entry's text is in now.
    destination: str = ""

    @property
    def subject(self) -> Placed:
        placed = self.after or self.before
        assert placed
        return placed

    @property
    def file(self) -> str:
        return self.destination or self.subject.path


class ChangeFinder:
    """Give it revisions in order. It keeps track of where each text is, to tell a move from a loss."""

    def __init__(self, dialect: Callable[[str], str]) -> None:
        self._dialect = dialect
        self._homes: dict[int, tuple[str, ...]] = {}

    def advance(self, revision: Revision) -> list[Change]:
        changes = self.preview(revision)
        for change in changes:
            if change.before:
                homes = list(self._homes.pop(key := hash(gist(change.before.entry)), ()))
                if change.before.path in homes:
                    homes.remove(change.before.path)
                if homes:
                    self._homes[key] = tuple(homes)
            if change.after:
                key = hash(gist(change.after.entry))
                self._homes[key] = (*self._homes.get(key, ())[-20:], change.after.path)
        return changes

    def preview(self, revision: Revision) -> list[Change]:
        """The changes of a revision that the next one will not build on."""
        gone = [Placed(d.path, entry) for d in revision.deltas for entry in d.removed if entry.kind not in SCAFFOLDING]
        came = [Placed(d.path, entry) for d in revision.deltas for entry in d.added if entry.kind not in SCAFFOLDING]
        if not gone:
            return [Change(ChangeKind.ADDED, revision, None, after) for after in came]
        pairing = Pairing(gone, came)
        changes = []
        for before, after in pairing.identical():
            if before.path != after.path:
                changes.append(Change(ChangeKind.MOVED, revision, before, after))
        for before, after in pairing.similar():
            changes.append(Change(ChangeKind.EDITED, revision, before, after, self._dialect(before.path) == "last"))
        leaving = Counter((gist(before.entry), before.path) for before in pairing.gone)
        for before in pairing.gone:
            if home := self._home_of(before, leaving) or pairing.absorber_of(before):
                changes.append(Change(ChangeKind.MOVED, revision, before, None, destination=home))
            else:
                changes.append(Change(ChangeKind.REMOVED, revision, before, None, self._is_trim(before, revision)))
        changes += [Change(ChangeKind.ADDED, revision, None, after) for after in pairing.came]
        return sorted(changes, key=lambda change: (change.file, change.subject.entry.line))

    def _home_of(self, before: Placed, leaving: Counter[tuple[str, str]]) -> str:
        text = gist(before.entry)
        homes = Counter(self._homes.get(hash(text), ())) if len(words(text[:200])) >= DISTINCTIVE_WORDS else {}
        return next(
            (path for path, copies in homes.items() if path != before.path and copies > leaving[text, path]), ""
        )

    def _is_trim(self, before: Placed, revision: Revision) -> bool:
        """PMM replaces last.md, and drops the oldest of a timeline or of summaries while newer ones stay."""
        dialect = self._dialect(before.path)
        if dialect not in _WINDOWED:
            return False
        delta = next(delta for delta in revision.deltas if delta.path == before.path)
        if dialect == "last":
            return bool(delta.new)
        # Among entries of one day, only a new one that pushes it out shows that it was the oldest.
        return before.entry.date < delta.oldest or (before.entry.date == delta.oldest != "" and bool(delta.added))
