"""Open a vault, for the worker, a command or a script."""

from pathlib import Path

from pmm_desktop.files.inspection import Inspection
from pmm_desktop.repair.writer import Writer
from pmm_desktop.storage.undo_log import UndoLog
from pmm_desktop.storage.vaults import VaultRecord
from pmm_desktop.vault.loader import Loader
from pmm_desktop.vault.transcripts import TranscriptChoice


def open_vault(root: Path, transcripts: Path | None = None, *, is_live: bool = False) -> Loader:
    """Return a loader for a vault. The loader also recovers from any repair that was interrupted while being written.

    Transcripts are read from the folder `transcripts` if given, or else as the preferences say.
    """
    return Loader(root, TranscriptChoice(transcripts), _recover, is_live=is_live)


def _recover(found: Inspection, record: VaultRecord) -> bool:
    return Writer(found.layout, found.protection, found.listing, UndoLog(record.id)).recover()
