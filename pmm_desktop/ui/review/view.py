"""The Review view's layout: the tabs on the left, and the chosen row's detail above the graph on the right."""

from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QResizeEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar, QWidget

from pmm_desktop.repair.repairs import Repair
from pmm_desktop.service.calls import Call, features
from pmm_desktop.storage.alert_log import Alert
from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.review.budget import BudgetTab
from pmm_desktop.ui.review.changes import ChangesTab
from pmm_desktop.ui.review.detail import Detail, DetailPane
from pmm_desktop.ui.review.digest import DigestTab
from pmm_desktop.ui.review.forgotten import ForgottenTab
from pmm_desktop.ui.review.health import HealthTab
from pmm_desktop.ui.review.period import PeriodBar
from pmm_desktop.ui.review.tab import Tab
from pmm_desktop.ui.state import ReviewTab, WindowState
from pmm_desktop.ui.widgets import column, holder, named, on_key

#: Gives the list sixty characters a line, and in a window of 1280 pixels each side of a diff too.
_LIST_WIDTH = 440
_DETAIL_AND_GRAPH = [660, 340]
#: In a lower window, the graph would be too small to read, and the difference too short.
_HEIGHT_FOR_BOTH = 760


class ReviewView(QSplitter):
    """The main area of the window: Review's tabs, the detail pane, and `graph` (which also holds the Home screen).

    The graph stays here even while Review is closed, since a reparented web view goes blank.
    """

    #: A row has been chosen, and its detail needs the Reader's room.
    chosen = Signal()

    def __init__(self, state: WindowState, repairer: Repairer, graph: QWidget) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._state, self._repairer, self._graph = state, repairer, graph
        self.period, self.detail = PeriodBar(state), DetailPane()
        self.digest, self.changes = DigestTab(state, repairer, self.period), ChangesTab(state, repairer, self.period)
        self.forgotten, self.health = ForgottenTab(state, repairer), HealthTab(state, repairer)
        self.budget = BudgetTab(state, repairer)
        tabs = self.digest, self.changes, self.forgotten, self.health, self.budget
        self._tabs: dict[ReviewTab, Tab] = dict(zip(ReviewTab, tabs, strict=True))
        self.bar, self._stack = named("Review", QTabBar(expanding=False)), QStackedWidget()
        for tab in self._tabs.values():
            self.bar.addTab(tab.title)
            self._stack.addWidget(tab)
            tab.detailed.connect(self._show_detail)
            tab.list.chosen.connect(self.chosen)
        self.lists = holder(column(self.bar, self.period, self._stack, spacing=0))
        self._right = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        for splitter, parts in ((self._right, (self.detail, graph)), (self, (self.lists, self._right))):
            for part in parts:
                splitter.addWidget(part)
        self.setStretchFactor(1, 1)
        self.setSizes([_LIST_WIDTH, 1])
        self._right.setSizes(_DETAIL_AND_GRAPH)
        self.lists.hide()
        self.bar.currentChanged.connect(lambda at: state.review(list(ReviewTab)[at]))
        self.detail.closed.connect(self._close_detail)
        for part in (self.lists, self.detail):
            on_key(part, QKeySequence.StandardKey.Cancel, self._close_detail)
        self.detail.text.followed.connect(self._follow)
        state.review_changed.connect(self._follow_state)
        state.alert_wanted.connect(self._ask_for_alert)

    @property
    def tab(self) -> Tab:
        """The tab that is shown, or that was shown last."""
        return self._tabs[list(ReviewTab)[self.bar.currentIndex()]]

    def open_tab(self, tab: ReviewTab | None = None) -> None:
        """Open Review on a tab, or by default on the tab that was open last."""
        self._state.review(tab or list(ReviewTab)[self.bar.currentIndex()])
        self.tab.setFocus()

    def show_losses(self) -> None:
        """Open the Digest on the latest day, to show the losses that have just happened."""
        self.period.show_latest_day()
        self.open_tab(ReviewTab.DIGEST)

    def show_unseen(self) -> None:
        self.period.show_unseen()
        self.open_tab(ReviewTab.DIGEST)

    def show_budget(self, path: str) -> None:
        self.budget.wanted = path
        self.open_tab(ReviewTab.BUDGET)
        self.budget.invalidate()

    def restyle(self) -> None:
        self.detail.restyle()
        self.budget.restyle()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_room()

    def _ask_for_alert(self, number: int) -> None:
        call = Call(features.findings.alerting.alert_numbered, number)
        self._state.connection.ask("alert", call, then=self._show_alert)

    def _show_alert(self, alert: Alert | None) -> None:
        if not alert:  # The cache has been deleted since.
            self.show_losses()
        elif alert.harm.lost:
            self.period.show_alert(alert.number)
            self.open_tab(ReviewTab.DIGEST)
            self.digest.invalidate()
        else:
            self.show_budget((alert.harm.cut or alert.harm.unreadable)[0])

    def _follow_state(self) -> None:
        shown = self._state.review_tab
        self._show_detail(None)
        self.lists.setVisible(shown is not None)
        self.period.setVisible(shown in (ReviewTab.DIGEST, ReviewTab.CHANGES))
        if shown:
            self.bar.setCurrentIndex(list(ReviewTab).index(shown))
            self._stack.setCurrentWidget(self._tabs[shown])
        for name, tab in self._tabs.items():
            tab.set_in_sight(name is shown)

    def _show_detail(self, detail: Detail | None) -> None:
        self.detail.show_detail(detail)
        for first, second in pairwise([self.tab.list, *self.detail.stops]):
            QWidget.setTabOrder(first, second)
        self._share_room()

    def _share_room(self) -> None:
        has_room = self.tab.wants_graph and self.window().height() >= _HEIGHT_FOR_BOTH
        self._graph.setVisible(self.detail.detail is None or has_room)

    def _close_detail(self) -> None:
        self.tab.let_go()
        self.tab.list.setFocus()

    def _follow(self, target: Passage | Repair) -> None:
        self._state.read(target) if isinstance(target, Passage) else self._repairer.offer(target)
