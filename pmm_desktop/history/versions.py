"""Find the entries that were added and removed between versions of a file, in jobs that `in_parallel` can run."""

from collections.abc import Iterator
from contextlib import closing

from msgspec import Struct

from pmm_desktop.files.documents import ENTRIES
from pmm_desktop.history.line import Address, Blobs
from pmm_desktop.history.repository import MissingObjectError
from pmm_desktop.history.revision import Delta, delta_key
from pmm_desktop.storage.index import pack, unpack
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.entry import WINDOWED, Dialect, Entry, bears_on_graph
from pmm_desktop.text.parsing.identity import entry_id
from pmm_desktop.text.parsing.reparse import ParsedText, next_text, reparse, version_of


class DeltaEntries(Struct, frozen=True, array_like=True, gc=False):
    #: Added entries have their line numbers in the new version, and removed entries those in the old one.
    added: list[Entry]
    removed: list[Entry]


class DeltaIds(Struct, frozen=True, array_like=True, gc=False):
    """The ids of the entries added and removed between two versions of a file, in the same order as `DeltaEntries`."""

    added: list[int]
    removed: list[int]


class OnDisk(Struct, frozen=True):
    blob: str
    size: int
    packed_entries: bytes


class FileVersions(Struct, frozen=True):
    path: str
    dialect: Dialect
    #: Lists of blob ids to compare in sequence, each oldest first. An empty id means that the file did not exist.
    series: list[list[str]]
    #: The file as it is now. It is already parsed and resembles most versions, so parsing them starts from it.
    on_disk: OnDisk | None


class Job(Struct, frozen=True):
    address: Address
    files: list[FileVersions]


class PackedDelta(Struct, frozen=True, gc=False):
    delta: Delta
    entries: bytes
    ids: bytes


class Comparison(Struct):
    deltas: list[PackedDelta] = []
    #: The blobs that are not text, and those that the repository lacks. Their neighbours are compared instead.
    unreadable: set[str] = set()
    missing: set[str] = set()


class _Parsed(Struct, frozen=True, gc=False):
    blob: str = ""
    size: int = 0
    #: The version's bytes, or None if they were not read.
    data: bytes | None = None
    version: ParsedText = ParsedText()


def compare_versions(job: Job) -> Comparison:
    comparison = Comparison()
    with closing(job.address.open()) as repository:
        for file in job.files:
            comparison.deltas += _compare_file(repository, file, comparison)
    return comparison


def _compare_file(repository: Blobs, file: FileVersions, comparison: Comparison) -> Iterator[PackedDelta]:
    """Yield the entries added and removed between consecutive versions of a file, newest first.

    Unreadable versions are skipped. Only the text that differs between versions is parsed.
    """
    nearest = _Parsed()
    if disk := file.on_disk:
        nearest = _Parsed(disk.blob, disk.size, None, version_of(unpack(disk.packed_entries, ENTRIES)))
    for series in reversed(file.series):
        newer = None
        for blob in reversed(series):
            known = newer or nearest
            if blob == known.blob:
                newer = known
            elif (data := _read(repository, blob, comparison)) is not None:
                text = to_text(data) if known.data is None else next_text(known.version.text, known.data, data)
                backwards = reparse(known.version, text, file.dialect)
                older = _Parsed(blob, len(data), data, backwards.version)
                if newer:
                    yield _packed(file.path, older, newer, DeltaEntries(backwards.removed, backwards.added))
                newer, nearest = older, older if blob else nearest


def _read(repository: Blobs, blob: str, comparison: Comparison) -> bytes | None:
    try:
        data = repository.read(blob) if blob else b""
    except MissingObjectError:
        comparison.missing.add(blob)
        return None
    if data is None:
        comparison.unreadable.add(blob)
    return data


def _packed(path: str, older: _Parsed, newer: _Parsed, entries: DeltaEntries) -> PackedDelta:
    left, activity = newer.version.entries, len(entries.added) + len(entries.removed)
    rest = left if any(entry.date for entry in entries.removed) else []
    delta = Delta(
        key=delta_key(path, older.blob, newer.blob),
        path=path,
        old=older.blob,
        new=newer.blob,
        size=newer.size,
        activity=activity,
        oldest=min((entry.date for entry in rest if entry.date), default=""),
        left=sum(entry.kind in WINDOWED for entry in rest),
        is_same_text=bool(older.blob and newer.blob) and not activity and older.version.entries == left,
        bears_on_graph=any(map(bears_on_graph, entries.added + entries.removed)),
    )
    ids = DeltaIds(list(map(entry_id, entries.added)), list(map(entry_id, entries.removed)))
    return PackedDelta(delta, pack(entries), pack(ids))
