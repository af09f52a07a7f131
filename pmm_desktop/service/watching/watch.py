"""Watch all vaults for lost text and other harm, starting and stopping as vaults are added and removed."""

import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from pmm_desktop.agents import usual_vaults
from pmm_desktop.problems import PmmError
from pmm_desktop.service.pool import Pace, Pool
from pmm_desktop.service.projects.listing import ListedVault, shown_vaults
from pmm_desktop.service.watching.news import Alarm, Tell, WatchStatus
from pmm_desktop.service.watching.transcript_watch import TranscriptWatch
from pmm_desktop.service.watching.vault_watch import SharedServices, VaultWatch
from pmm_desktop.storage.preferences import preferences_path
from pmm_desktop.storage.running import Program
from pmm_desktop.storage.vaults import registry_path

#: The agents' usual places are quick to check. Finding the vaults in projects takes a search of the disk.
_USUAL_PLACES_SECONDS = 5
_ALL_PLACES_SECONDS = 60
#: A worker stays ready, since text can be gone again in the time that one takes to start.
_PROMPT = Pace(patience_seconds=0.6, stays_ready=True, is_frugal=True)
#: The first reading of a long history takes much memory, so those seldom run together.
_CHORES = Pace(patience_seconds=60, is_chore=True, is_frugal=True)


class Watch:
    def __init__(self, tell: Tell, only: list[ListedVault] | None = None, transcripts: Path | None = None) -> None:
        """Prepare to watch all vaults, or `only` some. Raises PmmError if another watcher is running."""
        if not (lock := Program.WATCHER.claim()):
            raise PmmError("Vaults are being watched already, from the tray or by another pmm watch. Stop that first.")
        self._lock, self._tell, self._only, self._transcripts = lock, tell, only, transcripts
        self._watches: dict[Path, VaultWatch] = {}
        #: Each vault's last alarm, by the vault's root.
        self._latest: dict[Path, Alarm] = {}
        self._stopped, self._alarm_lock = threading.Event(), threading.Lock()

    def run(self) -> None:
        """Watch the vaults until `stop` is called."""
        prompt, chores = (Pool(pace, self._transcripts, skips_hidden=True) for pace in (_PROMPT, _CHORES))
        with closing(prompt), closing(chores):
            services = SharedServices(prompt, chores, TranscriptWatch(), self._pass_on)
            try:
                self._follow_all(services) if self._only is None else self._follow(self._only, services)
                self._stopped.wait()
            finally:
                self._follow([], services)
                self._lock.release()

    def stop(self) -> None:
        self._stopped.set()

    def _follow_all(self, services: SharedServices) -> None:
        signs, listed_at = object(), 0.0
        while not self._stopped.is_set():
            latest = usual_vaults(), _stamp(preferences_path()), _stamp(registry_path())
            if latest != signs or time.monotonic() > listed_at + _ALL_PLACES_SECONDS:
                signs, listed_at = latest, time.monotonic()
                with suppress(PmmError):  # Each vault's look tells of it.
                    self._follow(shown_vaults(), services)
            self._stopped.wait(_USUAL_PLACES_SECONDS)

    def _follow(self, vaults: list[ListedVault], services: SharedServices) -> None:
        for root in self._watches.keys() - {vault.root for vault in vaults}:
            self._watches.pop(root).stop()
        for vault in vaults:
            if vault.root not in self._watches:
                self._watches[vault.root] = VaultWatch(vault, services)

    def _pass_on(self, news: WatchStatus | Alarm) -> None:
        """Pass a status or alarm to the listener. Nested vaults can raise the same alarm, so repeats are dropped."""
        if isinstance(news, Alarm):
            with self._alarm_lock:
                if any(news.repeats(other) for other in self._latest.values()):
                    return
                self._latest[news.root] = news
        self._tell(news)


def _stamp(file: Path) -> int:
    with suppress(OSError):
        return file.stat().st_mtime_ns
    return 0
