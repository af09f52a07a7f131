"""Dates as people and agents write them."""

import re
from datetime import date

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|sept"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
DATE_PATTERN = (
    r"(?:\d{4}[-/._]\d{1,2}[-/._]\d{1,2}(?!\d)"
    r"|\d{4}年\d{1,2}月\d{1,2}日"
    r"|\d{1,2}[-/.]\d{1,2}[-/.]\d{4}(?!\d)"
    rf"|(?i:(?:{_MONTH})\.? {_DAY},? \d{{4}})"
    rf"|(?i:{_DAY}[ -](?:{_MONTH})\.?,?[ -]\d{{4}}))"
)
WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?"
_DATE = re.compile(rf"(?<![0-9A-Za-z.]){DATE_PATTERN}")
#: Every date has one, and most text has none. It is far quicker to look for.
_YEAR = re.compile(r"\d\d\d\d")
_LEADING_DATE = re.compile(rf"[\s>|*_\[(+-]{{0,12}}(?:\d{{1,3}}[.)] [*\[]{{0,3}})?{WEEKDAY}({DATE_PATTERN})")


def read_date(written: str) -> str:
    """The ISO form of a match of `DATE_PATTERN`. Raises ValueError, with the cause, if there is not just one."""
    numbers = [int(number) for number in re.findall(r"\d+", written)]
    if len(numbers) == 2:
        day, year = numbers
        month = next(index for index, name in enumerate(MONTHS, 1) if name[:3] in written.lower())
    elif written[:4].isdigit():
        year, month, day = numbers
    else:
        (month, day), year = sorted(numbers[:2]), numbers[2]
        if month != day and day <= 12:
            raise ValueError(f"{written} could be day-first or month-first; write it as YYYY-MM-DD")
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        raise ValueError(f"{written} is not a date in the calendar") from None


def leading_date(text: str) -> str:
    """The date that a text opens with, or nothing. A date further in is one it speaks of, not its own."""
    found = _YEAR.search(text, 0, 60) and _LEADING_DATE.match(text)
    return _date_or_nothing(found[1]) if found else ""


def any_date(text: str) -> str:
    found = _YEAR.search(text) and _DATE.search(text)
    return _date_or_nothing(found[0]) if found else ""


def _date_or_nothing(written: str) -> str:
    try:
        return read_date(written)
    except ValueError:
        return ""
