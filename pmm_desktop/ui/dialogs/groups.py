"""The dialog that edits a vault's pockets (file categories), projects, dismissed phrases and subject corrections."""

from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QHeaderView,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QWidget,
)

from pmm_desktop.files.settings import Correction, Emerging, Pocket, Project, Settings
from pmm_desktop.graph.attention.pockets import DEFAULT_POCKETS, slug
from pmm_desktop.graph.attention.vocabulary import DEFAULT_PROJECTS
from pmm_desktop.service.calls import Call, features
from pmm_desktop.ui.dialogs.color_box import ColorBox
from pmm_desktop.ui.dialogs.dialog import Dialog
from pmm_desktop.ui.settings_editor import SettingsEditor
from pmm_desktop.ui.widgets import STRETCH, button, column, form, holder, label, lines_of, named, row


class Group(NamedTuple):
    """One row of the table: a pocket (a category of files) or a project."""

    name: str
    color: str
    #: The pocket's file patterns, or the project's keywords.
    matches: tuple[str, ...]


class GroupTable(QWidget):
    """An editable table of pockets (categories of files) or of projects. It lists the defaults and the user's own."""

    def __init__(self, third: str, hint: str, defaults: Iterable[Group], own: Iterable[Group]) -> None:
        super().__init__()
        self._defaults = {slug(group.name): group for group in defaults}
        self.table = named(third, QTableWidget(0, 3))
        self.table.setTabKeyNavigation(False)
        self.table.setWordWrap(False)
        self.table.setHorizontalHeaderLabels(["Name", "Colour", third])
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self.table.setColumnWidth(0, 150)
        self.table.setColumnWidth(1, 120)
        for key, group in (self._defaults | {slug(group.name): group for group in own}).items():
            if group.matches or key not in self._defaults:
                self.add(group)
        remove = button("Remove", lambda: self.table.removeRow(self.table.currentRow()))
        tools = row(button("Add", self._add_new), remove, STRETCH)
        self.setLayout(column(label(hint, "quiet"), self.table, tools, margin=6))

    def add(self, group: Group) -> None:
        at = self.table.rowCount()
        self.table.insertRow(at)
        self.table.setItem(at, 0, QTableWidgetItem(group.name))
        self.table.setCellWidget(at, 1, ColorBox(group.color))
        self.table.setItem(at, 2, QTableWidgetItem(", ".join(group.matches)))

    def own(self) -> list[Group]:
        """Return the rows that the user added or changed, plus a row with empty `matches` for each removed default."""
        groups = map(self._group_at, range(self.table.rowCount()))
        rows = {slug(group.name): group for group in groups if group.name or group.matches}
        removed = [Group(default.name, "", ()) for key, default in self._defaults.items() if key not in rows]
        return [group for key, group in rows.items() if group != self._defaults.get(key)] + removed

    def _group_at(self, at: int) -> Group:
        name, listed = (item.text() if (item := self.table.item(at, place)) else "" for place in (0, 2))
        color = self.table.cellWidget(at, 1)
        assert isinstance(color, ColorBox)
        matches = tuple(part.strip() for part in listed.replace("，", ",").split(",") if part.strip())
        return Group(name.strip(), color.color, matches)

    def _add_new(self) -> None:
        self.add(Group("", "", ()))
        self.table.setCurrentCell(self.table.rowCount() - 1, 0)
        self.table.edit(self.table.currentIndex())


class GroupsDialog(Dialog):
    def __init__(self, parent: QWidget, settings: Settings, editor: SettingsEditor) -> None:
        super().__init__(parent, "Pockets and projects")
        self._settings, self._editor = settings, editor
        self.pockets = GroupTable(
            "Files",
            "A pocket colours files by their path. Separate patterns with commas. Your own win over the defaults.",
            (Group(pocket.name, pocket.color, pocket.patterns) for pocket in DEFAULT_POCKETS.values()),
            (Group(pocket.name, pocket.color, pocket.patterns) for pocket in settings.pockets),
        )
        self.projects = GroupTable(
            "Keywords",
            "A project gathers the sessions whose journals use its keywords, unless they name a project themselves.",
            (Group(project.name, project.color, project.keywords) for project in DEFAULT_PROJECTS),
            (Group(project.name, project.color, project.keywords) for project in settings.projects),
        )
        self.min_days = QSpinBox(minimum=1, maximum=365, value=settings.emerging.min_days, suffix=" days")
        phrases = "\n".join(settings.emerging.dismissed)
        self.dismissed = QPlainTextEdit(phrases, tabChangesFocus=True, placeholderText="One a line")
        emerging = form({"A project must &recur on": self.min_days, "&Dismissed phrases": self.dismissed})
        tabs = QTabWidget()
        tabs.addTab(self.pockets, "Pockets")
        tabs.addTab(self.projects, "Projects")
        tabs.addTab(holder(emerging), "Emerging")
        self.corrections = named("Corrected subjects", QListWidget())
        for correction in settings.subjects:
            QListWidgetItem(_described(correction), self.corrections).setCheckState(Qt.CheckState.Checked)
        hint = label("What you have renamed, merged, retyped or dismissed. Untick one to take it back.", "quiet")
        tabs.addTab(holder(column(hint, self.corrections, margin=6)), "Subjects")
        self.lay_out(tabs, confirm="Save", size=(760, 480))

    def submit(self) -> None:
        settings = Settings(
            tuple(Pocket(*group) for group in self.pockets.own()),
            tuple(Project(*group) for group in self.projects.own()),
            Emerging(self.min_days.value(), lines_of(self.dismissed)),
            self._kept_corrections(),
        )
        if settings == self._settings:
            self.accept()
            return
        call = Call(features.repair.settings.replace_settings, self._settings, settings)
        self._editor.change("Saved the pockets and projects.", call, self)

    def _kept_corrections(self) -> tuple[Correction, ...]:
        items = map(self.corrections.item, range(self.corrections.count()))
        return tuple(compress(self._settings.subjects, (item.checkState() is Qt.CheckState.Checked for item in items)))


def _described(correction: Correction) -> str:
    kind = "dismissed" if correction.dismissed else correction.kind
    aliases = f"also {', '.join(correction.aliases)}" if correction.aliases else ""
    return " · ".join(filter(None, (correction.name, kind, aliases)))
