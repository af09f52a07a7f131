"""The HTML for a subject (a project, person, tool or topic): its row in the Overview, or its whole page."""

from pmm_desktop.reader.overview import SubjectRow
from pmm_desktop.reader.subject_page import SubjectPage
from pmm_desktop.subjects.model import Quote, SubjectKind
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count, day_text, days_text, shorten
from pmm_desktop.ui.panels.linked_text import Links
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.theme import current_theme

_MARKS = {SubjectKind.PERSON: "★", SubjectKind.TOOL: "⬢"}
#: The colours that the graph also gives people and tools.
_COLORS = {SubjectKind.PERSON: "#f472b6", SubjectKind.TOOL: "#fb923c"}
#: About two lines of the Overview.
_SHORT_QUOTE = 110
_QUOTE = 220
_MOST_NOTES = 12


def heading(text: str) -> str:
    return f'<p class="section">{span("small", text)}</p>'


def subject_link(links: Links, subject: SubjectRow) -> str:
    mark = f'<span style="color: {_color(subject)}">{_MARKS.get(subject.kind, "●")}</span>'
    return links.link(subject, f"{mark}&nbsp;{span('text', subject.name)}")


def subject_summary(links: Links, subject: SubjectRow) -> str:
    """Return a subject's row of the Overview as HTML: its name and activity, and a quote that describes it."""
    notes = count(len(subject.files), "note") if subject.files else ""
    amount = count(subject.days, "day") if subject.days else notes
    rising = span("added", " ↗") if subject.activity.is_rising else ""
    chart = links.chart(subject.activity.bars, _color(subject))
    cells = (
        f"<td><b>{subject_link(links, subject)}</b>{rising}</td>"
        f'<td class="margin" align="right" valign="bottom">{span("small", amount)}&nbsp; {chart}</td>'
    )
    row = f'<table width="100%" cellspacing="0" style="margin-top: 8px; margin-bottom: 1px"><tr>{cells}</tr></table>'
    if subject.description:
        return f"{row}<p>{span('quiet', shorten(subject.description, _SHORT_QUOTE))}</p>"
    if not (quote := subject.quote):
        return row
    return f"{row}<p>{links.link(_place(quote), span('quiet', shorten(quote.text, _SHORT_QUOTE)))}</p>"


def page_html(links: Links, page: SubjectPage) -> str:
    subject = page.subject
    facts = [subject.kind.capitalize(), *([count(len(subject.files), "note")] if subject.files else [])]
    if subject.days:
        span_of_days = days_text(page.first_day, subject.last_day)
        facts.append(f"{count(subject.days, 'day')}, {span_of_days}")
    parts = [
        f"<p>{span('quiet', ' · '.join(facts))} &nbsp;{links.chart(subject.activity.bars, _color(subject))}</p>",
        f"<p>{span('', subject.description)}</p>" if subject.description else "",
        f"<p>{span('quiet', 'Also called ' + ', '.join(page.aliases))}</p>" if page.aliases else "",
        heading("Loaded at every start"),
        _quotes(links, page.loaded) or _nothing("No file that is loaded at the start speaks of it."),
        heading("In other notes") + _quotes(links, page.noted) if page.noted else "",
        heading("Its story, newest first") + _story(links, page.story) if page.story else "",
        heading("What was lost"),
        _lost(links, page),
    ]
    if page.related:
        related = " &nbsp; ".join(subject_link(links, other) for other in page.related)
        parts += [heading("Related"), f"<p>{related}</p>"]
    if subject.files:
        notes = [links.link(Passage(path), span("", path)) for path in subject.files[:_MOST_NOTES]]
        more = [span("quiet", f"and {len(subject.files) - _MOST_NOTES:,} more")] if subject.files[_MOST_NOTES:] else []
        parts += [heading("Its notes"), f"<p>{'<br>'.join(notes + more)}</p>"]
    return "".join(parts)


def _quotes(links: Links, quotes: list[Quote]) -> str:
    return "".join(_quote(links, quote) for quote in quotes)


def _quote(links: Links, quote: Quote, note: str = "") -> str:
    source = f"<small>{span('', quote.citation)}</small>"
    cited = links.link(_place(quote), source) if quote.file else span("small", quote.citation)
    return f'<p class="quote">{span("", shorten(quote.text, _QUOTE))}<br>{cited}{span("small", note)}</p>'


def _story(links: Links, story: list[Quote]) -> str:
    parts, day = [], ""
    for quote in story:
        parts.append(f'<p class="day">{day_text(quote.date)}</p>' if quote.date != day else "")
        parts.append(_quote(links, quote))
        day = quote.date
    return "".join(parts)


def _lost(links: Links, page: SubjectPage) -> str:
    if not page.lost:
        return _nothing("History is still being read." if page.lost is None else "Nothing on it is known to be lost.")
    more = page.lost_count - len(page.lost)
    quotes = (_quote(links, quote, f" · removed on {day_text(quote.date)}") for quote in page.lost)
    return "".join(quotes) + (_nothing(f"History has {more:,} more.") if more else "")


def _nothing(text: str) -> str:
    return f"<p>{span('quiet', text)}</p>"


def _place(quote: Quote) -> Passage:
    return Passage(quote.file, quote.line, quote.revision)


def _color(subject: SubjectRow) -> str:
    return current_theme().ink(_COLORS.get(subject.kind, subject.color))
