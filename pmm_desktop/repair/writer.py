"""The only code that changes a vault's notes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from pmm_desktop.parsing.identity import entry_id
from pmm_desktop.parsing.parser import parse
from pmm_desktop.parsing.text import to_text
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.merging import merged
from pmm_desktop.repair.repairs import FileEdit, Outcome, Plan, Write
from pmm_desktop.repair.swapping import Swap, remove_if_empty
from pmm_desktop.repair.undo_log import FORMAT_VERSION, UndoLog, UndoRecord, redacted
from pmm_desktop.vault.layout import Layout
from pmm_desktop.vault.protection import Protection
from pmm_desktop.vault.scan import Listing


class Writer:
    """A write changes all of its files or none."""

    def __init__(self, layout: Layout, protection: Protection, listing: Listing, log: UndoLog) -> None:
        self._layout, self._protection, self._listing, self._log = layout, protection, listing, log

    def location(self, path: str) -> Path:
        """Where a file is or would be. Raises PmmError unless it is a note of this vault that may be read."""
        root, listed = self._layout.root, self._listing.files.get(path)
        if self._protection.protects(path) or path in self._listing.protected:
            raise PmmError(f"{path} is protected, so it is never written.")
        location = Path(listed.location) if listed else root / path
        is_inside = location.is_relative_to(root) and os.path.realpath(location) == str(location)
        if not is_inside or not self._layout.covers(path) or self._listing.is_unread(path):
            raise PmmError(f"{path} is not a note that is read in this vault, so it is never written.")
        return location

    def apply(self, plan: Plan) -> Outcome:
        with self._taking_a_turn():
            outcome = self._write(Write(self._log.next_number(), plan.report), plan.edits, None)
            with suppress(OSError):
                self._log.end_redo()
                self._log.trim()
        return outcome

    def reverse(self, number: int | None, *, undo: bool) -> Outcome:
        """Undo or redo a write: without a number, the one that is next."""
        with self._taking_a_turn():
            open_to_it = [write.number for write in self._log.writes() if write.is_undone != undo]
            if number is None and not open_to_it:
                raise PmmError(f"There is nothing to {'undo' if undo else 'redo'} in this vault.")
            last = self._log.record(open_to_it[-1 if undo else 0] if number is None else number)
            if not last.edits:
                raise PmmError("That can't be redone, since another repair has been made.")
            if last.write.is_undone == undo:
                raise PmmError(f"That has been {'undone' if undo else 'redone'} already.")
            edits = [edit.reverse for edit in reversed(last.edits)]
            outcome = self._write(replace(last.write, is_undone=undo), edits, last)
            for folder in last.folders:
                remove_if_empty(self._layout.root / folder)
        return outcome

    @contextmanager
    def _taking_a_turn(self) -> Iterator[None]:
        try:
            with self._log.locked():
                yield
        except OSError as error:
            raise PmmError(f"Nothing was changed: {error.strerror or error}.") from error

    def _write(self, write: Write, planned: Sequence[FileEdit], last: UndoRecord | None) -> Outcome:
        redaction, folders = self._layout.redaction, self._missing_folders(planned)
        with ExitStack() as cleanup:
            swaps = [self._staged(edit, cleanup) for edit in planned]
            edits = tuple(redacted(edit, redaction) for _, edit in swaps)
            paths, (removed, added) = tuple(edit.path for edit in edits), self._removed_and_added(edits)
            self._log.keep(UndoRecord(FORMAT_VERSION, write, paths, removed, added, edits=edits, folders=folders))
            with ExitStack() as failure:
                failure.callback(lambda: self._log.keep(last) if last else self._log.drop(lambda it: it.write == write))
                changed = [it.path for it, meant in zip(edits, planned, strict=True) if it.before != meant.before]
                for swap, edit in swaps:
                    changed += [edit.path] if swap.commit() else []
                    failure.callback(self._take_back, redacted(edit, redaction))
                failure.pop_all()
        return Outcome(write, tuple(dict.fromkeys(changed)))

    def _staged(self, edit: FileEdit, cleanup: ExitStack) -> tuple[Swap, FileEdit]:
        """With the edit as it falls on the file that is there now."""
        try:
            swap = Swap(edit.path, self.location(edit.path), cleanup)
            swap.stage(after := merged(edit, swap.found, self._layout.redaction))
        except OSError as error:
            raise PmmError(f"Can't write {edit.path}: {error.strerror}. Nothing was changed.") from error
        return swap, FileEdit(edit.path, swap.found, after)

    def _take_back(self, edit: FileEdit) -> None:
        with ExitStack() as cleanup:
            self._staged(edit.reverse, cleanup)[0].commit()

    def _missing_folders(self, edits: Iterable[FileEdit]) -> tuple[str, ...]:
        """Deepest first."""
        above = {str(folder) for edit in edits for folder in PurePosixPath(edit.path).parents}
        return tuple(sorted((folder for folder in above if not (self._layout.root / folder).exists()), reverse=True))

    def _removed_and_added(self, edits: Iterable[FileEdit]) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The ids of the entries that these edits take out of their files, and of those that they put in."""

        def ids(path: str, data: bytes | None) -> set[int]:
            return set(map(entry_id, parse(to_text(data or b""), self._layout.agent.dialect(path))))

        removed, added = list[int](), list[int]()
        for edit in edits:
            before, after = ids(edit.path, edit.before), ids(edit.path, edit.after)
            removed += sorted(before - after)
            added += sorted(after - before)
        return tuple(removed), tuple(added)
