"""The Query panel: one box for the open project or for all, and a cited answer above the results."""

from functools import partial
from html import escape

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QCheckBox, QSplitter

from pmm_desktop.search.hits import MOST_SENT, Answer, Hit
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.messages import Encoding
from pmm_desktop.text.passage import Passage, SubjectName
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.installer import Installer
from pmm_desktop.ui.opener import Opener
from pmm_desktop.ui.panels.answer_text import answer_html, hit_html
from pmm_desktop.ui.panels.linked_text import LinkedText
from pmm_desktop.ui.panels.meaning_bar import MeaningBar
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.query_box import QueryBox
from pmm_desktop.ui.panels.rows import Choice, Empty, Row, RowList
from pmm_desktop.ui.places.all_projects import AllProjectsSearch, Found
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.state import Place, WindowState
from pmm_desktop.ui.theme import SIZES
from pmm_desktop.ui.widgets import STRETCH, Switch, button, column, copy_text, flat_button, holder, label, on_key, row

MOST_HITS = 100
_TYPING_PAUSE_MS = 90
#: An answer that takes longer than this gets a sign that it is on its way.
_PATIENCE_MS = 250
_MOST_RECENT = 12
_MOST_COPIES_OFFERED = 12
#: How many of the first results are highlighted in the graph.
_MOST_LIT = 10
_HINT = Empty(
    "What do you want to find?",
    'Ask a question or type a keyword. You can add any of these:\n\n"an exact phrase"\nby user:name\n'
    "yesterday, last week, on 10 March\nsince 2026-03-01\nin decisions\ndeep (follows related ideas)",
    "search",
)


