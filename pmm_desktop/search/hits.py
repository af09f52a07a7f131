"""The results of a query: hits, quotations and the answer."""

from enum import StrEnum

from msgspec import Struct, field

from pmm_desktop.agents.source import Loads
from pmm_desktop.text.markup import is_open_task
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.passage import Passage

#: How many of the first hits a model server is sent, to write an answer from.
MOST_SENT = 12
#: The value of `Hit.through` for a hit that was found by meaning and not through a name.
BY_MEANING = "similar meaning"
NOT_FOUND = "Memory doesn't seem to hold the answer. This is the nearest that it has:"
#: Lines of related context, each with its file.
ContextLines = list[tuple[str, str]]


class Via(StrEnum):
    DIRECT = "direct"
    VECTORS = "vectors"
    GRAPH = "graph"
    TAXONOMY = "taxonomy"
    HISTORY = "history"


class Hit(Passage, frozen=True, gc=False, kw_only=True):
    """A passage that a query found. `text` is the whole entry, and `line` is the line of it that matches best."""

    first_line: int
    attributions: tuple[str, ...] = ()
    via: Via = Via.DIRECT
    kind: Kind = Kind.PARAGRAPH
    matches: list[tuple[int, int]] = field(default_factory=list)
    #: Whether the entry has every content word of the query.
    is_complete: bool = False
    #: The related name through which a `deep` query reached the entry.
    through: str = ""
    is_snapshot: bool = False
    #: The last two headings above the entry.
    trail: str = ""
    #: The file and line of the other entries that say the same.
    copies: tuple[tuple[str, int], ...] = ()
    #: An earlier hit says the same. Only an exact match is listed again.
    is_copy: bool = False
    #: The question asks about the present, and the first hit is a newer statement on the same matter.
    is_older: bool = False
    #: For a hit in history, only a transcript had this text.
    is_from_transcript: bool = False
    #: Whether the agent is given this line. None in history, and in a vault that has no agent.
    loads: Loads | None = None
    #: Whether another project records the file. A search of all projects lists the hit there.
    is_borrowed: bool = False


def caveat(hit: Hit) -> str:
    """A warning for a hit that may not be a present fact: "Open task", "Older" or an empty string."""
    return "Open task" if is_open_task(hit.text) else "Older" if hit.is_older else ""


class Quotation(Struct, frozen=True):
    """A search hit with enough of the text around it to make sense alone."""

    hit: Hit
    #: The quotation as one plain line.
    text: str
    #: The entries quoted: the hit's parent items or lead-in, the hit itself, and its sub-items.
    entries: list[Entry] = []
    #: The column names, if the hit is a row of a table.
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
    #: The quotations in `text`. There are none in a dump, or in an answer that a model server wrote.
    quotations: list[Quotation] = []
    context: ContextLines = []
    #: For an answer that sums up a subject: the subject's name, and the sentence that introduces it.
    subject: str = ""
    lead: str = ""
    #: History is to be searched too, and has not been read yet.
    awaits_history: bool = False
    #: The query was a keyword or two, and not a question.
    is_lookup: bool = False

    @property
    def adds_to_its_hits(self) -> bool:
        """Whether a search answer's text is worth showing beside its list of hits, because the text says more."""
        if self.is_lookup and self.found and self.quotations:
            return bool(self.subject or self.context or self.note)
        return bool(self.hits or self.quotations)
