"""Find the date range that a search question names: "yesterday", "last week", "on 10 March", "in May 2026"."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from msgspec import Struct, json

from pmm_desktop.text.cues import phrase_pattern
from pmm_desktop.text.dates import date_at, dates_in, month_named
from pmm_desktop.text.language import ENGLISH, Language

#: Written by installers/relative_times.py.
PHRASES_FILE = Path(__file__).with_name("relative_times.json")
_MORE_ENGLISH = {
    "this morning": "0 day ago",
    "tonight": "0 day ago",
    "last night": "1 day ago",
    "a week ago": "1 week ago",
    "past week": "7 days",
    "past month": "31 days",
    "last # days": "# days",
    "past # days": "# days",
}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NAME = r"[^\W\d_]{3,}\.?"
#: Patterns for a day without its year, each with a template that joins the year to it.
_YEARLESS = [
    (re.compile(rf"(?<![\w.:/-])\d\d?(?:st|nd|rd|th|er|\.|-?го)? (?:de |of )?({_NAME})"), "{0} {1}"),
    (re.compile(rf"(?<!\w)({_NAME}) \d\d?(?:st|nd|rd|th)?(?![\w:]|\.\d)"), "{0} {1}"),
    (re.compile(r"(?<!\d)\d\d? ?月 ?\d\d? ?[日号號]"), "{1}年{0}"),
    (re.compile(r"(?<!\d)\d\d? ?월 ?\d\d? ?일"), "{1}년{0}"),
    (re.compile(r"(?<![\w.])\d\d?\.\d\d?\.(?!\d)"), "{0}{1}"),
]
_A_LEAP_YEAR = 2000
_MONTH = re.compile(r"(?:(\d{4}) ?[年년] ?)?(?<!\d)(\d\d?) ?[月월]|(?<!\w)([^\W\d_]{3,})(?:,? (?:de )?(\d{4}))?(?!\w)")
_ENGLISH_MONTHS = "january february march april june july august september october november december".split()  # noqa: SIM905
_YEAR = re.compile(r"(?<![\w.:/-])(?:19|20)\d\d(?![\d:/-])")


class DateRange(Struct, frozen=True):
    first: date
    last: date
    #: The span of the question that names the period.
    start: int
    end: int
    #: The period is counted from today, like "last week", so the same words in an entry mean other days.
    is_relative: bool = False

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def has(self, day: str) -> bool:
        return self.first.isoformat() <= day <= self.last.isoformat()


def period_in(folded: str, language: Language, today: date, newest: date) -> DateRange | None:
    """Return the date range that a question names, or None. `folded` is the question in lower case, without accents.

    A date with no year gets the latest year that doesn't put it after the month of `newest`, the vault's newest entry.
    """
    found = (*_days(folded, newest), *_relative(folded, language, today), *_months(folded, language, newest))
    years = (DateRange(date(int(y[0]), 1, 1), date(int(y[0]), 12, 31), *y.span()) for y in _YEAR.finditer(folded))
    return next(iter(found), None) or next(years, None)


def _days(folded: str, newest: date) -> Iterator[DateRange]:
    for start, written in dates_in(folded):
        if written.iso:
            yield DateRange(day := date.fromisoformat(written.iso), day, start, written.end)
    for form, with_year in _YEARLESS:
        for found in form.finditer(folded):
            if (dated := date_at(with_year.format(found[0], _A_LEAP_YEAR))) and dated.iso:
                month, number = map(int, dated.iso.split("-")[1:])
                year = newest.year - ((month, number) > (newest.month, newest.day) and month != newest.month)
                yield DateRange(day := date(year, month, 1) + timedelta(number - 1), day, *found.span())


def _months(folded: str, language: Language, newest: date) -> Iterator[DateRange]:
    for found in _MONTH.finditer(folded):
        name, year = found[3], int(found[1] or found[4] or 0)
        month = month_named(name) if name else int(found[2])
        if month and month <= 12 and year < date.max.year and (year or not name or _is_month_alone(found, language)):
            year = year or newest.year - (month > newest.month)
            yield _month(year * 12 + month - 1, *found.span())


def _is_month_alone(found: re.Match[str], language: Language) -> bool:
    """Whether a word with no day or year beside it means a month. "May", "mars" and "set" are other words too."""
    if language.main == ENGLISH:
        return found[3] in _ENGLISH_MONTHS or (found[3] == "may" and found.string[: found.start()].endswith("in "))
    return len(found[3]) > 3 and Language((language.main,)).commonness(found[3]) > 0


def _relative(folded: str, language: Language, today: date) -> Iterator[DateRange]:
    found = [
        (match, meaning)
        for code in language.codes
        for meaning, pattern in _patterns(code).items()
        if (match := pattern.search(folded))
    ]
    for match, meaning in sorted(found, key=lambda pair: -len(pair[0][0])):
        number = "".join(filter(str.isdecimal, match[0]))
        first, last = _counted_back(meaning.replace("#", number).split(), today)
        yield DateRange(first, last, *match.span(), is_relative=True)


def _counted_back(meaning: list[str], today: date) -> tuple[date, date]:
    match meaning:
        case ["last", weekday]:
            day = today - timedelta((today.weekday() - _WEEKDAYS.index(weekday)) % 7 or 7)
            return day, day
        case [number, "days"]:
            return today - timedelta(int(number)), today
        case [number, "day", _]:
            return today - timedelta(int(number)), today - timedelta(int(number))
        case [number, "week", _]:
            monday = today - timedelta(today.weekday() + 7 * int(number))
            # "Last week" is the week before this one to some, and the last seven days to others.
            return monday, max(monday + timedelta(6), today - timedelta(1) if number == "1" else monday)
        case [number, "month", _]:
            month = _month(today.year * 12 + today.month - 1 - int(number), 0, 0)
            return month.first, month.last
        case _:
            year = today.year - int(meaning[0])
            return date(year, 1, 1), date(year, 12, 31)


def _month(since_year_zero: int, start: int, end: int) -> DateRange:
    first = date(max(1, since_year_zero // 12), since_year_zero % 12 + 1, 1)
    return DateRange(first, (first + timedelta(31)).replace(day=1) - timedelta(1), start, end)


@cache
def _patterns(language: str) -> dict[str, re.Pattern[str]]:
    """Map each relative date, such as "1 week ago", to a regex for the phrases that express it in `language`.

    Outside English, word endings may vary, as in "der letzten Woche".
    """
    phrases: dict[str, str] = json.decode(PHRASES_FILE.read_bytes())["phrases"].get(language, {})
    by_meaning: dict[str, list[str]] = {}
    for phrase, meaning in (phrases | (_MORE_ENGLISH if language == ENGLISH else {})).items():
        inflects = language != ENGLISH and " " in phrase
        by_meaning.setdefault(meaning, []).append(re.sub(r"(?<=\w{4})\w\b", "*", phrase) if inflects else phrase)
    return {meaning: phrase_pattern(language, wordings) for meaning, wordings in by_meaning.items()}
