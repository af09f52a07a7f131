"""The worker's jobs for search by meaning: computing a vault's embeddings while idle, and installing their model."""

import time
from collections.abc import Callable, Generator
from contextlib import closing

from pmm_desktop.models.catalog import installation_stamp
from pmm_desktop.problems import PmmError, Progress
from pmm_desktop.search.of_vault import encode
from pmm_desktop.service.messages import Encoding, Install, Installed, Report
from pmm_desktop.vault.loader import Loader

_REPORT_SECONDS = 0.25


class BackgroundEncoding:
    """Computes a vault's embeddings for search by meaning, in short steps. A model's failure is reported, not fatal."""

    def __init__(self, send: Callable[[Report], None]) -> None:
        self._send = send
        self._work: Generator[Progress, None, None] | None = None
        #: The version of the vault and of the installation that the work is for.
        self._basis: object = None

    @property
    def has_work(self) -> bool:
        return self._work is not None

    def follow(self, loader: Loader, version: int) -> None:
        installation = installation_stamp()
        if (basis := (version, installation)) != self._basis:
            self.stop()
            self._basis, self._work = basis, self._encode(loader, installation)

    def stop(self) -> None:
        if self._work:
            self._work.close()
        self._work = self._basis = None

    def do_slice(self) -> None:
        work, basis = self._work, self._basis
        self._work = self._basis = None  # So that after a crash, the next load starts it again.
        self._work, self._basis = work if work and next(work, None) else None, basis

    def _encode(self, loader: Loader, installation: int) -> Generator[Progress, None, None]:
        report_at = time.monotonic() + _REPORT_SECONDS
        try:
            with closing(loader.in_slices(encode, in_background=True)) as work:
                for progress in work:
                    if time.monotonic() > report_at:
                        report_at = time.monotonic() + _REPORT_SECONDS
                        self._send(Encoding(progress.done, progress.total))
                    yield progress
        except PmmError as error:
            self._send(Encoding(problem=str(error)))
        else:
            self._send(Encoding(installation=installation))


def install_model(request: Install, send: Callable[[Report], None]) -> None:
    # These modules are large and slow to import.
    from pmm_desktop.models.installing import install
    from pmm_desktop.models.sources import FolderSource, HubSource

    last = None
    try:
        source = HubSource(request.source) if isinstance(request.source, str) else FolderSource(request.source)
        for progress in install(source):
            if progress != last:
                send(last := progress)
    except PmmError as error:
        send(Installed(str(error)))
    else:
        send(Installed())
