"""What an edit did to the sense of an entry: reversed it, changed a value, or only made a counter tick."""

import re
import tomllib
from enum import Enum, auto
from functools import cache
from pathlib import Path

from msgspec import Struct

from pmm_desktop.parsing.alignment import differences
from pmm_desktop.parsing.dates import is_only_a_date
from pmm_desktop.parsing.entry import Entry, Kind
from pmm_desktop.parsing.markup import cells, plain, without_marker
from pmm_desktop.parsing.words import CJK, words
from pmm_desktop.query.cues import phrase_pattern
from pmm_desktop.query.terms import fold_in_place

_TOKEN = re.compile(rf"[{CJK}]|[^\s{CJK}，。、；：（）]+|\S")
_LABELLED = re.compile(r"(?P<label>[^:：=|]{2,48}?) ?(?:: |：| = )\s*(?P<value>.+)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_MOMENT = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?(?:[T ]\d\d?:[\d:.]+Z?)?")
#: A longer entry is prose, in which a word more or less says little about the whole.
_MOST_TOKENS = 400
#: In tokens: a value, and what may change along with the word that reverses a rule.
_LONGEST_VALUE, _MOST_BESIDE_A_NEGATION = 10, 3
_CONTEXT_TOKENS = 4


class Sense(Enum):
    REVERSED = auto()
    VALUE = auto()
    #: Only a number differs.
    NUMBER = auto()
    #: Only a date differs, or only markup.
    TICK = auto()
    REWORDED = auto()


class Rewording(Struct, frozen=True):
    sense: Sense
    #: For a value or a number: what it is the value of, and the two values.
    label: str = ""
    old: str = ""
    new: str = ""


def said_by(entry: Entry) -> str:
    """As one plain line."""
    if entry.kind in (Kind.ROW, Kind.PERSON, Kind.TOOL):
        first, *rest = map(plain, cells(entry.text.partition("\n")[0]))
        return f"{first}: {', '.join(filter(None, rest))}" if any(rest) else first
    lines = (without_marker(line.lstrip("> ")).lstrip("# ") for line in entry.text[:3000].split("\n"))
    return plain(" ".join(line for line in lines if line.strip("-`~"))).strip("*_ ")


def rewording(before: Entry, after: Entry) -> Rewording:
    old, new = said_by(before), said_by(after)
    if words(_MOMENT.sub("", old)) == words(_MOMENT.sub("", new)) and before.text.count("[x]") == after.text.count(
        "[x]"
    ):
        return Rewording(Sense.TICK)
    left, right = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    if max(len(left), len(right)) > _MOST_TOKENS or before.kind in (Kind.CODE, Kind.FRONT_MATTER, Kind.HEADING):
        return Rewording(Sense.REWORDED)
    found = differences(*([" ".join(words(token[0])) for token in side] for side in (left, right)))
    if not found:
        return Rewording(Sense.REWORDED)
    if _is_reversal([(_text(old, left, gone), _text(new, right, came)) for gone, came in found], old, new):
        return Rewording(Sense.REVERSED, "", old, new)
    gone, came = (range(found[0][side].start, found[-1][side].stop) for side in (0, 1))
    if not (0 < len(gone) <= _LONGEST_VALUE and 0 < len(came) <= _LONGEST_VALUE):
        return Rewording(Sense.REWORDED)
    was, now = _text(old, left, gone), _text(new, right, came)
    if is_only_a_date(was) and is_only_a_date(now):
        return Rewording(Sense.TICK)
    sense = Sense.NUMBER if words(_NUMBER.sub("", was)) == words(_NUMBER.sub("", now)) else Sense.VALUE
    labelled, relabelled = _LABELLED.fullmatch(old), _LABELLED.fullmatch(new)
    if labelled and relabelled and labelled["label"] == relabelled["label"]:
        is_short = max(len(_TOKEN.findall(its["value"])) for its in (labelled, relabelled)) <= _LONGEST_VALUE
        return Rewording(
            sense, labelled["label"], *((labelled["value"], relabelled["value"]) if is_short else (was, now))
        )
    lead = _text(old, left, range(max(0, gone.start - _CONTEXT_TOKENS), gone.start))
    is_value = lead and len(found) == 1 and _NUMBER.search(was) and _NUMBER.search(now)
    return Rewording(sense, f"{lead} …", was, now) if is_value else Rewording(Sense.REWORDED)


def _text(whole: str, tokens: list[re.Match[str]], wanted: range) -> str:
    return whole[tokens[wanted[0]].start() : tokens[wanted[-1]].end()].strip(".,;，。 ") if wanted else ""


def _is_reversal(changed: list[tuple[str, str]], old: str, new: str) -> bool:
    """A negation came or went with little else beside it, in a sentence that otherwise stands."""
    for gone, came in changed:
        was, now = _negations(gone), _negations(came)
        is_small = max(len(words(gone)), len(words(came))) <= 1 + _MOST_BESIDE_A_NEGATION
        if bool(was) != bool(now) and is_small and _negations(old) != _negations(new):
            return len(changed) <= 2 and min(len(words(old)), len(words(new))) > len(words(gone + came))
    return False


def _negations(text: str) -> int:
    folded = fold_in_place(text.replace("’", "'"))
    return len({found.start() for pattern in _patterns() for found in pattern.finditer(folded)})


@cache
def _patterns() -> list[re.Pattern[str]]:
    table: dict[str, str] = tomllib.loads(Path(__file__).with_name("negations.toml").read_text("utf-8"))
    return [phrase_pattern(language, phrases.split(", ")) for language, phrases in table.items()]
