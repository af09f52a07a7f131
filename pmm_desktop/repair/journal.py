"""The record of a write that is under way, from which the next start finishes it or takes it back.

It is one file beside the undo log. Its name is its phase, so going on to the next takes no room on the disk.
"""

from enum import StrEnum
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from pmm_desktop.problems import PmmError
from pmm_desktop.repair.repairs import FileEdit
from pmm_desktop.repair.undo_log import UndoRecord
from pmm_desktop.storage.atomic import sync, write_atomically
from pmm_desktop.storage.folders import make_private

FORMAT_VERSION = 1
T = TypeVar("T")


class Phase(StrEnum):
    #: No note is changed, but there may be drafts.
    STAGING = "staging"
    #: Every draft is whole, and some may be in place.
    LANDING = "landing"
    REVERTING = "reverting"
    #: Every note is changed.
    FINISHED = "finished"


class Pending(Struct, frozen=True):
    version: int
    #: With the files' real bytes.
    edits: tuple[FileEdit, ...]
    #: The folders that it makes, deepest first.
    folders: tuple[str, ...]
    #: What the undo log keeps once it is finished, if anything.
    record: UndoRecord | None


class Journal:
    """Its methods raise PmmError or OSError."""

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
        # The last are the remains of a write of the app's own that was cut short, and may quote a note.
        for file in (self._overwrite, *map(self._path, Phase), *self._folder.glob(".pmm-*.tmp")):
            file.unlink(missing_ok=True)

    def overwriting(self) -> FileEdit | None:
        """The change that was being made inside a file, which may be half done."""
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
