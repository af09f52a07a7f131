"""Tell a rule, which says what the agent is to do or not to do, from a fact. When in doubt, a line is a rule."""

import re

from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.labels import short_label
from pmm_desktop.text.language import ENGLISH_STOP_WORDS
from pmm_desktop.text.markup import CODE_SPAN, LIST_MARKER, STRUCK_OUT, is_open_task
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.sentences import unwrapped
from pmm_desktop.text.words import fold

_WARNING_SIGN = re.compile(r"[⚠⛔🚫🚨🛑❗‼❌]|\[!(?:WARNING|CAUTION|IMPORTANT)\]|\w[!！](?![\w=(\[])")
#: A clause begins after these: the end of a sentence, a label, a dash, an arrow, a bracket or a table's bar.
_CLAUSE_END = re.compile(r"[.!?;:]\s|\s[-=]+>?\s|[。！？；：—–→⇒|(（]")
_COMMA = re.compile(r",\s(?:(?:and|then|so|but)\s)?|[，、]|\s(?:then|so)\s")
_LEADING_SIGNS = re.compile(r"[\W\d_]*")
#: No list has every verb. In English, a first word that an object follows is one too, unless it has an ending.
_VERB_AND_OBJECT = re.compile(
    r"([a-z-]{3,})(?<![^s]s)(?<!ed)(?<!ing) (?:the|an?|all|any|every|each|anything|everything|it|them|me)\s"
)
#: What joins the parts of a name, as in `check-in` or `test/unit`, or follows a label, as in "Test: pytest".
_NO_VERB = re.compile(r"[-/_.]\w|$")


def is_rule(text: str) -> bool:
    """Whether a paragraph, list item or table row tells the agent what to do or not to do.

    An open task does. A ticked one doesn't, although it is worded as an order, and nor does text that is struck out.
    """
    text = CODE_SPAN.sub("code", STRUCK_OUT.sub("", text))
    if is_open_task(text) or obliges(text) or _names_rules(short_label(text)):
        return True
    lines = unwrapped(text).split("\n")
    clauses = [clause for line in lines for clause in _CLAUSE_END.split(_folded(plain_text(line)))]
    is_ticked = (marker := LIST_MARKER.match(text)) and marker[0].endswith("] ")
    return any(map(_is_order, clauses[1:] if is_ticked else clauses))


def obliges(text: str) -> bool:
    """Whether a text has a word such as "must" or "never", or a warning sign. Unlike `is_rule`, this suits code."""
    return bool(_WARNING_SIGN.search(text) or any_language_pattern(Cue.RULE).search(_folded(text)))


def announces_rules(caption: str) -> bool:
    """Whether the lines under a heading, a lead-in or a table's head are rules, as under "Conventions" or "Never:"."""
    return is_rule(caption) or _names_rules(caption)


def _names_rules(title: str) -> bool:
    return bool(any_language_pattern(Cue.RULES).search(fold(title).replace("_", " ")))


def _folded(text: str) -> str:
    return any_language_pattern(Cue.HARMLESS).sub("x", fold(text))


def _is_order(clause: str) -> bool:
    parts = [_LEADING_SIGNS.sub("", part, count=1).strip() for part in _COMMA.split(clause)]
    if any_language_pattern(Cue.CONDITION).match(parts[0]):
        return True
    if (found := _VERB_AND_OBJECT.match(parts[0])) and found[1] not in ENGLISH_STOP_WORDS:
        return True
    commands = ((part, any_language_pattern(Cue.COMMAND).match(part)) for part in parts)
    return any(command and not _NO_VERB.match(part, command.end()) for part, command in commands)
