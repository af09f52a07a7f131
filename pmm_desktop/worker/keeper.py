"""Keeps one workspace loaded and watched, and tells the window whenever there is something new."""

import time
from collections.abc import Callable, Generator

import msgspec

from pmm_desktop.problems import PmmError, Progress
from pmm_desktop.scene.shapes import View
from pmm_desktop.storage.cache import Shelf
from pmm_desktop.vault.watcher import POLL_INTERVAL, Watcher
from pmm_desktop.worker.messages import Open, Report, SceneData, Status
from pmm_desktop.workspace import Workspace, reports


class Keeper:
    def __init__(self, opening: Open, send: Callable[[Report], None]) -> None:
        self.workspace: Workspace | None = None
        self.watcher = Watcher(opening.root)
        self.has_files = self.is_loaded = False
        self.status = Status()
        self._root, self._view, self._send = opening.root, opening.view, send
        self._sent: SceneData | None = None
        self._sent_for: object = None
        self._kept_for: object = None
        self._positions_sent: set[str] = set()
        self._look_again_at = 0.0

    @property
    def is_due(self) -> bool:
        return self.watcher.due() or 0 < self._look_again_at < time.monotonic()

    def refresh(self, *, afresh: bool = False) -> Generator[Progress, None, None]:
        self.is_loaded, self._look_again_at = False, 0
        try:
            yield from self._load(afresh)
        except PmmError as error:
            self.watcher.forget()
            self.fail(str(error))

    def show(self, view: View) -> None:
        self._view, self._sent = view, None
        if self.workspace and self.has_files:
            self._publish(self.workspace)

    def keep_positions(self, key: str, data: bytes) -> None:
        if self.workspace:
            Shelf(self.workspace.vault.cache, "positions", bytes).put({key: data})

    def fail(self, reason: str) -> None:
        """Loading waits for the next change, or for the user."""
        self._look_again_at = 0
        self._tell(msgspec.structs.replace(self.status, failure=reason))

    def close(self) -> None:
        self.watcher.stop()
        if self.workspace:
            self.workspace.close()

    def _load(self, afresh: bool) -> Generator[Progress, None, None]:
        if self.workspace:
            self.has_files &= not afresh
            self.workspace.vault.look(afresh=afresh)
        else:
            self.workspace = Workspace(self._root)
            if kept := reports.recall(self.workspace.vault, f"scene/{self._view.key}"):
                self._send_scene(self.workspace, kept.data, {})
        workspace, vault = self.workspace, self.workspace.vault
        git = vault.history.git.repository if vault.history.git else None
        if self.watcher.watch(vault.listing.top_folders, git.folders if git else []):
            # Whatever was saved between the scan and the start of watching raised no event.
            self._look_again_at = time.monotonic() + POLL_INTERVAL
        yield from vault.read_files()
        self.has_files = True
        if not self._sent:
            self._publish(workspace)
        snapshots_are_steps = not (git and git.holds_vault())
        if snapshots_are_steps:
            yield from vault.try_snapshot()
        yield from vault.read_history()
        self._publish(workspace)
        if not snapshots_are_steps:
            yield from vault.try_snapshot()
        yield from vault.read_changes()
        vault.tree.save()
        self.is_loaded = True
        self._keep_scene(workspace)
        self._tell(self._status(workspace))

    def _tell(self, status: Status) -> None:
        self.status = status
        self._send(status)

    def _publish(self, workspace: Workspace) -> None:
        if not self._sent or self._sent_for != (workspace.vault.version, self._view):
            self._sent_for = workspace.vault.version, self._view
            scene = workspace.scene(self._view)
            self._send_scene(workspace, msgspec.json.encode(scene), {row.id: row.label for row in scene.projects})

    def _send_scene(self, workspace: Workspace, data: bytes, projects: dict[str, str]) -> None:
        key = self._view.key
        if self._sent and (self._sent.key, self._sent.data) == (key, data):
            return
        stored = None if key in self._positions_sent else Shelf(workspace.vault.cache, "positions", bytes).get(key)
        self._positions_sent.add(key)
        self._sent = SceneData(key, data, stored or b"", projects)
        self._send(self._sent)

    def _keep_scene(self, workspace: Workspace) -> None:
        """So that the next launch can draw it before reading a file."""
        fingerprint, sent = workspace.vault.fingerprint, self._sent
        if not workspace.vault.is_settled:
            self._look_again_at = time.monotonic() + POLL_INTERVAL
        elif sent and not self._view.is_attention and self._kept_for != (fingerprint, sent.key):
            self._kept_for = fingerprint, sent.key
            reports.keep(workspace.vault, f"scene/{sent.key}", sent.data)

    def _status(self, workspace: Workspace) -> Status:
        vault = workspace.vault
        crowded = workspace.derived.attention(self._view.sources).problems if self._view.is_attention else []
        return Status(
            vault.version,
            len(vault.history.ledger.committed),
            "commit" if vault.history.has_commits else "snapshot",
            "".join(revision.id for revision in vault.history.ledger.committed[-1:]),
            [*filter(None, [self.watcher.problem]), *vault.problems, *crowded],
        )
