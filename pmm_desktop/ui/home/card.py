"""The card on Home that summarises one vault."""

import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from html import escape

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QLabel, QMenu, QProgressBar, QPushButton, QToolButton, QWidget

from pmm_desktop.agents.limits import NEAR_LIMIT
from pmm_desktop.agents.notes import Notes
from pmm_desktop.service.home.card import Card, Fill, Unseen
from pmm_desktop.service.home.wording import stranding_text, tidy_path
from pmm_desktop.text.phrasing import count, shorten
from pmm_desktop.ui.home.vaults import HomeVault
from pmm_desktop.ui.panels.charts import trend_bars
from pmm_desktop.ui.panels.subject_text import day_text
from pmm_desktop.ui.theme import current_theme
from pmm_desktop.ui.widgets import (
    STRETCH,
    ElidedLabel,
    Part,
    below,
    button,
    column,
    flat_button,
    holder,
    label,
    literal,
    named,
    row,
)

_DAYS_IN_THE_CHART = 18
_LONGEST_NAME = 24
_BAR_WIDTH = 72
_OPENING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)


class VaultCard(QFrame):
    opened = Signal()
    unseen_wanted = Signal()
    #: Asks to show the budget of the loaded file with this path.
    budget_wanted = Signal(str)
    hiding_wanted = Signal()
    removal_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.vault: HomeVault | None = None
        #: The data that the card was last built from, so that it is rebuilt only on a change.
        self._shown: object = None
        self._content = QWidget()
        self.setLayout(column(self._content, margin=14))
        self.setProperty("class", "card")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.menu = QMenu(self)
        self.menu.addAction("&Open", self.opened.emit)
        self.menu.addAction("&Review what is unseen", self.unseen_wanted.emit)
        self.menu.addSeparator()
        self.menu.addAction("&Hide", self.hiding_wanted.emit)
        self.menu.addAction("Re&move…", self.removal_wanted.emit)

    def show_vault(self, vault: HomeVault) -> None:
        shown = vault, current_theme(), vault.card and _age_text(vault.card.changed)
        if shown == self._shown:
            return
        self.vault, self._shown, old = vault, shown, self._content
        if self._content.isAncestorOf(self.window().focusWidget() or self):
            self.setFocus()
        self._content = holder(column(self._heading(vault), *self._body(vault), spacing=7))
        layout = self.layout()
        assert layout
        layout.replaceWidget(old, self._content)
        old.hide()
        self._content.show()  # The layout would show it only on the next turn of the event loop.
        old.deleteLater()
        self.setAccessibleName(f"{vault.name}, {_agent_of(vault)}")

    @property
    def stops(self) -> list[QWidget]:
        """The card's widgets that the Tab key visits, in order."""
        return [self, *self._content.findChildren(QPushButton), *self._content.findChildren(QToolButton)]

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _OPENING_KEYS:
            super().keyPressEvent(event)
        elif isinstance(focused := self.window().focusWidget(), QAbstractButton) and self.isAncestorOf(focused):
            focused.click()  # Outside a dialog, a button lets Enter pass.
        else:
            self.opened.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu.popup(event.globalPos())

    def _heading(self, vault: HomeVault) -> Part:
        more = flat_button(" ⋯ ", f"More for {vault.name}", lambda: self.menu.popup(below(more)))
        agent = label("" if _agent_of(vault) == vault.name else _agent_of(vault), "quiet", wraps=False)
        title = row(ElidedLabel(vault.name, "lead"), agent, more, spacing=8)
        return column(title, ElidedLabel(tidy_path(vault.root), "faint"), spacing=1)

    def _body(self, vault: HomeVault) -> list[Part]:
        troubles = [vault.trouble, stranding_text(vault.stranding) if vault.stranding else ""]
        warnings = [label(text, "warning") for text in troubles if text]
        if not (card := vault.card):
            return [*(warnings or [label("Reading…", "quiet")]), STRETCH]
        subjects = [_subjects(card)] if card.subjects or not vault.trouble else []
        return [*warnings, *subjects, STRETCH, _activity(card), self._fill(card.fills), self._unseen(card.unseen)]

    def _fill(self, fills: list[Fill]) -> Part:
        if not fills:
            return ElidedLabel("No file is loaded by itself", "quiet")
        fill, name = fills[0], shorten(fills[0].path.rpartition("/")[2], _LONGEST_NAME)
        style = "alarm" if fill.is_cut else "warning" if fill.usage.share >= NEAR_LIMIT else "quiet"
        link = partial(_link, style=style, hint=str(fill.usage), on_click=lambda: self.budget_wanted.emit(fill.path))
        if fill.usage.limit is None:
            loaded = f"{count(len(fills), 'file')} loaded, with no known limit"
            return row(link(f"{name} is cut" if fill.is_cut else loaded), STRETCH)
        bar = named(f"{fill.path}: {fill.usage}", QProgressBar(textVisible=False))
        bar.setValue(min(100, round(100 * fill.usage.share)))
        bar.setProperty("class", style)
        bar.setFixedWidth(_BAR_WIDTH)
        return row(link(f"{name} is {'cut: ' * fill.is_cut}{fill.usage.share:.0%} full"), STRETCH, bar)

    def _unseen(self, unseen: Unseen) -> Part:
        if not unseen.items:
            return label("Not opened yet" if unseen.is_first_look else "Nothing unseen", "quiet")
        lost = f", {count(unseen.lost_entries, 'entry', 'entries')} lost" if unseen.lost_entries else ""
        changes = count(unseen.items, "change")
        text = f"Its latest week: {changes}{lost} ›" if unseen.is_first_look else f"{changes} unseen{lost} ›"
        return row(_link(text, "alarm" if lost else "accent", "Review them", self.unseen_wanted.emit), STRETCH)


