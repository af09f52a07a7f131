"""Many versions of files in little room: each is compressed, and most are deltas from an earlier version."""

import zlib
from collections.abc import Callable

from msgspec import Struct

from pmm_desktop.storage.byte_deltas import apply_delta, make_delta

#: A version's base is the version before it. But every 16th goes back by 16, every 256th by 256, and so on. So few
#: deltas are needed to read a version, and few versions depend on any one delta.
_STRIDE = 16
#: A chain starts again with a whole version once its deltas take this many times the room of its first version.
_MOST_GROWTH = 2
#: Enough for the versions of one stride to be read backwards with each delta applied once.
_CACHED_VERSIONS = _STRIDE + 4


class StoredVersion(Struct, frozen=True, gc=False):
    #: The name of the version that `data` is a delta from. Empty if `data` is the whole version.
    base: str
    #: Compressed by zlib.
    data: bytes


def stored_whole(content: bytes) -> StoredVersion:
    return StoredVersion("", zlib.compress(content))


class _Chain(Struct):
    names: list[str]
    #: How many more bytes its deltas may take.
    room: int


class DeltaChains:
    def __init__(self, load: Callable[[str], StoredVersion | None] = lambda _: None) -> None:
        """`load` gives the versions that are stored elsewhere."""
        #: The versions that were added here, by name. A base comes before its deltas.
        self.added: dict[str, StoredVersion] = {}
        self._load = load
        self._chains: dict[str, _Chain] = {}
        #: The most recently used come last.
        self._cache: dict[str, bytes] = {}

    def find(self, name: str) -> StoredVersion | None:
        return self.added.get(name) or self._load(name)

    def add(self, name: str, content: bytes, series: str | None) -> StoredVersion:
        """Add the next version of a series, such as a file. A version with no series is stored whole."""
        chain = None if series is None else self._chains.get(series)
        if not (version := self.find(name)):
            version = self.added[name] = self._encode(content, chain)
            self._remember(name, content)
        if chain and version.base:
            chain.names.append(name)
            chain.room -= len(version.data)
        elif series is not None:
            self._chains[series] = _Chain([name], _MOST_GROWTH * len(version.data))
        return version

    def read(self, name: str) -> bytes:
        """Raises KeyError if there is no such version."""
        needed = []
        while name and name not in self._cache:
            if not (version := self.find(name)):
                raise KeyError(name)
            needed.append((name, version))
            name = version.base
        content = self._remember(name, self._cache[name]) if name else b""
        for name, version in reversed(needed):
            data = zlib.decompress(version.data)
            content = self._remember(name, apply_delta(content, data) if version.base else data)
        return content

    def _encode(self, content: bytes, chain: _Chain | None) -> StoredVersion:
        if chain and chain.room > 0:
            step = 1
            while len(chain.names) % (step * _STRIDE) == 0:
                step *= _STRIDE
            base = chain.names[-step]
            if len(delta := make_delta(self.read(base), content)) < len(content) // 2:
                return StoredVersion(base, zlib.compress(delta))
        return stored_whole(content)

    def _remember(self, name: str, content: bytes) -> bytes:
        self._cache.pop(name, None)
        self._cache[name] = content
        if len(self._cache) > _CACHED_VERSIONS:
            del self._cache[next(iter(self._cache))]
        return content
