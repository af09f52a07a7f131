"""Match the entries of a file's old version with today's, comparing children of matching parents (such as headings)."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping

from msgspec import Struct

from pmm_desktop.changes.events import grouped
from pmm_desktop.history.closest import closest_pairs
from pmm_desktop.history.pairing import DISTINCTIVE_WORDS
from pmm_desktop.repair.likeness import Likeness, Shared, field_likeness, label_of, likeness, stems, title_likeness
from pmm_desktop.repair.outline import LISTED, TOP
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.text.alignment import matching
from pmm_desktop.text.cues import without_negations
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.parsing.identity import entry_id, short_id
from pmm_desktop.text.words import words

#: The share of its words that an entry must have kept to be recognised.
_SAME_ENTRY = 0.5
#: The share for a parent to be a candidate. It is low, since a heading of one word may have gained four.
_CANDIDATE = 0.3
#: A line that today's file has more often than this says nothing of where its old parent went.
_MOST_COPIES = 5
#: A function from an entry's position to the value by which the entry is matched.
_Key = Callable[[int], Hashable]


class Doubt(Struct, frozen=True):
    """An uncertain match between an old entry and today's entry at `position`, which the user may overrule."""

    #: Identifies the doubt in the user's answers.
    key: str
    position: int
    is_likely: bool


