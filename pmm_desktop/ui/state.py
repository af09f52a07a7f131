"""The state that the parts of a window share: the open vault, its view, the selection and the preferences."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import Path

import filelock  # noqa: F401 - now, so that saving the first preference doesn't stall the window.
from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from pmm_desktop.agents.naming import folder_name, from_home
from pmm_desktop.graph.attention.sources import Source, usual_sources
from pmm_desktop.graph.scene.views import FIRST_VIEW, AnyView, AttentionView, MemoryView
from pmm_desktop.problems import PmmError
from pmm_desktop.reader.overview import SubjectRow
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.messages import Drawn, Refresh, Show
from pmm_desktop.service.process import WorkerProcess
from pmm_desktop.storage.preferences import Preferences, VaultPreferences, load_preferences, update_preferences
from pmm_desktop.text.passage import NodeName, Passage, SubjectName
from pmm_desktop.ui.connection import Connection


class Selection(Struct, frozen=True):
    """The graph's time slider position, focused node and highlights. Both Python and the web page can change them."""

    step: int | None = None
    range: tuple[int, int] | None = None
    focus: str = ""
    lit: tuple[str, ...] = ()
    find: str = ""
    #: By file, how many entries came and went in a range of several steps.
    shades: dict[str, int] = {}


class Place(Enum):
    """What the window can show beside the sidebar, by its title."""

    WELCOME = "Welcome"
    ALL_INBOX = "Inbox of all projects"
    SEARCH = "Search"
    GRAPH = "Graph"
    ATTENTION = "Attention"
    NOTES = "Notes"
    CONTEXT = "Context"
    HISTORY = "History"
    INBOX = "Inbox"

    @property
    def is_a_tab(self) -> bool:
        """Whether it is one of an open project's tabs."""
        return self not in (Place.WELCOME, Place.ALL_INBOX, Place.SEARCH)

    @property
    def has_graph(self) -> bool:
        return self in (Place.GRAPH, Place.ATTENTION)


class Message(Struct, frozen=True):
    text: str
    #: The text of the button that runs `action`.
    label: str = ""
    action: Callable[[], object] | None = None
    is_error: bool = False


