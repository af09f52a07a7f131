"""The working tree as parsed documents, kept up to date by reading only what changed."""

import hashlib
import time
from collections.abc import Iterator

from msgspec import Struct

from pmm_desktop.parsing.dialect import parse, to_text
from pmm_desktop.parsing.entry import Entry, Fault
from pmm_desktop.problems import Problem, Progress
from pmm_desktop.storage.cache import Cache, Shelf
from pmm_desktop.vault.journals import journal_date
from pmm_desktop.vault.layout import Layout
from pmm_desktop.vault.scan import File, Listing, read_bytes

#: File systems keep time as coarsely as this, so a file this fresh can change again and keep its stamp.
_COARSEST_CLOCK_NS = 2 * 10**9


class Document(Struct, frozen=True, array_like=True, gc=False):
    path: str
    dialect: str
    #: The id that git gives these bytes.
    blob: str
    size: int
    entries: list[Entry]
    #: The day, if it is a journal.
    date: str = ""
    problems: tuple[Problem, ...] = ()


class _Stamped(Struct, frozen=True, array_like=True, gc=False):
    stamp: tuple[int, int, int, int] | None
    document: Document


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000]


def is_settled(file: File) -> bool:
    """Whether any further change to the file is sure to change its stamp."""
    return abs(time.time_ns() - file.stamp[1]) > _COARSEST_CLOCK_NS


def read_document(path: str, data: bytes, dialect: str) -> Document:
    entries = parse(to_text(data), dialect)
    problems = [Problem(e.fact.reason, path, e.line) for e in entries if isinstance(e.fact, Fault)] if dialect else []
    try:
        data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problems.append(Problem("Not valid UTF-8, so some characters show as �. Save it as UTF-8.", path, line))
    return Document(path, dialect, blob_id(data), len(data), entries, journal_date(path), tuple(problems))


class WorkingTree:
    def __init__(self, layout: Layout, cache: Cache) -> None:
        #: In path order. A document stays the same object for as long as its file has the same bytes.
        self.documents: dict[str, Document] = {}
        self.listing = Listing()
        self._layout = layout
        self._shelf = Shelf(cache, "documents", _Stamped)
        self._known: dict[str, _Stamped] = {}
        self._unsaved: dict[str, _Stamped] = {}

    def update(self, listing: Listing) -> Iterator[Progress]:
        known = {}
        for index, (path, file) in enumerate(listing.files.items()):
            if index % 250 == 249:
                yield Progress("Reading files", index, len(listing.files))
            last = self._known.get(path) or self._shelf.get(path)
            if last and last.stamp == file.stamp:
                known[path] = last
            elif fresh := self._read(path, file, last, listing):
                known[path] = self._unsaved[path] = fresh
        self._known, self.listing = known, listing
        self.documents = {path: stamped.document for path, stamped in known.items()}

    def save(self) -> None:
        self._shelf.put(self._unsaved)
        self._shelf.keep_only(set(self._known))
        self._unsaved = {}

    def read(self, path: str) -> bytes | None:
        """The bytes on disk now. Only a listed file can be read, so never a protected one or one outside."""
        try:
            return read_bytes(self.listing.files[path]) if path in self.documents else None
        except OSError:
            return None

    def _read(self, path: str, file: File, last: _Stamped | None, listing: Listing) -> _Stamped | None:
        stamp = file.stamp if is_settled(file) else None
        try:
            data = read_bytes(file)
        except FileNotFoundError:
            return None
        except OSError as error:
            listing.refuse(path, f"Can't be read: {error.strerror}.")
            return None
        if is_binary(data):
            listing.refuse(path, "Not read: it is binary, or text in UTF-16. Save it as UTF-8.")
            return None
        if last and last.document.blob == blob_id(data):
            return _Stamped(stamp, last.document)
        return _Stamped(stamp, read_document(path, data, self._layout.dialect(path)))
