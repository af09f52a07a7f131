"""Small pieces of English for messages."""

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def how_often(times: int) -> str:
    return {1: "once", 2: "twice"}.get(times, f"{times:,} times")


def first_and_others(first: str, *others: str) -> str:
    """Name the first file and count the others, as in "a.md and 2 other files"."""
    return f"{first} and {count(len(others), 'other file')}" if others else first


def day_text(day: str) -> str:
    """Write an ISO date as the app writes every date: "3 Mar 2026"."""
    year, month, number = day.split("-")
    return f"{int(number)} {_MONTHS[int(month) - 1]} {year}"


def days_text(first: str, last: str) -> str:
    """Write the span between two ISO dates, with what they share only once: "3–9 Mar 2026"."""
    if first == last:
        return day_text(last)
    start, end = day_text(first).split(" "), day_text(last).split(" ")
    shared = 0 if start[-1] != end[-1] else 1 if start[-2:] != end[-2:] else 2
    return f"{' '.join(start[: 3 - shared])}{'–' if shared == 2 else ' – '}{day_text(last)}"


def tokens_text(tokens: int) -> str:
    """An estimate of tokens, with no more digits than it can stand for."""
    return f"{round(tokens, -2 if tokens >= 1000 else -1 if tokens >= 100 else 0):,}"
