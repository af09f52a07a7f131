"""A question's way through a vault: with its subjects, its model if one is installed, and the answer rendered."""

from collections.abc import Callable, Generator
from functools import partial

from msgspec.structs import replace

from pmm_desktop.agents.pmm import dialect_named
from pmm_desktop.agents.pmm_config import with_automatic_recall
from pmm_desktop.models.catalog import ModelError
from pmm_desktop.problems import Progress, finish
from pmm_desktop.repair.repairs import FileEdit
from pmm_desktop.search.hits import Answer, Hit, Quotation, Via
from pmm_desktop.search.index import TextIndex
from pmm_desktop.search.quotation_html import quotation_html
from pmm_desktop.search.vectors import erase_vectors
from pmm_desktop.search.wording import prose
from pmm_desktop.storage.preferences import update_preferences
from pmm_desktop.subjects.model import Quote, Subject
from pmm_desktop.text.parsing.entry import Dialect, Kind
from pmm_desktop.text.words import count
from pmm_desktop.workspace import by_subject
from pmm_desktop.workspace.derived import Derived
from pmm_desktop.workspace.repairing import writer_of
from pmm_desktop.workspace.vault import Vault

#: A caller that waits has up to so many texts encoded before its answer. That takes seconds, not minutes.
_MOST_ENCODED_ON_DEMAND = 1000
#: A first word this short may be an article, as in "the kiln".
_LONGEST_ARTICLE = 3
#: How many lines of a subject's page its summary has: from the loaded files, from other notes, and of its story.
_LOADED, _NOTED, _LATEST = 3, 2, 2


def answer(
    derived: Derived,
    query: str,
    limit: int | None,
    past: Callable[[], TextIndex | None],
    *,
    history: bool,
    waits: bool,
) -> Answer:
    """If it `waits`, what little is new is encoded first. If the model fails, the answer is by words, and says so."""
    ask = partial(derived.search().ask, query, limit, past, history=history, aliases=derived.aliases())
    given, note = None, ""
    try:
        if (meaning := derived.meaning()) and waits:
            if meaning.backlog(_MOST_ENCODED_ON_DEMAND + 1) <= _MOST_ENCODED_ON_DEMAND:
                finish(meaning.encode(in_background=False))
            else:
                left = count(meaning.progress.total - meaning.progress.done, "file")
                note = f"Search by meaning has yet to encode {left}. Run pmm index, or open the vault in the window."
        given = ask(meaning=meaning)
    except ModelError as error:
        note = f"{error} This search went by words alone."
    given = _with_summary(derived, given or ask())
    return replace(given, note=note, quotations=[replace(its, html=quotation_html(its)) for its in given.quotations])


def by_words(derived: Derived, query: str, limit: int, past: Callable[[], TextIndex], *, history: bool) -> Answer:
    """With no model, which is slower to load than a vault is to search."""
    return derived.search().ask(query, limit, past, history=history, aliases=derived.aliases())


def encode(derived: Derived, *, in_background: bool) -> Generator[Progress, None, None]:
    if meaning := derived.meaning():
        yield from meaning.encode(in_background=in_background)
    else:
        erase_vectors(derived.vault.index)


def completions(derived: Derived) -> list[str]:
    """The filters that this vault offers."""
    files = (dialect_named(path) or (f'"{path}"' if " " in path else path) for path in derived.vault.documents)
    filters = [*(f"by {name}" for name in sorted(derived.attributions())), *(f"in {file}" for file in files)]
    return ["deep", "dump", "since ", "before ", *filters]


def always_recall(vault: Vault) -> None:
    path = next((path for path, d in vault.documents.items() if d.dialect is Dialect.CONFIG), "")
    writer = writer_of(vault)
    if (found := writer.read(path) if path else None) and (changed := with_automatic_recall(found)):
        writer.apply_for_good([FileEdit(path, found, changed)])
    else:
        update_preferences(lambda stored: stored.with_vault(vault.root, always_recall=True))


def _with_summary(derived: Derived, given: Answer) -> Answer:
    """For "what do you know about X", if X is a subject."""
    first, _, rest = (asked := given.subject).partition(" ")
    names = [asked, rest] if rest and len(first) <= _LONGEST_ARTICLE else [asked]
    if not asked or not (subject := next(filter(None, map(derived.subjects.named, names)), None)):
        return replace(given, subject="")
    page = by_subject.subject_page(derived, subject.name, with_losses=False)
    quotes = [*filter(None, [subject.quote]), *page.loaded[:_LOADED], *page.noted[:_NOTED]]
    quotes += [quote for quote in page.story if quote.path][:_LATEST]
    quotations = list(map(_quotation_of, {quote.text: quote for quote in quotes if quote.path}.values()))
    if not quotations:
        return replace(given, subject="")
    lead = _introduction(subject)
    text = f"{lead}\n\n{prose(quotations, [], is_found=True)}"
    return replace(
        given,
        text=text,
        quotations=quotations,
        context=[],
        subject=subject.name,
        lead=lead,
        found=True,
        offers_history=False,
    )


def _introduction(subject: Subject) -> str:
    also = f" (also {', '.join(subject.aliases[:3])})" if subject.aliases else ""
    days = " to ".join(dict.fromkeys(subject.days[:1] + subject.days[-1:]))
    when = f", on {count(len(subject.days), 'day')} ({days})" if days else ""
    return f"{subject.name}{also} is a {subject.kind}. It comes up in {count(len(subject.mentioned_in), 'note')}{when}."


def _quotation_of(quote: Quote) -> Quotation:
    hit = Hit(
        file=quote.path,
        line=quote.line,
        text=quote.text,
        date=quote.day,
        attributions=(),
        via=Via.DIRECT,
        commit="",
        kind=Kind.PARAGRAPH,
        first_line=quote.line,
        matches=[],
        is_complete=True,
    )
    return Quotation(hit, quote.text)
