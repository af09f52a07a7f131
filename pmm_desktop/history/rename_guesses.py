"""Guess which notes were edited and renamed to a protected file (one that the app must not read).

No inode or size matches then, so the evidence is time: the note vanished when the protected file appeared. A wrong
guess hides a loss, and a missed one shows a secret, so if several notes vanished together the likeliest few are taken.
"""

from collections.abc import Collection, Iterator, Mapping
from math import inf

from msgspec import Struct

from pmm_desktop.agents import IDENTITY_FILES
from pmm_desktop.files.documents import FileState
from pmm_desktop.files.protection import Protection
from pmm_desktop.files.scan import Listing, Stamp
from pmm_desktop.history.line import LineReader
from pmm_desktop.history.revision import RevisionKind
from pmm_desktop.storage.vaults import EarlierName

#: If more notes went together, the others stay losses: one new protected file must not hide a wiped vault.
_MAX_GUESSES = 5


class GoneNote(Struct, frozen=True):
    path: str
    #: The blob id and the size of the note's last version.
    blob: str
    size: int


class LastLook(Struct, frozen=True):
    """The protected files and deleted notes at the last scan, from which the next scan guesses at renames."""

    protected: dict[str, Stamp]
    #: The notes that have gone, and are known not to have become a protected file.
    deleted: frozenset[str] = frozenset()


def gone_note(path: str, blob: str, reader: LineReader) -> GoneNote:
    return GoneNote(path, blob, reader.repository.size(blob) or 0)


def gone_from_disk(last_read: Mapping[str, FileState], listing: Listing) -> list[GoneNote]:
    """Return the notes that have vanished since `last_read`, except those that were renamed to a readable file."""
    gone = {path: state for path, state in last_read.items() if not _is_there(path, listing)}
    came = [(path, file.stamp) for path, file in listing.files.items() if path not in last_read] if gone else []
    moved = {(stamp.size, stamp.modified_ns, stamp.inode) for _, stamp in came}
    return [
        GoneNote(path, state.blob, state.size)
        for path, state in gone.items()
        if (state.stamp.size, state.stamp.modified_ns, state.stamp.inode) not in moved
    ]


def guessed_on_disk(
    gone: list[GoneNote], before: Mapping[str, Stamp], now: Mapping[str, Stamp]
) -> Iterator[EarlierName]:
    """Guess which `gone` notes were renamed to protected files, which the app must not read.

    `before` and `now` list the protected files at the last scan and this one. Only new or resized ones are considered.
    """
    for path, stamp in now.items():
        if not (earlier := before.get(path)):
            yield from likeliest(gone, path, stamp.size)
        elif earlier.size != stamp.size:
            yield from likeliest([note for note in gone if _explains(note, earlier.size, stamp.size)], path, stamp.size)


def guessed_in_history(
    reader: LineReader, listing: Listing, protection: Protection, names: Collection[str], deleted: Collection[str]
) -> Iterator[EarlierName]:
    """Guess which deleted notes were renamed to the protected files `names`, for those files not in the history."""
    tracked = {file.path for commit in reader.line for file in commit.files}
    for name in (name for name in names if name not in tracked):
        stamp = listing.protected[name].stamp
        went = _gone_around(stamp.modified_ns // 10**9, reader)
        gone = [
            gone_note(path, blob, reader)
            for path, blob in went.items()
            if not (path in deleted or _is_there(path, listing) or protection.protects(path))
        ]
        yield from likeliest(gone, name, stamp.size)


def likeliest(gone: list[GoneNote], protected: str, size: int) -> list[EarlierName]:
    """Guess which vanished notes were renamed to `protected`, a file of `size` bytes that the app must not read.

    The few nearest in size are chosen. Empty notes never count, and `IDENTITY_FILES` only if no other note is left.
    """
    notes = [note for note in gone if note.size]
    notes = [note for note in notes if note.path not in IDENTITY_FILES] or notes
    notes.sort(key=lambda note: max(note.size, size) / max(1, min(note.size, size)))
    return [EarlierName(note.path, protected, (note.blob,)) for note in notes[:_MAX_GUESSES]]


def _explains(note: GoneNote, old_size: int, new_size: int) -> bool:
    """Whether a protected file's change in size suggests that the vanished `note` replaced it or was appended to it."""
    return min(abs(new_size - note.size), abs(new_size - old_size - note.size)) < abs(new_size - old_size)


def _gone_around(saved: int, reader: LineReader) -> dict[str, str]:
    """Find the files that may have been deleted around the Unix time `saved`. Map each path to its last blob id."""
    present, went, since = dict[str, str](), dict[str, str](), inf
    for commit in reader.line:
        # A transcript shows only that a file went at some time after it.
        is_then = since <= saved and (saved <= commit.timestamp or commit.kind is RevisionKind.SEEN)
        came = {file.new for file in commit.files if not file.old}
        for file in commit.files:
            if file.new:
                present[file.path] = file.new
            elif present.pop(file.path, "") and is_then and file.old not in came:
                went[file.path] = file.old
        since = commit.timestamp
    return went | present if since <= saved else went


def _is_there(path: str, listing: Listing) -> bool:
    return path in listing.files or listing.is_unread(path)
