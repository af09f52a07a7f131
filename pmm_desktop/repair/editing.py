"""Plan the editing and deleting of entries."""

from collections.abc import Container, Iterable, Iterator, Sequence

from msgspec.structs import replace

from pmm_desktop.changes.events import grouped
from pmm_desktop.credentials.matching import Matcher
from pmm_desktop.credentials.secret import Secret
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.lines import Splice
from pmm_desktop.repair.outline import LISTED, margin_of
from pmm_desktop.repair.repairs import Delete, Edit
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.markup import ends_in_a_colon
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count

REMOVED = "[removed]"


def edit(draft: Draft, repair: Edit) -> str:
    """Apply an `Edit` to the draft (the planned file contents), and return a summary. Blank text is a `Delete`."""
    now, [place] = draft.version(repair.place.file), draft.followed([repair.place])
    span, text = lines_at(now, place), to_text(repair.text.encode()).strip("\n")
    if not text.strip():
        return delete(draft, Delete((place,), with_children=False))
    old, new = _shown_lines(now)[span.start : span.stop], text.split("\n")
    draft.put(now.path, now.lines.rewritten(span.start, old, new).data)
    return f"Edited a line in {now.path}"


def delete(draft: Draft, repair: Delete) -> str:
    places, entries = grouped(repair.places, lambda place: place.file), 0
    for path, in_file in places.items():
        now, positions, cuts = draft.version(path), set[int](), []
        for span in (lines_at(now, place) for place in in_file):
            found = now.positions_in(span)
            if not found or span != now.span(found[0], found[-1]):
                cuts.append(Splice(span.start, span.stop))
                continue
            for at in found:
                positions.update([at, *(now.outline.inside(at) if _takes_along(now, at, repair) else ())])
        draft.put(path, now.lines.spliced([*cuts, *without(now, positions), *_outdented(now, positions)]).data)
        entries += len(positions) + len(cuts)
    where = next(iter(places)) if len(places) == 1 else count(len(places), "file")
    return f"Deleted {count(entries, 'line')} from {where}"


def remove_credential(draft: Draft, paths: Iterable[str], secret: Secret) -> str:
    """Replace a credential with `[removed]` wherever it appears in these files, and return a report."""
    lines = Matcher(replace(secret, value=line.strip()) for line in secret.value.split("\n") if line.strip())
    for path in paths:
        text = (draft.data(path) or b"").decode(errors="surrogateescape")
        for start, end, _ in reversed(lines.exact_spans(text)):
            text = f"{text[:start]}{REMOVED}{text[end:]}"
        draft.put(path, text.encode(errors="surrogateescape"))
    return f"Removed a credential from {draft.where}"


def lines_at(now: FileVersion, place: Passage) -> range:
    """Return the range of lines that holds `place.text`, nearest `place.line`. Raises PmmError if there is none.

    If `place.text` is empty, return the lines of the entry at `place.line`.
    """
    if not place.text and (at := now.position_of(place.line)) is not None:
        return now.span(at, at)
    if (lines := place.lines_in(_shown_lines(now))) is None:
        raise PmmError(f"That line is no longer in {place.file}, or has been changed.")
    return lines


def positions_of(draft: Draft, now: FileVersion, places: Sequence[Passage]) -> list[int]:
    """Return the position in `now`, the draft's version of a file, of the entry at each of `places`."""
    shown, positions = _shown_lines(now), []
    for place in draft.followed(places):
        is_in_place = place.text and "\n".join(shown[place.line - 1 : place.last_line]) == place.text
        at = now.position_of(place.line if is_in_place else lines_at(now, place).start + 1)
        if at is None:
            raise PmmError(f"That line is no longer in {place.file}, or has been changed.")
        positions.append(at)
    return positions


def with_emptied_captions(now: FileVersion, positions: Iterable[int], among: Container[int]) -> set[int]:
    """Return `positions`, with the headings and lead-ins `among` the entries that have nothing else under them."""
    gone, outline = set(positions), now.outline
    parents = {above for at in gone for above in outline.ancestors(at) if above in among}
    for at in sorted(parents, reverse=True):
        is_caption = outline.blocks[at].is_caption or ends_in_a_colon(now.entries[at].text)
        if is_caption and at != outline.title and gone.issuperset(outline.children[at]):
            gone.add(at)
    return gone


def _shown_lines(now: FileVersion) -> list[str]:
    return to_text(now.redaction.apply(now.lines.data)).split("\n")


def _takes_along(now: FileVersion, at: int, repair: Delete) -> bool:
    """Whether deleting the entry at `at` also deletes the entries under it, such as a heading's section."""
    blocks = now.outline.blocks
    if blocks[at].kind is Kind.ITEM:
        return repair.with_children
    is_below_a_list = at > 0 and (blocks[at - 1].kind in LISTED or blocks[at - 1].announces)
    return blocks[at].is_caption or is_below_a_list


def _outdented(now: FileVersion, deleted: set[int]) -> Iterator[Splice]:
    """Yield line edits that outdent the children of deleted list items, so they don't nest under the item above."""
    for parent in deleted:
        if now.entries[parent].kind is Kind.ITEM and not deleted.intersection(now.outline.ancestors(parent)):
            for child in set(now.outline.children[parent]) - deleted:
                was, margin = (margin_of(now.entries[at]).encode() for at in (child, parent))
                span = now.span(child, now.outline.ends[child] - 1)
                lines = (now.lines.all[at] for at in span)
                outdented = [margin + line.removeprefix(was) if line.strip() else line for line in lines]
                yield Splice(span.start, span.stop, outdented)


def without(now: FileVersion, positions: set[int]) -> list[Splice]:
    """Return line edits that delete the entries at `positions`.

    A deletion has a gap (blank lines or a horizontal rule) above and below it. Mid-file, the larger gap is kept.
    """
    splices = []
    for first in sorted(at for at in positions if at - 1 not in positions):
        stop = next(at for at in range(first, len(now.entries) + 1) if at not in positions)
        before, after = now.gap_before(first), now.gap_before(stop)
        keeps_after = stop == len(now.entries) or (first > 0 and len(after) > len(before))
        splices.append(Splice(before.start, after.start) if keeps_after else Splice(before.stop, after.stop))
    return splices