def _agent_of(vault: HomeVault) -> str:
    if vault.card:
        return vault.card.agent
    return "" if vault.listed.agent is Notes else vault.listed.agent.name


def _link(text: str, style: str, hint: str, on_click: Callable[[], object]) -> QWidget:
    link = button(literal(text), on_click)
    link.setToolTip(hint)
    link.setFlat(True)
    link.setProperty("class", style)
    return link


def _subjects(card: Card) -> QLabel:
    if not card.subjects:
        return label("Finding its subjects…" if card.subjects is None else "No subject stands out yet", "quiet")
    names = (
        f'<nobr><span style="color: {current_theme().ink(escape(subject.color))}">●</span>&nbsp;'
        f"{escape(shorten(subject.name, _LONGEST_NAME))}&nbsp;&nbsp;</nobr>"
        for subject in card.subjects
    )
    made = label(" ".join(names))
    made.setTextFormat(Qt.TextFormat.RichText)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
    return made


def _activity(card: Card) -> Part:
    days = (date.today() - timedelta(back) for back in reversed(range(_DAYS_IN_THE_CHART)))
    chart = QLabel()
    chart.setPixmap(trend_bars([card.activity.get(day.isoformat(), 0) for day in days], current_theme().accent))
    chart.setToolTip(f"The files that changed on each of the last {_DAYS_IN_THE_CHART} days")
    changed = f" · changed {_age_text(card.changed)}" if card.changed else ""
    return row(ElidedLabel(f"{count(card.files, 'file')}{changed}", "quiet"), chart)


def _age_text(when: int) -> str:
    minutes = max(0, int(time.time()) - when) // 60
    if minutes < 60:
        return f"{count(minutes, 'minute')} ago" if minutes else "just now"
    if (hours := minutes // 60) < 24 * _DAYS_IN_THE_CHART:
        return f"{count(hours, 'hour') if hours < 48 else count(hours // 24, 'day')} ago"
    return day_text(date.fromtimestamp(max(0, when)).isoformat())
