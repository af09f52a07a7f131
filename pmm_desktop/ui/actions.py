"""The window's menu commands, as records. The menus, the command palette and the shortcut list are built from them."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from pmm_desktop.agents import AGENTS
from pmm_desktop.graph.attention.sources import Source
from pmm_desktop.graph.scene.views import FIRST_VIEW, AnyView, MemoryView
from pmm_desktop.service.calls import Call, features
from pmm_desktop.ui import exports
from pmm_desktop.ui.dialogs.ask import AskDialog
from pmm_desktop.ui.dialogs.connect import ConnectDialog
from pmm_desktop.ui.dialogs.groups import GroupsDialog
from pmm_desktop.ui.dialogs.information import show_about, show_problems, show_shortcuts
from pmm_desktop.ui.dialogs.palette import NoteFinder, Palette
from pmm_desktop.ui.dialogs.transcripts import TranscriptsDialog
from pmm_desktop.ui.graph_view.bar import SCOPES, SOURCES
from pmm_desktop.ui.graph_view.bridge import Command
from pmm_desktop.ui.graph_view.view import GraphView
from pmm_desktop.ui.launcher import add_launcher, can_add_launcher
from pmm_desktop.ui.opener import Opener
from pmm_desktop.ui.panels.attention import AttentionPanel
from pmm_desktop.ui.panes import Panes
from pmm_desktop.ui.places.search import QueryPanel
from pmm_desktop.ui.projects import Project, Projects
from pmm_desktop.ui.reader.panel import ReaderPanel
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.settings_editor import SettingsEditor
from pmm_desktop.ui.sidebar import Sidebar
from pmm_desktop.ui.state import Place, WindowState

Key = QKeySequence.StandardKey


class Action(Struct, frozen=True):
    title: str
    run: Callable[[], object]
    keys: str | Key = ""
    #: Says whether the action is available. With None, the action is available whenever a vault is open.
    is_enabled: Callable[[], object] | None = None
    is_checked: Callable[[], bool] | None = None


def _always() -> bool:
    return True


class Parts(Struct, frozen=True):
    """The parts of the main window that its menu commands work on."""

    window: QWidget
    state: WindowState
    projects: Projects
    sidebar: Sidebar
    panes: Panes
    graph: GraphView
    attention: AttentionPanel
    query: QueryPanel
    reader: ReaderPanel
    opener: Opener
    editor: SettingsEditor
    repairer: Repairer
    find: Callable[[], None]
    show_preferences: Callable[[], None]


def agent_actions(state: WindowState) -> list[Action | None]:
    """Return the items of the "Read as" menu, where the user says which agent's conventions the vault follows."""

    def choice(title: str, agent: str) -> Action:
        choose = partial(state.choose_agent, agent)
        return Action(title, choose, is_checked=lambda: state.vault_preferences.agent == agent)

    in_order = sorted(AGENTS, key=lambda agent: agent.name.lower())
    return [choice("Automatic", ""), None, *(choice(agent.name, agent.id) for agent in in_order)]


