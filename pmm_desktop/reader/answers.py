"""Answer a query for display: run the search, summarise a subject if one is asked about, and render the quotations."""

from msgspec.structs import replace

from pmm_desktop.context.given import loading_of
from pmm_desktop.problems import Stage
from pmm_desktop.reader.by_subject import PageMaker
from pmm_desktop.search.hits import Answer, Hit, Quotation
from pmm_desktop.search.of_vault import answer, answer_by_words
from pmm_desktop.search.quotation_html import quotation_html
from pmm_desktop.search.wording import prose
from pmm_desktop.subjects.model import Quote, Subject
from pmm_desktop.subjects.of_vault import find_subjects, last_subjects, subjects_basis
from pmm_desktop.text.phrasing import count, days_text
from pmm_desktop.vault.vault import Vault

#: A first word this short may be an article, as in "the kiln".
_LONGEST_ARTICLE = 3
#: How many lines of a subject's page its summary has: from the loaded files, from other notes, and of its story.
_LOADED = 3
_NOTED = 2
_LATEST = 2


def ask(vault: Vault, query: str, limit: int | None, history: bool, *, waits_for_past: bool = True) -> Answer:
    """Answer a query with at most `limit` hits, and with a summary if it asks about a subject, such as a project.

    `history` also searches deleted text and commit messages.
    """
    vault.need(Stage.HISTORY if history and waits_for_past else Stage.FILES)
    if not vault.loader.is_live and not subjects_basis(vault):
        find_subjects(vault)  # For their aliases. After the first time, the last ones found will do.
    found = _with_summary(vault, answer(vault, query, limit, history=history, waits_for_past=waits_for_past))
    quotations = [replace(quotation, html=quotation_html(quotation)) for quotation in found.quotations]
    return _with_loading(vault, replace(found, quotations=quotations))


def ask_by_words(vault: Vault, query: str, limit: int, *, history: bool) -> Answer:
    """Answer one project's part of a search of many."""
    return _with_loading(vault, answer_by_words(vault, query, limit, history=history))


def _with_loading(vault: Vault, found: Answer) -> Answer:
    def marked(hit: Hit) -> Hit:
        loads = None if hit.revision else loading_of(vault, hit.file, hit.line)
        return replace(hit, loads=loads, is_borrowed=bool(vault.layout.keeper_of(hit.file)))

    quotations = [replace(quotation, hit=marked(quotation.hit)) for quotation in found.quotations]
    return replace(found, hits=list(map(marked, found.hits)), quotations=quotations)


def _with_summary(vault: Vault, given: Answer) -> Answer:
    """Replace the answer to "what do you know about X" with a summary, if X is a subject (a project, person...)."""
    first, _, rest = (asked := given.subject).partition(" ")
    names = [asked, rest] if rest and len(first) <= _LONGEST_ARTICLE else [asked]
    if not asked or not (subject := next(filter(None, map(last_subjects(vault).named, names)), None)):
        return replace(given, subject="")
    page = PageMaker(subject, vault).page(with_losses=False)
    quotes = [*filter(None, [subject.quote]), *page.loaded[:_LOADED], *page.noted[:_NOTED]]
    quotes += [quote for quote in page.story if quote.file][:_LATEST]
    quotations = list(map(_quotation_of, {quote.text: quote for quote in quotes if quote.file}.values()))
    if not quotations:
        return replace(given, subject="")
    lead = _introduction(subject)
    text = f"{lead}\n\n{prose(quotations, [], is_found=True)}"
    summary = replace(given, text=text, quotations=quotations, context=[], subject=subject.name, lead=lead)
    return replace(summary, found=True, offers_history=False)


def _introduction(subject: Subject) -> str:
    also = f" (also {', '.join(subject.aliases[:3])})" if subject.aliases else ""
    days = days_text(subject.days[0], subject.days[-1]) if subject.days else ""
    when = f", on {count(len(subject.days), 'day')} ({days})" if days else ""
    return f"{subject.name}{also} is a {subject.kind}. It comes up in {count(len(subject.mentioned_in), 'note')}{when}."


def _quotation_of(quote: Quote) -> Quotation:
    hit = Hit(quote.file, quote.line, text=quote.text, date=quote.date, first_line=quote.line, is_complete=True)
    return Quotation(hit, quote.text)
