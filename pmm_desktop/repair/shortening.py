"""Plan the shortening of index lines. The note that a line leads to takes in what the line said."""

from collections.abc import Sequence

from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.editing import positions_of
from pmm_desktop.repair.lines import Splice, bare
from pmm_desktop.repair.links import links_in, moved_lines, unlinked
from pmm_desktop.repair.repairs import ShortLine
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.phrasing import count
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.words import flat

#: What stands between a link and its description, or between two clauses.
SEPARATORS = " \n—–-:：,，;；.。、"
#: Under the last heading of the note, the text would take on that heading's meaning.
_OWN_SECTION = "From the index"


def shorten_index_lines(draft: Draft, lines: Sequence[ShortLine]) -> str:
    index, splices = draft.version(lines[0].place.file), []
    for line, at in zip(lines, positions_of(draft, index, [line.place for line in lines]), strict=True):
        span, note = index.span(at, at), draft.version(line.note)
        if not _has(note, line.place.text.removeprefix(line.text)):
            _append(draft, note, moved_lines(draft.root, index, span, note.path))
        splices.append(Splice(span.start, span.stop, index.lines.written(line.text.split("\n"))))
    draft.put(index.path, index.lines.spliced(splices).data)
    return f"Shortened {count(len(lines), 'line')} of {index.path}"


def _has(note: FileVersion, text: str) -> bool:
    """Whether a note says `text`. Plain text hides where a link leads, so a text with a link never counts as said."""
    wanted = flat(plain_text(text)).strip(SEPARATORS)
    return "](" not in text and wanted in flat(plain_text(to_text(note.lines.data)))


def _append(draft: Draft, note: FileVersion, index_line: list[bytes]) -> None:
    """Add the whole line without its link, since the lost part may make no sense without the rest."""
    first, *rest = (bare(line).decode(errors="surrogateescape") for line in index_line)
    lines = [unlinked(first, links_in(first)[0]), *rest]
    if not note.entries or note.entries[-1].section != _OWN_SECTION:
        lines = [""] * bool(note.entries) + [f"## {_OWN_SECTION}", "", *lines]
    added = [line.encode(errors="surrogateescape") + note.lines.line_end for line in lines]
    end = note.gap_before(len(note.entries)).start
    draft.put(note.path, note.lines.spliced([Splice(end, end, added)]).data)
