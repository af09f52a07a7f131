"""A revision: the entries that one commit, one snapshot or the uncommitted work added and removed."""

from datetime import date, timedelta

from msgspec import Struct

from pmm_desktop.parsing.entry import Entry

WORKTREE = "worktree"
_EPOCH = date(1970, 1, 1)


class Delta(Struct, frozen=True, array_like=True, gc=False):
    path: str
    #: Blob ids; empty where the file does not exist.
    old: str
    new: str
    size: int
    #: With their lines in the new version, and in the old one.
    added: list[Entry]
    removed: list[Entry]
    #: The earliest date left in the file, where dated entries were removed.
    oldest: str = ""


def oldest_date(left: list[Entry], removed: list[Entry]) -> str:
    return min((entry.date for entry in left if entry.date), default="") if any(e.date for e in removed) else ""


class Revision(Struct, frozen=True, array_like=True, gc=False):
    id: str
    #: The revision that the deltas are measured from.
    base: str
    timestamp: int
    #: The author's distance from UTC, in minutes.
    zone: int
    author: str
    message: str
    is_snapshot: bool = False
    deltas: tuple[Delta, ...] = ()
    #: Files that changed but whose content is not to be had. They stay as they last were.
    unread: tuple[str, ...] = ()

    @property
    def day(self) -> str:
        """The author's local date."""
        days = (self.timestamp + self.zone * 60) // 86400
        return (_EPOCH + timedelta(days=min(max(days, 0), 2_900_000))).isoformat()

    @property
    def name(self) -> str:
        if self.id == WORKTREE:
            return "uncommitted"
        hours, minutes = divmod((self.timestamp // 60 + self.zone) % 1440, 60)
        return f"snapshot at {hours:02}:{minutes:02}" if self.is_snapshot else f"commit {self.id[:7]}"
