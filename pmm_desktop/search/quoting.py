"""Quote a search result so that it makes sense alone: with its headings, the line that introduces it, and sub-items."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice, takewhile

from msgspec.structs import replace

from pmm_desktop.search.hits import Hit, Quotation
from pmm_desktop.search.index import TextIndex
from pmm_desktop.search.passages import spoken
from pmm_desktop.text.dates import date_at, is_only_a_date
from pmm_desktop.text.markup import LIST_MARKER, PROMOTION_SCORES, plain
from pmm_desktop.text.parsing.entry import RECORDS, ROWS, SCAFFOLDING, Entry, Kind
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_cells, plain_text
from pmm_desktop.text.sentences import sentence_spans

_LONGEST_QUOTE = 420
_LONGEST_LEAD = 140
_LONGEST_TITLE = 60
_MOST_FOLLOWING = 5
_MOST_LEADS = 2
#: The forms of a word mostly open with so many of the same letters.
_SHARED_BY_FORMS = 4
_TITLED = RECORDS | {Kind.PROCESS, Kind.SECTION}
#: Text with no space for longer than this is cut anywhere.
_LAST_WORD = re.compile(r"\s+\S{1,20}…$")
#: In characters. A match this near the end of a quote is cut off from its sentence, and doesn't count as in view.
_ROOM_TO_END = 80
#: A huge entry has many matches. This many are tried as the quote's start, and this many are counted for each.
_MOST_TRIED = 40
_MOST_COUNTED = 200


def quotation(hit: Hit, index: TextIndex, rows: range, *, explain: bool) -> Quotation:
    """Quote a hit with its context, such as its parent items and sub-items.

    `explain` is for a "why" question: a decision or lesson is then quoted from its first lines, which give the reasons.
    """
    entry, *others = map(index.entry_at, rows)
    leads = [index.entry_at(lead) for lead in islice(index.leads_to(rows.start), _MOST_LEADS)][::-1]
    columns = [name for lead in leads if lead.kind is Kind.TABLE_HEAD for name in plain_cells(lead.text)]
    before = [_cut(lead, _LONGEST_LEAD) for lead in leads if lead.kind is not Kind.TABLE_HEAD]
    own = entry if others else replace(entry, text=_excerpt(hit, explain=explain))
    after = others or ([] if hit.revision else list(_following(index, rows.start, _LONGEST_QUOTE - len(own.text))))
    has_peers = bool(others) and rows.start not in index.leads_to(rows.start + 1)
    said = [_quoted_text(quoted, columns) for quoted in (own, *after)]
    text = "".join(f"{_quoted_text(lead, []).rstrip(':：')}: " for lead in before)
    if len(said) > 1 and not has_peers:
        text += said[0].rstrip(":：") + (" " if said[0].endswith(".") else ": ") + _listed(said[1:])
    else:
        text += _listed(said) if has_peers else said[0]
    if hit.trail and entry.kind not in _TITLED:
        text = f"{hit.trail}: {text}"
    tags = (f"[{name}]" for name in hit.attributions if f"[{name}]" not in text)
    return Quotation(hit, " ".join([text, *tags]), [*before, own, *after], columns)


def trail_of(entry: Entry) -> str:
    """The last two headings above an entry, as "A › B". Level 1 headings and dates are left out."""
    headings = entry.headings[:-1] if entry.kind is Kind.HEADING else entry.headings
    titles = [without_date(above.title) for above in headings if above.level > 1 and not is_only_a_date(above.title)]
    return " › ".join(shorten(title, _LONGEST_TITLE) for title in titles[-2:] if title)


def without_date(line: str) -> str:
    """Strip a leading date, which a quote's citation already shows: "2025-03-01: Paid" becomes "Paid"."""
    date = date_at(line, int(line.startswith("[")))
    rest = line[date.end :].lstrip("] ") if date else ""
    return rest[1:].lstrip() if rest.startswith(("—", "–", ":", "-")) else line


def _cut(entry: Entry, most: int) -> Entry:
    return replace(entry, text=_clipped(entry.text.partition("\n")[0], most))


