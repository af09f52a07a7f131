"""What the parts of a window share: the open vault, the view of it, the selection and the preferences."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from pmm_desktop.problems import PmmError, Progress
from pmm_desktop.reading.account import ChangeRow
from pmm_desktop.reading.place import NodeName, Place
from pmm_desktop.scene.shapes import View
from pmm_desktop.storage.preferences import Preferences, VaultPreferences, load_preferences, update_preferences
from pmm_desktop.ui.client import Client
from pmm_desktop.worker.messages import Call, Crash, Open, Refresh, Reply, Request, SceneData, Show, Status, Timing
from pmm_desktop.workspace import Workspace

T = TypeVar("T")


class Selection(Struct, frozen=True):
    """The page has the same fields, and changes them too."""

    step: int | None = None
    range: tuple[int, int] | None = None
    focus: str = ""
    lit: tuple[str, ...] = ()
    find: str = ""


class Notice(Struct, frozen=True):
    text: str
    #: What can be done about it.
    label: str = ""
    action: Callable[[], object] | None = None
    is_error: bool = False


class Desk(QObject):
    #: Before the vault is let go, and once another (or none) is open.
    leaving = Signal()
    vault_changed = Signal()
    #: The vault has been read, and something in it is new.
    loaded = Signal()
    status_changed = Signal()
    scene_arrived = Signal(SceneData)
    view_changed = Signal()
    #: The fields that changed, and whether the page changed them.
    selected = Signal(object, bool)
    preferences_changed = Signal()
    reading_wanted = Signal(object)
    noticed = Signal(Notice)
    crashed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.root: Path | None = None
        self.client: Client | None = None
        self.status = Status()
        self.progress: Progress | None = None
        self.view = View()
        self.selection = Selection()
        self.start_up_problem = ""
        self._writes = count()
        try:
            self.preferences = load_preferences()
        except PmmError as error:
            self.preferences, self.start_up_problem = Preferences(), str(error)

    @property
    def vault_preferences(self) -> VaultPreferences:
        return self.preferences.of(self.root) if self.root else VaultPreferences()

    def open(self, root: Path | None) -> None:
        if self.client:
            self.leaving.emit()
            self.client.close()
        self.root, self.client, self.status, self.selection = root, None, Status(), Selection()
        self.view, self.progress = View(self.view.is_attention), Progress("Opening") if root else None
        if root:
            self.client = Client(Open(root, self.view), self)
            self.client.reported.connect(self._receive)
            self.client.died.connect(self._mourn)
        self.announce()

    def announce(self) -> None:
        self.vault_changed.emit()
        self.view_changed.emit()
        self.status_changed.emit()

    def send(self, request: Request) -> None:
        if self.client:
            self.client.send(request)

    def rebuild(self) -> None:
        if self.client and self.client.process_id:
            self._receive(Progress("Rebuilding"))
            self.send(Refresh(afresh=True))
        else:
            self.open(self.root)

    def ask(
        self,
        channel: str,
        function: Callable[..., T],
        *arguments: object,
        then: Callable[[T], object] = lambda _: None,
        otherwise: Callable[[str], object] | None = None,
        timing: Timing = Timing.SOON,
    ) -> None:
        """Call a method of the worker's Workspace. Unless `otherwise` takes it, an error is shown."""

        def handle(reply: Reply) -> None:
            (otherwise or self.complain)(reply.error) if reply.error else then(reply.value)

        if self.client:
            self.client.ask(Call(channel, timing, function, arguments), handle)

    def write(self, function: Callable[..., T], *arguments: object, **handlers: Any) -> None:  # noqa: ANN401
        """As `ask`, for a method that writes. No such call replaces another."""
        self.ask(f"write {next(self._writes)}", function, *arguments, timing=Timing.WRITES, **handlers)

    def show(self, **changes: object) -> None:
        view = replace(self.view, **changes)
        if view == self.view:
            return
        # Steps are commits in one view and sessions in the other, and each project has its own.
        if view.is_attention or self.view.is_attention:
            self.select(step=None, range=None, focus="")
        self.view = view
        self.send(Show(view))
        self.view_changed.emit()

    def select(self, *, by_page: bool = False, **changes: object) -> None:
        self.selection = replace(self.selection, **changes)
        self.selected.emit(changes, by_page)

    def read(self, target: Place | NodeName) -> None:
        self.reading_wanted.emit(target)

    def point_at(self, place: Place) -> None:
        """Read an entry, and light its nodes."""
        self.read(place)
        self.ask("light", Workspace.nodes_at, place, then=lambda nodes: self.select(lit=tuple(nodes), focus=""))

    def travel_to(self, revision: str) -> None:
        """Move the slider to a commit or snapshot, if that is one of its steps."""

        def move(step: int | None) -> None:
            if step is not None and not self.view.is_attention:
                self.select(step=max(0, step), range=None)

        self.ask("travel", Workspace.step_at, revision, then=move, timing=Timing.LOADED)

    def show_change(self, change: ChangeRow) -> None:
        self.travel_to(change.revision)
        self.point_at(change.place)

    def complain(self, message: str) -> None:
        self.noticed.emit(Notice(message, is_error=True))

    def prefer(self, **changes: object) -> None:
        self._update(lambda preferences: replace(preferences, **changes))

    def prefer_for_vault(self, **changes: object) -> None:
        if root := self.root:
            self._update(lambda preferences: preferences.with_vault(root, **changes))

    def _update(self, change: Callable[[Preferences], Preferences]) -> None:
        try:
            self.preferences = update_preferences(change)
        except PmmError as error:
            self.preferences = change(self.preferences)
            self.complain(str(error))
        self.preferences_changed.emit()

    def _receive(self, report: SceneData | Status | Progress | Crash) -> None:
        match report:
            case SceneData() if report.key == self.view.key:
                self.scene_arrived.emit(report)
            case Crash(details):
                self.crashed.emit(details)
            case Progress():
                self.progress = report
                self.status_changed.emit()
            case Status():
                before, self.status, self.progress = self.status, report, None
                self.status_changed.emit()
                if report.version and not report.failure and (report.version != before.version or before.failure):
                    self.loaded.emit()

    def _mourn(self) -> None:
        failure = self.status.failure or "The process that reads this vault has stopped. Rebuild starts it again."
        self._receive(replace(self.status, failure=failure))
