"""Write a search's answer as text: quotations with their sources or, if the query says `dump`, a list of hits."""

from collections import defaultdict

from msgspec.structs import replace

from pmm_desktop.agents.pmm import cited_name
from pmm_desktop.search.grammar import Query
from pmm_desktop.search.hits import BY_MEANING, NOT_FOUND, ContextLines, Hit, Quotation, Via, caveat
from pmm_desktop.search.retrieval import PlacedHit
from pmm_desktop.text.parsing.entry import Kind

NO_RECORD = "No record found in the memory files."
WHAT_TO_SEARCH = "What should be searched for? Give a keyword, a question or a filter such as “since 2026-03-01”."
_MOST_QUOTED = 3
#: A further hit is quoted if it has this share of the best one's score. An older statement needs less.
_WORTHY = 0.75
_WORTHY_IF_OLDER = 0.5
_MINOR_KINDS = (Kind.TABLE_HEAD, Kind.COMMENT)


def prose(quotations: list[Quotation], context: ContextLines, *, is_found: bool) -> str:
    if not quotations:
        return NO_RECORD
    sentences = [f"{_lead_in(quote.hit)}{quote.text} {citation(quote.hit)}" for quote in quotations]
    if context:
        sentences.append("Related context: " + "\n".join(f"{text} ({cited_name(path)})" for path, text in context))
    sources = sources_line([quote.hit for quote in quotations], context)
    return "\n\n".join([*([] if is_found else [NOT_FOUND]), *sentences, sources])


def dump(query: Query, hits: list[Hit], context: ContextLines) -> str:
    if not hits:
        return NO_RECORD
    groups = defaultdict(list)
    for hit in hits:
        route = "" if hit.via is Via.DIRECT else f" [via {hit.via}]"
        title = f"{_history_name(hit)} ({_revision_name(hit)})" if hit.revision else f"{cited_name(hit.file)}{route}"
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
    return f"{place} (from {_history_name(hit)}, {_revision_name(hit)})".strip() if hit.revision else place


def sources_line(hits: list[Hit], context: ContextLines) -> str:
    files = [cited_name(hit.file) or "git history" for hit in hits] + [cited_name(path) for path, _ in context]
    return f"Sources: {', '.join(dict.fromkeys(files))}"


def _history_name(hit: Hit) -> str:
    return "transcripts" if hit.is_from_transcript else "snapshot history" if hit.is_snapshot else "git history"


def _revision_name(hit: Hit) -> str:
    return f"{'step' if hit.is_from_transcript else 'snapshot' if hit.is_snapshot else 'commit'} {hit.revision[:7]}"


def worth_quoting(found: list[PlacedHit]) -> list[PlacedHit]:
    """Choose the search hits to quote in the answer: the top hit, and up to two more that score nearly as well.

    Those two must come from the same search method (`Via`) as the top hit. Each other method's best hit may be added,
    if it matches the whole query or came from `deep` search.
    """
    usable = [placed for placed in found if placed.hit.kind not in _MINOR_KINDS and not placed.hit.is_copy] or found
    firsts = {placed.hit.text: placed for placed in reversed(usable)}
    if not (distinct := [placed for placed in usable if firsts[placed.hit.text] is placed]):
        return []
    route, leading = distinct[0].hit.via, distinct[:1]
    for placed in distinct[1:]:
        is_worthy = placed.merit >= distinct[0].merit * (_WORTHY_IF_OLDER if placed.hit.is_older else _WORTHY)
        if len(leading) < _MOST_QUOTED and placed.hit.via is route and is_worthy and not _is_beside(placed, leading):
            leading.append(placed)
    others = {placed.hit.via: placed for placed in reversed(distinct) if placed.hit.via is not route}
    if route is Via.HISTORY:
        others.pop(Via.DIRECT, None)
    return leading + [placed for placed in reversed(others.values()) if placed.hit.is_complete or placed.hit.through]


def _is_beside(one: PlacedHit, quoted: list[PlacedHit]) -> bool:
    """Whether the search hit `one` is a parent or child of a hit in `quoted`, so quoting both would repeat lines."""

    def is_under(lower: PlacedHit, upper: PlacedHit) -> bool:
        row = lower.rows.start
        is_section = upper.hit.kind is Kind.HEADING and lower.index.passage_of(row).start in upper.rows
        return is_section or any(lead in upper.rows for lead in lower.index.leads_to(row))

    return any(is_under(one, other) or is_under(other, one) for other in quoted if other.index is one.index)


def _lead_in(hit: Hit) -> str:
    if hit.through == BY_MEANING:
        return f"Similar in meaning (via {hit.via}): " + _lead_in(replace(hit, through=""))
    related = f"A related concept, {hit.through} (via {hit.via}), also shows: " if hit.through else ""
    return f"{related}{warning}: " if (warning := caveat(hit)) else related