def all_actions(parts: Parts, made: dict[str, QAction]) -> dict[str, list[Action | None]]:
    """Return the actions of each menu, by menu title. None stands for a separator.

    The caller later fills `made` with each action's QAction. The command palette and the shortcut list read `made`.
    """
    window, state, graph, opener, reader = parts.window, parts.state, parts.graph, parts.opener, parts.reader
    undo_stack, repairer, sidebar = parts.editor.undo_stack, parts.repairer, parts.sidebar

    def command(title: str, name: Command, keys: str | Key = "") -> Action:
        return Action(title, partial(graph.command, name), keys, lambda: graph.isVisibleTo(window))

    def view(title: str, wanted: Callable[[], AnyView], keys: str = "") -> Action:
        return Action(title, lambda: state.show(wanted()), keys, is_checked=lambda: state.view == wanted())

    def place(title: str, which: Place, keys: str) -> Action:
        return Action(
            title, partial(state.go, which), keys, None if which.is_a_tab else _always, lambda: state.place is which
        )

    def on_note(title: str, choice: str, keys: str = "") -> Action:
        def is_offered() -> bool:
            return reader.is_in_sight and any(other.title == choice for other in reader.head.choices.choices)

        return Action(title, partial(reader.run_choice, choice), keys, is_offered)

    def on_project(title: str, run: Callable[[Project], object]) -> Action:
        return Action(title, lambda: run(project) if (project := parts.projects.open) else None)

    def of_sources(title: str, sources: frozenset[Source]) -> Action:
        show = partial(state.show_sources, sources)
        return Action(title, show, is_checked=lambda: on_attention() and state.sources == sources)

    def edit_groups() -> None:
        call = Call(features.repair.settings.settings)
        state.connection.ask("settings", call, then=lambda found: GroupsDialog(window, found, parts.editor).open())

    def shows_links() -> bool:
        return isinstance(state.view, MemoryView) and not state.view.by_subject

    def on_attention() -> bool:
        return state.place is Place.ATTENTION

    return {
        "&File": [
            Action("Add a f&older…", opener.choose, Key.Open, _always),
            Action("Open the &demo", opener.open_demo, "", _always),
            None,
            Action("&New note…", repairer.offer_new_note, Key.New),
            Action("&Remember this…", repairer.offer_remembering, "Ctrl+Shift+N"),
            Action("&Ask the agent…", lambda: AskDialog(window, state).open(), "Ctrl+Shift+A"),
            None,
            Action("Re&build", state.rebuild, "F5"),
            Action("&Transcripts…", lambda: TranscriptsDialog(window, state).open()),
            Action("Show &problems", lambda: show_problems(window, state)),
            on_project("&Hide this project", sidebar.hide_project),
            on_project("Remo&ve this project…", sidebar.offer_removal),
            None,
            Action("Export a web pa&ge…", lambda: exports.page(window, state), "Ctrl+E"),
            Action(
                "Export a PNG pi&cture…", lambda: exports.picture(graph, state), "", lambda: graph.isVisibleTo(window)
            ),
            Action("Export &JSON…", lambda: exports.json(window, state)),
            Action("Export Graph&ML…", lambda: exports.graphml(window, state)),
            None,
            Action("&Quit", window.close, "Ctrl+Q", _always),
        ],
        "&Edit": [
            Action("&Undo", undo_stack.undo, Key.Undo, undo_stack.canUndo),
            Action("Red&o", undo_stack.redo, Key.Redo, undo_stack.canRedo),
            None,
            Action("&Find here", parts.find, Key.Find, _always),
            command("Find &next", Command.NEXT_MATCH, Key.FindNext),
            Action("&Copy the answer as markdown", parts.query.copy_markdown, "Ctrl+Shift+C"),
            None,
            on_note("&Edit the note", "Edit", "Ctrl+Shift+Return"),
            Action("Correct the line e&verywhere…", reader.correct_line, "Ctrl+Shift+R", lambda: reader.is_in_sight),
            on_note("Rena&me the note…", "Rename"),
            on_note("&Archive the note…", "Archive"),
            on_note("De&lete the note…", "Delete"),
            on_note("Open the note in another ed&itor", "Open in another editor", "Ctrl+Shift+E"),
            None,
            Action("Correct the &subject…", reader.offer_corrections, "F2", lambda: reader.is_in_sight and reader.page),
            Action("P&romote the emerging project…", parts.attention.promote_chosen, "", on_attention),
            Action("&Dismiss the emerging project", parts.attention.dismiss_chosen, "", on_attention),
            Action("Poc&kets and projects…", edit_groups),
            Action("&Preferences…", parts.show_preferences, "Ctrl+,", _always),
        ],
        "&View": [
            view("&Subjects", lambda: FIRST_VIEW),
            Action("&Links", lambda: state.show(MemoryView()), is_checked=shows_links),
            *(view(f"    {title}", partial(MemoryView, scope)) for scope, title in SCOPES.items()),
            None,
            *(of_sources(f"Attention by {title.lower()}", sources) for sources, title in SOURCES.items()),
            Action("Show or hide scheduled runs", state.toggle_automatic, "", on_attention),
            None,
            command("&Fit to the window", Command.FIT, "Ctrl+0"),
            command("Zoom &in", Command.ZOOM_IN, Key.ZoomIn),
            command("Zoom &out", Command.ZOOM_OUT, Key.ZoomOut),
            command("Lay out &afresh", Command.ARRANGE),
            None,
            Action("Show or hide the si&de panel", parts.panes.toggle_side, "Ctrl+B"),
            Action("Reset the &panes' widths", parts.panes.reset_widths),
        ],
        "&Go": [
            Action("&Search or ask", partial(state.go, Place.SEARCH), "Ctrl+K", _always),
            Action("Search a&ll projects", partial(parts.query.search_in, all_projects=True), "Ctrl+Shift+F", _always),
            Action("&Open a note by name…", lambda: NoteFinder(window, state).open(), "Ctrl+P"),
            Action("Sid&ebar", sidebar.list.setFocus, "F6", _always),
            None,
            place("Inbo&x of all projects", Place.ALL_INBOX, "Alt+Home"),
            place("&Graph", Place.GRAPH, "Ctrl+1"),
            place("&Attention", Place.ATTENTION, "Ctrl+2"),
            place("&Notes", Place.NOTES, "Ctrl+3"),
            place("&Context", Place.CONTEXT, "Ctrl+4"),
            place("&History", Place.HISTORY, "Ctrl+5"),
            place("&Inbox", Place.INBOX, "Ctrl+6"),
            None,
            Action("In&to the graph", graph.take_keyboard, "Ctrl+L", lambda: graph.isVisibleTo(window)),
            Action("Into the &Reader", reader.setFocus, "Ctrl+7", lambda: reader.is_in_sight),
            Action("&Back", partial(reader.go, -1), Key.Back, lambda: reader.is_in_sight),
            Action("&Forward", partial(reader.go, 1), Key.Forward, lambda: reader.is_in_sight),
            Action("Close the Rea&der", parts.panes.close_reader, "Ctrl+W", lambda: reader.is_in_sight),
            None,
            command("&Play history", Command.PLAY, "Ctrl+Shift+Space"),
            command("One step bac&k", Command.BACK, "Ctrl+Alt+,"),
            command("One step for&ward", Command.FORWARD, "Ctrl+Alt+."),
        ],
        "&Help": [
            Action("&Commands…", lambda: Palette(window, made).open(), "Ctrl+Shift+P", _always),
            Action("&Keyboard shortcuts", lambda: show_shortcuts(window, made), "F1", _always),
            Action("Add a &launcher to the desktop", lambda: add_launcher(state), "", can_add_launcher),
            Action("Co&nnect an agent…", lambda: ConnectDialog(window, state).open(), "", _always),
            None,
            Action("&About PMM Desktop", lambda: show_about(window), "", _always),
        ],
    }
