"""Put entries from an old version back into a file, either in place of their edited forms or where they used to be."""

import re
from collections.abc import Collection, Iterator, Mapping

from msgspec import Struct

from pmm_desktop.repair.counterparts import Counterparts, Doubt
from pmm_desktop.repair.lines import Splice
from pmm_desktop.repair.outline import margin_of
from pmm_desktop.repair.placing import Placing
from pmm_desktop.repair.repairs import Choice
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.text.markup import without_marker
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.words import words

_LONGEST_QUOTE = 50
#: Each round restores one level of lost parents, such as headings, whose children are still in the file.
_MAX_ROUNDS = 10
_FRONT_MATTER_KEY = re.compile(rb"[^\s#-][^:=]*[:=]")


class Wanted(Struct, frozen=True):
    """The entries to restore, given by their positions in the old version of a file."""

    lost: set[int] = set()
    #: The entries that were edited, each with the entry that it became.
    edited: dict[int, Entry] = {}
    #: The edited entries of which only a part is to be restored, each with the text of that part.
    parts: dict[int, str] = {}


def reinstated(
    old: FileVersion, now: FileVersion, wanted: Wanted, answers: Collection[str]
) -> tuple[bytes, list[Choice]]:
    """Return the bytes of `now` with the `wanted` entries of `old` restored, and the placements the user may change."""
    positions = wanted.lost | wanted.edited.keys()
    for rounds_left in reversed(range(_MAX_ROUNDS)):
        counterparts = Counterparts(old, now, wanted.lost, wanted.edited, answers)
        placing = Placing(old, now, counterparts, positions)
        if not (rounds_left and (adoptions := placing.adoptions())):
            break
        now = now.changed_to(now.lines.spliced(adoptions).data)
    reworded = _reworded(counterparts, wanted.lost)
    # A reworded heading that is restored with its content only marks where that goes, and keeps today's words.
    only_captions = all(old.outline.blocks[at].is_caption for at in positions)
    captions = [at for at in reworded if old.outline.blocks[at].is_caption]
    overwritten = [*counterparts.replaced, *(captions if only_captions else ())]
    overwritten += wanted.edited.keys() & counterparts.kept
    splices: list[Splice] = []
    for at in overwritten:
        splices += _overwriting(old, now, at, counterparts.kept[at], wanted.parts)
    splices += placing.insertions(beside=sorted(set(reworded) - set(captions)))
    return placing.with_splices(splices).data, list(_choices(old, now, counterparts, positions, answers))


def _reworded(counterparts: Counterparts, lost: set[int]) -> list[int]:
    found = sorted(lost & counterparts.kept.keys() - counterparts.replaced)
    return [at for at in found if counterparts.old_ids[at] != counterparts.new_ids[counterparts.kept[at]]]


def _overwriting(old: FileVersion, now: FileVersion, before: int, after: int, parts: Mapping[int, str]) -> list[Splice]:
    entry, current = old.entries[before], now.entries[after]
    was, span = old.span(before, before), now.span(after, after)
    lines = now.lines.taken_from(old.lines, was.start, was.stop)
    if entry.text == current.text or (before in parts and parts[before] in current.text):
        return []
    if before in parts and not set(words(current.text)) <= set(words(entry.text)):
        # The edit also added words, which must stay, so the lost part is appended instead of replacing the entry.
        return [Splice(span.stop, span.stop, now.lines.written(_continuing(parts[before], entry)))]
    if entry.kind is Kind.FRONT_MATTER:
        lines[-1:-1] = _newer_fields(now.lines.all[span.start : span.stop], lines)
    elif (margin := margin_of(current)) != margin_of(entry):
        lines = [margin.encode() + line.removeprefix(margin_of(entry).encode()) for line in lines]
    return [Splice(span.start, span.stop, lines)]


def _continuing(text: str, entry: Entry) -> list[str]:
    second = entry.text.partition("\n")[2]
    indent = second[: len(second) - len(second.lstrip(" \t"))]
    return [line if line[:1].isspace() else indent + line for line in text.split("\n")]


def _newer_fields(current: list[bytes], old: list[bytes]) -> Iterator[bytes]:
    known, is_newer = {key[0] for line in old if (key := _FRONT_MATTER_KEY.match(line))}, False
    for line in current[1:-1]:
        if key := _FRONT_MATTER_KEY.match(line):
            is_newer = key[0] not in known
        if is_newer:
            yield line


def _choices(
    old: FileVersion, now: FileVersion, counterparts: Counterparts, wanted: set[int], answers: Collection[str]
) -> Iterator[Choice]:
    """Yield a question for the user wherever a restored entry's position is in doubt, as under a renamed heading."""

    def choice(doubt: Doubt, if_same: str, if_not: str) -> Choice:
        usual, other = (if_same, if_not) if doubt.is_likely else (if_not, if_same)
        return Choice(doubt.key, now.path, usual, other, doubt.key in answers)

    missing = [at for at in wanted if at not in counterparts.kept or at in counterparts.replaced]
    parents = {parent for at in missing for parent in old.outline.ancestors(at)}
    for at, doubt in sorted(counterparts.doubts.items()):
        was, today = _quoted(old.entries[at]), _quoted(now.entries[doubt.position])
        if at in parents and was == today:
            if_not = f"Under {was}, which comes back to its old place"
            yield choice(doubt, f"Under {today}, where that has moved", if_not)
        elif at in parents:
            yield choice(doubt, f"Under {today}, if that was {was}", f"Under {was}, which comes back too")
        elif at in missing:
            yield choice(doubt, f"In place of {today}", f"Beside {today}")
    for parent in sorted({old.outline.parents[at] for at in missing} & counterparts.lead_in_doubts.keys()):
        doubt = counterparts.lead_in_doubts[parent]
        lead_in = _quoted(now.entries[doubt.position])
        yield choice(doubt, f"In the list under {lead_in}", f"Apart from the list under {lead_in}")


def _quoted(entry: Entry) -> str:
    first_line = without_marker(entry.text.partition("\n")[0])
    return f"“{shorten(plain_text(first_line), _LONGEST_QUOTE)}”"
