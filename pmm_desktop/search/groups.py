"""Prepare the entries of one file or revision for the text index."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from msgspec import Struct

from pmm_desktop.search.passages import leads_in, passages_in
from pmm_desktop.storage.index import pack
from pmm_desktop.text.parsing.entry import SCAFFOLDING, Entry
from pmm_desktop.text.words import flat, spaced, written_words

#: Separates the entries in a group's `flat` text.
SEPARATOR = "\0"
#: No more of a lead-in than this counts as the context of what follows it.
LONGEST_LEAD = 300


class Origin(Struct, frozen=True, gc=False):
    """Where some indexed entries come from: a current file, a past revision of a file, or a commit message."""

    #: Empty for a commit message.
    path: str
    #: The date for entries that have none of their own.
    date: str = ""
    revision: str = ""
    timestamp: int = 0
    #: The value of its `RevisionKind`.
    revision_kind: str = "commit"
    #: The names of the file: the end of its path, and the names that it declares.
    names: str = ""
    #: A date in the path of a file that is no journal. It counts in ranking, but is not given as an entry's date.
    hinted_date: str = ""

    def day_of(self, entry: Entry) -> str:
        return entry.date or self.date or self.hinted_date


class EntryGroup(Struct, frozen=True, gc=False):
    """The indexed entries of one file or revision: their number, their dates and their division into passages."""

    key: str
    origin: Origin
    size: int
    #: The earliest and latest dates of the entries, or empty if none has a date.
    earliest: str
    latest: str
    #: The position of each passage's first entry, as unsigned integers.
    packed_starts: bytes

    @property
    def starts(self) -> memoryview:
        return memoryview(self.packed_starts).cast("I")

    def passage_at(self, position: int) -> range:
        starts = self.starts
        after = bisect_right(starts, position)
        return range(starts[after - 1], starts[after] if after < len(starts) else self.size)


#: The groups to index: a function that makes each, by a key that changes whenever the group's entries do.
Wanted = Mapping[str, Callable[[], tuple[Origin, list[Entry]]]]


#: A passage's position in its group; its text; its file's names, headings and lead-in; and its day, as in 20260316.
IndexedPassage = tuple[int, str, str, str]


class Prepared(Struct, frozen=True, gc=False):
    """The entries of one file or revision, converted to the form that the text index stores."""

    group: EntryGroup
    flat_text: str
    passages: list[IndexedPassage]
    #: Each packed entry, with the distance back to its lead-in.
    entries: list[tuple[bytes, int]]
    words: set[str]


def names_in(path: str) -> str:
    """A file's name and its folder's name, to search by. A folder that is just called "memory" is left out."""
    return " ".join(part for part in path[:-3].split("/")[-2:] if part.lower() != "memory" or "/" not in path)


def prepare(key: str, origin: Origin, entries: list[Entry]) -> Prepared:
    dates = {entry.date or origin.date for entry in entries} - {""}
    text = SEPARATOR.join("" if e.kind in SCAFFOLDING else e.text.replace(SEPARATOR, " ") for e in entries)
    # What a revision removed comes from all over its file, so there no entry leads to the next.
    leads = [0] * len(entries) if origin.revision else leads_in(entries)
    starts = array("I", (passage.start for passage in passages_in(entries))).tobytes()
    group = EntryGroup(key, origin, len(entries), min(dates, default=""), max(dates, default=""), starts)
    flat_text, packed = flat(text), list(zip(map(pack, entries), leads, strict=True))
    passages = list(indexed_passages(group, flat_text, lambda at: (entries[at], leads[at])))
    return Prepared(group, flat_text, passages, packed, written_words(f"{origin.names} {text}"))


def indexed_passages(
    group: EntryGroup, flat_text: str, entry_and_lead: Callable[[int], tuple[Entry, int]]
) -> Iterator[IndexedPassage]:
    texts, names = flat_text.split(SEPARATOR), spaced(group.origin.names)
    for passage in map(group.passage_at, group.starts):
        last, lead = entry_and_lead(passage[-1])[0], entry_and_lead(passage.start)[1]
        context = [names, *(_title_words(heading.title) for heading in last.headings)]
        context += [_tokenized(texts[passage.start - lead][:LONGEST_LEAD])] if lead else []
        text = _tokenized(" ".join(texts[passage.start : passage.stop]))
        yield passage.start, text, " ".join(context), group.origin.day_of(last).replace("-", "")


_title_words = lru_cache(64)(spaced)


def _tokenized(flat_text: str) -> str:
    """Separate the words of non-ASCII text with spaces, as SQLite takes a run of Chinese or Japanese for one word."""
    return flat_text if flat_text.isascii() else spaced(flat_text)
