"""The list of known vaults, vaults.json, with what the app must remember about each vault.

A vault's snapshots and index are stored under its id, which stays the same when its folder is renamed or moved. But if
a copy is put at the old path, the copy gets the id, because an agent finds its memory by path.
"""

import hashlib
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import locked, write_atomically
from pmm_desktop.storage.folder_mark import FolderMark, mark_of, renamed_folder
from pmm_desktop.storage.folders import config_folder, path_of, snapshots_folder
from pmm_desktop.storage.migrations import may_be_unmounted
from pmm_desktop.storage.preferences import load_preferences, update_preferences
from pmm_desktop.storage.redaction import Redaction

FORMAT_VERSION = 1
_ID_LENGTH = 16


class EarlierName(Struct, frozen=True):
    """The likely former path of a protected file (one that the app must not read), so its old versions stay unread."""

    path: str
    renamed_to: str
    #: The blob ids of the file's versions under the old name. They are not read either.
    versions: tuple[str, ...]
    #: Whether history has been searched for all the versions under the old name.
    is_traced: bool = False
    #: Whether the user has confirmed the rename, by having those versions erased from the snapshots.
    is_confirmed: bool = False


class Move(Struct, frozen=True):
    from_uri: str
    #: When the app noticed the move.
    time_ns: int


class VaultRecord(Struct, frozen=True):
    id: str
    #: The folder in which the vault was last seen.
    uri: str
    mark: FolderMark | None = None
    #: Whether the folder has ever been more than a code project. If so, all its markdown is read from then on.
    reads_everything: bool = False
    earlier_names: tuple[EarlierName, ...] = ()
    #: The notes that the user says were deleted, and not renamed to a protected file.
    not_renamed: tuple[str, ...] = ()
    redaction: Redaction = Redaction()
    #: The mount point of the vault's disk, as a URI. It is needed to tell deleted notes from an unmounted disk.
    mount: str = ""
    last_move: Move | None = None
    #: The mark of the vault's previous folder, if another folder has taken that one's place.
    replaced: FolderMark | None = None
    #: Whether the snapshots were taken of a project's instruction files alone, and not of all the folder's notes.
    has_only_sources: bool = False
    #: The ids of the vaults whose snapshots were copied into this one's.
    inherited: tuple[str, ...] = ()


class _NotSavedError(PmmError):
    pass


class _Registry(Struct, frozen=True):
    version: int = FORMAT_VERSION
    vaults: list[VaultRecord] = []


#: A function that picks, from the known vaults, one whose folder is gone and whose files match the folder being opened.
FindMoved = Callable[[list[VaultRecord]], VaultRecord | None]
#: A function that lists the notes in a folder, each with its modification time in nanoseconds.
ListNotes = Callable[[Path], Mapping[str, int]]


def registry_path() -> Path:
    return config_folder() / "vaults.json"


def first_record(root: Path) -> VaultRecord:
    """Return the record that the vault at `root` would get if the app had never seen it."""
    mount = next((folder for folder in (root, *root.parents) if os.path.ismount(folder)), Path(root.anchor))
    return VaultRecord(path_id(root), root.as_uri(), mark_of(root), mount=mount.as_uri())


def record_at(root: Path) -> VaultRecord:
    """Return the record of the vault that was last seen at `root`, or else the one that it would get."""
    return next((record for record in known_vaults() if record.uri == root.as_uri()), None) or first_record(root)


def path_id(root: Path) -> str:
    """Return a new vault's id: a hash of its path. Keep this formula, or release 1.0's snapshots won't be found."""
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:_ID_LENGTH]


def identify(root: Path, find_moved: FindMoved, list_notes: ListNotes = lambda _: {}) -> VaultRecord:
    """Find or create the record of the vault that is now at `root`. If the vault moved, its preferences move too."""
    here = first_record(root)
    for record in known_vaults():
        is_unchanged = (record.mark, record.mount) == (here.mark, here.mount)
        if record.uri == here.uri and (is_unchanged or (is_unmounted(record) and not list_notes(root))):
            return record
    found = here
    with suppress(_NotSavedError), _editing_records() as records:  # If saving fails, the next call tries again.
        if known := _recognise(root, here, records, list_notes) or find_moved(list(records.values())):
            found = _relocate(records, known, here)
        else:
            found = _new_record(here, records)
        records[found.id] = found
    return found


def save_record(record: VaultRecord) -> None:
    with _editing_records() as records:
        records[record.id] = record


