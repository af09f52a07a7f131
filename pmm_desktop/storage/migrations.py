"""The code that is needed only to read what an earlier release stored.

Each stored format has a version number, and data with a newer one is refused and left unchanged.

| Format                  | Version | Defined in               |
|-------------------------|---------|--------------------------|
| The vault's settings    | 1       | `files.settings`         |
| preferences.json        | 1       | `storage.preferences`    |
| vaults.json             | 1       | `storage.vaults`         |
| Snapshots               | 2       | `history.snapshots`      |
| Sessions                | 2       | `history.sessions.store` |
| The undo log            | 1       | `storage.undo_log`       |
| The journal of a write  | 1       | `repair.journal`         |
| Proposals               | 1       | `storage.proposals`      |
| The installed model     | 1       | `models.catalog`         |

A new field with a default value needs no migration. Nor does the index, a cache that is rebuilt whenever
`INDEX_VERSION` changes. tests/formats holds samples of what each format's first release wrote.

Two migrations need the upper layers, and so are elsewhere: `vault.erasing` erases the stores of release 1.0, which have
no record in vaults.json, and `repair.forgotten_text` handles text that was forgotten inside a word.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.storage.folder_mark import FolderMark, mark_of
from pmm_desktop.storage.preferences import LoadProfile

if TYPE_CHECKING:  # The watcher, which runs all day, imports this module and must not load SQLite.
    from sqlite3 import Connection

S = TypeVar("S", bound=Struct)
#: OpenClaw's load profile in release 1.0, which saved it in the preferences of a user who edited any limit.
RELEASED_PROFILE = LoadProfile(
    "OpenClaw",
    checked="",
    files=("AGENTS.md", "SOUL.md", "TOOLS.md", "IDENTITY.md", "USER.md", "HEARTBEAT.md", "BOOTSTRAP.md", "MEMORY.md"),
    recognised_by=("SOUL.md", "IDENTITY.md", "HEARTBEAT.md", "AGENTS.md", "USER.md", "TOOLS.md"),
    max_characters=20_000,
    total_characters=60_000,
    head_percent=75,
)


def default_behind(stored: LoadProfile, default: LoadProfile) -> LoadProfile:
    """Return the built-in load limits that the user started from, so that their edits in `stored` can be picked out.

    These are release 1.0's limits if `stored` came from that release, and otherwise `default`.
    """
    if stored.name == "Claude Code" and stored.max_bytes and not stored.max_characters:
        return replace(default, max_bytes=25_000, max_characters=0)  # Release 1.0 counted the index in bytes.
    return RELEASED_PROFILE if stored.recognised_by == RELEASED_PROFILE.recognised_by else default


def upgraded_manifest(manifest: S) -> S:
    """Upgrade the manifest of a vault's snapshots from version 1 to 2, which adds pack files.

    Version 1's loose objects stay valid, so only the number changes. Save it before writing any pack: a release that
    knows only version 1 must refuse the store, since it would not erase protected files from packs.
    """
    return replace(manifest, version=2)


def uri_of_unlisted_vault(path_in_manifest: str) -> str | None:
    """Convert the vault path that release 1.0 wrote in a snapshot manifest to a URI. None if it isn't absolute."""
    return Path(path_in_manifest).as_uri() if os.path.isabs(path_in_manifest) else None


def may_be_unmounted(folder: Path, mark: FolderMark | None) -> bool:
    """Guess whether a vault's disk is unmounted, for old vaults.json records that store no mount point.

    The guess is yes if `folder` is missing or no longer has the inode and creation time in `mark`.
    """
    return bool(mark) and mark_of(folder) != mark


def were_foreign_sessions_set_aside(db: "Connection") -> bool:
    """Return whether the migration that hides other folders' agent sessions has already run on this database."""
    return bool(db.execute("select 1 from state where name = 'homes checked'").fetchone())


def set_aside_foreign_sessions(db: "Connection", wrong_homes: set[str], sessions: set[str]) -> None:
    """Hide the agent `sessions` that an early release wrongly linked to this vault: they ran in other folders.

    Those folders are `wrong_homes`. Nothing is erased from the sessions, since the user was not asked. All transcripts
    will be read again. `history.sessions.wrong_homes` finds both arguments.
    """
    db.executemany("delete from home where home = ?", [(home,) for home in wrong_homes])
    db.executemany("replace into state values ('set aside ' || ?1, ?1)", [(session,) for session in sessions])
    db.execute("replace into state values ('homes checked', 'yes')")
    if wrong_homes:
        db.execute("delete from cursor")


def add_readings_to_sessions(db: "Connection") -> None:
    """Bring a session store from version 1 to 2, which records what the agent had just read from outside."""
    db.execute("begin immediate")
    if db.execute("pragma user_version").fetchone()[0] == 1:  # Another process may have been first.
        db.execute("alter table access add column after_reading")
        db.execute("pragma user_version = 2")
    db.commit()
