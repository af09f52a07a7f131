"""Search all the projects of the sidebar. Results appear as each project answers."""

from concurrent.futures import Future
from functools import partial
from pathlib import Path

from msgspec import Struct
from PySide6.QtCore import QObject, Signal

from pmm_desktop.search.hits import Answer, Hit
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.projects.listing import Reach
from pmm_desktop.service.projects.search import has_the_answer, merged
from pmm_desktop.text.phrasing import count, shorten
from pmm_desktop.ui.panels.answer_text import hit_html
from pmm_desktop.ui.panels.rows import Row, span
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.replies import Replies

_MOST_OF_A_PROJECT = 10
_MOST_RESULTS = 60


class Found(Struct, frozen=True):
    root: Path
    hit: Hit


class AllProjectsSearch(QObject):
    #: Carries the rows, the text to show if there are none, and a line that sums them up.
    progressed = Signal(object, str, str)

    def __init__(self, projects: Projects) -> None:
        super().__init__(projects)
        self._projects, self._replies = projects, Replies(self)
        self._waiting: dict[Path, Future[Answer]] = {}
        self._answers: dict[Path, Answer] = {}
        self._failures: dict[Path, str] = {}
        #: The projects that were listed when the search began.
        self.searched: set[Path] = set()

    @property
    def is_searching(self) -> bool:
        return bool(self._waiting)

    def stop(self) -> None:
        for result in self._waiting.values():
            result.cancel()
        self._waiting, self._answers, self._failures, self.searched = {}, {}, {}, set()

    def search(self, query: str, *, history: bool) -> None:
        self.stop()
        shown = self._projects.shown
        self.searched = {project.root for project in shown}
        call = Call(features.reader.answers.ask_by_words, query, _MOST_OF_A_PROJECT, history=history)
        for project in sorted(shown, key=lambda project: not (project.card and project.card.is_thorough)):
            if project.reach is not Reach.THERE:
                self._failures[project.root] = project.trouble
            else:
                self._waiting[project.root] = result = self._projects.pool.ask(project.root, call)
                take = partial(self._take, project.root, result)
                self._replies.take(result, take, take)
        self._show()

    def _take(self, root: Path, result: Future[Answer], outcome: Answer | str) -> None:
        if self._waiting.get(root) is result:
            del self._waiting[root]
            if isinstance(outcome, Answer):
                self._answers[root] = outcome
            else:
                self._failures[root] = outcome
            self._show()

    def _show(self) -> None:
        names = {project.root: project.name for project in self._projects.shown}
        hits = merged({root: self._answers[root] for root in names if root in self._answers})[:_MOST_RESULTS]
        rows = [
            Row(f"<b>{span('moved', names[root])}</b> &nbsp;{hit_html(hit)}", Found(root, hit), is_html=True)
            for root, hit in hits
        ]
        is_near_miss = not any(map(has_the_answer, self._answers.values()))
        if self._waiting and is_near_miss:  # Near misses would only flash up until another project gives the answer.
            rows = []
        found = f"{count(len(rows), 'result')} from {count(len({root for root, _ in hits}), 'project')}."
        parts = [
            ("No project seems to hold the answer. These are the nearest." if is_near_miss else found) * bool(rows)
        ]
        if self._waiting:
            parts.append(f"Still searching {_some([names.get(root, root.name) for root in self._waiting])}…")
        for reason in dict.fromkeys(self._failures.values()):
            failed = [names.get(root, root.name) for root, failure in self._failures.items() if failure == reason]
            parts.append(f"Not searched: {_some(failed)}. {reason}")
        self.progressed.emit(
            rows, "Searching…" if self._waiting else "No project has that.", " ".join(filter(None, parts))
        )


def _some(names: list[str]) -> str:
    return " and ".join(shorten(name, 30) for name in names) if len(names) < 3 else count(len(names), "project")
