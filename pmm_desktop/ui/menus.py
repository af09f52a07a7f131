"""The menu bar and the menus of recent vaults and of agents, made from the actions."""

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from pmm_desktop.service.home.card import stored_cards
from pmm_desktop.service.home.wording import tidy_path
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.ui.actions import Action, Key, Parts, agent_actions, all_actions
from pmm_desktop.ui.widgets import literal


class Menus:
    def __init__(self, bar: QMenuBar, parts: Parts) -> None:
        #: Every menu action, by a name such as "File: Open…".
        self.actions: dict[str, QAction] = {}
        self.recent = QMenu("Open &recent", parts.window)
        self.agents = QMenu("Read &as", parts.window)
        self._state, self._opener = parts.state, parts.opener
        self._undo_stack = parts.editor.undo_stack
        self._records: list[tuple[Action, QAction]] = []
        self._vault_actions: list[QAction] = []
        for title, records in all_actions(parts, self.actions).items():
            self._fill(menu := bar.addMenu(title), records)
            if title == "&File":
                menu.insertMenu(menu.actions()[1], self.recent)
                menu.insertMenu(self.actions["File: Rebuild"], self.agents)
        self._fill(self.agents, agent_actions(self._state))
        self._state.connection.identified.connect(self._name_recognised)
        self._end_of_vaults = self.recent.addSeparator()
        self.recent.addActions([self.actions[name] for name in ("Go: Home", "File: Open…", "File: Open the demo")])
        self.recent.aboutToShow.connect(self._list_recent)
        state = self._state
        for change in (state.view_changed, state.review_changed, state.preferences_changed, parts.editor.changed):
            change.connect(self._update)
        state.connection.loaded.connect(self._update)
        self._update()

    def _fill(self, menu: QMenu, records: list[Action | None]) -> None:
        for record in records:
            self._add(menu, record) if record else menu.addSeparator()

    def _name_recognised(self) -> None:
        self.actions["Read as: Automatic"].setText(f"Automatic ({self._state.connection.identity.recognised})")

    def _add(self, menu: QMenu, record: Action) -> None:
        action = menu.addAction(record.title)
        action.setShortcuts(record.keys if isinstance(record.keys, Key) else [QKeySequence(record.keys)])
        action.setToolTip(record.hint)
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

    def _list_recent(self) -> None:
        # QMenu.clear would make PySide6 6.12 treat the actions shared with the File menu as deleted.
        for action in self._vault_actions:
            self.recent.removeAction(action)
            action.deleteLater()
        self._vault_actions = []
        names = {root: f"{card.name}  —  " for root, card in stored_cards().items()}
        for folder in self._opener.recent:
            action = QAction(literal(names.get(folder, "") + tidy_path(folder)), self.recent)
            action.triggered.connect(lambda _=False, folder=folder: self._opener.open(folder))
            self._vault_actions.append(action)
        self.recent.insertActions(self._end_of_vaults, self._vault_actions)
