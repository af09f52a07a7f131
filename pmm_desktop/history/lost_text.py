"""Find the file versions to keep when old snapshots are pruned, because they hold text that was later lost.

A line that left a file is lost unless today's files have it, or it was only a value that is replaced again and again,
such as a counter. The versions before and after a loss are kept, so history still shows when and where it happened.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

from msgspec import Struct

from pmm_desktop.history.revision import Commit
from pmm_desktop.history.snapshot_line import Version
from pmm_desktop.storage.byte_deltas import common_ends
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.labels import field_of

#: A line is a value if lines of its pattern were replaced in this many saves. Rarer replacements are edits, and kept.
_MIN_REPLACEMENTS = 3
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*")
#: ASCII only: in a script with no spaces, a whole sentence would be one token.
_TOKEN = re.compile(r"[0-9A-Za-z][0-9A-Za-z+/=_-]*")
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W\d_]+")
_ONE_ASCII_WORD = re.compile("[!-~]+")


class Survey(Struct):
    #: By path, the positions of the snapshots that changed the file.
    positions: dict[str, list[int]]
    #: The versions that thinning must keep.
    needed: set[Version]
    #: For each version, the bytes of the lines that the next one removed or replaced.
    outgoing_bytes: Counter[Version]


class _LineChanges(Struct):
    """The lines that changed from one version of a file to the next."""

    #: The lines that were removed with nothing in their place, and the added lines that are not just a new value.
    removed: list[str] = []
    added: list[str] = []
    #: The lines that were replaced by a line of another pattern.
    overwritten: list[str] = []
    #: The patterns of the lines whose values changed.
    updated: set[str] = set()
    #: Every line that was removed or replaced.
    outgoing: list[str] = []


def survey(line: list[Commit], read: Callable[[str], bytes]) -> Survey:
    """Work out which file versions to keep when pruning `line`, a vault's snapshots from oldest to newest.

    `read` returns a blob's content by id, and must return b"" for an empty id.
    """
    found, losses, additions = Survey(defaultdict(list), set(), Counter()), _Losses(), set[Version]()
    changes_to_keep: set[Version] = set()
    for position, snapshot in enumerate(line):
        changes = {file.path: _compare(read(file.old), read(file.new)) for file in snapshot.files}
        for path, change in changes.items():
            if earlier := found.positions[path]:
                found.outgoing_bytes[earlier[-1], path] = sum(map(len, change.outgoing))
            earlier.append(position)
            losses.note((position, path), change)
            if change.added:
                additions.add((position, path))
        changes_to_keep.update((position, path) for path in _moves_between(changes))
    today = {file.path: file.new for snapshot in line for file in snapshot.files}
    for blob in today.values():
        losses.discard_present(_lines_of(read(blob)))
    changes_to_keep.update(losses.changes())
    # What another file gained in the same save may be the same text, reworded.
    moments = {position for position, _ in changes_to_keep}
    changes_to_keep.update(version for version in additions if version[0] in moments)
    for path, positions in found.positions.items():
        found.needed.update([(positions[0], path), (positions[-1], path)])
        for before, after in pairwise(positions):
            if (after, path) in changes_to_keep:
                found.needed.update([(before, path), (after, path)])
    return found


class _Losses:
    """Tracks which snapshots removed or overwrote lines. Call `note` for each changed file version, oldest first."""

    def __init__(self) -> None:
        #: By the hash of a line, and then by path, the last snapshot that removed it.
        self._removed: dict[int, dict[str, int]] = defaultdict(dict)
        #: By path and the hash of a line's pattern, the first few snapshots that replaced such a line.
        self._replaced: dict[tuple[str, int], list[int]] = defaultdict(list)
        #: By the same key, the last snapshot that replaced such a line with one of another pattern.
        self._overwritten: dict[tuple[str, int], int] = {}
        #: By the hash of a line, the file that it was added to. Empty if there are several.
        self._homes: dict[int, str] = {}

    def note(self, version: Version, change: _LineChanges) -> None:
        position, path = version
        # A file that was left with an outdated copy of a line would make its loss from another file look like a move.
        copies = (line for line in change.outgoing if self._homes.get(hash(line), path) != path)
        for line in (*change.removed, *copies):
            self._removed[hash(line)][path] = position
        for key in map(hash, change.added):
            self._homes[key] = path if self._homes.get(key, path) == path else ""
        overwritten = set(map(_pattern_of, change.overwritten))
        self._overwritten.update(((path, hash(pattern)), position) for pattern in overwritten)
        for pattern in overwritten | change.updated:
            if len(positions := self._replaced[path, hash(pattern)]) < _MIN_REPLACEMENTS:
                positions.append(position)

    def discard_present(self, lines: list[str]) -> None:
        for line in lines:
            self._removed.pop(hash(line), None)

    def changes(self) -> Iterator[Version]:
        """Yield the file versions in which text was lost."""
        yield from ((position, path) for places in self._removed.values() for path, position in places.items())
        yield from ((position, path) for (path, _), position in self._overwritten.items())
        for (path, _), positions in self._replaced.items():
            if len(positions) < _MIN_REPLACEMENTS:
                yield from ((position, path) for position in positions)


def _moves_between(changes: dict[str, _LineChanges]) -> set[str]:
    """Return the paths of the files that one snapshot moved lines out of or into, given its `changes` by path.

    If a line moved from a.md to b.md, both versions must survive pruning, or history would show the line as lost.
    """
    arrivals = {line: path for path, change in changes.items() for line in change.added} if len(changes) > 1 else {}
    departures = ((line, path) for path, change in changes.items() for line in (*change.removed, *change.overwritten))
    return {side for line, path in departures if line in arrivals for side in (path, arrivals[line])}


def _compare(old: bytes, new: bytes) -> _LineChanges:
    prefix, suffix = common_ends(old, new)
    start = old.rfind(b"\n", 0, prefix) + 1
    suffix = len(old) - line_end if (line_end := old.find(b"\n", len(old) - suffix)) >= 0 else 0
    before, after = _lines_of(old[start : len(old) - suffix]), _lines_of(new[start : len(new) - suffix])
    staying, changes = set(before) & set(after), _LineChanges()
    gone, came = _by_place(before, staying), _by_place(after, staying)
    for place in gone.keys() | came.keys():
        _compare_place(gone[place], came[place], changes)
    return changes


def _compare_place(gone: list[str], came: list[str], changes: _LineChanges) -> None:
    if gone and came and gone[0] in came[0]:  # The line only grew.
        changes.added.append(came[0])
        gone, came = gone[1:], came[1:]
    changes.outgoing += gone
    if gone and came:
        old, new = ([(_pattern_of(line), line) for line in lines] for lines in (gone, came))
        shared = Counter(pattern for pattern, _ in old) & Counter(pattern for pattern, _ in new)
        changes.updated.update(shared)
        gone, came = _without(old, shared), _without(new, shared)
    (changes.overwritten if len(gone) == len(came) else changes.removed).extend(gone)
    changes.added += came


def _without(lines: list[tuple[str, str]], patterns: Counter[str]) -> list[str]:
    to_take, left = patterns.copy(), []
    for pattern, line in lines:
        to_take[pattern] -= 1
        if to_take[pattern] < 0:
            left.append(line)
    return left


def _by_place(lines: list[str], staying: set[str]) -> dict[str, list[str]]:
    places: dict[str, list[str]] = defaultdict(list)
    above = ""
    for line in lines:
        if line in staying:
            above = line
        else:
            places[above].append(line)
    return places


def _lines_of(data: bytes) -> list[str]:
    return list(filter(None, map(str.strip, to_text(data).split("\n"))))


def _pattern_of(line: str) -> str:
    """Return a line with its variable parts (numbers, ids, a setting's one-word value) blanked out, for comparing."""
    if (field := field_of(line)) and _ONE_ASCII_WORD.fullmatch(field.value):
        line = line.removesuffix(field.value)
    without_numbers = _NUMBER.sub("\0", line)
    ids = [token for token in _TOKEN.findall(line) if _DIGIT.search(token) and _WORD.search(token)]
    if not ids:
        return without_numbers
    without_ids = _NUMBER.sub("\0", _TOKEN.sub(lambda token: "0" if _DIGIT.search(token[0]) else token[0], line))
    return without_ids if len(_WORD.findall(without_ids)) >= len(ids) else without_numbers
