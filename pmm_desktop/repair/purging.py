"""Purge a text from all that the app stores of a vault, and of the vaults that share files with it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from pmm_desktop.history.sessions.store import SessionStore
from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.text_pattern import TextPattern
from pmm_desktop.storage.folders import path_of
from pmm_desktop.storage.index import erase_index
from pmm_desktop.storage.preferences import load_preferences, update_preferences
from pmm_desktop.storage.proposals import ProposalStore
from pmm_desktop.storage.redaction import MIN_FORGOTTEN_BYTES, marked
from pmm_desktop.storage.undo_log import UndoLog
from pmm_desktop.storage.vaults import VaultRecord, known_vaults, save_record
from pmm_desktop.text.mending import as_utf8
from pmm_desktop.text.words import words
from pmm_desktop.vault.loader import Loader

#: A recent query that shares a word of this many letters with the text may give the text away.
_SHORTEST_REVEALING_WORD = 5


class _Eraser:
    """Replaces a text with the `[forgotten]` mark in stored bytes, and records whether it found any."""

    def __init__(self) -> None:
        self.has_met_text = False

    def erase(self, find: Callable[[str], list[slice]], data: bytes) -> bytes:
        text = as_utf8(data).decode(errors="surrogateescape")
        if not (places := find(text)):
            return data
        self.has_met_text = True
        for place in reversed(places):
            text = f"{text[: place.start]}{marked(text[place].encode(errors='replace')).decode()}{text[place.stop :]}"
        return text.encode(errors="surrogateescape")


def purge(loader: Loader, pattern: TextPattern, spellings: list[str], *, is_still_read: bool) -> bool:
    """Remove a text from the app's stored data, for this vault and for any vault that shares files with it.

    Returns whether the snapshots, undo log, proposals or sessions had the text. The index and related recent queries
    are erased too. Each of `spellings` (the forms in which the text was written) is hashed, to redact it in future.
    A short text could be guessed from its hash, so it is hashed only if git or a note still has it (`is_still_read`).
    """
    eraser, failures = _Eraser(), []
    layout = loader.run(lambda vault: vault.layout)
    folders = {loader.root, *filter(None, (layout.project, *map(layout.keeper_of, layout.outside)))}
    records = [record for record in known_vaults() if _shares_files(record, loader.record, folders)]
    loader.close()
    for record in records:
        for redact in _redactions(record, pattern, eraser):
            try:
                redact()
            except PmmError as error:  # One store's failure must not leave the text in the others.
                failures.append(str(error))
    typed = [pattern.text, *filter(_is_long, pattern.bare_forms)] if spellings or eraser.has_met_text else []
    kept = [text for text in (*spellings, *typed) if is_still_read or _is_long(text)]
    for record in records:
        save_record(replace(record, redaction=record.redaction.including(kept)))
        erase_index(record.id)
        _drop_queries(path_of(record.uri), pattern)
    loader.reopen()
    if failures:
        raise PmmError(f"It could not be purged everywhere, so forget it again once this is mended: {failures[0]}")
    return eraser.has_met_text


def _is_long(text: str) -> bool:
    return len(text.encode(errors="replace")) >= MIN_FORGOTTEN_BYTES


def _shares_files(other: VaultRecord, own: VaultRecord, folders: set[Path]) -> bool:
    """Whether another vault lies in or around the folders of this one, or has passed its snapshots on to it."""
    root = path_of(other.uri)
    if other.id in own.inherited or root in folders:
        return True
    own_root = path_of(own.uri)
    is_around = own_root.is_relative_to(root) and not other.has_only_sources
    return is_around or (root.is_relative_to(own_root) and not own.has_only_sources)


def _redactions(record: VaultRecord, pattern: TextPattern, eraser: _Eraser) -> list[Callable[[], None]]:
    in_notes, in_excerpts = (partial(eraser.erase, find) for find in (pattern.places_in, pattern.places_in_excerpt))
    return [
        partial(SnapshotStore(record.id, path_of(record.uri)).redact, in_notes),
        partial(UndoLog(record.id).redact, in_notes),
        partial(ProposalStore(record.id).redact, in_notes),
        partial(SessionStore(record.id).redact, in_excerpts),
    ]


def _drop_queries(root: Path, pattern: TextPattern) -> None:
    clues = {word for word in words(pattern.text) if len(word) >= _SHORTEST_REVEALING_WORD}
    queries = load_preferences().of(root).recent_queries
    kept = tuple(query for query in queries if clues.isdisjoint(words(query)) and not pattern.places_in_excerpt(query))
    if kept != queries:
        update_preferences(lambda stored: stored.with_vault(root, recent_queries=kept))
