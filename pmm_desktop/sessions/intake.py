"""Take what is new in some folders of transcripts into a vault's store."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path, PurePath

from pmm_desktop.agents.tool_calls import Action, Call, Cause, Touch
from pmm_desktop.agents.transcript_reader import Transcript, TranscriptReader
from pmm_desktop.agents.transcripts import READERS
from pmm_desktop.parsing.text import display_name
from pmm_desktop.problems import Problem, Progress
from pmm_desktop.sessions.excerpts import LONGEST_REQUEST, LONGEST_TITLE, excerpt
from pmm_desktop.sessions.finding import READ_ERRORS, TranscriptFile, files_below, opened
from pmm_desktop.sessions.following import Cursor, Follower
from pmm_desktop.sessions.homes import Election, Homes, home_of
from pmm_desktop.sessions.model import Access
from pmm_desktop.sessions.store import Batch, SessionNews, SessionStore
from pmm_desktop.storage.index import digest
from pmm_desktop.vault.layout import Layout
from pmm_desktop.vault.working_tree import WorkingTree

_SECONDS_IN_A_SLICE, _SECONDS_IN_A_BATCH = 0.05, 1
_NOT_UNDERSTOOD = "It is not a transcript of Claude Code's or OpenClaw's, or their format has changed."
_MOST_NAMED = 20
#: Between the name of a database and that of a transcript in it.
_INSIDE = "\n"


class Intake:
    def __init__(
        self, store: SessionStore, layout: Layout, tree: WorkingTree, protects: Callable[[str], bool], rules: object
    ) -> None:
        """`rules` stands for all that `protects` goes by."""
        self._store, self._layout, self._tree, self._protects = store, layout, tree, protects
        self._rules = digest((rules, layout.is_code_project, home_of(layout.root)))
        self._batch, self._homes = Batch(), Homes(layout.root, (), ())
        self._election: Election | None = None
        self._cursors: dict[str, Cursor] = {}
        #: By file, why it could not be read.
        self._failures: dict[str, str] = {}

    def read(self, folders: Sequence[Path], *, were_named: bool) -> Generator[Progress, None, list[Problem]]:
        self._cursors, present = self._store.cursors(self._rules), set[str]()
        for folder in folders:
            files = {_name_of(file): file for file in files_below(folder)}
            present.update(files)
            fresh = [file for name, file in files.items() if self._cursors.get(name, Cursor()).stamp != file.stamp]
            if fresh:
                yield from self._read_folder(display_name(str(folder)), fresh, list(files.values()), were_named)
        below = tuple(display_name(str(folder)) for folder in folders)
        if expired := [n for n in self._cursors if n.startswith(below) and n.partition(_INSIDE)[0] not in present]:
            self._store.drop_cursors(expired)
        return self._problems(present)

    def _read_folder(
        self, folder: str, fresh: list[TranscriptFile], every: list[TranscriptFile], was_named: bool
    ) -> Iterator[Progress]:
        """Until some transcript in a folder is known to be about the vault, its reading is an election too."""
        known = self._store.homes()
        self._election = None if folder in dict(known) else Election(self._layout.root, self._tree)
        self._homes = Homes(self._layout.root, [home for _, home in known], self._tree.listing.files)
        yield from self._read_files(folder, fresh)
        if self._election and (winners := self._election.winners(was_named=was_named)):
            self._batch, self._election = Batch(), None
            self._store.drop_cursors([name for name in self._cursors if name.startswith(folder)])
            self._cursors = self._store.cursors(self._rules)
            self._homes = Homes(self._layout.root, winners, self._tree.listing.files)
            self._homes.met.update(winners)
            yield from self._read_files(folder, every)
        self._save(folder)

    def _read_files(self, folder: str, files: list[TranscriptFile]) -> Iterator[Progress]:
        paused = saved = time.monotonic()
        for done, file in enumerate(sorted(files, key=_reading_order)):
            for _ in self._read_file(file):
                if (now := time.monotonic()) > paused + _SECONDS_IN_A_SLICE:
                    yield Progress("Reading transcripts", done, len(files))
                    paused = time.monotonic()
                # An election that is cut short must find the same transcripts unread the next time.
                if now > saved + _SECONDS_IN_A_BATCH and not self._election:
                    self._save(folder)
                    saved = time.monotonic()

    def _read_file(self, file: TranscriptFile) -> Iterator[None]:
        """Yields after each of its transcripts."""
        name, reader = _name_of(file), file.database_reader
        try:
            with opened(file) as transcripts:
                for transcript in transcripts:
                    key = name + _INSIDE + transcript.name if reader else name
                    if (cursor := self._cursors.get(key, Cursor())).stamp != transcript.stamp:
                        self._batch.cursors[key] = self._read_transcript(transcript, cursor, reader)
                    yield
            if reader:
                self._batch.cursors[name] = Cursor(file.stamp)
        except FileNotFoundError:
            pass
        except READ_ERRORS as error:
            self._failures[name] = f"It can't be read ({getattr(error, 'strerror', None) or error})."

    def _read_transcript(self, transcript: Transcript, cursor: Cursor, kind: type[TranscriptReader] | None) -> Cursor:
        follower, accesses = Follower(transcript, cursor, kind), list[Access]()
        for reader, call in follower.calls():
            accesses += filter(None, (self._access(reader, call, touch) for touch in call.touches))
        if follower.reader and not self._election:
            self._batch.sessions += self._news(follower.reader, accesses)
            self._batch.accesses += accesses
        return follower.cursor

    def _access(self, reader: TranscriptReader, call: Call, touch: Touch) -> Access | None:
        if not (path := self._homes.path_of(touch.path)):
            if self._election:
                self._election.note(touch)
            return None
        self._election = None
        moved_to = self._homes.path_of(touch.moved_to)
        if touch.moved_to and self._protects(moved_to or PurePath(touch.moved_to).name):
            self._batch.sealed.append((path, call.done))
            return None
        # A word in a command may only look like a file's name.
        is_doubtful = touch.action is Action.SHELL and not touch.removes and path not in self._tree.documents
        if is_doubtful or not call.done or not self._may_keep(path):
            return None
        return Access(
            call=call.id,
            path=path,
            session=call.made_in or reader.session,
            action=touch.action,
            asked=call.asked or call.done,
            done=call.done,
            cause=call.request.cause,
            request=self._excerpt(call.request.text, LONGEST_REQUEST),
            effect=self._batch.add_effect(touch.effect, self._layout.redaction) if touch.effect else "",
            removes=touch.removes,
            moved_to=moved_to if moved_to and self._may_keep(moved_to) else "",
        )

    def _may_keep(self, path: str) -> bool:
        listing = self._tree.listing
        is_hidden = self._protects(path) or path in listing.protected or path.startswith(listing.environments)
        return self._layout.covers(path) and not is_hidden

    def _news(self, reader: TranscriptReader, accesses: list[Access]) -> Iterator[SessionNews]:
        """Of the transcript's own session, and of any that it has copies of calls from."""
        has_accesses = any(access.session == reader.session for access in accesses)
        has_person, has_schedule = Cause.PERSON in reader.causes, any(cause.is_automatic for cause in reader.causes)
        title = self._excerpt(reader.title, LONGEST_TITLE)
        if reader.start:
            yield SessionNews(reader.session, reader.start, title, has_person, has_schedule, has_accesses)
        for session, asked in {access.session: access.asked for access in reversed(accesses)}.items():
            yield SessionNews(session, asked, "", has_person=False, has_schedule=False, has_accesses=True)

    def _excerpt(self, text: str, most: int) -> str:
        return excerpt(self._layout.redaction.apply(text.encode()).decode(), most)

    def _save(self, folder: str) -> None:
        def look() -> dict[str, tuple[str, int]]:
            files = self._tree.listing.files
            return {
                path: (it.blob, files[path].stamp.modified_ns // 10**6) for path, it in self._tree.documents.items()
            }

        batch, self._batch = self._batch, Batch()
        if self._homes.met:
            self._store.add_homes(folder, self._homes.met)
        self._store.add(batch, look)
        self._cursors |= batch.cursors

    def _problems(self, present: set[str]) -> list[Problem]:
        unclear = (name.partition(_INSIDE)[0] for name, cursor in self._cursors.items() if not cursor.is_understood)
        reasons = sorted(({name: _NOT_UNDERSTOOD for name in unclear if name in present} | self._failures).items())
        problems = [Problem(f"{name} was skipped. {reason}") for name, reason in reasons[:_MOST_NAMED]]
        more = len(reasons) - _MOST_NAMED
        return problems + ([Problem(f"{more:,} more transcripts were skipped.")] if more > 0 else [])


def _name_of(file: TranscriptFile) -> str:
    return file.location if file.location.isascii() else display_name(file.location)


def _reading_order(file: TranscriptFile) -> tuple[bool, int, str]:
    """Subagents first, so that their session is known to matter when its title is met. Then originals before copies."""
    path = PurePath(file.location)
    return not any(reader.is_subagents(path) for reader in READERS), file.modified_ns, file.location
