"""The Home widget, which the window shows while no vault is open."""

import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QLabel, QMenu, QScrollArea, QStackedWidget, QToolButton, QWidget

from pmm_desktop.service.home.listing import Reach
from pmm_desktop.service.home.wording import tidy_path
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.dialogs.dialog import confirm
from pmm_desktop.ui.home.card import VaultCard
from pmm_desktop.ui.home.grid import CardGrid
from pmm_desktop.ui.home.search import Found, HomeSearch
from pmm_desktop.ui.home.vaults import HomeVault, HomeVaults
from pmm_desktop.ui.home.watch_bar import WatchBar
from pmm_desktop.ui.opener import Opener
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.watching import Watching
from pmm_desktop.ui.widgets import STRETCH, button, column, holder, label, literal, row

_REFRESH_MS = 2000
#: Every card is read and filled in again at a refresh, so with many vaults those come less often.
_REFRESH_SECONDS_PER_VAULT = 0.15
_WIDEST = 1480
_MARGIN = 24
_GUTTER = 6
_INVITATION = (
    "See what it knows, when it learned it, and what it has lost.\n"
    "Works with Claude Code, OpenClaw, Codex, PMM and others, and any folder of markdown."
)
_ABOUT_REMOVING = (
    "Erase all that PMM Desktop keeps of {name}: its snapshots, what was kept from transcripts, its undo history and "
    "its index? Text that only those hold is lost for good. The folder and its notes are not touched."
)


