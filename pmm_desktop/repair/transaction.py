"""A write that changes all of its files or none, also when the program is killed on the way."""

import time
from collections.abc import Callable
from pathlib import Path

from pmm_desktop.problems import PmmError
from pmm_desktop.repair.file_access import remove_if_empty, sync_names
from pmm_desktop.repair.journal import Journal, Pending, Phase
from pmm_desktop.repair.landing import Landing, Merge, spare_files
from pmm_desktop.repair.undo_log import UndoLog

#: A program may have found the old file by its name, and not yet have opened it.
_OPENING_SECONDS = 0.01


class Transaction:
    """Call it under the undo log's lock. Its methods raise PmmError or OSError."""

    def __init__(self, pending: Pending, root: Path, locate: Callable[[str], Path], merge: Merge, log: UndoLog) -> None:
        """`locate` gives a file's place, and raises PmmError for one that may not be touched."""
        self._pending, self._root, self._log, self._journal = pending, root, log, Journal(log.folder)
        self._landings: dict[str, Landing] = {}
        for edit in pending.edits:
            try:
                self._landings[edit.path] = Landing(edit, locate(edit.path), merge, self._journal, log.vault_id)
            except PmmError:  # It has been protected since the write was cut short, so only its drafts are cleared.
                continue

    def run(self) -> list[str]:
        """Returns the files that another program wrote to on the way."""
        self._journal.begin(self._pending)
        try:
            self._stage()
            self._carry_on()
        except BaseException:  # Ctrl+C too, which leaves nothing for the next start.
            if self._journal.phase:
                self.resume()
            raise
        return [path for path, landing in self._landings.items() if landing.has_merged]

    def resume(self) -> None:
        """Go on from where an earlier run stopped."""
        if self._journal.phase in (Phase.LANDING, Phase.REVERTING):
            for landing in self._landings.values():
                landing.resume()
        self._carry_on()

    def _stage(self) -> None:
        for path, landing in self._landings.items():
            try:
                landing.stage()
            except OSError as error:
                raise PmmError(f"Can't write {path}: {error.strerror}. Nothing was changed.") from error
        self._sync_folders()
        self._journal.go_to(Phase.LANDING)

    def _carry_on(self) -> None:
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
        """Returns why it failed, if it did."""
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
