"""A revision: what one commit, snapshot or tool call, or the uncommitted work did to the vault's files."""

import time
import zlib
from datetime import date, timedelta
from enum import StrEnum

from msgspec import Struct

from pmm_desktop.text.parsing.identity import stable_id

WORKTREE = "worktree"
_EPOCH = date(1970, 1, 1)
#: A commit's clock can say anything, and a date ends with the year 9999.
_LAST_DAY = 2_900_000


class RevisionKind(StrEnum):
    COMMIT = "commit"
    SNAPSHOT = "snapshot"
    #: A tool call in a transcript made it.
    CALL = "session"
    #: A transcript, or the time that a file was saved, shows that it had been made by then.
    SEEN = "seen"


class FileChange(Struct, frozen=True, array_like=True, gc=False):
    path: str
    #: Blob ids; empty where the file does not exist.
    old: str
    new: str


class Commit(Struct, frozen=True, array_like=True, gc=False):
    """A commit or snapshot as git has it, or a step that was made from transcripts."""

    id: str
    parents: tuple[str, ...]
    timestamp: int
    #: The author's distance from UTC, in minutes.
    zone: int
    author: str
    subject: str
    #: The vault's files that differ from the first parent's, protected ones included.
    files: tuple[FileChange, ...] = ()
    kind: RevisionKind = RevisionKind.COMMIT
    #: For a snapshot that was written again: how the ids of its changes began at first, so that they stay the same.
    change_prefix: str = ""
    #: For a snapshot: a version was dropped, so a file that it doesn't change may be older in it than it was on disk.
    is_partial: bool = False

    @property
    def first_parent(self) -> str:
        """Empty if it has none."""
        return self.parents[0] if self.parents else ""


class Delta(Struct, frozen=True, array_like=True, gc=False):
    """From one version of a file to another. The entries that came and went are in the index, under `key`."""

    key: int
    path: str
    #: Blob ids; empty where the file does not exist.
    old: str
    new: str
    size: int
    #: How many entries came and went.
    activity: int
    #: Where dated entries were removed: the earliest date left in the file, and how many events or summaries are.
    oldest: str
    left: int
    #: The two differ only in how they were saved, such as their line ends.
    is_same_text: bool
    #: Whether any of the entries that came and went has a link or a fact.
    bears_on_graph: bool


class Revision(Struct, frozen=True, array_like=True, gc=False):
    id: str
    #: The revision that the deltas are measured from.
    base: str
    timestamp: int
    zone: int
    author: str
    message: str
    kind: RevisionKind = RevisionKind.COMMIT
    deltas: tuple[Delta, ...] = ()
    #: As in `Commit`.
    change_prefix: str = ""

    @property
    def day(self) -> str:
        """The author's local date."""
        days = (self.timestamp + self.zone * 60) // 86400
        return (_EPOCH + timedelta(days=min(max(days, 0), _LAST_DAY))).isoformat()

    @property
    def name(self) -> str:
        if self.id == WORKTREE:
            return "uncommitted"
        hours, minutes = divmod((self.timestamp // 60 + self.zone) % 1440, 60)
        return f"commit {self.id[:7]}" if self.is_in_git else f"{self.kind} at {hours:02}:{minutes:02}"

    @property
    def is_first_seen(self) -> bool:
        """Whether it only brings in files that were there before any transcript tells of them."""
        return self.kind is RevisionKind.SEEN and not any(delta.old for delta in self.deltas[:1])

    @property
    def is_in_git(self) -> bool:
        return self.kind is RevisionKind.COMMIT


def zone_at(timestamp: int) -> int:
    """This computer's, in minutes east of UTC."""
    return time.localtime(max(timestamp, 0)).tm_gmtoff // 60


def delta_key(path: str, old: str, new: str) -> int:
    """A file's keys have the same first bits, so that its rows lie together and few pages are written for them."""
    return (zlib.crc32(path.encode()) >> 17 << 48) + stable_id(f"{old} {new} {path}") % 2**48


def revision_of(commit: Commit, deltas: tuple[Delta, ...] = ()) -> Revision:
    base, prefix = commit.first_parent, commit.change_prefix
    return Revision(
        commit.id, base, commit.timestamp, commit.zone, commit.author, commit.subject, commit.kind, deltas, prefix
    )
