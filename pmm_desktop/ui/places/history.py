"""History: what happened to the notes, newest first, beside the difference that each change made."""

import time
from collections.abc import Callable
from functools import partial
from itertools import groupby

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer

from pmm_desktop.changes.items import History, Item, ItemKind, Show, Wanted
from pmm_desktop.reader.rows import Evidence
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.phrasing import day_text, shorten
from pmm_desktop.ui.detail import Detail, DetailPane
from pmm_desktop.ui.panels.dates import recent_day_text
from pmm_desktop.ui.panels.rows import Choice, Empty, Row
from pmm_desktop.ui.places.inbox_rows import evidence_html
from pmm_desktop.ui.places.list_place import ListPlace
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.saving import save_version
from pmm_desktop.ui.state import Place, WindowState
from pmm_desktop.ui.widgets import STRETCH, Switch, column, flat_button, holder, label, on_key, row, search_box

_TYPING_PAUSE_MS = 120
_ROWS_AT_A_TIME = 100
_LONGEST_MESSAGE = 120
#: For each kind of row, its icon and that icon's colour.
_MARKS = {
    ItemKind.LOST: ("file-x", "removed"),
    ItemKind.REVERSED: ("triangle-alert", "removed"),
    ItemKind.UNLOADED: ("scissors", "warning"),
    ItemKind.CHANGED: ("pencil", "warning"),
    ItemKind.EDITED: ("pencil", "quiet"),
    ItemKind.ADDED: ("plus", "added"),
    ItemKind.KEPT: ("corner-down-right", "quiet"),
    ItemKind.REPLACED: ("pencil", "quiet"),
    ItemKind.MOVED: ("arrow-right-left", "quiet"),
    ItemKind.RENAMED: ("arrow-right-left", "quiet"),
    ItemKind.RETURNED: ("undo-2", "quiet"),
    ItemKind.YOURS: ("user", "accent"),
    ItemKind.ROUTINE: ("settings-2", "quiet"),
}
_MOVES = (ItemKind.MOVED, ItemKind.RENAMED, ItemKind.YOURS)
_NOTHING = {
    Show.ADDED: "Nothing has been added.",
    Show.CHANGED: "Nothing has been changed.",
    Show.REMOVED: "All that was ever seen here is still here.",
    Show.YOURS: "What you change through this app is listed here.",
}
_JUST_BEGUN = Empty("No history yet", "What changes from now on is listed here.", "list")
_ABOUT_SNAPSHOTS = "This folder has no git history, so only what the app has seen is listed."
_GONE = "That is no longer in the notes as it was written."


