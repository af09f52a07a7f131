"""Put the real text back where an edit has the `[forgotten]` mark, before the edit is written.

The app shows and stores that mark where a note on disk may still have the real text, which must not be overwritten.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace
from rapidfuzz.distance import Indel

from pmm_desktop.repair.lines import Lines, bare
from pmm_desktop.storage.redaction import MARK, Redaction
from pmm_desktop.storage.undo_log import FileEdit

#: A pair of a line as the app shows it, with marks, and the same line with its real text.
_RedactedLine = tuple[bytes, bytes]


def with_real_text(edits: Sequence[FileEdit], redaction: Redaction) -> list[FileEdit]:
    """Return `edits` with the real text in place of `[forgotten]` marks, so an edited or moved line keeps its words.

    The real text comes from the lines that these edits remove, so each `before` must hold the file's unredacted bytes.
    """
    if not redaction.lines:
        return list(edits)
    taken_out = Counter(_redacted_lines((edit.before for edit in edits), redaction))
    taken_out -= Counter(_redacted_lines((edit.after for edit in edits), redaction))
    sources = list(taken_out.elements())
    return [replace(edit, after=_revealed(edit.after, sources)) for edit in edits]


def as_on_disk(edit: FileEdit, found: bytes | None, redaction: Redaction) -> FileEdit:
    """Return an undo log's edit with the `[forgotten]` marks in its `before` replaced by the real text in `found`."""
    return replace(edit, before=_revealed(edit.before, _redacted_lines([found], redaction), by_likeness=False))


def _redacted_lines(files: Iterable[bytes | None], redaction: Redaction) -> list[_RedactedLine]:
    pairs = (zip(Lines.of(redaction.apply(data)).all, Lines.of(data).all, strict=True) for data in files if data)
    return [(bare(shown), bare(real)) for lines in pairs for shown, real in lines if shown != real]


def _revealed(data: bytes | None, sources: list[_RedactedLine], *, by_likeness: bool = True) -> bytes | None:
    """Replace each `[forgotten]` mark in a file's bytes with the real text. Each line of `sources` is used only once.

    Lines are matched exactly first and then, if `by_likeness`, by similarity.
    """
    if not data or not sources or MARK not in data:
        return data
    lines = Lines.of(data)
    for is_exact in (True, False) if by_likeness else (True,):
        for at, line in enumerate(lines.all):
            text = bare(line)
            fitting = [source for source in sources if source[0] == text or not is_exact] if MARK in text else []
            if fitting:
                source = max(fitting, key=lambda source: Indel.normalized_similarity(source[0], text))
                sources.remove(source)
                lines.all[at] = _filled(line, source)
    return lines.data


def _filled(line: bytes, source: _RedactedLine) -> bytes:
    shown, real = source
    found = re.fullmatch(b"(.+?)".join(map(re.escape, shown.split(MARK))), real)
    texts = iter(found.groups() if found else ())
    return re.sub(re.escape(MARK), lambda _: next(texts, MARK), line)
