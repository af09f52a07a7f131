"""Plan where new notes go, and the lines that lead to them from an index file such as MEMORY.md."""

import posixpath
from pathlib import Path

from pmm_desktop.agents.agent import Role
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.lines import Splice
from pmm_desktop.repair.links import link_label, link_target, relative_path
from pmm_desktop.text.markup import plain, without_marker
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.parsing.outline import end_of
from pmm_desktop.text.parsing.titles import declared_in, title_in
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.tokens import UNBROKEN_WORD
from pmm_desktop.vault.vault import Vault

#: An index is loaded at every start, so its lines are kept short.
_LONGEST_HINT = 110
_LONGEST_NAME = 48
_MOST_NAMESAKES = 100


def index_above(vault: Vault, path: str) -> str:
    """The path of the nearest index in the folder of `path` or above it. Empty if there is none."""
    indexes = filter(vault.layout.agent.is_index, vault.documents)
    above = (index for index in indexes if not relative_path(vault.root, path, index).startswith("../"))
    return max(above, key=len, default="")


def is_free(vault: Vault, draft: Draft, path: str) -> bool:
    """Whether a note may be made at `path`: it isn't protected, and is unused even where letter case is ignored."""
    is_taken = any(path.lower() == other.lower() for other in vault.listing.files) or (vault.root / path).exists()
    return not (is_taken or draft.has(path) or vault.protection.protects(path))


def new_path(vault: Vault, draft: Draft, title: str, folder: str) -> str:
    """A free path in `folder` for an ordinary note. No name starts with a digit, so none is taken for a journal's."""
    stem = "-".join(UNBROKEN_WORD.findall(title.lower()))[:_LONGEST_NAME].strip("-")
    stem = stem if stem[:1].isalpha() else f"notes-{stem}".strip("-")
    for path in (f"{folder}{stem}.md", *(f"{folder}{stem}-{number}.md" for number in range(2, _MOST_NAMESAKES))):
        is_ordinary = vault.layout.role(path) in (Role.MEMORY, Role.REFERENCE) and not vault.layout.agent.is_index(path)
        if is_ordinary and is_free(vault, draft, path):
            return path
    raise PmmError(f"No new note can be made in {folder or 'this folder'}.")


def add_to_index(draft: Draft, path: str, index: str, *, must_load: bool = False) -> str:
    """Add a link to the note at `path` to the index file `index`, such as MEMORY.md, and return a report.

    The link goes below the last top-level list item that has a link, or else at the end. With `must_load`, it goes
    above the first such item if the agent would stop reading before it.
    """
    now, note = draft.version(index), draft.version(path).entries
    declared, title = declared_in(note), title_in(note) or posixpath.basename(path)[:-3]
    prose = (without_marker(entry.text) for entry in note if entry.kind in (Kind.PARAGRAPH, Kind.ITEM))
    line = pointer_to(draft.root, title, path, index, declared.get("description") or next(prose, ""))
    linking = ((at, entry) for at, entry in enumerate(now.entries) if entry.kind is Kind.ITEM and entry.links)
    items = [at for at, entry in linking if not entry.text[0].isspace()]
    last = end_of(now.entries, items[-1]) - 1 if items else len(now.entries) - 1
    at = now.entries[last].last_line if now.entries else len(now.lines.all)
    gap = [""] if now.entries and not items and now.entries[last].kind is not Kind.ITEM else []
    draft.put(index, now.lines.spliced([Splice(at, at, now.lines.written([*gap, line]))]).data)
    if must_load and not draft.is_loaded(index, at + len(gap) + 1):
        top = now.entries[items[0]].line - 1 if items else now.entries[min(1, last)].line - 1
        draft.put(index, now.lines.spliced([Splice(top, top, now.lines.written([line]))]).data)
    return f"Added {path} to {index}"


def hint_for(description: str) -> str:
    """A description as an index line gives it."""
    return shorten(plain(description), _LONGEST_HINT)


def pointer_to(root: Path, title: str, path: str, source: str, hint: str) -> str:
    """A list item for the note `source`, with a link to the note `path`."""
    link = f"- [{link_label(plain(title))}]({link_target(root, path, source)})"
    return f"{link} — {hint_for(hint)}" if hint and plain(hint) != plain(title) else link
