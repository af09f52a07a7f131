"""Store many versions of files compactly: each is compressed, and most are deltas from an earlier version."""

import zlib
from collections.abc import Callable

from msgspec import Struct

from pmm_desktop.storage.byte_deltas import apply_delta, make_delta

#: A version is usually a delta from the one before. Every 16th is a delta from 16 versions back, every 256th from 256
#: back, and so on. So reading a version needs few deltas, and few versions depend on any one delta.
_STRIDE = 16
#: A new chain starts, with a whole version, once a chain's deltas are this many times the size of its first version.
_MAX_GROWTH = 2
#: With a cache of this size, reading one stride of versions backwards applies each delta only once.
_CACHED_VERSIONS = _STRIDE + 4


class StoredVersion(Struct, frozen=True, gc=False):
    #: The name of the version that `data` is a delta from. Empty if `data` is the whole version.
    base: str
    #: The version or its delta, compressed by zlib.
    data: bytes


def stored_whole(content: bytes) -> StoredVersion:
    return StoredVersion("", zlib.compress(content))


class _Chain(Struct):
    names: list[str]
    #: How many more bytes of deltas this chain may take before a new one starts.
    room: int


class DeltaChains:
    def __init__(self, load: Callable[[str], StoredVersion | None] = lambda _: None) -> None:
        """Create an empty store of file versions. `load(name)` fetches a version saved earlier, or returns None."""
        #: The versions that were added here, by name. A base comes before its deltas.
        self.added: dict[str, StoredVersion] = {}
        self._load = load
        self._chains: dict[str, _Chain] = {}
        #: The contents of recently used versions, by name, with the most recent last.
        self._cache: dict[str, bytes] = {}

    def find(self, name: str) -> StoredVersion | None:
        return self.added.get(name) or self._load(name)

    def add(self, name: str, content: bytes, series: str | None) -> StoredVersion:
        """Add `content` as the next version of a series, such as one file. With no series, it is stored whole."""
        chain = None if series is None else self._chains.get(series)
        if not (version := self.find(name)):
            version = self.added[name] = self._encode(content, chain)
            self._add_to_cache(name, content)
        if chain and version.base:
            chain.names.append(name)
            chain.room -= len(version.data)
        elif series is not None:
            self._chains[series] = _Chain([name], _MAX_GROWTH * len(version.data))
        return version

    def read(self, name: str) -> bytes:
        """Return the content of the named version. Raises KeyError if there is no such version."""
        needed = []
        while name and name not in self._cache:
            if not (version := self.find(name)):
                raise KeyError(name)
            needed.append((name, version))
            name = version.base
        content = self._add_to_cache(name, self._cache[name]) if name else b""
        for name, version in reversed(needed):
            data = zlib.decompress(version.data)
            content = self._add_to_cache(name, apply_delta(content, data) if version.base else data)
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

    def _add_to_cache(self, name: str, content: bytes) -> bytes:
        self._cache.pop(name, None)
        self._cache[name] = content
        if len(self._cache) > _CACHED_VERSIONS:
            del self._cache[next(iter(self._cache))]
        return content
