"""All that is ever kept of a conversation passes through here."""

from collections.abc import Callable, Iterator
from pathlib import PurePath

from pmm_desktop.agents.tool_calls import Action, Call, Cause, Touch
from pmm_desktop.agents.transcript_reader import TranscriptReader
from pmm_desktop.sessions.excerpts import LONGEST_REQUEST, LONGEST_TITLE, excerpt
from pmm_desktop.sessions.model import Access
from pmm_desktop.sessions.store import Batch, SessionNews
from pmm_desktop.vault.layout import Layout
from pmm_desktop.vault.working_tree import WorkingTree


class Extractor:
    def __init__(self, layout: Layout, tree: WorkingTree, protects: Callable[[str], bool]) -> None:
        self.batch = Batch()
        self._layout, self._tree, self._protects = layout, tree, protects
        #: Those of the transcript that is being read.
        self._accesses: list[Access] = []

    def add(self, session: str, call: Call, touch: Touch, path: str, moved_to: str) -> None:
        """The two paths are the touch's, from the vault's root."""
        if touch.moved_to and self._protects(moved_to or PurePath(touch.moved_to).name):
            self.batch.sealed.append((path, call.done))
            return
        # A word in a command may only look like a file's name.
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
        )
        self._accesses.append(access)

    def end_transcript(self, reader: TranscriptReader) -> None:
        self.batch.sessions += self._sessions(reader)
        self.batch.accesses += self._accesses
        self._accesses = []

    def _sessions(self, reader: TranscriptReader) -> Iterator[SessionNews]:
        """The transcript's own, and any that it has copies of calls from."""
        has_accesses = any(access.session == reader.session for access in self._accesses)
        has_person, has_schedule = Cause.PERSON in reader.causes, any(cause.is_automatic for cause in reader.causes)
        if reader.start:
            title = self._excerpt(reader.title, LONGEST_TITLE)
            yield SessionNews(reader.session, reader.start, title, has_person, has_schedule, has_accesses)
        for session, asked in {access.session: access.asked for access in reversed(self._accesses)}.items():
            yield SessionNews(session, asked, "", has_person=False, has_schedule=False, has_accesses=True)

    def _may_keep(self, path: str) -> bool:
        listing = self._tree.listing
        # A link may lead to a protected file.
        is_unread = listing.is_unread(path) or path in listing.links or path.startswith(listing.environments)
        return self._layout.covers(path) and not is_unread and not self._protects(path)

    def _excerpt(self, text: str, most: int) -> str:
        return excerpt(self._layout.redaction.apply(text.encode()).decode(), most) if text else ""
