"""Watch one vault. Each vault has its own thread, so a dead disk stops only that vault's watch."""

import math
import threading
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.files.scan import folder_identity
from pmm_desktop.files.watcher import Watcher
from pmm_desktop.problems import PmmError
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.pool import Pool
from pmm_desktop.service.projects.listing import ListedVault, Reach
from pmm_desktop.service.watching.news import Alarm, Tell, WatchStatus
from pmm_desktop.service.watching.transcript_watch import TranscriptWatch
from pmm_desktop.storage.absence import deleted_vault
from pmm_desktop.storage.alert_log import Alert

#: A burst of saves is judged as a whole, once no file has been saved for this long.
QUIET_SECONDS = 6
#: A burst that goes on for this long is judged anyway.
_LONGEST_BURST_SECONDS = 60
#: How often to see whether the folder has gone or come back, which raises no event.
_POLL_SECONDS = 5
#: Each vault is checked at least this often, since a write from another computer to a shared disk raises no event.
SWEEP_SECONDS = 3600
#: Each failure to read a vault doubles the pause before the next try, up to this limit.
_LONGEST_PAUSE_SECONDS = 600


class SharedServices(Struct, frozen=True):
    """The worker pools and callbacks that the watches of all vaults share."""

    #: `prompt` runs what follows a save, and `chores` what can wait.
    prompt: Pool
    chores: Pool
    transcripts: TranscriptWatch
    tell: Tell


class VaultWatch:
    def __init__(self, vault: ListedVault, services: SharedServices) -> None:
        self._root, self._services = vault.root, services
        self._status = WatchStatus(vault.root, vault.name, is_watched=False)
        self._watcher = Watcher(vault.root, _POLL_SECONDS)
        self._is_stopped = False
        self._is_gone = False
        self._transcript_folders: Sequence[Path] = ()
        #: When the vault was last checked, and how many seconds to wait after that before the next check.
        self._looked_at, self._pause = 0.0, 0
        #: The times of the first and the last save since the vault was last judged.
        self._burst: tuple[float, float] | None = None
        self._judgement: Future[Alert | None] | None = None
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self._is_stopped = True

    def _run(self) -> None:
        with suppress(CancelledError):  # Watching has ended.
            self._look_and_judge_later()
            while not self._is_stopped:
                self._watcher.sleep(min(_POLL_SECONDS, max(0, self._judging_time - time.monotonic())))
                self._do_what_is_due(time.monotonic())
        self._watcher.stop()
        self._services.transcripts.follow(self._root, ())
        self._tell(is_watched=False)

    @property
    def _judging_time(self) -> float:
        first, last = self._burst or (math.inf, math.inf)
        return min(last + QUIET_SECONDS, first + _LONGEST_BURST_SECONDS)

    def _do_what_is_due(self, now: float) -> None:
        if self._watcher.due() and now >= self._looked_at + self._pause:
            first = self._burst[0] if self._burst else now
            if self._look():
                self._burst = (first, time.monotonic())
            elif not self._is_gone:  # A deletion is still to be judged.
                self._burst = None
        elif self._watcher.is_settling:
            return  # A file may be half written.
        elif now >= self._judging_time:
            self._judge(self._services.prompt)
        elif now > self._looked_at + SWEEP_SECONDS:
            self._look_and_judge_later()
        elif self._services.transcripts.have_news(self._transcript_folders, self._looked_at):
            self._look()

    def _look_and_judge_later(self) -> None:
        if self._look() and not self._burst:
            self._judge(self._services.chores)

    def _look(self) -> bool:
        """Have a worker snapshot the vault, and update the watched folders. Return whether to check for alerts."""
        self._looked_at = time.monotonic()
        if self._is_stopped:
            return False
        was_gone, self._is_gone = self._is_gone, not folder_identity(self._root)
        if self._is_gone:
            self._lose(Reach.GONE.trouble)
            return not was_gone and bool(deleted_vault(self._root))
        try:
            upkeep = self._services.prompt.ask(self._root, Call(features.service.watching.errands.keep_up)).result()
        except PmmError as error:
            self._pause = min(2 * self._pause or _POLL_SECONDS, _LONGEST_PAUSE_SECONDS)
            return self._lose(str(error))
        self._pause, self._transcript_folders = 0, upkeep.folders.transcripts
        self._services.transcripts.follow(self._root, self._transcript_folders)
        if self._watcher.watch(replace(upkeep.folders, transcripts=())):
            return self._look()  # Whatever was saved before watching began raised no event.
        problems = [*filter(None, [self._watcher.problem]), *upkeep.problems]
        self._tell(name=upkeep.name, is_watched=True, troubles=tuple(map(str, problems)))
        return True

    def _lose(self, trouble: str) -> bool:
        self._watcher.forget()
        self._tell(is_watched=False, troubles=(trouble,))
        return False

    def _judge(self, pool: Pool) -> None:
        """Have a worker check for an alert. This doesn't wait for the result, so saves are still recorded meanwhile."""
        if self._judgement and not self._judgement.cancel() and not self._judgement.done():
            self._burst = (time.monotonic(), time.monotonic())
            return
        self._burst, self._judgement = None, pool.ask(self._root, Call(features.service.watching.errands.judge))
        self._judgement.add_done_callback(self._take_alert)

    def _take_alert(self, result: Future[Alert | None]) -> None:
        try:
            if (alert := result.result()) and not self._is_stopped:
                self._services.tell(Alarm(self._root, self._status.name, alert))
        except PmmError as error:
            self._tell(troubles=(str(error),))
        except CancelledError:
            pass

    def _tell(self, **changes: object) -> None:
        if (status := replace(self._status, **changes)) != self._status:
            self._status = status
            self._services.tell(status)