class WindowState(QObject):
    #: `leaving` comes before the open vault is closed, and `vault_changed` once another vault (or none) is open.
    leaving = Signal()
    vault_changed = Signal()
    view_changed = Signal()
    #: The user has gone to a place, perhaps the one that was shown.
    place_changed = Signal()
    #: The fields that changed, and whether the page changed them.
    selected = Signal(object, bool)
    preferences_changed = Signal()
    reading_wanted = Signal(object)
    #: Asks the Reader to edit a note, with the cursor at this passage.
    editing_wanted = Signal(Passage)
    #: Asks to correct the fact at this passage, in all its copies.
    correcting_wanted = Signal(Passage)
    #: Asks Context to choose the loaded file with this path.
    context_wanted = Signal(str)
    #: Asks to move the stranded memory with this root to another project.
    moving_wanted = Signal(object)
    #: Asks for History, with this filter.
    history_wanted = Signal(object)
    #: Asks the Inbox to show the alert with this number.
    alert_wanted = Signal(object)
    message_posted = Signal(Message)

    def __init__(self) -> None:
        super().__init__()
        self.root: Path | None = None
        self.connection = Connection(self)
        #: Each kind of view as the user left it, and the one that is shown.
        self.memory_view, self.attention_view = FIRST_VIEW, AttentionView()
        self.view: AnyView = self.memory_view
        self.selection = Selection()
        self.place = Place.ALL_INBOX
        #: The place that leaving Search returns to.
        self.place_before_search = self.place
        self.start_up_problem = ""
        try:
            self.preferences = load_preferences()
        except PmmError as error:
            self.preferences, self.start_up_problem = Preferences(), str(error)
        self.connection.refused.connect(self.complain)
        self.connection.loaded.connect(self._read_preferences_again)

    @property
    def vault_preferences(self) -> VaultPreferences:
        return self.preferences.of(self.root) if self.root else VaultPreferences()

    @property
    def vault_name(self) -> str:
        """The name of the open vault. Until the worker has identified the vault, this is its folder's name."""
        return (self.connection.identity.name or folder_name(self.root)) if self.root else ""

    def open(self, root: Path | None, started: WorkerProcess | None = None, place: Place = Place.GRAPH) -> None:
        """Open a vault at `place`, or with None close the open one."""
        if self.root:
            self.leaving.emit()
        self.root, self.selection = root, Selection()
        self.place = place if root or not place.is_a_tab else Place.ALL_INBOX
        self.memory_view, self.attention_view = FIRST_VIEW, AttentionView()
        self.view = self.attention_view if self.place is Place.ATTENTION else self.memory_view
        self.connection.open(root, self.view, started) if root else self.connection.close()
        self.announce()

    def announce(self) -> None:
        self.vault_changed.emit()
        self.view_changed.emit()
        self.go(self.place)
        self.connection.status_changed.emit()

    def rebuild(self) -> None:
        self.connection.rebuild() if self.connection.is_alive else self.open(self.root, place=self.place)

    def go(self, place: Place) -> None:
        if place.is_a_tab and not self.root:
            return
        if self.place is not Place.SEARCH:
            self.place_before_search = self.place
        self.place = place
        if place.has_graph or place is Place.SEARCH:
            self._draw(self.attention_view if place is Place.ATTENTION else self.memory_view)
        if not place.has_graph:
            self.connection.send(Drawn())  # Or loading would wait for a picture that nobody sees.
        self.place_changed.emit()

    def show(self, view: AnyView) -> None:
        """Draw a view of the graph, and go to its place."""
        self._draw(view)
        if (place := Place.ATTENTION if isinstance(view, AttentionView) else Place.GRAPH) is not self.place:
            self.go(place)

    def _draw(self, view: AnyView) -> None:
        if view == self.view:
            return
        # Each project has sessions of its own, so a step means the same only from one scope to another.
        if not (view.steps_are_revisions and self.view.steps_are_revisions):
            self.select(step=None, range=None, focus="")
        match view:
            case MemoryView():
                self.view = self.memory_view = view
            case AttentionView():
                self.view = self.attention_view = view
        self.connection.send(Show(view))
        self.view_changed.emit()

    def show_project(self, project: str) -> None:
        self.show(replace(self.attention_view, project=project))

    def show_sources(self, sources: frozenset[Source]) -> None:
        self.show(replace(self.attention_view, sources=sources))

    def toggle_automatic(self) -> None:
        self.show(replace(self.attention_view, with_automatic=not self.attention_view.with_automatic))

    @property
    def sources(self) -> frozenset[Source]:
        """The sources (journals, commits, transcripts) that tell the attention map which files the agent used."""
        usual = usual_sources(has_transcripts=bool(self.connection.status.transcripts.sessions))
        return self.attention_view.sources or usual

    @property
    def revision_step(self) -> int | None:
        """The revision number that the time slider is on. None at the present, or if the slider shows sessions."""
        return self.selection.step if self.view.steps_are_revisions else None

    def select(self, *, by_page: bool = False, **changes: object) -> None:
        self.selection = replace(self.selection, **changes)
        self.selected.emit(changes, by_page)
        if "range" in changes:
            self._shade()

    def read(self, target: Passage | NodeName | SubjectName) -> None:
        self.reading_wanted.emit(target)

    def open_note(self, path: str) -> None:
        self.go(Place.NOTES)
        self.read(Passage(path))

    def show_context(self, path: str) -> None:
        self.context_wanted.emit(path)
        self.go(Place.CONTEXT)

    def show_in_graph(self, place: Passage, files: tuple[str, ...] = (), steps: tuple[int, int] | None = None) -> None:
        """Go to the graph, with a passage and some files highlighted, and the changes of `steps` marked."""
        self.go(Place.GRAPH)
        self.select(range=steps, step=steps[1] if steps else None)
        self.light([place], files)

    def point_at(self, place: Passage) -> None:
        """Open a passage in the Reader, and highlight the passage's nodes in the graph."""
        self.read(place)
        self.light([place])

    def light(self, places: Sequence[Passage], files: tuple[str, ...] = ()) -> None:
        """Highlight the graph nodes of some passages and of `files`, and clear the graph's focus."""
        call = Call(features.reader.browsing.nodes_at, *places)
        self.connection.ask("light", call, then=lambda nodes: self.select(lit=(*nodes, *files), focus=""))

    def show_subject(self, subject: SubjectRow) -> None:
        """Open a subject's page in the Reader. Focus its node in the Subjects graph, or else highlight its notes."""
        self.read(SubjectName(subject.name))
        if self.view == FIRST_VIEW:
            self.select(focus=subject.node, lit=())
        else:
            self.select(focus="", lit=subject.files)

    def travel_to(self, revision: str) -> None:
        """Move the time slider to a commit or snapshot, if the slider has a position for it."""

        def move(step: int | None) -> None:
            if step is not None and self.view.steps_are_revisions:
                self.select(step=max(0, step), range=None)

        self.connection.ask("travel", Call(features.reader.browsing.step_at, revision), then=move)

    def tell(self, text: str, label: str = "", action: Callable[[], object] | None = None) -> None:
        """Show a message in the banner, with a button named `label` if there is an action."""
        self.message_posted.emit(Message(from_home(text), label, action))

    def complain(self, message: str) -> None:
        self.message_posted.emit(Message(from_home(message), is_error=True))

    def prefer(self, **changes: object) -> None:
        self._update(lambda preferences: replace(preferences, **changes))

    def prefer_for_vault(self, root: Path | None = None, /, **changes: object) -> None:
        """Change the preferences of the vault at `root`, or by default of the open vault."""
        if root := root or self.root:
            self._update(lambda preferences: preferences.with_vault(root, **changes))

    def dismiss(self, keys: Mapping[Path, Sequence[str]], *, is_dismissed: bool) -> None:
        """Hide some projects' findings or changes, or show them again."""

        def change(preferences: Preferences) -> Preferences:
            for root, of_one in keys.items():
                preferences = preferences.with_dismissed(root, of_one, is_dismissed)
            return preferences

        self._update(change)

    def choose_agent(self, agent: str) -> None:
        """Treat the open vault as belonging to the agent with this id, and reload. An empty id means auto-detect."""
        self.prefer_for_vault(agent=agent)
        self.connection.send(Refresh())

    def choose_transcripts(self, are_read: bool, folder: str) -> None:
        """Turn the reading of transcripts on or off. `folder` is a URI, or empty for the agent's usual folders."""
        follows_all = self.vault_preferences.transcripts is None and are_read == bool(self.preferences.transcripts)
        self.prefer_for_vault(transcripts=None if follows_all else are_read, transcript_folder=folder)
        self.connection.send(Refresh())

    def _shade(self) -> None:
        def take(shades: dict[str, int]) -> None:
            if self.selection.range == steps:
                self.select(shades=shades)

        steps = self.selection.range
        if steps and steps[0] < steps[1] and self.view.steps_are_revisions:
            self.connection.ask_quietly("shades", Call(features.changes.of_vault.activity, *steps), then=take)
        elif self.selection.shades:
            self.select(shades={})

    def _update(self, change: Callable[[Preferences], Preferences]) -> None:
        try:
            self.preferences = update_preferences(change)
        except PmmError as error:
            self.preferences = change(self.preferences)
            self.complain(str(error))
        self.preferences_changed.emit()

    def _read_preferences_again(self) -> None:
        """Reload the per-vault preferences, because the worker updates them when it finds that a vault has moved."""
        with suppress(PmmError):
            if (stored := load_preferences().vaults) != self.preferences.vaults:
                self.preferences = replace(self.preferences, vaults=stored)
                self.preferences_changed.emit()