class Home(QWidget):
    #: Each of these is emitted after the card's vault has been opened.
    unseen_wanted = Signal()
    budget_wanted = Signal(str)
    hit_wanted = Signal(str, object)

    def __init__(self, state: WindowState, opener: Opener, watching: Watching) -> None:
        super().__init__()
        self._state, self._opener = state, opener
        self.vaults = HomeVaults(state)
        self.search, self.grid = HomeSearch(self.vaults), CardGrid(self._make_card)
        self.watch_bar, self._title = WatchBar(state, watching), label("", "headline", wraps=False)
        self.add, self.demo = button("Add a folder…", opener.choose), button("Explore the demo", opener.open_demo)
        self.empty = _Drawer("with no notes yet", lambda vault: opener.open(vault.root))
        self.hidden = _Drawer("hidden", lambda vault: self.vaults.set_hidden(vault.root, False))
        self.hidden.setToolTip("Choose one to show it again")
        self.invitation, self._hint = _invitation(), label("Drop a folder anywhere to open it.", "quiet")
        self._pages = QStackedWidget()
        self._pages.addWidget(self._cards_page())
        self._pages.addWidget(self.search.page)
        self.search.box.setMaximumWidth(420)
        heading = row(self._title, STRETCH, self.search.box, self.add, self.demo, spacing=10)
        heading.setContentsMargins(0, 0, _GUTTER, 0)
        heading.setStretchFactor(self.search.box, 4)
        content = holder(column(heading, self._pages, spacing=14))
        content.setMaximumWidth(_WIDEST)
        self.setLayout(layout := row(content))
        layout.setContentsMargins(_MARGIN, _MARGIN - _GUTTER, _MARGIN - _GUTTER, 0)
        self.setFocusProxy(self.search.box)
        self._timer = QTimer(self, interval=_REFRESH_MS)
        self._timer.timeout.connect(self._tick)
        self._refreshed_at = 0.0
        self.vaults.changed.connect(self._show_vaults)
        self.search.box.textChanged.connect(lambda text: self._pages.setCurrentIndex(bool(text.strip())))
        self.search.chosen.connect(self._open_hit)
        state.preferences_changed.connect(self._show_vaults)

    def dispose(self) -> None:
        self._timer.stop()
        self.search.rest()
        self.vaults.dispose()

    def showEvent(self, _event: QShowEvent) -> None:
        self._timer.start()
        self.vaults.activate()
        self._state.connection.prepare()

    def hideEvent(self, _event: QHideEvent) -> None:
        self._timer.stop()
        self.search.rest()
        self.vaults.deactivate()

    def event(self, event: QEvent) -> bool:
        if event.type() is QEvent.Type.WindowActivate and self.isVisible():
            self.vaults.renew_all()
        return super().event(event)

    def _tick(self) -> None:
        self.watch_bar.refresh()
        if time.monotonic() > self._refreshed_at + _REFRESH_SECONDS_PER_VAULT * len(self.vaults.shown):
            self._refreshed_at = time.monotonic()
            self.vaults.refresh(surveys=self.isActiveWindow())

    def _cards_page(self) -> QWidget:
        foot = row(self._hint, self.empty, self.hidden)
        layout = column(self.watch_bar, self.invitation, self.grid, foot, STRETCH, spacing=12)
        layout.setStretchFactor(self.invitation, 100)
        layout.setContentsMargins(0, 0, _GUTTER, _MARGIN)
        page = QScrollArea(widgetResizable=True)
        page.setFrameShape(QFrame.Shape.NoFrame)
        page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        page.setWidget(holder(layout))
        return page

    def _show_vaults(self) -> None:
        if not self.isVisible():
            return
        shown = self.vaults.shown
        carded = [vault for vault in shown if not vault.is_empty]
        self._title.setText(f"{count(len(carded), 'vault')} on this computer" if carded else "PMM Desktop")
        self.grid.show_vaults(carded)
        stops = (stop for card in self.grid.cards.values() for stop in card.stops)
        for first, second in pairwise([self.watch_bar.switch, *stops]):
            QWidget.setTabOrder(first, second)
        self.empty.show_vaults([vault for vault in shown if vault.is_empty])
        self.hidden.show_vaults(self.vaults.hidden)
        self.invitation.setVisible(self.vaults.is_listed and not carded)
        self._hint.setVisible(bool(carded))
        self.search.box.setVisible(bool(carded) or not self.vaults.is_listed)
        self.watch_bar.setVisible(bool(shown))
        self.watch_bar.refresh()
        self.search.follow_vaults()

    def _make_card(self, root: Path) -> VaultCard:
        card = VaultCard()
        card.opened.connect(lambda: self._open(root))
        card.unseen_wanted.connect(lambda: self._open(root, self.unseen_wanted.emit))
        card.budget_wanted.connect(lambda path: self._open(root, partial(self.budget_wanted.emit, path)))
        card.hiding_wanted.connect(lambda: self._hide(self._vault_at(root)))
        card.removal_wanted.connect(lambda: self._offer_removal(self._vault_at(root)))
        return card

    def _vault_at(self, root: Path) -> HomeVault:
        return next(vault for vault in self.vaults.shown if vault.root == root)

    def _open(self, root: Path, then: Callable[[], object] = lambda: None) -> None:
        if (vault := self._vault_at(root)).listed.reach is Reach.SILENT:  # Trying would stall the window.
            self._state.complain(f"{vault.name} can't be opened. {vault.trouble}")
            return
        self._opener.open(root)
        if self._state.root:
            then()

    def _open_hit(self, query: str, found: Found) -> None:
        self._open(found.root, partial(self.hit_wanted.emit, query, found.hit))

    def _hide(self, vault: HomeVault) -> None:
        self.vaults.set_hidden(vault.root, True)
        text = f"{vault.name} is hidden, and no longer searched or watched. Its snapshots are kept."
        self._state.tell(text, "Undo", partial(self.vaults.set_hidden, vault.root, False))

    def _offer_removal(self, vault: HomeVault) -> None:
        question = _ABOUT_REMOVING.format(name=vault.name)
        confirm(self, "Remove this vault", question, "Remove", lambda: self.vaults.remove(vault))


class _Drawer(QToolButton):
    """A drop-down button that counts and lists vaults that have no card. Home has two: for empty and hidden vaults."""

    def __init__(self, description: str, choose: Callable[[HomeVault], object]) -> None:
        super().__init__(autoRaise=True, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._description, self._choose = description, choose
        self._vaults: list[HomeVault] = []
        self.choices = QMenu(self)
        self.choices.aboutToShow.connect(self._fill)
        self.setMenu(self.choices)
        self.setProperty("class", "quiet")
        self.hide()

    def show_vaults(self, vaults: list[HomeVault]) -> None:
        self._vaults = vaults
        self.setText(f"{len(vaults):,} {self._description}  ▾")
        self.setVisible(bool(vaults))

    def _fill(self) -> None:
        self.choices.clear()
        for vault in self._vaults:
            self.choices.addAction(literal(f"{vault.name}  ({tidy_path(vault.root)})"), partial(self._choose, vault))


def _invitation() -> QWidget:
    icon = QLabel()
    icon.setPixmap(QGuiApplication.windowIcon().pixmap(84, 84))
    words = icon, label("Drop your agent's memory folder here", "headline"), label(_INVITATION, "quiet")
    for part in words:
        part.setAlignment(Qt.AlignmentFlag.AlignCenter)
    zone = holder(column(STRETCH, *words, STRETCH, margin=_MARGIN, spacing=14), "dropzone")
    zone.hide()
    return zone
