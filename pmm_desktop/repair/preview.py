"""Preview a repair's edits to files as a line diff: for the window, or as a patch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import zip_longest

from pmm_desktop.changes.change_list import Mark, word_diff
from pmm_desktop.changes.comparison import Comparison, Pair, Stretch
from pmm_desktop.credentials.mask import UNMASKED, Mask
from pmm_desktop.repair.lines import lines_of
from pmm_desktop.storage.undo_log import FileEdit
from pmm_desktop.text.alignment import differences
from pmm_desktop.text.decoding import readable, to_text
from pmm_desktop.text.phrasing import shorten

#: The preview is limited in size because Qt lays a table out on the UI thread.
_MOST_ROWS = 300
_LONGEST_LINE = 2000
#: Unchanged lines around a change: in the window, and in a patch.
_CONTEXT = 2
_PATCH_CONTEXT = 3


def comparison_of(edits: Sequence[FileEdit], mask: Mask, moves: Mapping[str, str] | None = None) -> Comparison:
    """Compare each file before and after. `moves` has the old path of each moved note, by its new path."""
    moves, before = moves or {}, {edit.path: edit.before for edit in edits}
    stretches, room, more = [], _MOST_ROWS, 0
    for edit in (edit for edit in edits if edit.path not in moves.values()):
        origin = moves.get(edit.path, edit.path)
        old, new = _lines(before.get(origin), mask), _lines(edit.after, mask)
        fate = "new note" if edit.before is None else "deleted" if edit.after is None else ""
        runs = _near_each_other(differences(old, new), _CONTEXT)
        if origin != edit.path:
            stretches.append(Stretch(origin, f"moves to {edit.path}", []))
        elif fate and not runs:
            stretches.append(Stretch(edit.path, fate, []))
        for run in runs:
            rows = list(_rows(old, new, run))
            if room > 0:
                caption = fate if fate and origin == edit.path else f"line {run[0][0].start + 1:,}"
                stretches.append(Stretch(edit.path, caption, [_pair(*row) for row in rows[:room]]))
            more, room = more + max(0, len(rows) - max(room, 0)), room - len(rows)
    return Comparison(stretches, more)


def pairs_of(old: str, new: str) -> list[Pair]:
    """Compare two short texts whole, leaving out only the unchanged lines that are blank or far from any change."""
    before, after = lines_of(old), lines_of(new)
    runs = _near_each_other(differences(before, after), _CONTEXT)
    rows = (row for run in runs for row in _rows(before, after, run))
    return [_pair(old, new) for old, new in rows if old != new or (old and old.strip())]


def patch_of(edits: Iterable[FileEdit]) -> str:
    """Return the edits in the format of `diff -u`. difflib would take quadratic time on a long file."""
    return "\n".join(line for edit in edits for line in _patch(edit))


def _patch(edit: FileEdit) -> Iterator[str]:
    old, new = _lines(edit.before, UNMASKED), _lines(edit.after, UNMASKED)
    runs = _near_each_other(differences(old, new), _PATCH_CONTEXT)
    yield from (f"--- {edit.path}", f"+++ {edit.path}") if runs else ()
    for run in runs:
        above, below = min(_PATCH_CONTEXT, run[0][0].start), min(_PATCH_CONTEXT, len(old) - run[-1][0].stop)
        was, now = (range(run[0][side].start - above, run[-1][side].stop + below) for side in (0, 1))
        yield f"@@ -{_hunk_range(was)} +{_hunk_range(now)} @@"
        at = was.start
        for gone, came in run:
            yield from (f" {line}" for line in old[at : gone.start])
            yield from (f"-{line}" for line in old[gone.start : gone.stop])
            yield from (f"+{line}" for line in new[came.start : came.stop])
            at = gone.stop
        yield from (f" {line}" for line in old[at : was.stop])


def _hunk_range(lines: range) -> str:
    return str(lines.start + 1) if len(lines) == 1 else f"{lines.start + bool(lines)},{len(lines)}"


def _lines(data: bytes | None, mask: Mask) -> list[str]:
    return mask.text(to_text(text)).removesuffix("\n").split("\n") if (text := readable(data or b"")) else []


def _near_each_other(found: list[tuple[range, range]], context: int) -> list[list[tuple[range, range]]]:
    runs: list[list[tuple[range, range]]] = []
    for gone, came in found:
        if not runs or gone.start - runs[-1][-1][0].stop > 2 * context:
            runs.append([])
        runs[-1].append((gone, came))
    return runs


def _rows(old: list[str], new: list[str], run: list[tuple[range, range]]) -> Iterator[tuple[str | None, str | None]]:
    at = max(0, run[0][0].start - _CONTEXT)
    for gone, came in run:
        yield from ((line, line) for line in old[at : gone.start])
        yield from zip_longest(old[gone.start : gone.stop], new[came.start : came.stop])
        at = gone.stop
    yield from ((line, line) for line in old[at : at + _CONTEXT])


def _pair(old: str | None, new: str | None) -> Pair:
    if old == new:
        context = _styled("quiet", shorten(old or " ", 160))
        return Pair(context, context)
    if old is None or new is None:
        # A new line is shown whole, since the user approves all of it.
        return (
            Pair(_styled("", shorten(old or " ", _LONGEST_LINE)), "")
            if new is None
            else Pair("", _styled("", new or " "))
        )
    pieces = word_diff(old, new)
    left = "".join(_styled("old" if mark is Mark.REMOVED else "", text) for mark, text in pieces if mark != Mark.ADDED)
    right = "".join(_styled("new" if mark is Mark.ADDED else "", text) for mark, text in pieces if mark != Mark.REMOVED)
    return Pair(left, right)


def _styled(style: str, text: str) -> str:
    return f'<span class="{style}" style="white-space: pre-wrap">{escape(text)}</span>'
