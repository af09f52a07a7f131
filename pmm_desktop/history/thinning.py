"""Choose file versions to drop when the snapshots exceed their size cap: old versions of the busiest files first."""

import zlib
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from pmm_desktop.agents.agent import Agent
from pmm_desktop.history.lost_text import survey
from pmm_desktop.history.pairing import Pairing, PlacedEntry
from pmm_desktop.history.repository import Repository
from pmm_desktop.history.revision import Commit
from pmm_desktop.history.snapshot_line import Version
from pmm_desktop.memo import Memo
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.parsing.identity import entry_id
from pmm_desktop.text.parsing.reparse import ParsedText, reparse

#: The approximate overhead of one version in a pack, in bytes: a commit, its trees and their rows in the pack index.
_BYTES_OF_A_VERSION = 500
#: The approximate overhead of one file in a snapshot, in bytes: its rows in a tree and in the pack index.
_BYTES_OF_A_FILE = 70
#: The size of an empty store, whose folders and files take a disk block each.
_BYTES_OF_A_STORE = 64 << 10
#: A pack and its parity file together are this many times the size of the pack.
_PARITY_FACTOR = 1.07
#: Each blob is read as one change's new version, and soon after as the next one's old version.
_CACHED_BLOBS = 8


def size_without_history(view: Repository) -> int:
    """Estimate a snapshot repository's size in bytes if it kept only the last snapshot. Raises MissingObjectError."""
    blobs = set(view.files(view.head()).values())
    packed = sum(len(zlib.compress(view.read_object(blob)[1])) + _BYTES_OF_A_FILE for blob in blobs)
    return _BYTES_OF_A_STORE + int(packed * _PARITY_FACTOR)


class Thinning:
    """Chooses old file versions to drop from a vault's snapshots, to save space. Valid until the snapshots change."""

    def __init__(self, view: Repository, line: list[Commit], agent: Agent) -> None:
        self._view, self._agent = view, agent
        self._blobs = {(at, file.path): file.new for at, snapshot in enumerate(line) for file in snapshot.files}
        self._contents = Memo[str, bytes](_CACHED_BLOBS)
        self._survey = survey(line, self._read)

    def spare_versions(self, share: float) -> set[Version]:
        """Choose file versions that can be dropped without losing text, up to about `share` (0 to 1) of all bytes."""
        dropped = self._busiest(self._blobs.keys() - self._survey.needed, share)
        for path in {path for _, path in dropped}:
            versions = [(position, path) for position in self._survey.positions[path]]
            kept = [at for at, version in enumerate(versions) if version not in dropped]
            for first, last in pairwise(kept):
                dropped.difference_update(self._needed_between(versions[first : last + 1]))
        return dropped

    def oldest_versions(self, share: float) -> set[Version]:
        """Choose old file versions to drop, about `share` (0 to 1) of all bytes, even if that loses text for good.

        A file's latest version is never chosen.
        """
        latest = {(positions[-1], path) for path, positions in self._survey.positions.items()}
        return self._busiest(self._blobs.keys() - latest, share)

    def _busiest(self, candidates: set[Version], share: float) -> set[Version]:
        def weight(version: Version) -> int:
            return _BYTES_OF_A_VERSION + self._survey.outgoing_bytes[version]

        totals = dict.fromkeys(self._survey.positions, 0)
        for version in candidates:
            totals[version[1]] += weight(version)
        wanted, chosen = share * sum(map(weight, self._blobs)), set[Version]()
        for version in sorted(candidates, key=lambda version: (-totals[version[1]], version)):
            if wanted <= 0:
                break
            chosen.add(version)
            wanted -= weight(version)
        return chosen

    def _needed_between(self, versions: list[Version]) -> Iterator[Version]:
        """Yield the intermediate versions of a file to keep, so that a gradually edited entry doesn't look removed."""
        if len(versions) > 2 and self._shows_false_removal(versions):
            middle = len(versions) // 2
            yield versions[middle]
            yield from self._needed_between(versions[: middle + 1])
            yield from self._needed_between(versions[middle:])

    def _shows_false_removal(self, versions: list[Version]) -> bool:
        """Whether dropping all but the first and last of these file versions makes an edited entry look removed."""

        @cache
        def removed_by(save: int) -> set[int]:
            return set(map(entry_id, self._removed(versions[save - 1], versions[save])))

        def was_removed(entry: Entry) -> bool:
            save = bisect_left(versions, True, 1, len(versions) - 1, key=lambda at: entry.text not in self._text(at))
            return entry_id(entry) in removed_by(save)

        removed = self._removed(versions[0], versions[-1])
        return not all(entry_id(entry) in removed_by(1) or was_removed(entry) for entry in removed)

    def _removed(self, old: Version, new: Version) -> list[Entry]:
        """Return the entries that history would list as removed between two versions of a file."""
        path = old[1]
        dialect = self._agent.dialect(path)
        step = reparse(reparse(ParsedText(), self._text(old), dialect).version, self._text(new), dialect)
        gone, came = (
            [PlacedEntry(path, entry, entry_id(entry), 0, at) for at, entry in enumerate(entries)]
            for entries in (step.removed, step.added)
        )
        pairing = Pairing(gone, came)
        list(pairing.identical())
        cut = [old.entry for old, new in pairing.similar() if pairing.text_cut(old.entry, new.entry)]
        return cut + [placed.entry for placed in pairing.gone if not pairing.absorber_of(placed)]

    def _text(self, version: Version) -> str:
        return to_text(self._read(self._blobs[version]))

    def _read(self, blob: str) -> bytes:
        return self._contents.get(blob, None, lambda: self._view.read_object(blob)[1]) if blob else b""
