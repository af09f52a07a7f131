"""Links and paths that lead nowhere."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path

from pmm_desktop.agents.agent import Role, is_stock
from pmm_desktop.files.documents import Document, names_by_path
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.protection import Protection
from pmm_desktop.files.scan import Listing
from pmm_desktop.findings.finding import Finding, Rule
from pmm_desktop.text.parsing.declared_names import Names
from pmm_desktop.text.parsing.entry import Link, LinkStyle


class LinkCheck:
    def __init__(
        self,
        documents: Mapping[str, Document],
        past_paths: set[str],
        layout: Layout,
        protection: Protection,
        listing: Listing,
        tracked: list[str],
    ) -> None:
        """`tracked` has the paths of all the project's files, if it is in git."""
        self._tracked = tracked
        self._layout, self._protection, self._listing = layout, protection, listing
        self._now = layout.resolver(names_by_path(documents))
        self._once = layout.resolver(dict.fromkeys(past_paths - documents.keys(), Names()))
        self._work_folder = layout.agent.work_folder(layout.root)

    def broken_links(self, document: Document) -> Iterator[Finding]:
        """A journal speaks of its own day, and the links of a skill or a template are examples."""
        path, seen = document.path, set[Link]()
        for entry in document.entries if not document.date and not is_stock(path) else ():
            for link in entry.links:
                if link not in seen and (message := self._fault(link, entry.text, document)):
                    line = entry.line + entry.text.count("\n", 0, max(0, entry.text.find(link.target)))
                    yield Finding(Rule.BROKEN_LINK, path, line, message)
                    seen.add(link)

    def _fault(self, link: Link, text: str, document: Document) -> str:
        """A wikilink to nothing is a concept, unless it is written as a file or such a file once existed."""
        source, target = document.path, link.target
        is_mention = link.style is LinkStyle.MENTION
        if link.style is LinkStyle.NAME or (is_mention and document.role is not Role.LOADED):
            return ""
        if self._now.candidates(link, source):
            return ""
        was_there = bool(self._once.candidates(link, source))
        if is_mention:
            target = target if f"`{target}`" in text else target.rpartition(" ")[2]
            is_meant = self._is_pointer(target, text, was_there=was_there)
        elif link.style is LinkStyle.MEMORY:
            is_meant = was_there or f"`mem:{target}`" in text
        else:
            is_meant = was_there or target.lower().endswith(".md")
        if not is_meant or not self._is_missing(target, source):
            return ""
        fate = "no longer exists" if was_there else "doesn't exist"
        return f"It {'points' if is_mention else 'links'} to {target}, which {fate}."

    def _is_pointer(self, target: str, text: str, *, was_there: bool) -> bool:
        """Whether a file's name in running text sends the agent to a place that can be checked."""
        is_set_off = f"`{target}`" in text or f"@{target}" in text
        top, slash, _ = target.removeprefix("./").partition("/")
        if not slash:  # It may be any project's file, or a start-up file that comes and goes.
            return was_there and is_set_off and not self._layout.agent.is_loaded(target)
        # Skills are installed in several places, and `source=notes/a.md` says where a line came from.
        if is_stock(target) or f"={target}" in text:
            return False
        if was_there or os.path.isdir(self._layout.root / top):
            return True
        is_elsewhere = any(path.endswith(f"/{target}") for path in self._tracked)
        return is_set_off and self._work_folder is not None and not is_elsewhere

    def _is_missing(self, target: str, source: str) -> bool:
        """Not if it leaves the vault, or is a file that is there but is never read."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(source), target))
        if path.startswith(("../", "/")) or target.startswith("~") or any(mark in path for mark in "{<$*\0:"):
            return False
        file = path if path.lower().endswith(".md") else f"{path}.md"
        if self._protection.protects(file) or self._listing.is_unread(file):
            return False
        root = self._layout.root
        places: list[Path] = [root / path, root / target, (self._work_folder or root) / target]
        return not any(map(os.path.lexists, places))
