"""The entries that speak of a subject, as plain quotations, and how well each would introduce it."""

import re
from collections.abc import Iterator, Mapping

from pmm_desktop.agents.agent import Role
from pmm_desktop.parsing.entry import CAPTIONS, Entry, Kind
from pmm_desktop.parsing.front_matter import properties
from pmm_desktop.parsing.markup import ATTRIBUTION, cells, plain, without_marker
from pmm_desktop.parsing.words import shorten, words
from pmm_desktop.subjects.matcher import Matcher
from pmm_desktop.subjects.mentions import searched_entries
from pmm_desktop.subjects.model import Quote, Subject
from pmm_desktop.vault.documents import Document
from pmm_desktop.vault.journal import is_in_file_list

_LONGEST = 280
#: Fewer words say nothing alone, and so many make a sentence.
FEWEST_WORDS, _A_SENTENCE = 4, 12
_ROLE_WORTH = {Role.LOADED: 2.0, Role.MEMORY: 1.5, Role.JOURNAL: 0.5, Role.REFERENCE: 0.5, Role.GENERATED: 0.0}
#: So many of a note's first statements introduce it, and so many of a subject's notes are tried for its own line.
_OPENING, _NOTES_TRIED = 3, 6
_LINE_MARKS = re.compile(r"^\s*(?:>\s*|#+ )+", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<![\w*])([*_]{1,2})(?=\S)([^*_\n]+)\1(?![\w*])")
_LABELLED_LINK = re.compile(r"\[\[[^\[\]|\n]*\|")
#: Paths, addresses, commands and ids, which are for machines.
_MACHINE_TEXT = re.compile(r"`[^`\n]*`|\S*[/\\=]\S*[/\\.]\S*|\w*\d[\w:.-]{6,}")
_KEY_LIKE = re.compile(r"(?=[\w-]*\d)[A-Za-z0-9_-]{32,}")
_FIELD = re.compile(r"[^:：.]{1,24}[:：]")


def quotable(entry: Entry) -> str:
    """Its text on one line, without markup. A task keeps its box, since an open one is no fact."""
    if entry.kind is Kind.FRONT_MATTER:
        text = properties(entry).get("description", "")
    elif entry.text.lstrip().startswith("|"):
        text = " · ".join(filter(None, cells(entry.text)))
    else:
        lines = _LINE_MARKS.sub("", entry.text[: 4 * _LONGEST]).split("\n")
        text = " ".join(("☐ " if "[ ] " in line[:12] else "") + without_marker(line) for line in lines)
    return shorten(_EMPHASIS.sub(r"\2", plain(_LABELLED_LINK.sub("[[", ATTRIBUTION.sub("", text)))), _LONGEST)


def quotes_in(note: Document, subject: Subject, matcher: Matcher) -> Iterator[Quote]:
    """The entries that name it, that stand under a heading which does, or that open one of its own notes."""
    is_own, statements = note.path in subject.files and not note.date, 0
    headed: dict[str, bool] = {}
    for entry in searched_entries(note):
        if entry.kind in CAPTIONS or entry.kind is Kind.CODE or is_in_file_list(entry):
            continue
        title = entry.headings[-1].title if entry.headings else ""
        is_first_below = title not in headed
        is_headed = headed[title] if title in headed else headed.setdefault(title, subject.id in matcher.find(title))
        is_opening = is_own and statements < _OPENING
        if not (is_headed or is_opening or subject.id in matcher.find(entry.text)):
            continue
        if len(words(text := quotable(entry))) < FEWEST_WORDS:
            continue
        statements += 1
        named = matcher.find(text)
        worth = _ROLE_WORTH[note.role] + _readability(entry, text) + is_opening + (is_headed and is_first_below)
        worth += (subject.id in named) + (subject.id in matcher.find(text[: len(subject.name) + 12]))
        worth -= 0.5 * len({*named} - {subject.id})
        yield Quote(text, note.path, entry.line, note.date or entry.date, worth)


def introduction(subject: Subject, documents: Mapping[str, Document], matcher: Matcher) -> Quote | None:
    """The line that best says what it is."""
    loaded = [path for path in subject.mentioned_in if documents[path].role is Role.LOADED]
    own = sorted(subject.files[: 5 * _NOTES_TRIED], key=lambda path: (path.count("/"), len(path)))
    paths = dict.fromkeys(path for group in (loaded, own, subject.mentioned_in) for path in group[:_NOTES_TRIED])
    quotes = (quote for path in paths for quote in quotes_in(documents[path], subject, matcher))
    return max(quotes, key=lambda quote: quote.worth, default=None)


def _readability(entry: Entry, text: str) -> float:
    """Most for a whole sentence of plain words. What may be a credential is the last thing to be shown unasked."""
    for_machines = sum(map(len, _MACHINE_TEXT.findall(text))) / len(text)
    is_unfinished = text.endswith((":", "：")) or text.startswith("☐")
    is_field = bool(_FIELD.match(text)) and len(words(text)) < _A_SENTENCE
    length = min(len(words(text)), _A_SENTENCE) / _A_SENTENCE
    is_prose = entry.kind in (Kind.PARAGRAPH, Kind.FRONT_MATTER)
    return (
        3 * length + is_prose / 2 - 5 * for_machines - 2 * is_unfinished - is_field - 9 * bool(_KEY_LIKE.search(text))
    )
