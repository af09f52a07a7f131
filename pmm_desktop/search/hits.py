"""What a query gives back."""

from enum import StrEnum

from msgspec import Struct

from pmm_desktop.text.markup import is_open_task
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.passage import Passage

#: How many of the first hits a model server is sent, to write an answer from.
MOST_SENT = 12
#: Stands for the name that led to a hit, where a model did.
BY_MEANING = "similar meaning"
NOT_FOUND = "Memory doesn't seem to hold the answer. This is the nearest that it has:"


class Via(StrEnum):
    DIRECT = "direct"
    VECTORS = "vectors"
    GRAPH = "graph"
    TAXONOMY = "taxonomy"
    HISTORY = "history"


class Hit(Passage, frozen=True, gc=False, kw_only=True):
    """A passage that a query found. `text` is the whole entry, and `line` is the line of it that matches best."""

    attributions: tuple[str, ...]
    via: Via
    kind: Kind
    first_line: int
    matches: list[tuple[int, int]]
    #: It has every content word of the query.
    is_complete: bool
    #: The related name that led here.
    through: str = ""
    is_snapshot: bool = False
    #: The last headings above it.
    trail: str = ""
    #: The file and line of the other entries that say the same.
    copies: tuple[tuple[str, int], ...] = ()
    #: An earlier hit says the same. Only an exact match is listed again.
    is_copy: bool = False
    #: The present state was asked for, and the first hit has later word on the same matter.
    is_older: bool = False
    #: For a hit in history, only a transcript had this text.
    is_from_transcript: bool = False


def caveat(hit: Hit) -> str:
    """Why it is not to be taken for a present fact, if it isn't."""
    return "Open task" if is_open_task(hit.text) else "Older" if hit.is_older else ""


class Quotation(Struct, frozen=True):
    """A hit as a short passage that makes sense alone."""

    hit: Hit
    #: As one plain line.
    text: str
    #: As markdown: what it hangs from, the hit itself, and what hangs from it.
    entries: list[Entry] = []
    #: Those of its table.
    columns: list[str] = []
    html: str = ""


class Answer(Struct, frozen=True):
    text: str
    hits: list[Hit] = []
    is_dump: bool = False
    #: The present files seem not to hold the answer, and history was not searched.
    offers_history: bool = False
    has_more: bool = False
    #: How the text came about, where that is not the usual way.
    note: str = ""
    #: False where memory seems not to hold the answer. The hits are then only the nearest things.
    found: bool = True
    #: What `text` quotes. There are none in a dump, or in what a model server wrote.
    quotations: list[Quotation] = []
    #: Lines of related context, each with its file.
    context: list[tuple[str, str]] = []
    #: The name of the subject that it sums up, and the sentence that introduces it.
    subject: str = ""
    lead: str = ""
    #: History is to be searched too, and has not been read yet.
    awaits_history: bool = False
    #: A word or two were looked up, and nothing was asked.
    is_lookup: bool = False

    @property
    def adds_to_its_hits(self) -> bool:
        """Whether there is more to read in it than the first of them."""
        if self.is_lookup and self.found and self.quotations:
            return bool(self.subject or self.context or self.note)
        return bool(self.hits or self.quotations)
