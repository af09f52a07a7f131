"""Write, check and salvage the snapshot repository's pack files, which are in git's format.

libgit2 is used to read packs, but not to write them. Its packer makes commits and unrelated files depend on each other,
so one damaged byte loses about twice as many objects. Nor can it read a pack that is truncated or has no index.
"""

import hashlib
import os
import re
import struct
import zlib
from bisect import bisect_right
from contextlib import suppress
from pathlib import Path

from pygit2.enums import ObjectType

from pmm_desktop.storage.atomic import sync, write_atomically
from pmm_desktop.storage.byte_deltas import apply_delta, decode_length, encode_length
from pmm_desktop.storage.delta_chains import DeltaChains, StoredVersion
from pmm_desktop.storage.parity import mended, parity_of

#: A pack with this many objects (some 1,000 saves) is never merged again. That limits merge time and possible loss.
_MAX_OBJECTS = 4096
#: A pack of this many bytes is also full, since packs are assembled in memory.
_MAX_BYTES = 32 << 20
_PACK_SIGNATURE = b"PACK\0\0\0\2"
_INDEX_SIGNATURE = b"\xfftOc\0\0\0\2"
_ID_BYTES = 20
#: Where the object ids start in a pack index: after 256 running totals, of which the last is the object count.
_IDS_START = len(_INDEX_SIGNATURE) + 256 * 4
#: Where the entries start in a pack file: after the signature and the object count.
_ENTRIES_START = len(_PACK_SIGNATURE) + 4
#: The most bytes that an entry has before its compressed data: its type and size, and the distance to its base.
_LONGEST_HEADER = 10
_ZLIB_START = re.compile(b"\x78[\x01\x5e\x9c\xda]")
_INFLATED_AT_A_TIME = 4096


def object_id(kind: ObjectType, content: bytes) -> str:
    return _checksum(with_header(kind, content)).hex()


def with_header(kind: ObjectType, content: bytes) -> bytes:
    """Return an object's content after git's type and size header, which is the form that git hashes and stores."""
    return b"%b %d\0%b" % (kind.name.lower().encode(), len(content), content)


class Pack:
    """A git pack on disk: the .pack file, its .idx index, and a .parity file for repairing damage.

    The .pack is written last and deleted first, so it never exists without the other two.
    """

    def __init__(self, file: Path) -> None:
        self.file, self.index, self.parity = file, file.with_suffix(".idx"), file.with_suffix(".parity")
        self.files = self.file, self.index, self.parity

    @property
    def count(self) -> int:
        with self.index.open("rb") as index:
            return int.from_bytes(index.read(_IDS_START)[-4:])

    @property
    def size(self) -> int:
        return self.file.stat().st_size

    @property
    def is_full(self) -> bool:
        return self.count >= _MAX_OBJECTS or self.size >= _MAX_BYTES

    def ids(self) -> list[str]:
        ids = self.index.read_bytes()[_IDS_START : _IDS_START + self.count * _ID_BYTES]
        return [ids[start : start + _ID_BYTES].hex() for start in range(0, len(ids), _ID_BYTES)]

    def matches_index(self) -> bool:
        """Return whether the .idx file is intact and belongs to this pack. If not, libgit2 could give wrong objects."""
        with suppress(FileNotFoundError), self.file.open("rb") as pack:
            index = self.index.read_bytes()
            pack.seek(max(0, self.size - _ID_BYTES))
            return _ends_in_checksum(index) and pack.read() == index[-2 * _ID_BYTES : -_ID_BYTES]
        return False

    def is_sound(self) -> bool:
        return self.matches_index() and _ends_in_checksum(self.file.read_bytes())


