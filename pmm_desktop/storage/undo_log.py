"""The last writes to a vault, kept so that they can be undone and redone, also after a restart."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import locked, write_atomically
from pmm_desktop.storage.folders import make_private, undo_folder
from pmm_desktop.storage.redaction import Redact

FORMAT_VERSION = 1
MAX_WRITES = 50
#: Older records are dropped once the newer ones take this many bytes.
_MAX_BYTES = 50 * 2**20


class FileEdit(Struct, frozen=True, omit_defaults=True):
    path: str
    #: The file's bytes before and after the edit. None if the file does not exist.
    before: bytes | None
    after: bytes | None
    #: The permission bits of the file if it has to be made. None for the system's usual ones.
    mode: int | None = None
    #: The same for the folders above it.
    folder_mode: int | None = None

    @property
    def reverse(self) -> "FileEdit":
        return replace(self, before=self.after, after=self.before)


class Write(Struct, frozen=True):
    """A repair that was written to the vault, as the list of undoable repairs shows it."""

    number: int
    report: str
    is_undone: bool = False


class UndoSummary(Struct, frozen=True):
    """The part of an undo record that is quick to read: everything but the files' contents."""

    version: int
    write: Write
    paths: tuple[str, ...]
    #: The ids of the entries that the write removed from their files.
    removed: tuple[int, ...]
    #: The ids of the entries that the write added.
    added: tuple[int, ...] = ()
    #: When the repair was first made, in Unix seconds. 0 in the records of earlier releases.
    made_at: int = 0
    #: Whether it has been undone and then made again.
    is_redone: bool = False


class UndoRecord(UndoSummary, frozen=True, kw_only=True):
    """The file edits needed to undo or redo a repair: the last ones made for it, which are then reversed."""

    edits: tuple[FileEdit, ...]
    #: The folders that the write created.
    folders: tuple[str, ...]


S = TypeVar("S", bound=UndoSummary)


class UndoLog:
    def __init__(self, vault_id: str) -> None:
        self.vault_id = vault_id
        self.folder = undo_folder() / vault_id

    def locked(self) -> AbstractContextManager[object]:
        return locked(self.folder.with_suffix(".lock"))

    def summaries(self) -> list[UndoSummary]:
        """Return the summary of each undo record, oldest first. Records that can't be read are skipped."""
        return list(self._readable(UndoSummary))

    def writes(self) -> list[Write]:
        """Return the repairs that can be undone or redone, oldest first."""
        return [summary.write for summary in self.summaries() if summary.paths]

    def edits_of(self, paths: set[str]) -> Iterator[FileEdit]:
        """Yield the stored edits of these files, oldest first. Records that can't be read are skipped."""
        for summary in self.summaries():
            if paths.intersection(summary.paths):
                with suppress(PmmError):
                    yield from (edit for edit in self.record(summary.write.number).edits if edit.path in paths)

    def written_at(self, number: int) -> float:
        """Return the time at which a repair was last made, undone or redone, or 0 if its record is gone."""
        with suppress(OSError):
            return self._path(number).stat().st_mtime
        return 0

    def stamp(self) -> list[tuple[int, float]]:
        """Return a value that changes whenever a repair is made, undone, redone or dropped."""
        return [(number, self.written_at(number)) for number in self._numbers()]

    def next_number(self) -> int:
        return max(self._numbers(), default=0) + 1

    def record(self, number: int) -> UndoRecord:
        path = self._path(number)
        try:
            record = msgspec.json.decode(path.read_bytes(), type=UndoRecord)
        except FileNotFoundError as error:
            raise PmmError("That write is no longer kept, so it can't be undone or redone.") from error
        except (OSError, msgspec.DecodeError) as error:
            raise PmmError(f"{path} can't be read ({error}).") from error
        if record.version > FORMAT_VERSION:
            raise PmmError(f"{path} was written by a newer PMM Desktop, and is left as it is.")
        return record

    def keep(self, record: UndoRecord) -> None:
        make_private(self.folder)
        write_atomically(self._path(record.write.number), msgspec.json.encode(record))

    def drop(self, is_dropped: Callable[[UndoSummary], bool]) -> None:
        for summary in filter(is_dropped, self.summaries()):
            self._path(summary.write.number).unlink(missing_ok=True)

    def end_redo(self) -> None:
        """Make undone repairs impossible to redo, by dropping their stored edits.

        The ids of the text that each undo removed and added are kept, with its time, so that it is still the user's.
        """
        for summary in self.summaries():
            if summary.write.is_undone and summary.paths:
                write, written_at = replace(summary.write, report=""), self.written_at(summary.write.number)
                ids = summary.removed, summary.added
                self.keep(UndoRecord(FORMAT_VERSION, write, (), *ids, summary.made_at, edits=(), folders=()))
                os.utime(self._path(write.number), (written_at, written_at))

    def trim(self) -> None:
        size = 0
        for newer, number in enumerate(reversed(self._numbers())):
            if newer >= MAX_WRITES or size > _MAX_BYTES:
                self._path(number).unlink()
            else:
                size += self._path(number).stat().st_size

    def redact(self, redact: Redact) -> None:
        """Apply `redact` to the text in every undo record, and delete the records whose edits then change nothing."""
        for record in self._readable(UndoRecord):
            edits = tuple(redacted(edit, redact) for edit in record.edits)
            report = redact(record.write.report.encode()).decode()
            clean = replace(record, edits=edits, write=replace(record.write, report=report))
            if edits and all(edit.before == edit.after for edit in edits):
                self._path(record.write.number).unlink()
            elif clean != record:
                self.keep(clean)

    def erase(self) -> None:
        try:
            if self.folder.exists():
                shutil.rmtree(self.folder)
        except OSError as error:
            raise PmmError(f"{self.folder} can't be erased: {error.strerror}.") from error

    def _readable(self, kind: type[S]) -> Iterator[S]:
        for number in self._numbers():
            with suppress(OSError, msgspec.DecodeError):
                yield msgspec.json.decode(self._path(number).read_bytes(), type=kind)

    def _numbers(self) -> list[int]:
        return sorted(int(path.stem) for path in self.folder.glob("*.json") if path.stem.isdecimal())

    def _path(self, number: int) -> Path:
        return self.folder / f"{number}.json"


def redacted(edit: FileEdit, redact: Redact) -> FileEdit:
    return replace(edit, before=edit.before and redact(edit.before), after=edit.after and redact(edit.after))
