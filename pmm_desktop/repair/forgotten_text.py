"""Find text that the user asked to forget, but that a note still contains. The app hides it, but the agent reads it."""

from contextlib import suppress

from pmm_desktop.files.scan import read_bytes
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.storage.redaction import FORGOTTEN, Redaction
from pmm_desktop.text.markup import bare_words, plain
from pmm_desktop.text.mending import as_utf8


def forgotten_in(path: str, tree: WorkingTree, redaction: Redaction) -> dict[int, str]:
    """Map line numbers to text that the user asked to forget but the note still has, in any letter case or markup."""
    entries, found = tree.documents[path].entries, dict[int, str]()
    for entry in entries:
        for form in (plain(entry.text).encode(), bare_words(entry.text).encode()):
            for place in redaction.places_in(form):
                found[entry.line] = _whole_words(form, place)
    if any(FORGOTTEN in entry.text for entry in entries):
        with suppress(OSError):  # It is reported as unreadable.
            data = as_utf8(read_bytes(tree.listing.files[path].location))
            found |= {data.count(b"\n", 0, at.start) + 1: _whole_words(data, at) for at in redaction.places_in(data)}
    return dict(sorted(found.items()))


def _whole_words(data: bytes, place: slice) -> str:
    """Return the forgotten text `data[place]`, widened to whole words. Release 1.0 let users forget part of a word."""
    start, stop = place.start, place.stop
    while start and data[start - 1 : start + 1].isalnum():
        start -= 1
    while stop < len(data) and data[stop - 1 : stop + 1].isalnum():
        stop += 1
    return data[start:stop].decode(errors="replace")