def _excerpt(hit: Hit, *, explain: bool) -> str:
    """Return the markdown to quote for a search result. Long or titled entries are cut to the most relevant part."""
    hit = replace(hit, text=PROMOTION_SCORES.sub("", hit.text))
    lines = hit.text.split("\n")
    best = min(max(0, hit.line - hit.first_line), len(lines) - 1)
    if hit.kind in _TITLED:
        lines = list(dict.fromkeys([lines[0], *(lines[1:3] if explain or not best else [lines[best]])]))
    elif hit.kind is Kind.FRONT_MATTER or hit.kind in ROWS:
        return hit.text
    elif len(hit.text) > _LONGEST_QUOTE and hit.kind is Kind.CODE:
        return "\n".join(["```", *(shorten(line, _LONGEST_LEAD) for line in lines[max(1, best - 1) : best + 3]), "```"])
    elif len(hit.text) > _LONGEST_QUOTE:
        marker = LIST_MARKER.match(hit.text)
        start = _start_of_best_stretch(hit)
        lines = [f"{marker[0] if marker else ''}…{hit.text[start:]}" if start else hit.text]
    return _clipped("\n".join(lines), _LONGEST_QUOTE)


def _start_of_best_stretch(hit: Hit) -> int:
    """The offset at which to start quoting a long hit so as to show the most matching words. 0 wins a tie."""
    starts = [0, *(start for start, _ in sentence_spans(hit.text))]

    def in_view(start: int) -> int:
        end = start + _LONGEST_QUOTE - _ROOM_TO_END
        return len(
            {hit.text[at:to][:_SHARED_BY_FORMS].lower() for at, to in hit.matches[:_MOST_COUNTED] if start <= at < end}
        )

    def sentence_start(at: int) -> int:
        least = max(0, at - _LONGEST_QUOTE // 3)
        latest = max(hit.text.rfind("\n", least, at) + 1, starts[bisect_right(starts, at) - 1])
        return latest if latest > least + 1 else hit.text.find(" ", least, at) + 1 or least

    return max([0, *(sentence_start(at) for at, _ in hit.matches[:_MOST_TRIED] if at > _LONGEST_LEAD)], key=in_view)


def _clipped(markdown: str, most: int) -> str:
    if len(markdown) > most:
        markdown = _LAST_WORD.sub("…", shorten(markdown, most))
    return markdown + "`" * (markdown.count("`") % 2 and "```" not in markdown) + "**" * (markdown.count("**") % 2)


def _following(index: TextIndex, row: int, room: int) -> Iterator[Entry]:
    """Yield the first few entries under the item or heading at `row`, cut to about `room` characters in all."""
    is_heading = index.entry_at(row).kind is Kind.HEADING

    def belongs(other: int) -> bool:
        if not index.has(other) or index.entry_at(other).kind in SCAFFOLDING | {Kind.HEADING}:
            return False
        return is_heading or row in index.leads_to(other)

    for entry in map(index.entry_at, takewhile(belongs, range(row + 1, row + 1 + _MOST_FOLLOWING))):
        if room > _LONGEST_TITLE and entry.kind not in (Kind.TABLE_HEAD, Kind.COMMENT):
            is_whole = len(entry.text) <= room
            yield entry if is_whole else _cut(replace(entry, text=spoken(entry), kind=Kind.PARAGRAPH), room)
            room -= len(entry.text)


def _quoted_text(entry: Entry, columns: list[str]) -> str:
    if entry.kind is Kind.FRONT_MATTER:
        return shorten(spoken(entry) or plain(entry.text.strip("-\n")), _LONGEST_QUOTE)
    if entry.kind in ROWS:
        first, *rest = plain_cells(entry.text)
        by_column = zip([*columns[1:], *[""] * len(rest)], rest, strict=False)
        named = (f"{column}: {cell}" if column else cell for column, cell in by_column if cell)
        return shorten(" — ".join(filter(None, [first, "; ".join(named)])), _LONGEST_QUOTE)
    lines = (plain_text(line, ("[ ] ", "[x] ")) for line in entry.text.split("\n"))
    parts = [without_date(line) for line in lines if line]
    is_record = len(parts) > 1 and entry.kind in _TITLED
    return f"{parts[0].rstrip('.')}. {' '.join(parts[1:])}" if is_record else " ".join(parts)


def _listed(said: list[str]) -> str:
    return "; ".join(text.rstrip(".") for text in said)
