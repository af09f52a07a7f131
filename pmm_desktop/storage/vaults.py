"""Which vault is which, and what must be remembered of each: one versioned JSON file beside the preferences.

A vault's id names its snapshots and its index, and stays with it when its folder is renamed or moved.
"""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import locked, write_atomically
from pmm_desktop.storage.folder_mark import FolderMark, mark_of
from pmm_desktop.storage.folders import config_folder, path_of
from pmm_desktop.storage.links import is_link
from pmm_desktop.storage.preferences import load_preferences, update_preferences
from pmm_desktop.storage.redaction import Redaction

FORMAT_VERSION = 1
_ID_LENGTH = 16


class EarlierName(Struct, frozen=True):
    """A file that seems to have been renamed to a protected one."""

    path: str
    renamed_to: str
    #: The blob ids of its versions, which are not read.
    versions: tuple[str, ...]
    #: History has been searched for all of them.
    is_traced: bool = False
    #: The user has had them erased from the snapshots.
    is_confirmed: bool = False


class VaultRecord(Struct, frozen=True):
    id: str
    #: Where it was last seen.
    uri: str
    mark: FolderMark | None = None
    #: It has been more than a code project, so all of it is read from then on.
    reads_everything: bool = False
    earlier_names: tuple[EarlierName, ...] = ()
    redaction: Redaction = Redaction()


class _NotSavedError(PmmError):
    pass


class _Registry(Struct, frozen=True):
    version: int = FORMAT_VERSION
    vaults: list[VaultRecord] = []


#: Given the known vaults, finds one whose folder has gone and whose files this folder has.
FindMoved = Callable[[list[VaultRecord]], VaultRecord | None]


def registry_path() -> Path:
    return config_folder() / "vaults.json"


def first_record(root: Path) -> VaultRecord:
    """That of a vault not seen before."""
    return VaultRecord(path_id(root), root.as_uri(), mark_of(root))


def path_id(root: Path) -> str:
    """A new vault's id comes from its path, which is how release 1.0 named its snapshots."""
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:_ID_LENGTH]


def identify(root: Path, find_moved: FindMoved) -> VaultRecord:
    """The record of the vault that is at `root` now. Its preferences follow it there."""
    here = first_record(root)
    for record in known_vaults():
        if (record.uri, record.mark) == (here.uri, here.mark):
            return record
    found = here
    with suppress(_NotSavedError), _editing() as records:  # Then it is worked out again next time.
        if known := _recognise(root, here, records) or find_moved(list(records.values())):
            found = _relocate(records, known, here)
        elif here.id in records:  # The id that this path gives has moved away with another vault.
            found = replace(here, id=os.urandom(_ID_LENGTH // 2).hex())
        records[found.id] = found
    return found


def save_record(record: VaultRecord) -> None:
    with _editing() as records:
        records[record.id] = record


def _recognise(root: Path, here: VaultRecord, records: dict[str, VaultRecord]) -> VaultRecord | None:
    """The same folder under any name; else whatever was at this path, unless that is now next to it."""
    if here.mark and here.mark.birth_ns:
        for record in records.values():
            if record.mark == here.mark:
                return record
    previous = next((record for record in records.values() if record.uri == here.uri), None)
    if previous and previous.mark and previous.mark.birth_ns:
        with suppress(OSError):
            for sibling in root.parent.iterdir():
                if not is_link(sibling) and mark_of(sibling) == previous.mark:
                    _relocate(records, previous, first_record(sibling))
                    return None
    return previous


def _relocate(records: dict[str, VaultRecord], record: VaultRecord, to: VaultRecord) -> VaultRecord:
    if record.uri != to.uri:
        with suppress(PmmError):  # Preferences that can't be read are reported when they are loaded.
            if (stored := load_preferences()) != stored.with_vault_moved(record.uri, to.uri):
                update_preferences(lambda preferences: preferences.with_vault_moved(record.uri, to.uri))
    records[record.id] = replace(record, uri=to.uri, mark=to.mark)
    return records[record.id]


def is_gone(record: VaultRecord) -> bool:
    return not os.path.lexists(path_of(record.uri))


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
def _editing() -> Iterator[dict[str, VaultRecord]]:
    """The records by id, as they are on disk now. They are saved afterwards."""
    try:
        with locked(config_folder() / "vaults.lock"):
            yield (records := {record.id: record for record in known_vaults()})
            data = msgspec.json.encode(_Registry(vaults=list(records.values())))
            write_atomically(registry_path(), msgspec.json.format(data))
    except (OSError, PmmError) as error:
        raise _NotSavedError(f"The list of vaults can't be saved. {error}") from error
