"""Render changed entries as HTML, with the words that differ marked."""

import re
from collections import defaultdict
from collections.abc import Sequence
from html import escape
from itertools import groupby

from msgspec.structs import replace

from pmm_desktop.changes.change_list import Mark, word_diff
from pmm_desktop.changes.comparison import Comparison, Pair, Stretch
from pmm_desktop.changes.fate import Fate
from pmm_desktop.changes.removals import Fates
from pmm_desktop.credentials.mask import Mask
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.text.markup import LIST_MARKER
from pmm_desktop.text.parsing.entry import CAPTIONS, Entry, Kind
from pmm_desktop.text.parsing.entry_html import entry_html
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_text

_LONGEST = 1500
_LONGEST_SECTION = 50
_LONGEST_PLACE = 300
_WITHOUT_A_PLACE = {
    Fate.REPLACED: "Outdated, or never meant to last.",
    Fate.TRIMMED: "Trimmed, as the agent is meant to.",
}
#: Beside some removed entries, at most this many more replacements than removals are shown.
_MORE_THAN_REMOVED = 3
#: Private-use characters that enclose a marked word while its markdown is rendered.
_OPEN = "\ue002"
_CLOSE = "\ue003"
_MARKED = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}<>]*){_CLOSE}")
_WORDS = re.compile(r"[^\W_](?:[^\W_]|[ ./:,'-](?=[^\W_]))*")


def comparison_of(
    changes: list[Change], in_all: int, mask: Mask, fates: Fates, additions: Sequence[Change] = ()
) -> Comparison:
    """Return the text before and after the changes, grouped by revision and file.

    Removed text is paired with any of `additions` that the same revision added to the same section. `in_all` is the
    total number of changes, of which `changes` may be only a sample.
    """
    stretches = []
    for _, run in groupby(changes, key=lambda change: (change.revision.id, change.origin, change.file)):
        together = list(run)
        first, revision = together[0], together[0].revision
        alongside = [new.entry for new in additions if (new.revision.id, new.file) == (revision.id, first.file)]
        instead = _written_instead(together, alongside, mask)
        pairs = [replace(_pair_for(change, mask), instead=instead.get(at, "")) for at, change in enumerate(together)]
        pairs = [_with_fate(pair, change, fates, mask) for pair, change in zip(pairs, together, strict=True)]
        stretches.append(Stretch(first.origin, mask.text(_caption(together)), pairs))
    return Comparison(stretches, max(0, in_all - len(changes)))


def _with_fate(pair: Pair, change: Change, fates: Fates, mask: Mask) -> Pair:
    """Say where a removed line still stands, or what replaced it. Only a loss stays red."""
    if change.kind is not ChangeKind.REMOVED or change.record.entry_kind in CAPTIONS:
        return pair
    verdict = fates.of(change).verdict
    if verdict.fate in (Fate.LOST, Fate.YOURS):
        return pair
    if place := verdict.where:
        citation = mask.text(f"{fates.vault.layout.short_name(place.file)}, line {place.line:,}")
        news = f"Still in {citation}:" if verdict.fate is Fate.KEPT else f"Replaced in {citation}:"
        line = escape(shorten(plain_text(mask.text(place.text)), _LONGEST_PLACE))
    else:
        news, line = ("Replaced by:", pair.instead) if pair.instead else (_WITHOUT_A_PLACE[verdict.fate], "")
    return replace(pair, new=f'<span class="quiet">{escape(news)}</span> {line}', instead="", is_moved=True)


def _caption(changes: list[Change]) -> str:
    """Say where in their file some changes of one revision are, or where they went."""
    first, sections = changes[0], {change.entry.section for change in changes}
    if first.origin != first.file:
        return f"moved to {first.file}"
    section = shorten(sections.pop(), _LONGEST_SECTION) if len(sections) == 1 else ""
    return " · ".join(filter(None, (section, f"line {first.record.line:,}")))


def _written_instead(changes: list[Change], added: list[Entry], mask: Mask) -> dict[int, str]:
    """Return the HTML of the text that was added in place of each removal, keyed by its index in `changes`."""
    removed: dict[str, list[int]] = defaultdict(list)
    for at, change in enumerate(changes if added else ()):
        if change.kind is ChangeKind.REMOVED and change.record.entry_kind not in CAPTIONS:
            removed[change.entry.section].append(at)
    instead: dict[int, list[str]] = defaultdict(list)
    for section, places in removed.items():
        new = [entry for entry in added if entry.kind not in CAPTIONS and _is_one_section(section, entry.section)]
        for turn, entry in enumerate(new[: len(places) + _MORE_THAN_REMOVED]):
            shown = replace(entry, text=shorten(mask.text(entry.text), _LONGEST))
            instead[places[min(turn, len(places) - 1)]].append(entry_html(shown))
    return {at: "<br>".join(shown) for at, shown in instead.items()}


def _is_one_section(title: str, other: str) -> bool:
    shorter, longer = sorted((title, other), key=len)
    return shorter == longer or bool(shorter and longer.startswith(f"{shorter} "))


def _pair_for(change: Change, mask: Mask) -> Pair:
    old, new = (side and replace(side, text=mask.text(side.text)) for side in (change.old_entry, change.new_entry))
    undoable = change.id if change.can_be_undone else ""
    if old and new and change.kind is ChangeKind.EDITED:
        pieces = word_diff(old.text, new.text)
        return Pair(_marked(old, pieces, Mark.REMOVED), _marked(new, pieces, Mark.ADDED), undoable)
    left, right = (entry_html(replace(side, text=shorten(side.text, _LONGEST))) if side else "" for side in (old, new))
    if change.kind is ChangeKind.MOVED:
        section = "was there already" if not new else f"is now under “{new.section}”" if new.section else "is there"
        right = f'<span class="quiet">{escape(mask.text(f"The same text {section}."))}</span>'
    is_heading = change.record.entry_kind is Kind.HEADING
    return Pair(left, right, undoable, is_heading=is_heading, is_moved=change.kind is ChangeKind.MOVED)


def _marked(entry: Entry, pieces: list[tuple[Mark, str]], own: Mark) -> str:
    """Return one side of an edit as HTML, with the changes highlighted. Uses raw markdown if rendering hides any."""
    style = "old" if own is Mark.REMOVED else "new"
    side = [(mark, piece) for mark, piece in pieces if mark in (Mark.KEPT, own)]
    text = "".join(_WORDS.sub(rf"{_OPEN}\g<0>{_CLOSE}", piece) if mark is own else piece for mark, piece in side)
    marker = LIST_MARKER.match(entry.text)
    if not marker or text.startswith(marker[0]):
        html, marks = _MARKED.subn(rf'<span class="{style}">\1</span>', entry_html(replace(entry, text=text)))
        if marks == text.count(_OPEN):
            return html
    parts = (f'<span class="{style}">{escape(piece)}</span>' if mark is own else escape(piece) for mark, piece in side)
    return "".join(parts).replace("\n", "<br>")
