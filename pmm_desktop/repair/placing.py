"""Put entries of an old version back into today's, among the neighbours that they had."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import groupby, pairwise, takewhile

from msgspec.structs import replace

from pmm_desktop.history.closest import closest_pairs
from pmm_desktop.parsing.alignment import matching
from pmm_desktop.parsing.entry import CAPTIONS, ROWS, Entry, Kind
from pmm_desktop.parsing.headings import titles_above
from pmm_desktop.parsing.identity import entry_id
from pmm_desktop.parsing.outline import end_of, indent_of, level_of
from pmm_desktop.parsing.words import words
from pmm_desktop.repair.lines import Lines, Splice, bare
from pmm_desktop.repair.version import FileVersion

#: The share of words that a neighbour must have kept to be known again.
SAME_ENTRY = 0.5
#: These follow each other with no blank line.
_LISTED = ROWS | {Kind.ITEM, Kind.TABLE_HEAD, Kind.RELATIONSHIP}


def with_restored(now: FileVersion, old: FileVersion, wanted: Collection[int]) -> Lines:
    """`wanted` are positions among the old entries. One that is there already is not put in twice."""
    return _Placing(now, old, set(wanted)).result()


class _Placing:
    def __init__(self, now: FileVersion, old: FileVersion, wanted: set[int]) -> None:
        self._now, self._old = now, old
        #: For each old entry that is still there, edited or not, its position now.
        self._kept = _counterparts(old.entries, now.entries, wanted)
        self._old_heads, self._new_heads = _headings(old.entries), _headings(now.entries)
        self._wanted = self._with_captions(wanted - self._kept.keys())

    def result(self) -> Lines:
        #: By the position of today's entry that they go before.
        groups: dict[int, list[int]] = defaultdict(list)
        position = self._top()
        for at, entry in enumerate(self._old.entries):
            if at in self._wanted:
                position = self._advanced(position, at, entry)
                groups[position].append(at)
            elif self._is_anchor(at):
                position = self._kept[at] + 1
        lines = self._now.lines.spliced(self._splice(position, group) for position, group in groups.items())
        last_group = groups.get(len(self._now.entries), [])
        has_old_end = len(self._old.entries) - 1 in last_group
        return replace(lines, ends_open=self._old.lines.ends_open) if has_old_end else lines

    def _top(self) -> int:
        """Below today's front matter, and below a title that the old version didn't have."""
        known, coming = set(self._kept.values()), {_top_part(self._old.entries[at]) for at in self._wanted}
        parts = [_top_part(entry) if at not in known else None for at, entry in enumerate(self._now.entries[:2])]
        return len(list(takewhile(lambda part: part and part not in coming, parts)))

    def _is_anchor(self, at: int) -> bool:
        """Whether an old entry is still there to place others by. Not if it has moved under another heading."""
        if at not in self._kept or level_of(self._old.entries[at]):
            return at in self._kept
        old, new = self._old_heads[at], self._new_heads[self._kept[at]]
        return old not in self._kept or self._kept[old] == new

    def _advanced(self, position: int, at: int, entry: Entry) -> int:
        """Past what has since been added to the section or the item above, which must not come under this entry."""
        entries, level = self._now.entries, level_of(entry)
        if level == 1 and not any(level_of(other) == 1 for other in entries) and at <= 1:
            return position  # The file's title, under which all of it may come.
        own = {self._kept.get(inside) for inside in range(at, end_of(self._old.entries, at))}
        while position < len(entries) and position not in own:
            other = entries[position]
            if 0 < level_of(other) <= level if level else indent_of(other) <= indent_of(entry):
                break
            position += 1
        return position

    def _with_captions(self, wanted: set[int]) -> set[int]:
        """With the headings and table heads that they need, and all else that went with a whole stretch."""
        entries, found = self._old.entries, set(wanted)
        for _, run in groupby(range(len(entries)), key=self._kept.__contains__):
            stretch = set(run)
            said = {at for at in stretch if entries[at].kind not in (*CAPTIONS, Kind.TEMPLATE)}
            if said and said <= wanted:
                found |= stretch
        for at in wanted:
            if entries[at].kind in ROWS:
                found.add(next((head for head in range(at, -1, -1) if entries[head].kind is Kind.TABLE_HEAD), at))
            above = self._old_heads[at]
            while above is not None and above not in self._kept:
                found.add(above)
                above = self._old_heads[above]
        return found - self._kept.keys()

    def _splice(self, position: int, group: list[int]) -> Splice:
        """The gap at the position stays whole, on one side of the entries or the other."""
        gap, body = self._now.gap_before(position), self._taken(self._old.span(group[0], group[0]))
        for previous, at in pairwise(group):
            body += self._gap(at) or self._gap(previous + 1)
            body += self._taken(self._old.span(at, at))
        there = self._now.lines.all[gap.start : gap.stop]
        before, after = self._lead(group[0], position), self._trail(group[-1], position, there)
        if not _same(there, after) and _same(there[: len(before)], before):
            before, after = there[: len(before)], there[len(before) :] or after
        else:
            after = there or after
        return Splice(gap.start, gap.stop, [*before, *body, *after])

    def _lead(self, first: int, position: int) -> list[bytes]:
        """What must stand between today's entry above a position and an old one."""
        if not position:
            return self._gap(0)
        if self._kept.get(first - 1) == position - 1 or self._gap(first):
            return self._gap(first)
        above, heading = self._now.entries[position - 1], self._old_heads[first]
        if level_of(above) and heading is not None:
            return self._gap(heading + 1)
        is_one_list = above.kind in _LISTED and self._old.entries[first].kind in _LISTED
        return [] if is_one_list else self._gap(1) or self._now.lines.written([""])

    def _trail(self, last: int, position: int, there: list[bytes]) -> list[bytes]:
        """What must stand between an old entry and today's at a position."""
        old, now = self._old.entries, self._now.entries
        as_it_was = self._gap(last + 1)
        if position == len(now):
            return as_it_was if last + 1 == len(old) else []
        if self._kept.get(last + 1) == position:
            return as_it_was
        if old[last].kind in _LISTED and now[position].kind in _LISTED - {Kind.TABLE_HEAD}:
            return []
        return there or as_it_was or self._gap(last) or self._now.lines.written([""])

    def _gap(self, at: int) -> list[bytes]:
        """The one above an old entry."""
        return self._taken(self._old.gap_before(at))

    def _taken(self, lines: range) -> list[bytes]:
        return self._now.lines.taken_from(self._old.lines, lines.start, lines.stop)


