"""Tell whether a commit's message says that a line's subject was dropped, as "Remove the Slack bridge" does."""

import re

from msgspec import Struct

from pmm_desktop.history.changes import Change
from pmm_desktop.history.revision import WORKTREE
from pmm_desktop.memo import Memo
from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.language import Language
from pmm_desktop.text.terms import Terms, shared_terms, terms_of
from pmm_desktop.text.words import fold
from pmm_desktop.vault.vault import Vault

#: These name no subject: "chore(memory):" and "MEMORY.md".
_PREFIX_OR_FILE = re.compile(r"^\w+(?:\(.*?\))?:|\S+\.md\b")
#: A line is on a message's subject if it has this many of its terms. One is enough in a heading.
_FEWEST_TERMS = 2


class _Subject(Struct, frozen=True):
    terms: Terms
    #: The terms that the file no longer has anywhere.
    gone: Terms


class Retirements:
    def __init__(self, vault: Vault, language: Language) -> None:
        self._vault, self._language = vault, language
        self._subjects = Memo[tuple[str, str], _Subject]()

    def has(self, change: Change) -> bool:
        if not change.revision.is_in_git or change.revision.id == WORKTREE:
            return False
        subject = self._subjects.get((change.revision.id, change.file), None, self._subject_of, change)
        entry = change.old_entry or change.entry
        titles = [heading.title for heading in entry.headings if heading.level > 1]
        titles += [] if change.file in self._vault.documents else [change.file]
        if shared_terms(subject.terms, " ".join(titles)) or shared_terms(subject.gone, entry.text):
            return True
        return len(shared_terms(subject.terms, entry.text)) >= _FEWEST_TERMS

    def _subject_of(self, change: Change) -> _Subject:
        message, verbs = any_language_pattern(Cue.RETIRE).subn(" ", fold(change.revision.message))
        message = any_language_pattern(Cue.GENERAL).sub(" ", _PREFIX_OR_FILE.sub(" ", message))
        terms = {term: 1.0 for term in terms_of(message, self._language) if verbs and not term.isdigit()}
        if change.file not in self._vault.documents:
            return _Subject(terms, {})
        standing = shared_terms(terms, self._vault.text_of(change.file))
        return _Subject(terms, {term: 1.0 for term in terms if term.endswith("*") and term not in standing})
