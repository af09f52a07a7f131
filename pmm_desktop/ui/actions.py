"""Everything that the user can do, as records. The menus, the palette and the list of shortcuts are made from them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from pmm_desktop.ui import exports
from pmm_desktop.ui.dialogs.groups import GroupsDialog
from pmm_desktop.ui.dialogs.information import show_about, show_problems, show_shortcuts
from pmm_desktop.ui.dialogs.palette import Palette
from pmm_desktop.ui.dialogs.preferences import PreferencesDialog
from pmm_desktop.ui.launcher import add_launcher, can_add_launcher
from pmm_desktop.ui.toolbar import SCOPES, SOURCES
from pmm_desktop.ui.welcome import tidy_path
from pmm_desktop.ui.widgets import literal
from pmm_desktop.workspace import Workspace

if TYPE_CHECKING:
    from pmm_desktop.ui.window import Window

Key = QKeySequence.StandardKey


class Action(Struct, frozen=True):
    title: str
    run: Callable[[], object]
    keys: str | Key = ""
    #: By default, whenever a vault is open.
    is_enabled: Callable[[], object] | None = None
    is_checked: Callable[[], bool] | None = None


def _always() -> bool:
    return True


def menus(window: "Window") -> dict[str, list[Action | None]]:
    """None is a separator."""
    desk, docks, graph, opener = window.desk, window.docks, window.graph, window.opener

    def command(title: str, name: str, keys: str | Key = "") -> Action:
        return Action(title, partial(graph.command, name), keys)

    def view(title: str, keys: str = "", **wanted: object) -> Action:
        def is_shown() -> bool:
            return all(getattr(desk.view, field) == value for field, value in wanted.items())

        return Action(title, lambda: desk.show(**wanted), keys, is_checked=is_shown)

    def theme(name: str) -> Action:
        return Action(
            f"{name.capitalize()} theme",
            lambda: desk.prefer(theme=name),
            "",
            _always,
            lambda: desk.preferences.theme == name,
        )

    def edit_groups() -> None:
        desk.ask(
            "settings", Workspace.settings, then=lambda settings: GroupsDialog(window, settings, window.editor).open()
        )

    def on_attention() -> bool:
        return bool(desk.root) and desk.view.is_attention

    return {
        "&File": [
            Action("&Open…", opener.choose, Key.Open, _always),
            Action("Open the &demo", opener.open_demo, "", _always),
            Action("&Close vault", opener.close, "Ctrl+Shift+W"),
            None,
            Action("Re&build", desk.rebuild, "F5"),
            Action("Show &problems", lambda: show_problems(window, desk)),
            None,
            Action("Export a web pa&ge…", lambda: exports.page(window, desk), "Ctrl+E"),
            Action("Export a P&NG picture…", lambda: exports.picture(graph, desk)),
            Action("Export &JSON…", lambda: exports.json(window, desk)),
            Action("Export Graph&ML…", lambda: exports.graphml(window, desk)),
            None,
            Action("&Quit", window.close, "Ctrl+Q", _always),
        ],
        "&Edit": [
            Action("&Undo", window.editor.undo, Key.Undo, lambda: window.editor.can_undo),
            None,
            Action("&Find in graph", window.find_in_graph, Key.Find),
            command("Find &next", "nextMatch", Key.FindNext),
            Action("&Copy the answer as markdown", docks.query.copy_markdown, "Ctrl+Shift+C"),
            Action("&Mark changes as seen", docks.changes.mark_seen),
            None,
            Action("P&romote the emerging project…", docks.emerging.promote_chosen, "", on_attention),
            Action("&Dismiss the emerging project", docks.emerging.dismiss_chosen, "", on_attention),
            Action("Poc&kets and projects…", edit_groups),
            Action("&Preferences…", lambda: PreferencesDialog(window, desk).open(), "Ctrl+,", _always),
        ],
        "&View": [
            view("&Memory", "Ctrl+1", is_attention=False),
            *(view(f"    {title}", is_attention=False, scope=scope) for scope, title in SCOPES.items()),
            view("&Attention", "Ctrl+2", is_attention=True),
            *(view(f"    {title}", is_attention=True, sources=sources) for sources, title in SOURCES.items()),
            None,
            command("&Fit to the window", "fit", "Ctrl+0"),
            command("Zoom &in", "zoomIn", Key.ZoomIn),
            command("Zoom &out", "zoomOut", Key.ZoomOut),
            command("&Lay out afresh", "arrange"),
            None,
            *(theme(name) for name in ("system", "light", "dark")),
            None,
            Action("Show or hide the &side panels", docks.toggle_side, "Ctrl+B"),
            Action("Reset the &panels", docks.reset_layout),
        ],
        "&Go": [
            Action("&Graph", graph.take_keyboard, "Ctrl+L"),
            Action("&Query", partial(docks.reveal, docks.query), "Ctrl+K"),
            Action("&Changes", partial(docks.reveal, docks.changes), "Ctrl+3"),
            Action("F&orgotten", partial(docks.reveal, docks.forgotten), "Ctrl+4"),
            Action("&Health", partial(docks.reveal, docks.health), "Ctrl+5"),
            Action("&Emerging projects", partial(docks.reveal, docks.emerging), "Ctrl+6"),
            Action("&Reader", partial(docks.reveal, docks.reader), "Ctrl+7"),
            None,
            Action("&Back", partial(docks.reader.go, -1), Key.Back),
            Action("&Forward", partial(docks.reader.go, 1), Key.Forward),
            Action("Open &in editor", docks.reader.open_in_editor, "Ctrl+Shift+E"),
            Action("Close the Rea&der", docks.of[docks.reader].close, "Ctrl+W"),
            None,
            command("&Play history", "play", "Ctrl+Shift+Space"),
            command("One step bac&k", "back", "Ctrl+Alt+,"),
            command("One step for&ward", "forward", "Ctrl+Alt+."),
        ],
        "&Help": [
            Action("&Commands…", lambda: Palette(window, window.menus.actions).open(), "Ctrl+Shift+P", _always),
            Action("&Keyboard shortcuts", lambda: show_shortcuts(window, window.menus.actions), "F1", _always),
            Action("Add a &launcher to the desktop", lambda: add_launcher(desk), "", can_add_launcher),
            None,
            Action("&About PMM Desktop", lambda: show_about(window), "", _always),
        ],
    }


class Menus:
    def __init__(self, window: "Window") -> None:
        #: By names such as "File: Open…".
        self.actions: dict[str, QAction] = {}
        self.recent = QMenu("Open &recent", window)
        self._window = window
        self._records: list[tuple[Action, QAction]] = []
        for title, records in menus(window).items():
            menu = window.menuBar().addMenu(title)
            for record in records:
                self._add(menu, record) if record else menu.addSeparator()
            if title == "&File":
                menu.insertMenu(menu.actions()[1], self.recent)
        self.recent.aboutToShow.connect(self._list_recent)
        for change in (window.desk.view_changed, window.desk.preferences_changed, window.editor.changed):
            change.connect(self._update)
        self._update()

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
            action.setEnabled(bool(record.is_enabled() if record.is_enabled else self._window.desk.root))
            if record.is_checked:
                action.setChecked(record.is_checked())

    def _list_recent(self) -> None:
        self.recent.clear()
        for folder in self._window.opener.recent:
            self.recent.addAction(literal(tidy_path(folder)), partial(self._window.opener.open, folder))
        self.recent.addSeparator()
        self.recent.addActions([self.actions["File: Open…"], self.actions["File: Open the demo"]])
