"""When a statement was made."""

from collections.abc import Mapping

from msgspec import Struct

from pmm_desktop.files.documents import Document
from pmm_desktop.history.change_log import ChangeLog
from pmm_desktop.history.changes import Change
from pmm_desktop.history.revision_log import RevisionLog
from pmm_desktop.memo import Memo
from pmm_desktop.search.sentences import Sentence
from pmm_desktop.text.dates import any_date, dates_in

_RECENT_SENTENCES = 2000


class StatementTime(Struct, frozen=True, order=True, gc=False):
    #: Empty if it is unknown.
    day: str
    #: The time of the revision that brought it, which orders the statements of one day. 0 if none did.
    timestamp: int

    def is_after(self, other: "StatementTime") -> bool:
        return bool(other.day) and self > other


class Dating:
    """Tells when the sentences of one version of a vault were written."""

    def __init__(self, documents: Mapping[str, Document], log: RevisionLog, change_log: ChangeLog) -> None:
        self._documents, self._log, self._change_log = documents, log, change_log
        self._moments = Memo[tuple[str, int, int], StatementTime](_RECENT_SENTENCES)

    def of(self, sentence: Sentence, revision: str = "") -> StatementTime:
        """The day that it stands under, or else the day on which it was first saved, as of a `revision` or now."""
        key = sentence.path, sentence.entry.line, sentence.start
        return self._moments.get(key, revision, self._find, sentence, revision)

    def _find(self, sentence: Sentence, revision: str) -> StatementTime:
        entry, document = sentence.entry, self._documents.get(sentence.path)
        life = self._change_log.life(sentence.path, entry, revision)
        # A sentence may be older than the last edit of its entry.
        origin = next((its for its in life if its is life[-1] or sentence.source in its.entry.text), None)
        saved, timestamp = (origin.revision.day, origin.revision.timestamp) if origin else ("", 0)
        stated = [document.date if document else "", entry.date]
        # What came with its file may have been written long before, so then any date near it is a better guess.
        if not origin or self._came_with_file(origin):
            stated.append(_last_date(entry.text, saved))
        stated += [*(any_date(heading.title) for heading in reversed(entry.headings)), any_date(sentence.path)]
        # A day after it was saved is one that it looks forward to.
        return StatementTime(next((day for day in stated if day and not (saved and day > saved)), saved), timestamp)

    def _came_with_file(self, change: Change) -> bool:
        return any(delta.path == change.file and not delta.old for delta in change.revision.deltas)


def _last_date(text: str, limit: str) -> str:
    return max((found.iso for _, found in dates_in(text) if not limit or found.iso <= limit), default="")
