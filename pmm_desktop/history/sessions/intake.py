"""Read the new parts of the transcripts in some folders, and add them to a vault's session store."""

import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from pmm_desktop.agents import BY_ID
from pmm_desktop.agents.transcript_reader import Transcript
from pmm_desktop.agents.transcripts import READERS
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.sessions.extraction import Extractor
from pmm_desktop.history.sessions.finding import READ_ERRORS, TranscriptFile, files_below, name_of, opened
from pmm_desktop.history.sessions.following import Follower
from pmm_desktop.history.sessions.home_search import HomeSearch
from pmm_desktop.history.sessions.homes import Homes, home_of
from pmm_desktop.history.sessions.model import Cursor, FileAsFound
from pmm_desktop.history.sessions.store import Batch, SessionStore
from pmm_desktop.problems import Problem, Progress
from pmm_desktop.storage.folder_mark import mark_of
from pmm_desktop.storage.index import digest

_SECONDS_IN_A_SLICE = 0.05
_SECONDS_IN_A_BATCH = 1
_AGENT_NAMES = " or ".join(sorted(f"{BY_ID[reader.id].name}'s" for reader in READERS))
_NOT_UNDERSTOOD = f"It is not a transcript of {_AGENT_NAMES}, or their format has changed."
_MAX_LISTED_PROBLEMS = 20
#: Separates a database's file name from the name of a transcript inside it.
_NAME_SEPARATOR = "\n"
_UNREAD = Cursor()
#: Raise this when the readers learn to find more in a transcript, so that all transcripts are read again.
_READERS_VERSION = 3


