"""Put removed entries back into a file's current version, under their old headings and next to their old neighbours."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

from msgspec.structs import replace

from pmm_desktop.history.change_log import IDS_OF_A_MARK
from pmm_desktop.repair.counterparts import Counterparts
from pmm_desktop.repair.lines import Lines, Splice
from pmm_desktop.repair.outline import DEEPEST_HEADING, LEAST_NESTING, LISTED, TOP, Block, margin_of
from pmm_desktop.repair.spacing import Spacing
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.text.parsing.entry import CAPTIONS, Entry, Kind

_HEADING_MARKS = re.compile(rb"#{1,6}(?= )")


class Placing:
    """Works out where to put removed entries back in a file. `wanted` has their indexes in the file's `old` version."""

    def __init__(self, old: FileVersion, now: FileVersion, counterparts: Counterparts, wanted: Collection[int]) -> None:
        self._old, self._now, self._counterparts, self._wanted = old, now, counterparts, wanted
        self._kept = counterparts.kept
        #: The old positions of the entries to insert: the missing wanted ones, with their missing parents.
        self.coming = sorted(self._with_parents(self._with_captions({at for at in wanted if at not in self._kept})))
        self._is_coming = set(self.coming)
        #: The lines of each entry to insert, with indents and heading levels adjusted to its new place.
        self._lines: dict[int, list[bytes]] = {}

    def adoptions(self) -> list[Splice]:
        """Return edits to apply before `insertions`: they restore parents, like headings, over surviving children."""
        groups: dict[int, list[int]] = {}
        for at in self.coming:
            is_root = self._old.outline.parents[at] not in self._is_coming
            if is_root and (position := self._first_orphan(at)) is not None:
                groups.setdefault(position, [at])
        return self._splices(groups)

    def insertions(self, beside: Iterable[int] = ()) -> list[Splice]:
        """Return edits that put the removed entries back into the file, with any missing parents such as headings.

        `beside` has the indexes of old entries that were reworded. Each is put back just above its new wording.
        """
        old, groups = self._old.outline, defaultdict[int, list[int]](list)
        for at in beside:
            groups[self._kept[at]].append(at)
        parents = {old.parents[at] for at in self.coming} - self._is_coming
        placed = [place for parent in parents for place in self._placed_under(parent)]
        # Where a section ends along with the one around it, the inner one gets its entries first.
        for position, host, root in sorted(placed, key=lambda found: (found[0], -found[1], found[2])):
            family = [at for at in range(root, old.ends[root]) if at in self._is_coming and self._root_of(at) == root]
            self._fit_to(host, root, family)
            groups[position] += family
        return self._splices(groups)

    def with_splices(self, splices: list[Splice]) -> Lines:
        """Return the file's lines after the edits. If they restore its old ending, the final newline is as it was."""
        lines, last = self._now.lines.spliced(splices), len(self._old.entries) - 1
        old_end = self._taken(last) if last in self._is_coming else None
        has_old_end = old_end is not None and lines.all[-len(old_end) :] == old_end
        return replace(lines, ends_open=self._old.lines.ends_open) if has_old_end else lines

    def _with_captions(self, wanted: set[int]) -> set[int]:
        """Return `wanted` (indexes of entries to restore) plus the headings and the like that were removed with them.

        If all the content in a run of consecutive removed entries is wanted, the run's headings, table headers,
        comments and template text are added. An entry that is only the marker for forgotten text is never added.
        """
        entries, found = self._old.entries, set(wanted)
        marks = {at for at, id_ in enumerate(self._counterparts.old_ids) if id_ in IDS_OF_A_MARK}
        for _, run in groupby(range(len(entries)), key=self._kept.__contains__):
            stretch = set(run)
            said = {at for at in stretch - marks if entries[at].kind not in (*CAPTIONS, Kind.TEMPLATE)}
            if said and said <= wanted:
                found |= stretch - marks
        return found

    def _with_parents(self, wanted: set[int]) -> set[int]:
        found = set(wanted)
        for at in wanted:
            for parent in self._old.outline.ancestors(at):
                if parent in self._kept or parent in found:
                    break
                found.add(parent)
        return found

    def _root_of(self, at: int) -> int:
        while (parent := self._old.outline.parents[at]) in self._is_coming:
            at = parent
        return at

    def _host_of(self, at: int) -> int:
        """Return the index of the current entry to restore old entry `at` under, or `TOP`. Its parent must survive."""
        parent, kind = self._old.outline.parents[at], self._old.entries[at].kind
        if kind in LISTED and parent in self._counterparts.lead_ins:
            return self._counterparts.lead_ins[parent]
        if parent != TOP:
            return self._kept[parent]
        return TOP if kind is Kind.FRONT_MATTER else self._counterparts.hosts[TOP]

    def _placed_under(self, parent: int) -> Iterator[tuple[int, int, int]]:
        """Yield where to restore each removed child of the old entry `parent`.

        Each result has three entry indexes: (where to insert, the parent in the current file, the child in the old).
        """
        now = self._now.outline
        #: By new parent, the index among its children at which the next entry would go.
        indexes: dict[int, int] = defaultdict(int)
        index_of: dict[int, int] = {}
        previous = TOP
        for at in self._old.outline.children[parent]:
            host = self._host_of(at)
            children = now.children[host]
            if host not in indexes:
                index_of |= {child: index for index, child in enumerate(children)}
                indexes[host] = int(host == TOP and self._starts_with_front_matter(at))
            if at in self._is_coming:
                if host == TOP and now.title is not None and self._old.outline.blocks[at].is_heading:
                    indexes[host] = len(children)  # Today's title stays on top.
                index = self._free_index(at, children, indexes[host], self._kept.get(previous))
                end = now.ends[host] if host != TOP else len(self._now.entries)
                indexes[host] = index
                yield children[index] if index < len(children) else end, host, at
            elif at in self._kept and now.parents[self._kept[at]] == host:
                indexes[host] = index_of[self._kept[at]] + 1
            previous = at

    def _starts_with_front_matter(self, at: int) -> bool:
        is_there = any(entry.kind is Kind.FRONT_MATTER for entry in self._now.entries[:1])
        return is_there and self._old.entries[at].kind is not Kind.FRONT_MATTER

    def _free_index(self, at: int, children: list[int], index: int, old_neighbour: int | None) -> int:
        """Return where among its new siblings, `children`, to restore old entry `at` without nesting entries wrongly.

        Starting at `index`, move until it wouldn't become the next entry's parent or an unrelated entry's child.
        """
        blocks = self._now.outline.blocks
        block = self._block_among(at, children)
        has_children = not self._is_coming.isdisjoint(self._old.outline.children[at])
        while index < len(children) and block.holds(blocks[children[index]], is_next=not has_children):
            index += 1
        while index and children[index - 1] != old_neighbour:
            above = children[index - 1]
            if not blocks[above].holds(block, is_next=not self._now.outline.inside(above)):
                break
            index -= 1
        return index

    def _block_among(self, at: int, children: list[int]) -> Block:
        block = self._old.outline.blocks[at]
        if block.is_heading:
            return replace(block, rank=min(block.rank + self._level_shift(at), DEEPEST_HEADING))
        return replace(block, indent=len(self._margin_for(at, children).expandtabs(4)))

    def _level_shift(self, at: int) -> int:
        parent, host = self._old.outline.parents[at], self._host_of(at)
        if TOP in (parent, host):
            return 0
        old, now = self._old.outline.blocks[parent], self._now.outline.blocks[host]
        return now.rank - old.rank if old.is_heading and now.is_heading else 0

    def _margin_for(self, at: int, siblings: list[int]) -> str:
        """Return the indent to restore old entry `at` with: its old one, adjusted if it goes under a list item."""
        old, now = self._old, self._now
        own, parent, host = margin_of(old.entries[at]), old.outline.parents[at], self._host_of(at)
        if TOP in (parent, host) or now.entries[host].kind is not Kind.ITEM:
            return own
        # A numbered item needs its children further in than a bullet does.
        growth = _marker_width(now.entries[host]) - _marker_width(old.entries[parent])
        for sibling in siblings[:1]:
            differs = abs(now.outline.blocks[sibling].indent - old.outline.blocks[at].indent) >= LEAST_NESTING
            return margin_of(now.entries[sibling]) if differs or growth else own
        return margin_of(now.entries[host]) + own.removeprefix(margin_of(old.entries[parent])) + " " * growth

    def _fit_to(self, host: int, root: int, family: list[int]) -> None:
        shift, was = self._level_shift(root), margin_of(self._old.entries[root]).encode()
        margin = self._margin_for(root, self._now.outline.children[host]).encode()
        for at in family:
            lines = [margin + line.removeprefix(was) if line.strip() else line for line in self._taken(at)]
            if shift and self._old.outline.blocks[at].is_heading and (marks := _HEADING_MARKS.match(lines[0])):
                lines[0] = b"#" * min(len(marks[0]) + shift, DEEPEST_HEADING) + lines[0][marks.end() :]
            self._lines[at] = lines if shift or margin != was else self._taken(at)

    def _first_orphan(self, parent: int) -> int | None:
        """Return the entry index at which to restore a removed `parent`, such as a heading, above its old children.

        Return None if no child is left, or if inserting it there would nest any entry wrongly.
        """
        old, now, host = self._old.outline, self._now.outline, self._host_of(parent)
        if parent == old.title and self._counterparts.hosts.get(parent) == TOP:
            return int(self._starts_with_front_matter(parent))
        own = {self._counterparts.old_ids[at] for at in old.inside(parent)}
        scope = now.inside(host) if host != TOP else range(len(self._now.entries))
        counterparts = self._counterparts
        places = (
            place for at in old.children[parent] for place in counterparts.places.get(counterparts.old_ids[at], ())
        )
        first = next((place for place in places if place in scope and place not in self._counterparts.taken), None)
        if first is None:
            return None
        # Under another parent the children have another meaning by now, which only the user may change.
        if now.parents[first] != host and (parent not in self._wanted or now.parents[first] == first - 1):
            return None
        block, at = old.blocks[parent], first
        if any(now.blocks[above].holds(block) for above in now.ancestors(first) if above in scope):
            return None
        while at < scope.stop and block.holds(now.blocks[at], is_next=at == first):
            if self._counterparts.new_ids[at] not in own or at in self._counterparts.taken:
                return None
            at = now.ends[at]
        return first if at > first else None

    def _splices(self, groups: dict[int, list[int]]) -> list[Splice]:
        spacing = Spacing(self._old, self._now, self._kept)
        return [
            spacing.splice(position, {at: self._lines.get(at) or self._taken(at) for at in group})
            for position, group in groups.items()
        ]

    def _taken(self, at: int) -> list[bytes]:
        span = self._old.span(at, at)
        return self._now.lines.taken_from(self._old.lines, span.start, span.stop)


def _marker_width(item: Entry) -> int:
    return len(item.text.split(maxsplit=1)[0])
