"""Join neighbouring list items into one result, where they all fit a question about equally well."""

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
_LEAST_SHARE_OF_BEST = 0.75


def with_runs(index: TextIndex, weighed: list[Scored], exact: str) -> Iterator[Scored]:
    """Yield the search hits in `weighed` (best first), merging adjacent list items or table rows that score alike.

    An open task, an entry from an old revision, or an entry that contains the phrase `exact` is never merged.
    """
    left = {scored.row: scored for scored in weighed}

    @cache
    def is_joinable(row: int) -> bool:
        origin, entry = index.at(row)
        is_listed = entry.kind in (Kind.ITEM, Kind.ROW) and not origin.revision
        return is_listed and not is_open_task(entry.text) and exact not in flat(entry.text)

    def fits(row: int, least: float) -> bool:
        return row in left and left[row].score >= least and is_joinable(row)

    for scored in weighed:
        if scored.row in left and is_joinable(scored.row):
            scored.rows = _run_around(index, scored.row, partial(fits, least=_LEAST_SHARE_OF_BEST * scored.score))
            if len(scored.rows) > 1 and index.entry_at(opening := index.passage_of(scored.row).start).kind in CAPTIONS:
                left.pop(opening, None)
        if scored.row in left:
            yield scored
            for row in scored.rows:
                del left[row]


def _run_around(index: TextIndex, row: int, fits: Callable[[int], bool]) -> range:

    def depth(at: int) -> int:
        return depth_of(index.entry_at(at))

    passage = index.passage_of(row)
    start = min(takewhile(fits, range(row, passage.start - 1, -1)), key=lambda at: (depth(at), at))
    last = max(takewhile(lambda at: fits(at) and depth(at) >= depth(start), range(row, passage.stop)))
    return range(start, last + 1)


def as_one(entries: list[Entry]) -> Entry:
    """Join consecutive entries into one, with the blank lines between them, so that the text matches the file."""
    gaps = [later.line - earlier.line - earlier.text.count("\n") for earlier, later in pairwise(entries)]
    text = "".join("\n" * gap + entry.text for gap, entry in zip([0, *gaps], entries, strict=True))
    attributions = dict.fromkeys(name for entry in entries for name in entry.attributions)
    return replace(entries[0], text=text, attributions=tuple(attributions))
