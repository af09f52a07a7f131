"""Turn ranked search results into hits, marking the words that match and grouping entries that repeat each other."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.history.revision import RevisionKind
from pmm_desktop.search.groups import Origin
from pmm_desktop.search.hits import BY_MEANING, Hit, Via
from pmm_desktop.search.index import TextIndex
from pmm_desktop.search.matching import TermMatcher
from pmm_desktop.search.quoting import trail_of, without_date
from pmm_desktop.search.ranking import Ranking
from pmm_desktop.search.runs import as_one
from pmm_desktop.search.scoring import Scored
from pmm_desktop.text.cues import Cue
from pmm_desktop.text.labels import field_of
from pmm_desktop.text.markup import ATTRIBUTION, is_open_task, without_marker
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.words import flat, spelled_words

#: An entry with fewer words is too short to be called a copy of another.
_FEWEST_WORDS = 4
#: A field such as `Status: done` with at most this many words is a copy only within its own section.
_MOST_WORDS_OF_A_FIELD = 8
#: An older entry is on the same matter as the first hit if it has this share of that hit's coverage.
_SAME_MATTER = 0.85
_MOST_COPIES = 99


class PlacedHit(Struct, frozen=True, gc=False):
    """A search hit with its position in the text index, so that the entries around it can be read."""

    hit: Hit
    index: TextIndex
    rows: range
    #: The hit's score as a share of the best one's, or 1 if it was not scored.
    merit: float = 1


def retrieve(ranking: Ranking, via: Via, most: int | None) -> list[PlacedHit]:
    """Turn ranked search results into at most `most` hits, each with its matching spans.

    An entry that repeats an earlier hit is listed in that hit's `copies`, and is a hit too only if it matches exactly.
    """
    index, exact, found = ranking.index, ranking.question.exact, list[PlacedHit]()
    scores, firsts = {scored.row: scored for scored in ranking.weighed}, dict[object, int]()
    best = ranking.weighed[0].score if ranking.weighed else 0
    for ranked in ranking:
        rows = ranked.rows or range(ranked.row, ranked.row + 1)
        origin, entry = index.group_of(ranked.row).origin, as_one(list(map(index.entry_at, rows)))
        first = firsts.setdefault(_statement(entry) or ranked.row, len(found)) if exact else len(found)
        if is_copy := first < len(found):
            original = found[first].hit
            if len(original.copies) < _MOST_COPIES:
                copies = (*original.copies, (origin.path, entry.line))
                found[first] = replace(found[first], hit=replace(original, copies=copies))
            if not ranked.is_exact:
                continue
        if len(found) == most:
            break
        hit = _hit_of(origin, entry, via, ranking.matcher.spans(entry.text, exact))
        scored = scores.get(ranked.row)
        merit = 1 if ranked.is_exact or not best else scored.score / best if scored else 0
        found.append(PlacedHit(replace(hit, is_complete=ranked.is_complete, is_copy=is_copy), index, rows, merit))
    return list(_with_older_marked(found, scores)) if Cue.NOW in ranking.question.cues else found


def related(index: TextIndex, row: int, via: Via, name: str) -> PlacedHit:
    """Make a search hit for an entry found indirectly: through the related `name` or, if `BY_MEANING`, by meaning."""
    origin, entry = index.at(row)
    hit = _hit_of(origin, entry, via, TermMatcher([]).spans(entry.text, "" if name == BY_MEANING else flat(name)))
    return PlacedHit(replace(hit, through=name), index, range(row, row + 1))


def _hit_of(origin: Origin, entry: Entry, via: Via, spans: list[tuple[int, int]]) -> Hit:
    by_line: dict[int, set[str]] = {}
    offset, line = 0, entry.line
    for start, end in spans:
        line, offset = line + entry.text.count("\n", offset, start), start
        by_line.setdefault(line, set()).add(entry.text[start:end].lower())
    return Hit(
        file=origin.path,
        line=max(by_line, key=lambda line: sum(map(len, by_line[line])), default=entry.line),
        text=entry.text,
        date=entry.date or origin.date,
        attributions=entry.attributions,
        via=via,
        revision=origin.revision,
        kind=entry.kind,
        first_line=entry.line,
        matches=spans,
        is_snapshot=origin.revision_kind == RevisionKind.SNAPSHOT,
        is_from_transcript=origin.revision_kind in (RevisionKind.CALL, RevisionKind.SEEN),
        trail=trail_of(entry),
    )


def _statement(entry: Entry) -> object:
    """A key that duplicate entries share: their words without markup, date or attribution. None for a short entry."""
    text = without_date(ATTRIBUTION.sub("", without_marker(entry.text)).replace("**", ""))
    text_words = spelled_words(text)
    if len(text_words) < _FEWEST_WORDS:
        return None
    is_field = len(text_words) <= _MOST_WORDS_OF_A_FIELD and field_of(text)
    return " ".join(text_words), is_open_task(entry.text), trail_of(entry) if is_field and entry.section else ""


def _with_older_marked(found: list[PlacedHit], scores: dict[int, Scored]) -> Iterator[PlacedHit]:
    weighed = [next(filter(None, map(scores.get, placed.rows)), None) for placed in found]
    for placed, scored in zip(found, weighed, strict=True):
        first, hit = weighed[0], placed.hit
        is_rival = first and scored and scored.coverage >= _SAME_MATTER * first.coverage
        is_older = is_rival and not hit.is_copy and "" < hit.date < found[0].hit.date
        yield replace(placed, hit=replace(hit, is_older=True)) if is_older else placed
