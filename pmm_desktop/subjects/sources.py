"""Gather the texts in which to look for subjects' names: paths, titles, headings, prose and commit messages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import Enum, auto

from msgspec import Struct

from pmm_desktop.agents.agent import REMEMBERED, Role, is_stock
from pmm_desktop.files.documents import Document
from pmm_desktop.files.journal import PROSE, is_in_file_list, is_in_summary
from pmm_desktop.history.work import Work
from pmm_desktop.text.dates import any_date
from pmm_desktop.text.labels import bold_lead
from pmm_desktop.text.markup import cells
from pmm_desktop.text.parsing.declared_names import page_name
from pmm_desktop.text.parsing.entry import Entry, Kind, LinkStyle
from pmm_desktop.text.parsing.front_matter import properties

#: Names are looked for in the journals of the latest so many days, and in so many commits.
_DAYS_READ = 365
_COMMITS_READ = 2000
#: The characters of running text that are read from all the journals, and from all the other notes.
_TEXT_BUDGET = 1_000_000
_MACHINE_TEXT = re.compile(r'\s*(["{}]|\W*(session (key|id)|source)\W*:)', re.IGNORECASE)
_SPEAKERS = ("user:", "assistant:")
#: In characters. Longer bold text is a sentence, and no name.
_LONGEST_LEAD = 60
_NAMING_PROPERTIES = ("project", "projects", "tags", "topic", "topics", "category")
#: The type that Claude Code puts before a note's name, and a serial number after a word, as in `draft2`.
_PADDING = re.compile(r"^(?:project|feedback|reference|user)[_-]|(?<=[^\W\d]{4})\d+\b")


class Setting(Enum):
    """Where a piece of text occurs in a vault: in a folder's name, a heading, body text, a commit message and so on."""

    FOLDER = auto()
    FILE_NAME = auto()
    #: The path or title of a skill or a template.
    STOCK = auto()
    #: A note's title, alias or tag.
    TITLE = auto()
    LOADED_HEADING = auto()
    LOADED_TEXT = auto()
    HEADING = auto()
    #: A journal's summary, the bold words that open an item, a row's first cell, or the name in a link.
    LEAD = auto()
    TEXT = auto()
    COMMIT = auto()
    #: A line that comes back word for word, as those of a template or a scheduled job do.
    REPEATED = auto()


class NameSource(Struct, frozen=True, gc=False):
    setting: Setting
    text: str
    #: The note or folder that the text is in or names, or a commit's id.
    origin: str
    day: str = ""


def passages_of(documents: Mapping[str, Document], work: list[Work]) -> Iterator[list[NameSource]]:
    """Yield batches of texts to look for subjects' names in: paths, titles, headings, prose and commit messages.

    Generated files and PMM's own are left out. Of a large vault's prose and commits, only a part is read.
    """
    notes = [note for note in documents.values() if note.role is not Role.GENERATED and not note.is_pmm]
    days = sorted({note.date for note in notes if note.date})[-_DAYS_READ:]
    journals = [note for note in notes if note.date and note.date >= days[0]]
    others = [note for note in notes if note.role in REMEMBERED and not note.date]
    yield [NameSource(_path_setting(path, Setting.FOLDER), name_in(path), path) for path in folders_of(notes)]
    yield [NameSource(Setting.COMMIT, done.message, done.id, done.day) for done in work[-_COMMITS_READ:]]
    for note in notes:
        yield list(_names(note))
    for group in (journals, others):
        share = _share_of_budget([note.size for note in group])
        for note in group:
            yield list(_body(note, note.size if note.role is Role.LOADED else share))


def folders_of(notes: list[Document]) -> dict[str, list[str]]:
    """Map each folder's path, with a closing slash, to the paths of the notes anywhere below it."""
    below = defaultdict(list)
    for note in notes:
        for slash in re.finditer("/", note.path):
            below[note.path[: slash.end()]].append(note.path)
    return below


def day_of(note: Document) -> str:
    """The ISO date of a daily journal, or else the first date in the note's path, or else ""."""
    return note.date or any_date(note.path)


def _names(note: Document) -> Iterator[NameSource]:
    day = day_of(note)
    yield NameSource(_path_setting(note.path, Setting.FILE_NAME), name_in(note.path[:-3]), note.path, day)
    if not note.date:
        for name in dict.fromkeys(filter(None, (note.names.title, *map(name_in, note.names.declared)))):
            yield NameSource(_path_setting(note.path, Setting.TITLE), name, note.path, day)


def _body(note: Document, characters: int) -> Iterator[NameSource]:
    is_loaded = note.role is Role.LOADED
    for entry in note.entries:
        day = note.date or entry.date
        if entry.kind is Kind.FRONT_MATTER:
            values = (value for key, value in properties(entry).items() if key.lower() in _NAMING_PROPERTIES)
            yield from (NameSource(Setting.TITLE, value, note.path, day) for value in values)
        elif entry.kind is Kind.HEADING:
            if (title := entry.headings[-1].title) != note.names.title or note.date:
                yield NameSource(Setting.LOADED_HEADING if is_loaded else Setting.HEADING, title, note.path, day)
        elif entry.offset < characters and entry.kind in PROSE and not is_in_file_list(entry):
            yield from (NameSource(setting, text, note.path, day) for setting, text in _lines(entry, is_loaded))


def _lines(entry: Entry, is_loaded: bool) -> Iterator[tuple[Setting, str]]:
    yield from ((Setting.LEAD, name_in(link.target)) for link in entry.links if link.style is LinkStyle.WIKI)
    if entry.kind is Kind.ROW:
        yield Setting.LEAD, cells(entry.text)[0]
    elif (lead := bold_lead(entry.text)) and len(lead.label) <= _LONGEST_LEAD:
        yield Setting.LEAD, lead.label
    is_summary = is_in_summary(entry) and "conversation" not in entry.section.lower()
    for line in entry.text.split("\n"):
        if not _MACHINE_TEXT.match(line):
            is_lead = is_summary and not line.startswith(_SPEAKERS)
            yield Setting.LOADED_TEXT if is_loaded else Setting.LEAD if is_lead else Setting.TEXT, line


def _share_of_budget(sizes: list[int]) -> int:
    """The most characters to read of any one note, so that notes of these sizes together fit in `_TEXT_BUDGET`."""
    left = _TEXT_BUDGET
    for read, size in enumerate(sorted(sizes)):
        if size > (share := left // (len(sizes) - read)):
            return share
        left -= size
    return _TEXT_BUDGET


def _path_setting(path: str, usual: Setting) -> Setting:
    return Setting.STOCK if is_stock(path) else usual


def name_in(path: str) -> str:
    """The possible subject name in a path that has no extension: `notes/project_kiln2` gives `kiln`."""
    return _PADDING.sub("", page_name(path.rstrip("/").rpartition("/")[2]))
