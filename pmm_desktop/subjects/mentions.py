"""Find which subjects one note mentions, and where: in its path, its title or its text."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator

from msgspec import Struct

from pmm_desktop.agents.agent import REMEMBERED
from pmm_desktop.files.documents import Document
from pmm_desktop.files.journal import is_in_summary
from pmm_desktop.problems import Progress
from pmm_desktop.subjects.common_words import kind_called
from pmm_desktop.subjects.matcher import Matcher
from pmm_desktop.subjects.model import WORKING, SubjectKind
from pmm_desktop.subjects.sources import day_of, name_in
from pmm_desktop.text.parsing.entry import SCAFFOLDING, Entry, Kind

#: A mention in a heading or in a journal's summary counts for this many.
_PROMINENT = 3
#: A document or a skill shows what it is about in its first so many characters.
_OPENING = 6000
#: A section that names more subjects than this is a list of them, and says nothing of which belong together.
_MOST_TOGETHER = 8
_PLACES_KEPT = 12
_ENTRIES_IN_A_SLICE = 500


class Mentions(Struct, frozen=True):
    """Where one note mentions subjects. Every subject is given by its id."""

    #: The subjects that each of the note's folders is named after, outermost first.
    in_folders: list[list[str]]
    #: The subjects that the folder or file directly below one such as `projects/` is named after.
    filed_as: list[str]
    in_file_name: list[str]
    in_title: list[str]
    in_text: Counter[str]
    #: For each subject, the positions of the first few entries that name it.
    places: dict[str, list[int]]
    #: By day. Only the agent's own memory and the names of dated files give days.
    on_days: dict[str, Counter[str]]
    #: The subjects of each section that has several.
    together: list[set[str]]


def mentions_in(note: Document, matcher: Matcher) -> Generator[Progress, None, Mentions]:
    *folders, stem = note.path[:-3].split("/")
    in_file_name = matcher.find(name_in(stem))
    in_title = matcher.find(" | ".join((note.names.title, *note.names.declared)))
    in_text, on_days = Counter[str](), dict[str, Counter[str]]()
    if day := day_of(note):
        on_days[day] = Counter(in_file_name * _PROMINENT)
    sections: dict[str, set[str]] = {}
    is_remembered = note.role in REMEMBERED
    places = defaultdict[str, list[int]](list)
    for at, entry in searched_entries(note):
        if at % _ENTRIES_IN_A_SLICE == 0:
            yield WORKING
        if found := matcher.find(entry.text):
            for id_ in dict.fromkeys(found):
                places[id_] += [at] if len(places[id_]) < _PLACES_KEPT else []
            counted = found * _PROMINENT if entry.kind is Kind.HEADING or is_in_summary(entry) else found
            in_text.update(counted)
            sections.setdefault(str(entry.line) if note.is_pmm else entry.section, set()).update(found)
            if is_remembered and (day := note.date or entry.date):
                on_days.setdefault(day, Counter()).update(counted)
    together = [ids for ids in sections.values() if 1 < len(ids) <= _MOST_TOGETHER]
    in_folders = [matcher.find(name_in(folder)) for folder in folders]
    below = zip(folders, [*in_folders[1:], in_file_name], strict=False)
    filed_as = next((ids for folder, ids in below if kind_called(folder) is SubjectKind.PROJECT), [])
    return Mentions(in_folders, filed_as, in_file_name, in_title, in_text, places, on_days, together)


def searched_entries(note: Document) -> Iterator[tuple[int, Entry]]:
    """Yield (index, entry) for each of a note's entries that is searched for subjects (projects, people and so on).

    Templates and horizontal rules are skipped. In skills, documents and generated files, only the start is searched.
    """
    is_remembered = note.role in REMEMBERED
    for at, entry in enumerate(note.entries):
        if entry.kind not in SCAFFOLDING and (is_remembered or entry.offset < _OPENING):
            yield at, entry
