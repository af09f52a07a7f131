"""The base class of the Digest and Forgotten tabs, which list items (groups of changes) and show one item's diff."""

from pmm_desktop.changes.items import Item, ItemKind
from pmm_desktop.repair.repairs import Restore
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.ui.panels.rows import Choices, span
from pmm_desktop.ui.panels.session_text import with_request
from pmm_desktop.ui.panels.subject_text import day_text
from pmm_desktop.ui.review.detail import Detail, compared
from pmm_desktop.ui.review.tab import Tab

_STYLES = {
    ItemKind.LOST: "removed",
    ItemKind.REVERSED: "removed",
    ItemKind.UNLOADED: "warning",
    ItemKind.CHANGED: "warning",
    ItemKind.EDITED: "warning",
    ItemKind.ADDED: "added",
    ItemKind.MOVED: "moved",
}
#: A note of this length fits on one line with the item's dates.
_LONGEST_NOTE = 50
_EDITS = frozenset({ItemKind.REVERSED, ItemKind.CHANGED, ItemKind.EDITED})


class ItemTab(Tab):
    def choices(self, value: object) -> Choices:
        if not isinstance(value, Item):
            return []
        verb = "Take back" if value.kind in _EDITS else "Restore"
        all_of_it = " all" * (len(value.undoable) > 1)
        restore: Choices = [(f"{verb}{all_of_it}…", lambda: self.repairer.offer(Restore(value.undoable)))]
        read = "Read", lambda: self.state.read(value.place)
        return [*(restore if value.undoable else []), *self.more_choices(value), read]

    def more_choices(self, item: Item) -> Choices:
        return []

    def is_rest_of(self, old: object, new: object) -> bool:
        """Return whether `new` is an updated version of the item `old`, such as what a partial restore leaves."""
        if not (isinstance(old, Item) and isinstance(new, Item)) or new.kind is not old.kind:
            return False
        return new.size != old.size and not set(old.shown).isdisjoint(new.shown)

    def show_detail(self, value: object) -> None:
        assert isinstance(value, Item)
        facts = days_text(value.first_day, value.last_day), value.revision_name, shorten(value.message, 90)
        note = with_request(" · ".join(filter(None, facts)), value.session)
        call = Call(features.changes.of_vault.comparison, value.shown, value.size)
        self.ask_for_detail(call, lambda found: Detail(value.summary, note, compared(found), self.choices(value)))
        self.state.select(range=value.steps, step=value.steps[1] if value.steps else None)
        self.state.light(value.place, value.files)


def item_html(item: Item, *, is_quiet: bool = False) -> str:
    sign = span("quiet" if is_quiet else _STYLES.get(item.kind, "quiet"), "●")
    summary = span("quiet" if is_quiet else "", item.summary)
    is_grave = not is_quiet and (item.kind is ItemKind.REVERSED or (item.is_loaded and item.kind is ItemKind.LOST))
    about = item.message if len(item.files) > 1 and item.message else item.excerpt
    facts = days_text(item.first_day, item.last_day), shorten(about, _LONGEST_NOTE)
    below = span("small", " · ".join(filter(None, facts)))
    text = f"<b>{summary}</b>" if is_grave else summary
    return f'<table cellspacing="0"><tr><td width="16">{sign}</td><td>{text}<br>{below}</td></tr></table>'


def days_text(first: str, last: str) -> str:
    """Return a range of two ISO dates in short form, such as "3–9 Mar 2026"."""
    if first == last:
        return day_text(last)
    start, end = day_text(first).split(" "), day_text(last).split(" ")
    shared = 0 if start[-1] != end[-1] else 1 if start[-2:] != end[-2:] else 2
    return f"{' '.join(start[: 3 - shared])}{'–' if shared == 2 else ' – '}{day_text(last)}"