def _counterparts(old: list[Entry], now: list[Entry], wanted: set[int]) -> dict[int, int]:
    """For each old entry that is still there, its position now. One that is `wanted` must have its very text."""
    keys = [[(entry_id(entry), titles_above(entry)) for entry in side] for side in (old, now)]
    kept = matching(*keys)

    def unmatched() -> tuple[list[int], list[int]]:
        taken = set(kept.values())
        return [at for at in range(len(old)) if at not in kept], [at for at in range(len(now)) if at not in taken]

    def pair_by(key: Callable[[tuple[int, tuple[str, ...]]], object]) -> None:
        gone, came = unmatched()
        waiting = defaultdict(list)
        for at in reversed(came):
            waiting[key(keys[1][at])].append(at)
        kept.update({at: found.pop() for at in gone if (found := waiting[key(keys[0][at])])})

    pair_by(lambda key: key)
    pair_by(lambda key: key[0])
    gone, came = unmatched()
    # A heading stands or falls with its entries. Alike as two may be, "Phase 1" is not "Phase 2".
    emptied = {at for at in gone if level_of(old[at]) and kept.keys().isdisjoint(range(at, end_of(old, at)))}
    gone = [at for at in gone if at not in wanted and at not in emptied]
    pairs = closest_pairs(
        _words(old, gone), _words(now, came), SAME_ENTRY, lambda a, b, _: old[gone[a]].kind is now[came[b]].kind
    )
    kept |= {gone[before]: came[after] for before, after in pairs}
    # One that was renamed is known by the entries under it.
    old_heads, new_heads, taken = _headings(old), _headings(now), set(kept.values())
    for before, after in sorted(kept.items()):
        was, has = old_heads[before], new_heads[after]
        if was is not None and has is not None and was not in kept and has not in taken and was not in wanted:
            kept[was] = has
            taken.add(has)
    return kept


def _top_part(entry: Entry) -> Kind | None:
    """Its kind, if it is front matter or a title."""
    return entry.kind if entry.kind is Kind.FRONT_MATTER or level_of(entry) == 1 else None


def _headings(entries: list[Entry]) -> list[int | None]:
    """For each entry, the position of the heading that it stands under."""
    above: list[int] = []
    found: list[int | None] = []
    for at, entry in enumerate(entries):
        level = level_of(entry)
        while level and above and level_of(entries[above[-1]]) >= level:
            above.pop()
        found.append(above[-1] if above else None)
        above += [at] if level else []
    return found


def _words(entries: list[Entry], positions: Iterable[int]) -> list[list[str]]:
    return [words(entries[at].text[:2000]) for at in positions]


def _same(one: list[bytes], other: list[bytes]) -> bool:
    return list(map(bare, one)) == list(map(bare, other))
