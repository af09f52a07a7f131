"""Recognise decisions, lessons and rules in ordinary notes, and the Basic Memory tool's observations and relations."""

import re

from pmm_desktop.text.dates import date_at, is_only_a_date, leading_date
from pmm_desktop.text.markup import title_of, without_marker
from pmm_desktop.text.parsing.entry import Heading, Kind, Link, LinkStyle, Relation, TypedItem
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.words import CJK_CHARACTER, fold, words

#: Folded heading words in English, German, French, Spanish, Portuguese, Italian, Dutch, Polish, Russian and more.
_WORDS = {
    Kind.DECISION: "decisions entscheidungen beschlusse decisiones decisoes decisioni beslissingen besluiten decyzje "
    "решения kararlar 결정 결정사항",
    Kind.LESSON: "lessons learnings lektionen erkenntnisse lehren lecons enseignements lecciones aprendizajes licoes "
    "aprendizados lezioni lessen lekcje wnioski уроки выводы dersler 교훈",
    Kind.INSTRUCTION: "rules regeln regles reglas regras regole regels zasady reguły правила kurallar 규칙",
}
_KINDS = {word: kind for kind, listed in _WORDS.items() for word in listed.split()}
#: These count only as a whole title: "Decision process" and "Learning plan" are something else.
_WHOLE_TITLES = {
    **dict.fromkeys(("decision", "decision log", "decided", "entscheidung"), Kind.DECISION),
    **dict.fromkeys(("lesson", "lesson learned", "what i learned", "what we learned"), Kind.LESSON),
    **dict.fromkeys(("rule", "instruction", "standing instructions", "standing orders"), Kind.INSTRUCTION),
}
_TITLE_KEYWORDS = frozenset({*_KINDS, *(title.split()[-1] for title in _WHOLE_TITLES)})
#: Chinese and Japanese titles, by how they end.
_ENDINGS = {
    Kind.DECISION: re.compile("(?:决策|決策|决定|決定)(?:事项|事項|记录)?$"),
    Kind.LESSON: re.compile("(?:教训|教訓|经验|學び|学び)(?:总结)?$"),
    Kind.INSTRUCTION: re.compile("(?:规则|規則|ルール)$"),
}
_STILL_OPEN = re.compile(
    r"\b(?:open|pending|needed|required|upcoming|proposed|unresolved|awaiting|to make|offene|pendientes|pendentes"
    r"|en attente|открытые)\b|待|未"
)
#: A longer title is a sentence that merely has a word such as "decisions" in it.
_MOST_WORDS_IN_A_TITLE = 5
#: A heading with fewer words states nothing, and only groups the items under it.
_FEWEST_WORDS_IN_A_STATEMENT = 4
_LONGEST_TITLE = 140
#: "**Why:** …" and its like are parts of one record, and no records themselves.
_DETAIL = re.compile(r"\**(?:why|rationale|reason|context|status|date|alternatives?|consequences?|impact)\**:", re.I)
_OBSERVATION = re.compile(r"\[([^\W\d][\w -]{1,30})\] +(?=\S)")
_NUMBER = re.compile(r"^\d{1,2}[.)] (?!\S+ \d{4})")
_CHECKBOX = re.compile(r"\s*\S+ +\[[ xX-]\] ")
_AFTER_DATE = re.compile(r"(?:[ T]\d\d?:\d\d(?::\d\d)?)?[\]—–:| -]*")
_TAGS = re.compile(r"(?: #[\w/-]+)+$")
_RELATION = re.compile(r"\"?([^\W\d][\w -]{0,40}?)\"?:? +\[\[[^\[\]]+\]\](?: +[(—–-].*)?", re.DOTALL)


def kind_titled(title: str) -> Kind | None:
    """The kind of item that a heading's title announces, such as DECISION for "Key decisions", or None."""
    found = words(title.partition("(")[0].partition("（")[0])
    if title.isascii() and _TITLE_KEYWORDS.isdisjoint(found):  # As nearly all are.
        return None
    found = [word for word in found if not word.isdigit()]
    if kind := next(filter(None, map(_KINDS.get, found)), None):
        kind = kind if len(found) <= _MOST_WORDS_IN_A_TITLE else None
    elif title.isascii() or not CJK_CHARACTER.search(title):
        kind = _WHOLE_TITLES.get(" ".join(found))
    else:
        kind = next((kind for kind, ending in _ENDINGS.items() if ending.search("".join(found))), None)
    return None if kind and _STILL_OPEN.search(fold(title)) else kind


def typed_item(text: str, headings: tuple[Heading, ...]) -> TypedItem | None:
    """Parse a list item under a heading such as "Decisions" as a decision, lesson or rule.

    Returns None for an open to-do, or for a supporting detail such as "Why: ..." or "Status: ...".
    """
    if not headings or not (kind := headings[-1].item_kind) or "[ ]" in text[:8]:
        return None
    said = without_marker(text)
    return TypedItem(kind, title) if (title := _title(said)) and not _DETAIL.match(said) else None


def typed_paragraph(text: str, headings: tuple[Heading, ...]) -> TypedItem | None:
    """Parse a paragraph like `2026-03-16: Use REST` under a heading like Decisions as a decision, lesson or rule."""
    if not headings or not (kind := headings[-1].item_kind) or not leading_date(text) or is_only_a_date(text):
        return None
    return TypedItem(kind, title) if (title := _title(text.partition("\n")[0]) or _title(text)) else None


def typed_heading(headings: tuple[Heading, ...]) -> TypedItem | None:
    """Parse a heading such as "Use REST for the API", directly under "Decisions", as a decision, lesson or rule."""
    *outer, own = headings
    if not outer or not (kind := outer[-1].item_kind) or own.item_kind:
        return None
    return TypedItem(kind, _title(_NUMBER.sub("", own.title))) if is_statement(own.title) else None


def is_statement(title: str) -> bool:
    if date := date_at(title, int(title.startswith("["))):
        return len(words(title[date.end :])) > 1
    return len(words(title)) >= _FEWEST_WORDS_IN_A_STATEMENT * (2 if CJK_CHARACTER.search(title) else 1)


def knowledge_item(text: str, headings: tuple[Heading, ...], links: tuple[Link, ...]) -> TypedItem | Relation | None:
    """Read basic-memory's observation `- [decision] Use REST` or its relation `- depends_on [[Cache]]`."""
    said = "" if _CHECKBOX.match(text) else without_marker(text)
    if (found := _OBSERVATION.match(said)) and (title := _title(_TAGS.sub("", said[found.end() :]))):
        category = found[1].strip().lower()
        return TypedItem(kind_titled(category) or Kind.OBSERVATION, title, category)
    targets = tuple(link.target for link in links if link.style is LinkStyle.WIKI)
    if targets and (found := _RELATION.fullmatch(said)):
        is_listed = bool(headings) and headings[-1].title.lower().startswith("relations")
        if is_listed or (found[1].islower() and " " not in found[1]):
            return Relation("", found[1], targets[:1])
    return None


def _title(text: str) -> str:
    title = title_of(text[: _LONGEST_TITLE * 3])
    if date := date_at(title, int(title.startswith("["))):
        title = _AFTER_DATE.sub("", title[date.end :], count=1)
    return shorten(title, _LONGEST_TITLE)
