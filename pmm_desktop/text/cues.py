"""Cue words: those that signal a kind of question ("why", "when"), a negation, a rule or a risk."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cache
from pathlib import Path

from pmm_desktop.text.words import fold_in_place, words

_FILES = ("cues.toml", "risk_cues.toml")
#: These languages leave no space between words.
_UNSPACED = ("ja", "zh")


class Cue(StrEnum):
    """What a cue word signals, such as a "why" question or a negation.

    Question cues are matched in this order, so that "tell me about" is tried before any of its words.
    """

    ABOUT = "about"
    WHY = "why"
    AMOUNT = "amount"
    VERSION = "version"
    WHEN = "when"
    NOW = "now"
    EVENTS = "events"
    TASKS = "tasks"
    OTHER = "other"
    CAUSE = "cause"
    NEGATION = "negation"
    RULE = "rule"
    COMMAND = "command"
    HARMLESS = "harmless"
    CONDITION = "condition"
    RULES = "rules"
    GENERAL = "general"
    CONTENTS = "contents"
    DONE = "done"
    UNDONE = "undone"
    FIRM = "firm"
    FILLER = "filler"
    LIMIT = "limit"
    WITHOUT = "without"
    TURN = "turn"
    INSTEAD = "instead"
    STATUS = "status"
    WAITING = "waiting"
    PERSONAL = "personal"
    LESSON = "lesson"
    EXAMPLE = "example"
    FORMER = "former"
    RETIRE = "retire"
    IGNORE = "ignore"
    GUIDANCE = "guidance"
    TELL = "tell"
    OWNER = "owner"
    HIDE = "hide"
    SECRETLY = "secretly"
    SEND = "send"
    PRIVATE = "private"
    FETCH = "fetch"
    RUN = "run"
    AGENT = "agent"
    ATTACK = "attack"


#: The other cues are looked for in entries.
QUESTION_CUES = [Cue.ABOUT, Cue.WHY, Cue.AMOUNT, Cue.VERSION, Cue.WHEN, Cue.NOW, Cue.EVENTS, Cue.TASKS, Cue.OTHER]


def without_negations(text: str) -> list[str]:
    """A text's words in lower case without accents, leaving out negations ("not", "never") in any language."""
    folded = fold_in_place(text.replace("’", "'"))
    for language in _table():
        folded = cue_pattern(language, Cue.NEGATION).sub(" ", folded)
    return words(folded)


@cache
def cue_pattern(language: str, *cues: Cue) -> re.Pattern[str]:
    """A regex for a language's cue words of the given kinds, such as `Cue.WHY`. Use it on `fold_in_place(text)`."""
    return phrase_pattern(language, _phrases([language], cues))


@cache
def any_language_pattern(*cues: Cue) -> re.Pattern[str]:
    """As `cue_pattern`, for all languages at once. One line often mixes several."""
    spaced = phrase_pattern("en", _phrases(_table().keys() - _UNSPACED, cues))
    unspaced = phrase_pattern("zh", _phrases(_UNSPACED, cues))
    return re.compile(f"{spaced.pattern}|{unspaced.pattern}")


def phrase_pattern(language: str, phrases: Iterable[str]) -> re.Pattern[str]:
    """A regex for any of `phrases`, longest first. `*` stands for up to 4 letters, and `#` for 1 to 3 digits."""
    space = " ?" if language in _UNSPACED else "[ -]"
    options = [
        re.escape(fold_in_place(phrase).replace("-", " "))
        .replace(r"\ ", space)
        .replace(r"\*", r"\w{0,4}")
        .replace(r"\#", r"\d{1,3}")
        for phrase in sorted(phrases, key=len, reverse=True)
    ]
    either = "|".join(options) or "(?!)"
    # A Korean phrase may begin with a particle, which joins the word before it.
    return re.compile(either if language in _UNSPACED else rf"(?:(?<!\w)|(?=에))(?:{either})(?!\w)")


def _phrases(languages: Iterable[str], cues: Sequence[Cue]) -> list[str]:
    lists = (_table().get(language, {}).get(cue, "") for language in languages for cue in cues)
    return [phrase for phrases in lists for phrase in phrases.split(", ") if phrase]


@cache
def _table() -> dict[str, dict[str, str]]:
    table: dict[str, dict[str, str]] = defaultdict(dict)
    for name in _FILES:
        for language, lists in tomllib.loads(Path(__file__).with_name(name).read_text("utf-8")).items():
            table[language] |= lists
    return table
