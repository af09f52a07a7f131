"""Forgotten text that a note has still, or again. The app doesn't show it, but the agent reads it."""

from collections.abc import Iterator
from contextlib import suppress

from pmm_desktop.health.finding import Finding, Rule
from pmm_desktop.parsing.text import readable
from pmm_desktop.storage.redaction import FORGOTTEN, Redaction
from pmm_desktop.vault.scan import read_bytes
from pmm_desktop.vault.working_tree import WorkingTree


def still_standing(tree: WorkingTree, redaction: Redaction) -> Iterator[Finding]:
    for path, document in tree.documents.items() if redaction.lines else ():
        if any(FORGOTTEN in entry.text for entry in document.entries):
            with suppress(OSError):  # It is reported as unreadable.
                data = readable(read_bytes(tree.listing.files[path].location))
                for line in dict.fromkeys(data.count(b"\n", 0, place.start) + 1 for place in redaction.places_in(data)):
                    yield Finding(Rule.FORGOTTEN, path, line, f"Text that the app shows as {FORGOTTEN} is still here.")
