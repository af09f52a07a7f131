"""The entries of one file or revision, as the text index takes them."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from msgspec import Struct

from pmm_desktop.search.passages import leads_in, passages_in
from pmm_desktop.storage.index import pack
from pmm_desktop.text.parsing.entry import SCAFFOLDING, Entry
from pmm_desktop.text.tokens import written_words
from pmm_desktop.text.words import flat, spaced

#: Between the entries of a group's flat text.
SEPARATOR = "\0"
#: No more of a lead-in than this counts as the context of what follows it.
LONGEST_LEAD = 300


class Origin(Struct, frozen=True, gc=False):
    """Where some entries are from: a file, or what one revision of it had that is now gone."""

    #: Empty for a commit message.
    path: str
    #: For entries that have none of their own.
    date: str = ""
    revision: str = ""
    timestamp: int = 0
    #: The value of its `RevisionKind`.
    revision_kind: str = "commit"
    #: What the file is called: the end of its path, and the names that it declares.
    names: str = ""
    #: A date in the path of a file that is no journal. It counts in ranking, but is not given as an entry's date.
    hinted_date: str = ""

    def day_of(self, entry: Entry) -> str:
        return entry.date or self.date or self.hinted_date


class EntryGroup(Struct, frozen=True, gc=False):
    """Where the entries of one origin are in the index, and how they are divided into passages."""

    key: str
    origin: Origin
    size: int
    #: Of their dates, or empty if none has one.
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


#: By a key that changes whenever its entries do, how to make each group.
Wanted = Mapping[str, Callable[[], tuple[Origin, list[Entry]]]]


class IndexedPassage(Struct, frozen=True, gc=False):
    start: int
    text: str
    #: Its file's names, its headings and its lead-in.
    context: str
    #: As one word, such as 20260316.
    day: str


class Prepared(Struct, frozen=True, gc=False):
    """A group, ready to be written."""

    group: EntryGroup
    flat_text: str
    passages: list[IndexedPassage]
    #: Each packed, with how far back its lead-in is.
    entries: list[tuple[bytes, int]]
    words: set[str]


def names_in(path: str) -> str:
    """A file's own name, and its folder's unless that only says that it holds memory."""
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
        yield IndexedPassage(passage.start, text, " ".join(context), group.origin.day_of(last).replace("-", ""))


_title_words = lru_cache(64)(spaced)


def _tokenized(flat_text: str) -> str:
    """SQLite is left to split only ASCII: it would take a whole run of Chinese or Japanese for one word."""
    return flat_text if flat_text.isascii() else spaced(flat_text)
