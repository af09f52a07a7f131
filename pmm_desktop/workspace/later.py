"""Later word on the entry at a place."""

from pmm_desktop.health.finding import Rule, Statement
from pmm_desktop.history.revision import WORKTREE
from pmm_desktop.outdated.later_word import MOST_LATER, LaterWord
from pmm_desktop.outdated.sentences import Sentence
from pmm_desktop.parsing.entry import Entry
from pmm_desktop.parsing.parser import parse
from pmm_desktop.parsing.text import to_text
from pmm_desktop.reading.place import Place
from pmm_desktop.workspace.derived import Derived


def later_word(derived: Derived, place: Place) -> list[Statement]:
    """What overtakes it comes first, if that has been found."""
    vault, revision = derived.vault, "" if place.revision == WORKTREE else place.revision
    if vault.protection.protects(place.path) or not (entry := _entry_at(derived, place, revision)):
        return []
    index, dating = derived.present(), derived.dating()
    then = dating.of(Sentence(place.path, entry, 0, entry.text), revision)
    with index.reading():
        alike = LaterWord(index, vault.documents, dating, vault.tree.read).on(entry, then)
    findings = [its for its in derived.known_findings if its.rule is Rule.OUTDATED and its.file == place.path]
    lines = range(0) if revision else range(entry.line, entry.last_line + 1)
    overtaking = [new for its in findings if its.line in lines for new in its.related]
    return list({(its.file, its.line): its for its in (*overtaking, *alike)}.values())[:MOST_LATER]


def _entry_at(derived: Derived, place: Place, revision: str) -> Entry | None:
    vault = derived.vault
    if revision:
        data = vault.history.read(place.path, revision) or b""
        entries = parse(to_text(data), vault.layout.agent.dialect(place.path))
    else:
        entries = vault.documents[place.path].entries if place.path in vault.documents else []
    at_line = [its for its in entries if its.line <= place.line <= its.last_line]
    return next((its for its in (*at_line, *entries) if its.text == place.text), at_line[0] if at_line else None)
