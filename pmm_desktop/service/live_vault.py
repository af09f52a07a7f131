"""Keeps one workspace loaded and watched, and tells the window whenever there is something new."""

import time
from collections.abc import Callable, Collection, Generator
from contextlib import closing, suppress
from pathlib import Path

from msgspec.structs import replace

from pmm_desktop.files.watcher import POLL_INTERVAL, Watcher
from pmm_desktop.graph.scene.shapes import SceneUpdate
from pmm_desktop.graph.scene.views import AnyView, AttentionView, MemoryView
from pmm_desktop.problems import PmmError, Progress, Stage
from pmm_desktop.service.meaning import BackgroundEncoding
from pmm_desktop.service.messages import Identity, Open, Renewal, Report, Status
from pmm_desktop.workspace import StageNeededError, Workspace

#: In seconds, how long loading waits for the page's first picture. A window that is hidden never draws one.
_LONGEST_FIRST_DRAWING = 3
#: With the first subjects, loading waits for the Overview to ask for them. Its next slice can take seconds.
_PAUSE_FOR_OVERVIEW = 0.5
#: After a save, subjects are found again once it has been quiet for this long, or for as long as that last took.
_QUIET_SECONDS = 0.6


class LiveVault:
    def __init__(self, opening: Open, send: Callable[[Report], None]) -> None:
        self.workspace: Workspace | None = None
        self.watcher = Watcher(opening.root)
        self.status = Status()
        self._root, self._view, self._send = opening.root, opening.view, send
        self._is_switch = opening.is_switch
        self._identity, self._renewal = Identity(), Renewal()
        #: The work that is left for quiet moments, when it may begin, and how long it last took.
        self._quiet_work: Generator[Progress, None, None] | None = None
        self._quiet_work_at = self._quiet_work_seconds = 0.0
        #: Encoding for search by meaning comes after that work.
        self._encoding = BackgroundEncoding(send)
        self._has_sent_scene = False
        self._look_again_at: float | None = None
        #: Until when the page may take to draw its first scene. None before it has one.
        self._drawing_until: float | None = None

    @property
    def needs_another_look(self) -> bool:
        """Whether something may have changed that raised no event."""
        return self._look_again_at is not None and self._look_again_at < time.monotonic()

    @property
    def has_quiet_work(self) -> bool:
        has_work = bool(self._quiet_work) or self._encoding.has_work
        return has_work and self._quiet_work_at < time.monotonic() and not self.watcher.is_settling

    @property
    def is_page_drawing(self) -> bool:
        return self._drawing_until is not None and time.monotonic() < self._drawing_until

    def page_has_drawn(self) -> None:
        self._drawing_until = 0
        self._send(self._renewal)  # The Overview has waited, so as not to hold up the picture.

    def refresh(
        self, *, afresh: bool = False, past: bool = False, saved: Collection[Path] | None = None
    ) -> Generator[Progress, None, None]:
        """The arguments are those of `Workspace.load`."""
        if saved is None:
            self._look_again_at = None
        try:
            if not (workspace := self.workspace):
                workspace = self._open()
                yield Progress("Opening")
            stages = workspace.load(changes=True, subjects=True, past=past, snapshot=True, afresh=afresh, saved=saved)
            with closing(stages) as work:
                for progress in work:
                    if progress.reached is Stage.FILES:
                        self._watch(workspace)
                        self._introduce(workspace)
                    if progress.reached is Stage.HISTORY or (progress.reached and not self._has_sent_scene):
                        self._publish(workspace)
                    if progress.reached is Stage.SUBJECTS:
                        self._publish_subjects(workspace)
                    yield progress
            version = self.status.version
            self._conclude(workspace)
            if self.status.version != version or not (self._quiet_work or self._renewal.version == version):
                self._quiet_work = self._renew(workspace)
                self._quiet_work_at = time.monotonic() + (max(_QUIET_SECONDS, self._quiet_work_seconds) if saved else 0)
            self._encoding.follow(workspace, self.status.version)
        except PmmError as error:
            self.watcher.forget()
            self.fail(str(error))

    def do_quiet_work(self) -> None:
        """Do one slice of the work that is left for quiet moments."""
        work, self._quiet_work = self._quiet_work, None
        try:
            if not work:
                self._encoding.do_slice()
            elif next(work, None):
                self._quiet_work = work
        except StageNeededError:  # The index was erased meanwhile.
            self._look_again_soon()
        except PmmError as error:
            self.fail(str(error))

    def show(self, view: AnyView) -> None:
        self._view, self._has_sent_scene = view, False
        if self.workspace:
            self.workspace.forget_scene()
            self._publish(self.workspace)

    def fail(self, reason: str) -> None:
        """Loading waits for the next change, or for the user."""
        self._look_again_at = self._quiet_work = None
        self._encoding.stop()
        self._tell(replace(self.status, failure=reason))

    def _open(self) -> Workspace:
        self.workspace = Workspace(self._root, loads_on_demand=False)
        self._introduce(self.workspace)
        if cached := self.workspace.cached_scene_update(self._view, may_be_stale=self._is_switch):
            self._send_scene(cached)
        return self.workspace

    def _introduce(self, workspace: Workspace) -> None:
        summary = workspace.summary()
        if (identity := Identity(summary.name, summary.agent, summary.recognised)) != self._identity:
            self._identity = identity
            self._send(identity)

    def _watch(self, workspace: Workspace) -> None:
        if not self._root.exists():
            self.watcher.forget()
        elif self.watcher.watch(workspace.watched_folders()):
            self._look_again_soon()  # Whatever was saved between the scan and the start of watching raised no event.

    def _look_again_soon(self) -> None:
        self._look_again_at = time.monotonic() + POLL_INTERVAL

    def _publish(self, workspace: Workspace) -> None:
        with suppress(StageNeededError):  # Loading is under way, and comes here again.
            if update := workspace.scene_update(self._view):
                self._send_scene(update)
            self._has_sent_scene = True

    def _renew(self, workspace: Workspace) -> Generator[Progress, None, None]:
        started = time.monotonic()
        yield from workspace.renew_subjects()
        self._publish_subjects(workspace)
        self._cache_scene(workspace)
        yield from workspace.renew_checkup()
        self._quiet_work_seconds = time.monotonic() - started
        self._tell_renewal(replace(self._renewal, version=self.status.version))

    def _publish_subjects(self, workspace: Workspace) -> None:
        self._publish(workspace)
        if (subjects := workspace.summary().subjects) != self._renewal.subjects:
            if not self._renewal.subjects:
                self._drawing_until = max(self._drawing_until or 0, time.monotonic() + _PAUSE_FOR_OVERVIEW)
            self._tell_renewal(replace(self._renewal, subjects=subjects))

    def _tell_renewal(self, renewal: Renewal) -> None:
        self._renewal = renewal
        self._send(renewal)

    def _cache_scene(self, workspace: Workspace) -> None:
        if isinstance(self._view, MemoryView):
            workspace.cache_scene(self._view)

    def _send_scene(self, update: SceneUpdate) -> None:
        self._has_sent_scene = True
        if self._drawing_until is None:
            self._drawing_until = time.monotonic() + _LONGEST_FIRST_DRAWING
        self._send(update)

    def _conclude(self, workspace: Workspace) -> None:
        summary = workspace.summary()
        problems = [*filter(None, [self.watcher.problem]), *summary.problems]
        if not summary.is_settled:
            self._look_again_soon()
        with suppress(StageNeededError):
            self._cache_scene(workspace)
            if isinstance(self._view, AttentionView):
                problems += (
                    workspace.attention_problems(self._view.sources, with_automatic=self._view.with_automatic) or []
                )
        self._tell(
            Status(summary.version, summary.steps, summary.step_name, summary.newest, problems, summary.transcripts)
        )

    def _tell(self, status: Status) -> None:
        self.status = status
        self._send(status)
