"""Memory that is there, and that the app can't read."""

from collections.abc import Iterable, Iterator

from pmm_desktop.agents.agent import REMEMBERED
from pmm_desktop.files.layout import Layout
from pmm_desktop.findings.finding import Finding, Rule
from pmm_desktop.problems import Problem

#: A folder that can't be listed is judged by the role that these files would have in it.
_TYPICAL_FILES = ("MEMORY.md", "note.md")


def unread_memory(refusals: Iterable[Problem], layout: Layout) -> Iterator[Finding]:
    for refusal in refusals:
        path = refusal.file.rstrip("/")
        files = [path] if layout.lists(refusal.file) else [f"{path}/{name}" for name in _TYPICAL_FILES]
        if not REMEMBERED.isdisjoint(map(layout.role, files)):
            yield Finding(Rule.UNREADABLE, refusal.file, 1, refusal.message)
