"""What an agent reads before it proposes: the loaded files, any note, and a note's history. All is masked."""

from collections.abc import Iterator
from typing import Any

from pmm_desktop.agents.agent import Role
from pmm_desktop.context.given import agent_with_id, allowances, unloaded_lines
from pmm_desktop.context.measuring import tokens_of
from pmm_desktop.context.of_vault import at_the_start
from pmm_desktop.credentials.mask import Mask
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.proposals.later import Statement, statements_with_later
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.words import words
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.paths import path_named
from pmm_desktop.vault.vault import Vault

Json = dict[str, Any]
#: In characters. Even in Chinese, one part fits on a page.
_PART_LENGTH = 4000
_LONGEST_TEXT = 600


def note_named(vault: Vault, written: str, *, may_be_gone: bool = False) -> str:
    """Return the path of the note that a caller names. Raises PmmError if it is protected or is no note."""
    vault.need(Stage.HISTORY if may_be_gone else Stage.FILES)
    path = path_named(vault, written)
    if path in vault.listing.protected or vault.protection.protects(path):
        raise PmmError(f"{written} is protected, so it is never read.")
    if path not in vault.documents and not (may_be_gone and vault.history.log.deltas(path)):
        raise PmmError(f"There is no note {written}. The `notes` tool lists them.")
    return path


def loaded_paths(vault: Vault) -> tuple[str, ...]:
    """The notes that the agent is given at the start, in its order, and then any other agent's."""
    vault.need(Stage.FILES)
    own = (given.source.path for given in at_the_start(vault) if not given.source.listing)
    others = (path for path, note in vault.documents.items() if note.role is Role.LOADED)
    return tuple(path for path in dict.fromkeys([*own, *others]) if path in vault.documents)


def size_json(vault: Vault, path: str) -> Json:
    """A note's tokens and, if the agent limits it, its size against that limit."""
    size: Json = {"file": path, "tokens": tokens_of(agent_with_id(vault, ""), vault.text_of(path))}
    if (allowance := allowances(vault).get(path)) and allowance.usage.limit is not None:
        size["size"] = str(allowance.usage)
    if cut := unloaded_lines(vault).get(path):
        size["lines_never_loaded"] = [cut.first, cut.last]
    return size


def parts_of(vault: Vault, path: str) -> Iterator[Json]:
    """Yield a note's exact text in parts that end with a line, each with the number of its first line."""
    text, start, line = mask_for(vault).text(vault.text_of(path)), 0, 1
    while start < len(text):
        end = start + _PART_LENGTH
        if end < len(text):
            end = text.rfind("\n", start, end) + 1 or end
        yield {"file": path, "line": line, "text": text[start:end]}
        start, line = end, line + text.count("\n", start, end)


def history_of(vault: Vault, path: str, containing: str = "") -> list[Change]:
    """The changes to a note's lines, newest first. With `containing`, only those whose masked text has its words."""
    vault.need(Stage.CHANGES)
    steps = {step for step, _ in vault.history.log.deltas(path)}
    changes = vault.change_log.after(-1, only=steps.__contains__)
    own = [change for change in changes if path in (change.file, change.origin)]
    if wanted := set(words(containing)):
        own = [change for change in own if wanted <= _words_in(vault, change)]
    order = {revision: at for at, revision in enumerate(dict.fromkeys(change.revision.id for change in own))}
    return sorted(own, key=lambda change: -order[change.revision.id])


def _words_in(vault: Vault, change: Change) -> set[str]:
    entries = filter(None, (change.entry, change.old_entry))
    return {word for entry in entries for word in words(mask_for(vault).text(entry.text))}


def change_json(change: Change, mask: Mask) -> Json:
    revision, old = change.revision, change.old_entry
    row = {"date": revision.day, "revision": revision.name, "kind": change.kind, "line": change.entry.line}
    row |= {"text": _brief(mask, change.entry.text)}
    row |= {"was": _brief(mask, old.text)} if old and change.kind is ChangeKind.EDITED else {}
    row |= {"files": [change.origin, change.file]} if change.origin != change.file else {}
    return row | ({"commit_message": _brief(mask, revision.message)} if revision.is_in_git else {})


def statements_in(vault: Vault, written: str) -> list[Statement]:
    """The statements of the named note, or else of the loaded ones, each with its later passages."""
    return statements_with_later(vault, (note_named(vault, written),) if written else loaded_paths(vault))


def statement_json(statement: Statement, mask: Mask) -> Json:
    def cited(place: Passage) -> Json:
        return {"file": place.file, "line": place.line, "date": place.date or None, "text": _brief(mask, place.text)}

    return {**cited(statement.place), "section": statement.section, "later": list(map(cited, statement.later))}


def _brief(mask: Mask, text: str) -> str:
    """Masking comes first, since it knows only whole credentials."""
    return shorten(mask.text(text), _LONGEST_TEXT)
