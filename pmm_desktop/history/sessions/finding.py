"""List the transcripts below a folder, and open them."""

import gzip
import os
import re
import sqlite3
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from pmm_desktop.agents.databases import read_only
from pmm_desktop.agents.transcript_reader import Transcript, TranscriptReader
from pmm_desktop.agents.transcripts import READERS
from pmm_desktop.storage.links import is_link
from pmm_desktop.storage.zstandard import zstd
from pmm_desktop.text.decoding import display_name

#: The errors that reading a transcript can raise if it is damaged, or is deleted meanwhile.
READ_ERRORS = (OSError, EOFError, zstd.ZstdError, sqlite3.Error, zlib.error)
#: Matches the names of live, archived and backed-up transcripts. A .trajectory.jsonl file has another format.
_JSONL = re.compile(r"(?<!\.trajectory)\.jsonl(?:\.(?:reset|deleted|bak)\b.*|\.zst|\.gz)?(?<!\.lock)$", re.IGNORECASE)
_DATABASES = {reader.database: reader for reader in READERS if reader.database}
_SKIPPED = frozenset({".git", "node_modules", "tool-results", "file-history", ".dreams"})
_OPENERS: dict[str, Callable[..., Any]] = {".zst": zstd.open, ".gz": gzip.open}
_MAX_LINE_BYTES = 64 * 2**20
_BUFFER_BYTES = 2**17


class TranscriptFile(Struct, frozen=True, gc=False):
    location: str
    #: The file's size and modification time, which change whenever its content does.
    stamp: str
    modified_ns: int

    @property
    def name(self) -> str:
        return name_of(self.location)

    @property
    def database_reader(self) -> type[TranscriptReader] | None:
        return _DATABASES.get(os.path.basename(self.location))


def name_of(location: str) -> str:
    return location if location.isascii() else display_name(location)


def files_below(folder: Path | str) -> Iterator[TranscriptFile]:
    """Yield the transcript files below a folder, outside `_SKIPPED` folders. No file is opened, no link followed."""
    children = []
    with suppress(OSError), os.scandir(folder) as listed:
        children = list(listed)
    for child in children:
        with suppress(OSError):
            if child.is_dir(follow_symlinks=False):
                yield from () if child.name in _SKIPPED or is_link(child) else files_below(child.path)
            elif (child.name in _DATABASES or _JSONL.search(child.name)) and child.is_file(follow_symlinks=False):
                status, log = child.stat(), _stamp_of_log(child.path) if child.name in _DATABASES else ""
                yield TranscriptFile(child.path, f"{status.st_size} {status.st_mtime_ns}{log}", status.st_mtime_ns)


@contextmanager
def opened(file: TranscriptFile) -> Iterator[Iterator[Transcript]]:
    """Open a file and give its transcripts: one for a JSONL file, many for a database. Raises one of `READ_ERRORS`."""
    if not (reader := file.database_reader):
        yield iter([Transcript(file.location, file.stamp, partial(_lines, file.location))])
        return
    with read_only(file.location, reader.tables) as query:
        yield reader.transcripts_in(query)


def _stamp_of_log(location: str) -> str:
    try:
        status = os.stat(f"{location}-wal")
    except OSError:
        return ""
    return f" {status.st_size} {status.st_mtime_ns}"


def _lines(location: str, start: int) -> Generator[tuple[int, bytes], None, None]:
    with _OPENERS.get(os.path.splitext(location)[1], partial(open, buffering=_BUFFER_BYTES))(location, "rb") as file:
        file.seek(start)
        while line := file.readline(_MAX_LINE_BYTES):
            yield start, line
            start += len(line)
