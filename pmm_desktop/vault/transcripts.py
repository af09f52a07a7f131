"""One vault's agent transcripts: where they are, whether they may be read, and which stored sessions may be shown."""

import time
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.files.layout import Layout
from pmm_desktop.files.protection import Protection
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.sessions.excerpts import masked_again
from pmm_desktop.history.sessions.model import KeptSessions, TranscriptStatus
from pmm_desktop.history.sessions.report import listed_sessions
from pmm_desktop.history.sessions.store import SessionStore
from pmm_desktop.problems import PmmError, Problem, Progress
from pmm_desktop.storage.folders import path_of
from pmm_desktop.storage.preferences import Preferences, VaultPreferences
from pmm_desktop.storage.vaults import VaultRecord
from pmm_desktop.text.decoding import display_name


class TranscriptChoice(Struct, frozen=True):
    #: A folder that is read whatever the preferences say.
    given: Path | None = None
    #: False to know nothing of any, nor of what was kept.
    are_used: bool = True


class Transcripts:
    def __init__(self, layout: Layout, tree: WorkingTree, record: VaultRecord, choice: TranscriptChoice) -> None:
        self.store = SessionStore(record.id)
        self.kept = KeptSessions()
        self.problems: list[Problem] = []
        self._layout, self._tree = layout, tree
        self._given, self._are_used = choice.given and choice.given.resolve(), choice.are_used
        self._earlier_names = {name.path for name in record.earlier_names}
        self._own, self._protection, self._looked_at = VaultPreferences(), Protection(layout.root), 0
        self._are_allowed = self._has_read = False

    @property
    def folders(self) -> list[Path]:
        """The folders in which the app looks for transcripts, or would look if the user allowed it."""
        if named := self._named:
            return [named]
        return [folder for folder in self._layout.agent.transcript_folders(self._layout.root) if folder.is_dir()]

    @property
    def are_read(self) -> bool:
        return self._are_used and bool(self._given or self._are_allowed)

    @property
    def edition(self) -> str:
        """A value that changes whenever the stored sessions do. No transcript is read to get it."""
        return (self.kept if self._has_read else self._showable()).edition

    def status(self, *, are_steps: bool) -> TranscriptStatus:
        return TranscriptStatus(
            folders=tuple(display_name(str(folder)) for folder in self.folders),
            are_read=self.are_read,
            sessions=len(listed_sessions(self.kept)),
            has_automatic=any(access.cause.is_automatic for access in self.kept.accesses),
            are_steps=are_steps,
        )

    def take_in(self, preferences: Preferences, protection: Protection) -> None:
        """Remember the vault's preferences and protected (secret) files from a new scan, and the time of that scan."""
        self._own, self._protection, self._looked_at = preferences.of(self._layout.root), protection, _now()
        self._are_allowed = preferences.reads_transcripts(self._layout.root)

    def read(self) -> Iterator[Progress]:
        problems, named = [], self._named
        try:
            if self.are_read or (self._are_used and self.store.exists):
                self.store.check_homes_once(self._wrong_homes)
            if self.are_read and named and not named.is_dir():
                problems.append(Problem(f"The folder of transcripts, {named}, is not there."))
            elif self.are_read:
                from pmm_desktop.history.sessions.intake import Intake  # Other vaults open sooner without the readers.

                rules = self._protection.names, sorted(self._earlier_names)
                intake = Intake(self.store, self._layout, self._tree, self._is_hidden, rules)
                problems += yield from intake.read(self.folders, were_named=bool(named))
            if any(map(self._protection.protects_exactly, _paths_in(self._stored()))):
                self.store.purge(self._protection.protects_exactly)
        except PmmError as error:
            problems.append(Problem(str(error)))
        self.kept, self.problems, self._has_read = self._showable(), problems, True

    def purge_hidden(self) -> None:
        self.store.purge(self._is_hidden)

    @property
    def _named(self) -> Path | None:
        return self._given or (path_of(self._own.transcript_folder) if self._own.transcript_folder else None)

    def _wrong_homes(self) -> tuple[set[str], set[str]]:
        from pmm_desktop.history.sessions.wrong_homes import wrong_homes  # It runs once, and imports the readers.

        return wrong_homes(self.store, self._layout.root)

    def _is_hidden(self, path: str) -> bool:
        return path in self._earlier_names or self._protection.protects(path)

    def _stored(self) -> KeptSessions:
        return self.store.kept() if self._are_used else KeptSessions()

    def _showable(self) -> KeptSessions:
        try:
            kept = _masked_by_todays_rules(self._stored())
        except PmmError:  # `read` reports it.
            return KeptSessions()
        hidden = {path for path in _paths_in(kept) if self._is_hidden(path) or not self._layout.covers(path)}
        # What was written since the look at the files is not in them yet, and would seem to be lost.
        too_new = range(self._looked_at + 1, _now() + 1)
        shown = [access for access in kept.accesses if access.path not in hidden and access.done not in too_new]
        if len(shown) == len(kept.accesses):
            return kept
        return replace(kept, edition=f"{kept.edition} {len(shown)}", accesses=shown)


def _masked_by_todays_rules(kept: KeptSessions) -> KeptSessions:
    """Mask credentials again in stored user prompts and session titles, since an older release may have missed some."""
    texts = {access.request for access in kept.accesses} | {session.title for session in kept.sessions.values()}
    if not (changed := {text: masked for text in texts if (masked := masked_again(text)) != text}):
        return kept
    sessions = {
        id_: replace(session, title=changed.get(session.title, session.title)) for id_, session in kept.sessions.items()
    }
    accesses = [
        replace(access, request=changed[access.request]) if access.request in changed else access
        for access in kept.accesses
    ]
    return replace(kept, sessions=sessions, accesses=accesses)


def _paths_in(kept: KeptSessions) -> set[str]:
    return {access.path for access in kept.accesses} | kept.first_look.keys()


def _now() -> int:
    return time.time_ns() // 10**6
