"""Put entries of an old version back into today's: under the parents that they had, and among their neighbours."""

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
    """Where the entries go that `counterparts` has not found. Positions are among the old entries, or today's."""

    def __init__(self, old: FileVersion, now: FileVersion, counterparts: Counterparts, wanted: Collection[int]) -> None:
        self._old, self._now, self._counterparts, self._wanted = old, now, counterparts, wanted
        self._kept = counterparts.kept
        #: The wanted entries that are missing, and all that they need, in order.
        self.coming = sorted(self._with_parents(self._with_captions({at for at in wanted if at not in self._kept})))
        self._is_coming = set(self.coming)
        #: The lines of each entry that is coming, as deep in the outline as its new place is.
        self._lines: dict[int, list[bytes]] = {}

    def adoptions(self) -> list[Splice]:
        """Put back the parents whose children are still there, above those. The rest is placed after that."""
        groups: dict[int, list[int]] = {}
        for at in self.coming:
            if (
                self._old.outline.parents[at] not in self._is_coming
                and (position := self._first_orphan(at)) is not None
            ):
                groups.setdefault(position, [at])
        return self._splices(groups)

    def insertions(self, beside: Iterable[int] = ()) -> list[Splice]:
        """Put back all that is coming. The entries `beside` have a counterpart, and come back just above it."""
        old, groups = self._old.outline, defaultdict[int, list[int]](list)
        for at in beside:
            groups[self._kept[at]].append(at)
        placed = [pair for parent in self._parents_with_arrivals() for pair in self._placed_under(parent)]
        # Where a section ends along with the one around it, the inner one gets its entries first.
        for position, host, root in sorted(placed, key=lambda found: (found[0], -found[1], found[2])):
            family = [at for at in range(root, old.ends[root]) if at in self._is_coming and self._root_of(at) == root]
            self._fit_to(host, root, family)
            groups[position] += family
        return self._splices(groups)

    def with_splices(self, splices: list[Splice]) -> Lines:
        """Where the old file's last entry is the last again, the file ends as it did."""
        lines, last = self._now.lines.spliced(splices), len(self._old.entries) - 1
        old_end = self._taken(last) if last in self._is_coming else None
        has_old_end = old_end is not None and lines.all[-len(old_end) :] == old_end
        return replace(lines, ends_open=self._old.lines.ends_open) if has_old_end else lines

    def _with_captions(self, wanted: set[int]) -> set[int]:
        """Where all that a stretch said is wanted, its headings and comments come too."""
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
        """Today's entry that an old one goes under. Its own parent is there."""
        parent, kind = self._old.outline.parents[at], self._old.entries[at].kind
        if kind in LISTED and parent in self._counterparts.lead_ins:
            return self._counterparts.lead_ins[parent]
        if parent != TOP:
            return self._kept[parent]
        return TOP if kind is Kind.FRONT_MATTER else self._counterparts.hosts[TOP]

    def _parents_with_arrivals(self) -> set[int]:
        return {self._old.outline.parents[at] for at in self.coming} - self._is_coming

    def _placed_under(self, parent: int) -> Iterator[tuple[int, int, int]]:
        """For each of an old entry's children that is coming: the position that it goes before, its host, itself."""
        now = self._now.outline
        #: By host, the index among its children at which the next one would go.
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
        """Whether today's file does, and an old entry must come below that."""
        is_there = any(entry.kind is Kind.FRONT_MATTER for entry in self._now.entries[:1])
        return is_there and self._old.entries[at].kind is not Kind.FRONT_MATTER

    def _free_index(self, at: int, children: list[int], index: int, old_neighbour: int | None) -> int:
        """The nearest to `index` at which an entry takes none of today's under it, and comes under none of them."""
        blocks = self._now.outline.blocks
        block = self._block_among(at, children)
        while index < len(children) and block.holds(blocks[children[index]], is_next=not self._has_coming_children(at)):
            index += 1
        while index and children[index - 1] != old_neighbour:
            above = children[index - 1]
            if not blocks[above].holds(block, is_next=not self._now.outline.inside(above)):
                break
            index -= 1
        return index

    def _has_coming_children(self, at: int) -> bool:
        return any(child in self._is_coming for child in self._old.outline.children[at])

    def _block_among(self, at: int, children: list[int]) -> Block:
        """An old entry's block as it will be among some of today's entries."""
        block = self._old.outline.blocks[at]
        if block.is_heading:
            return replace(block, rank=min(block.rank + self._level_shift(at), DEEPEST_HEADING))
        return replace(block, indent=len(self._margin_for(at, children).expandtabs(4)))

    def _level_shift(self, at: int) -> int:
        """How much deeper the heading that an entry stood under is today."""
        parent, host = self._old.outline.parents[at], self._host_of(at)
        if TOP in (parent, host) or not (
            self._old.outline.blocks[parent].is_heading and self._now.outline.blocks[host].is_heading
        ):
            return 0
        return self._now.outline.blocks[host].rank - self._old.outline.blocks[parent].rank

    def _margin_for(self, at: int, siblings: list[int]) -> str:
        """An item is indented as today's items beside it are, or else as far inside its parent as it was."""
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
        """The position above which a lost parent would hold its own children again, and nothing else."""
        old, now, host = self._old.outline, self._now.outline, self._host_of(parent)
        if parent == old.title and self._counterparts.hosts.get(parent) == TOP:
            return int(self._starts_with_front_matter(parent))
        own = {self._counterparts.old_ids[at] for at in old.inside(parent)}
        scope = now.inside(host) if host != TOP else range(len(self._now.entries))
        places = (
            place
            for at in old.children[parent]
            for place in self._counterparts.places.get(self._counterparts.old_ids[at], ())
        )
        first = next((place for place in places if place in scope and place not in self._counterparts.taken), None)
        # Under another parent they have another meaning by now, which only the user may take from them.
        if first is None or (
            now.parents[first] != host and (parent not in self._wanted or now.parents[first] == first - 1)
        ):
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
