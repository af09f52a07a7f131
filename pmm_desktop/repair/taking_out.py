"""Plan removing a text from a note: replace it with `[removed]`, and delete any entry that had nothing else."""

from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.editing import REMOVED, without
from pmm_desktop.repair.text_pattern import TextPattern, open_markup
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.storage.redaction import marked
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.markup import without_marker
from pmm_desktop.text.mending import as_utf8, salvaged
from pmm_desktop.text.parsing.front_matter import front_matter_end
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.words import words

#: In front matter, square brackets would begin a list.
_REMOVED_FROM_YAML = "(removed)"


def take_out(draft: Draft, path: str, pattern: TextPattern) -> list[Passage]:
    """Replace a text with `[removed]` in a note of `draft`, delete entries left empty, and return the matches found."""
    data = as_utf8(draft.data(path) or b"")
    text = data.decode(errors="surrogateescape")
    whole = to_text(data)
    front_matter_lines = whole.count("\n", 0, front_matter_end(whole))
    copies, parts, at, line = list[Passage](), list[bytes](), 0, 1
    for place in pattern.places_in(text):
        above, found = _bytes(text[at : place.start]), _bytes(text[place])
        line += _line_breaks(above)
        copies.append(Passage(path, line, text=text[place]))
        mark = _REMOVED_FROM_YAML if line <= front_matter_lines else REMOVED
        # Bold that began inside the text still ends, and a row keeps its cells.
        cells = "" if _line_breaks(found) else f" | {mark}" * text[place].count(" | ")
        parts += [above, marked(found, mark.encode()), f"{cells}{open_markup(text[place])}".encode()]
        at, line = place.stop, copies[-1].last_line
    if copies:
        draft.put(path, data := b"".join([*parts, _bytes(text[at:])]))
        if salvaged(data) == data:
            draft.put(path, _without_emptied(draft.version(path), copies))
    return copies


def _without_emptied(now: FileVersion, copies: list[Passage]) -> bytes:
    """Return the file without the entries in `copies` that now say only `[removed]`, unless a child entry stays."""
    touched = {at for copy in copies for at in now.positions_in(range(copy.line - 1, copy.last_line))}
    emptied = {at for at in touched if not words(without_marker(now.entries[at].text).replace(REMOVED, ""))}
    return now.lines.spliced(without(now, {at for at in emptied if emptied.issuperset(now.outline.inside(at))})).data


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _line_breaks(data: bytes) -> int:
    return data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")
