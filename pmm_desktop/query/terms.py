"""The words of a query that carry its meaning."""

import re

from pmm_desktop.parsing.dates import any_date, month_named
from pmm_desktop.parsing.words import CJK, CJK_CHARACTER, fold, segment

#: Only what holds a question together. General stop lists also drop "help", "home" and "work".
_FUNCTION_WORDS = frozenset(
    """a about after all also am an and any are as at be been before being both but by can could d did do does for
    from had has have he her hers him his how i if in into is it its kind ll m many me much my of on or our re s she
    should so some t than that the their them then there these they this those to type us ve was we were what when
    where which while who whom whose why will with would you your 的 了 是 吗 呢 什么 怎么 为什么 我们 哪些""".split()  # noqa: SIM905
)
MOST_TERMS = 24
_RUN = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+(?:\.\d\w*)*")
#: With no day beside it, a month counts in English only: "mars" and "mai" are other words too.
_MONTH = re.compile(
    r"\b(january|february|march|april|may|june|july|august|september|october|november|december)\b(?:,? (\d{4}))?"
)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


def content_terms(text: str) -> list[str]:
    """Folded. A term of several tokens, such as `v1.6.0` or a Chinese word, is matched as a phrase."""
    runs = _RUN.findall(fold(text))
    found = [term for run in runs for term in (segment(run) if len(run) > 2 and CJK_CHARACTER.match(run) else [run])]
    return list(dict.fromkeys([term for term in found if term not in _FUNCTION_WORDS] or found))[:MOST_TERMS]


def flat(text: str) -> str:
    """The form in which texts are compared for an exact match: without case, accents, line breaks or bold."""
    return " ".join(fold(text).replace("**", "").split())


def period_named(text: str) -> re.Pattern[str] | None:
    """Matches the ISO dates of the day, month or year that a question speaks of."""
    if day := any_date(text):
        return re.compile(day[:7])
    for month in _MONTH.finditer(text.lower()):
        if month[2] or month[1] != "may":
            return re.compile(rf"{month[2] or '....'}-{month_named(month[1]):02}")
    return re.compile(year[0]) if (year := _YEAR.search(text)) else None
