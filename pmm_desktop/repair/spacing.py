"""Choose the blank lines and `---` lines around restored entries, so undoing a removal restores the exact bytes."""

from collections.abc import Mapping
from itertools import pairwise

from pmm_desktop.repair.lines import Splice, bare
from pmm_desktop.repair.outline import LISTED, TOP
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.text.parsing.entry import Kind


class Spacing:
    def __init__(self, old: FileVersion, now: FileVersion, kept: Mapping[int, int]) -> None:
        """Prepare to restore `old` entries into `now`. `kept` maps surviving entries' old positions to current ones."""
        self._old, self._now, self._kept = old, now, kept

    def splice(self, position: int, entries: Mapping[int, list[bytes]]) -> Splice:
        """Return the line edit that restores old entries, suitably spaced, before today's entry at `position`.

        `entries` maps each entry's position in the old file to its lines. Blank lines at the insertion point are kept.
        """
        group, gap = list(entries), self._now.gap_before(position)
        body = list(entries[group[0]])
        for previous, at in pairwise(group):
            body += [*self._between(previous, at), *entries[at]]
        there = self._now.lines.all[gap.start : gap.stop]
        before, after = self._separator_above(group[0], position), self._separator_below(group[-1], position, there)
        if not _same(there, after) and _same(there[: len(before)], before):
            before, after = there[: len(before)], there[len(before) :] or after
        else:
            after = there or after
        return Splice(gap.start, gap.stop, [*before, *body, *after])

    def _between(self, previous: int, at: int) -> list[bytes]:
        if at == previous + 1 or self._gap(at):
            return self._gap(at)
        return [] if self._is_listed(previous) and self._is_listed(at) else self._gap(previous + 1)

    def _separator_above(self, first: int, position: int) -> list[bytes]:
        if not position:
            return self._gap(0)
        if self._kept.get(first - 1) == position - 1 or (first and self._gap(first)):
            return self._gap(first)
        parent = self._old.outline.parents[first]
        if parent != TOP and self._kept.get(parent) == position - 1:
            return self._gap(parent + 1)
        if self._now.entries[position - 1].kind in LISTED and self._is_listed(first):
            return []
        return self._gap(1) or self._now.lines.written([""])

    def _separator_below(self, last: int, position: int, there: list[bytes]) -> list[bytes]:
        old, now = self._old.entries, self._now.entries
        as_it_was = self._gap(last + 1)
        if position == len(now):
            return as_it_was if last + 1 == len(old) else []
        if last + 1 < len(old) and old[last + 1].key == now[position].key:
            return as_it_was
        if old[last].kind in LISTED and now[position].kind in LISTED - {Kind.TABLE_HEAD}:
            is_same_list = (old[last].kind is Kind.ITEM) == (now[position].kind is Kind.ITEM)
            return [] if is_same_list else self._now.lines.written([""])
        return there or as_it_was or self._gap(last) or self._now.lines.written([""])

    def _is_listed(self, at: int) -> bool:
        return self._old.entries[at].kind in LISTED - {Kind.TABLE_HEAD}

    def _gap(self, at: int) -> list[bytes]:
        lines = self._old.gap_before(at)
        return self._now.lines.taken_from(self._old.lines, lines.start, lines.stop)


def _same(one: list[bytes], other: list[bytes]) -> bool:
    return list(map(bare, one)) == list(map(bare, other))
