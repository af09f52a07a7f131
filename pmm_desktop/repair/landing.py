"""Write ("land") one edit to its file, without losing what another program writes to the file at the same moment.

Usually the new content goes into a temporary file, the draft, which is swapped with the original. Anything written to
the displaced original meanwhile is then merged in. A file with hard links or another owner is changed in place. Each
step can be run again after a kill, and does only what is left to do.
"""

import os
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from rapidfuzz.distance import Prefix

from pmm_desktop.problems import PmmError
from pmm_desktop.repair.file_access import HAS_LEASES, displace, held, read_whole, rename_if_free
from pmm_desktop.repair.journal import Journal
from pmm_desktop.storage.atomic import write_draft
from pmm_desktop.storage.undo_log import FileEdit
from pmm_desktop.text.parsing.identity import short_id

Merge = Callable[[FileEdit, bytes | None], bytes | None]
#: How long a program that opened the old file at the last moment gets to finish with it.
_LAST_WRITER_SECONDS = 10
_MAX_ATTEMPTS = 20
#: A disk sector, in bytes. An interrupted write leaves each sector of the file either wholly old or wholly new.
_SECTOR = 512


class Landing:
    """The steps that write one edit to one file: `stage`, `land` and `carry_over`, or `take_back` after a failure.

    Its methods raise PmmError or OSError.
    """

    def __init__(self, edit: FileEdit, location: Path, merge: Merge, journal: Journal, vault_id: str) -> None:
        self._edit, self.location, self._merge, self._journal = edit, location, merge, journal
        self._draft, self._displaced = spare_files(location, vault_id)
        #: The other program's latest version that has been merged in, and the file's content after that merge.
        self._theirs, self._landed = edit.before, edit.after
        #: Whether another program wrote to the file after the edit was staged.
        self.has_merged = False

    def stage(self) -> None:
        """Write the new content to a temporary file, so that a full disk fails here, before any note is changed."""
        for stale in (self._draft, self._displaced):
            stale.unlink(missing_ok=True)
        if (data := self._edit.after) is not None:
            for folder in reversed([folder for folder in self.location.parents if not folder.exists()]):
                folder.mkdir(0o777 if self._edit.folder_mode is None else self._edit.folder_mode)
            write_draft(self._draft, data, like=self.location, mode=self._edit.mode)

    def resume(self) -> None:
        """Recover after the app was killed mid-edit: finish any in-place overwrite, and keep a swapped-out old file."""
        if (overwrite := self._journal.overwriting()) and overwrite.path == self._edit.path:
            with suppress(FileNotFoundError), held(self.location, overwrite.path, writing=True) as file:
                _write_over(file, _completed_overwrite(file.read(), overwrite.before or b"", overwrite.after or b""))
            self._journal.note_overwriting(None)
        if self._draft.exists():
            self._displaced.unlink(missing_ok=True)
            if self._draft.read_bytes() != self._edit.after:
                self._draft.rename(self._displaced)

    def land(self) -> None:
        edit = self._edit
        if edit.after is None and not self._displaced.exists():
            with suppress(FileNotFoundError):
                self.location.rename(self._displaced)
        elif edit.before is None and self._draft.exists():
            try:
                rename_if_free(self._draft, self.location)
            except FileExistsError as error:
                raise PmmError(f"{edit.path} has been created meanwhile, so nothing was changed.") from error
        elif self._draft.exists() and not self._swapped():
            self.has_merged = self._overwrite(edit) not in (edit.before, edit.after)
            self._draft.unlink()

    def carry_over(self, file: BinaryIO | None = None) -> None:
        """Merge in anything that another program wrote to the old file while it was being replaced.

        `file` is the new file, if the caller already holds it open.
        """
        edit = self._edit
        theirs = read_whole(self._displaced, edit.path, _LAST_WRITER_SECONDS)
        if theirs is None or theirs == self._theirs:
            return
        if edit.after is None:
            raise PmmError(f"{edit.path} has been changed meanwhile, so nothing was changed.")
        with_both = self._merge(edit, theirs)
        self._overwrite(FileEdit(edit.path, self._landed, with_both), file)
        self._theirs, self._landed, self.has_merged = theirs, with_both, True

    def take_back(self) -> str:
        """Revert the edit and return "". If another program's changes prevent that, return a message for the user."""
        edit = self._edit
        theirs = read_whole(self._displaced, edit.path, _LAST_WRITER_SECONDS)
        if self._draft.exists() or (edit.after is None and theirs is None):
            return ""
        try:
            if edit.after is None:
                rename_if_free(self._displaced, self.location)
            elif edit.before is not None:
                self._overwrite(FileEdit(edit.path, self._landed, edit.before if theirs is None else theirs))
            elif read_whole(self.location, edit.path) in (edit.after, None):
                self.location.unlink(missing_ok=True)
            else:
                raise FileExistsError
        except (PmmError, FileExistsError):
            if theirs is None or (theirs == self._theirs and edit.after is not None):
                return f"But {edit.path} keeps its part of the change, since another program has built on that."
            copy = self.location.with_name(f"{self.location.stem}.conflict-{time.strftime('%Y%m%d-%H%M%S')}.md")
            rename_if_free(self._displaced, copy)
            return f"{edit.path} was saved twice at that moment, and the earlier save is in {copy.name}."
        return ""

    def _swapped(self) -> bool:
        """Swap the note with the temporary file that holds its new content. Return whether the swap was made.

        Other programs' last-moment writes to the old file are merged in. If False, the caller must overwrite in place.
        """
        if read_whole(self.location, self._edit.path) != self._edit.before:
            return False
        status, draft = self.location.stat(), self._draft.stat()
        if status.st_nlink > 1 or (status.st_uid, status.st_gid) != (draft.st_uid, draft.st_gid):
            return False
        # Hold the new file, so that nobody appends to it before the last writes to the old file have been merged in.
        with held(self._draft, self._edit.path, writing=True) if HAS_LEASES else nullcontext() as file:
            if is_swapped := displace(self._draft, self.location, self._displaced):
                self.carry_over(file)
        return is_swapped

    def _overwrite(self, edit: FileEdit, file: BinaryIO | None = None) -> bytes:
        """Merge `edit` into the file's current content and write the result in place. Return the previous content."""
        for _ in range(_MAX_ATTEMPTS):
            if not os.path.lexists(self.location):
                raise PmmError(f"{edit.path} has gone meanwhile, so nothing was changed.")
            with nullcontext(file) if file else held(self.location, edit.path, writing=True) as opened:
                found = _content(opened)
                if (data := self._merge(edit, found) or b"") != found:
                    self._journal.note_overwriting(FileEdit(edit.path, found, data))
                    # On a system without file leases, another program may have written while the journal was updated.
                    if _content(opened) != found:
                        continue
                    _write_over(opened, data)
                    self._journal.note_overwriting(None)
                if os.path.samestat(os.fstat(opened.fileno()), self.location.lstat()):
                    return found
            file = None
        raise PmmError(f"{edit.path} keeps being rewritten, so nothing was changed. Try again.")


