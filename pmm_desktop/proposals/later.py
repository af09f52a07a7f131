"""For each statement in some notes, find the later passages on the same matter. A reader judges which outdate it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from math import sqrt

from msgspec import Struct

from pmm_desktop.agents.agent import Role, is_stock
from pmm_desktop.changes.tracing import Tracer
from pmm_desktop.history.changes import ChangeKind
from pmm_desktop.memo import Memo
from pmm_desktop.problems import Progress, Stage
from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.parsing.entry import CAPTIONS, SCAFFOLDING, Entry, Kind
from pmm_desktop.text.parsing.outline import position_at
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.sentences import sentence_spans
from pmm_desktop.text.terms import Terms
from pmm_desktop.text.words import fold
from pmm_desktop.vault.cache import Slices, stored
from pmm_desktop.vault.vault import Vault

_NO_STATEMENTS = CAPTIONS | SCAFFOLDING | {Kind.FRONT_MATTER}
#: PMM only adds to these, so they may outdate a statement and are never corrected themselves.
_OF_THEIR_DAY = {Kind.DECISION, Kind.LESSON, Kind.EVENT, Kind.RELATIONSHIP, Kind.SIMILARITY}
#: In characters. A longer entry is divided between its sentences.
_PIECE_LENGTH = 280
_LINE = re.compile(r".+")
#: A passage is on a statement's matter if it has this share of its terms, by rarity, and this many in one piece.
_LEAST_SHARE = 0.15
_FEWEST_TERMS = 2
#: Backups repeat a line many times, so more lines are looked at than the different ones that are wanted.
_MOST_CANDIDATES = 20
_MOST_WITH_COPIES = 200
_MOST_PASSAGES = 4
#: "Status: open" has no matter without its heading, so the heading's terms count for this much.
_WEIGHT_OF_A_HEADING = 0.25
#: A passage with a word such as "now" or "removed" is likelier to tell of a change.
_WEIGHT_OF_A_CHANGE = 1.5
#: A passage that has another number in place of one of the statement's is likelier still.
_WEIGHT_OF_ANOTHER_NUMBER = 2.5
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
#: A passage with this share of a statement's terms mostly repeats it.
_SHARE_OF_A_COPY = 0.9
_WEIGHT_OF_A_COPY = 0.3
#: A passage of the statement's own day more often restates it than outdates it.
_WEIGHT_OF_THE_SAME_DAY = 0.7
#: Reports and documents are many, and some are on any matter by chance.
_WEIGHT_OF_A_DOCUMENT = 0.8


class Statement(Struct, frozen=True):
    #: Its `date` is the day on which it was last written, if that is known.
    place: Passage
    section: str
    #: The likeliest to outdate it first.
    later: list[Passage]


class _Piece(Struct, frozen=True):
    """A short entry, or a few sentences of a long one."""

    place: Passage
    entry: Entry
    terms: Terms


@stored(Stage.CHANGES)
def statements_with_later(vault: Vault, paths: tuple[str, ...]) -> Slices[list[Statement]]:
    """Return the statements of these notes that have later passages, the likeliest to be outdated first."""
    finder, scored = _Finder(vault), []
    for done, path in enumerate(paths):
        entries = (entry for entry in vault.documents[path].entries if entry.kind not in _OF_THEIR_DAY)
        for piece in (piece for entry in entries for piece in finder.pieces_of(path, entry)):
            if found := finder.later_than(piece):
                later = [place for _, place in found]
                scored.append((found[0][0], Statement(piece.place, piece.entry.section, later)))
            yield Progress("Looking for later passages", done, len(paths))
    return [statement for _, statement in sorted(scored, key=lambda pair: -pair[0])]


class _Finder:
    def __init__(self, vault: Vault) -> None:
        self._vault, self._tracer = vault, Tracer(vault)
        self._pieces = Memo[tuple[str, int], list[_Piece]]()
        self._entries = Memo[str, list[Entry]]()

    def pieces_of(self, path: str, entry: Entry) -> list[_Piece]:
        return self._pieces.get((path, entry.line), None, self._divide, path, entry)

    def later_than(self, statement: _Piece) -> list[tuple[float, Passage]]:
        """Return the best passages on a statement's matter that are no older than it, at most one from each note."""
        titles = self._tracer.terms(" ".join(heading.title for heading in statement.entry.headings[-1:]))
        context = {term: _WEIGHT_OF_A_HEADING * weight for term, weight in titles.items()}
        weights = self._tracer.weights(context | statement.terms)
        scored, texts = [], set[str]()
        for line, share in self._tracer.on_the_matter(weights, _LEAST_SHARE, _MOST_WITH_COPIES):
            texts.add(line.text)
            if len(texts) > _MOST_CANDIDATES:
                break
            piece = max(self._pieces_at(line), key=lambda piece: _weight_in(piece, weights), default=None)
            if piece and _may_outdate(piece, statement, weights):
                scored.append((self._score(piece, statement, weights, share), piece.place))
        best: list[tuple[float, Passage]] = []
        for score, place in sorted(scored, key=lambda pair: -pair[0]):
            if not any(place.file == other.file or place.text == other.text for _, other in best):
                best.append((score, place))
        return best[:_MOST_PASSAGES]

    def _pieces_at(self, line: Passage) -> list[_Piece]:
        entries = self._entries.get(line.file, None, lambda: self._vault.documents[line.file].entries)
        pieces = self.pieces_of(line.file, entries[position_at(entries, line.line)])
        after = bisect_right(pieces, line.line, key=lambda piece: piece.place.line)
        return pieces[max(0, bisect_left(pieces, line.line, key=lambda piece: piece.place.line) - 1) : after]

    def _score(self, piece: _Piece, statement: _Piece, weights: Terms, share_around: float) -> float:
        total = sum(weights.values())
        # A statement with many rare terms is matched less often by chance.
        score = (share_around + _weight_in(piece, weights) / total) * sqrt(total)
        if any_language_pattern(Cue.RETIRE, Cue.NOW, Cue.DONE).search(fold(piece.place.text)):
            score *= _WEIGHT_OF_A_CHANGE
        old, new = (set(_NUMBER.findall(one.place.text)) for one in (statement, piece))
        if old - new and new - old:
            score *= _WEIGHT_OF_ANOTHER_NUMBER
        if len(statement.terms.keys() & piece.terms) >= _SHARE_OF_A_COPY * len(statement.terms):
            score *= _WEIGHT_OF_A_COPY
        if piece.place.date == statement.place.date:
            score *= _WEIGHT_OF_THE_SAME_DAY
        return score * (_WEIGHT_OF_A_DOCUMENT if self._vault.role(piece.place.file) is Role.REFERENCE else 1)

    def _divide(self, path: str, entry: Entry) -> list[_Piece]:
        if entry.kind in _NO_STATEMENTS:
            return []
        day, pieces, line, counted = self._day_of(path, entry), [], entry.line, 0
        for start, end in _spans(entry):
            line, counted = line + entry.text.count("\n", counted, start), start
            place = Passage(path, line, text=entry.text[start:end], date=day)
            pieces.append(_Piece(place, entry, self._tracer.terms(place.text)))
        return [piece for piece in pieces if piece.terms]

    def _day_of(self, path: str, entry: Entry) -> str:
        """A journal's own day, or else the day on which an entry got its wording. Empty if that is not known."""
        if day := self._vault.documents[path].date:
            return day
        life = self._vault.change_log.life(path, entry)
        return next((change.revision.day for change in reversed(life) if change.kind is not ChangeKind.MOVED), "")


def _may_outdate(piece: _Piece, statement: _Piece, weights: Terms) -> bool:
    is_beside = piece.place.file == statement.place.file and piece.entry.headings == statement.entry.headings
    if piece.place.date < statement.place.date or (is_beside and piece.place.date == statement.place.date):
        return False
    is_on_the_matter = len(weights.keys() & piece.terms) >= _FEWEST_TERMS
    return is_on_the_matter and piece.terms != statement.terms and not is_stock(piece.place.file)


def _weight_in(piece: _Piece, weights: Terms) -> float:
    return sum(weights[term] for term in weights.keys() & piece.terms)


def _spans(entry: Entry) -> Iterator[tuple[int, int]]:
    """Divide an entry between its sentences, or code between its lines, into spans of about `_PIECE_LENGTH`."""
    text, start = entry.text, 0
    if len(text) > _PIECE_LENGTH:
        units = (line.span() for line in _LINE.finditer(text)) if entry.kind is Kind.CODE else sentence_spans(text)
        for first, last in units:
            if first > start and last - start > _PIECE_LENGTH:
                yield start, start + len(text[start:first].rstrip())
                start = first
    yield start, len(text)
