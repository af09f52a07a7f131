"""Cache, in the index, the file versions that were rebuilt from transcripts. Most are stored as deltas."""

from collections.abc import Iterable

from pmm_desktop.storage.delta_chains import DeltaChains, StoredVersion
from pmm_desktop.storage.index import Index

#: Rows are only ever added, and a delta is never stored without its base.
_TABLES = "create table if not exists rebuilt (blob primary key, base, data)"


class RebuiltVersions:
    def __init__(self, index: Index) -> None:
        self._index = index

    def store(self, versions: Iterable[tuple[str, bytes]]) -> None:
        """Store the versions of one file, given oldest first as (blob id, content). Known versions are skipped."""
        self._index.require(_TABLES)
        chains = DeltaChains(self._load)
        for blob, content in versions:
            chains.add(blob, content, series="")
        with self._index.writing():
            rows = ((blob, version.base, version.data) for blob, version in chains.added.items())
            self._index.write("insert or ignore into rebuilt values (?, ?, ?)", rows)

    def with_bases(self, blobs: Iterable[str]) -> dict[str, StoredVersion]:
        """Return the stored versions of `blobs` by id, together with the base versions that their deltas need."""
        self._index.require(_TABLES)
        found: dict[str, StoredVersion] = {}
        for blob in blobs:
            while blob and blob not in found and (version := self._load(blob)):
                found[blob], blob = version, version.base
        return found

    def _load(self, blob: str) -> StoredVersion | None:
        rows = self._index.rows("select base, data from rebuilt where blob = ?", blob).fetchall()
        return StoredVersion(*rows[0]) if rows else None
