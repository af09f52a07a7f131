"""The menu bar and the open project's menu, made from the actions."""

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from pmm_desktop.text.phrasing import shorten
from pmm_desktop.ui.actions import Action, Key, Parts, agent_actions, all_actions
from pmm_desktop.ui.widgets import literal

#: The actions of the File menu that are also in the project's menu, in groups.
_OF_THE_PROJECT = (
    ("New note…", "Remember this…", "Ask the agent…"),
    ("Rebuild", "Transcripts…", "Show problems"),
    ("Hide this project", "Remove this project…"),
)


class Menus:
    def __init__(self, bar: QMenuBar, parts: Parts) -> None:
        #: Every menu action, by a name such as "File: Rebuild".
        self.actions: dict[str, QAction] = {}
        self.agents, self.project = QMenu("Read &as", parts.window), QMenu(parts.window)
        self._state, self._undo_stack = parts.state, parts.editor.undo_stack
        self._records: list[tuple[Action, QAction]] = []
        for title, records in all_actions(parts, self.actions).items():
            self._fill(menu := bar.addMenu(title), records)
            if title == "&File":
                menu.insertMenu(self.actions["File: Rebuild"], self.agents)
        self._fill(self.agents, agent_actions(self._state))
        for titles in _OF_THE_PROJECT:
            self.project.addActions([self.actions[f"File: {title}"] for title in titles])
            self.project.addSeparator()
        self.project.insertMenu(self.actions["File: Rebuild"], self.agents)
        state = self._state
        state.connection.identified.connect(self._name_recognised)
        changes = state.view_changed, state.preferences_changed, parts.editor.changed, parts.panes.arranged
        for change in (*changes, parts.reader.head.changed, state.connection.loaded):
            change.connect(self._update)
        self._update()

    def _fill(self, menu: QMenu, records: list[Action | None]) -> None:
        for record in records:
            self._add(menu, record) if record else menu.addSeparator()

    def _name_recognised(self) -> None:
        self.actions["Read as: Automatic"].setText(f"Automatic ({self._state.connection.identity.recognised})")

    def _add(self, menu: QMenu, record: Action) -> None:
        action = menu.addAction(record.title)
        action.setShortcuts(record.keys if isinstance(record.keys, Key) else [QKeySequence(record.keys)])
        action.setCheckable(record.is_checked is not None)
        if record.is_checked:
            QActionGroup(menu).addAction(action)  # Being in a group draws it as one of several choices.
        action.triggered.connect(lambda: record.run())
        action.triggered.connect(self._update)
        self.actions[f"{menu.title()}: {record.title.strip()}".replace("&", "")] = action
        self._records.append((record, action))

    def _update(self) -> None:
        for record, action in self._records:
            action.setEnabled(bool(record.is_enabled() if record.is_enabled else self._state.root))
            if record.is_checked:
                action.setChecked(record.is_checked())
        stack = self._undo_stack
        for name, title, what in (("Undo", "&Undo", stack.undoText()), ("Redo", "Red&o", stack.redoText())):
            self.actions[f"Edit: {name}"].setText(f"{title} “{literal(shorten(what, 48))}”" if what else title)