class QueryPanel(Panel):
    title = "Search"

    def __init__(self, state: WindowState, projects: Projects, opener: Opener, installer: Installer) -> None:
        super().__init__(state)
        self._projects, self._opener, self.everywhere = projects, opener, AllProjectsSearch(projects)
        self.answer = Answer("")
        self._consented = ""
        #: The final state of encoding, or None while encoding or the search for subjects is still running.
        self._background: Encoding | None = None
        self.box = QueryBox()
        self.scope = Switch("Where to search", "This project", "All projects")
        self.with_history = QCheckBox("Include what was deleted")
        self.with_history.setToolTip("Also search rewritten text, other branches and commit messages")
        self.text = LinkedText("Answer", size=SIZES.prose)
        self.hits = RowList("Results", self._choices)
        self.meaning = MeaningBar(state, installer, is_an_offer=False)
        self.summary = label("", "small")
        self.write_button = flat_button("Write", "Write an answer", self.write_answer)
        self.copy_button = flat_button("Copy", "Copy the answer and results as markdown", self.copy_markdown)
        self.yes = button("Yes", self._search_history)
        self.always = button("Yes, and don't ask again", self._always_search_history)
        self.no = button("No", lambda: self.gate.hide())
        question = label("Search what was deleted, too?")
        self.gate = holder(column(question, row(self.yes, self.no, self.always, STRETCH), margin=12), "note")
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        splitter.addWidget(self.text)
        tools = row(self.summary, self.write_button, self.copy_button)
        tools.setContentsMargins(16, 4, 10, 2)
        splitter.addWidget(holder(column(tools, self.hits, spacing=0)))
        splitter.setSizes([300, 300])
        head = column(self.box, row(self.scope, STRETCH, self.with_history), margin=12)
        self.setLayout(column(head, self.gate, splitter, self.meaning, spacing=0))
        self.first_stop = self.box

        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.search)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(lambda: self._show_waiting("Searching…"))
        self.box.textChanged.connect(lambda: self._pause.start())
        self.box.returnPressed.connect(self._enter_results)
        self.box.left_downwards.connect(self._enter_results)
        self.with_history.toggled.connect(self.search)
        self.scope.switched.connect(self._follow_scope)
        self.everywhere.progressed.connect(self._show_everywhere)
        projects.changed.connect(self._follow_projects)
        state.place_changed.connect(self._follow_place)
        on_key(self, QKeySequence.StandardKey.Cancel, self._leave)
        self.hits.chosen.connect(self._choose)
        self.hits.confirmed.connect(self._confirm)
        self.text.followed.connect(self._follow)
        self.connection.background_changed.connect(self._follow_background)
        self.connection.encoding_changed.connect(self._follow_background)
        self.reset()

    @property
    def is_of_all(self) -> bool:
        return self.scope.chosen == 1

    @property
    def has_detail(self) -> bool:
        return not self.is_of_all

    @property
    def is_searching(self) -> bool:
        return self._pause.isActive() or self._patience.isActive() or self.everywhere.is_searching

    def search_in(self, *, all_projects: bool) -> None:
        """Go to the box, to search the open project or all."""
        self.state.go(Place.SEARCH)
        self.scope.choose(int(all_projects or not self.state.root))
        self._follow_scope()

    def reset(self) -> None:
        self.box.recent = self.state.vault_preferences.recent_queries
        if not (self.is_of_all and self.state.place is Place.SEARCH):  # Or one of its results was opened.
            self.box.clear()
            self._show(Answer(""))

    def follow_sight(self) -> None:
        if self.is_in_sight:
            self.scope.choose(int(not (self.state.root and self.state.place_before_search.is_a_tab)))
            self._follow_scope()
        else:
            self._pause.stop()
            self.everywhere.stop()

    def refresh(self) -> None:
        self.box.recent = self.state.vault_preferences.recent_queries
        call = Call(features.search.of_vault.completions)
        self.connection.ask("completions", call, then=self.box.set_completions, otherwise=self._fail)
        if not self.is_of_all:
            self.search()

    def search(self) -> None:
        self._pause.stop()
        query = self.box.text()
        self.everywhere.stop()
        if not query.strip():
            self._show(Answer(""))
            return
        if self.is_of_all:
            self._show(Answer(""))
            self.everywhere.search(query.strip(), history=self._wants_history)
            return
        history = self._wants_history
        self._patience.start()

        def show(answer: Answer) -> None:
            if (self.box.text(), self._wants_history) == (query, history) and not self.is_of_all:
                self._show(answer)

        def show_first(answer: Answer) -> None:
            if self.is_of_all:
                return
            self._show(answer if self.box.text().strip() else Answer(""))
            if answer.awaits_history:
                full = Call(features.reader.answers.ask, query, MOST_HITS, history)
                self.connection.ask("past", full, then=show, otherwise=self._fail)

        quick = Call(features.reader.answers.ask, query, MOST_HITS, history, waits_for_past=False)
        self.connection.ask("query", quick, then=show_first, otherwise=self._fail)

    def restyle(self) -> None:
        self.text.show_page(lambda links: answer_html(links, self.answer), in_place=True)

    def copy_markdown(self) -> None:
        quotes = (
            f"### {hit.file or 'commit message'}:{hit.line}\n\n> " + hit.text.replace("\n", "\n> ")
            for hit in self.answer.hits
        )
        copy_text("\n\n".join([self.answer.text, *([] if self.answer.is_dump else quotes)]))

    def write_answer(self) -> None:
        endpoint, query = self.state.preferences.endpoint, self.box.text()
        self.summary.setText("Writing…")

        def show(answer: Answer) -> None:
            if self.box.text() == query:
                self._show(answer)

        self.connection.narrate(query, self.answer, endpoint, then=show)

    @property
    def _wants_history(self) -> bool:
        return self.with_history.isChecked() or self.box.text() == self._consented

    def _follow_place(self) -> None:
        if self.state.place is Place.SEARCH:
            self.box.selectAll()

    def _follow_scope(self) -> None:
        """An answer is always of today, so the graph beside it returns to the present."""
        self.scope.buttons[0].setEnabled(self.state.root is not None)
        self.box.setPlaceholderText(f"Search or ask {'all projects' if self.is_of_all else self.state.vault_name}")
        self.state.select(step=None, range=None)
        self.room_changed.emit()
        self.box.setFocus()
        self._show(Answer(""))
        self.search()

    def _follow_projects(self) -> None:
        searched = self.everywhere.searched
        if self.is_in_sight and searched and searched != {project.root for project in self._projects.shown}:
            self.search()

    def _leave(self) -> None:
        self.state.go(self.state.place_before_search)

    def _show_everywhere(self, rows: list[Row], empty_text: str, summary: str) -> None:
        self.hits.show_rows(rows, empty_text)
        self.summary.setText(summary)

    def _light(self, hits: list[Hit]) -> None:
        """Highlight in the graph where the first results are."""
        if places := [Passage(hit.file, text=hit.text) for hit in hits[:_MOST_LIT] if hit.file and not hit.revision]:
            self.state.select(step=None, range=None)
            self.state.light(places)
        elif self.state.selection.lit:
            self.state.select(lit=())

    def _choose(self, value: Hit | Found) -> None:
        if isinstance(value, Hit):
            self._open(value)

    def _confirm(self, value: Hit | Found) -> None:
        """Open a result from all projects. Its project is opened only now, and not as the arrow keys pass over it."""
        if isinstance(value, Found):
            if value.root != self.state.root:
                self._opener.open(value.root, place=Place.SEARCH)
                self.scope.buttons[0].setEnabled(True)
                self.hits.setFocus()
            value = value.hit
        self._open(value)

    def _follow_background(self) -> None:
        """Search again once the worker has found subjects and computed embeddings, which may improve the answer."""
        before, encoding = self._background, self.connection.encoding
        self._background = encoding if self.connection.background.subjects and not encoding.total else None
        if self._background and self._background != before:
            self.invalidate()

    def _fail(self, message: str) -> None:
        self._show(Answer(""))
        self.hits.show_rows([], message)

    def _show(self, answer: Answer) -> None:
        self._patience.stop()
        before, self.answer = self.answer, answer
        self.text.setVisible(answer.adds_to_its_hits)  # First, since Qt scrolls it when it is shown.
        if answer != before:
            self.text.show_page(lambda links: answer_html(links, answer), in_place=answer.text == before.text)
        if answer.hits != before.hits and self.is_in_sight:
            self._light(answer.hits)
        rows = [Row(hit_html(hit), hit, is_html=True) for hit in answer.hits if not hit.is_copy]
        self.hits.show_rows(rows, "\n\n".join(filter(None, (answer.text, answer.note))) or _HINT)
        self.summary.setText(f"{'First ' * answer.has_more}{count(len(rows), 'result')}" if rows else "")
        if answer.awaits_history:
            self._show_waiting("Reading history…")
        self.gate.setVisible(answer.offers_history)
        self.copy_button.setVisible(bool(answer.hits))
        url = self.state.preferences.endpoint.url
        self.write_button.setVisible(bool(url and answer.hits and not answer.is_dump))
        self.write_button.setToolTip(escape(f"Send the question and the first {MOST_SENT} results to {url}"))

    def _show_waiting(self, sign: str) -> None:
        self.summary.setText(sign if self.hits.rows else "")
        self.hits.show_rows(self.hits.rows, sign)

    def _choices(self, hit: object) -> list[Choice]:
        if not isinstance(hit, Hit):
            return []
        choices = [
            Choice("Copy", lambda: copy_text(hit.text)),
            Choice("Show in graph", partial(self.state.show_in_graph, hit), is_enabled=bool(hit.file)),
        ]
        if hit.file and not hit.revision:
            choices.append(Choice("Correct it everywhere…", partial(self.state.correcting_wanted.emit, hit)))
        for path, line in [] if hit.revision else hit.copies[:_MOST_COPIES_OFFERED]:
            choices.append(Choice(f"Also in {path}:{line}", partial(self.state.point_at, Passage(path, line))))
        return choices

    def _follow(self, value: Hit | SubjectName) -> None:
        self._open(value) if isinstance(value, Hit) else self.state.read(value)

    def _search_history(self) -> None:
        self._consented = self.box.text()
        self.box.setFocus()
        self.search()

    def _always_search_history(self) -> None:
        self.connection.write(Call(features.repair.settings.always_recall), then=lambda _: self.state.prefer())
        self._search_history()

    def _enter_results(self) -> None:
        if self._pause.isActive():
            self.search()
        elif self.gate.isVisible() and not self.answer.hits:
            self.yes.setFocus()
        else:
            self.hits.enter()

    def _open(self, hit: Hit) -> None:
        query = self.box.text().strip()
        if self.box.recent[:1] != (query,):
            self.box.recent = tuple(dict.fromkeys((query, *self.box.recent)))[:_MOST_RECENT]
            self.state.prefer_for_vault(recent_queries=self.box.recent)
        if hit.revision:
            self.state.travel_to(hit.revision)
        else:
            self.state.select(step=None, range=None)
        if hit.file:
            self.state.point_at(Passage(hit.file, hit.line, hit.revision, hit.text))
