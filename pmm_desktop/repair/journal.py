"""A record on disk of the write in progress, so that the app's next start can finish or roll back an interrupted one.

It is a file in the undo log's folder, named after the write's phase. Changing phase only renames it, which works even
on a full disk.
"""

from enum import StrEnum
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import sync, write_atomically
from pmm_desktop.storage.folders import make_private
from pmm_desktop.storage.undo_log import FileEdit, UndoRecord

FORMAT_VERSION = 1
T = TypeVar("T")


class Phase(StrEnum):
    #: The new contents are being written to temporary files (drafts). No note has changed.
    STAGING = "staging"
    #: Every draft is complete, and some may already have replaced their notes.
    LANDING = "landing"
    REVERTING = "reverting"
    #: Every note has been changed.
    FINISHED = "finished"


class Pending(Struct, frozen=True):
    version: int
    #: The edits, with the files' unredacted bytes.
    edits: tuple[FileEdit, ...]
    #: The folders that the write creates, deepest first.
    folders: tuple[str, ...]
    #: The record to add to the undo log once the write is finished, if any.
    record: UndoRecord | None


class Journal:
    """The files that record a write in progress and its phase. Its methods raise PmmError or OSError."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._overwrite = folder / "overwriting.json"

    @property
    def phase(self) -> Phase | None:
        return next((phase for phase in Phase if self._path(phase).exists()), None)

    def begin(self, pending: Pending) -> None:
        make_private(self._folder)
        write_atomically(self._path(Phase.STAGING), msgspec.json.encode(pending))

    def pending(self) -> Pending | None:
        if not (phase := self.phase):
            return None
        pending = _read(self._path(phase), Pending)
        if pending.version > FORMAT_VERSION:
            raise PmmError(f"{self._path(phase)} was written by a newer PMM Desktop, and is left as it is.")
        return pending

    def go_to(self, phase: Phase) -> None:
        assert self.phase
        self._path(self.phase).rename(self._path(phase))
        sync(self._folder)

    def end(self) -> None:
        # The .tmp files are left by interrupted writes to this folder, and may quote a note.
        for file in (self._overwrite, *map(self._path, Phase), *self._folder.glob(".pmm-*.tmp")):
            file.unlink(missing_ok=True)

    def overwriting(self) -> FileEdit | None:
        """Return the edit that was being written into a file in place, and so may be half done, or None."""
        return _read(self._overwrite, FileEdit) if self._overwrite.exists() else None

    def note_overwriting(self, edit: FileEdit | None) -> None:
        if edit:
            write_atomically(self._overwrite, msgspec.json.encode(edit))
        else:
            self._overwrite.unlink(missing_ok=True)

    def _path(self, phase: Phase) -> Path:
        return self._folder / f"{phase}.json"


def _read(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except msgspec.DecodeError as error:
        raise PmmError(f"{path} can't be read ({error}). Until it is deleted, no note is written.") from error
