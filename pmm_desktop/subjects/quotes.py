"""Turn the entries that mention a subject into plain quotes, and pick the one that best introduces the subject."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from itertools import islice, takewhile

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.documents import Document
from pmm_desktop.files.journal import is_in_file_list
from pmm_desktop.subjects.matcher import Matcher
from pmm_desktop.subjects.mentions import Mentions
from pmm_desktop.subjects.model import Quote, Subject, key_of
from pmm_desktop.subjects.sources import name_in
from pmm_desktop.text.labels import short_label
from pmm_desktop.text.markup import cells, plain
from pmm_desktop.text.parsing.entry import CAPTIONS, SCAFFOLDING, Cluster, Entry, Kind
from pmm_desktop.text.parsing.front_matter import properties
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_text, without_tags
from pmm_desktop.text.sentences import sentence_spans
from pmm_desktop.text.words import CJK_CHARACTER, words

_LONGEST = 280
_MOST_READ = 4000
#: Fewer words say nothing alone, and so many make a sentence.
FEWEST_WORDS = 4
_A_SENTENCE = 12
_ROLE_WORTH = {Role.LOADED: 2.0, Role.MEMORY: 1.5, Role.JOURNAL: 0.5, Role.REFERENCE: 0.5, Role.GENERATED: 0.0}
#: This many of a note's first statements introduce it, and this many notes are tried for a subject's best quote.
_OPENING = 4
_NOTES_TRIED = 6
_MOST_UNDER_A_HEADING = 10
_LEAD = 1.5
#: A cluster's theme is the best line on it. Otherwise the lines of PMM's graph are formulas, and a last resort.
_OWN_CLUSTER = 9.0
_FORMULA = 3.0
_FORMULAS = (Kind.RELATIONSHIP, Kind.SIMILARITY, Kind.CLUSTER)
_NO_STATEMENTS = CAPTIONS | SCAFFOLDING | {Kind.CODE}
_FRONT_PAGES = ("readme", "index", "summary", "overview", "skill")
_NUMBER = re.compile(r"\b\d+\b")
#: Logseq's directives and properties, of which a description stays.
_LOGSEQ_MARKS = re.compile(r"^[-\t ]*(?:#\+.*|description::|[\w-]+::.*)", re.MULTILINE | re.IGNORECASE)
#: Paths, addresses, commands and ids, which are for machines.
_MACHINE_TEXT = re.compile(r"`[^`\n]*`|\S*[/\\=]\S*[/\\.]\S*|\w*\d[\w:.-]{6,}")
_KEY_LIKE = re.compile(r"(?=[\w-]*\d)[A-Za-z0-9_-]{32,}")


def quotable(entry: Entry, names_subject: Callable[[str], object]) -> str:
    """An entry's text as one shortened line without markup. An open task keeps its checkbox, so as not to look done.

    A long text starts at the first sentence for which `names_subject` is true.
    """
    if entry.kind is Kind.FRONT_MATTER:
        text = properties(entry).get("description", "")
    elif isinstance(entry.fact, Cluster):
        text = f"{entry.fact.theme}: {', '.join(entry.fact.members)}".removeprefix(": ")
    elif entry.text.lstrip().startswith("|"):
        text = " · ".join(filter(None, cells(entry.text)))
    else:
        text = _LOGSEQ_MARKS.sub("", entry.text[:_MOST_READ])
    text = plain_text(without_tags(text), ("☐ ", ""))
    if len(text) > _LONGEST / 2 and not names_subject(text[: _LONGEST // 3]):
        start = next((start for start, end in sentence_spans(text) if names_subject(text[start:end])), 0)
        text = f"…{text[start:]}" if start else text
    return shorten(text, _LONGEST)


def quotes_in(note: Document, places: Iterable[int], subject: Subject, matcher: Matcher) -> Iterator[Quote]:
    """Yield a note's quotes about a subject, each with a score. `places` are the indexes of the entries to quote.

    Code and short entries are skipped, and a heading is replaced by the first entries under it. If an undated note is
    about the subject, its opening entries are quoted too.
    """
    entries = note.entries

    def names_subject(text: str) -> bool:
        return subject.id in matcher.find(text)

    #: By position, the bonus for an entry that comes early in a note or a section on the subject.
    leads = dict.fromkeys(places, 0.0)
    starts = [at + 1 for at in leads if entries[at].kind is Kind.HEADING]
    for start in starts:
        section = takewhile(lambda at: entries[at].kind is not Kind.HEADING, range(start, len(entries)))
        leads |= {at: _LEAD / (1 + rank) for rank, at in enumerate(islice(section, _MOST_UNDER_A_HEADING))}
    if note.path in subject.files and not note.date:
        statements = (at for at, entry in enumerate(entries) if entry.kind not in CAPTIONS)
        lead = _LEAD * (2 if _is_front_page(note, subject) else 0.5)
        leads |= {at: lead / (1 + rank / 4) for rank, at in enumerate(islice(statements, _OPENING))}
    for at, lead in sorted(leads.items()):
        entry = entries[at]
        if entry.kind in _NO_STATEMENTS or is_in_file_list(entry):
            continue
        if len(words(text := quotable(entry, names_subject))) < FEWEST_WORDS:
            continue
        named = matcher.find(text)
        if isinstance(entry.fact, Cluster) and entry.fact.name in subject.spellings:
            named, lead = [], _OWN_CLUSTER
        worth = _ROLE_WORTH[note.role] + _readability(entry, text) + lead - len({*named} - {subject.id}) / 2
        worth += (subject.id in named) + names_subject(text[: len(subject.name) + 12])
        worth -= _FORMULA * (entry.kind in _FORMULAS)
        yield Quote(note.path, entry.line, text=text, date=note.date or entry.date, worth=worth)


def introduction(
    subject: Subject,
    documents: Mapping[str, Document],
    mentions: Mapping[str, Mentions],
    matcher: Matcher,
    taken: Container[str],
) -> Quote | None:
    """The quote that best says what a subject is. `taken` holds other subjects' quotes, which are the last choice."""
    loaded = [path for path in subject.mentioned_in if documents[path].role is Role.LOADED]
    own = sorted(subject.files, key=lambda path: not _is_front_page(documents[path], subject))
    quotes: list[Quote] = []
    for path in dict.fromkeys(path for group in (loaded, own, subject.mentioned_in) for path in group[:_NOTES_TRIED]):
        quotes += quotes_in(documents[path], mentions[path].places.get(subject.id, ()), subject, matcher)
    return max(quotes, key=lambda quote: (quote.text not in taken, quote.worth), default=None)


def _is_front_page(note: Document, subject: Subject) -> bool:
    folder, _, stem = note.path[:-3].rpartition("/")
    name = name_in(folder if stem.lower() in _FRONT_PAGES else stem)
    return key_of(_NUMBER.sub("", name)) in map(key_of, subject.spellings)


def _readability(entry: Entry, text: str) -> float:
    """A score for how well a quote reads, which is highest for a whole sentence of plain words."""
    length = min((len(words(text)) - len(CJK_CHARACTER.findall(text)) / 2) / _A_SENTENCE, 1)
    # A block such as "Date: … Status: … Author: …" describes its note, and not the subject.
    fields = sum(bool(short_label(plain(line))) for line in entry.text.split("\n")[:6])
    is_fields = entry.kind is not Kind.FRONT_MATTER and fields > (length == 1)
    faults = (
        5 * sum(map(len, _MACHINE_TEXT.findall(text))) / len(text),
        2 * is_fields,
        2 * (text.endswith((":", "：")) or text.startswith("☐")),
        9 * bool(_KEY_LIKE.search(text)),  # What may be a credential is the last thing to show unasked.
    )
    return 3 * length + (entry.kind in (Kind.PARAGRAPH, Kind.FRONT_MATTER)) / 2 - sum(faults)
