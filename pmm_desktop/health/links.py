"""Checks on how files point at each other."""

import os
import posixpath
from collections.abc import Iterator, Mapping

from pmm_desktop.health.finding import Finding, Rule
from pmm_desktop.parsing.entry import Link, LinkStyle
from pmm_desktop.vault.documents import Document
from pmm_desktop.vault.layout import Layout
from pmm_desktop.vault.protection import Protection


def broken_links(
    documents: Mapping[str, Document], past_paths: set[str], layout: Layout, protection: Protection
) -> Iterator[Finding]:
    """A wikilink to nothing is a concept, unless it is written as a file or such a file once existed."""
    now, once = layout.resolver(documents), layout.resolver(past_paths - documents.keys())
    for path, document in documents.items():
        reported = set()
        for entry in document.entries if not document.date else ():
            for link in entry.links:
                if (
                    link.style not in (LinkStyle.WIKI, LinkStyle.MARKDOWN)
                    or link in reported
                    or now.candidates(link, path)
                ):
                    continue
                was_there = bool(once.candidates(link, path))
                if (was_there or link.target.lower().endswith(".md")) and _is_checkable(link, path, layout, protection):
                    reported.add(link)
                    fate = "no longer exists" if was_there else "doesn't exist"
                    line = entry.line + entry.text.count("\n", 0, max(0, entry.text.find(link.target)))
                    yield Finding(Rule.BROKEN_LINK, path, line, f"It links to {link.target}, which {fate}.")


def unreachable(documents: Mapping[str, Document], layout: Layout) -> Iterator[Finding]:
    """Where the index is the agent's only way to its topic files."""
    resolver, index = layout.resolver(documents), next(filter(layout.agent.is_index, documents), None)
    if index is None:
        return
    reached, pending = {index}, [index]
    while pending:
        source = pending.pop()
        links = (link for entry in documents[source].entries for link in entry.links)
        found = {path for link in links for group in resolver.candidates(link, source)[:1] for path in group}
        pending += found - reached
        reached |= found
    has_topics = any(entry.text.count("\ndescription:") for d in documents.values() for entry in d.entries[:1])
    for path, document in documents.items() if len(reached) > 1 or has_topics else ():
        if path not in reached and not document.date and not document.dialect:
            yield Finding(Rule.UNREACHABLE, path, 1, f"No link leads here from {index}, so the agent won't know of it.")


def _is_checkable(link: Link, source: str, layout: Layout, protection: Protection) -> bool:
    """Not if it leaves the vault, or is to a file that is there but is never read."""
    path = posixpath.normpath(posixpath.join(posixpath.dirname(source), link.target))
    if path.startswith(("../", "/")) or link.target.startswith("~") or any(mark in path for mark in "{<$*\0"):
        return False
    file = path if path.lower().endswith(".md") else f"{path}.md"
    return not protection.protects(file) and not os.path.lexists(layout.root / path)
