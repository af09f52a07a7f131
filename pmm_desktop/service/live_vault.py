"""Keeps one vault loaded and watched, and tells the window whenever there is something new."""

import time
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from pathlib import Path

from msgspec.structs import replace

from pmm_desktop.files.watcher import POLL_INTERVAL, Watcher
from pmm_desktop.findings.inbox import inbox
from pmm_desktop.graph.attention.of_vault import attention_problems
from pmm_desktop.graph.scene.feed import SceneFeed
from pmm_desktop.graph.scene.of_vault import drawing, encoded_scene
from pmm_desktop.graph.scene.shapes import SceneUpdate
from pmm_desktop.graph.scene.views import AnyView, AttentionView, MemoryView
from pmm_desktop.problems import PmmError, Progress, Stage
from pmm_desktop.search.of_vault import present_index
from pmm_desktop.service.meaning import BackgroundEncoding
from pmm_desktop.service.messages import BackgroundState, Checked, Identity, Open, Report, Status
from pmm_desktop.service.opening import open_vault
from pmm_desktop.storage.positions import load_positions
from pmm_desktop.storage.proposals import ProposalStore
from pmm_desktop.subjects.of_vault import current_subjects, find_subjects, subjects_basis
from pmm_desktop.vault.cache import Slices
from pmm_desktop.vault.credential_search import warm_up_scanner
from pmm_desktop.vault.loader import Loader, StageNeededError
from pmm_desktop.vault.vault import Vault

#: How long loading waits for the page's first picture. A window that is hidden never draws one.
_FIRST_DRAWING_SECONDS = 3
#: Once the first subjects are found, loading waits this long for the Overview to ask for them.
_PAUSE_FOR_OVERVIEW_SECONDS = 0.5
#: After a save, the subjects are found again once it has been quiet for this long, or for as long as that last took.
_QUIET_SECONDS = 0.6
_PROPOSALS_SECONDS = 0.5