class Counterparts:
    def __init__(
        self,
        old: FileVersion,
        now: FileVersion,
        lost: Collection[int] = (),
        edited: Mapping[int, Entry] | None = None,
        answers: Collection[str] = (),
    ) -> None:
        """Match the entries of `old` with those of `now`.

        `lost` has the positions of old entries known to be removed, and `edited` maps edited ones to their new form.
        `answers` has the keys of the uncertain matches that the user overruled.
        """
        self._old, self._now, self._lost, self._edited, self._answers = old, now, lost, edited or {}, answers
        #: Maps an old entry's position to the position of its counterpart today.
        self.kept: dict[int, int] = {}
        #: The lost entries whose counterpart is the same field with a new value.
        self.replaced: set[int] = set()
        #: Maps an old parent to a paragraph that has since been put between that parent and its list.
        self.lead_ins: dict[int, int] = {}
        self.doubts: dict[int, Doubt] = {}
        self.lead_in_doubts: dict[int, Doubt] = {}
        self.old_ids, self.new_ids = list(map(entry_id, old.entries)), list(map(entry_id, now.entries))
        #: The positions of today's entries that are some old one's counterpart.
        self.taken: set[int] = set()
        #: By id, the positions of today's entries.
        self.places = grouped(range(len(self.new_ids)), self.new_ids.__getitem__)
        #: Maps an old parent to the entry of today whose children are compared with the old parent's children.
        self.hosts: dict[int, int] = {}
        self._alike: dict[int, dict[int, int]] = {}
        self._match_identical(TOP, TOP)
        self._match_front_matter()
        self._match_titles()
        for at in range(len(old.entries)):
            if at not in self.kept and self._is_parent(at):
                self._match_changed_parent(at)
        for parent, host in list(self.hosts.items()):
            self._match_new_lead_in(parent, host)
            self._match_fields(parent, host)
            self._match_reworded(parent, host)

    def _left(self, parent: int, host: int) -> tuple[list[int], list[int]]:
        return (
            [at for at in self._old.outline.children[parent] if at not in self.kept],
            [at for at in self._now.outline.children[host] if at not in self.taken],
        )

    def _is_parent(self, at: int) -> bool:
        return bool(self._old.outline.inside(at)) or self._old.outline.blocks[at].is_section

    def _keep(self, pairs: Mapping[int, int]) -> None:
        self.kept |= pairs
        self.taken.update(pairs.values())
        for before, after in pairs.items():
            if self._old.outline.inside(before):
                self._match_identical(before, after)

    def _match_identical(self, parent: int, host: int) -> None:
        self.hosts.setdefault(parent, host)
        old, now = self._old.outline, self._now.outline
        present = {self.new_ids[at] for at in now.children[host]}

        def id_now(at: int) -> int:
            became = entry_id(self._edited[at]) if at in self._edited else None
            return became if became is not None and became in present else self.old_ids[at]

        def pair_by_end(end: int) -> None:
            self._pair_by(
                parent,
                host,
                lambda at: (id_now(at), self.old_ids[old.inside(at)[end]]) if old.inside(at) else None,
                lambda at: (self.new_ids[at], self.new_ids[now.inside(at)[end]]) if now.inside(at) else None,
            )

        def whole_before(at: int) -> Hashable:
            inside = (self.old_ids[inner] for inner in old.inside(at) if inner not in self._lost)
            return None if at in self._lost else (id_now(at), *inside)

        # Of two sections with one title, the right one holds the same, or else begins or ends as it did.
        self._pair_in_order(parent, host, whole_before, lambda at: tuple(self.new_ids[at : now.ends[at]]))
        pair_by_end(0)
        pair_by_end(-1)
        self._pair_in_order(parent, host, id_now, self.new_ids.__getitem__)
        self._pair_by(parent, host, id_now, self.new_ids.__getitem__)
        gone, came = self._left(parent, host)
        self._pair_closest([at for at in gone if at in self._edited], came)
        self._pair_with_remains(*self._left(parent, host))

    def _pair_in_order(self, parent: int, host: int, old_key: _Key, new_key: _Key) -> None:
        gone, came = self._left(parent, host)
        pairs = matching(list(map(old_key, gone)), list(map(new_key, came))) if gone and came else {}
        self._keep({gone[before]: came[after] for before, after in pairs.items()})

    def _pair_by(self, parent: int, host: int, old_key: _Key, new_key: _Key) -> None:
        gone, came = self._left(parent, host)
        waiting = grouped(reversed(came), new_key)
        waiting.pop(None, None)
        self._keep({at: found.pop() for at in gone if (found := waiting.get(old_key(at)))})

    def _pair_closest(self, gone: list[int], came: list[int]) -> None:
        if not gone or not came:
            return
        before = [self._edited.get(at, self._old.entries[at]) for at in gone]
        after = [self._now.entries[at] for at in came]
        pairs = closest_pairs(
            [stems(entry.text) for entry in before],
            [stems(entry.text) for entry in after],
            _SAME_ENTRY,
            lambda one, other, _: before[one].kind is after[other].kind,
        )
        self._keep({gone[one]: came[other] for one, other in pairs})

    def _pair_with_remains(self, gone: list[int], came: list[int]) -> None:
        for before in (at for at in gone if at in self._edited):
            whole = self._old.entries[before].text
            remains = (at for at in came if at not in self.taken and self._now.entries[at].text in whole)
            if (after := next(remains, None)) is not None:
                self._keep({before: after})

    def _match_titles(self) -> None:
        old, now = self._old.outline, self._now.outline
        before, after = old.title, now.title
        if before in self.kept or after in self.taken:
            return
        if before is not None and after is not None:
            titles = self._old.entries[before], self._now.entries[after]
            shared, is_bare = self._shared(before, after), not now.inside(after)
            if self._decide(before, after, title_likeness(*titles, self._now.path, shared, is_bare=is_bare)):
                self._keep({before: after})
        elif before is not None and all(block.rank > 1 for block in now.blocks):
            self._match_identical(before, TOP)
        elif after is not None and all(block.rank > 1 for block in old.blocks):
            self._match_identical(TOP, after)
            self.hosts[TOP] = after

    def _match_changed_parent(self, at: int) -> None:
        """Find today's match for an old parent entry, like a heading, that was reworded or moved with its children."""
        old, now = self._old.outline, self._now.outline
        if at in self.doubts or at in self.hosts:
            return
        host, judged = self.hosts.get(old.parents[at]), dict[Likeness, int]()
        for other in dict.fromkeys([self._holder_of_children(at), self._alike_sibling(at, host)]):
            if other is not None and other not in self.taken and self._are_of_a_kind(at, other):
                entries, shared = (self._old.entries[at], self._now.entries[other]), self._shared(at, other)
                found = likeness(*entries, old.blocks[at], shared, has_same_parent=now.parents[other] == host)
                if found is Likeness.UNLIKELY and shared.entries and self._is_only_regrouped(at, other):
                    found = Likeness.LIKELY
                judged.setdefault(found, other)
        best = next((found for found in Likeness if found in judged), Likeness.DIFFERENT)
        if best is not Likeness.DIFFERENT and self._decide(at, judged[best], best):
            self._keep({at: judged[best]})

    def _are_of_a_kind(self, before: int, after: int) -> bool:
        one, other = self._old.outline.blocks[before], self._now.outline.blocks[after]
        are_captions = one.is_caption and other.is_caption and Kind.TABLE_HEAD not in (one.kind, other.kind)
        return one.kind is other.kind or are_captions

    def _is_only_regrouped(self, before: int, after: int) -> bool:
        """Whether old section `before` is today's `after`, with headings added above it or removed, but not both."""
        old, now = self._old.outline, self._now.outline
        has_lost = any(at not in self.hosts for at in old.ancestors(before))
        own = {now.title, *(self.hosts.get(at) for at in old.ancestors(before))}
        has_gained = any(at not in own for at in now.ancestors(after))
        is_section = old.blocks[before].is_section
        return is_section and self.old_ids[before] == self.new_ids[after] and not (has_lost and has_gained)

    def _holder_of_children(self, parent: int) -> int | None:
        """Find where the old `parent`'s children went: the position of today's unmatched entry with most of them."""
        holders = Counter[int]()
        for child in self._old.outline.children[parent]:
            if child not in self.kept and len(places := self.places.get(self.old_ids[child], [])) <= _MOST_COPIES:
                holders.update(self._now.outline.parents[at] for at in places if at not in self.taken)
        return next((at for at, _ in holders.most_common() if at != TOP and at not in self.taken), None)

    def _alike_sibling(self, at: int, host: int | None) -> int | None:
        parent = self._old.outline.parents[at]
        if host is not None and parent not in self._alike:
            gone, came = self._left(parent, host)
            gone = list(filter(self._is_parent, gone))
            pairs = closest_pairs(
                [stems(self._old.entries[one].text) for one in gone],
                [stems(self._now.entries[other].text) for other in came],
                _CANDIDATE,
                lambda one, other, _: self._are_of_a_kind(gone[one], came[other]),
            )
            self._alike[parent] = {gone[one]: came[other] for one, other in pairs}
        return self._alike.get(parent, {}).get(at)

    def _shared(self, before: int, after: int) -> Shared:
        ids, inside = {self.old_ids[at] for at in self._old.outline.inside(before)}, self._now.outline.inside(after)
        both = [self._now.entries[at] for at in inside if self.new_ids[at] in ids]
        distinctive = sum(len(words(entry.text)) >= DISTINCTIVE_WORDS for entry in both)
        return Shared(len(both), distinctive, 2 * len(both) >= len(inside))

    def _match_new_lead_in(self, parent: int, host: int) -> None:
        old, now = self._old.outline, self._now.outline
        has_own_list = any(at in self.kept and old.blocks[at].kind in LISTED for at in old.children[parent])
        lead_in = None if has_own_list else self._holder_of_children(parent)
        if lead_in is None or now.parents[lead_in] != host or now.blocks[lead_in].kind is not Kind.PARAGRAPH:
            return
        text = self._now.entries[lead_in].text
        is_harmless = not now.blocks[lead_in].is_caption and without_negations(text) == words(text)
        self.lead_in_doubts[parent] = doubt = Doubt(short_id(f"{self._now.path} {text}")[:6], lead_in, is_harmless)
        if doubt.is_likely != (doubt.key in self._answers):
            self.lead_ins[parent] = lead_in
            self._match_identical(parent, lead_in)

    def _match_fields(self, parent: int, host: int) -> None:
        """Match removed "label: value" lines with the lines that replaced them, as "Port: 81" replaces "Port: 80".

        The label must occur only once under the old `parent`, and once under its current match, `host`.
        """
        if not any(at in self._lost and at not in self.kept for at in self._old.outline.children[parent]):
            return
        came = _by_only_label(self._now, self.lead_ins.get(parent, host))
        for label, before in _by_only_label(self._old, parent).items():
            after = came.get(label)
            if before not in self._lost or before in self.kept or after is None or after in self.taken:
                continue
            if self._decide(before, after, field_likeness(self._old.entries[before], self._now.entries[after])):
                self.replaced.add(before)
                self._keep({before: after})

    def _match_front_matter(self) -> None:
        """Match the old front matter with today's, however much it has changed, since a file has only one."""
        tops = [version.entries[0].kind for version in (self._old, self._now) if version.entries]
        if tops == [Kind.FRONT_MATTER, Kind.FRONT_MATTER] and 0 not in self.kept:
            self._keep({0: 0})
            self.replaced.update({0}.intersection(self._lost))

    def _match_reworded(self, parent: int, host: int) -> None:
        """Match the reworded children of the old entry `parent` with those of `host`, its match in today's file."""
        gone, came = self._left(parent, self.lead_ins.get(parent, host))
        self._pair_closest([at for at in gone if at not in self._lost and not self._is_parent(at)], came)

    def _decide(self, before: int, after: int, found: Likeness) -> bool:
        """Return whether to match the old entry at `before` with today's at `after`, given how alike they were `found`.

        An uncertain verdict is recorded in `doubts`, and is reversed if the user has overruled it.
        """
        if found is Likeness.SAME:
            return True
        key = short_id(f"{self._now.path} {self._old.entries[before].text} {self._now.entries[after].text}")[:6]
        self.doubts[before] = Doubt(key, after, found is Likeness.LIKELY)
        return (found is Likeness.LIKELY) != (key in self._answers)


def _by_only_label(version: FileVersion, parent: int) -> dict[str, int]:
    found = grouped(version.outline.children[parent], lambda at: label_of(version.entries[at]))
    return {label: positions[0] for label, positions in found.items() if label and len(positions) == 1}
