"""What a query gives back."""

from enum import StrEnum

from msgspec import Struct

from pmm_desktop.parsing.entry import Kind

#: How many of the first hits a model server is sent, to write an answer from.
MOST_SENT = 12


class Via(StrEnum):
    DIRECT = "direct"
    VECTORS = "vectors"
    GRAPH = "graph"
    TAXONOMY = "taxonomy"
    HISTORY = "history"


class Hit(Struct, frozen=True, gc=False):
    #: Empty for a commit message.
    file: str
    #: The line that matches best.
    line: int
    text: str
    date: str
    attributions: tuple[str, ...]
    via: Via
    #: The commit or snapshot that has this text, for a hit in history.
    commit: str
    kind: Kind
    first_line: int
    matches: list[tuple[int, int]]
    #: It has every content word of the query.
    is_complete: bool
    #: The related name that led here.
    through: str = ""
    is_snapshot: bool = False


class Answer(Struct, frozen=True):
    text: str
    hits: list[Hit] = []
    is_dump: bool = False
    #: No current entry holds the whole query, and history was not searched.
    offers_history: bool = False
    has_more: bool = False
    #: How the text came about, where that is not the usual way.
    note: str = ""
