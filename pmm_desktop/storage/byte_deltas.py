"""Deltas between byte strings, in git's format: two lengths, then instructions to copy from the base or to insert."""

from collections.abc import Iterator
from itertools import accumulate

#: A match of fewer bytes saves less than its copy instruction costs, and is often found in the wrong place.
_SHORTEST_MATCH = 8
#: The most bytes that one instruction can insert.
_LONGEST_INSERT = 0x7F
#: The most bytes that one instruction can copy.
_LONGEST_COPY = 0xFFFFFF
#: A copy instruction with no length bytes copies this many.
_DEFAULT_COPY = 0x10000


def make_delta(base: bytes, target: bytes) -> bytes:
    pieces, done = [encode_length(len(base)), encode_length(len(target))], 0
    for base_start, target_start, length in _matches(base, target):
        if length >= _SHORTEST_MATCH:
            pieces += [*_inserts(target[done:target_start]), *_copies(base_start, length)]
            done = target_start + length
    return b"".join([*pieces, *_inserts(target[done:])])


def apply_delta(base: bytes, delta: bytes) -> bytes:
    """Return `base` with `delta` applied. Raises ValueError or IndexError if the lengths in `delta` don't fit."""
    base_length, at = decode_length(delta, 0)
    target_length, at = decode_length(delta, at)
    pieces: list[bytes | memoryview] = []
    while at < len(delta):
        instruction, at = delta[at], at + 1
        if instruction <= _LONGEST_INSERT:
            pieces.append(delta[at : at + instruction])
            at += instruction
            continue
        fields = 0
        for place in range(7):
            if instruction >> place & 1:
                fields, at = fields | delta[at] << 8 * place, at + 1
        start, length = fields & 0xFFFFFFFF, fields >> 32 or _DEFAULT_COPY
        pieces.append(memoryview(base)[start : start + length])
    target = b"".join(pieces)
    if (len(base), len(target)) != (base_length, target_length):
        raise ValueError("The delta was made from another base.")
    return target


def common_ends(one: bytes, other: bytes) -> tuple[int, int]:
    """Return the lengths of the common prefix and the common suffix of two byte strings. The two don't overlap."""
    prefix = _match_length(one, 0, other, 0)
    most, suffix, view = min(len(one), len(other)) - prefix, 0, memoryview(one)
    for step in _powers_of_two(most):
        end = len(one) - suffix
        if suffix + step <= most and other.endswith(view[end - step : end], 0, len(other) - suffix):
            suffix += step
    return prefix, suffix


def decode_length(data: bytes, at: int) -> tuple[int, int]:
    """Read the variable-length integer that starts at `data[at]`. Return the integer and the position after it."""
    number = shift = 0
    while data[at] & 0x80:
        number, shift, at = number | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return number | data[at] << shift, at + 1


def encode_length(number: int) -> bytes:
    """Encode a variable-length integer: seven bits per byte, lowest first. A set top bit means that more follow."""
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + encode_length(number >> 7)


def _matches(base: bytes, target: bytes) -> Iterator[tuple[int, int, int]]:
    """Yield the ranges that base and target share, in the target's order, as (base start, target start, length)."""
    prefix, suffix = common_ends(base, target)
    yield 0, 0, prefix
    separator = b"\0" if b"\0" in base else b"\n"  # A git tree has a null byte in each row.
    lines = base[prefix : len(base) - suffix].split(separator)
    starts = dict(zip(lines, accumulate((len(line) + 1 for line in lines), initial=prefix), strict=False))
    at, end = prefix, len(target) - suffix
    while (line_end := target.find(separator, at, end)) >= 0:
        start = starts.get(target[at:line_end]) if line_end - at >= _SHORTEST_MATCH else None
        if start is None:
            at = line_end + 1
        else:
            length = min(_match_length(base, start, target, at), end - at)
            yield start, at, length
            at += length
    yield len(base) - suffix, end, suffix


def _match_length(one: bytes, one_start: int, other: bytes, other_start: int) -> int:
    most, same, view = min(len(one) - one_start, len(other) - other_start), 0, memoryview(one)[one_start:]
    for step in _powers_of_two(most):
        if same + step <= most and other.startswith(view[same : same + step], other_start + same):
            same += step
    return same


def _powers_of_two(most: int) -> Iterator[int]:
    """Yield the powers of two up to `most`, largest first, as the step sizes of a binary search."""
    return (1 << bit for bit in reversed(range(most.bit_length())))


def _inserts(data: bytes) -> Iterator[bytes]:
    for start in range(0, len(data), _LONGEST_INSERT):
        piece = data[start : start + _LONGEST_INSERT]
        yield bytes([len(piece)]) + piece


def _copies(start: int, length: int) -> Iterator[bytes]:
    """Yield the delta instructions that copy `length` bytes from position `start` of the base.

    An instruction has up to four bytes for the start and three for the length. Zero bytes are left out, and the bits of
    its first byte say which bytes are present.
    """
    for done in range(0, length, _LONGEST_COPY):
        fields = (start + done).to_bytes(4, "little") + min(length - done, _LONGEST_COPY).to_bytes(3, "little")
        present = sum(1 << place for place, byte in enumerate(fields) if byte)
        yield bytes([0x80 | present]) + fields.replace(b"\0", b"")
