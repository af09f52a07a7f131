"""What a query gives back."""

from enum import StrEnum

from msgspec import Struct

from pmm_desktop.parsing.entry import Entry, Kind
from pmm_desktop.query.index import Source
from pmm_desktop.query.terms import matches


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


def make_hit(source: Source, entry: Entry, via: Via, exact: str, terms: list[str], *, is_complete: bool) -> Hit:
    spans = matches(entry.text, exact, terms) if exact else []
    by_line: dict[int, set[str]] = {}
    offset, line = 0, entry.line
    for start, end in spans:
        line, offset = line + entry.text.count("\n", offset, start), start
        by_line.setdefault(line, set()).add(entry.text[start:end].lower())
    best = max(by_line, key=lambda line: sum(map(len, by_line[line])), default=entry.line)
    revision = source.revision
    return Hit(
        source.path,
        best,
        entry.text,
        entry.date or source.date,
        entry.attributions,
        via,
        revision.id if revision else "",
        entry.kind,
        entry.line,
        spans,
        is_complete,
        "" if via in (Via.DIRECT, Via.HISTORY) else terms[0],
        bool(revision and revision.is_snapshot),
    )
