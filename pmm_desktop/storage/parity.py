"""Parity data for a file, from which a damaged part of the file can be reconstructed.

The file's blocks are assigned to groups in rotation, so neighbouring blocks are in different groups. The XOR of each
group's blocks is stored, and from it any one block of that group can be reconstructed.
"""

import zlib
from functools import reduce
from operator import xor

import msgspec
from msgspec import Struct

#: The size of a disk sector, which is the unit that usually fails.
_BLOCK_BYTES = 4096
#: With groups of 16 blocks, the parity is about a sixteenth of the file's size.
_BLOCKS_IN_A_GROUP = 16
#: Even a short stretch of damage can lie across two blocks.
_MIN_GROUPS = 2


class _Parity(Struct, frozen=True, array_like=True):
    length: int
    #: The CRC of each block, and the XOR of each group.
    checksums: list[int]
    groups: list[bytes]


def parity_of(data: bytes) -> bytes:
    blocks = _blocks_of(data)
    count = min(len(blocks), max(_MIN_GROUPS, len(blocks) // _BLOCKS_IN_A_GROUP))
    groups = [_xor(blocks[group::count]) for group in range(count)]
    return msgspec.msgpack.encode(_Parity(len(data), list(map(zlib.crc32, blocks)), groups))


def mended(data: bytes, stored_parity: bytes) -> bytes:
    """Return `data` with its damaged or missing blocks rebuilt from the parity. Blocks past repair stay as they are."""
    try:
        parity = msgspec.msgpack.decode(stored_parity, type=_Parity)
    except msgspec.DecodeError:
        return data
    blocks, count = _blocks_of(data), len(parity.groups)
    blocks += [b""] * (len(parity.checksums) - len(blocks))
    for at, checksum in enumerate(parity.checksums if count else ()):
        if zlib.crc32(blocks[at]) != checksum:
            others = [blocks[other] for other in range(at % count, len(parity.checksums), count) if other != at]
            block = _xor([parity.groups[at % count], *others])[: parity.length - at * _BLOCK_BYTES]
            if zlib.crc32(block) == checksum:
                blocks[at] = block
    return b"".join(blocks)


def _blocks_of(data: bytes) -> list[bytes]:
    return [data[start : start + _BLOCK_BYTES] for start in range(0, len(data), _BLOCK_BYTES)]


def _xor(blocks: list[bytes]) -> bytes:
    return reduce(xor, (int.from_bytes(block, "little") for block in blocks)).to_bytes(max(map(len, blocks)), "little")
