"""Supply the vault summary cards on the Home screen: cached ones first, then fresh ones from worker processes."""

import threading
import time
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from msgspec import Struct
from PySide6.QtCore import QObject, Signal

from pmm_desktop.agents.agent import Stranding
from pmm_desktop.problems import PmmError
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.home.card import Card, stored_cards
from pmm_desktop.service.home.listing import ListedVault, Reach, all_vaults, given_vaults, strandings
from pmm_desktop.service.home.stamps import vault_stamps
from pmm_desktop.service.pool import Pace, Pool
from pmm_desktop.ui.home.replies import Replies
from pmm_desktop.ui.state import WindowState

_PACE = Pace(patience_seconds=3, is_chore=True)
#: The shortest time between two surveys, while Home is the active window.
_SHORTEST_PAUSE_SECONDS = 10
#: The longest time between two surveys, however large the vaults are.
_LONGEST_PAUSE_SECONDS = 180
#: Between those, a pause lasts this many times the CPU time of the survey before it, so that Home stays at rest.
_PAUSE_PER_CPU_SECOND = 400


class _Survey(Struct, frozen=True):
    """The result of a quick scan: the list of vaults, and for each a stamp that changes when its files do."""

    listed: list[ListedVault]
    strandings: dict[Path, Stranding]
    stamps: dict[Path, int]
    cpu_seconds: float = 0


class HomeVault(Struct, frozen=True):
    listed: ListedVault
    #: None until the vault has been read.
    card: Card | None = None
    stranding: Stranding | None = None
    #: Why the vault can't be read now.
    trouble: str = ""

    @property
    def root(self) -> Path:
        return self.listed.root

    @property
    def name(self) -> str:
        return self.card.name if self.card else self.listed.name or self.root.name

    @property
    def is_empty(self) -> bool:
        """Whether the vault has nothing to show. Claude Code makes a folder for every project, and many stay empty."""
        return bool(self.card and not (self.card.files or self.card.unseen.items or self.trouble))


class HomeVaults(QObject):
    changed = Signal()

    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        #: False until the agents' places have been looked at.
        self.is_listed = False
        self._state, self._pool, self._replies = state, Pool(_PACE), Replies(self)
        self._listed: list[ListedVault] = []
        self._cards: dict[Path, Card] = {}
        self._strandings: dict[Path, Stranding] = {}
        self._failures: dict[Path, str] = {}
        #: The pending request for each vault's card, and the pending survey.
        self._card_requests: dict[Path, Future[Card]] = {}
        self._survey: Future[_Survey] | None = None
        #: By root, each vault's stamp when a worker was last asked for its card. None if it had no stamp.
        self._stamps: dict[Path, int | None] = {}
        self._next_survey_at = 0.0
        self._is_active = False

    @property
    def shown(self) -> list[HomeVault]:
        return self._vaults(hidden=False)

    @property
    def hidden(self) -> list[HomeVault]:
        return self._vaults(hidden=True)

    @property
    def is_at_rest(self) -> bool:
        return self.is_listed and not (self._survey or self._card_requests)

    def activate(self) -> None:
        self._is_active = True
        if not self.is_listed:
            self._listed = given_vaults(stored_cards())
        self.renew_all()

    def renew_all(self) -> None:
        """Rescan the vaults, and request a fresh summary card for each vault on Home, even if its notes are unchanged.

        The periodic scan looks only at the notes, so it misses changes to a vault's history or settings.
        """
        self._stamps, self._next_survey_at = {}, 0
        self.refresh(surveys=True)

    def deactivate(self) -> None:
        """Cancel Home's pending work, to leave the CPU to the vault that is being opened."""
        self._is_active, self._card_requests = False, {}
        self._pool.clear()

    def dispose(self) -> None:
        self.deactivate()
        self._pool.close()

    def refresh(self, *, surveys: bool) -> None:
        """Reload the vaults' stored summary cards. If `surveys` is set, also scan for changed vaults when due."""
        self._cards |= stored_cards()
        if surveys and not self._survey and time.monotonic() > self._next_survey_at:
            self._survey = Future()
            self._replies.take(self._survey, self._take_survey, self._fail_to_list)
            threading.Thread(target=_survey_into, args=(self._survey,), daemon=True).start()
        self.changed.emit()

    def set_hidden(self, root: Path, is_hidden: bool) -> None:
        self._state.prefer_for_vault(root, is_hidden=is_hidden)
        self._stamps.pop(root, None)
        self._next_survey_at = 0
        self.refresh(surveys=not is_hidden)

    def remove(self, vault: HomeVault) -> None:
        def done(_: None) -> None:
            self._state.prefer()  # The worker has changed the preferences.
            self._state.tell(f"All that was kept of {vault.name} is erased.")
            self._cards.pop(vault.root, None)
            self._next_survey_at = 0
            self.refresh(surveys=True)

        self.set_hidden(vault.root, True)
        self._card_requests.pop(vault.root, None)
        self._replies.take(self._pool.remove(vault.root), done, self._state.complain)

    def _vaults(self, *, hidden: bool) -> list[HomeVault]:
        vaults = []
        for listed in self._listed:
            if self._state.preferences.of(root := listed.root).is_hidden == hidden:
                trouble = listed.reach.trouble or self._failures.get(root, "")
                vaults.append(HomeVault(listed, self._cards.get(root), self._strandings.get(root), trouble))
        return vaults

    def _take_survey(self, survey: _Survey) -> None:
        """Store the scanned list of vaults. Request summary cards only for new or changed vaults, as each is slow."""
        self._listed, self._strandings = survey.listed, survey.strandings
        # The first survey runs while Home is being drawn, so its CPU time is not its own.
        pause = survey.cpu_seconds * _PAUSE_PER_CPU_SECOND if self._stamps else 0
        self._next_survey_at = time.monotonic() + min(max(pause, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)
        self._survey, self.is_listed = None, True
        recent = self._state.preferences.recent_vaults[:1]
        for vault in sorted(self.shown, key=lambda vault: vault.root.as_uri() not in recent):
            root, stamp = vault.root, survey.stamps.get(vault.root)
            if vault.listed.reach is not Reach.THERE:
                self._stamps.pop(root, None)
            elif (root, stamp) not in self._stamps.items() and root not in self._card_requests:
                self._stamps[root] = stamp
                self._request_card(root, is_thorough=False)
        self.changed.emit()

    def _fail_to_list(self, reason: str) -> None:
        if not self.is_listed:
            self._state.complain(reason)
        self._take_survey(_Survey(self._listed, self._strandings, {}))

    def _request_card(self, root: Path, *, is_thorough: bool) -> None:
        if self._is_active and not self._state.preferences.of(root).is_hidden:
            self._card_requests[root] = self._pool.ask(
                root, Call(features.service.home.cards.card, is_thorough=is_thorough)
            )
            self._replies.take(self._card_requests[root], partial(self._take_card, root), partial(self._fail, root))

    def _take_card(self, root: Path, card: Card) -> None:
        self._cards[root] = card
        self._card_requests.pop(root, None)
        self._failures.pop(root, None)
        if not card.is_thorough:
            self._request_card(root, is_thorough=True)
        self.changed.emit()

    def _fail(self, root: Path, reason: str) -> None:
        self._card_requests.pop(root, None)
        self._failures[root] = reason
        self.changed.emit()


def _survey_into(result: Future[_Survey]) -> None:
    try:
        started, vaults = time.process_time(), all_vaults()
        result.set_result(_Survey(vaults, strandings(vaults), vault_stamps(vaults), time.process_time() - started))
    except PmmError as error:
        result.set_exception(error)
