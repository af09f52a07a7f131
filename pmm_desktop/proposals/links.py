"""Find the links that a proposal would break, and the notes that it would leave with no link to them."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.documents import names_by_path
from pmm_desktop.proposals.outcome import Notes
from pmm_desktop.proposals.review import Effect, Remark
from pmm_desktop.text.parsing.declared_names import names_of
from pmm_desktop.text.parsing.entry import Link, LinkStyle
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.links import todays_resolver
from pmm_desktop.vault.vault import Vault


def broken_links(before: Notes, after: Notes) -> Iterator[Remark]:
    vault, changed = before.vault, after.texts.keys()
    names = {path: own for path, own in names_by_path(vault.documents).items() if path in after.paths}
    names |= {path: names_of(after.entries(path)) for path in changed if path not in names and path in after.paths}
    today, afterwards = todays_resolver(vault), vault.layout.resolver(names)
    # A journal speaks of its own day. Only a deletion can break a link in a note that stays as it is.
    others = (path for path in sorted(after.paths - changed) if vault.role(path) is not Role.JOURNAL)
    # A link that leads nowhere today doesn't break by moving to another note.
    old_links = ((link, path) for path in changed for entry in before.entries(path) for link in entry.links)
    dead_links = {link for link, path in old_links if not today.candidates(link, path)}
    for path in [*changed, *(others if before.paths - after.paths else ())]:
        for entry in after.entries(path):
            for link in (link for link in entry.links if not afterwards.candidates(link, path)):
                is_new = path in changed and link not in dead_links and _is_meant_for_a_note(vault, link, path)
                if is_new or (link.style is not LinkStyle.NAME and today.candidates(link, path)):
                    yield Remark(Effect.BROKEN_LINK, Passage(path, entry.line, text=link.target))
    if vault.layout.agent.follows_index:
        yield from _unlinked_notes(before, after, afterwards.resolve)


def _is_meant_for_a_note(vault: Vault, link: Link, source: str) -> bool:
    is_a_path = link.style is LinkStyle.MARKDOWN or (link.style is LinkStyle.MENTION and "/" in link.target)
    if not (is_a_path and link.target.lower().endswith(".md")):
        return False
    bases = vault.root, vault.root / posixpath.dirname(source), vault.layout.project or vault.root
    return not any(os.path.lexists(base / os.path.expanduser(link.target)) for base in bases)


def _unlinked_notes(before: Notes, after: Notes, resolve: Callable[[Link, str], str | None]) -> Iterator[Remark]:
    """For an agent that finds notes by its index: the notes that would be new or lose a link, and then have none."""

    def targets(notes: Notes, paths: Iterable[str]) -> set[str | None]:
        links = ((link, path) for path in paths for entry in notes.entries(path) for link in entry.links)
        return {target for link, path in links if (target := resolve(link, path)) != path}

    vault, changed = before.vault, after.texts.keys()
    doubtful = (targets(before, changed) | (after.paths - before.paths)) - targets(after, changed)
    for path in sorted(filter(None, doubtful - targets(after, after.paths) if doubtful else ())):
        if vault.role(path) is Role.MEMORY and not vault.layout.agent.is_archived(path):
            yield Remark(Effect.UNLINKED_NOTE, Passage(path, text=vault.layout.short_name(path)))
