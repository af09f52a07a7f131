"""Read a vault's files and parse them into documents."""

import hashlib
from collections.abc import Callable, Mapping

from msgspec import Struct
from msgspec.msgpack import Decoder
from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.scan import File, Stamp, read_bytes
from pmm_desktop.problems import Problem
from pmm_desktop.storage.index import pack
from pmm_desktop.storage.redaction import Redaction
from pmm_desktop.text.decoding import from_utf16, is_pointer, readable, to_text
from pmm_desktop.text.parsing.declared_names import Names, names_of
from pmm_desktop.text.parsing.entry import PMM_DIALECTS, Dialect, Entry, Fault
from pmm_desktop.text.parsing.parser import parse

ENTRIES = Decoder(list[Entry])


class Document(Struct, frozen=True, gc=False):
    path: str
    dialect: Dialect
    role: Role
    #: The id that git gives the file's bytes.
    blob: str
    size: int
    #: The ISO date of a journal. Empty for any other file.
    date: str
    names: Names
    #: Loads the entries, given the path and the blob id. They stay in the index until they are asked for.
    read_entries: Callable[[str, str], list[Entry]]

    @property
    def is_pmm(self) -> bool:
        return self.dialect in PMM_DIALECTS

    @property
    def entries(self) -> list[Entry]:
        return self.read_entries(self.path, self.blob)


class FileState(Struct, frozen=True, array_like=True, gc=False):
    """A file's size, timestamps, git blob id and parsing results, as of the last time that it was read."""

    stamp: Stamp
    #: Whether the stamp could be trusted then.
    was_settled: bool
    blob: str
    size: int
    names: Names
    problems: tuple[Problem, ...]


class FileToRead(Struct, frozen=True, gc=False):
    path: str
    file: File
    dialect: Dialect
    last: FileState | None
    redaction: Redaction


class FileRead(Struct, frozen=True, gc=False):
    path: str
    #: None if the file is gone or can't be read.
    state: FileState | None = None
    #: None unless the file's bytes have changed.
    packed_entries: bytes | None = None
    refusal: str = ""


def make_document(
    layout: Layout, path: str, blob: str, size: int, names: Names, read_entries: Callable[[str, str], list[Entry]]
) -> Document:
    role = layout.role(path)
    date = layout.journal_date(path) if role is Role.JOURNAL else ""
    return Document(path, layout.agent.dialect(path), role, blob, size, date, replace(names, day=date), read_entries)


def names_by_path(documents: Mapping[str, Document]) -> dict[str, Names]:
    """Return the names by which links can refer to each document (aliases, title and date), by path."""
    return {path: document.names for path, document in documents.items()}


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def read_files(files: list[FileToRead]) -> list[FileRead]:
    """Read and parse a batch of files. This may run in a worker process."""
    return [_read_file(wanted) for wanted in files]


def _read_file(wanted: FileToRead) -> FileRead:
    path, stamp, last = wanted.path, wanted.file.stamp, wanted.last
    is_settled = stamp.is_settled
    try:
        data = read_bytes(wanted.file.location)
    except FileNotFoundError:
        return FileRead(path)
    except OSError as error:
        return FileRead(path, refusal=f"Can't be read: {error.strerror}.")
    if is_pointer(data):
        refusal = "Not read: it only points to text that Git LFS, git-annex or git-crypt keeps. Fetch or unlock that."
        return FileRead(path, refusal=refusal)
    blob = blob_id(data)
    if last and last.blob == blob:
        return FileRead(path, FileState(stamp, is_settled, blob, len(data), last.names, last.problems))
    entries = parse(to_text(wanted.redaction.apply(readable(data))), wanted.dialect)
    faults = (Problem(entry.fact.reason, path, entry.line) for entry in entries if isinstance(entry.fact, Fault))
    problems = (*faults, *filter(None, [_encoding_problem(path, data)]))
    return FileRead(path, FileState(stamp, is_settled, blob, len(data), names_of(entries), problems), pack(entries))


def _encoding_problem(path: str, data: bytes) -> Problem | None:
    if data and not readable(data):
        return Problem("It holds zeros or other binary data, and no text.", path, 1, is_damage=True)
    if from_utf16(data) != data:
        return Problem("It is in UTF-16, which agents misread. Save it as UTF-8.", path, 1, is_damage=True)
    at, cause = data.find(b"\0"), "Part of it is in UTF-16, or is no text, and may be misread"
    if at < 0:
        try:
            data.decode()
            return None
        except UnicodeDecodeError as error:
            at, cause = error.start, "Not valid UTF-8, so some characters show as �"
    return Problem(f"{cause}. Save it as UTF-8.", path, data.count(b"\n", 0, at) + 1, is_damage=True)
