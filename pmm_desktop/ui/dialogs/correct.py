"""The dialog that corrects a fact in its line and in that line's copies, as one repair."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QTableWidget, QTableWidgetItem, QWidget

from pmm_desktop.agents.naming import from_home
from pmm_desktop.repair.repairs import Copy, CorrectFact, Edit
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.dialogs.repair import Done, RepairDialog
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.widgets import label, named, typed_text

_WHERE, _TEXT, _CAVEAT = range(3)
_SIZE = (900, 700)
_LINE_HEIGHT = 76
_COPIES_HEIGHT = 170
_WHERE_WIDTH = 230


class CorrectDialog(RepairDialog):
    def __init__(self, parent: QWidget, projects: Projects, root: Path, line: Passage, done: Done) -> None:
        text = named("The line as it should be", QPlainTextEdit(line.text, tabChangesFocus=True))
        table, found = named("Its copies", QTableWidget(0, 3)), label("Looking for its copies…", "quiet")
        title = label(f"Change {from_home(line.citation)}, and its copies follow", "title")
        super().__init__(
            parent, projects, {}, done, title, text, found, table, title="Correct everywhere", verb="Correct"
        )
        self.text, self.table, self.found = text, table, found
        self._root, self._line = root, line
        self._copies: list[Copy] = []
        #: By a copy's place, whether the user has ticked or unticked it, and what they typed for it.
        self._ticks: dict[Passage, bool] = {}
        self._own_texts: dict[Passage, str] = {}
        text.setFixedHeight(_LINE_HEIGHT)
        self._set_table_up()
        text.textChanged.connect(self._look)
        table.itemChanged.connect(self._follow_table)
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self.submit)
        self.resize(*_SIZE)
        text.setFocus()
        self._look()

    def _set_table_up(self) -> None:
        table, header = self.table, self.table.horizontalHeader()
        table.setFixedHeight(_COPIES_HEIGHT)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.setTabKeyNavigation(False)
        table.verticalHeader().hide()
        header.hide()
        header.resizeSection(_WHERE, _WHERE_WIDTH)
        header.setSectionResizeMode(_TEXT, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(_CAVEAT, QHeaderView.ResizeMode.ResizeToContents)

    def _look(self) -> None:
        self.plans = {}
        self.confirm.setEnabled(False)
        call = Call(features.repair.everywhere.copies_of, self._line, typed_text(self.text))
        show, refuse = self.while_open(self._show_copies), self.while_open(self.refuse)
        self._projects.ask(self._root, "copies", call, then=show, otherwise=refuse)

    def _show_copies(self, copies: list[Copy]) -> None:
        self._copies = copies
        advice = "Tick those to correct. Double-click one to word it yourself."
        found = f"{count(len(copies), 'other line')} may state it. {advice}"
        self.found.setText(found if copies else "No other line seems to state it.")
        self.table.setVisible(bool(copies))
        self._fill_table()

    def _fill_table(self) -> None:
        self.table.blockSignals(True)
        self.table.setRowCount(len(self._copies))
        for at, copy in enumerate(self._copies):
            text = self._text_of(copy) if self._is_ticked(copy) else copy.place.text
            cells = from_home(copy.place.citation), text, copy.caveat
            for column, words in enumerate(cells):
                if not (item := self.table.item(at, column)):
                    self.table.setItem(at, column, item := QTableWidgetItem())
                    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable if column != _TEXT else item.flags())
                item.setText(words)
                item.setToolTip(span("", words))
                if column == _WHERE:
                    item.setCheckState(Qt.CheckState.Checked if self._is_ticked(copy) else Qt.CheckState.Unchecked)
        self.table.blockSignals(False)
        self._preview()

    def _text_of(self, copy: Copy) -> str:
        return self._own_texts.get(copy.place) or copy.corrected or copy.place.text

    def _is_ticked(self, copy: Copy) -> bool:
        return self._ticks.get(copy.place, bool(copy.corrected) and not copy.caveat)

    def _follow_table(self, item: QTableWidgetItem) -> None:
        place = self._copies[item.row()].place
        if item.column() == _TEXT:
            self._own_texts[place] = item.text()
        self._ticks[place] = item.column() == _TEXT or item.checkState() is Qt.CheckState.Checked
        self._fill_table()

    def _preview(self) -> None:
        texts = {self._line: typed_text(self.text)}
        texts |= {copy.place: self._text_of(copy) for copy in self._copies if self._is_ticked(copy)}
        edits = tuple(Edit(place, text) for place, text in texts.items() if text != place.text)
        self.work_out({self._root: [CorrectFact(edits)]} if edits else {})
