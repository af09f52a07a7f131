"""The versions of files that transcripts give, in the index. Most are deltas from an earlier version."""

from collections.abc import Iterable

from pmm_desktop.storage.delta_chains import DeltaChains, StoredVersion
from pmm_desktop.storage.index import Index

#: Rows are only ever added, and a delta together with its base.
_TABLES = "create table if not exists rebuilt (blob primary key, base, data)"


class RebuiltVersions:
    def __init__(self, index: Index) -> None:
        self._index = index

    def store(self, versions: Iterable[tuple[str, bytes]]) -> None:
        """The blob ids and contents of one file, oldest first. Those that are stored already stay as they are."""
        self._index.require(_TABLES)
        chains = DeltaChains(self._load)
        for blob, content in versions:
            chains.add(blob, content, series="")
        with self._index.writing():
            rows = ((blob, version.base, version.data) for blob, version in chains.added.items())
            self._index.write("insert or ignore into rebuilt values (?, ?, ?)", rows)

    def with_bases(self, blobs: Iterable[str]) -> dict[str, StoredVersion]:
        """Those of some blobs that are stored, and all that is needed to read them."""
        self._index.require(_TABLES)
        found: dict[str, StoredVersion] = {}
        for blob in blobs:
            while blob and blob not in found and (version := self._load(blob)):
                found[blob], blob = version, version.base
        return found

    def _load(self, blob: str) -> StoredVersion | None:
        rows = self._index.rows("select base, data from rebuilt where blob = ?", blob).fetchall()
        return StoredVersion(*rows[0]) if rows else None
