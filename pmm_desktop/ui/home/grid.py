"""Lays out Home's vault cards in as many columns as there is room for."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QCursor, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from pmm_desktop.ui.home.card import VaultCard
from pmm_desktop.ui.home.vaults import HomeVault

_NARROWEST_CARD = 340
_GAP = 14
#: For this long after the pointer moves, the user may be about to click, so cards keep their order.
_AIMING_SECONDS = 4


class CardGrid(QWidget):
    def __init__(self, make_card: Callable[[Path], VaultCard]) -> None:
        super().__init__()
        #: The cards by vault root, in display order.
        self.cards: dict[Path, VaultCard] = {}
        self._make_card = make_card
        self._grid = QGridLayout(self)
        self._grid.setSpacing(_GAP)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._placed: object = None
        self._pointer, self._pointer_moved = QCursor.pos(), -math.inf
        self.setMinimumWidth(_NARROWEST_CARD)

    def show_vaults(self, vaults: list[HomeVault]) -> None:
        """Show a card for each vault: those with unseen losses first, unreadable ones last, else latest change first.

        While the user is moving the mouse over the grid, the cards keep their order.
        """
        vaults = sorted(vaults, key=_order)
        if self._is_aimed_at():
            places = {root: at for at, root in enumerate(self.cards)}
            vaults.sort(key=lambda vault: places.get(vault.root, len(places)))
        before, self.cards = self.cards, {}
        for vault in vaults:
            self.cards[vault.root] = before.pop(vault.root) if vault.root in before else self._make_card(vault.root)
            self.cards[vault.root].show_vault(vault)
        for card in before.values():
            self._grid.removeWidget(card)
            card.hide()
            card.deleteLater()
        self._place()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place()

    def _is_aimed_at(self) -> bool:
        if QCursor.pos() != self._pointer:
            self._pointer, self._pointer_moved = QCursor.pos(), time.monotonic()
        return self.underMouse() and time.monotonic() < self._pointer_moved + _AIMING_SECONDS

    def _place(self) -> None:
        columns = max(1, (self.width() + _GAP) // (_NARROWEST_CARD + _GAP))
        if (placed := (columns, list(self.cards))) == self._placed:
            return
        self._placed = placed
        for at, card in enumerate(self.cards.values()):
            self._grid.removeWidget(card)
            self._grid.addWidget(card, *divmod(at, columns))
        for column in range(max(columns, self._grid.columnCount())):
            self._grid.setColumnStretch(column, int(column < columns))


def _order(vault: HomeVault) -> tuple[bool, bool, int, str]:
    card = vault.card
    has_losses = bool(card and card.unseen.lost_entries and not card.unseen.is_first_look)
    return bool(vault.trouble), not has_losses, -card.changed if card else 0, vault.name.casefold()