class PackWriter:
    """Writes git objects into one or more new packs. The objects are on the disk once `flush` has returned."""

    def __init__(self, objects_folder: Path) -> None:
        self.packs: list[Pack] = []
        self.written: set[str] = set()
        self._folder = objects_folder / "pack"
        self._start_pack()

    def write(self, kind: ObjectType, content: bytes, path: str | None = None) -> str:
        """Add an object and return its id. It may be stored as a delta from an earlier object with the same `path`."""
        if (name := object_id(kind, content)) not in self.written:
            self._append(name, kind, self._chains.add(name, content, None if path is None else f"{kind} {path}"))
            if len(self._places) >= _MAX_OBJECTS or len(self._data) >= _MAX_BYTES:
                self.flush()
        return name

    def salvage(self, damaged: Pack) -> None:
        """Write a new pack with every object that can still be read from a damaged pack, even without its index."""
        data, at = damaged.file.read_bytes(), _ENTRIES_START
        with suppress(FileNotFoundError):
            data = mended(data, damaged.parity.read_bytes())
        found: dict[int, tuple[str, ObjectType]] = {}
        while stream := _ZLIB_START.search(data, at):
            earliest, at = max(at, stream.start() - _LONGEST_HEADER), stream.start() + 1
            try:
                payload, at = _inflate(data, stream.start())
            except zlib.error:
                continue
            for start in range(earliest, stream.start()):
                with suppress(ValueError, IndexError, KeyError):
                    kind, distance = _decode_header(data[start : stream.start()], len(payload))
                    base, kind = found[start - distance] if kind is ObjectType.OFS_DELTA else ("", kind)
                    name = object_id(kind, apply_delta(self._chains.read(base), payload) if base else payload)
                    found[start] = name, kind
                    if name not in self._places:
                        version = self._chains.added[name] = StoredVersion(base, data[stream.start() : at])
                        self._append(name, kind, version)
                    break
        self.flush()

    def flush(self) -> None:
        if not self._places:
            return
        self._data[:_ENTRIES_START] = _PACK_SIGNATURE + len(self._places).to_bytes(4)
        checksum = _checksum(self._data)
        # libgit2 caches packs by name, so a pack must not have the name of a damaged one with the same objects.
        pack = Pack(self._folder / f"pack-{os.urandom(_ID_BYTES).hex()}.pack")
        self._folder.mkdir(exist_ok=True)
        sync(self._folder.parent)
        write_atomically(pack.index, _index_of(self._places, checksum))
        write_atomically(pack.parity, parity_of(data := bytes(self._data) + checksum))
        write_atomically(pack.file, data)
        self.packs.append(pack)
        self._start_pack()

    def _start_pack(self) -> None:
        self._chains = DeltaChains()
        self._data = bytearray(_ENTRIES_START)
        #: By object id, the offset of the object's entry in the pack, and the entry's CRC.
        self._places: dict[str, tuple[int, int]] = {}

    def _append(self, name: str, kind: ObjectType, version: StoredVersion) -> None:
        start, size = len(self._data), len(zlib.decompress(version.data))
        header = _encode_header(ObjectType.OFS_DELTA if version.base else kind, size)
        if version.base:
            header += _encode_distance(start - self._places[version.base][0])
        self._data += header + version.data
        self._places[name] = start, zlib.crc32(header + version.data)
        self.written.add(name)


def _index_of(places: dict[str, tuple[int, int]], pack_checksum: bytes) -> bytes:
    names = sorted(places)
    totals = (bisect_right(names, f"{byte:02x}", key=lambda name: name[:2]) for byte in range(256))
    starts, crcs = zip(*(places[name] for name in names), strict=True)
    tables = struct.pack(f">256I{len(names) * _ID_BYTES}s", *totals, bytes.fromhex("".join(names)))
    index = _INDEX_SIGNATURE + tables + struct.pack(f">{2 * len(names)}I", *crcs, *starts) + pack_checksum
    return index + _checksum(index)


def _encode_header(kind: ObjectType, size: int) -> bytes:
    """Encode a pack entry's header: a variable-length size, with the object type above its lowest four bits."""
    return encode_length(size >> 4 << 7 | kind << 4 | size & 0xF)


def _encode_distance(distance: int) -> bytes:
    """Encode how many bytes back in a pack file a delta's base object is, in git's variable-length OFS_DELTA format."""
    encoded = [distance & 0x7F]
    while distance := distance >> 7:
        distance -= 1
        encoded.append(0x80 | distance & 0x7F)  # The top bit says that more bytes follow.
    return bytes(reversed(encoded))


def _decode_header(header: bytes, size: int) -> tuple[ObjectType, int]:
    number, end = decode_length(header, 0)
    kind, distance = ObjectType(number >> 4 & 7), -1
    for byte in header[end:]:
        distance = (distance + 1) << 7 | byte & 0x7F
    expected = _encode_header(kind, size)
    expected += _encode_distance(max(distance, 0)) if kind is ObjectType.OFS_DELTA else b""
    if header != expected or kind not in (ObjectType.COMMIT, ObjectType.TREE, ObjectType.BLOB, ObjectType.OFS_DELTA):
        raise ValueError("This is no entry's header.")
    return kind, distance


def _inflate(data: bytes, start: int) -> tuple[bytes, int]:
    stream, pieces = zlib.decompressobj(), []
    for at in range(start, len(data), _INFLATED_AT_A_TIME):
        pieces.append(stream.decompress(piece := data[at : at + _INFLATED_AT_A_TIME]))
        if stream.eof:
            return b"".join(pieces), at + len(piece) - len(stream.unused_data)
    raise zlib.error("The stream was cut short.")


def _ends_in_checksum(data: bytes) -> bool:
    return _checksum(data[:-_ID_BYTES]) == data[-_ID_BYTES:]


def _checksum(data: bytes | bytearray) -> bytes:
    return hashlib.sha1(data, usedforsecurity=False).digest()
