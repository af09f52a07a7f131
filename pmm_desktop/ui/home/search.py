"""Home's search of all the vaults that are not hidden. Results appear as each vault answers."""

from concurrent.futures import Future
from functools import partial
from pathlib import Path

from msgspec import Struct
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QCheckBox

from pmm_desktop.search.hits import Answer, Hit
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.home.listing import Reach
from pmm_desktop.service.home.search import has_the_answer, merged
from pmm_desktop.service.pool import Pace, Pool
from pmm_desktop.text.phrasing import count, shorten
from pmm_desktop.ui.home.replies import Replies
from pmm_desktop.ui.home.vaults import HomeVaults
from pmm_desktop.ui.panels.answer_text import hit_html
from pmm_desktop.ui.panels.rows import Row, RowList, span
from pmm_desktop.ui.widgets import column, holder, label, on_key, row, search_box

_PACE = Pace(patience_seconds=0.7, stays_ready=True)
_TYPING_PAUSE_MS = 200
_MOST_OF_A_VAULT = 10
_MOST_RESULTS = 60


class Found(Struct, frozen=True):
    root: Path
    hit: Hit


class HomeSearch(QObject):
    #: Carries the query, and the result that the user chose.
    chosen = Signal(str, object)

    def __init__(self, vaults: HomeVaults) -> None:
        super().__init__(vaults)
        self._vaults, self._replies = vaults, Replies(self)
        #: The pool starts at the first typed letter, since most visits to Home search for nothing.
        self._pool: Pool | None = None
        self._waiting: dict[Path, Future[Answer]] = {}
        self._answers: dict[Path, Answer] = {}
        self._failures: dict[Path, str] = {}
        #: The vaults that were listed when the search began. None if the search was interrupted.
        self._searched: set[Path] | None = set()
        self.box = search_box("Search every vault")
        self.with_history, self.summary = QCheckBox("Include what was deleted"), label("", "quiet")
        self.list = RowList("Results from every vault")
        self.page = holder(column(row(self.summary, self.with_history), self.list, spacing=10))
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.search)
        self.box.textChanged.connect(self._follow_typing)
        self.box.returnPressed.connect(self.list.enter)
        self.with_history.toggled.connect(self.search)
        self.list.confirmed.connect(lambda found: self.chosen.emit(self.box.text(), found))
        on_key(self.box, QKeySequence.StandardKey.Cancel, self.box.clear)
        on_key(self.box, Qt.Key.Key_Down, self.list.enter)

    @property
    def is_searching(self) -> bool:
        return self._pause.isActive() or bool(self._waiting)

    def search(self) -> None:
        self._pause.stop()
        for result in self._waiting.values():
            result.cancel()
        self._waiting, self._answers, self._failures = {}, {}, {}
        self._searched = {vault.root for vault in self._vaults.shown}
        query, history = self.box.text().strip(), self.with_history.isChecked()
        indexed_first = sorted(self._vaults.shown, key=lambda vault: not (vault.card and vault.card.is_thorough))
        for vault in indexed_first if query else ():
            if vault.listed.reach is not Reach.THERE:
                self._failures[vault.root] = vault.trouble
            elif not vault.is_empty:
                call = Call(features.search.of_vault.answer_by_words, query, _MOST_OF_A_VAULT, history=history)
                result = self._ready_pool().ask(vault.root, call)
                self._waiting[vault.root] = result
                take = partial(self._take, vault.root, result)
                self._replies.take(result, take, take)
        self._show()

    def follow_vaults(self) -> None:
        if self.box.text().strip() and self._searched != {vault.root for vault in self._vaults.shown}:
            self.search()

    def rest(self) -> None:
        """Stop searching and end the search's worker processes. The results stay for the user's return to Home."""
        self._searched, self._waiting = None if self.is_searching else self._searched, {}
        self._pause.stop()
        if self._pool:
            self._pool.close()
        self._pool = None

    def _ready_pool(self) -> Pool:
        self._pool = self._pool or Pool(_PACE)
        return self._pool

    def _follow_typing(self, text: str) -> None:
        if text.strip():
            self._ready_pool()
        self._pause.start()

    def _take(self, root: Path, result: Future[Answer], outcome: Answer | str) -> None:
        if self._waiting.get(root) is result:
            del self._waiting[root]
            if isinstance(outcome, Answer):
                self._answers[root] = outcome
            else:
                self._failures[root] = outcome
            self._show()

    def _show(self) -> None:
        names = {vault.root: vault.name for vault in self._vaults.shown}
        hits = merged({root: self._answers[root] for root in names if root in self._answers})[:_MOST_RESULTS]
        rows = [
            Row(f"<b>{span('moved', names[root])}</b> &nbsp;{hit_html(hit)}", Found(root, hit)) for root, hit in hits
        ]
        is_near_miss = not any(map(has_the_answer, self._answers.values()))
        if self._waiting and is_near_miss:  # Near misses would only flash up until another vault gives the answer.
            rows = []
        self.list.show_rows(rows, "Searching…" if self._waiting else "No vault has that.")
        found = f"{count(len(rows), 'result')} from {count(len({root for root, _ in hits}), 'vault')}."
        parts = [("No vault seems to hold the answer. These are the nearest." if is_near_miss else found) * bool(rows)]
        if self._waiting:
            parts.append(f"Still searching {_some([names.get(root, root.name) for root in self._waiting])}…")
        for reason in dict.fromkeys(self._failures.values()):
            failed = [names.get(root, root.name) for root, failure in self._failures.items() if failure == reason]
            parts.append(f"Not searched: {_some(failed)}. {reason}")
        self.summary.setText(" ".join(filter(None, parts)))


def _some(names: list[str]) -> str:
    return " and ".join(shorten(name, 30) for name in names) if len(names) < 3 else count(len(names), "vault")
