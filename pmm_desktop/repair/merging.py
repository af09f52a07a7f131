"""Three-way merge of an edit into a file that another program may have changed since the edit was planned.

"Base" is the file when the edit was planned, "ours" is the base with the edit, and "theirs" is the file now. A line is
identified by its text and its parents, so "Allergic to nuts" under Ben is not the same line as under Ana.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.problems import PmmError
from pmm_desktop.repair.counterparts import Counterparts
from pmm_desktop.repair.lines import Splice
from pmm_desktop.repair.outline import TOP
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.storage.undo_log import FileEdit
from pmm_desktop.text.alignment import differences, matching
from pmm_desktop.text.parsing.identity import entry_id

Parse = Callable[[str, bytes], FileVersion]


class _Line(Struct, frozen=True, gc=False):
    text: bytes
    #: A hash of the headings and items that the line stands under. None for a blank line or a horizontal rule.
    context: int | None = None
    #: Whether the line is the first of its entry. It is used only in comparing lines.
    opens_entry: bool = False


class _Side(Struct, frozen=True):
    version: FileVersion
    lines: list[_Line]

    def entry_at(self, line: int) -> str:
        at = self.version.position_of(line + 1)
        return "" if at is None else self.version.entries[at].text


class _Insertion(Struct, frozen=True):
    """Lines that our edit adds in a merge, and the range of line numbers in the current file where they may go."""

    lines: list[int]
    earliest: int
    latest: int


def merged(edit: FileEdit, found: bytes | None, parse: Parse) -> bytes | None:
    """Apply `edit` to the file's current content, `found`. Parts of the edit that are there already are not repeated.

    Raises PmmError if the edit and another program changed the same lines, or if merging would put a line under another
    parent.
    """
    if found in (edit.before, edit.after):
        return edit.after
    if found is None:
        raise PmmError(f"{edit.path} has gone meanwhile, so nothing was changed.")
    if edit.before is None:
        raise PmmError(f"{edit.path} has been created meanwhile, so nothing was changed.")
    data = _Merge(*(parse(edit.path, data) for data in (edit.before, edit.after or b"", found))).result()
    return None if edit.after is None and not data.strip() else data


class _Merge:
    def __init__(self, base: FileVersion, ours: FileVersion, theirs: FileVersion) -> None:
        self._base_version, self._base_contexts = base, _contexts(base, {})
        self._base, self._ours, self._theirs = _side(base, self._base_contexts), self._side(ours), self._side(theirs)
        #: Maps the number of each line of the base that they kept to its number in their version.
        self._their_positions = matching(self._base.lines, self._theirs.lines)
        self._in_order = set(self._their_positions.values())
        #: The lines that they added or reordered, each with its positions in their version.
        self._their_new: dict[_Line, list[int]] = defaultdict(list)
        for at, line in enumerate(self._theirs.lines):
            if at not in self._in_order and line.context is not None:
                self._their_new[line].append(at)
        self._their_new_texts = {line.text for line in self._their_new}
        self._removed: list[int] = []
        self._insertions: list[_Insertion] = []
        for gone, came in differences(self._base.lines, self._ours.lines):
            self._add(gone, came)

    def result(self) -> bytes:
        ours, theirs = self._ours.lines, self._theirs.lines
        expected = Counter(theirs) - Counter(theirs[at] for at in self._removed)
        expected.update(ours[at] for insertion in self._insertions for at in insertion.lines)
        tried = set()
        # Where both sides added lines, ours come first, unless that would put theirs under a parent of ours.
        for early_part in (len, self._lines_before_a_parent, lambda _: 0):
            if (data := self._merged_bytes(early_part)) not in tried:
                tried.add(data)
                found = Counter(self._side(self._base_version.changed_to(data)).lines)
                if all(found[line] == expected[line] for line in found | expected if line.context is not None):
                    return data
        raise PmmError(
            f"Lines that were written to {self._base_version.path} meanwhile would come under another heading or "
            "lead-in, so nothing was changed."
        )

    def _side(self, version: FileVersion) -> _Side:
        """Prepare a file version for merging, by identifying each line by its text and a hash of its parents.

        A parent (such as a heading) that was only reworded keeps the hash that it has in the base version.
        """
        base, counterparts = self._base_version, Counterparts(self._base_version, version)
        pairs = [*counterparts.kept.items(), *counterparts.lead_ins.items()]
        known = {after: self._base_contexts[before] for before, after in pairs}
        if (title := version.outline.title) is not None and base.outline.title is not None:
            known.setdefault(title, entry_id(version.entries[title]))
        return _side(version, _contexts(version, known))

    def _add(self, gone: range, came: range) -> None:
        present = {at: place for at in came if (place := self._take_their_copy(at)) is not None}
        has_new_text = any(at not in present and self._ours.lines[at].context is not None for at in came)
        missing = [at for at in gone if at not in self._their_positions and self._base.lines[at].context is not None]
        earliest, latest = self._place_of(gone)
        for at in missing:
            if reordered := self._their_new.get(self._base.lines[at]):
                self._removed.append(reordered.pop())
            elif has_new_text or self._was_moved_or_rewritten(at, present):
                raise PmmError(
                    f"The same lines of {self._base_version.path} have been changed meanwhile, so nothing was changed."
                )
        self._removed += [self._their_positions[at] for at in gone if at in self._their_positions]
        if not present:
            self._insertions.append(_Insertion(list(came), earliest, latest))
            return
        waiting: list[int] = []
        for at in came:
            waiting.append(at)
            if at in present:
                earliest, waiting = present[at] + 1, []
            elif self._ours.lines[at].context is not None:
                self._insertions.append(_Insertion(waiting, earliest, max(earliest, latest)))
                waiting = []

    def _take_their_copy(self, ours: int) -> int | None:
        """If the file on disk has also gained line `ours` of our edit, return its number on disk. It matches once."""
        places, entry = self._their_new.get(self._ours.lines[ours], []), self._ours.entry_at(ours)
        place = next((at for at in places if self._theirs.entry_at(at) == entry), None)
        if place is not None:
            places.remove(place)
        return place

    def _was_moved_or_rewritten(self, missing: int, shared: dict[int, int]) -> bool:
        line = self._base.lines[missing]
        ours_too = {self._theirs.lines[at].text for at in shared.values()}
        if line.text in self._their_new_texts - ours_too:
            return True
        between = self._theirs.lines[slice(*self._gap_around(missing, missing + 1))]
        return any(other.context is not None and other.text not in ours_too for other in between)

    def _place_of(self, gone: range) -> tuple[int, int]:
        earliest, latest = self._gap_around(gone.start, gone.stop)
        if kept := [self._their_positions[at] for at in gone if at in self._their_positions]:
            return kept[0], latest
        # If they removed or rewrote the line above, our lines stay next to the line below.
        kept_lines = self._their_positions
        is_by_next = gone.start > 0 and gone.start - 1 not in kept_lines and gone.stop in kept_lines
        return (latest if is_by_next else earliest), latest

    def _gap_around(self, start: int, stop: int) -> tuple[int, int]:
        above = (self._their_positions[at] + 1 for at in reversed(range(start)) if at in self._their_positions)
        below = (self._their_positions[at] for at in range(stop, len(self._base.lines)) if at in self._their_positions)
        return next(above, 0), next(below, len(self._theirs.lines))

    def _lines_before_a_parent(self, lines: list[int]) -> int:
        version, count = self._ours.version, 0
        for index, line in enumerate(lines, 1):
            if (at := version.position_of(line + 1)) is not None:
                if version.outline.inside(at):
                    break
                count = index
        return count

    def _merged_bytes(self, early_part: Callable[[list[int]], int]) -> bytes:
        base, ours, theirs = (side.version.lines for side in (self._base, self._ours, self._theirs))
        result = theirs.spliced([*self._splices(early_part), *(Splice(at, at + 1) for at in self._removed)])
        has_same_last_line = self._their_positions.get(len(base.all) - 1) == len(theirs.all) - 1
        has_our_end = has_same_last_line and theirs.ends_open == base.ends_open
        return replace(result, ends_open=ours.ends_open if has_our_end else theirs.ends_open).data

    def _splices(self, early_part: Callable[[list[int]], int]) -> Iterator[Splice]:
        ours, theirs = self._ours.version.lines, self._theirs.version.lines
        for insertion in self._insertions:
            lines = [line for at in insertion.lines for line in theirs.taken_from(ours, at, at + 1)]
            count = early_part(insertion.lines)
            yield Splice(insertion.earliest, insertion.earliest, lines[:count])
            yield Splice(insertion.latest, insertion.latest, lines[count:])


def _contexts(version: FileVersion, known: dict[int, int]) -> dict[int, int]:
    """Map each entry's index to a hash of its text and its ancestors' (such as headings), for matching in a merge.

    Hashes in `known` are used as given. The file's title is left out, so adding or removing a title changes no hash.
    """
    contexts, title = {TOP: 0}, version.outline.title
    for at, entry in enumerate(version.entries):
        own = 0 if at == title else hash((contexts[version.outline.parents[at]], entry_id(entry)))
        contexts[at] = known.get(at, own)
    return contexts


def _side(version: FileVersion, contexts: dict[int, int]) -> _Side:
    lines = [_Line(line.rstrip()) for line in version.lines.all]
    for at, parent in enumerate(version.outline.parents):
        span = version.span(at, at)
        for line in span:
            lines[line] = _Line(lines[line].text, contexts[parent], line == span.start)
    return _Side(version, lines)
