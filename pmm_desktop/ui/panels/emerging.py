"""The Emerging Projects panel, which lists recurring topics that the user can promote or dismiss."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from pmm_desktop.graph.attention.candidates import Candidate
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.dialogs.promote import PromoteDialog
from pmm_desktop.ui.panels.charts import trend_bars
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.settings_editor import SettingsEditor
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import column, flat_button, holder, label, named, on_key, row

_MOST_ROWS = 20
_ROWS_IN_SIGHT = 10
_NOTHING = "Nothing is emerging. A project appears here once it has several days of work, or several notes."


class EmergingPanel(Panel):
    title = "Emerging projects"

    def __init__(self, state: WindowState, editor: SettingsEditor) -> None:
        super().__init__(state)
        self.candidates: list[Candidate] = []
        self._editor = editor
        self.empty = label("", "quiet")
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.empty.setMaximumHeight(48)
        self.table = named("Emerging projects. Enter promotes one, and Delete dismisses it.", QTreeWidget())
        self.table.setRootIsDecorated(False)
        self.table.setAllColumnsShowFocus(True)
        self.table.setProperty("class", "quiet")
        self.table.setHeaderLabels(["Project", "Trend", "Days", ""])
        self.table.setIconSize(QSize(60, 14))
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setLayout(column(self.table, self.empty))
        self.setFocusProxy(self.table)
        self.table.itemSelectionChanged.connect(self._light)
        state.connection.background_changed.connect(self.invalidate)
        self.table.itemActivated.connect(self.promote_chosen)
        on_key(self.table, QKeySequence.StandardKey.Delete, self.dismiss_chosen)

    @property
    def chosen(self) -> Candidate | None:
        items = self.table.selectedItems()
        return self.candidates[self.table.indexOfTopLevelItem(items[0])] if items else None

    def sizeHint(self) -> QSize:
        return QSize(400, self.table.header().sizeHint().height() + _ROWS_IN_SIGHT * self._row_height + 2)

    @property
    def _row_height(self) -> int:
        return self.fontMetrics().height() + 9

    def reset(self) -> None:
        self._show([], "Finding the projects…")

    def refresh(self) -> None:
        call = Call(features.graph.attention.of_vault.emerging, _MOST_ROWS)
        self.connection.ask("emerging", call, then=self._show, otherwise=partial(self._show, []))

    def promote(self, candidate: Candidate) -> None:
        self.state.show(self.state.attention_view)
        PromoteDialog(self, self.state, candidate, self._editor).open()

    def promote_chosen(self) -> None:
        if candidate := self.chosen or next(iter(self.candidates), None):
            self.promote(candidate)

    def dismiss_chosen(self) -> None:
        if candidate := self.chosen:
            self._dismiss(candidate)

    def _dismiss(self, candidate: Candidate) -> None:
        phrase = candidate.recurring.phrase
        self._editor.change(f"Dismissed “{phrase}”.", Call(features.repair.settings.dismiss_phrase, phrase))

    def _show(self, candidates: list[Candidate], why_empty: str = _NOTHING) -> None:
        self.empty.setText(why_empty)
        self.empty.setVisible(not candidates)
        if candidates != self.candidates:
            self._fill(candidates)
        self.table.setVisible(bool(candidates))  # Last, because a table in sight is laid out again for every row.

    def _fill(self, candidates: list[Candidate]) -> None:
        if self.chosen:
            self.state.select(lit=())
        self.table.clear()
        self.candidates = candidates
        for candidate in candidates:
            found = candidate.recurring
            item = QTreeWidgetItem(self.table, [found.phrase, "", str(len(found.days))])
            item.setSizeHint(0, QSize(0, self._row_height))
            item.setData(1, Qt.ItemDataRole.DecorationRole, trend_bars(found.trend, "#8b8fe8"))
            item.setToolTip(1, " to ".join(found.days[:1] + found.days[1:][-1:]))
            item.setToolTip(2, f"{count(len(found.journals), 'journal')} and {count(len(candidate.files), 'note')}")
            hint = f"Give {found.phrase} a pocket and a project of its own"
            promote = flat_button("Promote", hint, partial(self.promote, candidate))
            dismiss = flat_button("✕", f"Dismiss {found.phrase}", partial(self._dismiss, candidate))
            for tool in (promote, dismiss):
                tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.table.setItemWidget(item, 3, holder(row(promote, dismiss, spacing=0)))

    def _light(self) -> None:
        if candidate := self.chosen:
            self.state.select(lit=(*candidate.files, *candidate.recurring.journals), focus="")
