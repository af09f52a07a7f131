"""Read one transcript from where the last reading stopped."""

import re
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress

import msgspec

from pmm_desktop.agents.tool_calls import Call
from pmm_desktop.agents.transcript_reader import Transcript, TranscriptReader
from pmm_desktop.agents.transcripts import READERS, reader_for
from pmm_desktop.history.sessions.model import Cursor

_BY_ID = {reader.id: reader for reader in READERS}
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
#: Matches an unpaired surrogate escape, which JavaScript writes when it cuts a long text in the middle of an emoji.
_SURROGATES = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
_NOT_A_RECORD = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class Follower:
    """Reads the new part of one transcript, starting at `cursor`, the position saved by the last reading.

    Once `calls` is exhausted, `cursor` is the new position to save, and `reader` is the transcript parser used.
    """

    def __init__(self, transcript: Transcript, cursor: Cursor, reader: type[TranscriptReader] | None) -> None:
        self.cursor = cursor
        self.reader: TranscriptReader | None = None
        self._transcript, self._kind = transcript, reader

    def calls(self) -> Iterator[tuple[str, Call]]:
        """Yield each new tool call that touched a file, with the id of its session."""
        goes_on = self._resume()
        was = self.cursor if goes_on else Cursor()
        understood, damaged, last, last_line = was.understood, was.damaged, was.last, b""
        for position, line in self._transcript.lines(was.last):
            if not (record := line.removeprefix(_BYTE_ORDER_MARK).strip()) or (goes_on and position == was.last):
                continue
            reader = self.reader = self.reader or (self._kind or reader_for(record))(self._transcript)
            try:
                calls = _take(reader, position, record)
            except _NOT_A_RECORD:
                if not line.endswith(b"\n"):  # The agent is still writing this line.
                    break
                calls, damaged = None, damaged + 1
            understood, last, last_line = understood + (calls is not None), position, line
            yield from ((reader.session, call) for call in calls or () if call.touches)
        self.cursor = Cursor(
            stamp=self._transcript.stamp,
            reader=self.reader.id if self.reader else "",
            last=last,
            checksum=zlib.crc32(last_line.strip()) if last_line else was.checksum,
            marks=self.reader.positions if self.reader else (),
            understood=understood,
            damaged=damaged,
            is_empty=was.is_empty and not last_line,
        )

    def _resume(self) -> bool:
        """Rebuild the transcript parser's state at the saved position, by replaying the records that it depends on.

        Return False if reading must start over: no usable position was saved, or the last line read has since changed.
        """
        cursor, kind = self.cursor, _BY_ID.get(self.cursor.reader)
        if not kind or cursor.is_empty or zlib.crc32(self._line_at(cursor.last).strip()) != cursor.checksum:
            return False
        self.reader = kind(self._transcript)
        for position in cursor.marks:
            with suppress(*_NOT_A_RECORD):
                _take(self.reader, position, self._line_at(position).removeprefix(_BYTE_ORDER_MARK))
        return True

    def _line_at(self, position: int) -> bytes:
        with closing(self._transcript.lines(position)) as lines:
            return next(lines, (position, b""))[1]


def _take(reader: TranscriptReader, position: int, record: bytes) -> list[Call] | None:
    try:
        return reader.take(position, record)
    except _NOT_A_RECORD:
        mended = _SURROGATES.sub(lambda found: found[1] or rb"\ufffd", record).decode(errors="replace").encode()
        if mended == record:
            raise
        return reader.take(position, mended)