def spare_files(location: Path, vault_id: str) -> tuple[Path, Path]:
    """Return the temporary paths for a file's new content and for the displaced old file.

    The names depend on the vault's id, because one vault may lie inside another.
    """
    name = short_id(f"{vault_id} {os.fsencode(location.name).hex()}")
    return location.with_name(f".pmm-{name}.new"), location.with_name(f".pmm-{name}.old")


def check_rights(location: Path, path: str) -> None:
    folder = next(folder for folder in location.parents if folder.exists())
    # Check the permission bits too, since `os.access` lets an administrator write anything.
    for place in (folder, location) if location.exists() else (folder,):
        if not (os.access(place, os.W_OK) and place.stat().st_mode & 0o222):
            what = "Its folder is" if place == folder else "It is"
            raise PmmError(f"Can't write {path}. {what} read-only, so nothing was changed.")


def _content(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read()


def _write_over(file: BinaryIO, data: bytes) -> None:
    """Overwrite a file with `data`. The part that extends the file is written first, so a full disk does no damage."""
    size = file.seek(0, os.SEEK_END)
    try:
        _write_at(file, size, data[size:])
    except OSError:
        file.truncate(size)
        raise
    _write_at(file, 0, data[:size])
    file.truncate(len(data))
    os.fsync(file.fileno())


def _write_at(file: BinaryIO, start: int, data: bytes) -> None:
    file.seek(start)
    while data:
        data = data[file.write(data) :]


def _completed_overwrite(found: bytes, old: bytes, new: bytes) -> bytes:
    """Return what a file should hold after an interrupted attempt to write `new` over `old`.

    `found` is its content now. The result is `new`, followed by anything that another program has appended since.
    """
    versions = new + old[len(new) :], old + new[len(old) :]
    for start in range(0, len(old), _SECTOR):
        stop = min(start + _SECTOR, len(old))
        if all(found[start:stop] != version[start:stop] for version in versions):
            return found  # The write was finished, or another program has saved the file since.
    growth, rest = new[len(old) :], found[len(old) :]
    # The part past the old end was written either completely or up to a sector boundary.
    written = Prefix.similarity(growth, rest)
    if written < len(growth):
        written = max(0, (len(old) + written) // _SECTOR * _SECTOR - len(old))
    return new + rest[written:]
