"""An answer as text. Every sentence of it is quoted from a hit."""

from collections import defaultdict

from pmm_desktop.agents.pmm import cited_name
from pmm_desktop.parsing.dates import date_at
from pmm_desktop.parsing.entry import RECORDS, Kind
from pmm_desktop.parsing.markup import cells, plain, without_marker
from pmm_desktop.parsing.words import shorten
from pmm_desktop.query.grammar import Query
from pmm_desktop.query.hits import Hit, Via

NO_RECORD = "No record found in the memory files."
WHAT_TO_SEARCH = "What should be searched for? Give a keyword, a question or a filter such as “since 2026-03-01”."
_MOST_QUOTED, _LONGEST_QUOTE = 3, 420
_SLIGHT = (Kind.HEADING, Kind.TABLE_HEAD, Kind.COMMENT, Kind.FRONT_MATTER)
#: Lines of related context, each with its file.
Context = list[tuple[str, str]]


def prose(query: Query, hits: list[Hit], context: Context) -> str:
    if not hits:
        return NO_RECORD
    quoted = _worth_quoting(hits)
    sentences = [
        f"{_lead_in(hit)}{_quote(hit, explain='why' in query.text.lower().split())} {citation(hit)}" for hit in quoted
    ]
    if context:
        sentences.append("Related context: " + "\n".join(f"{text} ({cited_name(path)})" for path, text in context))
    return "\n\n".join([*sentences, sources_line(quoted, context)])


def dump(query: Query, hits: list[Hit], context: Context) -> str:
    if not hits:
        return NO_RECORD
    groups = defaultdict(list)
    for hit in hits:
        route = "" if hit.via is Via.DIRECT else f" [via {hit.via}]"
        title = f"{_history_name(hit)} ({_revision_name(hit)})" if hit.commit else f"{cited_name(hit.file)}{route}"
        groups[title].append(hit.text)
    head = (
        "PMM Query Results\n=================\n"
        f"Query: {query.written}\n"
        f"Filters: {' | '.join(query.filters) or 'none'}\n"
        f"Mode: {'deep+dump' if query.deep else 'dump'}\n"
        f"Found: {len(hits)} result(s) in {len({hit.file for hit in hits if hit.file})} file(s)"
    )
    blocks = [f"--- {title} ---\n" + "\n\n".join(texts) for title, texts in groups.items()]
    related = ["\n".join(["[Related context]", *(text for _, text in context)])] if context else []
    return "\n\n".join([head, *blocks, *related])


def citation(hit: Hit) -> str:
    place = f"({', '.join(filter(None, (cited_name(hit.file), hit.date)))})" if hit.file else ""
    return f"{place} (from {_history_name(hit)}, {_revision_name(hit)})".strip() if hit.commit else place


def sources_line(hits: list[Hit], context: Context) -> str:
    files = [cited_name(hit.file) or "git history" for hit in hits] + [cited_name(path) for path, _ in context]
    return f"Sources: {', '.join(dict.fromkeys(files))}"


def _history_name(hit: Hit) -> str:
    return "snapshot history" if hit.is_snapshot else "git history"


def _revision_name(hit: Hit) -> str:
    return f"{'snapshot' if hit.is_snapshot else 'commit'} {hit.commit[:7]}"


def _worth_quoting(hits: list[Hit]) -> list[Hit]:
    """The best few that say different things, and the best by each further route."""
    telling = [hit for hit in hits if hit.kind not in _SLIGHT] or hits
    firsts = {hit.text: hit for hit in reversed(telling)}
    distinct = [hit for hit in telling if firsts[hit.text] is hit]
    leading = [hit for hit in distinct if hit.via is distinct[0].via and hit.is_complete >= distinct[0].is_complete]
    others = {hit.via: hit for hit in reversed(distinct) if hit.via is not distinct[0].via}
    if distinct[0].via is Via.HISTORY:
        others.pop(Via.DIRECT, None)
    return leading[:_MOST_QUOTED] + [hit for hit in reversed(others.values()) if hit.is_complete or hit.through]


def _lead_in(hit: Hit) -> str:
    return f"A related concept, {hit.through} (via {hit.via}), also shows: " if hit.through else ""


def _without_date(line: str) -> str:
    """The citation gives the date that a line opens with."""
    date = date_at(line, int(line.startswith("[")))
    rest = line[date.end :].lstrip("] ") if date else ""
    return rest[1:].lstrip() if rest.startswith(("—", "–", ":", "-")) else line


def _quote(hit: Hit, *, explain: bool) -> str:
    lines = hit.text.split("\n")
    best = min(max(0, hit.line - hit.first_line), len(lines) - 1)
    if hit.kind in (Kind.ROW, Kind.PERSON, Kind.TOOL):
        chosen = [" — ".join(filter(None, cells(lines[0])))]
    elif hit.kind in RECORDS or hit.kind in (Kind.PROCESS, Kind.SECTION):
        chosen = list(dict.fromkeys([lines[0], *(lines[1:3] if explain or not best else [lines[best]])]))
    else:
        chosen = lines if len(hit.text) <= _LONGEST_QUOTE else lines[best : best + 3]
    parts = [_without_date(plain(without_marker(line).lstrip("#> "))) for line in chosen if line.strip()]
    is_record = len(parts) > 1 and hit.kind not in (Kind.PARAGRAPH, Kind.ITEM)
    text = f"{parts[0].rstrip('.')}. {' '.join(parts[1:])}" if is_record else " ".join(parts)
    if hit.matches and (at := text.find(hit.text[slice(*hit.matches[0])])) > _LONGEST_QUOTE - 60:
        text = "…" + text[at - 150 :].partition(" ")[2]
    text = shorten(text, _LONGEST_QUOTE)
    return " ".join([text, *(f"[{name}]" for name in hit.attributions if f"[{name}]" not in text)])
