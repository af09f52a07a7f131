"""Tell a rule, which says what the agent is to do or not to do, from a fact.

When in doubt, `is_rule` says yes, for code that must not move a rule. `is_instruction` says no, for code that reports.
"""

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
#: An English order can open with these. A remark can too, but with another form of the verb: "Never used".
_PLAIN_ORDER = re.compile(
    r"(?:never|always|don'?t|do not|avoid|prefer|ensure|only (?:use|ask|run)) (?!\w+(?:[^e]ed|[^su]s)\b)\S"
)
#: Such a verb shows that the clause's first word is a noun, as in "Test coverage is low".
_MAIN_VERB = re.compile(
    r"\b(?:is|are|was|were|has|had|did|will|takes|took|exists|found|needed|yet)\b| = |^\w+ (?:of |\w+s \w+ed\b|\w+ed$)"
)
_SUBCLAUSE = re.compile(r"\b(?:that|which|what|who|if|when|whether|how|why|where|until|unless|because|before|after)\b")
#: These open an order for `is_rule`, but open a remark as often.
_NO_ORDER_ALONE = frozenset({"not", "only", "just", "note", "do", "work", "plan", "test", "import", "default to"})
QUOTED = re.compile(r'"[^"\n]*"|“[^”\n]*”|「[^」\n]*」')
#: In a script without spaces, fewer bytes than this are a label and no order.
_FEWEST_BYTES = 12
_OPENING_CLAUSES = 3
#: "No emoji in commit messages" has these many words after its negation. "Not paid" is a status.
_WORDS_OF_A_SHORT_BAN = range(2, 8)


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


def is_instruction(text: str) -> bool:
    """Whether a line plainly tells the agent how to behave from now on. A task doesn't, nor does a remark."""
    return is_firm_rule(text) or any(map(_opens_with_a_command, _openings(_standing_text(text))))


def is_firm_rule(text: str) -> bool:
    """Whether a line is an instruction with a word such as "must" or "never"."""
    said = _standing_text(text)
    parts = (_LEADING_SIGNS.sub("", part, count=1) for clause in _CLAUSE_END.split(said) for part in _parts(clause))
    return bool(any_language_pattern(Cue.FIRM).search(said)) or any(map(_PLAIN_ORDER.match, parts))


def obliges(text: str) -> bool:
    """Whether a text has a word such as "must" or "never", or a warning sign. Unlike `is_rule`, this suits code."""
    return bool(_WARNING_SIGN.search(text) or any_language_pattern(Cue.RULE).search(_folded(text)))


def announces_rules(caption: str) -> bool:
    """Whether the lines under a heading, a lead-in or a table's head are rules, as under "Conventions" or "Never:"."""
    return is_rule(caption) or _names_rules(caption)


def _standing_text(text: str) -> str:
    """A line's own words, folded: without code, quotations and what is struck out. Empty for a task."""
    is_task = (marker := LIST_MARKER.match(text)) and marker[0].endswith("] ")
    if is_task or any_language_pattern(Cue.TASKS).search(fold(short_label(text))):
        return ""
    return QUOTED.sub("code", _folded(plain_text(CODE_SPAN.sub("code", STRUCK_OUT.sub("", unwrapped(text))))))


def _parts(clause: str) -> list[str]:
    """Where an order can begin in a clause: at its start or, if it opens with a condition, after any comma."""
    parts = [_LEADING_SIGNS.sub("", part, count=1).strip(" .") for part in _COMMA.split(clause)]
    has_condition = any_language_pattern(Cue.CONDITION).match(parts[0])
    return parts if has_condition else [parts[0], *(part for part in parts[1:] if part.startswith(("don", "do not")))]


def _openings(said: str) -> list[str]:
    """The parts of the first clauses. Further into a long line, a word such as "check" is as often a noun."""
    return [part for clause in _CLAUSE_END.split(said)[:_OPENING_CLAUSES] for part in _parts(clause)]


def _opens_with_a_command(part: str) -> bool:
    command = any_language_pattern(Cue.COMMAND).match(part)
    if not command or _NO_VERB.match(part, command.end()) or command[0] in _NO_ORDER_ALONE:
        return False
    words_after = len(part[command.end() :].split())
    if any_language_pattern(Cue.NEGATION).match(part) and " " in part and words_after not in _WORDS_OF_A_SHORT_BAN:
        return False
    is_long = words_after > 0 or (" " not in part and len(part.encode()) >= _FEWEST_BYTES)
    return is_long and not _MAIN_VERB.search(_SUBCLAUSE.split(part)[0])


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
