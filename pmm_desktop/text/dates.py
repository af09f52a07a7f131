"""Dates as people and agents write them, in any of the common languages."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from itertools import chain
from pathlib import Path

import msgspec
from msgspec import Struct

from pmm_desktop.text.words import fold

#: Written by installers/calendar_names.py.
NAMES_FILE = Path(__file__).with_name("calendar_names.json")
#: A word in any script. `\w` would leave out the vowel signs of some.
_WORD = r"(?-i:[^\x00-@\[-`{-\xbf\u2000-\u206f\u3000-\u303f\uff00-\uff65]){2,20}"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|\.?[º°ª]|-?го)?\.?"
_MONTH = rf"(?P<month>{_WORD})\.?"
_YEAR = r"(?P<year>\d{4})(?!\d)"
#: Every way that a date can be written. A form with a word for its month is a date only if the word names one.
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_YEAR}(?:[-/_]|\. ?)(?P<month>\d\d?)(?:[-/_]|\. ?)(?P<day>\d\d?)(?!\d)",
        rf"{_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日号號일]",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<first>\d\d?)[-/_](?P<second>\d\d?)[-/_]{_YEAR}",
        rf"(?:ngày )?(?P<day>\d\d?) (?:tháng|thg) (?P<month>\d\d?),? (?:năm )?{_YEAR}",
        rf"{_DAY}[ _-]?(?:de |of |d[’']|ב)?{_MONTH}[,،]?[ _-](?:del? )?{_YEAR}(?: (?:г|р)\.| года)?",
        rf"{_MONTH}[ _-]{_DAY},?[ _-]{_YEAR}",
        rf"{_YEAR}\.?[ _-](?:m\. |gada )?{_MONTH}[ _-]{_DAY}(?!\d)",
        rf"{_YEAR}\. gada {_DAY} {_MONTH}",
    )
]
#: Most dates are in this form, which needs neither converting nor checking.
_PLAIN_ISO = re.compile(r"[12][0-9]{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])(?!\d)")
#: Some weekdays take two words, such as "terça-feira".
_WEEKDAYS = [
    re.compile(rf"({words})\.?[,،]?[ _-]+(?:(?:the|den|der|dem|le|el) )?", re.IGNORECASE)
    for words in (_WORD, rf"{_WORD}[ -]{_WORD}")
]
#: Every date has a year and most text has none, and a year is far quicker to look for.
_ANY_YEAR = re.compile(r"\d\d\d\d")
#: A date's year begins at most this many characters after its start, with a weekday and a list marker.
_MOST_BEFORE_YEAR = 60
_START = re.compile(r"(?<![0-9A-Za-z])(?:(?<!\.)\d|(?<![^\W\d_])[^\W\d_])")
_OPENING = re.compile(r"([\s>|*_\[(+-]{0,12})(?:\d{1,3}[.)] [*\[]{0,3})?")


class _Names(Struct, frozen=True):
    months: dict[str, int]
    weekdays: frozenset[str]


class WrittenDate(Struct, frozen=True):
    """A date found in a text, ending at offset `end`. If it is invalid or ambiguous, `fault` says why."""

    end: int
    iso: str = ""
    fault: str = ""


def name_key(name: str) -> str:
    """The form in which the name of a month or weekday is looked up."""
    return fold(name).removeprefix("de ").removeprefix("d'").rstrip(".")


def month_named(name: str) -> int | None:
    return _names().months.get(name_key(name))


def is_weekday(name: str) -> bool:
    return name_key(name) in _names().weekdays


def date_at(text: str, start: int = 0, *, day_first: bool | None = None) -> WrittenDate | None:
    """The date that begins at `start`, or after a weekday there, or None. `day_first` says how to read 03/04/2026."""
    if iso := _PLAIN_ISO.match(text, start):
        return WrittenDate(iso.end(), iso[0])
    if not _ANY_YEAR.search(text, start, start + _MOST_BEFORE_YEAR):
        return None
    weekdays = (day for pattern in _WEEKDAYS if (day := pattern.match(text, start)) and is_weekday(day[1]))
    for at in chain([start], (weekday.end() for weekday in weekdays)):
        for form in _FORMS:
            if (found := form.match(text, at)) and (written := _read(found, day_first)):
                return written
    return None


def read_date(written: str) -> str:
    """The ISO form of a text that is just a date, or else "". Raises ValueError for an invalid or ambiguous date."""
    found = date_at(written := written.strip())
    if not found or written[found.end :] not in ("", "."):
        return ""
    if found.fault:
        raise ValueError(found.fault)
    return found.iso


def leading_date(text: str) -> str:
    """The ISO date that a text opens with, or "". A date further in is only mentioned, and doesn't date the text."""
    found = _ANY_YEAR.search(text, 0, _MOST_BEFORE_YEAR) and _opening_date(text)
    return found.iso if found else ""


def is_only_a_date(text: str) -> bool:
    """Whether a text has nothing but a date, apart from markup and a weekday."""
    if len(text) > 2 * _MOST_BEFORE_YEAR or not _ANY_YEAR.search(text):
        return False
    if not (found := _opening_date(text)) or not found.iso:
        return False
    rest = text[found.end :].strip("*_:：[](), ")
    return not rest or is_weekday(rest)


def any_date(text: str) -> str:
    """The first date in a text, in ISO form. It is "" if there is no date, or the first is invalid or ambiguous."""
    return next((found.iso for _, found in dates_in(text)), "")


def dates_in(text: str) -> Iterator[tuple[int, WrittenDate]]:
    """Yield (start, date) for each date in a text that has a year. Invalid and ambiguous dates are included."""
    searched = 0
    for year in _ANY_YEAR.finditer(text):
        for start in _START.finditer(text, max(searched, year.start() - _MOST_BEFORE_YEAR), year.start() + 1):
            if found := date_at(text, start.start()):
                yield start.start(), found
                break
        searched = year.end()


@cache
def _names() -> _Names:
    return msgspec.json.decode(NAMES_FILE.read_bytes(), type=_Names)


def _opening_date(text: str) -> WrittenDate | None:
    if not (opening := _OPENING.match(text)):
        return None
    # "10. März 2026" begins as a numbered item does.
    return date_at(text, opening.end()) or date_at(text, opening.end(1))


def _read(found: re.Match[str], day_first: bool | None) -> WrittenDate | None:
    parts = found.groupdict()
    if "first" in parts:
        day, month = int(parts["first"]), int(parts["second"])
        if day_first is None and day != month and max(day, month) <= 12:
            fault = f"{found[0]} could be day-first or month-first; write it as YYYY-MM-DD"
            return WrittenDate(found.end(), fault=fault)
        if day_first is False:
            day, month = month, day
    elif parts["month"].isdecimal():
        day, month = int(parts["day"]), int(parts["month"])
    elif named := month_named(parts["month"]):
        day, month = int(parts["day"]), named
    else:
        return None
    if month > 12 and not found[0][:4].isdecimal():
        day, month = month, day
    try:
        return WrittenDate(found.end(), date(int(parts["year"]), month, day).isoformat())
    except ValueError:
        return WrittenDate(found.end(), fault=f"{found[0]} is not a date in the calendar")
