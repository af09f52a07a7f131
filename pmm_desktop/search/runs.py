"""Where a question doesn't single out one item of a list, the items that it fits are one result."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise, takewhile

from msgspec.structs import replace

from pmm_desktop.search.index import TextIndex
from pmm_desktop.search.passages import depth_of
from pmm_desktop.search.scoring import Scored
from pmm_desktop.text.markup import is_open_task
from pmm_desktop.text.parsing.entry import CAPTIONS, Entry, Kind
from pmm_desktop.text.words import flat

#: An item fits as well as the best if it has this share of its score.
_AS_WELL = 0.75


def with_runs(index: TextIndex, weighed: list[Scored], exact: str) -> Iterator[Scored]:
    """The entries in the order given, with each run of items, and the heading over it, joined to its best item."""
    left = {its.row: its for its in weighed}

    @cache
    def is_joinable(row: int) -> bool:
        """A task that is open, and the text as typed, always stand alone."""
        origin, entry = index.at(row)
        is_listed = entry.kind in (Kind.ITEM, Kind.ROW) and not origin.revision
        return is_listed and not is_open_task(entry.text) and exact not in flat(entry.text)

    def fits(row: int, least: float) -> bool:
        return row in left and left[row].score >= least and is_joinable(row)

    for its in weighed:
        if its.row in left and is_joinable(its.row):
            its.rows = _run_around(index, its.row, partial(fits, least=_AS_WELL * its.score))
            if len(its.rows) > 1 and index.entry_at(opening := index.passage_of(its.row).start).kind in CAPTIONS:
                left.pop(opening, None)
        if its.row in left:
            yield its
            for row in its.rows:
                del left[row]


def _run_around(index: TextIndex, row: int, fits: Callable[[int], bool]) -> range:
    """It stays in one passage, and has no sub-item whose parent differs from that of its first item."""

    def depth(its: int) -> int:
        return depth_of(index.entry_at(its))

    passage = index.passage_of(row)
    start = min(takewhile(fits, range(row, passage.start - 1, -1)), key=lambda its: (depth(its), its))
    last = max(takewhile(lambda its: fits(its) and depth(its) >= depth(start), range(row, passage.stop)))
    return range(start, last + 1)


def as_one(entries: list[Entry]) -> Entry:
    """With the blank lines between them, so that the text is that of the file."""
    gaps = [later.line - earlier.line - earlier.text.count("\n") for earlier, later in pairwise(entries)]
    text = "".join("\n" * gap + entry.text for gap, entry in zip([0, *gaps], entries, strict=True))
    attributions = dict.fromkeys(name for entry in entries for name in entry.attributions)
    return replace(entries[0], text=text, attributions=tuple(attributions))
