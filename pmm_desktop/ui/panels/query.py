"""The Query panel."""

from html import escape

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication, QTextCursor
from PySide6.QtWidgets import QCheckBox, QSplitter, QTextBrowser

from pmm_desktop.parsing.words import count
from pmm_desktop.query.hits import MOST_SENT, Answer, Hit, Via
from pmm_desktop.reading.place import Place
from pmm_desktop.ui.panels.excerpts import hit_excerpt
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.query_box import QueryBox
from pmm_desktop.ui.panels.rows import Row, RowList, span
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import STRETCH, button, column, flat_button, holder, label, row

MOST_HITS = 100
_TYPING_PAUSE_MS = 90
_MOST_RECENT = 12
_HINT = (
    "What do you want to find?\n\nAsk a question or type a keyword.\nYou can add any of these:\n\n"
    '"an exact phrase"\nby user:name\nsince 2026-03-01\nin decisions\ndeep (follows related ideas)'
)


class QueryPanel(Panel):
    title = "Query"

    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        self.answer = Answer("")
        self._consented = ""
        self.box = QueryBox()
        self.with_history = QCheckBox("Include history")
        self.with_history.setToolTip("Also search deleted and rewritten text")
        self.text = QTextBrowser()
        self.text.setAccessibleName("Answer")
        self.text.document().setDocumentMargin(9)
        self.hits = RowList(
            "Results", lambda hit: [("Copy entry", lambda: _copy(hit.text))] if isinstance(hit, Hit) else []
        )
        self.summary = label("", "quiet", wraps=False)
        self.write_button = flat_button("Write", "Write an answer", self.write_answer)
        self.copy_button = flat_button("Copy", "Copy the answer and results as markdown", self.copy_markdown)
        self.yes = button("Yes", self._search_history)
        self.always = button("Yes, and don't ask again", self._always_search_history)
        self.no = button("No", lambda: self.gate.hide())
        question = label("No current entry has all of this. Search what was deleted or rewritten?")
        self.gate = holder(
            column(question, row(self.yes, self.no, STRETCH), row(self.always, STRETCH), margin=9), "note"
        )
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        splitter.addWidget(self.text)
        splitter.addWidget(
            holder(
                column(row(self.summary, STRETCH, self.write_button, self.copy_button, margin=4), self.hits, spacing=0)
            )
        )
        splitter.setSizes([200, 320])
        self.setLayout(column(column(self.box, self.with_history, margin=8), self.gate, splitter, spacing=0))
        self.setFocusProxy(self.box)

        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.search)
        self.box.textChanged.connect(lambda: self._pause.start())
        self.box.returnPressed.connect(self._enter_results)
        self.box.left_downwards.connect(self._enter_results)
        self.with_history.toggled.connect(self.search)
        self.hits.chosen.connect(self._open)
        self.reset()

    def reset(self) -> None:
        self.box.clear()
        self.box.recent = self.state.vault_preferences.recent_queries
        self._show(Answer(""))

    def refresh(self) -> None:
        self.box.recent = self.state.vault_preferences.recent_queries
        self.connection.ask(
            "completions", lambda w: w.completions(), then=self.box.set_completions, otherwise=self._fail
        )
        self.search()

    def search(self) -> None:
        self._pause.stop()
        query = self.box.text()
        if not query.strip():
            self._show(Answer(""))
            return
        history = self.with_history.isChecked() or query == self._consented
        self.connection.ask(
            "query", lambda w: w.ask(query, MOST_HITS, history), then=self._arrived, otherwise=self._fail
        )

    def copy_markdown(self) -> None:
        quotes = (
            f"### {hit.file or 'commit message'}:{hit.line}\n\n> " + hit.text.replace("\n", "\n> ")
            for hit in self.answer.hits
        )
        _copy("\n\n".join([self.answer.text, *([] if self.answer.is_dump else quotes)]))

    def write_answer(self) -> None:
        endpoint, query = self.state.preferences.endpoint, self.box.text()
        self.summary.setText(" Writing…")

        def show(answer: Answer) -> None:
            if self.box.text() == query:
                self._show(answer)

        self.connection.narrate(query, self.answer, endpoint, then=show)

    def _arrived(self, answer: Answer) -> None:
        self._show(answer if self.box.text().strip() else Answer(""))

    def _fail(self, message: str) -> None:
        self._show(Answer(""))
        self.hits.show_rows([], message)

    def _show(self, answer: Answer) -> None:
        self.answer = answer
        text = f"{answer.note}\n\n{answer.text}" if answer.note else answer.text
        self.text.setPlainText(text if len(text) < 20_000 else f"{text[:20_000]}…\n\nCopy gives all of it.")
        self.text.setVisible(bool(answer.hits))
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        self.hits.show_rows([Row(_describe(hit), hit) for hit in answer.hits], answer.text or _HINT)
        self.summary.setText(f" {'First ' * answer.has_more}{count(len(answer.hits), 'result')}" if answer.hits else "")
        self.gate.setVisible(answer.offers_history)
        self.copy_button.setVisible(bool(answer.hits))
        url = self.state.preferences.endpoint.url
        self.write_button.setVisible(bool(url and answer.hits and not answer.is_dump))
        self.write_button.setToolTip(escape(f"Send the question and the first {MOST_SENT} results to {url}"))

    def _search_history(self) -> None:
        self._consented = self.box.text()
        self.box.setFocus()
        self.search()

    def _always_search_history(self) -> None:
        self.connection.write(lambda w: w.always_recall(), then=lambda _: self.state.prefer())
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
        if hit.commit:
            self.state.travel_to(hit.commit)
        else:
            self.state.select(step=None, range=None)
        if hit.file:
            self.state.point_at(Place(hit.file, hit.line, hit.commit, hit.text))


def _describe(hit: Hit) -> str:
    route = (
        f"via {hit.via}: {hit.through}"
        if hit.through
        else f"history, {hit.commit[:7]}"
        if hit.via is Via.HISTORY
        else ""
    )
    place = f"{hit.file}:{hit.line}" if hit.file else "commit message"
    about = span("small", " · ".join(filter(None, (place, hit.date))))
    return f"{about} <small>{span('warning', route)}</small><br>{hit_excerpt(hit)}"


def _copy(text: str) -> None:
    QGuiApplication.clipboard().setText(text)
