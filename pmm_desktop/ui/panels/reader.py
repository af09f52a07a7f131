"""The Reader: a file at one entry, with that entry's life, its links and its backlinks."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QSplitter, QTabWidget

from pmm_desktop.history.changes import ChangeKind
from pmm_desktop.reading.account import ChangeRow
from pmm_desktop.reading.page import Page
from pmm_desktop.reading.place import NodeName, Place, Reference, Target, WebAddress
from pmm_desktop.ui.desk import Desk
from pmm_desktop.ui.panels.excerpts import change_badge, change_excerpt
from pmm_desktop.ui.panels.old_text import save_version
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.rows import Row, RowList, span
from pmm_desktop.ui.panels.sheet import Sheet
from pmm_desktop.ui.widgets import column, flat_button, holder, label, row
from pmm_desktop.worker.messages import Timing
from pmm_desktop.workspace import Workspace

_BLANK = Page(Place(""), notice="Click a node twice, or choose a result, to read it here.")


class ReaderPanel(Panel):
    title = "Reader"
    #: It has a new page for the user.
    opened = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        #: The places visited, each with the node that it was opened for.
        self._trail: list[tuple[Place, str]] = []
        self._at = -1
        self.back = flat_button("←", "Back", partial(self.go, -1))
        self.forward = flat_button("→", "Forward", partial(self.go, 1))
        self.name = label("", "title")
        self.editor = flat_button("Edit", "Open in editor", self.open_in_editor)
        self.save = flat_button("Save…", "Save this version as…", lambda: save_version(self, self.page.place))
        self.note = label()
        self.note_bar = holder(row(self.note, self.save, margin=6), "note")
        self.sheet = Sheet()
        self.life, self.links, self.backlinks = RowList("Life of the entry"), RowList("Links"), RowList("Backlinks")
        self.tabs = QTabWidget()
        for rows in (self.life, self.links, self.backlinks):
            self.tabs.addTab(rows, "")
        splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        splitter.addWidget(self.sheet)
        splitter.addWidget(self.tabs)
        splitter.setSizes([440, 190])
        self.setLayout(
            column(
                row(self.back, self.forward, self.name, self.editor, margin=4, spacing=2),
                self.note_bar,
                splitter,
                spacing=0,
            )
        )
        self.setFocusProxy(self.sheet)
        self.sheet.link_followed.connect(self.follow)
        self.sheet.entry_picked.connect(self._pick)
        for rows in (self.life, self.links, self.backlinks):
            rows.confirmed.connect(self.follow)
        desk.reading_wanted.connect(self.read)
        desk.selected.connect(self._follow_slider)
        self.reset()

    @property
    def page(self) -> Page:
        return self.sheet.page

    def reset(self) -> None:
        self._trail, self._at = [], -1
        self._show(_BLANK)

    def refresh(self) -> None:
        if self._trail:
            self.desk.ask(
                "page again", Workspace.read, *self._trail[self._at], then=self._update, otherwise=lambda _: None
            )

    def restyle(self) -> None:
        self.sheet.show_page(self.page, in_place=True)

    def read(self, target: Place | NodeName) -> None:
        if isinstance(target, Place):
            self._ask(Workspace.read, target, then=partial(self._visit, ""), is_past=bool(target.revision))
        else:
            step = self._step()
            self._ask(
                Workspace.read_node, target.id, step, then=partial(self._visit, target.id), is_past=step is not None
            )

    def follow(self, target: Target) -> None:
        if isinstance(target, WebAddress):
            QDesktopServices.openUrl(QUrl(target.url))
            return
        self.read(target)
        if isinstance(target, NodeName):
            self.desk.select(focus=target.id, lit=())
        elif not target.line:
            self.desk.select(focus=target.path, lit=())

    def go(self, offset: int) -> None:
        if 0 <= self._at + offset < len(self._trail):
            self._at += offset
            self.desk.select(focus=self._trail[self._at][1], lit=())
            self._ask(Workspace.read, *self._trail[self._at], then=self._show, is_past=False)

    def open_in_editor(self) -> None:
        def start(location: str) -> None:
            if not QDesktopServices.openUrl(QUrl.fromLocalFile(location)):
                self.desk.complain("No program is set to open markdown files.")

        if self.page.place.path:
            self.desk.ask("editor", Workspace.location, self.page.place.path, then=start)

    def _ask(
        self, method: Callable[..., Page], *arguments: object, then: Callable[[Page], None], is_past: bool
    ) -> None:
        self.desk.ask("page", method, *arguments, then=then, timing=Timing.LOADED if is_past else Timing.SOON)

    def _step(self) -> int | None:
        return None if self.desk.view.is_attention else self.desk.selection.step

    def _follow_slider(self, changes: dict[str, object], by_page: bool) -> None:
        if by_page and "step" in changes and self._trail and self.is_in_sight and not self.desk.view.is_attention:
            place, node = self._trail[self._at]

            def show(page: Page) -> None:
                # The entry may be missing at this step and back at the next, so what is looked for stays.
                self._trail[self._at] = replace(place, revision=page.place.revision), node
                self._show(page)

            self._ask(Workspace.read_at_step, place, node, self._step(), then=show, is_past=True)

    def _visit(self, node: str, page: Page) -> None:
        if self._trail[self._at :][:1] != [(page.place, node)]:
            self._trail[self._at + 1 :] = [(page.place, node)]
            self._at += 1
        self.opened.emit()
        self._show(page)

    def _update(self, page: Page) -> None:
        if page.place.path == self.page.place.path and page != self.page:
            self._show(page, in_place=page.earlier == self.page.earlier)

    def _pick(self, place: Place) -> None:
        self._trail[self._at] = place, self._trail[self._at][1]
        self.tabs.setCurrentWidget(self.life)
        self.desk.ask("life", Workspace.read, place, then=self._show_life)

    def _show(self, page: Page, *, in_place: bool = False) -> None:
        self.name.setText(page.place.path)
        self.back.setEnabled(self._at > 0)
        self.forward.setEnabled(self._at < len(self._trail) - 1)
        self.editor.setEnabled(bool(page.place.path))
        lines = page.unloaded
        self.note.setText(
            f"Shaded lines ({lines.first:,}–{lines.last:,}) never reach the agent: {lines.reason}."
            if lines
            else page.as_of
        )
        self.note_bar.setVisible(bool(self.note.text()))
        self.save.setVisible(bool(page.as_of and page.blocks))
        self.tabs.setVisible(bool(page.blocks))
        self.sheet.show_page(page, in_place=in_place)
        self._show_life(page)
        self.links.show_rows(list(map(_reference, page.links)), "It links to nothing.")
        self.backlinks.show_rows(list(map(_reference, page.backlinks)), "Nothing links here.")
        for at, title in enumerate(("Life", f"Links {len(page.links)}", f"Backlinks {len(page.backlinks)}")):
            self.tabs.setTabText(at, title)
        if not in_place and not page.marked and self.tabs.currentWidget() is self.life and page.backlinks:
            self.tabs.setCurrentWidget(self.backlinks)

    def _show_life(self, page: Page) -> None:
        names = page.marked.attributions if page.marked else ()
        rows = [Row(f"{span('quiet', 'Attributed to')} {span('', ', '.join(names))}")] if names else []
        rows += [Row(_event(change), change.place) for change in page.life]
        self.life.show_rows(
            rows, "No history of this entry is known yet." if page.marked else "Click an entry to see its life."
        )


def _reference(reference: Reference) -> Row:
    return Row(f"{span('small', reference.detail)}<br>{span('', reference.title)}", reference.target)


def _event(change: ChangeRow) -> str:
    is_birth = change.kind is ChangeKind.ADDED
    badge = f"<b>{span('added', 'First written')}</b>" if is_birth else change_badge(change)
    about = " · ".join(filter(None, (change.day, change.revision_name, change.author)))
    origin = span("", f"from {change.was.path}") if change.was and change.kind is ChangeKind.MOVED else ""
    detail = span("", change.message) if is_birth else origin or change_excerpt(change)
    return f"<small>{badge}</small> {span('small', about)}<br>{detail}"
