"""Keep the list of all projects up to date, with each one's card, and make calls on any of them."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from pmm_desktop.agents.agent import Stranding
from pmm_desktop.agents.naming import folder_name
from pmm_desktop.findings.finding import NEW_RULE, Finding, Severity, reported_once, still_open
from pmm_desktop.problems import PmmError
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.pool import Pace, Pool
from pmm_desktop.service.projects.card import Card, stored_cards
from pmm_desktop.service.projects.listing import Reach
from pmm_desktop.service.projects.same_rules import SameRule, same_rules
from pmm_desktop.service.projects.survey import Survey, survey
from pmm_desktop.storage.folders import demo_folder, path_of
from pmm_desktop.ui.connection import OnError, OnResult
from pmm_desktop.ui.replies import Replies
from pmm_desktop.ui.state import WindowState

T = TypeVar("T")
_CHORES = Pace(patience_seconds=3, is_chore=True)
_QUESTIONS = Pace(patience_seconds=0.7, stays_ready=True)
#: The shortest and the longest time between two surveys, while the window is the active one.
_SHORTEST_PAUSE_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 180
#: However often the window is activated, there is this long between two surveys.
_LEAST_SECONDS_BETWEEN = 3
#: Between the shortest and the longest, a pause lasts this many times the CPU time of the last survey.
_PAUSE_PER_CPU_SECOND = 1000


class Project(Struct, frozen=True):
    root: Path
    name: str
    agent: str
    #: None until the project has been read.
    card: Card | None = None
    #: The findings that the user has yet to decide.
    to_decide: list[Finding] = []
    #: This week's new and changed rules that the user has not kept yet. They are no faults, so no badge counts them.
    new_rules: list[Finding] = []
    #: For a subagent, its project's root.
    parent: Path | None = None
    stranding: Stranding | None = None
    reach: Reach = Reach.THERE
    #: Why it can't be read now.
    trouble: str = ""
    #: Claude Code makes a folder for every project, and many stay empty.
    is_empty: bool = False
    is_hidden: bool = False

    @property
    def folder(self) -> Path | None:
        """The folder that the agent works in, if the project has been read."""
        is_known = self.card and self.card.seat.folder and not (self.card.seat.is_subagent or self.card.is_global)
        return path_of(self.card.seat.folder) if self.card and is_known else None

    @property
    def has_urgent(self) -> bool:
        rules = self.card.inbox.rules if self.card else {}
        return any(rules[finding.rule].severity is Severity.URGENT for finding in self.to_decide)


class Projects(QObject):
    changed = Signal()
    #: The open project has a card that its own worker has just made.
    open_one_checked = Signal()

    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        #: False until the agents' places have been looked at.
        self.is_listed = False
        self.all: dict[Path, Project] = {}
        self._state, self._replies = state, Replies(self)
        self._chores = Pool(_CHORES)
        #: Answers calls on the projects that are not open. It starts with the first such call.
        self._questions: Pool | None = None
        self._asked: dict[str, Future[Any]] = {}
        self._survey, self._cards = Survey(), stored_cards()
        self._failures: dict[Path, str] = {}
        self._surveying: Future[Survey] | None = None
        self._card_requests: dict[Path, Future[Card]] = {}
        #: By root, each project's stamp when a worker was last asked for its card. None if it had no stamp.
        self._stamps: dict[Path, int] = {}
        #: The folders that were opened and not in the last survey. They are listed all the same.
        self._opened: set[Path] = set()
        self._is_disposed = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._look_if_active)
        connection = state.connection
        state.vault_changed.connect(self._follow_vault)
        state.preferences_changed.connect(self._update)
        state.preferences_changed.connect(self._renew_cards)
        connection.identified.connect(self._update)
        connection.background_changed.connect(self._follow_background)
        connection.checked.connect(self.renew_open_card)
        connection.status_changed.connect(self._follow_failure)

    @property
    def shown(self) -> list[Project]:
        """The projects of the sidebar: the open one, and the others that are neither hidden nor empty."""
        root = self._state.root
        return [p for p in self.all.values() if p.root == root or not (p.is_hidden or p.is_empty)]

    @property
    def open(self) -> Project | None:
        return self.all.get(self._state.root) if self._state.root else None

    @property
    def is_at_rest(self) -> bool:
        return self.is_listed and not (self._surveying or self._card_requests)

    def same_rules(self) -> list[SameRule]:
        """The rules that the open project shares with others of its agent. In its global vault, all such rules."""
        if not (own := self.open) or not own.card:
            return []
        cards = {one.root: one.card for one in self.shown if one.card and one.agent == own.agent and not one.stranding}
        shared = same_rules({root: card.rules for root, card in cards.items()})
        return [rule for rule in shared if own.card.is_global or own.root in rule.places]

    def ask(
        self, root: Path, channel: str, call: Call[T], *, then: OnResult[T], otherwise: OnError | None = None
    ) -> None:
        """Run a call on any project, as `Connection.ask` does on the open one."""
        if earlier := self._asked.pop(channel, None):
            earlier.cancel()
        if root == self._state.root:
            self._state.connection.ask(channel, call, then=then, otherwise=otherwise)
            return
        self._asked[channel] = result = self.pool.ask(root, call)

        def unless_superseded(handle: Callable[[Any], object]) -> Callable[[Any], object]:
            return lambda value: handle(value) if self._asked.get(channel) is result else None

        self._replies.take(result, unless_superseded(then), unless_superseded(otherwise or self._state.complain))

    def write(self, root: Path, call: Call[T], *, then: OnResult[T], otherwise: OnError) -> None:
        """Run a call that writes on any project, and then renew that project's card."""

        def written(value: T) -> None:
            self._request_card(root, is_thorough=False, pool=self.pool)
            then(value)

        if root == self._state.root:
            self._state.connection.write(call, then=then, otherwise=otherwise)
        else:
            self._replies.take(self.pool.ask(root, call, writes=True), written, otherwise)

    @property
    def pool(self) -> Pool:
        self._questions = self._questions or Pool(_QUESTIONS)
        return self._questions

    def rest(self) -> None:
        """End the workers that answered calls on other projects."""
        if self._questions:
            self._questions.close()
        self._questions, self._asked = None, {}
        self._drop_cancelled_requests()

    def dispose(self) -> None:
        self._is_disposed = True
        self._timer.stop()
        self.rest()
        self._chores.close()

    def look(self, *, at_all: bool = False) -> None:
        """Survey the projects, and renew the cards of those whose notes have changed.

        With `at_all`, renew every card, since a survey misses changes to a project's history or settings.
        """
        if at_all:
            self._stamps = {}
        if not self._surveying:
            self._surveying = Future()
            self._replies.take(self._surveying, self._take_survey, self._fail_to_list)
            threading.Thread(
                target=_survey_into, args=(self._surveying, dict(self._cards), self._state.root), daemon=True
            ).start()

    def look_unless_just_done(self) -> None:
        """Look when the window is activated. That happens after every dialog too, and a survey takes time."""
        seconds_since = (self._timer.interval() - self._timer.remainingTime()) / 1000
        if self.is_listed and (not self._timer.isActive() or seconds_since > _LEAST_SECONDS_BETWEEN):
            self.look()

    def renew_open_card(self, then: Callable[[], object] | None = None) -> None:
        def take(root: Path, card: Card) -> None:
            self._take_card(root, card)
            self.open_one_checked.emit()
            if then:
                then()

        if root := self._state.root:
            call, channel = Call(features.service.projects.cards.new_card), "card to act on" if then else "card"
            self._state.connection.ask(channel, call, then=partial(take, root), otherwise=partial(self._fail, root))

    def drop_findings(self, root: Path, ids: list[str]) -> None:
        """Take findings that have just been fixed off a project's card, ahead of the checks that will confirm it."""
        if card := self._cards.get(root):
            rest = [finding for finding in card.inbox.findings if finding.id not in ids]
            self._take_card(root, replace(card, inbox=replace(card.inbox, findings=rest)))

    def set_hidden(self, root: Path, is_hidden: bool) -> None:
        self._stamps.pop(root, None)
        self._state.prefer_for_vault(root, is_hidden=is_hidden)
        self.look()

    def remove(self, project: Project) -> None:
        def done(_: None) -> None:
            self._cards.pop(project.root, None)
            self._opened.discard(project.root)
            self._state.prefer()  # The worker has changed the preferences.
            self._state.tell(f"All that was kept of {project.name} is erased.")
            self.look()

        self.set_hidden(project.root, True)
        self._card_requests.pop(project.root, None)
        self._replies.take(self._chores.remove(project.root), done, self._state.complain)

    @property
    def _is_opening(self) -> bool:
        """Whether the open project is still being read. The others wait, to leave it the processor."""
        connection = self._state.connection
        return bool(self._state.root and not connection.background.version and not connection.status.failure)

    def _follow_vault(self) -> None:
        self._chores.clear()
        self._drop_cancelled_requests()
        if root := self._state.root:
            self._stamps.pop(root, None)  # So that its card is renewed once another is open.
            if root != demo_folder() and all(listed.root != root for listed in self._survey.listed):
                self._opened.add(root)
        else:
            self.look()
        self._update()

    def _drop_cancelled_requests(self) -> None:
        for root in [root for root, request in self._card_requests.items() if request.done()]:
            del self._card_requests[root]
            self._stamps.pop(root, None)

    def _follow_background(self) -> None:
        if self._state.connection.is_at_rest:
            self.renew_open_card()
            self._renew_cards()
        if self._state.connection.background.subjects and (self._opened or not self.is_listed):
            self.look()

    def _follow_failure(self) -> None:
        if self._state.connection.status.failure:
            self.look()

    def _look_if_active(self) -> None:
        if QGuiApplication.focusWindow():  # Or it looks when it is next activated.
            self.look()

    def _take_survey(self, found: Survey) -> None:
        if self._is_disposed:
            return
        pause = min(max(found.cpu_seconds * _PAUSE_PER_CPU_SECOND, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)
        self._timer.start(round(pause * 1000))
        self._survey, self._surveying, self.is_listed = found, None, True
        self._opened -= {listed.root for listed in found.listed}
        self._renew_cards()
        self._update()

    def _fail_to_list(self, reason: str) -> None:
        if not self.is_listed:
            self._state.complain(reason)
        self._take_survey(self._survey)

    def _renew_cards(self) -> None:
        """Request the cards of the projects that are new or have changed. Each is slow to make."""
        for listed in () if self._is_opening else self._survey.listed:
            root, stamp = listed.root, self._stamp_of(listed.root)
            if (
                listed.reach is not Reach.THERE
                or root == self._state.root
                or self._state.preferences.of(root).is_hidden
            ):
                self._stamps.pop(root, None)
            elif (root, stamp) not in self._stamps.items() and root not in self._card_requests:
                self._stamps[root] = stamp
                self._request_card(root, is_thorough=False, pool=self._chores)

    def _stamp_of(self, root: Path) -> int:
        """A card is out of date when the files change, when transcripts begin to be read, and on the next day."""
        reads_transcripts = self._state.preferences.reads_transcripts(root)
        return hash((self._survey.stamps.get(root), reads_transcripts, date.today()))

    def _request_card(self, root: Path, *, is_thorough: bool, pool: Pool) -> None:
        def take(card: Card) -> None:
            if self._card_requests.get(root) is request:
                del self._card_requests[root]
                if not card.is_thorough and not self._state.preferences.of(root).is_hidden:
                    self._request_card(root, is_thorough=True, pool=self._chores)
                self._take_card(root, card)

        request = pool.ask(root, Call(features.service.projects.cards.card, is_thorough=is_thorough))
        self._card_requests[root] = request
        self._replies.take(request, take, partial(self._fail, root))

    def _take_card(self, root: Path, card: Card) -> None:
        self._cards[root] = card
        self._failures.pop(root, None)
        self._update()

    def _fail(self, root: Path, reason: str) -> None:
        self._card_requests.pop(root, None)
        self._failures[root] = reason
        self._update()

    def _update(self) -> None:
        """Put together what the survey, the cards and the open project's worker say. Until a survey, cards do."""
        state, names = self._state, dict[Path, tuple[str, str, Reach]]()
        for listed in self._survey.listed:
            names[listed.root] = listed.name or listed.root.name, listed.agent.name, listed.reach
        if not self.is_listed:
            names = dict.fromkeys(self._cards, ("", "", Reach.THERE))
        for root in filter(None, (state.root, *self._opened)):
            names.setdefault(root, (folder_name(root) or root.name, "", Reach.THERE))
        parents = self._parents(names)
        projects = {root: self._project(root, *known, parents.get(root)) for root, known in names.items()}
        shown = {root: one for root, one in projects.items() if not one.is_hidden}
        to_decide = reported_once({root: one.to_decide for root, one in shown.items()})
        new_rules = reported_once({root: one.new_rules for root, one in shown.items()})
        once = {root: replace(one, to_decide=to_decide[root], new_rules=new_rules[root]) for root, one in shown.items()}
        self.all = projects | once
        self.changed.emit()

    def _parents(self, roots: Iterable[Path]) -> dict[Path, Path | None]:
        """By a subagent's root, that of its project, if that is listed."""
        known = self._survey.seats | {root: card.seat for root, card in self._cards.items()}
        seats = {root: known[root] for root in roots if root in known and known[root].folder}
        projects = {seat: root for root, seat in seats.items() if not seat.is_subagent}
        return {
            root: projects.get(replace(seat, is_subagent=False)) for root, seat in seats.items() if seat.is_subagent
        }

    def _project(self, root: Path, name: str, agent: str, reach: Reach, parent: Path | None) -> Project:
        card, own, identity = self._cards.get(root), self._state.preferences.of(root), self._state.connection.identity
        if root == self._state.root and identity.agent:
            name, agent = identity.name or name, identity.agent
        elif card:
            name, agent = card.name or root.name, card.agent
        undecided = still_open(card.inbox.findings, own) if card else []
        to_decide = [finding for finding in undecided if finding.rule != NEW_RULE]
        trouble = reach.trouble or self._failures.get(root, "")
        has_no_notes = self._survey.stamps.get(root, card.files if card else 1) == 0
        stranding = self._survey.strandings.get(root)
        was_copied = bool(stranding and stranding.was_copied)
        return Project(
            root=root,
            name=name,
            agent=agent,
            card=card,
            to_decide=to_decide,
            new_rules=[finding for finding in undecided if finding.rule == NEW_RULE],
            parent=parent,
            stranding=None if was_copied else stranding,
            reach=reach,
            trouble=trouble,
            is_empty=was_copied or (has_no_notes and not (to_decide or trouble)),
            is_hidden=own.is_hidden,
        )


def _survey_into(result: Future[Survey], known: dict[Path, Card], open_root: Path | None) -> None:
    try:
        result.set_result(survey(known, open_root))
    except PmmError as error:
        result.set_exception(error)