class LiveVault:
    def __init__(self, opening: Open, send: Callable[[Report], None]) -> None:
        self.loader: Loader | None = None
        self.watcher = Watcher(opening.root)
        self.status = Status()
        self._root, self._view, self._send = opening.root, opening.view, send
        self._is_switch = opening.is_switch
        self._identity, self._background_state = Identity(), BackgroundState()
        self._feed = SceneFeed()
        #: Finding the subjects again and running the checks, when that may begin, and how long it last took.
        self._background_work: Slices[None] | None = None
        self._background_starts_at = self._background_seconds = 0.0
        #: Encoding for search by meaning comes after that work.
        self._encoding = BackgroundEncoding(send)
        self._has_sent_scene = False
        self._look_again_at: float | None = None
        #: Until when the page may take to draw its first scene. None before it has one.
        self._drawing_until: float | None = None
        self._proposals_stamp: object = None
        self._proposals_due = 0.0

    @property
    def needs_another_look(self) -> bool:
        """Whether a rescan of the vault is due. One is scheduled when the file watcher may have missed a change."""
        return self._look_again_at is not None and self._look_again_at < time.monotonic()

    @property
    def has_background_work(self) -> bool:
        has_work = bool(self._background_work) or self._encoding.has_work
        return has_work and self._background_starts_at < time.monotonic() and not self.watcher.is_settling

    @property
    def is_page_drawing(self) -> bool:
        return self._drawing_until is not None and time.monotonic() < self._drawing_until

    def follow_proposals(self) -> None:
        """Tell the window if another process has stored a proposal. The watcher ignores the app's own folders."""
        if self.loader and time.monotonic() > self._proposals_due:
            self._proposals_due = time.monotonic() + _PROPOSALS_SECONDS
            before, self._proposals_stamp = self._proposals_stamp, ProposalStore(self.loader.record.id).stamp()
            if self._proposals_stamp != before:
                self._send(Checked())

    def page_has_drawn(self) -> None:
        self._drawing_until = 0
        self._send(self._background_state)  # The Overview has waited, so as not to hold up the picture.

    def refresh(self, *, afresh: bool = False, saved: Collection[Path] | None = None) -> Slices[None]:
        """Load the vault's changes, take a snapshot and update the window. The arguments are those of `Loader.load`."""
        if saved is None:
            self._look_again_at = None
        elif any(path.suffix.lower() == ".md" for path in saved):
            warm_up_scanner()
        try:
            if not (loader := self.loader):
                loader = self._open()
                yield Progress("Opening")
            with closing(loader.load(Stage.CHANGES, snapshot=True, afresh=afresh, saved=saved)) as work:
                for progress in work:
                    if progress.reached is Stage.FILES:
                        loader.run(self._watch)
                        loader.run(self._introduce)
                    if progress.reached is Stage.HISTORY or (progress.reached and not self._has_sent_scene):
                        self._publish(loader)
                    yield progress
                    if progress.reached is Stage.HISTORY:
                        yield from self._find_first_subjects(loader)
            version = self.status.version
            loader.run(self._conclude)
            is_done_or_due = self._background_work or self._background_state.version == version
            if self.status.version != version or not is_done_or_due:
                self._background_work = self._renew(loader, is_after_a_save=bool(saved))
                self._background_starts_at = 0
            self._encoding.follow(loader, self.status.version)
        except PmmError as error:
            self.watcher.forget()
            self.fail(str(error))

    def do_background_work(self) -> None:
        """Do one short step of the idle-time work: finding subjects, running checks, or computing search embeddings."""
        work, self._background_work = self._background_work, None
        try:
            if not work:
                self._encoding.do_slice()
            elif next(work, None):
                self._background_work = work
        except StageNeededError:  # The index was erased meanwhile.
            self._look_again_soon()
        except PmmError as error:
            self.fail(str(error))

    def show(self, view: AnyView) -> None:
        """Switch to a view of the graph, and send the window's web page all the data needed to draw it."""
        self._view, self._has_sent_scene, self._feed = view, False, SceneFeed()
        if self.loader:
            self._publish(self.loader)

    def fail(self, reason: str) -> None:
        """Tell the window why the vault can't be shown, and stop background work until the vault is next loaded."""
        self._look_again_at = self._background_work = None
        self._encoding.stop()
        self._tell(replace(self.status, failure=reason))

    def _open(self) -> Loader:
        self.loader = open_vault(self._root, is_live=True)
        self.loader.run(self._introduce)
        if isinstance(self._view, MemoryView):
            find_scene = encoded_scene.last if self._is_switch else encoded_scene.current
            if data := self.loader.run(find_scene, self._view):
                self._send_scene(self.loader, self._feed.start_with(SceneUpdate(self._view.key, data)))
        return self.loader

    def _introduce(self, vault: Vault) -> None:
        if (identity := Identity(vault.layout.name, vault.layout.agent.name, vault.recognised)) != self._identity:
            self._identity = identity
            self._send(identity)

    def _watch(self, vault: Vault) -> None:
        if not self._root.exists():
            self.watcher.forget()
        elif self.watcher.watch(vault.watched_folders()):
            self._look_again_soon()  # Whatever was saved between the scan and the start of watching raised no event.

    def _look_again_soon(self) -> None:
        self._look_again_at = time.monotonic() + POLL_INTERVAL

    def _publish(self, loader: Loader) -> None:
        with suppress(StageNeededError):  # Loading is under way, and comes here again.
            if update := self._feed.advance(loader.run(drawing, self._view)):
                self._send_scene(loader, update)
            self._has_sent_scene = True

    def _find_first_subjects(self, loader: Loader) -> Slices[None]:
        """Send the window the vault's subjects (projects, people...) during loading. Find them if none are stored."""
        with suppress(StageNeededError):  # Loading starts over, and comes here again.
            yield from (replace(progress, total=1) for progress in loader.in_slices(current_subjects))
            self._publish_subjects(loader)
            yield Progress("Loading")

    def _renew(self, loader: Loader, *, is_after_a_save: bool) -> Slices[None]:
        if is_after_a_save:  # What the save did is told at once, and the subjects wait for a quiet moment.
            yield from loader.in_slices(inbox)
            self._send(Checked())
            self._background_starts_at = time.monotonic() + max(_QUIET_SECONDS, self._background_seconds)
            yield Progress("Waiting")
        started = time.monotonic()
        yield from loader.in_slices(_find_subjects_again)
        self._publish_subjects(loader)
        loader.run(self._store_scene)
        loader.snapshot_shared_files()
        yield from loader.in_slices(inbox)
        self._background_seconds = time.monotonic() - started
        self._tell_background_state(replace(self._background_state, version=self.status.version))
        yield from loader.in_slices(present_index)  # The first loss is judged by it, and the first query answered.

    def _publish_subjects(self, loader: Loader) -> None:
        self._publish(loader)
        if (subjects := loader.run(subjects_basis)) != self._background_state.subjects:
            if not self._background_state.subjects:
                self._drawing_until = max(self._drawing_until or 0, time.monotonic() + _PAUSE_FOR_OVERVIEW_SECONDS)
            self._tell_background_state(replace(self._background_state, subjects=subjects))

    def _tell_background_state(self, state: BackgroundState) -> None:
        self._background_state = state
        self._send(state)

    def _store_scene(self, vault: Vault) -> None:
        """Cache the memory graph's drawing data for the next launch. Skipped if `Vault.stamp_of` has no cache key."""
        if isinstance(self._view, MemoryView) and vault.stamp_of(Stage.HISTORY):
            encoded_scene(vault, self._view)

    def _send_scene(self, loader: Loader, update: SceneUpdate) -> None:
        self._has_sent_scene = True
        if self._drawing_until is None:
            self._drawing_until = time.monotonic() + _FIRST_DRAWING_SECONDS
        if not update.is_difference:
            update = replace(update, positions=load_positions(loader.record.id, update.key))
        self._send(update)

    def _conclude(self, vault: Vault) -> None:
        problems = [*filter(None, [self.watcher.problem]), *vault.loader.problems]
        if not vault.is_settled:
            self._look_again_soon()
        with suppress(StageNeededError):
            self._store_scene(vault)
            if isinstance(self._view, AttentionView):
                problems += attention_problems(vault, self._view) or []
        steps = vault.history.log.committed
        newest = steps[-1].id if steps else ""
        self._tell(Status(vault.version, len(steps), vault.step_name, newest, problems, vault.transcript_status))

    def _tell(self, status: Status) -> None:
        self.status = status
        self._send(status)


def _find_subjects_again(vault: Vault) -> None:
    vault.need(Stage.HISTORY)
    find_subjects(vault)
