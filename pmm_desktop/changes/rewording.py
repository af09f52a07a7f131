"""Classify an edit of an entry: it reversed the meaning, changed a value, updated a time stamp, or only reworded."""

import re
from datetime import date
from enum import Enum, auto

from msgspec import Struct

from pmm_desktop.text.alignment import differences
from pmm_desktop.text.dates import any_date
from pmm_desktop.text.labels import field_of
from pmm_desktop.text.markup import is_open_task
from pmm_desktop.text.parsing.entry import CAPTIONS, ROWS, Entry, Kind
from pmm_desktop.text.plain_text import plain_cells, plain_text
from pmm_desktop.text.stances import reversal, reversed_rule_in
from pmm_desktop.text.tokens import value_tokens
from pmm_desktop.text.words import spelled_words

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
#: A longer entry is prose, in which a word more or less says little about the whole.
_MOST_TOKENS = 400
#: An edit changes a value only if at most this many tokens differ.
_LONGEST_VALUE = 10
#: A value of up to this many characters is quoted whole, and not only where it differs.
_LONGEST_WHOLE_VALUE = 40
#: A date is looked for within this many characters of the place where two texts begin to differ.
_DATE_REACH = 32
_CONTEXT_TOKENS = 4


class Sense(Enum):
    REVERSED = auto()
    VALUE = auto()
    #: Only a number differs.
    NUMBER = auto()
    #: Only a time stamp differs, or only markup.
    TICK = auto()
    REWORDED = auto()


class Rewording(Struct, frozen=True):
    sense: Sense
    #: For a changed value or number: its label, the old value and the new.
    label: str = ""
    old: str = ""
    new: str = ""


def said_by(entry: Entry) -> str:
    """Return the text of an entry (such as a list item or paragraph) as one line without markup. Long text is cut."""
    if entry.kind in ROWS:
        first, *rest = plain_cells(entry.text)
        return f"{first}: {', '.join(filter(None, rest))}" if any(rest) else first
    return plain_text(entry.text[:3000]).strip("*_ ")


def rewording(before: Entry, after: Entry, day: str) -> Rewording:
    """Classify the edit, made on `day`, that turned the entry `before` into `after`. See `Sense` for the classes."""
    old, new = said_by(before), said_by(after)
    if spelled_words(old) == spelled_words(new):
        return Rewording(Sense.TICK if is_open_task(before.text) == is_open_task(after.text) else Sense.REWORDED)
    left, right = value_tokens(old), value_tokens(new)
    if max(len(left), len(right)) > _MOST_TOKENS or before.kind in (Kind.CODE, Kind.FRONT_MATTER, *CAPTIONS):
        return Rewording(Sense.REWORDED)
    found = differences(*([" ".join(spelled_words(token[0])) for token in side] for side in (left, right)))
    if not found:
        return Rewording(Sense.REWORDED)
    if _is_reversal(old, new):
        return Rewording(Sense.REVERSED, "", old, new)
    gone, came = (range(found[0][side].start, found[-1][side].stop) for side in (0, 1))
    if not (0 < len(gone) <= _LONGEST_VALUE and 0 < len(came) <= _LONGEST_VALUE):
        return Rewording(Sense.REWORDED)
    was, now = _text(old, left, gone), _text(new, right, came)
    if _is_time_stamp(old, new, left[gone.start].start(), day):
        return Rewording(Sense.TICK)
    is_number = spelled_words(_NUMBER.sub("", was)) == spelled_words(_NUMBER.sub("", now))
    sense = Sense.NUMBER if is_number else Sense.VALUE
    field, new_field = field_of(old), field_of(new)
    if field and new_field and field.label == new_field.label:
        is_short = max(len(field.value), len(new_field.value)) <= _LONGEST_WHOLE_VALUE
        return Rewording(sense, field.label, *((field.value, new_field.value) if is_short else (was, now)))
    lead = _text(old, left, range(max(0, gone.start - _CONTEXT_TOKENS), gone.start))
    is_value = lead and len(found) == 1 and _NUMBER.search(was) and _NUMBER.search(now)
    return Rewording(sense, f"{lead} …", was, now) if is_value else Rewording(Sense.REWORDED)


def _text(whole: str, tokens: list[re.Match[str]], wanted: range) -> str:
    return whole[tokens[wanted[0]].start() : tokens[wanted[-1]].end()].strip(".,;，。 ") if wanted else ""


def _is_time_stamp(old: str, new: str, start: int, day: str) -> bool:
    near = new[max(0, start - _DATE_REACH) : start + _DATE_REACH]
    if not (any_date(old) and (written := any_date(near))):
        return False
    return abs((date.fromisoformat(written) - date.fromisoformat(day)).days) <= 1


def _is_reversal(old: str, new: str) -> bool:
    """Whether a rule or a statement now says the opposite. A cell that goes from "No" to nothing states too little."""
    turn = reversal(old, new)
    return bool(turn and (reversed_rule_in(old, new) or turn[0].matter == turn[1].matter))