class HistoryPlace(ListPlace):
    title = "History"

    def __init__(self, state: WindowState, projects: Projects, repairer: Repairer, detail: DetailPane) -> None:
        super().__init__(state, projects, repairer, detail)
        #: None while it is being read.
        self.history: History | None = None
        self.wanted = Wanted()
        #: When the user last looked before this visit. Later rows are marked as new.
        self._seen_time = 0
        self.search = search_box("Filter by words")
        self.which = Switch("Which changes", *(show.value for show in Show))
        self.whole = flat_button("Show all", "List all of history", partial(self._want, steps=None))
        self.picked = holder(row(label("Only what is picked on the graph's slider"), self.whole, margin=6), "note")
        self.caveat = label(_ABOUT_SNAPSHOTS, "small")
        self.caveat.setContentsMargins(16, 8, 16, 8)
        head = column(self.search, row(self.which, STRETCH), self.picked)
        head.setContentsMargins(10, 10, 10, 0)
        self.setLayout(column(head, self.list, self.caveat, spacing=0))
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(lambda: self._want(words=self.search.text()))
        self.search.textChanged.connect(lambda: self._pause.start())
        self.search.returnPressed.connect(self.list.enter)
        on_key(self.search, Qt.Key.Key_Down, self.list.enter)
        self.which.switched.connect(lambda number: self._want(show=list(Show)[number]))
        self.list.verticalScrollBar().valueChanged.connect(self._read_on)
        state.selected.connect(self._follow_slider)
        state.preferences_changed.connect(self._follow_decisions)
        state.history_wanted.connect(self._show_only)
        state.leaving.connect(self._record_look)

    @property
    def has_detail(self) -> bool:
        return bool(self.list.rows) or self.history is None or self.wanted != Wanted()

    def reset(self) -> None:
        self.history, self.wanted = None, Wanted()
        self._seen_time = self.state.vault_preferences.seen_time or self.state.preferences.first_launch
        self.search.clear()
        self._list()

    def refresh(self) -> None:
        def take(wanted: Wanted, history: History) -> None:
            if wanted == self.wanted:
                self.history = history
                self._list()

        call = Call(features.changes.of_vault.history, self.wanted)
        self.connection.ask("history", call, then=partial(take, self.wanted), otherwise=partial(self.show_rows, []))

    def follow_sight(self) -> None:
        if self.is_in_sight:
            self._seen_time = self.state.vault_preferences.seen_time or self.state.preferences.first_launch
            self._list()
        elif self.history is not None:
            self._record_look(was_in_sight=True)
        super().follow_sight()

    def show_detail(self) -> None:
        item = self.list.value
        assert isinstance(item, Item)
        assert self.state.root
        self.ask_for_detail(
            self.state.root, Call(features.reader.evidence.of_item, item), partial(self._describe, item)
        )

    def _want(self, **changes: object) -> None:
        if (wanted := replace(self.wanted, most=_ROWS_AT_A_TIME, **changes)) != replace(
            self.wanted, most=_ROWS_AT_A_TIME
        ):
            self.wanted, self.history = wanted, None
            self._list()
            self.invalidate()

    def _read_on(self, position: int) -> None:
        """Ask for older rows when the list is scrolled to within a screenful of its end."""
        bar, history = self.list.verticalScrollBar(), self.history
        if (
            history
            and history.has_more
            and len(history.items) == self.wanted.most
            and position > bar.maximum() - bar.pageStep()
        ):
            self.wanted = replace(self.wanted, most=2 * self.wanted.most)
            self.invalidate()

    def _show_only(self, show: Show) -> None:
        self._want(show=show, steps=None)
        self.state.go(Place.HISTORY)

    def _follow_slider(self, changes: dict[str, object], by_page: bool) -> None:
        if by_page and "step" in changes and self.state.view.steps_are_revisions:
            step = self.state.selection.step
            self._want(steps=self.state.selection.range or (None if step is None else (step, step)))

    def _follow_decisions(self) -> None:
        if self.is_in_sight:
            self._list()

    def _record_look(self, *, was_in_sight: bool = False) -> None:
        status = self.connection.status
        if status.version and (was_in_sight or self.is_in_sight):
            self.state.prefer_for_vault(seen_revision=status.newest, seen_time=int(time.time()))

    def _list(self) -> None:
        self.which.choose(list(Show).index(self.wanted.show))
        self.picked.setVisible(self.wanted.steps is not None)
        self.caveat.setVisible(self.connection.status.step_name == "snapshot")
        kept, rows = set(self.state.vault_preferences.dismissed), list[Row]()
        for day, items in groupby(self.history.items if self.history else (), lambda item: item.day):
            rows += [Row(recent_day_text(day)), *(self._row_of(item, is_kept=item.is_kept(kept)) for item in items)]
        self.show_rows(rows, self._empty)

    @property
    def _empty(self) -> Empty | str:
        if self.history is None:
            return "Reading history…"
        if self.wanted.words.strip() or self.wanted.steps:
            return "No change fits that."
        return _NOTHING.get(self.wanted.show, _JUST_BEGUN)

    def _row_of(self, item: Item, *, is_kept: bool) -> Row:
        icon, tone = _MARKS[item.kind]
        if item.kind is ItemKind.LOST and item.is_of_documents:
            tone = "quiet"
        if decision := "Removed by you" if item.is_rejected else "Kept" if is_kept else "":
            icon, tone = "x" if item.is_rejected else "check", "quiet"
        elif item.note and item.kind is ItemKind.ADDED:
            icon = "file-plus"
        is_new = 0 < self._seen_time < item.time and not item.kind.is_folded
        return Row(
            _title_of(item),
            item,
            item.excerpt or item.message or item.revision_name,
            icon,
            tone,
            trailing=decision or "New" * is_new,
            hint=item.summary,
            is_dimmed=bool(decision) or (item.kind.is_folded and item.kind is not ItemKind.YOURS),
            key=(item.kind, item.day, item.file, item.keys[0] if item.kind is not ItemKind.LOST else item.time),
        )

    def _describe(self, item: Item, evidence: Evidence | None) -> Detail:
        is_added, is_in_git = item.kind is ItemKind.ADDED, item.revision_name.startswith("commit")
        is_there = evidence is None or evidence.today is not None
        keep = Choice("Keep", partial(self._keep, item), "K", is_primary=is_added)
        edit = Choice("Edit", partial(self._with_evidence, item, self._edit), "E", is_enabled=is_there)
        can_undo = evidence is None or bool(evidence.undoing)
        title = "Reject" if is_added else "Restore" if item.kind is ItemKind.LOST else "Restore the old text"
        undo = Choice(
            title,
            partial(self._with_evidence, item, partial(self._undo, title)),
            "R",
            can_undo,
            is_primary=item.kind is ItemKind.LOST,
        )
        if is_added:
            choices = [] if item.is_rejected else [keep, edit, undo]
        else:
            choices = [undo] * bool(item.undoable) + [keep] * (not item.kind.is_folded) + [edit]
        choices += [
            Choice("Read the note", partial(self._with_evidence, item, partial(self._read, item)), is_rare=True),
            Choice(
                "Show in graph", partial(self.state.show_in_graph, item.place, item.files, item.steps), is_rare=True
            ),
            Choice("Save that version as…", partial(save_version, self, self.state, item.place), is_rare=True),
        ]
        facts = (
            "Removed by you" * item.is_rejected,
            day_text(item.day),
            item.revision_name,
            shorten(item.message, _LONGEST_MESSAGE) * is_in_git,
        )
        return Detail(
            _title_of(item), " · ".join(filter(None, facts)), choices, partial(evidence_html, evidence=evidence)
        )

    def _keep(self, item: Item) -> None:
        """Mark a row as kept and go on to the next or, if it is kept, take the mark off."""
        assert self.state.root
        is_kept = not item.is_kept(self.state.vault_preferences.dismissed)
        self.repairer.keep({self.state.root: item.keys}, "Kept" if is_kept else "No longer kept", is_kept=is_kept)
        if is_kept:
            self.list.select(self.list.nearest(self.list.position + 1))

    def _with_evidence(self, item: Item, then: Callable[[Evidence], object]) -> None:
        """A key may be pressed before the evidence is shown, and the notes may have changed since it was."""
        self.connection.ask("decision", Call(features.reader.evidence.of_item, item), then=then)

    def _edit(self, evidence: Evidence) -> None:
        self.state.editing_wanted.emit(evidence.today) if evidence.today else self.state.tell(_GONE)

    def _undo(self, verb: str, evidence: Evidence) -> None:
        self.repairer.offer(*evidence.undoing, verb=verb) if evidence.undoing else self.state.tell(_GONE)

    def _read(self, item: Item, evidence: Evidence) -> None:
        self.state.read(evidence.today if evidence.today and evidence.today.text else item.place)


def _title_of(item: Item) -> str:
    """A row's sentence without its file's folders, which would fill the row. The difference has the whole path."""
    return item.summary if item.kind in _MOVES else item.summary.replace(item.file, item.file.rpartition("/")[2])
