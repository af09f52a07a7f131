"""Apply, undo and redo repairs. This is the only code that writes to a vault."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from pmm_desktop.agents.agent import is_outside
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.protection import Protection
from pmm_desktop.files.scan import Listing
from pmm_desktop.files.settings import FILE_NAME as SETTINGS_FILE
from pmm_desktop.problems import PmmError
from pmm_desktop.repair import journal
from pmm_desktop.repair.file_access import read_whole, remove_if_empty
from pmm_desktop.repair.journal import Journal, Pending
from pmm_desktop.repair.landing import check_rights
from pmm_desktop.repair.merging import merged
from pmm_desktop.repair.repairs import Outcome, Plan
from pmm_desktop.repair.revealing import as_on_disk, with_real_text
from pmm_desktop.repair.transaction import Transaction
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.storage import undo_log
from pmm_desktop.storage.undo_log import FileEdit, UndoLog, UndoRecord, Write, redacted
from pmm_desktop.storage.vaults import record_at
from pmm_desktop.text.decoding import readable, to_text
from pmm_desktop.text.parsing.identity import entry_id
from pmm_desktop.text.parsing.parser import parse


class Writer:
    """Writes repairs to one vault's files, and records them in the undo log. Its methods raise PmmError."""

    def __init__(self, layout: Layout, protection: Protection, listing: Listing, log: UndoLog) -> None:
        self._layout, self._protection, self._listing, self._log = layout, protection, listing, log
        self._journal = Journal(log.folder)

    def read(self, path: str) -> bytes | None:
        """Return the unredacted bytes of a file that repairs may write, or None if the file doesn't exist."""
        try:
            return read_whole(self._location(path), path)
        except OSError as error:
            raise PmmError(f"{path} can't be read: {error.strerror}.") from error

    def apply(self, plan: Plan) -> Outcome:
        with self._locked():
            outcome = self._write(Write(self._log.next_number(), plan.report), plan.edits, is_undoable=True)
            with suppress(OSError):
                self._log.end_redo()
                self._log.trim()
        return outcome

    def apply_without_undo(self, edits: Sequence[FileEdit]) -> None:
        """Write edits that Undo can't reverse. It is used to change settings, and to erase text for good ("forget")."""
        with self._locked():
            self._write(Write(self._log.next_number(), ""), edits, is_undoable=False)

    def reverse(self, number: int | None, *, undo: bool) -> Outcome:
        """Undo or redo the repair that has this number in the undo log. With None, undo or redo the next in line."""
        with self._locked():
            candidates = [write.number for write in self._log.writes() if write.is_undone != undo]
            if number is None and not candidates:
                raise PmmError(f"There is nothing to {'undo' if undo else 'redo'} in this vault.")
            last = self._log.record(candidates[-1 if undo else 0] if number is None else number)
            if not last.edits:
                raise PmmError("That can't be redone, since another repair has been made.")
            if last.write.is_undone == undo:
                raise PmmError(f"That has been {'undone' if undo else 'redone'} already.")
            redaction = self._layout.redaction
            edits = [as_on_disk(edit.reverse, self.read(edit.path), redaction) for edit in reversed(last.edits)]
            edits = with_real_text(edits, redaction)
            outcome = self._write(replace(last.write, is_undone=undo), edits, is_undoable=True, reverses=last)
            for folder in last.folders:
                remove_if_empty(self._layout.root / folder)
        return outcome

    def recover(self) -> bool:
        """Finish or roll back a write that was interrupted. Return whether there was such a write."""
        if not self._journal.phase:
            return False
        with self._locked():
            return True

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with self._log.locked():
                if pending := self._journal.pending():
                    self._resume(pending)
                yield
        except OSError as error:
            raise PmmError(f"Nothing was changed: {error.strerror or error}.") from error

    def _resume(self, pending: Pending) -> None:
        try:
            self._transaction(pending).resume()
        except PmmError as error:
            raise PmmError(f"An earlier repair was cut short, and can't be finished. {error}") from error

    def _location(self, path: str) -> Path:
        root, listed = self._layout.root, self._listing.files.get(path)
        is_protected = (
            self._protection.protects_anywhere(Path(path)) if is_outside(path) else self._protection.protects(path)
        )
        if is_protected or path in self._listing.protected:
            raise PmmError(f"{path} is protected, so it is never written.")
        location = Path(listed.location) if listed else root / path
        is_inside = (is_outside(path) or location.is_relative_to(root)) and os.path.realpath(location) == str(location)
        is_note = self._layout.covers(path) and not self._listing.is_unread(path)
        if not is_inside or not (is_note or path == SETTINGS_FILE):
            raise PmmError(f"{path} is not a note that is read in this vault, so it is never written.")
        return location

    def _write(
        self, write: Write, planned: Sequence[FileEdit], *, is_undoable: bool, reverses: UndoRecord | None = None
    ) -> Outcome:
        edits = tuple(map(self._rebased, planned))
        folders = self._missing_folders(edits)
        record = self._record(write, edits, folders, is_undoable=is_undoable)
        if record:
            made_at = reverses.made_at if reverses else int(time.time())
            record = replace(record, made_at=made_at, is_redone=bool(reverses) and not write.is_undone)
        changing = tuple(edit for edit in edits if edit.before != edit.after)
        late = self._transaction(Pending(journal.FORMAT_VERSION, changing, folders, record)).run()
        self._tell_keepers(changing)
        changed = [edit.path for edit, meant in zip(edits, planned, strict=True) if edit.before != meant.before]
        return Outcome(write, tuple(dict.fromkeys([*changed, *late])))

    def _tell_keepers(self, edits: Sequence[FileEdit]) -> None:
        """Note the edits of a shared file in the log of the vault that records it, so that it reports no loss."""
        for keeper in filter(None, {self._layout.keeper_of(edit.path) for edit in edits}):
            removed, added = self._removed_and_added(one for one in edits if self._layout.keeper_of(one.path) == keeper)
            with suppress(PmmError, OSError):  # The write is done, and must not seem to have failed.
                log = UndoLog(record_at(keeper).id)
                with log.locked():
                    write = Write(log.next_number(), "")
                    log.keep(UndoRecord(undo_log.FORMAT_VERSION, write, (), removed, added, edits=(), folders=()))

    def _rebased(self, edit: FileEdit) -> FileEdit:
        location, found = self._location(edit.path), self.read(edit.path)
        check_rights(location, edit.path)
        after = self._merged(edit, found)
        # Remember a deleted file's permissions, so that undoing the deletion restores them.
        mode = location.stat().st_mode & 0o777 if found is not None and after is None else edit.mode
        return replace(edit, before=found, after=after, mode=mode)

    def _transaction(self, pending: Pending) -> Transaction:
        return Transaction(pending, self._layout.root, self._location, self._merged, self._log)

    def _merged(self, edit: FileEdit, found: bytes | None) -> bytes | None:
        layout = self._layout
        return merged(
            edit, found, lambda path, data: FileVersion.of(path, data, layout.agent.dialect(path), layout.redaction)
        )

    def _record(
        self, write: Write, real: Sequence[FileEdit], folders: tuple[str, ...], *, is_undoable: bool
    ) -> UndoRecord | None:
        """Build the undo log's record of a change to the vault, without any text that the user had the app forget.

        If the change can't be undone, the record has only entry ids, so that the removed entries aren't reported as
        lost. If such a change removes no entry, return None.
        """
        edits = tuple(redacted(edit, self._layout.redaction.apply) for edit in real)
        removed, added = self._removed_and_added(edit for edit in edits if edit.path != SETTINGS_FILE)
        if not is_undoable:
            record = UndoRecord(undo_log.FORMAT_VERSION, write, (), removed, added, edits=(), folders=())
            return record if removed else None
        paths = tuple(edit.path for edit in edits)
        return UndoRecord(undo_log.FORMAT_VERSION, write, paths, removed, added, edits=edits, folders=folders)

    def _missing_folders(self, edits: Iterable[FileEdit]) -> tuple[str, ...]:
        above = {str(folder) for edit in edits for folder in PurePosixPath(edit.path).parents}
        return tuple(sorted((folder for folder in above if not (self._layout.root / folder).exists()), reverse=True))

    def _removed_and_added(self, edits: Iterable[FileEdit]) -> tuple[tuple[int, ...], tuple[int, ...]]:
        def ids(path: str, data: bytes | None) -> set[int]:
            return set(map(entry_id, parse(to_text(readable(data or b"")), self._layout.agent.dialect(path))))

        removed, added = list[int](), list[int]()
        for edit in edits:
            before, after = ids(edit.path, edit.before), ids(edit.path, edit.after)
            removed += sorted(before - after)
            added += sorted(after - before)
        return tuple(removed), tuple(added)
