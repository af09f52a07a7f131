"""The Reader panel, which shows a subject's page, or a file with one entry's history, its links and backlinks."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabWidget

from pmm_desktop.changes.change_list import ChangeRow
from pmm_desktop.history.changes import ChangeKind
from pmm_desktop.reader.extract import Extract
from pmm_desktop.reader.overview import SubjectRow
from pmm_desktop.reader.subject_page import SubjectPage
from pmm_desktop.repair.repairs import Delete
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.passage import NodeName, Passage, Reference, SubjectName, Target, WebAddress
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.ui.editor_program import open_file
from pmm_desktop.ui.panels.excerpts import change_badge, change_excerpt
from pmm_desktop.ui.panels.linked_text import LinkedText
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.reader_text import ReaderText
from pmm_desktop.ui.panels.rows import Row, RowList, span
from pmm_desktop.ui.panels.session_text import author_html, use_text, visit_html
from pmm_desktop.ui.panels.subject_text import page_html
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.saving import save_version
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.subject_menu import SubjectMenu
from pmm_desktop.ui.widgets import STRETCH, ElidedLabel, below, column, flat_button, holder, label, row

_browsing = features.reader.browsing
_subject_page = features.reader.by_subject.subject_page
_BLANK = Extract(Passage(""), notice="Click a subject, click a node twice, or choose a result, to read it here.")
_LONGEST_LATER_STATEMENT = 280
_NO_EDITOR = "No program is set to open markdown files. Choose one in your system's settings for default apps."


class ReaderPanel(Panel):
    title = "Reader"
    #: The Reader has opened a file or a subject, and should be brought into view.
    opened = Signal()

    def __init__(self, state: WindowState, menu: SubjectMenu, repairer: Repairer) -> None:
        super().__init__(state)
        #: The subject's page that is shown, or None while a file is shown.
        self.page: SubjectPage | None = None
        #: The places and subjects visited, each with the node that it was opened for.
        self._trail: list[tuple[Passage | SubjectName, str]] = []
        self._menu, self._repairer = menu, repairer
        self._at = -1
        self._later_statements_for: Passage | None = None
        self.back = flat_button("←", "Back", partial(self.go, -1))
        self.forward = flat_button("→", "Forward", partial(self.go, 1))
        self.name = ElidedLabel("", "title")
        self.name.setContentsMargins(10, 0, 10, 4)
        self.editor = flat_button("Open file", "Open the file in your editor", self.open_in_editor)
        self.edit = flat_button("Edit…", "Edit the marked entry", self.edit_entry)
        self.delete = flat_button("Delete entry…", "Delete the marked entry", self.delete_entry)
        self.correct = flat_button("Correct ▾", "Rename, merge, retype or dismiss it", self.offer_corrections)
        self.save = flat_button("Save…", "Save this version as…", lambda: save_version(self, state, self.extract.place))
        self.note = label()
        self.note_bar = holder(row(self.note, self.save, margin=6), "note")
        self.text = ReaderText()
        self.life, self.links, self.backlinks = RowList("History of the entry"), RowList("Links"), RowList("Backlinks")
        self.later, self.visits = RowList("Later word"), RowList("Sessions")
        self.use = label("", "quiet")
        self.use.setContentsMargins(10, 0, 10, 5)
        self.tabs = QTabWidget()
        for rows in (self.life, self.later, self.visits, self.links, self.backlinks):
            self.tabs.addTab(rows, "")
            rows.confirmed.connect(self.follow)
        splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        splitter.addWidget(self.text)
        splitter.addWidget(self.tabs)
        splitter.setSizes([440, 190])
        self._name_tab(self.life, "History")
        self.page_text = LinkedText("Subject")
        self._stack = QStackedWidget()
        self._stack.addWidget(splitter)
        self._stack.addWidget(self.page_text)
        tools = self.edit, self.delete, self.editor, self.correct
        bar = row(self.back, self.forward, STRETCH, *tools, margin=4, spacing=2)
        self.setLayout(column(bar, self.name, self.use, self.note_bar, self._stack, spacing=0))
        self.setFocusProxy(self.text)
        self.text.link_followed.connect(self.follow)
        self.text.entry_picked.connect(self._pick)
        self.text.forgetting_wanted.connect(repairer.forget)
        self.page_text.followed.connect(self.follow)
        state.connection.background_changed.connect(self._follow_subjects)
        state.reading_wanted.connect(self.read)
        state.selected.connect(self._follow_slider)
        self.reset()

    @property
    def extract(self) -> Extract:
        return self.text.extract

    def reset(self) -> None:
        self._trail, self._at = [], -1
        self._show_later_statements([], comes_forward=False)
        self._show(_BLANK)

    def refresh(self) -> None:
        match self._trail[self._at] if self._trail else None:
            case Passage() as place, node:
                self.connection.ask_quietly("again", Call(_browsing.read, place, node), then=self._update)
            case SubjectName(name), _:
                self.connection.ask("again", Call(_subject_page, name), then=self._update_page, otherwise=self._say)

    def restyle(self) -> None:
        self.text.show_extract(self.extract, in_place=True)
        if self.page:
            self._show_page(self.page, in_place=True)

    def read(self, target: Passage | NodeName | SubjectName) -> None:
        match target:
            case Passage():
                self.connection.ask("extract", Call(_browsing.read, target), then=partial(self._visit, ""))
            case NodeName(node):
                call = Call(_browsing.read_node, node, self.state.revision_step)
                self.connection.ask("extract", call, then=partial(self._visit, node))
            case SubjectName(name):
                self.connection.ask("extract", Call(_subject_page, name), then=self._visit_page)

    def offer_corrections(self) -> None:
        if self.page:
            self._menu.offer(self.page.subject, below(self.correct))

    def follow(self, target: Target | SubjectRow) -> None:
        if isinstance(target, SubjectRow):
            self.state.show_subject(target)
            return
        if isinstance(target, WebAddress):
            QDesktopServices.openUrl(QUrl(target.url))
            return
        self.read(target)
        if isinstance(target, NodeName):
            self.state.select(focus=target.id, lit=())
        elif not target.line:
            self.state.select(focus=target.file, lit=())

    def go(self, offset: int) -> None:
        if 0 <= self._at + offset < len(self._trail):
            self._at += offset
            stop, node = self._trail[self._at]
            self.state.select(focus=node, lit=())
            if isinstance(stop, Passage):
                self.connection.ask("extract", Call(_browsing.read, stop, node), then=self._show)
            else:
                call = Call(_subject_page, stop.name)
                self.connection.ask("extract", call, then=self._show_page, otherwise=self._say)

    def edit_entry(self) -> None:
        if place := self._editable():
            self._repairer.edit(place)

    def delete_entry(self) -> None:
        if place := self._editable():
            self._repairer.offer(Delete((place,)))

    def open_in_editor(self) -> None:
        def start(location: str) -> None:
            open_file(location, self, lambda: self.state.complain(_NO_EDITOR))

        if self.extract.place.file:
            self.connection.ask("editor", Call(_browsing.location, self.extract.place.file), then=start)

    def _editable(self) -> Passage | None:
        place = self.text.marked_place
        return place if place and not place.revision else None

    def _follow_subjects(self) -> None:
        if self._trail and isinstance(self._trail[self._at][0], SubjectName):
            self.invalidate()

    def _follow_slider(self, changes: dict[str, object], by_page: bool) -> None:
        if by_page and "step" in changes and self._trail and self.is_in_sight and self.state.view.steps_are_revisions:
            place, node = self._trail[self._at]
            if not isinstance(place, Passage):
                return

            def show(extract: Extract) -> None:
                # The entry may be missing at this step and back at the next, so the trail keeps its text and line.
                self._trail[self._at] = replace(place, revision=extract.place.revision), node
                self._show(extract)

            call = Call(_browsing.read_at_step, place, node, self.state.revision_step)
            self.connection.ask("extract", call, then=show)

    def _visit(self, node: str, extract: Extract) -> None:
        self._arrive_at(extract.place, node)
        self._show(extract)

    def _visit_page(self, page: SubjectPage) -> None:
        self._arrive_at(SubjectName(page.subject.name), page.subject.node)
        self._show_page(page)

    def _arrive_at(self, stop: Passage | SubjectName, node: str) -> None:
        if self._trail[self._at :][:1] != [(stop, node)]:
            self._trail[self._at + 1 :] = [(stop, node)]
            self._at += 1
        self.opened.emit()

    def _update_page(self, page: SubjectPage) -> None:
        if isinstance(self._trail[self._at][0], SubjectName) and page != self.page:
            self._show_page(page, in_place=True)

    def _say(self, notice: str) -> None:
        self._show(replace(_BLANK, notice=notice))

    def _show_page(self, page: SubjectPage, *, in_place: bool = False) -> None:
        self._show(_BLANK, page=page)
        self.page_text.show_page(lambda links: page_html(links, page), in_place=in_place)

    def _update(self, extract: Extract) -> None:
        if extract.place.file == self.extract.place.file and extract != self.extract:
            self._show(extract, in_place=extract.earlier == self.extract.earlier)

    def _pick(self, place: Passage) -> None:
        self._trail[self._at] = place, self._trail[self._at][1]
        self.tabs.setCurrentWidget(self.life)
        self.connection.ask("life", Call(_browsing.read, place), then=self._show_life)

    def _show(self, extract: Extract, *, in_place: bool = False, page: SubjectPage | None = None) -> None:
        self.page = page
        self._stack.setCurrentIndex(int(page is not None))
        self.setFocusProxy(self.page_text if page else self.text)
        self.correct.setVisible(page is not None)
        self.editor.setVisible(page is None)
        self.name.setText(extract.place.file)
        self.name.setVisible(bool(extract.place.file))
        self.name.setToolTip(span("", extract.place.file))
        self.back.setEnabled(self._at > 0)
        self.forward.setEnabled(self._at < len(self._trail) - 1)
        self.editor.setEnabled(bool(extract.place.file))
        note = extract.as_of
        if lines := extract.unloaded:
            note = f"Shaded lines ({lines.first:,}–{lines.last:,}) never reach the agent: {lines.reason}."
        self.note.setText(note)
        self.note_bar.setProperty("class", "caution" if lines else "note")
        self.note_bar.style().polish(self.note_bar)
        self.note_bar.setVisible(bool(self.note.text()))
        self.save.setVisible(bool(extract.as_of and extract.blocks))
        self.tabs.setVisible(bool(extract.blocks))
        self.text.show_extract(extract, in_place=in_place)
        self._show_life(extract)
        self._show_use(extract)
        self.links.show_rows(list(map(_reference, extract.links)), "It links to nothing.")
        self.backlinks.show_rows(list(map(_reference, extract.backlinks)), "Nothing links here.")
        self._name_tab(self.links, f"Links {len(extract.links)}")
        self._name_tab(self.backlinks, f"Backlinks {len(extract.backlinks)}")
        if not in_place and not extract.marked and self.tabs.currentWidget() is self.life and extract.backlinks:
            self.tabs.setCurrentWidget(self.backlinks)

    def _show_use(self, extract: Extract) -> None:
        self.use.setText(use_text(extract.use) if extract.use else "")
        self.use.setVisible(bool(self.use.text()))
        visits = extract.use.visits if extract.use else []
        rows = [Row(visit_html(visit), Passage(extract.place.file, revision=visit.revision)) for visit in visits]
        self.visits.show_rows(rows)
        self._name_tab(self.visits, "Sessions")
        self.tabs.setTabVisible(self.tabs.indexOf(self.visits), bool(visits))

    def _show_life(self, extract: Extract) -> None:
        for tool in (self.edit, self.delete):
            tool.setVisible(self._editable() is not None)
        names = extract.marked.attributions if extract.marked else ()
        rows = [Row(f"{span('quiet', 'Attributed to')} {span('', ', '.join(names))}")] if names else []
        rows += [Row(_event(change, is_first=not at), change.place) for at, change in enumerate(extract.life)]
        nothing = "No history of this entry is known yet." if extract.marked else "Click an entry to see its history."
        self.life.show_rows(rows, nothing)
        has_request = any(change.session and change.session.request for change in extract.life)
        self._find_later_statements(self.text.marked_place if extract.marked else None, may_lead=not has_request)

    def _find_later_statements(self, place: Passage | None, *, may_lead: bool) -> None:
        def show(later: list[Passage]) -> None:
            if place == self._later_statements_for:
                self._show_later_statements(later, comes_forward=is_another and may_lead)

        is_another, self._later_statements_for = place != self._later_statements_for, place
        if is_another:
            self._show_later_statements([], comes_forward=False)
        if place:
            self.connection.ask_quietly("later", Call(features.search.of_vault.later_statements, place), then=show)

    def _show_later_statements(self, later: list[Passage], *, comes_forward: bool) -> None:
        self.later.show_rows(list(map(_later_statement, later)))
        self._name_tab(self.later, f"Later word {len(later)}")
        if self.tabs.currentWidget() is (self.life if later else self.later) and (comes_forward or not later):
            self.tabs.setCurrentWidget(self.later if later else self.life)
        self.tabs.setTabVisible(self.tabs.indexOf(self.later), bool(later))

    def _name_tab(self, rows: RowList, title: str) -> None:
        self.tabs.setTabText(self.tabs.indexOf(rows), title)


def _reference(reference: Reference) -> Row:
    return Row(f"{span('small', reference.detail)}<br>{span('', reference.title)}", reference.target)


def _later_statement(statement: Passage) -> Row:
    day = f"<small><b>{span('warning', statement.date)}</b></small>"
    source = span("small", f"{statement.file}:{statement.line}")
    text = span("", shorten(plain_text(statement.text), _LONGEST_LATER_STATEMENT))
    return Row(f"{day} {source}<br>{text}", Passage(statement.file, statement.line))


def _event(change: ChangeRow, *, is_first: bool) -> str:
    is_birth = change.kind is ChangeKind.ADDED
    birth = "Written again" if not is_first else "First seen" if change.is_first_seen else "First written"
    badge = f"<b>{span('added', birth)}</b>" if is_birth else change_badge(change)
    about = " · ".join(filter(None, (change.day, change.revision_name, change.author)))
    origin = span("", f"from {change.route[0]}") if change.route and change.kind is ChangeKind.MOVED else ""
    author = author_html(change.session) if change.session else ""
    # A step that is no commit has a message that only names the file.
    message = span("", change.message) if change.revision_name.startswith("commit") or not author else ""
    detail = message if is_birth else origin or change_excerpt(change)
    return "<br>".join(filter(None, (f"<small>{badge}</small> {span('small', about)}", detail, author)))
