"""The HTML of a search's answer (quoted passages, with links to their sources) and of its result rows."""

from pmm_desktop.agents.naming import from_home
from pmm_desktop.agents.pmm import cited_name
from pmm_desktop.search.hits import NOT_FOUND, Answer, Hit, Quotation, Via, caveat
from pmm_desktop.text.passage import SubjectName
from pmm_desktop.text.phrasing import count, day_text
from pmm_desktop.ui.panels.excerpts import hit_excerpt
from pmm_desktop.ui.panels.linked_text import Links
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.panels.subject_text import heading

_LONGEST_TEXT = 20_000


def answer_html(links: Links, answer: Answer) -> str:
    parts = [_paragraph("quiet", answer.note)] if answer.note else []
    if not answer.quotations:
        is_long = len(answer.text) > _LONGEST_TEXT
        text = f"{answer.text[:_LONGEST_TEXT]}…\n\nCopy gives all of it." if is_long else answer.text
        return "".join([*parts, f'<p style="white-space: pre-wrap">{span("", text)}</p>'])
    if not answer.found:
        parts.append(_paragraph("warning", NOT_FOUND))
    if answer.subject:
        page = links.link(SubjectName(answer.subject), "Open&nbsp;its&nbsp;page")
        parts.append(f'<p class="quote">{span("", answer.lead)} {page}</p>')
    parts += [_quotation(links, quotation) for quotation in answer.quotations]
    if answer.context:
        parts.append(heading("Related context"))
        parts += [f"<p>{span('', text)} {span('small', cited_name(path))}</p>" for path, text in answer.context]
    return "".join(parts)


def hit_html(hit: Hit) -> str:
    """Return a search result as the HTML of a list row."""
    place = f"{from_home(hit.file)}:{hit.line}" if hit.file else "commit message"
    about = span(
        "small", " · ".join(filter(None, (place, hit.date and day_text(hit.date), _loading(hit), copies_text(hit))))
    )
    return f"{about} <small>{span('warning', standing_text(hit))}</small><br>{hit_excerpt(hit)}"


def standing_text(hit: Hit) -> str:
    """Return a search result's caption, such as "Older · history, 1a2b3c4", or "" if there is nothing to say.

    The caption marks an open task or an older statement, and says how an indirect match was found.
    """
    revision = f"history, {hit.revision[:7]}" if hit.via is Via.HISTORY else ""
    return " · ".join(filter(None, (caveat(hit), f"via {hit.via}: {hit.through}" if hit.through else revision)))


def copies_text(hit: Hit) -> str:
    return f"also in {count(len(hit.copies), 'other place')}" if hit.copies else ""


def _loading(hit: Hit) -> str:
    return hit.loads.words.lower() if hit.loads else ""


def _quotation(links: Links, quotation: Quotation) -> str:
    hit = quotation.hit
    standing = f"<b>{span('warning', standing_text(hit))}</b>" if standing_text(hit) else ""
    above = " · ".join(filter(None, (standing, span("quiet", hit.trail) if hit.trail else "")))
    source = links.link(hit, span("", f"{from_home(hit.file)}:{hit.line}" if hit.file else "commit message"))
    about = "".join(
        f" · {fact}" for fact in (day_text(hit.date) if hit.date else "", _loading(hit), copies_text(hit)) if fact
    )
    head = f"<p><small>{above}</small></p>" if above else ""
    return f'{head}{quotation.html}<p class="source"><small>{source}</small>{span("small", about)}</p>'


def _paragraph(style: str, text: str) -> str:
    return f'<p class="quote">{span(style, text)}</p>'