class Intake:
    """One pass over the new parts of a vault's transcripts. Create a new `Intake` for each pass."""

    def __init__(
        self, store: SessionStore, layout: Layout, tree: WorkingTree, protects: Callable[[str], bool], rules: object
    ) -> None:
        """Prepare to read transcripts into `store`. `protects(path)` is true for a file that the app must not read.

        `rules` holds the settings that `protects` depends on. If they have changed, every transcript is reread in full.
        """
        self._store, self._root, self._tree = store, layout.root, tree
        self._cursors = store.cursors(digest((rules, layout.is_code_project, home_of(layout.root), _READERS_VERSION)))
        self._extractor, self._homes = Extractor(layout, tree, protects), Homes(layout.root, (), ())
        #: The search for the vault's homes. It runs while a folder is read, until some transcript uses the vault.
        self._search: HomeSearch | None = None
        #: By transcript name, the session of each transcript that the search has read from its start.
        self._searched: dict[str, str] = {}
        #: By file name, the reason why the file could not be read.
        self._failures: dict[str, str] = {}

    def read(self, folders: Sequence[Path], *, were_named: bool) -> Generator[Progress, None, list[Problem]]:
        present = set[str]()
        for folder in folders:
            files = list(files_below(folder))
            present.update(file.name for file in files)
            if self._changed(files):
                yield from self._read_folder(folder, files, was_named=were_named)
        below = tuple(name_of(str(folder)) for folder in folders)
        missing = (name for name in self._cursors.keys() - present if name.startswith(below))
        if expired := [name for name in missing if _file(name) not in present]:
            self._store.drop_cursors(expired)
        return self._problems(present)

    def _changed(self, files: list[TranscriptFile]) -> list[TranscriptFile]:
        return [file for file in files if self._cursors.get(file.name, _UNREAD).stamp != file.stamp]

    def _read_folder(self, place: Path, files: list[TranscriptFile], *, was_named: bool) -> Iterator[Progress]:
        folder, known = name_of(str(place)), self._store.homes()
        self._search = search = None if folder in dict(known) else HomeSearch(self._root, self._tree)
        self._homes = Homes(self._root, [home for _, home in known], self._tree.listing.files)
        yield from self._read_files(folder, self._changed(files))
        if search and self._search and (homes := search.likely_homes(place, was_named=was_named)):
            self._search, self._homes = None, Homes(self._root, homes, self._tree.listing.files)
            self._homes.met.update(homes)
            unrelated = self._unrelated(search.transcripts_in(homes))
            again = [name for name in self._cursors.keys() - unrelated if name.startswith(folder)]
            self._store.drop_cursors(again)
            for name in again:
                del self._cursors[name]
            self._extractor.batch = Batch(cursors=dict(self._cursors))
            yield from self._read_files(folder, self._changed(files))
        self._save(folder)

    def _unrelated(self, related: set[str]) -> set[str]:
        """Return the names of the transcripts that need no rereading, given those that used the vault (`related`)."""
        sessions = {self._searched.get(name) for name in related}
        # A related session's main transcript is read again too, for the title that a subagent's transcript lacks.
        siblings = (name for name, session in self._searched.items() if session in sessions)
        return self._searched.keys() - related - {name for name in siblings if not _is_subagent_transcript(name)}

    def _read_files(self, folder: str, files: list[TranscriptFile]) -> Iterator[Progress]:
        paused = saved = time.monotonic()
        for done, file in enumerate(sorted(files, key=_reading_order)):
            for _ in self._read_file(file):
                if (now := time.monotonic()) > paused + _SECONDS_IN_A_SLICE:
                    yield Progress("Reading transcripts", done, len(files))
                    paused = time.monotonic()
                # Save nothing during a search for homes: after an interruption it must read the same transcripts.
                if now > saved + _SECONDS_IN_A_BATCH and not self._search:
                    self._save(folder)
                    saved = time.monotonic()

    def _read_file(self, file: TranscriptFile) -> Iterator[None]:
        """Read the transcripts in one file, yielding after each so that the caller can report progress and save."""
        with self._noting_failure(file), opened(file) as transcripts:
            for transcript in transcripts:
                name = file.name + _NAME_SEPARATOR + transcript.name if file.database_reader else file.name
                if self._cursors.get(name, _UNREAD).stamp != transcript.stamp:
                    with self._noting_failure(file):
                        self._read_transcript(name, replace(transcript, location=file.location), file)
                yield
            if file.database_reader and file.name not in self._failures:
                self._cursors[file.name] = self._extractor.batch.cursors[file.name] = Cursor(file.stamp)

    @contextmanager
    def _noting_failure(self, file: TranscriptFile) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            pass
        except READ_ERRORS as error:
            self._failures[file.name] = f"It can't be read ({getattr(error, 'strerror', None) or error})."

    def _read_transcript(self, name: str, transcript: Transcript, file: TranscriptFile) -> None:
        follower = Follower(transcript, self._cursors.get(name, _UNREAD), file.database_reader)
        try:
            for session, call in follower.calls():
                # A call with local paths doesn't show by which path the agent knew the vault, so the search goes on.
                is_for_search = self._search and call.has_local_paths
                if not is_for_search and any(self._homes.path_of(touch.path) for touch in call.touches):
                    self._search = None
                    self._extractor.add(session, call, self._homes.path_of)
                elif self._search:
                    for touch in call.touches:
                        self._search.note(touch, name)
        finally:  # The calls that were read before a damaged part of the file are kept.
            if follower.reader and not self._search:
                self._extractor.end_transcript(follower.reader)
        if self._search and name not in self._cursors:
            self._searched[name] = follower.reader.session if follower.reader else ""
        self._cursors[name] = self._extractor.batch.cursors[name] = follower.cursor

    def _save(self, folder: str) -> None:
        batch, self._extractor.batch = self._extractor.batch, Batch()
        if self._homes.met:
            self._store.add_homes(folder, self._homes.met)
        self._store.add(batch, self._current_files)

    def _current_files(self) -> dict[str, FileAsFound]:
        files, documents = self._tree.listing.files, self._tree.documents
        return {
            path: FileAsFound(document.blob, files[path].stamp.modified_ns // 10**6)
            for path, document in documents.items()
        }

    def _problems(self, present: set[str]) -> list[Problem]:
        unclear = {_file(name) for name, cursor in self._cursors.items() if not cursor.is_understood} & present
        reasons = sorted((dict.fromkeys(unclear, _NOT_UNDERSTOOD) | self._failures).items())
        problems = [Problem(f"{name} was skipped. {reason}") for name, reason in reasons[:_MAX_LISTED_PROBLEMS]]
        more = len(reasons) - _MAX_LISTED_PROBLEMS
        return problems + ([Problem(f"{more:,} more transcripts were skipped.")] if more > 0 else [])


def _file(name: str) -> str:
    return name.partition(_NAME_SEPARATOR)[0]


def _reading_order(file: TranscriptFile) -> tuple[bool, int, str]:
    """Return the sort key for reading transcript files: subagents' transcripts first, then the rest by creation time.

    A main transcript has its session's title, which is kept only if the session is already known to have used the
    vault, perhaps through a subagent. Sorting by creation time puts an original transcript before its copies.
    """
    if _is_subagent_transcript(file.location):
        return False, file.modified_ns, file.location
    mark = mark_of(Path(file.location))
    return True, (mark and mark.birth_ns) or file.modified_ns, file.location


def _is_subagent_transcript(name: str) -> bool:
    return any(reader.is_subagents(os.path.basename(name)) for reader in READERS)
