"""A write that changes all of its files or none, even if the program is killed part-way."""

import time
from collections.abc import Callable
from pathlib import Path

from pmm_desktop.problems import PmmError
from pmm_desktop.repair.file_access import remove_if_empty, sync_names
from pmm_desktop.repair.journal import Journal, Pending, Phase
from pmm_desktop.repair.landing import Landing, Merge, spare_files
from pmm_desktop.storage.undo_log import UndoLog

#: How long to wait after replacing files, for a program that has looked up an old file but not yet opened it.
_OPENING_SECONDS = 0.01


class Transaction:
    """Writes several files, all or none. Hold the undo log's lock while using it. It raises PmmError or OSError."""

    def __init__(self, pending: Pending, root: Path, locate: Callable[[str], Path], merge: Merge, log: UndoLog) -> None:
        """Set up a write of `pending`'s edits. `locate` gives a file's full path, or raises PmmError if protected."""
        self._pending, self._root, self._log, self._journal = pending, root, log, Journal(log.folder)
        self._landings: dict[str, Landing] = {}
        for edit in pending.edits:
            try:
                self._landings[edit.path] = Landing(edit, locate(edit.path), merge, self._journal, log.vault_id)
            # The file became protected after the write was interrupted, so only its temporary files are cleared.
            except PmmError:
                continue

    def run(self) -> list[str]:
        """Perform the write, and return the paths of the files in which another program's changes were merged."""
        self._journal.begin(self._pending)
        try:
            self._stage()
            self._finish()
        except BaseException:  # Catch Ctrl+C too, so that it leaves no unfinished write for the next start.
            if self._journal.phase:
                self.resume()
            raise
        return [path for path, landing in self._landings.items() if landing.has_merged]

    def resume(self) -> None:
        """Finish an interrupted write, or roll it back if it had failed or had not yet prepared all its new files."""
        if self._journal.phase in (Phase.LANDING, Phase.REVERTING):
            for landing in self._landings.values():
                landing.resume()
        self._finish()

    def _stage(self) -> None:
        for path, landing in self._landings.items():
            try:
                landing.stage()
            except OSError as error:
                raise PmmError(f"Can't write {path}: {error.strerror}. Nothing was changed.") from error
        self._sync_folders()
        self._journal.go_to(Phase.LANDING)

    def _finish(self) -> None:
        journal, failure = self._journal, []
        if journal.phase is Phase.LANDING:
            failure = self._land()
            journal.go_to(Phase.REVERTING if failure else Phase.FINISHED)
        if journal.phase is Phase.REVERTING:
            failure += filter(None, [landing.take_back() for landing in reversed(self._landings.values())])
            self._sync_folders()
            journal.go_to(Phase.STAGING)
        self._clear_up()
        if failure:
            raise PmmError(" ".join(failure))

    def _land(self) -> list[str]:
        try:
            for landing in self._landings.values():
                landing.land()
            self._sync_folders()
            time.sleep(_OPENING_SECONDS)
            for landing in self._landings.values():
                landing.carry_over()
        except PmmError as error:
            return [str(error)]
        except OSError as error:
            return [f"Nothing was changed: {error.strerror or error}."]
        return []

    def _clear_up(self) -> None:
        for edit in self._pending.edits:
            landing = self._landings.get(edit.path)
            for file in spare_files(landing.location if landing else self._root / edit.path, self._log.vault_id):
                file.unlink(missing_ok=True)
        if self._journal.phase is not Phase.FINISHED:
            for folder in self._pending.folders:
                remove_if_empty(self._root / folder)
        elif self._pending.record:
            self._log.keep(self._pending.record)
        self._journal.end()

    def _sync_folders(self) -> None:
        for folder in {landing.location.parent for landing in self._landings.values()}:
            sync_names(folder)
