"""The types that describe a revision: what a commit, snapshot, tool call or uncommitted work did to a vault's files."""

import time
import zlib
from collections.abc import Callable
from datetime import date, timedelta
from enum import StrEnum

from msgspec import Struct

from pmm_desktop.text.parsing.identity import stable_id

WORKTREE = "worktree"
_EPOCH = date(1970, 1, 1)
#: The last day that is shown, counted from 1970. A commit can have any timestamp, but Python's dates end in 9999.
_LAST_DAY = 2_900_000


class RevisionKind(StrEnum):
    COMMIT = "commit"
    SNAPSHOT = "snapshot"
    #: A tool call in a transcript made the revision.
    CALL = "session"
    #: Nothing recorded the change, but a transcript or a file's modification time shows that it had happened by then.
    SEEN = "seen"


class FileChange(Struct, frozen=True, array_like=True, gc=False):
    path: str
    #: Blob ids; empty where the file does not exist.
    old: str
    new: str


#: A function that says whether the new version of a changed file may be read.
MayRead = Callable[[FileChange], bool]


class Commit(Struct, frozen=True, array_like=True, gc=False):
    """A git commit, a snapshot, or a pseudo-commit that was reconstructed from the agent's transcripts."""

    id: str
    parents: tuple[str, ...]
    timestamp: int
    #: The author's time zone, in minutes east of UTC.
    zone: int
    author: str
    subject: str
    #: The vault's files that differ from the first parent's, protected ones included.
    files: tuple[FileChange, ...] = ()
    kind: RevisionKind = RevisionKind.COMMIT
    #: For a snapshot that was rewritten: the original prefix of its changes' ids, kept so that those ids stay the same.
    change_prefix: str = ""
    #: For a snapshot: whether versions were dropped, so that some of its files may be older than they were on disk.
    is_partial: bool = False

    @property
    def first_parent(self) -> str:
        """The id of the first parent, or "" for a root commit."""
        return self.parents[0] if self.parents else ""


class Delta(Struct, frozen=True, array_like=True, gc=False):
    """A summary of the diff between two versions of a file. Its added and removed entries are stored under `key`."""

    key: int
    path: str
    #: Blob ids; empty where the file does not exist.
    old: str
    new: str
    size: int
    #: How many entries were added or removed.
    activity: int
    #: Set only if dated entries were removed: the earliest date left in the file, and the events and sections left.
    oldest: str
    left: int
    #: Whether the two versions differ only in how they were saved, such as in their line ends.
    is_same_text: bool
    #: Whether any added or removed entry has a link or a fact.
    bears_on_graph: bool


class Revision(Struct, frozen=True, array_like=True, gc=False):
    id: str
    #: The id of the revision that the deltas are measured from.
    base: str
    timestamp: int
    zone: int
    author: str
    message: str
    kind: RevisionKind = RevisionKind.COMMIT
    deltas: tuple[Delta, ...] = ()
    #: See `Commit.change_prefix`.
    change_prefix: str = ""

    @property
    def day(self) -> str:
        """The revision's date in its author's time zone, as YYYY-MM-DD."""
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
        """Whether this revision stands for files that were found to exist already, with no record of their creation."""
        return self.kind is RevisionKind.SEEN and not any(delta.old for delta in self.deltas[:1])

    @property
    def is_in_git(self) -> bool:
        return self.kind is RevisionKind.COMMIT


def zone_at(timestamp: int) -> int:
    """Return this computer's time zone at `timestamp`, in minutes east of UTC."""
    return time.localtime(max(timestamp, 0)).tm_gmtoff // 60


def delta_key(path: str, old: str, new: str) -> int:
    """Return the database key of a file's diff. One file's keys are close together, so SQLite stores them nearby."""
    return (zlib.crc32(path.encode()) >> 17 << 48) + stable_id(f"{old} {new} {path}") % 2**48


def revision_of(commit: Commit, deltas: tuple[Delta, ...] = ()) -> Revision:
    base, prefix = commit.first_parent, commit.change_prefix
    return Revision(
        commit.id, base, commit.timestamp, commit.zone, commit.author, commit.subject, commit.kind, deltas, prefix
    )