def _recognise(
    root: Path, here: VaultRecord, records: dict[str, VaultRecord], list_notes: ListNotes
) -> VaultRecord | None:
    """Find which known vault the folder at `root` is, and return that vault's record, or None.

    It may be the same folder, a copy that took the vault's place, or the vault's folder after a rename.
    `here` is the record that `root` would get as a new vault.
    """
    previous = max((record for record in records.values() if record.uri == here.uri), key=has_snapshots, default=None)
    if previous and previous.mark == here.mark:
        return previous
    if previous and (aside := renamed_folder(root, previous.mark)) and not _is_version_of(root, aside, list_notes):
        _relocate(records, previous, first_record(aside))
        previous = None
    if previous and has_snapshots(previous):
        return previous
    moved_away = (record for record in records.values() if _was_only_set_aside(record, root, list_notes))
    renamed = (record for record in records.values() if _was_renamed(record, here, list_notes))
    return next(renamed, None) or previous or next(moved_away, None)


def _is_version_of(folder: Path, original: Path, list_notes: ListNotes) -> bool:
    notes = list_notes(folder)
    return not notes or not notes.keys().isdisjoint(list_notes(original))


def _was_renamed(record: VaultRecord, here: VaultRecord, list_notes: ListNotes) -> bool:
    """Return whether the known vault `record` was renamed to the folder `here`, with no copy left at its old path."""
    if not (here.mark and here.mark.birth_ns and record.mark == here.mark):
        return False
    old = path_of(record.uri)
    return mark_of(old) in (None, here.mark) or not _is_version_of(old, path_of(here.uri), list_notes)


def _was_only_set_aside(record: VaultRecord, root: Path, list_notes: ListNotes) -> bool:
    """Return whether the vault's apparent move from `root` was really a backup, as in `mv memory memory.bak`.

    The folder now at `root` is then the vault. That is so if no note in the backup was edited since the move, and
    `root` either has no notes or has a note with the same path as one in the backup.
    """
    if not (move := record.last_move) or move.from_uri != root.as_uri():
        return False
    aside = path_of(record.uri)
    return max(list_notes(aside).values(), default=0) <= move.time_ns and _is_version_of(root, aside, list_notes)


def _new_record(here: VaultRecord, records: dict[str, VaultRecord]) -> VaultRecord:
    if here.id in records:  # A vault that has moved away still uses this path's id.
        here = replace(here, id=os.urandom(_ID_LENGTH // 2).hex())
    for record in records.values():
        if here.mark and here.mark in (record.mark, record.replaced):
            # A folder that once held a known vault starts a new history, but keeps its list of what must not be read.
            return replace(here, earlier_names=record.earlier_names, redaction=record.redaction)
    return here


def _relocate(records: dict[str, VaultRecord], record: VaultRecord, to: VaultRecord) -> VaultRecord:
    last_move = record.last_move
    if record.uri != to.uri:
        is_taken_back = record.mark != to.mark and not is_gone(record)
        last_move = None if is_taken_back else Move(record.uri, time.time_ns())
        with suppress(PmmError):  # Preferences that can't be read are reported when they are loaded.
            if (stored := load_preferences()) != stored.with_vault_moved(record.uri, to.uri):
                update_preferences(lambda preferences: preferences.with_vault_moved(record.uri, to.uri))
    replaced = record.replaced if record.mark == to.mark else record.mark
    located = replace(record, uri=to.uri, mark=to.mark, mount=to.mount)
    records[record.id] = replace(located, last_move=last_move, replaced=replaced)
    return records[record.id]


def has_snapshots(record: VaultRecord) -> bool:
    return (snapshots_folder() / f"{record.id}.git").is_dir()


def is_gone(record: VaultRecord) -> bool:
    return not os.path.lexists(path_of(record.uri))


def is_unmounted(record: VaultRecord) -> bool:
    """Return whether the disk on which the vault was last seen is not mounted."""
    if not record.mount:
        return may_be_unmounted(path_of(record.uri), record.mark)
    mount = path_of(record.mount)
    return not (os.path.isdir(mount) and os.path.ismount(mount))


def known_vaults() -> list[VaultRecord]:
    path = registry_path()
    try:
        registry = msgspec.json.decode(path.read_bytes(), type=_Registry)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, msgspec.DecodeError) as error:
        raise PmmError(f"{path} can't be read ({error}). Mend or delete it; until then it is left as it is.") from error
    if registry.version > FORMAT_VERSION:
        raise PmmError(f"{path} was written by a newer PMM Desktop, and is left as it is.")
    return registry.vaults


@contextmanager
def _editing_records() -> Iterator[dict[str, VaultRecord]]:
    """Lock vaults.json and yield its records by id. The records are saved when the `with` block ends."""
    try:
        with locked(config_folder() / "vaults.lock"):
            yield (records := {record.id: record for record in known_vaults()})
            data = msgspec.json.encode(_Registry(vaults=list(records.values())))
            write_atomically(registry_path(), msgspec.json.format(data))
    except (OSError, PmmError) as error:
        raise _NotSavedError(f"The list of vaults can't be saved. {error}") from error
