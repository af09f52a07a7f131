"""Turn a transcript's tool calls into `Access` records, masking or dropping private requests and titles first."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePath

from msgspec.structs import replace

from pmm_desktop.agents.shell_patterns import matcher
from pmm_desktop.agents.tool_calls import Action, Call, Cause, Touch
from pmm_desktop.agents.transcript_reader import TranscriptReader
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.sessions.excerpts import LONGEST_REQUEST, LONGEST_TITLE, excerpt
from pmm_desktop.history.sessions.model import Access
from pmm_desktop.history.sessions.store import Batch, SessionNews

_SEARCH_ACTIONS = (Action.SEARCH, Action.LIST)
_FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]+\.md\b", re.IGNORECASE)
#: A request is not kept if it names a protected file within this many characters of its start.
_SEARCHED_CHARACTERS = 2000


class Extractor:
    def __init__(self, layout: Layout, tree: WorkingTree, protects: Callable[[str], bool]) -> None:
        self.batch = Batch()
        self._layout, self._tree, self._protects = layout, tree, protects
        #: The accesses found so far in the transcript that is being read.
        self._accesses: list[Access] = []
        #: That transcript's requests that led to a protected file. They may quote the file, so they are not kept.
        self._private: list[str] = []

    def add(self, session: str, call: Call, path_of: Callable[[str], str]) -> None:
        """Record which vault files a tool call used, except files that the app must not or can't read.

        `path_of` makes a path relative to the vault, or returns "" if the path is outside.
        """
        direct = (touch for touch in call.touches if touch.action not in _SEARCH_ACTIONS and not touch.is_pattern)
        named = [path for touch in direct for path in (touch.path, touch.moved_to) if path]
        is_private = any(self._protects(path_of(path) or PurePath(path).name) for path in named)
        if is_private:
            self._private.append(call.request.text)
        for touch in call.touches:
            if (path := path_of(touch.path)) and is_private and touch.removes:
                self.batch.sealed.append((path, call.done))
            elif path and touch.is_pattern:
                for fitting in filter(matcher(path).match, self._tree.documents):
                    self._add(session, call, touch, fitting, "")
            elif path:
                self._add(session, call, touch, path, path_of(touch.moved_to))

    def _add(self, session: str, call: Call, touch: Touch, path: str, moved_to: str) -> None:
        # A word in a shell command may look like a file name without being one.
        is_doubtful = touch.action is Action.SHELL and not touch.removes and path not in self._tree.documents
        if is_doubtful or not call.done or not self._may_keep(path):
            return
        access = Access(
            call=call.id,
            path=path,
            session=call.made_in or session,
            action=touch.action,
            asked=call.asked or call.done,
            done=call.done,
            cause=call.request.cause,
            request=self._excerpt(call.request.text, LONGEST_REQUEST),
            effect=self.batch.add_effect(touch.effect, self._layout.redaction) if touch.effect else "",
            removes=touch.removes,
            moved_to=moved_to if moved_to and self._may_keep(moved_to) else "",
            after_reading=call.request.after_reading,
        )
        self._accesses.append(access)

    def end_transcript(self, reader: TranscriptReader) -> None:
        self.batch.sessions += self._sessions(reader)
        private = {self._excerpt(text, LONGEST_REQUEST) for text in self._private}
        for access in self._accesses:
            self.batch.accesses.append(replace(access, request="") if access.request in private else access)
        self._accesses, self._private = [], []

    def _sessions(self, reader: TranscriptReader) -> Iterator[SessionNews]:
        has_accesses = any(access.session == reader.session for access in self._accesses)
        has_person, has_schedule = Cause.PERSON in reader.causes, any(cause.is_automatic for cause in reader.causes)
        if reader.start:
            title = "" if reader.title in self._private else self._excerpt(reader.title, LONGEST_TITLE)
            yield SessionNews(reader.session, reader.start, title, has_person, has_schedule, has_accesses)
        for session, asked in {access.session: access.asked for access in reversed(self._accesses)}.items():
            yield SessionNews(session, asked, "", has_person=False, has_schedule=False, has_accesses=True)

    def _may_keep(self, path: str) -> bool:
        listing = self._tree.listing
        # Links are left out too, since one may lead to a protected file.
        is_unread = listing.is_unread(path) or path in listing.links or path.startswith(listing.environments)
        return self._layout.covers(path) and not is_unread and not self._protects(path)

    def _excerpt(self, text: str, most: int) -> str:
        if not text or any(map(self._protects, _FILE_NAME.findall(text[:_SEARCHED_CHARACTERS]))):
            return ""
        return excerpt(self._layout.redaction.apply(text.encode()).decode(), most)
