"""Find the rules that an agent's size limit cuts off, and plan the moving of an entry to where it is loaded."""

from collections import Counter
from collections.abc import Iterator

from pmm_desktop.agents.limits import Unloaded
from pmm_desktop.context.given import unloaded_lines
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.editing import positions_of, with_emptied_captions, without
from pmm_desktop.repair.lines import Splice
from pmm_desktop.repair.outline import LISTED, TOP
from pmm_desktop.repair.rule_lines import LONGEST_QUOTED, rules_in
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.entry import Dialect, Kind
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count, shorten
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.rules import obliges
from pmm_desktop.vault.vault import Vault


def rules_past_the_cut(vault: Vault, path: str) -> list[Passage]:
    """Return the rules of a loaded file that don't reach the agent whole, the surest first.

    A rule stands for the items inside it too.
    """
    vault.need(Stage.FILES)
    if not (cut := unloaded_lines(vault).get(path)):
        return []
    layout = vault.layout
    now = FileVersion.of(path, vault.text_of(path).encode(), layout.agent.dialect(path), layout.redaction)
    rules = rules_in(now, layout.agent).intersection(now.cut_off_by(cut))
    lines = {at for at in rules if not (now.outline.blocks[at].is_caption and now.outline.inside(at))}
    places = [now.place(at) for at in sorted(lines) if lines.isdisjoint(now.outline.ancestors(at))]
    return sorted(places, key=lambda place: not obliges(place.text))


def move_above_cut(vault: Vault, draft: Draft, place: Passage) -> str:
    """Move an entry to the top of its own list or section or, if that is cut off too, to the top of the file."""
    now = draft.version(place.file)
    [at] = positions_of(draft, now, [place])
    was_cut_off, moved = set(now.cut_off_by(_cut(vault, draft, now))), now.outline.whole(at)
    if was_cut_off.isdisjoint(moved):
        raise PmmError("The agent is given that line already.")
    for lines, first, last in _arrangements(now, at):
        after = now.changed_to(lines)
        cut = _cut(vault, draft, after)
        if not (cut and first <= cut.last and last >= cut.first):
            draft.put(now.path, lines)
            _warn_of_pushed(vault, draft, after, after.cut_off_by(cut), [now.entries[at].text for at in was_cut_off])
            return f"Moved a line of {now.path} above the cut"
    raise PmmError(f"That is too long for the part of {now.path} that the agent is given. Make room first.")


def _arrangements(now: FileVersion, at: int) -> Iterator[tuple[bytes, int, int]]:
    """Yield the file with the entry moved under each of its ancestors in turn, and the lines that it then takes."""
    outline, moved = now.outline, now.outline.whole(at)
    repeated: list[int] = []
    for parent in [*outline.ancestors(at), TOP]:
        inside = range(len(now.entries)) if parent == TOP else outline.inside(parent)
        removal = without(now, with_emptied_captions(now, moved, inside))
        for before, lines in _insertions(now, parent, [*repeated, *moved]):
            start = now.entries[before].line - 1
            if start < removal[0].start:
                yield now.lines.spliced([Splice(start, start, lines), *removal]).data, start + 1, start + len(lines)
        repeated.insert(0, parent)


def _insertions(now: FileVersion, parent: int, entries: list[int]) -> Iterator[tuple[int, list[bytes]]]:
    """Yield ways to add `entries` under `parent` that change no other line's meaning: before which entry, and how."""
    blocks, top = now.outline.blocks, now.outline.blocks[entries[0]]
    siblings = [at for at in now.outline.children[parent] if blocks[at].kind is not Kind.FRONT_MATTER]
    first, blank = siblings[0], now.lines.written([""])
    if now.dialect is Dialect.SEPARATED:
        yield first, [*_lines_of(now, entries), *now.lines.written(["§"])]
        return
    if top.is_heading:
        # A heading takes in all that follows it, up to the next of its rank.
        closing = next(at for at in siblings if not top.holds(blocks[at]))
        yield closing, [*_lines_of(now, entries), *(blank if now.gap_before(closing) else ())]
    lines = _lines_of(now, entries, as_labels=True)
    if top.is_heading or top.holds(blocks[first], is_next=True):
        yield first, [*blank * (not now.gap_before(first) and first > 0), *lines, *now.lines.written(["", "---", ""])]
    else:
        is_same_list = top.kind in LISTED - {Kind.TABLE_HEAD} and top.kind is blocks[first].kind
        yield first, lines if is_same_list else [*lines, *blank]


def _lines_of(now: FileVersion, entries: list[int], *, as_labels: bool = False) -> list[bytes]:
    """The lines of some entries. With `as_labels` a heading becomes a bold label, whose reach a `---` can end."""
    lines: list[bytes] = []
    for previous, at in zip([None, *entries], entries, strict=False):
        entry, span = now.entries[at], now.span(at, at)
        if previous is not None:
            gap = now.gap_before(previous + 1)
            lines += now.lines.all[gap.start : gap.stop]
        if as_labels and entry.kind is Kind.HEADING:
            lines += now.lines.written([f"**{plain_text(entry.text)}**", *[""] * (not now.gap_before(at + 1))])
        else:
            lines += now.lines.all[span.start : span.stop]
    return lines


def _cut(vault: Vault, draft: Draft, version: FileVersion) -> Unloaded | None:
    """Where the agent would cut this version of a file. Other files count, since some limits are on their total."""
    texts = {edit.path: to_text(edit.after or b"") for edit in draft.edits}
    texts[version.path] = to_text(version.lines.data)
    cuts = vault.layout.unloaded(vault.documents, lambda path: texts[path] if path in texts else vault.text_of(path))
    return cuts.get(version.path)


def _warn_of_pushed(vault: Vault, draft: Draft, now: FileVersion, cut_off: range, cut_off_before: list[str]) -> None:
    earlier, pushed = Counter(cut_off_before), []
    for at in reversed(cut_off):
        earlier[now.entries[at].text] -= 1
        if earlier[now.entries[at].text] < 0 and not now.outline.blocks[at].is_caption:
            pushed.append(at)
    if pushed:
        rules = rules_in(now, vault.layout.agent).intersection(pushed)
        text = shorten(plain_text(now.entries[min(rules or pushed)].text), LONGEST_QUOTED)
        quoted = f"the rule “{text}”" if rules else f"“{text}”"
        which = ":" if len(pushed) == 1 else ", among them"
        draft.warnings.append(f"This pushes {count(len(pushed), 'line')} past the cut instead{which} {quoted}.")
