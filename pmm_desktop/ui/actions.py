"""The window's menu commands, as records. The menus, the command palette and the shortcut list are built from them."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from pmm_desktop.agents import AGENTS
from pmm_desktop.agents.agent import Agent
from pmm_desktop.graph.attention.sources import Source
from pmm_desktop.graph.scene.views import FIRST_VIEW, AnyView, AttentionView, MemoryView
from pmm_desktop.service.calls import Call, features
from pmm_desktop.ui import exports
from pmm_desktop.ui.dialogs.groups import GroupsDialog
from pmm_desktop.ui.dialogs.information import show_about, show_problems, show_shortcuts
from pmm_desktop.ui.dialogs.palette import Palette
from pmm_desktop.ui.dialogs.preferences import PreferencesDialog
from pmm_desktop.ui.dialogs.transcripts import TranscriptsDialog
from pmm_desktop.ui.docks import Docks
from pmm_desktop.ui.graph_view.bridge import Command
from pmm_desktop.ui.graph_view.view import GraphView
from pmm_desktop.ui.launcher import add_launcher, can_add_launcher
from pmm_desktop.ui.mcp_line import MCP_AGENTS, copy_mcp_line, copy_mcp_line_for_all
from pmm_desktop.ui.opener import Opener
from pmm_desktop.ui.review.view import ReviewView
from pmm_desktop.ui.settings_editor import SettingsEditor
from pmm_desktop.ui.state import ReviewTab, WindowState
from pmm_desktop.ui.toolbar import SCOPES, SOURCES
from pmm_desktop.ui.watching import Watching

Key = QKeySequence.StandardKey
_REVIEW_HINT = "What changed, what was lost and what is wrong. The number counts the digest's items"


class Action(Struct, frozen=True):
    title: str
    run: Callable[[], object]
    keys: str | Key = ""
    #: Says whether the action is available. With None, the action is available whenever a vault is open.
    is_enabled: Callable[[], object] | None = None
    is_checked: Callable[[], bool] | None = None
    #: The tooltip, for an action that is also in the toolbar.
    hint: str = ""


def _always() -> bool:
    return True


class Parts(Struct, frozen=True):
    """The parts of the main window that its menu commands work on."""

    window: QWidget
    state: WindowState
    docks: Docks
    review: ReviewView
    graph: GraphView
    opener: Opener
    editor: SettingsEditor
    watching: Watching
    find: Callable[[], None]
    search_all: Callable[[], None]


def _mcp_actions(state: WindowState, copy: Callable[[WindowState, type[Agent]], None], scope: str = "") -> list[Action]:
    return [
        Action(f"Copy the MCP line for {agent.name}{scope}", partial(copy, state, agent), "", _always)
        for agent in MCP_AGENTS
    ]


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
    window, state, docks, graph, opener = parts.window, parts.state, parts.docks, parts.graph, parts.opener
    undo_stack, review = parts.editor.undo_stack, parts.review

    def command(title: str, name: Command, keys: str | Key = "") -> Action:
        return Action(title, partial(graph.command, name), keys)

    def view(title: str, wanted: Callable[[], AnyView], keys: str = "") -> Action:
        return Action(title, lambda: state.show(wanted()), keys, is_checked=lambda: state.view == wanted())

    def main_view(title: str, wanted: Callable[[], AnyView], keys: str, hint: str) -> Action:
        def show() -> None:
            state.review(None)
            state.show(wanted())

        return Action(title, show, keys, is_checked=lambda: state.view == wanted() and not state.review_tab, hint=hint)

    def tab(title: str, which: ReviewTab, keys: str = "") -> Action:
        return Action(title, partial(review.open_tab, which), keys)

    def of_sources(title: str, sources: frozenset[Source]) -> Action:
        show = partial(state.show_sources, sources)
        return Action(title, show, is_checked=lambda: on_attention() and state.sources == sources)

    def edit_groups() -> None:
        call = Call(features.repair.settings.settings)
        state.connection.ask("settings", call, then=lambda found: GroupsDialog(window, found, parts.editor).open())

    def shows_links() -> bool:
        return isinstance(state.view, MemoryView) and not state.view.by_subject

    def on_attention() -> bool:
        return bool(state.root) and isinstance(state.view, AttentionView)

    return {
        "&File": [
            Action("&Open…", opener.choose, Key.Open, _always),
            Action("Open the &demo", opener.open_demo, "", _always),
            None,
            Action("Re&build", state.rebuild, "F5", hint="Read everything again"),
            Action("&Transcripts…", lambda: TranscriptsDialog(window, state).open()),
            Action("Show &problems", lambda: show_problems(window, state)),
            None,
            Action("Export a web pa&ge…", lambda: exports.page(window, state), "Ctrl+E"),
            Action("Export a P&NG picture…", lambda: exports.picture(graph, state)),
            Action("Export &JSON…", lambda: exports.json(window, state)),
            Action("Export Graph&ML…", lambda: exports.graphml(window, state)),
            None,
            Action("&Quit", window.close, "Ctrl+Q", _always),
        ],
        "&Edit": [
            Action("&Undo", undo_stack.undo, Key.Undo, undo_stack.canUndo),
            Action("Red&o", undo_stack.redo, Key.Redo, undo_stack.canRedo),
            None,
            Action("&Find in graph", parts.find, Key.Find, _always),
            command("Find &next", Command.NEXT_MATCH, Key.FindNext),
            Action("&Copy the answer as markdown", docks.query.copy_markdown, "Ctrl+Shift+C"),
            None,
            Action("&Edit the entry…", docks.reader.edit_entry, "Ctrl+Shift+Return"),
            Action("De&lete the entry…", docks.reader.delete_entry),
            Action("Mark the &item as fine", review.digest.mark_chosen, "Ctrl+M"),
            Action("&Mark changes as seen", review.period.mark_seen),
            None,
            Action("Correct the &subject…", docks.reader.offer_corrections, "F2"),
            Action("P&romote the emerging project…", docks.emerging.promote_chosen, "", on_attention),
            Action("&Dismiss the emerging project", docks.emerging.dismiss_chosen, "", on_attention),
            Action("Poc&kets and projects…", edit_groups),
            Action("&Preferences…", lambda: PreferencesDialog(window, state, parts.watching).open(), "Ctrl+,", _always),
        ],
        "&View": [
            main_view("&Memory", lambda: state.memory_view, "Ctrl+1", "What the agent knows"),
            view("    Subjects", lambda: FIRST_VIEW),
            Action("    Links", lambda: state.show(MemoryView()), is_checked=shows_links),
            *(view(f"        {title}", partial(MemoryView, scope)) for scope, title in SCOPES.items()),
            main_view("&Attention", lambda: state.attention_view, "Ctrl+2", "Which files it uses, and which together"),
            *(of_sources(f"    {title}", sources) for sources, title in SOURCES.items()),
            Action("    Show or hide scheduled runs", state.toggle_automatic, "", on_attention),
            Action("&Review", review.open_tab, "Ctrl+R", is_checked=lambda: bool(state.review_tab), hint=_REVIEW_HINT),
            None,
            command("&Fit to the window", Command.FIT, "Ctrl+0"),
            command("Zoom &in", Command.ZOOM_IN, Key.ZoomIn),
            command("Zoom &out", Command.ZOOM_OUT, Key.ZoomOut),
            command("&Lay out afresh", Command.ARRANGE),
            None,
            Action("Show or hide the &side panels", docks.toggle_side, "Ctrl+B"),
            Action("Reset the &panels", docks.reset_layout),
        ],
        "&Go": [
            Action("Ho&me", opener.close, "Alt+Home"),
            Action("Search &all vaults", parts.search_all, "Ctrl+Shift+F", _always),
            None,
            Action("&Graph", graph.take_keyboard, "Ctrl+L"),
            Action("O&verview", partial(docks.reveal, docks.overview), "Ctrl+I"),
            Action("&Query", partial(docks.reveal, docks.query), "Ctrl+K"),
            tab("Dige&st", ReviewTab.DIGEST, "Ctrl+D"),
            tab("&Changes", ReviewTab.CHANGES, "Ctrl+3"),
            tab("F&orgotten", ReviewTab.FORGOTTEN, "Ctrl+4"),
            tab("&Health", ReviewTab.HEALTH, "Ctrl+5"),
            tab("B&udget", ReviewTab.BUDGET, "Ctrl+8"),
            Action("&Emerging projects", partial(docks.reveal, docks.emerging), "Ctrl+6"),
            Action("&Reader", partial(docks.reveal, docks.reader), "Ctrl+7"),
            None,
            Action("&Back", partial(docks.reader.go, -1), Key.Back),
            Action("&Forward", partial(docks.reader.go, 1), Key.Forward),
            Action("Open &in editor", docks.reader.open_in_editor, "Ctrl+Shift+E"),
            Action("Close the Rea&der", docks.of[docks.reader].close, "Ctrl+W"),
            None,
            command("&Play history", Command.PLAY, "Ctrl+Shift+Space"),
            command("One step bac&k", Command.BACK, "Ctrl+Alt+,"),
            command("One step for&ward", Command.FORWARD, "Ctrl+Alt+."),
        ],
        "&Help": [
            Action("&Commands…", lambda: Palette(window, made).open(), "Ctrl+Shift+P", _always),
            Action("&Keyboard shortcuts", lambda: show_shortcuts(window, made), "F1", _always),
            Action("Add a &launcher to the desktop", lambda: add_launcher(state), "", can_add_launcher),
            None,
            *_mcp_actions(state, copy_mcp_line),
            *_mcp_actions(state, copy_mcp_line_for_all, ", with every agent's memory"),
            None,
            Action("&About PMM Desktop", lambda: show_about(window), "", _always),
        ],
    }
