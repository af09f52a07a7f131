"""The app shows and stores `[forgotten]` where a note may still have the real text. That mark must not replace it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace
from rapidfuzz.distance import Indel

from pmm_desktop.repair.lines import Lines, bare
from pmm_desktop.repair.repairs import FileEdit
from pmm_desktop.storage.redaction import MARK, Redaction

#: A line as the app shows it, and as it is.
_Hidden = tuple[bytes, bytes]


def with_real_text(edits: Sequence[FileEdit], redaction: Redaction) -> list[FileEdit]:
    """Edits whose marks stand for the forgotten text that they take out, wherever they put those. `before` is real."""
    if not redaction.lines:
        return list(edits)
    taken_out = Counter(_hidden_lines((edit.before for edit in edits), redaction))
    taken_out -= Counter(_hidden_lines((edit.after for edit in edits), redaction))
    sources = list(taken_out.elements())
    return [replace(edit, after=_revealed(edit.after, sources)) for edit in edits]


def as_on_disk(edit: FileEdit, found: bytes | None, redaction: Redaction) -> FileEdit:
    """An edit from the undo log, with the real text that the file has now in what it starts from."""
    return replace(edit, before=_revealed(edit.before, _hidden_lines([found], redaction), by_likeness=False))


def _hidden_lines(files: Iterable[bytes | None], redaction: Redaction) -> list[_Hidden]:
    pairs = (zip(Lines.of(redaction.apply(data)).all, Lines.of(data).all, strict=True) for data in files if data)
    return [(bare(shown), bare(real)) for lines in pairs for shown, real in lines if shown != real]


def _revealed(data: bytes | None, sources: list[_Hidden], *, by_likeness: bool = True) -> bytes | None:
    """Each source that is used is taken from the list."""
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


def _filled(line: bytes, source: _Hidden) -> bytes:
    shown, real = source
    found = re.fullmatch(b"(.+?)".join(map(re.escape, shown.split(MARK))), real)
    texts = iter(found.groups() if found else ())
    return re.sub(re.escape(MARK), lambda _: next(texts, MARK), line)
